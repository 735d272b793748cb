"""The one reader of labels. The gate, agreement, reviews, releases and exports all start from it."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import orjson
from django.db.models import Case, QuerySet, When
from numpy.typing import NDArray

from annotation.lexicon.ranks import surviving_senses
from annotation.models.corpus import Usage
from annotation.models.labelling import Assignment, Purpose, Round, State
from annotation.models.lexicon import Sense
from annotation.models.people import Annotator
from annotation.rules.consensus import Vote
from slangq.accounts.models import Collection
from slangq.db.bulk import joined

Mask = NDArray[np.bool_]

IS_VOTE = Case(When(state=State.ANSWERED, item__purpose=Purpose.WORK, then=1), default=0)


class LabelRole(StrEnum):
    EXPERT = "expert"
    VOLUNTEER = "volunteer"


class Label(NamedTuple):
    """What one annotator last said about one item in one round."""

    item: int  # the id of the usage, or of whatever else the questionnaire asks about
    annotator: Annotator
    role: LabelRole
    nature: str
    round: Round
    answer: int  # the id of the Answer, so a later label has a higher one
    is_vote: bool  # a late answer and one to a hidden gold item are not
    vote: Vote  # each question's value


def role_of(annotator: Annotator) -> LabelRole:
    return LabelRole.VOLUNTEER if annotator.is_volunteer else LabelRole.EXPERT


class LabelTable:
    """Labels as parallel arrays. Each label's `code` indexes `votes`, as few distinct ones are ever given."""

    def __init__(self, rounds: Iterable[Round], usages: QuerySet[Usage] | None = None) -> None:
        """The labels of `rounds`, which share a questionnaire, or only those about `usages`."""
        self.rounds = {round.pk: round for round in rounds}
        self.collections = {round.collection_id for round in self.rounds.values()}
        labels = Assignment.objects.labels()
        if usages is None:
            self.assignments = labels.filter(item__round__in=self.rounds)
        else:
            self.assignments = labels.filter(item__usage__in=usages)
        numbers, codes = read_columns(self.assignments)
        self.item, self.annotator, self.round, self.answer, is_vote, self.code = numbers
        self.is_vote: Mask = is_vote.astype(bool)
        self.votes = [self.vote_of(orjson.loads(text)) for text in codes]

    @classmethod
    def of_usages(cls, collection: Collection, usages: QuerySet[Usage] | None = None) -> LabelTable:
        return cls(collection.rounds.filter(questionnaire="usages"), usages)

    @cached_property
    def merges(self) -> dict[str, str]:
        return surviving_senses(Sense.objects.filter(term__collection__in=self.collections))

    def vote_of(self, values: dict[str, str]) -> Vote:
        """A sense that has since been merged is read as the one that stands for it."""
        vote = Vote.of(values)
        return vote._replace(sense=self.merges.get(vote.sense, vote.sense))

    @cached_property
    def annotators(self) -> dict[int, Annotator]:
        return Annotator.objects.in_bulk(np.unique(self.annotator).tolist())

    @cached_property
    def is_volunteer(self) -> Mask:
        return self.is_by([pk for pk, each in self.annotators.items() if each.is_volunteer])

    @cached_property
    def is_suggestion(self) -> Mask:
        """A model's labels, which decide nothing."""
        return self.is_by(
            [pk for pk, each in self.annotators.items() if each.nature == Annotator.Nature.MODEL]
        )

    def usages_with(self, field: str) -> dict[int, int]:
        """The labelled usages, each with its term or its source."""
        usages = Usage.objects.filter(pk__in=self.assignments.values("item__usage"))
        pks, values = (as_numbers(text).tolist() for text in joined_columns(usages, "pk", field))
        return dict(zip(pks, values, strict=True))

    def is_by(self, annotators: Sequence[int]) -> Mask:
        return np.isin(self.annotator, annotators)

    def labels(self, among: Mask | None = None) -> Iterator[Label]:
        """By item, and oldest first."""
        order = np.lexsort((self.answer, self.item))
        chosen = order if among is None else order[among[order]]
        columns = (self.item, self.annotator, self.round, self.answer, self.is_vote, self.code)
        who = {pk: (each, role_of(each), each.nature) for pk, each in self.annotators.items()}
        for item, annotator, round, answer, is_vote, code in zip(
            *(column[chosen].tolist() for column in columns), strict=True
        ):
            yield Label(item, *who[annotator], self.rounds[round], answer, is_vote, self.votes[code])


def joined_columns(rows: QuerySet[Any], *columns: Any) -> list[str]:
    """A text for each column takes under half the time of a tuple for each row."""
    found = rows.aggregate(**{f"column_{place}": joined(each) for place, each in enumerate(columns)})
    return [text or "" for text in found.values()]


def as_numbers(lines: str) -> NDArray[np.int64]:
    return np.fromstring(lines, dtype=np.int64, sep="\n")


def read_columns(assignments: QuerySet[Assignment]) -> tuple[NDArray[np.int64], list[str]]:
    """The numeric columns, of which the last indexes the distinct answers, and those answers as JSON."""
    *numbers, answers = joined_columns(
        assignments, "item__subject", "annotator", "item__round", "newest", IS_VOTE, "values"
    )
    codes: dict[str, int] = {}
    code = [codes.setdefault(text, len(codes)) for text in answers.split("\n") if text]
    return np.stack([*map(as_numbers, numbers), np.array(code, dtype=np.int64)]), list(codes)
