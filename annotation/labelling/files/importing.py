"""Importing labels given elsewhere."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from annotation.corpus.adoption import Stored, store_usages
from annotation.corpus.readers.folders import files_in
from annotation.labelling.changes import labels_changed
from annotation.labelling.files.aliases import under_own_names
from annotation.labelling.files.cells import folded, quoted
from annotation.labelling.files.details import Cells, Owner, new_details, store_details
from annotation.labelling.files.exporting import ADJUDICATOR
from annotation.labelling.files.further import Answers
from annotation.labelling.files.group_cells import GROUP, FileGroups
from annotation.labelling.files.harm import mark_harmful
from annotation.labelling.files.layouts import AnswerLayout
from annotation.labelling.files.opening import LabelFiles
from annotation.labelling.files.options import LabelImportOptions
from annotation.labelling.files.reading import FileLabel, Refusals, labels_in
from annotation.labelling.files.staging import Staging
from annotation.labelling.files.storing import LabelWriter, ResolvedLabel
from annotation.labelling.files.tool_tables import MAX_LABELS, ToolTable
from annotation.labelling.files.turns import WRITING, clear_away, take_turn
from annotation.labelling.groups import record_imported
from annotation.labelling.questionnaires.editing import save_questions
from annotation.labelling.rounds.filling import REST_SECONDS
from annotation.lexicon.entries import wording_key
from annotation.lexicon.sources import file_key, import_into, source_named
from annotation.models.corpus import Usage
from annotation.models.lexicon import Sense
from annotation.models.sources import Import
from annotation.rules.consensus import NO, NONE, UNSURE, YES, Vote
from annotation.rules.excising import without_fingerprinted
from annotation.rules.questions import OwnQuestion
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.db.bulk import batched
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page
from slangq.jobs.models import Job, JobStatus
from slangq.jobs.uploads import discard_upload, located, reference
from slangq.jobs.work import Work
from slangq.tables import TableFile

# Each is a transaction of a fraction of a second, for which annotators' answers wait on SQLite.
LABELS_PER_BATCH, USAGES_PER_BATCH = 10_000, 5000

# Batches of usages, each after whether it is of verdicts. It is the chunk's state once the labels count.
type Unannounced = list[tuple[bool, list[int]]]


def start_import(collection: Collection, path: Path, options: LabelImportOptions, *, by: User) -> Job:
    """Add a table with the columns term, sentence, annotator, sense, harm and in_group, or with columns for
    each annotator, or the export of Label Studio, doccano or Argilla.
    """
    return import_files(collection, [path], options, by=by)


def import_files(
    collection: Collection, paths: Sequence[Path], options: LabelImportOptions, *, by: User
) -> Job:
    """Add a table of labels, or the files that Label Studio, Potato, doccano or Argilla wrote.

    Potato's go together with the study's data file.
    """
    for path in paths:
        files_in(path)  # which refuses one that is not there
    title = f"Import labels from {paths[0].name}"
    return launch(IMPORT, title, collection, by=by, files=list(map(reference, paths)), **options.model_dump())


def paths_of(job: Job) -> list[Path]:
    """A job that slangq 0.1 left has one `file`."""
    return list(map(located, job.params.get("files") or [job.params["file"]]))


def import_labels(work: Work) -> None:
    """The labels are written in batches, and count together or not at all."""
    if isinstance(work.state, list):
        announce(work, work.state)
        return
    take_turn(work)
    options = LabelImportOptions(
        **{name: each for name, each in work.job.params.items() if name not in ("file", "files")}
    )
    files = LabelFiles(work.collection, paths_of(work.job), options)
    layout = files.checked_layout(new_questions := files.new_questions())
    table = layout.table
    refusals = Refusals(table, options.nature)
    given = under_own_names(work.collection, resolved_labels(work, refusals, layout), refusals)
    labels, repeats = last_of_each(table, given)
    asked = layout.questions | layout.further.settle()
    writer = LabelWriter(work.collection, labels, options.nature, refusals, asked)
    with work.checkpoint(WRITING, 0.5):
        writer.open_rounds()
    staging, answers = Staging(work.collection, writer.rounds.values()), list[int | None]()
    for rows in map(writer.as_rows, batched(writer.votes, LABELS_PER_BATCH)):
        with work.checkpoint(WRITING, 0.5 + len(answers) / len(writer.votes) / 2):
            answers += staging.write(rows)
    for details in batched(new_details(work.collection, details_of(writer, labels, asked)), LABELS_PER_BATCH):
        with work.checkpoint(WRITING, 1):
            store_details(details)
    seen = writer.answers_seen(answers)
    unannounced = [
        (is_verdict, list(batch))
        for is_verdict, new in ((False, writer.votes), (True, writer.verdicts))
        for batch in batched(sorted({each.usage for each in new}), USAGES_PER_BATCH)
    ]
    duplicate = repeats + len(labels) - len(writer.votes) - len(writer.verdicts) - writer.refused
    with work.checkpoint(unannounced, 1):
        lock_collection(work.collection)
        refused = writer.refused
        writer.take_effect(staging, seen, work.job.created_by)
        save_questions(work.collection, new_questions, by=work.job.created_by)
        hold_harmful(work.collection, writer, refusals.harmful)
        doubts = store_groups(writer) if GROUP.name in table.found else []
        added = len(writer.votes) + len(writer.verdicts) - (writer.refused - refused)
        rejections = table.rejections
        work.record(
            read=added + duplicate + rejections.count,
            added=added,
            duplicate=duplicate,
            rejected=rejections.count,
            problems=[*rejections.problems, *refusals.warnings(), *doubts],
            **table.account(),
            **account_of_questions(layout, new_questions),
        )
    announce(work, unannounced)


def details_of(
    writer: LabelWriter, labels: list[ResolvedLabel], asked: set[str]
) -> Iterator[tuple[Owner, Cells]]:
    """Once the annotators are saved."""
    for label in (*writer.given, *(each for each in labels if each.given.role == ADJUDICATOR)):
        if cells := {name: cell for name, cell in label.given.further if name not in asked}:
            annotator = None if label.given.role == ADJUDICATOR else writer.annotator(label.given).pk
            yield (label.usage, annotator), cells


def store_groups(writer: LabelWriter) -> list[str]:
    """Returns any reason why they were not stored. The labels stand either way."""
    groups = FileGroups()
    for label in writer.given:
        groups.add(label.given.place, label.given.annotator, label.given.group)
    if not groups.problem:
        people = {writer.annotators[name].pk: names for name, names in groups.by_annotator.items()}
        record_imported(writer.collection, {pk: names for pk, names in people.items() if pk})
    return groups.warnings()


def account_of_questions(layout: AnswerLayout, new: Sequence[OwnQuestion]) -> dict[str, Any]:
    offered = [f"{heading[:60]}={each.likely_kind}" for heading, each in layout.further.offered().items()]
    account: dict[str, Any] = {"questions_added": [each.name for each in new], "questions_offered": offered}
    if isinstance(table := layout.table, ToolTable):
        return account | {"format": table.tool, "notes": table.notes}
    return account


def hold_harmful(collection: Collection, writer: LabelWriter, rejected: set[int]) -> None:
    """What is called harmful, or ruled unsure, is held in the transaction in which the labels take effect."""
    mark_harmful(collection, rejected)
    copies = Usage.objects.values_list("pk", flat=True)
    marked = {pk for batch in batched(rejected) for pk in copies.filter(sentence__fingerprint__in=batch)}
    labels_changed(collection, marked | {each.usage for each in writer.votes if each.vote.harm == YES})
    doubted = {each.usage for each in writer.verdicts if each.vote.harm in (YES, UNSURE)}
    labels_changed(collection, doubted, is_verdict=True)


def announce(work: Work, unannounced: Unannounced) -> None:
    """The other labels can only raise a lesser doubt or lift a hold, which may follow a moment later."""
    for done, (is_verdict, usages) in enumerate(unannounced, 1):
        with work.checkpoint(unannounced[done:], 1):
            labels_changed(work.collection, usages, is_verdict=is_verdict)
        if done < len(unannounced):
            time.sleep(REST_SECONDS)


def resolved_labels(work: Work, refusals: Refusals, layout: AnswerLayout) -> list[ResolvedLabel]:
    table, given = refusals.table, []
    withdrawn = set(work.collection.withdrawals.values_list("fingerprint", flat=True))
    is_clear = cache(lambda cell: without_fingerprinted(cell, withdrawn) == cell)
    for label in labels_in(refusals, layout):
        given.append(without_quotations(label, is_clear) if withdrawn else label)
        if len(given) > MAX_LABELS:
            raise table.file.error(f"it has over the limit of {MAX_LABELS:,} labels. Import it in parts.")
        if not len(given) % 1000:
            work.report(table.file.share / 3)
    if not given and not table.rejections.count:
        raise table.file.error("there are no labels in it.")
    stored = store_sentences(work.collection, table, given, work.job.created_by)
    for index, reason in stored.failures.items():
        refusals.add(given[index], reason)
    pairs = [pair for pair in zip(stored.usages, given, strict=True) if pair[0]]
    return list(with_senses(work.collection, refusals, layout.questions | layout.further.settle(), pairs))


def without_quotations(label: FileLabel, is_clear: Callable[[str], bool]) -> FileLabel:
    """An earlier export must not bring back the comments and cells that a takedown deleted."""
    further = tuple(pair for pair in label.further if is_clear(pair[1]))
    if further == label.further and is_clear(label.comment):
        return label
    return label._replace(further=further, comment=label.comment if is_clear(label.comment) else "")


def store_sentences(collection: Collection, table: TableFile, given: list[FileLabel], by: User) -> Stored:
    known, key = set(collection.sources.values_list("pk", flat=True)), file_key(table.file)
    imports = {}
    for name, redistributable in dict.fromkeys((each.source, each.redistributable) for each in given):
        source = source_named(collection, name or table.file.name)
        if redistributable == NO and source.is_redistributable:
            if source.pk in known:  # its other sentences stay as the curator has them
                source = source_named(collection, f"{source.name[:170]} (not redistributable)")
            source.is_redistributable = False
            source.save(update_fields=["is_redistributable"])
        imports[name, redistributable] = import_into(source, Import.Kind.LABELS, table.file.name, key)
    stored = store_usages(
        collection,
        [(each.term, each.sentence, imports[each.source, each.redistributable]) for each in given],
        by=by,
    )
    # Labels of known sentences give no text, and such a source would only ask for a licence.
    ids = [each.pk for each in imports.values()]
    Import.objects.filter(pk__in=ids, source__is_redistributable=True, usages=None, entries=None).delete()
    new = {each.source_id for each in imports.values()} - known
    collection.sources.filter(pk__in=new, imports=None).delete()
    return stored


def with_senses(
    collection: Collection, refusals: Refusals, further: set[str], pairs: list[tuple[Any, FileLabel]]
) -> Iterator[ResolvedLabel]:
    terms, offered = dict(collection.usages.values_list("pk", "term")), defaultdict(list)
    senses = Sense.objects.slang().filter(term__collection=collection)
    for term, pk, number, definition in senses.values_list("term", "pk", "number", "definition"):
        offered[term].append((pk, number, definition))
    # Only an export's definition is that of the chosen sense. In other files it may be the term's.
    is_export = "round_number" in refusals.table.found

    @cache
    def vote_of(term: int, sense: str, definition: str, harm: str, in_group: str, cells: Answers) -> Vote:
        named = sense_named(sense, definition if is_export else "", offered[term])
        return Vote(named, harm, in_group, tuple(sorted(cells)))

    for usage, given in pairs:
        try:
            cells = given.further and tuple(pair for pair in given.further if pair[0] in further)
            vote = vote_of(terms[usage], given.sense, given.definition, given.harm, given.in_group, cells)
            yield ResolvedLabel(usage, vote, given)
        except InputError as error:
            refusals.add(given, str(error), "sense")


def sense_named(said: str, defined_as: str, senses: list[tuple[int, int, str]]) -> str:
    """As answers spell it. `senses` are the term's ids, numbers and definitions."""
    if said in ("", NO, UNSURE):
        return NONE if said == NO else said
    by_wording = {wording_key(definition): pk for pk, _, definition in senses if definition}
    by_number = {str(number): pk for pk, number, _ in senses}
    found = (
        by_wording.get(wording_key(defined_as))
        or by_number.get(said.removeprefix("sense").strip())
        or by_wording.get(wording_key(said))
    )
    if found or (said == YES and len(senses) == 1):
        return str(found or senses[0][0])
    numbers = ", ".join(by_number)
    if said == YES:
        raise InputError(f"the term has several senses, so “yes” is ambiguous. Give one of: {numbers}.")
    raise InputError(f"{quoted(said)} is not yes, no, unsure or one of the term’s senses ({numbers}).")


def last_of_each(table: TableFile, labels: Iterable[ResolvedLabel]) -> tuple[list[ResolvedLabel], int]:
    """A person's last row for a usage in a round counts. Also, how many earlier rows merely said the same."""
    kept: dict[tuple[int, str, str], ResolvedLabel] = {}
    repeats = 0
    for label in labels:
        key = (label.usage, folded(label.given.annotator), label.given.round)
        if earlier := kept.pop(key, None):
            if earlier.vote == label.vote:
                repeats += 1
            else:
                table.rejections.add(
                    earlier.given.place,
                    f"{label.given.place} has this annotator’s later answer, which counts.",
                )
        kept[key] = label
    return list(kept.values()), repeats


def tidy_up(job: Job) -> None:
    if job.status == JobStatus.DONE:
        for path in paths_of(job):
            discard_upload(path)
    else:
        clear_away(job)
        announce_the_rest(job)


def announce_the_rest(job: Job) -> None:
    """Labels that count must reach releases and rounds, even if the job is never resumed."""
    assert job.collection
    for state in list(job.chunks.values_list("state", flat=True)):
        for is_verdict, usages in state if isinstance(state, list) else ():
            labels_changed(job.collection, usages, is_verdict=is_verdict)
            time.sleep(REST_SECONDS)


IMPORT = JobKind(
    "labels.import", [Step("Reading", import_labels)], page("labelling:agreement"), on_end=tidy_up
)
JOBS = [IMPORT]
