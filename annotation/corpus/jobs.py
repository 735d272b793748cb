"""Mining, as a job: every file is read into a spool on disk, and only then is anything stored.

So a file that turns out to be broken leaves nothing behind, and memory does not grow with the corpus.
"""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import msgspec

from annotation.corpus import reading
from annotation.corpus.cores import Cores
from annotation.corpus.mining import Candidate, Miner, TermCap
from annotation.corpus.options import MiningOptions
from annotation.corpus.readers.base import Batch, Document
from annotation.corpus.readers.folders import files_in, is_archive, unpack
from annotation.corpus.reading import GivenFile
from annotation.corpus.regrouping import regrouped
from annotation.corpus.seeking import lexicon_to_seek
from annotation.corpus.storing import BATCH, UsageWriter
from annotation.corpus.summaries import FileSummary
from annotation.corpus.tallies import record_file
from annotation.lexicon.sources import file_key, import_into, source_named
from annotation.models.lexicon import Example
from annotation.models.sources import Import
from annotation.rules.text import digest
from slangq.accounts.models import Collection, User
from slangq.db.bulk import batched, journals_in_memory
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page
from slangq.jobs.models import Job, JobStatus
from slangq.jobs.uploads import discard_upload, located, reference, spool_folder
from slangq.jobs.work import Work
from slangq.jobs.workers import live_workers
from slangq.tables.files import UserFile
from slangq.tables.reading import abridged
from slangq.tables.rows import MAX_PROBLEMS

# Each chunk starts its processes anew, so there are no more chunks than it takes to keep the workers busy.
MIN_CHUNK_BYTES, MAX_CHUNK_BYTES, CHUNKS_PER_WORKER = 50_000_000, 1_000_000_000, 4

FINDS, SUMMARIES = msgspec.json.Decoder(list[Candidate]), msgspec.json.Decoder(list[FileSummary])


def require_terms(collection: Collection) -> None:
    if not collection.terms.exists():
        raise InputError(f"{collection} has no terms to look for. Import a lexicon first.")


def mine_corpus(collection: Collection, paths: Sequence[Path], options: MiningOptions, *, by: User) -> Job:
    """Find the lexicon's terms in files, folders or archives of text, posts, tables or transcripts."""
    files, ignored = files_given(paths)
    require_terms(collection)
    title = f"Mine {names_of(paths)}"
    return launch(
        MINING, title, collection, by=by, files=files, ignored=abridged(ignored), options=options.model_dump()
    )


def files_given(paths: Sequence[Path]) -> tuple[list[dict[str, str]], list[str]]:
    """As a job names them, with folders opened; and the names of those passed over."""
    files, ignored = [], []
    for path in paths:
        wanted, unwanted = files_in(path)
        folder = path.resolve().name if path.is_dir() else ""
        files += [{"file": reference(file), "folder": folder} for file in wanted]
        ignored += unwanted
    return files, ignored


def names_of(paths: Sequence[Path]) -> str:
    return paths[0].resolve().name + (f" and {len(paths) - 1:,} more" if paths[1:] else "")


def groups_of_files(job: Job) -> Iterator[list[int]]:
    """A chunk is a large file, or a run of small ones."""
    sizes = [UserFile(located(each["file"])).size for each in job.params["files"]]
    even_share = sum(sizes) // (CHUNKS_PER_WORKER * max(live_workers(job.queue), 1))
    group, size = [], 0
    for index in range(len(sizes)):
        group.append(index)
        size += sizes[index]
        if size > min(max(even_share, MIN_CHUNK_BYTES), MAX_CHUNK_BYTES) or index == len(sizes) - 1:
            yield group
            group, size = [], 0


def read_files(work: Work) -> None:
    matcher, sought = lexicon_to_seek(work.collection, for_mining=True)
    miner = Miner(matcher, MiningOptions(**work.job.params["options"]))

    def read(write: reading.Write, scratch: Path) -> list[FileSummary]:
        files, archives = files_of(work.job.params["files"], work.payload, scratch)
        with Cores(miner) as cores:
            summaries = reading.read_files(files, cores, write)
        for given, summary in zip(files, summaries, strict=True):
            summary.key, summary.sought = file_key(UserFile(given.path)) if summary.source else 0, sought
        return [*summaries, *archives]

    fill_spool(work, read)


def fill_spool(work: Work, read: Callable[[reading.Write, Path], list[FileSummary]]) -> None:
    """`read` is given the way to write, and a scratch folder."""
    # Named afresh by each attempt, as a worker that has lost its lease may still be writing.
    path = spool_folder(work.job) / uuid4().hex
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as spool, TemporaryDirectory(dir=path.parent) as scratch:

        def write(finds: bytes, share: float) -> None:
            spool.write(finds)
            work.report(share)

        summaries = read(write, Path(scratch))
    path.with_suffix(".json").write_bytes(msgspec.json.encode(summaries))
    with work.commit():
        work.record(spools=work.job.result.get("spools", {}) | {str(work.payload[0]): path.name})


def files_of(
    all_given: Sequence[dict[str, str]], indexes: Iterable[int], scratch: Path
) -> tuple[list[GivenFile], list[FileSummary]]:
    """Those at `indexes` with each archive unpacked, and what was passed over in the archives."""
    files, archives, numbers = [], [], count()
    for index in indexes:
        given = all_given[index]
        path, is_alone = UserFile(located(given["file"])).path, len(all_given) == 1 and not given["folder"]
        if not is_archive(path):
            files.append(GivenFile(path, next(numbers), given["folder"], is_alone))
            continue
        try:
            members, unwanted = unpack(path, scratch / str(index))
        except InputError as error:
            archives.append(reading.passed_over(error, is_alone))
            continue
        folder = given["folder"] or path.stem
        files += [GivenFile(each, next(numbers), folder, is_alone and not members[1:]) for each in members]
        archives.append(FileSummary(ignored={"files_ignored": unwanted}))
    return files, archives


def spools(job: Job) -> list[Path]:
    names = job.result["spools"]
    return [spool_folder(job) / names[first] for first in sorted(names, key=int)]


def summaries_beside(spool: Path) -> list[FileSummary]:
    return SUMMARIES.decode(spool.with_suffix(".json").read_bytes())


def spooled(job: Job) -> Iterator[Candidate]:
    """Each is `given_by` the position of its file's summary among them all."""
    first = 0
    for path in spools(job):
        with path.open("rb") as spool:
            for line in spool:
                for find in FINDS.decode(line):
                    find.given_by += first
                    yield find
        first += len(summaries_beside(path))


def sampled(job: Job, options: MiningOptions) -> Iterator[Candidate]:
    """Each process spooled whatever was in its own sample for a time. This is the sample of them all."""
    if not options.cap:
        yield from spooled(job)
        return
    sample = TermCap(options.cap, options.seed)
    for find in spooled(job):
        for term in find.spans:
            sample.offer(term, find.text, find.given_by)
    # Several processes may each have met a sentence that a file repeats.
    given: dict[tuple[str, str], int] = {}
    for find in spooled(job):
        find.spans = {
            term: spans
            for term, spans in find.spans.items()
            if sample.holds(term, find.text) and given.get((term, find.text)) != find.given_by
        }
        if find.spans:
            given |= {(term, find.text): find.given_by for term in find.spans}
            yield find


@journals_in_memory()
def store_spooled(work: Work) -> None:
    job, collection, options = work.job, work.collection, MiningOptions(**work.job.params["options"])
    summaries = [each for path in spools(job) for each in summaries_beside(path)]
    if not (names := {each.source for each in summaries} - {""}):
        raise InputError(f"No file could be read. {summaries[0].problems[0]}")
    done, expected = work.state or 0, most_usages(summaries, options.cap) or 1
    with work.checkpoint(done, done / expected):
        sources = {
            name: source_named(collection, name, options.licence, options.is_synthetic) for name in names
        }
        imports = {
            index: import_into(sources[each.source], Import.Kind.CORPUS, each.name, each.key)
            for index, each in enumerate(summaries)
            if each.source
        }
    in_order = regrouped(sampled(job, options), expected, spool_folder(job))
    for finds in batched(islice(in_order, done, None), BATCH):
        for find in finds:
            find.given_by = imports[find.given_by].pk
        done += len(finds)
        store_batch(work, finds, done, done / expected)
    with work.commit():
        record_files(work, summaries, imports)


def store_batch(work: Work, finds: list[Candidate], done: int = 0, share: float = 0) -> None:
    with work.checkpoint(done, share):
        work.tally(**UsageWriter(work.collection, finds).store())


def most_usages(summaries: list[FileSummary], cap: int | None) -> int:
    """That the spools may give."""
    fitting = Counter[str]()
    for tally in (tally for each in summaries for tally in each.tallies.values()):
        fitting.update(tally.found)
        fitting.subtract(tally.wrong_length)
    return sum(min(count, cap or count) for count in fitting.values())


def record_files(work: Work, summaries: list[FileSummary], imports: dict[int, Import]) -> None:
    terms = dict(work.collection.terms.values_list("key", "pk"))
    for index, given_by in imports.items():
        record_file(given_by, summaries[index], terms)
    tallies = [tally for each in summaries for tally in each.tallies.values()]
    months = [pair for tally in tallies for pair in tally.months.items()]
    stored, work.job.result = work.job.result, {}
    work.record(
        **account_of(summaries, work.job.params.get("ignored", [])),
        words=sum(each.words for _, each in months),
        undated=sum(each.documents for month, each in months if not month),
        found=sum(sum(each.found.values()) for each in tallies),
        wrong_length=sum(sum(each.wrong_length.values()) for each in tallies),
        usages=stored.get("usages", 0),
        copies=stored.get("copies", 0),
    )


def account_of(summaries: list[FileSummary], files_ignored: list[str]) -> dict[str, Any]:
    """For a job's result: what was read, and what was not."""
    left_out = sum((Counter(each.left_out) for each in summaries), Counter[str]())
    ignored = {
        "sheets_read": [],
        "sheets_ignored": [],
        "columns_read": [],
        "columns_ignored": [],
        "files_ignored": files_ignored,
    }
    for each in summaries:
        for kind, names in each.ignored.items():
            ignored[kind] = [*ignored[kind], *names]
    return {
        "documents": sum(each.documents for each in summaries),
        "left_out": left_out.total(),
        "left_out_because": [f"{number:,} {reason}" for reason, number in sorted(left_out.items())],
        "rejected": sum(each.rejected for each in summaries),
        "problems": [problem for each in summaries for problem in each.problems][:MAX_PROBLEMS],
        **{kind: abridged(list(dict.fromkeys(names))) for kind, names in ignored.items()},
    }


def tidy_up(job: Job) -> None:
    """A job that has stopped short keeps its files, so that it can be resumed."""
    if job.status == JobStatus.DONE:
        shutil.rmtree(spool_folder(job), ignore_errors=True)
        for each in job.params["files"]:
            discard_upload(located(each["file"]))


MINING = JobKind(
    "corpus.mine",
    [Step("Reading", read_files, groups_of_files), Step("Storing", store_spooled)],
    result_url=page("corpus:index"),
    on_end=tidy_up,
)


def mine_examples(collection: Collection, *, by: User) -> Job:
    """Mine the lexicon's own examples, each kept whole and under its own source."""
    if not Example.objects.filter(source__collection=collection).exists():
        raise InputError("This lexicon has no examples to mine. Mine a file of text instead.")
    return launch(EXAMPLES, "Mine the lexicon’s examples", collection, by=by)


def read_examples(work: Work) -> None:
    matcher, sought = lexicon_to_seek(work.collection)
    miner, summaries = Miner(matcher, MiningOptions()), []
    imports = list(
        Import.objects.filter(source__collection=work.collection, examples__isnull=False).distinct()
    )
    for given_by in imports:
        # slangq 0.1 counted a source's examples under the key 0, which is its import's.
        key = given_by.key and digest(f"examples {given_by.key}")
        summaries.append(FileSummary(source=given_by.source.name, key=key, sought=sought))
        for texts in batched(list(given_by.examples.values_list("text", flat=True)), BATCH):
            batch = Batch(list(map(Document, texts)), len(texts), clean=str, is_whole=True)
            finds, counts = miner.mine(batch, given_by.pk)
            summaries[-1].add(counts)
            store_batch(work, finds)
    with work.commit():
        record_files(work, summaries, dict(enumerate(imports)))


EXAMPLES = JobKind("corpus.examples", [Step("Mining", read_examples)], page("corpus:index"))
JOBS = [MINING, EXAMPLES]
