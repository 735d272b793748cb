"""Agreement by round, term, category, source and annotator, and the rating matrix."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field

from annotation.labelling.agreement.certainty import ENOUGH_LABELS, FAR_BELOW, Certainties, reliabilities
from annotation.labelling.agreement.group_figures import GroupReport, GroupStudy
from annotation.labelling.agreement.matrix import LabelMatrix, matrix_of
from annotation.labelling.agreement.pairs import Pairs
from annotation.labelling.consensus.evidence import verdicts_in
from annotation.labelling.groups import memberships
from annotation.models.lexicon import Sense, Tag
from annotation.rules.agreement import Agreement, measure, measure_pair
from annotation.rules.ratings import Numbers
from slangq.accounts.models import Collection
from slangq.errors import InputError
from slangq.operations.options import Options
from slangq.tables import csv_chunks

GROUPINGS = ("round", "term", "category", "source")
Breakdown = Literal[
    "round", "term", "category", "source", "annotator", "pair", "crowd", "disputed", "group", "certainty"
]
ABOUT_PEOPLE = ("annotator", "pair", "crowd")  # which leave out the labels of a secret ballot
ROWS_PER_PAGE = 50
IMPLAUSIBLE_SECONDS = 1.5


class Groups(Sequence[tuple[str, Agreement]]):
    """Measures a group when it is asked for, so that a page of them costs no more than a page."""

    def __init__(self, matrix: LabelMatrix, question: str, by: str) -> None:
        self.matrix, self.question, self.by = matrix, question, by
        self.scale = matrix.scale(question)
        if by == "round":
            self.members: list[tuple[str, Any]] = [(each.name, each) for each in matrix.rounds]
        else:
            items, self.counts = matrix.ratings(question).counts()
            found = rows_by_group(matrix, items, by).items()
            self.members = sorted(found, key=lambda pair: (-len(pair[1]), pair[0]))

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        name, member = self.members[index]
        if self.by != "round":
            scale = self.scale
            return name, measure(self.counts[member], scale.categories, scale.level, unlisted=scale.unlisted)
        return name, self.matrix.of_round(self.question, member)


def rows_by_group(matrix: LabelMatrix, items: Numbers, by: str) -> dict[str, list[int]]:
    """For each group, the positions in `items` of its usages."""
    if not matrix.is_about_usages:
        raise InputError("Only labels of sentences can be broken down by term, category or source.")
    names: dict[int, set[str]] = defaultdict(set)
    named: Iterable[tuple[int, str]]
    if by == "category":
        tagged = Sense.objects.slang().filter(
            term__collection=matrix.collection, tags__kind=Tag.Kind.CATEGORY
        )
        named = tagged.values_list("term", "tags__name")
    elif by == "term":
        named = matrix.collection.terms.values_list("pk", "headword")
    else:
        named = matrix.collection.sources.values_list("pk", "name")
    for pk, name in named:
        names[pk].add(name)
    owner = matrix.usages_with("source" if by == "source" else "term")
    rows = defaultdict(list)
    for position, item in enumerate(items.tolist()):
        for name in names[owner.get(item, 0)]:
            rows[name].append(position)
    return rows


@dataclass
class AnnotatorAgreement:
    name: str
    nature: str
    labels: int
    shared: int
    agrees: float | None  # the mean share of an item's other raters who gave the same answer
    against_majority: Agreement
    median_seconds: float | None
    reliability: float | None
    follows_group: bool
    may_follow_group: bool
    is_far: bool = False

    @property
    def is_fast(self) -> bool:
        return (
            self.labels >= ENOUGH_LABELS
            and (self.median_seconds or IMPLAUSIBLE_SECONDS) < IMPLAUSIBLE_SECONDS
        )


def people(matrix: LabelMatrix, question: str) -> list[AnnotatorAgreement]:
    """Each expert against the others, by name: this is no ranking."""
    ratings = matrix.named_ratings(question)
    others, size = ratings.of_the_others(), len(ratings.categories)
    company = others.sum(axis=1)
    agreeing = others[np.arange(len(others)), ratings.answer] / np.maximum(company, 1)
    has_majority, cell = (
        2 * others.max(axis=1, initial=0) > company,
        ratings.answer * size + others.argmax(axis=1),
    )
    found, margins = [], []
    reliable = reliabilities(ratings, GroupStudy(ratings, memberships(matrix.collection)))
    for rater, own in ratings.rows_by_rater().items():
        annotator = matrix.table.annotators[rater]
        shares = agreeing[own[company[own] > 0]]
        table = np.bincount(cell[own[has_majority[own]]], minlength=size**2).reshape(size, size)
        found.append(
            AnnotatorAgreement(
                annotator.name,
                annotator.nature,
                labels=len(own),
                shared=len(shares),
                agrees=float(shares.mean()) if len(shares) else None,
                against_majority=measure_pair(
                    table, ratings.categories, ratings.level, unlisted=ratings.unlisted
                ),
                median_seconds=matrix.median_seconds.get(rater),
                **asdict(reliable[rater]),
            )
        )
        margins.append(2 * shares.std() / len(shares) ** 0.5 if len(shares) else 0)
    for person, margin in zip(found, margins, strict=True):
        rest = [each.agrees or 0 for each in found if each is not person and each.shared >= ENOUGH_LABELS]
        is_explained = person.follows_group or person.may_follow_group
        if person.shared >= ENOUGH_LABELS and len(rest) >= 2 and not is_explained:
            person.is_far = bool((person.agrees or 0) + margin < np.median(rest) - FAR_BELOW)
    return sorted(found, key=lambda person: person.name.casefold())


def group_report(matrix: LabelMatrix, question: str) -> GroupReport:
    """Of experts and volunteers together."""
    ratings = matrix.ratings(question, matrix.by_people)
    if not (study := GroupStudy(ratings, memberships(matrix.collection))).groups:
        return GroupReport()
    items = np.unique(ratings.item)
    terms = rows_by_group(matrix, items, "term") if matrix.is_about_usages else {}
    return study.report(list(map(str, items.tolist())), terms)


def certainties(matrix: LabelMatrix, question: str) -> Certainties:
    ratings = matrix.ratings(question)
    ruled = verdicts_in(matrix.collection).values_list("usage", flat=True)
    groups = GroupStudy(ratings, memberships(matrix.collection)).groups.values()
    return Certainties(ratings, groups, set(ruled) if matrix.is_about_usages else ())


class AgreementOptions(Options):
    round: int | None = Field(
        None, ge=1, le=2**62, description="One round’s id; by default the experts in all rounds."
    )
    question: str = Field("", description="By default each of them.")
    by: Breakdown | None = Field(None, description="Break the figures down.")
    page: int | None = Field(
        None, ge=1, le=2**31, description=f"Of {ROWS_PER_PAGE} rows of the breakdown. Pairs are always paged."
    )


def report(collection: Collection, options: AgreementOptions) -> dict[str, Any]:
    """Every figure for each question, as the API and the command give them.

    Pairs always come a page at a time, and the other breakdowns do when a `page` is named.
    """
    matrix, by, page, found = matrix_of(collection, options.round), options.by, options.page, {}
    for name in [options.question] if options.question else matrix.scales:
        ratings = matrix.ratings(name)
        figures = asdict(ratings.agreement()) | {
            "raters": len(np.unique(ratings.rater)),
            "level": ratings.level,
        }
        rows: Sequence[Any] = []
        if by in GROUPINGS:
            rows = Groups(matrix, name, by)
        elif by == "annotator":
            rows = people(matrix, name)
        elif by == "pair":
            rows, page = Pairs(matrix.named_ratings(name), matrix.names()), page or 1
        elif by == "crowd":
            crowd = matrix.crowd(name)
            rows, figures["crowd_ac1"] = crowd.volunteers, {"mean": crowd.mean_ac1, "sd": crowd.sd_ac1}
        elif by == "disputed":
            rows = ratings.most_disputed().tolist()
        elif by == "certainty":
            rows = certainties(matrix, name)
        if by in ABOUT_PEOPLE:
            figures["unnamed_labels"] = matrix.unnamed_labels
        if by == "group":
            found[name] = figures | asdict(group_report(matrix, name))
        else:
            found[name] = figures | paged(by, rows, page) if by else figures
    return found


def paged(by: str, rows: Sequence[Any], page: int | None) -> dict[str, Any]:
    shown = rows[(page - 1) * ROWS_PER_PAGE : page * ROWS_PER_PAGE] if page else rows
    pages = math.ceil(len(rows) / ROWS_PER_PAGE) if page else 1
    return {f"by_{by}": list(map(described, shown)), "count": len(rows), "pages": max(pages, 1)}


def described(row: Any) -> Any:
    if isinstance(row, tuple):
        return {"name": row[0], **asdict(row[1])}
    if isinstance(row, AnnotatorAgreement):
        return asdict(row) | {"is_fast": row.is_fast}
    return row if isinstance(row, int | dict) else asdict(row)


def matrix_csv(matrix: LabelMatrix, question: str) -> Iterator[bytes]:
    """A row an item and a column an expert, as `slangq agreement --file` and statistics packages read it."""
    ratings = matrix.ratings(question)
    names = set()
    rows: dict[int, dict[str, Any]] = {}
    for item, rater, answer in zip(
        ratings.item.tolist(), ratings.rater.tolist(), ratings.answer.tolist(), strict=True
    ):
        names.add(name := matrix.ballot.name(item, matrix.table.annotators[rater]))
        rows.setdefault(item, {"item": item})[name] = ratings.categories[answer]
    return csv_chunks(["item", *sorted(names)], rows.values())
