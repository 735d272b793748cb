"""The text that discovery keeps, so that accepted terms are mined without uploading it again."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec
from django.db import transaction
from django.db.models import QuerySet

from annotation.corpus import jobs as mining
from annotation.corpus.cores import Cores
from annotation.corpus.mining import Miner
from annotation.corpus.options import MiningOptions, SentenceOptions
from annotation.corpus.reading import Write, mine_block
from annotation.corpus.seeking import lexicon_to_seek
from annotation.corpus.summaries import FileSummary, Sought, Tally
from annotation.discovery.documents import batch_of, packed, unpacked
from annotation.discovery.options import DiscoveryOptions
from annotation.discovery.survey import PartPlace
from annotation.lexicon.sources import import_into, source_named
from annotation.models.discovery import UNDECIDED, CandidateSentence, KeptFile, KeptPart
from annotation.models.sources import Import
from annotation.rules.quoting import holds_any
from slangq.accounts import audit
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.db.bulk import batched
from slangq.db.erasing import empty_write_ahead_log
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page
from slangq.jobs.models import ACTIVE, Job
from slangq.jobs.work import Work

PARTS_PER_TRANSACTION = 50


def kept_files(collection: Collection | None) -> QuerySet[KeptFile]:
    return KeptFile.objects.filter(given_by__source__collection=collection)


def keep_files(
    work: Work,
    options: DiscoveryOptions,
    summaries: Sequence[FileSummary],
    parts: Sequence[PartPlace],
    folder: Path,
    kept_out: set[int],
) -> dict[int, int]:
    """Each file's import, by its place among `summaries`. A file that is read again is kept only once."""
    collection, subreddits = work.collection, sorted({each.lower() for each in options.subreddits})
    files: dict[int, KeptFile] = {}
    with work.checkpoint(None, 0):
        lock_collection(collection)
        for index, summary in enumerate(summaries):
            if summary.source:
                source = source_named(collection, summary.source, options.licence, options.is_synthetic)
                given_by = import_into(source, Import.Kind.CORPUS, summary.name, summary.key)
                given_by.kept_files.filter(subreddits=subreddits).delete()
                files[index] = given_by.kept_files.create(subreddits=subreddits, summary=None)
    standing = set(
        kept_files(collection).values_list("pk", flat=True)
    )  # not a file's copy under another name
    wanted = [each for each in parts if files[each.file].pk in standing]
    for done, batch in enumerate(batched(wanted, PARTS_PER_TRANSACTION)):
        with work.checkpoint(None, done * PARTS_PER_TRANSACTION / len(wanted)):
            lock_collection(collection)
            since = set(collection.withdrawals.values_list("fingerprint", flat=True)) - kept_out
            KeptPart.objects.bulk_create(
                KeptPart(
                    file=files[each.file],
                    is_whole=each.is_whole,
                    content=without((folder / each.name).read_bytes(), since),
                )
                for each in batch
            )
    with work.checkpoint(None, 1):
        for index, file in files.items():
            kept_files(collection).filter(pk=file.pk).update(summary=msgspec.to_builtins(summaries[index]))
    return {index: file.given_by_id for index, file in files.items()}


def without(content: bytes, fingerprints: set[int]) -> bytes:
    if not fingerprints:
        return content
    return packed([each for each in unpacked(content) if not holds_any(each.text, fingerprints)])


def whole_files(collection: Collection | None) -> QuerySet[KeptFile]:
    return kept_files(collection).filter(summary__isnull=False)


def refuse_while_busy(collection: Collection, *kinds: str) -> None:
    if running := collection.jobs.filter(kind__in=kinds, status__in=ACTIVE).first():
        raise InputError(f"Wait for “{running.title}”, or cancel it.")


def mine_kept_text(collection: Collection, options: SentenceOptions, *, by: User) -> Job:
    """Find the lexicon's terms in the text that discovery kept."""
    refuse_while_busy(collection, "lexicon.discover")
    if not whole_files(collection).exists():
        raise InputError("No text is kept. Discover terms in some files first.")
    if not collection.terms.exists():
        raise InputError("The lexicon is empty. Accept some candidates first.")
    return launch(
        KEPT_MINING, "Mine the kept text", collection, by=by, files=[], options=options.model_dump()
    )


def mine_as_before(collection: Collection, *, by: User) -> Job:
    """With the lengths and the cap that it was last mined with."""
    last = collection.jobs.filter(kind=KEPT_MINING.name).first()
    return mine_kept_text(collection, SentenceOptions.parse(last.params["options"] if last else {}), by=by)


def files_to_mine(job: Job) -> list[list[int]]:
    """The ids of each chunk's files, which keep the same subreddits."""
    chunks: dict[str, list[int]] = {}
    for pk, subreddits in whole_files(job.collection).values_list("pk", "subreddits"):
        chunks.setdefault(" ".join(subreddits), []).append(pk)
    return list(chunks.values())


def read_kept_files(work: Work) -> None:
    files = list(whole_files(work.collection).filter(pk__in=work.payload).select_related("given_by__source"))
    if len(files) < len(work.payload):
        raise InputError("The kept text has changed meanwhile. Mine it again.")
    options = MiningOptions(**work.job.params["options"] | {"subreddits": files[0].subreddits})
    matcher, sought = lexicon_to_seek(work.collection, for_mining=True)
    numbers = {file.pk: number for number, file in enumerate(files)}
    parts = list(KeptPart.objects.filter(file__in=files).values_list("pk", "file", "is_whole"))
    summaries = [summary_of(file, sought) for file in files]

    def read(write: Write, scratch: Path) -> list[FileSummary]:
        tasks = (
            partial(mine_block, partial(batch_of, content_of(pk), is_whole), numbers[file])
            for pk, file, is_whole in parts
        )
        with Cores(Miner(matcher, options)) as cores:
            for done, mined in enumerate(cores.results(tasks)):
                summaries[numbers[parts[done][1]]].add(mined.counts)
                write(mined.finds, done / len(parts))
        return summaries

    mining.fill_spool(work, read)


def content_of(part: int) -> bytes:
    if (content := KeptPart.objects.filter(pk=part).values_list("content", flat=True).first()) is None:
        raise InputError("The kept text has changed meanwhile. Mine it again.")
    return bytes(content)


def summary_of(file: KeptFile, sought: Sought) -> FileSummary:
    summary = msgspec.convert(file.summary, FileSummary)
    summary.source, summary.sought = file.given_by.source.name, sought  # it may have been renamed
    summary.tallies = {} if file.subreddits else {"": Tally()}
    return summary


@transaction.atomic
def discard_text(collection: Collection, *, by: User) -> None:
    """Delete the kept text, the undecided candidates and every candidate's sentences. Decisions stay."""
    lock_collection(collection)
    refuse_while_busy(collection, "lexicon.discover", KEPT_MINING.name)
    kept_files(collection).delete()
    collection.candidates.filter(decision__in=UNDECIDED).delete()
    CandidateSentence.objects.filter(candidate__collection=collection).delete()
    audit.record(by, collection, "kept-text.deleted", collection.slug)
    transaction.on_commit(empty_write_ahead_log)


KEPT_MINING = JobKind(
    "corpus.mine-kept",
    [Step("Reading", read_kept_files, files_to_mine), Step("Storing", mining.store_spooled)],
    result_url=page("corpus:index"),
    on_end=mining.tidy_up,
)
JOBS = [KEPT_MINING]
