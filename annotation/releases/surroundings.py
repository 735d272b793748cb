"""What is stored beside other sentences and may quote one that is taken down: contexts, columns, answers."""

from collections.abc import Callable
from collections.abc import Collection as Many
from typing import Any

from django.db.models import QuerySet

from annotation.labelling.questionnaires.own import known_questions
from annotation.models.corpus import RepeatedUsage
from annotation.models.labelling import Answer, Assignment, LabelDetails
from annotation.models.releases import Release, ReleaseItem
from annotation.rules import quoting
from annotation.rules.consensus import GATE_QUESTIONS
from annotation.rules.text import fingerprint
from slangq.accounts.models import Collection
from slangq.db.bulk import BATCH, batched

type Quotes = Callable[[str], bool]

# A neighbour's context may hold only the start or the end of the sentence.
EDGE = 20


def clear_texts(collection: Collection, texts: Many[str]) -> set[Release]:
    """Gives the releases that have changed."""
    for rows in settings_in(collection):
        for side, edge in [("before", slice(-EDGE, None)), ("after", slice(EDGE))]:
            for trace in {text[edge] for text in texts}:
                rows.filter(**{f"{side}__icontains": trace}).update(**{side: ""})
    return clear_columns(collection, quoting_any(texts))


def clear_fingerprints(collection: Collection, marks: set[int]) -> set[Release]:
    """As `clear_texts`, for sentences whose words are no longer known."""
    for rows in settings_in(collection):
        for side in ("before", "after"):
            contexts = rows.exclude(**{side: ""}).values_list("pk", side).iterator(BATCH)
            for batch in batched([pk for pk, context in contexts if quoting.holds_any(context, marks)]):
                rows.filter(pk__in=batch).update(**{side: ""})
    return clear_columns(collection, lambda cell: quoting.holds_any(cell, marks))


def settings_in(collection: Collection) -> list[QuerySet[Any]]:
    return [collection.sentences.all(), RepeatedUsage.objects.filter(usage__collection=collection)]


def quoting_any(texts: Many[str]) -> Quotes:
    """Whether a cell has one of them whole or, as mining cuts long cells, ends in the start of one."""
    marks, keys = set(map(fingerprint, texts)), set(map(quoting.search_key, texts))
    starts = {key: quoting.unspaced(key)[: quoting.QUOTED_RUN] for key in keys}

    def quotes(cell: str) -> bool:
        own = quoting.search_key(cell)
        letters = quoting.unspaced(own)
        return any(
            (len(start) >= quoting.MIN_UNSPACED and quoting.is_part_of(key, own))
            or quoting.repeats(key, letters[letters.rindex(start) :])
            or quoting.holds_any(cell, marks)
            for key, start in starts.items()
            if start in letters
        )

    return quotes


def clear_columns(collection: Collection, quotes: Quotes) -> set[Release]:
    """Those that mining kept, such as a reply's parent, those of labels, and those of adopted sets."""
    clear_answers(collection, quotes)
    drop_cells(LabelDetails.objects.filter(usage__collection=collection), "cells", quotes)
    for rows in settings_in(collection):
        drop_cells(rows, "columns", quotes)
    with_columns = collection.releases.exclude(further_columns=[])
    return {
        release
        for release in with_columns
        if drop_cells(ReleaseItem.objects.filter(release=release), "further", quotes)
    }


def clear_answers(collection: Collection, quotes: Quotes) -> None:
    """What annotators wrote about other sentences, as in "a reply to …". Their choices stay."""
    choices = {*GATE_QUESTIONS, *(each.name for each in known_questions(collection) if each.options)}
    labels = Assignment.objects.filter(annotator__collection=collection).order_by()
    for rows in (labels, Answer.objects.filter(assignment__annotator__collection=collection).order_by()):
        comments = rows.exclude(comment="").values_list("comment", flat=True).distinct()
        for batch in batched(list(filter(quotes, comments))):
            rows.filter(comment__in=batch).update(comment="")
        said = rows.values_list("values", flat=True).distinct().iterator(BATCH)
        written = {pair for values in said for pair in values.items() if pair[0] not in choices}
        quoting_it = {(name, text) for name, text in written if quotes(text)}
        for name in {name for name, _ in quoting_it}:
            for pk, values in list(rows.filter(values__has_key=name).values_list("pk", "values")):
                if (name, values.pop(name)) in quoting_it:
                    rows.filter(pk=pk).update(values=values)


def drop_cells(rows: QuerySet[Any], field: str, quotes: Quotes) -> bool:
    stored = rows.filter(**{f"{field}__isnull": False}).values_list("pk", field).iterator(BATCH)
    changed = {
        pk: kept
        for pk, cells in stored
        if len(kept := {name: cell for name, cell in cells.items() if not quotes(cell)}) < len(cells)
    }
    for pk, kept in changed.items():
        rows.filter(pk=pk).update(**{field: kept or None})
    return bool(changed)
