"""Discovery, as a job. Nothing is stored until every file has been read and counted."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import msgspec

from annotation.assistance.asking import profile_of
from annotation.corpus import reading
from annotation.corpus.cores import Cores
from annotation.corpus.jobs import account_of, files_given, files_of, names_of
from annotation.corpus.summaries import FileSummary
from annotation.discovery import informality, own_senses
from annotation.discovery.candidates import add_findings, known_spellings, replace_findings, revise_findings
from annotation.discovery.finding import Finder, Finding, OrdinaryWord, best_of
from annotation.discovery.kept_text import keep_files
from annotation.discovery.options import DiscoveryOptions
from annotation.discovery.survey import PartPlace, Survey, Surveyor, parts_in
from annotation.labelling.learning.jobs import encoder_profile
from annotation.lexicon.sources import file_key
from annotation.lexicon.spellings import matcher_for
from annotation.models.discovery import MIN_DOCUMENTS
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.inference import backends, profiles, similarity
from slangq.inference.interface import Ability
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page
from slangq.jobs.models import Job, JobStatus, Queue
from slangq.jobs.uploads import discard_upload, located, spool_folder
from slangq.jobs.work import Work
from slangq.languages.language import UNSPACED_SCRIPTS
from slangq.tables.files import UserFile
from slangq.tables.reading import abridged

JUDGED_AT_LEAST = 1000  # as an informal word may come up from far down the list


class Outcome(msgspec.Struct):
    """What counting leaves in the job's folder for the later steps."""

    summaries: list[FileSummary]
    parts: list[PartPlace]
    findings: list[Finding]  # the best first, with spares for the informality to choose from
    ordinary_words: list[OrdinaryWord]
    withdrawn: set[int]  # the fingerprints that were kept out


def discover_terms(
    collection: Collection,
    paths: Sequence[Path],
    options: DiscoveryOptions,
    *,
    by: User,
    reference: Sequence[Path] = (),
) -> Job:
    """Rank the words, phrases, abbreviations and emoji in a community's text that may be its slang."""
    (files, ignored), (others, others_ignored) = files_given(paths), files_given(reference)
    compares_senses = options.ordinary_words and (reference or options.subreddits)
    return launch(
        DISCOVERY,
        f"Discover terms in {names_of(paths)}",
        collection,
        by=by,
        files=files,
        reference=others,
        ignored=abridged(ignored + others_ignored),
        options=options.model_dump(),
        # In Chinese the model put everyday words above the new ones.
        judges_informality=options.informality
        and UNSPACED_SCRIPTS.isdisjoint(collection.sentences_in.scripts),
        profile=encoder_profile(collection, options.encoder, by) if compares_senses else None,
    )


def options_of(job: Job) -> DiscoveryOptions:
    return DiscoveryOptions(**job.params["options"])


def count(work: Work) -> None:
    collection, options, params = work.collection, options_of(work.job), work.job.params
    # Named afresh by each attempt, as a worker that has lost its lease may still be writing.
    survey = Survey(spool_folder(work.job) / uuid4().hex, collection.sentences_in)
    survey.folder.mkdir(parents=True)
    matcher, withdrawn = (
        matcher_for(collection),
        set(collection.withdrawals.values_list("fingerprint", flat=True)),
    )
    own = Surveyor(matcher, options.for_own_text(), options.subreddits, withdrawn)
    others = Surveyor(matcher, options.for_reference(), [], withdrawn, is_reference=True)
    # The reference first, so that a mistake in it is not found only after a long wait.
    of_reference = read(work, params["reference"], others, survey, 0, 0.1) if params["reference"] else []
    summaries = read(work, params["files"], own, survey, 0.1, 0.5)
    if not survey.parts:
        wanted = f" from {', '.join(options.subreddits)}" if options.subreddits else ""
        raise InputError(f"There is no text{wanted} in these files.")
    finder = Finder(survey, lambda share: work.report(0.6 + 0.35 * share))
    finder.count()
    most = max(options.limit, JUDGED_AT_LEAST) if params["judges_informality"] else options.limit
    findings = finder.best(most, known_spellings(collection))
    ordinary = finder.ordinary_words(options.ordinary_words)
    outcome = Outcome(summaries, survey.parts, findings, ordinary, withdrawn)
    (survey.folder / "outcome").write_bytes(msgspec.msgpack.encode(outcome))
    account = account_of(summaries, params["ignored"])
    account["problems"] += [f"Reference: {each}" for summary in of_reference for each in summary.problems][
        :10
    ]
    with work.commit():
        work.record(
            folder=survey.folder.name,
            **account,
            words=finder.counts.words,
            reference_words=finder.reference.words,
            authors_known=survey.has_authors,
            notes=notes_on(finder, findings),
        )


def read(
    work: Work, given: list[dict[str, str]], surveyor: Surveyor, survey: Survey, start: float, length: float
) -> list[FileSummary]:
    """`start` and `length` are its share of the step's progress."""

    def take(spooled: bytes, share: float) -> None:
        for part in parts_in(spooled):
            survey.add(part)
        work.report(start + length * share)

    with Cores(surveyor) as cores, TemporaryDirectory(dir=survey.folder) as scratch:
        files, archives = files_of(given, range(len(given)), Path(scratch))
        summaries = reading.read_files(files, cores, take)
        for file, summary in zip(files, summaries, strict=True):
            summary.key = file_key(UserFile(file.path)) if summary.source else 0
    if not any(each.source for each in summaries):
        raise InputError(f"No file could be read. {[*summaries, *archives][0].problems[0]}")
    return [*summaries, *archives]


def notes_on(finder: Finder, findings: list[Finding]) -> list[str]:
    notes = []
    if not finder.counts.nominees.background.is_listed and not finder.reference.words:
        notes.append(
            f"There are no general word frequencies for {finder.survey.language.name}, "
            "so the ranking is rough. Give reference text to improve it."
        )
    if finder.user_names:
        notes.append(f"Words left out because they seem to be user names: {len(finder.user_names):,}.")
    if not findings:
        notes.append(
            f"No new word is in {MIN_DOCUMENTS} documents by {MIN_DOCUMENTS} authors. Give more text. "
            "A file of subtitles or a transcript is one document."
        )
    return notes


def folder_of(job: Job) -> Path:
    return spool_folder(job) / job.result["folder"]


def outcome_of(job: Job) -> Outcome:
    return msgspec.msgpack.decode(UserFile(folder_of(job) / "outcome").path.read_bytes(), type=Outcome)


def store(work: Work) -> None:
    outcome = outcome_of(work.job)
    imports = keep_files(
        work, options_of(work.job), outcome.summaries, outcome.parts, folder_of(work.job), outcome.withdrawn
    )
    with work.commit():
        given_by = [imports[part.file] for part in outcome.parts]
        findings = outcome.findings[: options_of(work.job).limit]
        work.record(candidates=replace_findings(work.collection, findings, given_by), imports=given_by)


def findings_to_judge(job: Job) -> list[None]:
    return [None] if job.params["judges_informality"] and outcome_of(job).findings else []


def judge_informality(work: Work) -> None:
    """The candidates are stored already, and stand as they are if there is no model to be had."""
    findings, limit = outcome_of(work.job).findings, options_of(work.job).limit
    try:
        encoder = backends.open_backend(
            profiles.builtin(similarity.MULTILINGUAL_ENCODER), Ability.ENCODER, work
        )
        best = best_of(informality.with_informality(findings, encoder), limit)
    except InputError as error:
        with work.commit():
            work.record(notes=[*work.job.result["notes"], f"Informal words were not moved up. {error}"])
        return
    with work.commit():
        work.tally(
            candidates=revise_findings(work.collection, findings[:limit], best, work.job.result["imports"])
        )


def words_to_compare(job: Job) -> list[None]:
    return [None] if outcome_of(job).ordinary_words else []


def compare_senses(work: Work) -> None:
    """The other candidates are stored already, and stand if there is no model to be had."""
    words, notes = outcome_of(work.job).ordinary_words, work.job.result["notes"]
    try:
        findings = own_senses.shifted(
            words, backends.open_backend(profile_of(work.job), Ability.ENCODER, work)
        )
    except InputError as error:
        findings, notes = [], [*notes, f"Ordinary words were not examined for senses of their own. {error}"]
    with work.commit():
        findings = informality.with_stored_informality(findings, work.collection)
        work.tally(candidates=add_findings(work.collection, findings, work.job.result["imports"]))
        work.record(own_senses=len(findings), notes=notes)


def discard_files(job: Job) -> None:
    shutil.rmtree(spool_folder(job), ignore_errors=True)
    for each in [*job.params["files"], *job.params["reference"]]:
        discard_upload(located(each["file"]))


def tidy_up(job: Job) -> None:
    """A job that has stopped short keeps its files, so that it can be resumed."""
    if job.status == JobStatus.DONE:
        discard_files(job)
        job.result = {name: value for name, value in job.result.items() if name not in ("folder", "imports")}
        job.save(update_fields=["result"])


def collection_deleted(collection: Collection, by: User) -> None:
    for job in collection.jobs.filter(kind=DISCOVERY.name):
        discard_files(job)


DISCOVERY = JobKind(
    "lexicon.discover",
    [
        Step("Counting", count),
        Step("Storing", store),
        Step("Judging informality", judge_informality, findings_to_judge, Queue.MODELS),
        Step("Comparing senses", compare_senses, words_to_compare, Queue.MODELS),
    ],
    result_url=page("discovery:index"),
    on_end=tidy_up,
)
JOBS = [DISCOVERY]
DELETION_LISTENERS = [collection_deleted]
