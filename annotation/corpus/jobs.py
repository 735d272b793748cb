"""Mining, as a job: every file is read into a spool on disk, and only then is anything stored.

So a file that turns out to be broken leaves nothing behind, and memory does not grow with the corpus.
"""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

import msgspec

from annotation.corpus.mining import Find, Miner, Sample, spellings
from annotation.corpus.options import Options
from annotation.corpus.readers import Reader, files_in, open_corpus
from annotation.corpus.storing import BATCH, Batch
from annotation.lexicon.sources import source_named
from annotation.models.corpus import Reading, Sighting
from annotation.models.lexicon import Example, Source
from annotation.rules.matching import Matcher
from annotation.rules.text import digest
from slangq.accounts.models import Collection, User
from slangq.bulk import batched, insert_rows
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page, register
from slangq.jobs.models import Job, Status
from slangq.jobs.work import Work
from slangq.tables.rows import MOST_PROBLEMS
from slangq.uploads import discard_upload, incoming, located, reference

BYTES_A_CHUNK = 50_000_000
FINDS = msgspec.json.Decoder(list[Find])


def require_terms(collection: Collection) -> None:
    if not collection.terms.exists():
        raise InputError(f"{collection} has no terms to look for. Import a lexicon first.")


def mine_corpus(collection: Collection, paths: Sequence[Path], options: Options, *, by: User) -> Job:
    """`paths` are files or folders."""
    files = [
        {"file": reference(file), "folder": path.resolve().name if path.is_dir() else ""}
        for path in paths
        for file in files_in(path)
    ]
    require_terms(collection)
    title = f"Mine {paths[0].resolve().name}" + (f" and {len(paths) - 1:,} more" if paths[1:] else "")
    return launch(MINING, title, collection, by=by, files=files, options=asdict(options))


def spool_folder(job: Job) -> Path:
    return incoming() / f"mining-{job.pk}"


def groups_of_files(job: Job) -> Iterator[list[int]]:
    """A chunk is a large file, or a run of small ones."""
    group, size = [], 0
    for index, each in enumerate(job.params["files"]):
        group.append(index)
        size += files_in(located(each["file"]))[0].stat().st_size
        if size > BYTES_A_CHUNK or index == len(job.params["files"]) - 1:
            yield group
            group, size = [], 0


def read_files(work: Work) -> None:
    options = Options(**work.job.params["options"])
    miner, readings = Miner(Matcher(spellings(work.collection)), options), []
    # Named afresh by each attempt, as a worker that has lost its lease may still be writing.
    path = spool_folder(work.job) / uuid4().hex
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as spool:
        for done, index in enumerate(work.payload):
            given = work.job.params["files"][index]
            reader = open_corpus(located(given["file"]), options)
            for texts in reader.batches():
                write_finds(spool, miner.mine(texts, reader.clean, reader.is_whole), index)
                work.report((done + reader.file.share) / len(work.payload))
            name = options.source or reader.source or given["folder"] or reader.file.name
            readings.append({"index": index, "source": name} | summary(reader, miner))
    path.with_suffix(".json").write_bytes(msgspec.json.encode(readings))
    with work.commit():
        work.record(spools=work.job.result.get("spools", {}) | {str(work.payload[0]): path.name})


def write_finds(spool: IO[bytes], finds: list[Find], file: int) -> None:
    for find in finds:
        find.source = file  # until the source has an id
    spool.write(msgspec.json.encode(finds) + b"\n")


def summary(reader: Reader, miner: Miner) -> dict[str, Any]:
    file, options = reader.file, reader.options
    counts = {term: (found, miner.wrong_length[term]) for term, found in miner.found.items()}
    miner.found, miner.wrong_length = Counter(), Counter()
    return {
        "key": digest(f"{file.size} {file.first_bytes.hex()} {sorted(options.subreddits)}"),
        "documents": reader.documents,
        "left_out": reader.left_out,
        "rejected": reader.rejections.count,
        "problems": [f"{file.name}, {problem}" for problem in reader.rejections.problems],
        "counts": counts,
    }


def spools(job: Job) -> list[Path]:
    names = job.result["spools"]
    return [spool_folder(job) / names[first] for first in sorted(names, key=int)]


def spooled(job: Job) -> Iterator[Find]:
    for path in spools(job):
        with path.open("rb") as spool:
            for line in spool:
                yield from FINDS.decode(line)


def sampled(job: Job, options: Options) -> Iterator[Find]:
    """Each chunk spooled whatever was in its own sample for a time. This is the sample of them all."""
    if not options.cap:
        yield from spooled(job)
        return
    sample = Sample(options.cap, options.seed)
    for find in spooled(job):
        for term in find.spans:
            sample.offer(term, find.text)
    for find in spooled(job):
        find.spans = {term: spans for term, spans in find.spans.items() if sample.holds(term, find.text)}
        if find.spans:
            yield find


def store_spooled(work: Work) -> None:
    job, collection, options = work.job, work.collection, Options(**work.job.params["options"])
    readings = [
        each for path in spools(job) for each in msgspec.json.decode(path.with_suffix(".json").read_bytes())
    ]
    expected = sum(found - wrong for each in readings for found, wrong in each["counts"].values()) or 1
    done = work.state or 0
    with work.checkpoint(done, done / expected):
        names = {each["source"] for each in readings}
        sources = {
            name: source_named(collection, name, options.licence, options.is_synthetic) for name in names
        }
    for finds in batched(islice(sampled(job, options), done, None), BATCH):
        for find in finds:
            find.source = sources[readings[find.source]["source"]].pk
        done += len(finds)
        store_batch(work, finds, done, done / expected)
    with work.commit():
        del job.result["spools"]
        record_readings(work, [(sources[each["source"]], each) for each in readings])


def store_batch(work: Work, finds: list[Find], done: int = 0, share: float = 0) -> None:
    batch = Batch(work.collection, finds)
    with work.checkpoint(done, share):
        work.tally(**batch.store())


def record_readings(work: Work, readings: list[tuple[Source, dict[str, Any]]]) -> None:
    terms = dict(work.collection.terms.values_list("key", "pk"))
    work.tally(documents=0, left_out=0, rejected=0, found=0, wrong_length=0, usages=0, copies=0)
    totals: Counter[str] = Counter()
    for source, each in readings:
        source.readings.filter(key=each["key"]).delete()
        reading = Reading.objects.create(
            source=source, key=each["key"], documents=each["documents"], left_out=each["left_out"]
        )
        rows = [(terms[term], *counts) for term, counts in each["counts"].items() if term in terms]
        insert_rows(Sighting, ["term", "found", "wrong_length"], rows, reading=reading)
        totals.update({name: each[name] for name in ("documents", "left_out", "rejected")})
        totals.update(found=sum(row[1] for row in rows), wrong_length=sum(row[2] for row in rows))
    problems = [problem for _, each in readings for problem in each["problems"]]
    work.record(**totals, problems=problems[:MOST_PROBLEMS])


def tidy_up(job: Job) -> None:
    """A job that has stopped short keeps its files, so that it can be resumed."""
    if job.status == Status.DONE:
        shutil.rmtree(spool_folder(job), ignore_errors=True)
        for each in job.params["files"]:
            discard_upload(located(each["file"]))


MINING = register(
    JobKind(
        "corpus.mine",
        [Step("Reading", read_files, groups_of_files), Step("Storing", store_spooled)],
        result_url=page("corpus:index"),
        on_end=tidy_up,
    )
)


def mine_examples(collection: Collection, *, by: User) -> Job:
    """The lexicon's own examples, each kept whole and under its own source."""
    if not Example.objects.filter(source__collection=collection).exists():
        raise InputError("This lexicon has no examples to mine.")
    return launch(EXAMPLES, "Mine the lexicon’s examples", collection, by=by)


def read_examples(work: Work) -> None:
    matcher, readings = Matcher(spellings(work.collection)), []
    for source in work.collection.sources.filter(examples__isnull=False).distinct():
        miner, texts = Miner(matcher, Options()), list(source.examples.values_list("text", flat=True))
        for batch in batched(texts, BATCH):
            finds = miner.mine(batch, str, is_whole=True)
            for find in finds:
                find.source = source.pk
            store_batch(work, finds)
        counts = {term: (found, 0) for term, found in miner.found.items()}
        reading = {"key": 0, "documents": len(texts), "left_out": 0, "rejected": 0, "problems": []}
        readings.append((source, reading | {"counts": counts}))
    with work.commit():
        record_readings(work, readings)


EXAMPLES = register(JobKind("corpus.examples", [Step("Mining", read_examples)], page("corpus:index")))
