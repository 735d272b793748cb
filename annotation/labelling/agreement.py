"""The labels of a collection as arrays, and the agreement among them.

Only votes count: practice, gold, skips and late answers do not. Across rounds, a person's newest answer
stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

import numpy as np
import orjson
from django.db.models import F

from annotation.labelling.questionnaires import Scale, questionnaire_of
from annotation.models.labelling import Assignment, Purpose, Round, State, Verdict
from annotation.models.people import Annotator
from annotation.rules.agreement import Agreement, Estimate, cohen, measure, measure_pair
from annotation.rules.ratings import Numbers, Ratings
from slangq.accounts.models import Collection
from slangq.bulk import Joined
from slangq.errors import InputError

MISSING = -1


@dataclass(frozen=True)
class Pair:
    one: str
    other: str
    items: int
    raw: float
    cohen: Estimate
    table: list[list[int]]


@dataclass(frozen=True)
class Crowd:
    """Each volunteer against the experts' consensus."""

    volunteers: list[tuple[str, Agreement]]
    mean_ac1: float | None
    sd_ac1: float | None
    table: list[list[int]]


def pair_of(one: str, other: str, table: Numbers) -> Pair:
    return Pair(
        one, other, int(table.sum()), float(table.trace() / table.sum()), cohen(table), table.tolist()
    )


def study_of(collection: Collection, round_id: int | None = None) -> "Study":
    if round_id is None:
        return Study(collection)
    if not (round := collection.rounds.filter(pk=round_id).first()):
        raise InputError(f"{collection} has no round {round_id}.")
    return Study(collection, [round])


class Study:
    """Of `rounds`, which share a questionnaire, or by default of all the rounds about usages."""

    def __init__(self, collection: Collection, rounds: Sequence[Round] | None = None) -> None:
        self.collection = collection
        self.rounds = list(collection.rounds.filter(questionnaire="usages") if rounds is None else rounds)
        self.is_about_usages = all(round.questionnaire == "usages" for round in self.rounds)
        votes = Assignment.objects.filter(item__purpose=Purpose.WORK, state=State.ANSWERED)
        if rounds is None:  # starting from the labels, as a large round may have few
            votes = votes.filter(
                annotator__in=collection.annotators.values("pk"), item__usage=F("item__subject")
            )
        else:
            votes = votes.filter(item__round__in=rounds)
        # Whole columns as text cost a fraction of what rows do.
        numbers = ["item__subject", "item__round", "annotator", "newest"]
        self.votes, columns = votes, {f"of_{name}": Joined(name) for name in [*numbers, "values"]}
        *numeric, said = (column or "" for column in votes.aggregate(**columns).values())
        self.subject, self.round, self.rater, self.answer_id = (
            np.fromstring(each, np.int64, sep="\n") for each in numeric
        )
        lines = said.split("\n") if said else []
        codes = {text: code for code, text in enumerate(dict.fromkeys(lines))}
        self._values_code = np.fromiter(map(codes.__getitem__, lines), np.int64, len(lines))
        self._values = [orjson.loads(text) for text in codes]
        self._answers: dict[str, Numbers] = {}
        self.scales: dict[str, Scale] = (
            questionnaire_of(self.rounds[0]).scales(collection, self._values) if self.rounds else {}
        )

    def median_seconds(self) -> dict[int, float]:
        """Of each annotator whose answers were timed."""
        timed = self.votes.exclude(seconds=None).values_list("annotator").annotate(each=Joined("seconds"))
        return {rater: float(np.median(np.fromstring(seconds, sep="\n"))) for rater, seconds in timed}

    @cached_property
    def annotators(self) -> dict[int, Annotator]:
        return self.collection.annotators.in_bulk()

    @cached_property
    def is_crowd(self) -> np.ndarray:
        return np.isin(self.rater, [pk for pk, each in self.annotators.items() if each.is_volunteer])

    def scale(self, question: str) -> Scale:
        if question not in self.scales:
            raise InputError(
                f"The question must be one of: {', '.join(self.scales) or 'none, as there is no round yet'}."
            )
        return self.scales[question]

    def category(self, question: str, values: dict[str, str]) -> int:
        scale, given = self.scale(question), values.get(question, "")
        category = scale.category_of.get(given, given)
        return scale.categories.index(category) if category in scale.categories else MISSING

    def ratings(self, question: str, among: np.ndarray | None = None) -> Ratings:
        """Of the labels that `among` selects: by default the experts', unless all are crowd rounds."""
        if question not in self._answers:
            codes = np.array([self.category(question, values) for values in self._values], dtype=np.int64)
            self._answers[question] = codes[self._values_code]
        answers = self._answers[question]
        if among is None:
            among = self.is_crowd == all(round.kind == Round.Kind.CROWD for round in self.rounds)
        keep = among & (answers != MISSING)
        ratings = Ratings(self.subject, self.rater, answers, self.scale(question).categories)
        return ratings.where(keep).newest(self.answer_id[keep])

    def overall(self, question: str, among: np.ndarray | None = None) -> Agreement:
        ratings = self.ratings(question, among)
        return measure(ratings.counts()[1], ratings.categories)

    def confusions(self, question: str) -> list[tuple[str, str, Numbers]]:
        pairs, tables = self.ratings(question).confusions()
        named = [(self.annotators[one].name, self.annotators[other].name) for one, other in pairs.tolist()]
        return sorted(
            ((*names, table) for names, table in zip(named, tables, strict=True)), key=itemgetter(0, 1)
        )

    def consensus(self, question: str) -> tuple[Numbers, Numbers]:
        """The experts' majorities, or a curator's verdict where there is one."""
        whole = self if (~self.is_crowd).any() else Study(self.collection)
        experts = whole.ratings(question, ~whole.is_crowd)
        settled = dict(zip(*(part.tolist() for part in experts.majorities()), strict=True))
        verdicts = Verdict.objects.filter(usage__collection=self.collection).values_list("usage", "values")
        settled |= {
            usage: self.category(question, values) for usage, values in verdicts if self.is_about_usages
        }
        items = sorted(item for item, answer in settled.items() if answer != MISSING)
        return np.array(items, dtype=np.int64), np.array([settled[item] for item in items], dtype=np.int64)

    def crowd(self, question: str) -> Crowd:
        ratings = self.ratings(question, self.is_crowd)
        tables = ratings.against(*self.consensus(question))
        volunteers = sorted(
            (
                (self.annotators[rater].name, measure_pair(table, ratings.categories))
                for rater, table in tables.items()
            ),
            key=itemgetter(0),
        )
        # AC1 of someone who agrees on every item is 1 even where a single answer is in use.
        values = [1.0 if found.ac1.value is None else found.ac1.value for _, found in volunteers]
        return Crowd(
            volunteers,
            mean_ac1=float(np.mean(values)) if values else None,
            sd_ac1=float(np.std(values, ddof=1)) if values[1:] else None,
            table=np.sum(list(tables.values()), axis=0).tolist() if tables else [],
        )
