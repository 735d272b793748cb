"""Mining, as a job: every file is read into a spool on disk, and only then is anything stored.

So a file that turns out to be broken leaves nothing behind, and memory does not grow with the corpus.
"""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import IO
from uuid import uuid4

import msgspec

from annotation.corpus.mining import Find, Miner, Sample, spellings
from annotation.corpus.options import Options
from annotation.corpus.readers import files_in, open_corpus
from annotation.corpus.storing import BATCH, Batch
from annotation.lexicon.sources import source_named
from annotation.models.corpus import Reading, Sighting
from annotation.models.lexicon import Example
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


class Summary(msgspec.Struct):
    """What reading one file came to. One that could not be read has no source."""

    source: str
    key: int = 0
    documents: int = 0
    left_out: int = 0
    rejected: int = 0
    problems: list[str] = []
    sightings: dict[str, tuple[int, int]] = {}


FINDS, SUMMARIES = msgspec.json.Decoder(list[Find]), msgspec.json.Decoder(list[Summary])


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
    miner = Miner(Matcher(spellings(work.collection), for_mining=True), options)
    # Named afresh by each attempt, as a worker that has lost its lease may still be writing.
    path = spool_folder(work.job) / uuid4().hex
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as spool:
        summaries = [read_file(work, index, miner, spool) for index in work.payload]
    path.with_suffix(".json").write_bytes(msgspec.json.encode(summaries))
    with work.commit():
        work.record(spools=work.job.result.get("spools", {}) | {str(work.payload[0]): path.name})


def read_file(work: Work, index: int, miner: Miner, spool: IO[bytes]) -> Summary:
    given, options = work.job.params["files"][index], miner.options
    try:
        reader = open_corpus(located(given["file"]), options)
        batches = reader.batches()
    except InputError as error:
        if not given["folder"]:
            raise
        # Among a folder's thousand subtitles there is always a picture or an empty file.
        return Summary(source="", rejected=1, problems=[str(error)])
    for texts in batches:
        finds = miner.mine(texts, reader.clean, reader.is_whole)
        for find in finds:
            find.source = index  # until the source has an id
        spool.write(msgspec.json.encode(finds) + b"\n")
        work.report((index - work.payload[0] + reader.file.share) / len(work.payload))
    file = reader.file
    return Summary(
        source=options.source or reader.source or given["folder"] or file.name,
        key=digest(f"{file.size} {file.first_bytes.hex()} {sorted(options.subreddits)}"),
        documents=reader.documents,
        left_out=reader.left_out,
        rejected=reader.rejections.count,
        problems=[f"{file.name}, {problem}" for problem in reader.rejections.problems],
        sightings=miner.take_sightings(),
    )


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
    summaries = [
        each for path in spools(job) for each in SUMMARIES.decode(path.with_suffix(".json").read_bytes())
    ]
    if not (names := {each.source for each in summaries} - {""}):
        raise InputError(f"No file could be read. {summaries[0].problems[0]}")
    expected = sum(found - wrong for each in summaries for found, wrong in each.sightings.values()) or 1
    done = work.state or 0
    with work.checkpoint(done, done / expected):
        sources = {
            name: source_named(collection, name, options.licence, options.is_synthetic) for name in names
        }
    for finds in batched(islice(sampled(job, options), done, None), BATCH):
        for find in finds:
            find.source = sources[summaries[find.source].source].pk
        done += len(finds)
        store_batch(work, finds, done, done / expected)
    with work.commit():
        record_readings(work, summaries)


def store_batch(work: Work, finds: list[Find], done: int = 0, share: float = 0) -> None:
    batch = Batch(work.collection, finds)
    with work.checkpoint(done, share):
        work.tally(**batch.store())


def record_readings(work: Work, summaries: list[Summary]) -> None:
    terms = dict(work.collection.terms.values_list("key", "pk"))
    sources = dict(work.collection.sources.values_list("name", "pk"))
    for each in (each for each in summaries if each.source):
        file = {"source_id": sources[each.source], "key": each.key}
        Reading.objects.filter(**file).delete()
        reading = Reading.objects.create(**file, documents=each.documents, left_out=each.left_out)
        rows = [(terms[term], *counts) for term, counts in each.sightings.items() if term in terms]
        insert_rows(Sighting, ["term", "found", "wrong_length"], rows, reading=reading)
    sightings = [counts for each in summaries for counts in each.sightings.values()]
    stored, work.job.result = work.job.result, {}
    work.record(
        documents=sum(each.documents for each in summaries),
        left_out=sum(each.left_out for each in summaries),
        found=sum(found for found, _ in sightings),
        wrong_length=sum(wrong for _, wrong in sightings),
        usages=stored.get("usages", 0),
        copies=stored.get("copies", 0),
        rejected=sum(each.rejected for each in summaries),
        problems=[problem for each in summaries for problem in each.problems][:MOST_PROBLEMS],
    )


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
    miner, summaries = Miner(Matcher(spellings(work.collection)), Options()), []
    for source in work.collection.sources.filter(examples__isnull=False).distinct():
        texts = list(source.examples.values_list("text", flat=True))
        for batch in batched(texts, BATCH):
            finds = miner.mine(batch, str, is_whole=True)
            for find in finds:
                find.source = source.pk
            store_batch(work, finds)
        summaries.append(Summary(source.name, documents=len(texts), sightings=miner.take_sightings()))
    with work.commit():
        record_readings(work, summaries)


EXAMPLES = register(JobKind("corpus.examples", [Step("Mining", read_examples)], page("corpus:index")))
