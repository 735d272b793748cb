"""Importing labels given elsewhere."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from annotation.corpus.adoption import store_usages
from annotation.labelling.harm import heed
from annotation.labelling.label_files import COLUMNS, FileLabel, folded, labels_in, quoted
from annotation.labelling.label_storing import Label, Writer
from annotation.lexicon.entries import wording_key
from annotation.lexicon.importing import hold
from annotation.lexicon.jobs import discard_file
from annotation.lexicon.sources import source_named
from annotation.models.lexicon import Sense
from annotation.rules.consensus import NO, NONE, UNSURE, YES, Vote
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page, register
from slangq.jobs.models import Job
from slangq.jobs.work import Work
from slangq.tables import Table, read_table
from slangq.tables.files import UserFile
from slangq.uploads import located, reference

MOST_LABELS = 2_000_000


def start_import(
    collection: Collection, path: Path, *, nature: str = "person", question: str = "", by: User
) -> Job:
    title = f"Import labels from {UserFile(path).name}"
    return launch(
        IMPORT, title, collection, by=by, file=reference(path), nature=str(nature), question=str(question)
    )


def import_labels(work: Work) -> None:
    """The labels are stored together or not at all."""
    collection, params, by = work.collection, work.job.params, work.job.created_by
    table, given = read_table(located(params["file"]), COLUMNS), []
    for label in labels_in(table, params["question"]):
        given.append(label)
        if len(given) > MOST_LABELS:
            raise table.file.error(f"it has over the limit of {MOST_LABELS:,} labels. Import it in parts.")
        work.report(table.file.share / 2)
    if not given and not table.rejections.count:
        raise table.file.error("there are no labels in it.")
    source = cache(partial(source_named, collection))
    known = list(collection.sources.values_list("pk", flat=True))
    stored = store_usages(
        collection,
        [(each.term, each.sentence, source(each.source or table.file.name)) for each in given],
        by=by,
    )
    # A source that brought no new sentence would only ask for a licence.
    collection.sources.exclude(pk__in=known).filter(
        name=table.file.name, sentences=None, senses=None
    ).delete()
    for index, reason in stored.failures.items():
        table.rejections.add(given[index].place, reason)
    resolved = list(
        with_senses(collection, table, [pair for pair in zip(stored.usages, given, strict=True) if pair[0]])
    )
    labels, repeats = last_of_each(table, resolved)
    with work.commit():
        hold(collection)
        rejections = table.rejections
        writer = Writer(collection, params["nature"], rejections)
        added = writer.add(labels, by)
        heed(collection, writer.touching_harm)
        duplicate = repeats + len(labels) - added - writer.refused
        work.record(
            read=added + duplicate + rejections.count,
            added=added,
            duplicate=duplicate,
            rejected=rejections.count,
            problems=rejections.problems,
        )


def with_senses(collection: Collection, table: Table, pairs: list[tuple[Any, FileLabel]]) -> Iterator[Label]:
    terms = dict(collection.usages.values_list("pk", "term"))
    offered = defaultdict(list)
    for term, pk, number, definition in (
        Sense.objects.slang()
        .filter(term__collection=collection)
        .values_list("term", "pk", "number", "definition")
    ):
        offered[term].append((pk, number, definition))

    @cache
    def resolve(term: int, said: str) -> str:
        senses = offered[term]
        if said in ("", NO, UNSURE):
            return NONE if said == NO else said
        if said == YES and len(senses) == 1:
            return str(senses[0][0])
        for pk, number, definition in senses:
            if said.removeprefix("sense").strip() == str(number) or wording_key(said) == wording_key(
                definition
            ):
                return str(pk)
        numbers = ", ".join(str(each[1]) for each in senses)
        if said == YES:
            raise InputError(f"the term has several senses, so “yes” is ambiguous. Give one of: {numbers}.")
        raise InputError(f"{quoted(said)} is not yes, no, unsure or one of the term’s senses ({numbers}).")

    for usage, given in pairs:
        try:
            yield Label(usage, Vote(resolve(terms[usage], given.sense), given.harm, given.in_group), given)
        except InputError as error:
            table.rejections.add(given.place, str(error), "sense")


def last_of_each(table: Table, labels: list[Label]) -> tuple[list[Label], int]:
    """A person's last row for a usage in a round counts. Also, how many earlier rows merely said the same."""
    kept: dict[tuple[int, str, str], Label] = {}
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


IMPORT = register(
    JobKind("labels.import", [Step("Reading", import_labels)], page("labelling:agreement"), discard_file)
)
