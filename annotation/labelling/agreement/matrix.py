"""A collection's votes as ratings for each question, and the agreement among them.

Across rounds, a person's newest answer stands.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from annotation.labelling.consensus.ballots import SecretBallot
from annotation.labelling.consensus.evidence import evidence_in, load_evidence
from annotation.labelling.consensus.labels import LabelTable, Mask
from annotation.labelling.questionnaires.base import Scale, questionnaire_of
from annotation.models.labelling import Purpose, Round, State
from annotation.rules.agreement import Agreement, measure_pair
from annotation.rules.consensus import Vote
from annotation.rules.gate import Evidence
from annotation.rules.ratings import Numbers, Ratings
from slangq.accounts.models import Collection
from slangq.errors import InputError

MISSING = -1


@dataclass(frozen=True)
class Crowd:
    """Each volunteer against the experts' consensus."""

    volunteers: list[tuple[str, Agreement]]
    mean_ac1: float | None
    sd_ac1: float | None
    table: list[list[int]]
    scale: Scale


def matrix_of(collection: Collection, round_id: int | None = None) -> LabelMatrix:
    if round_id is None:
        return LabelMatrix(collection)
    if not (round := collection.rounds.filter(pk=round_id).first()):
        raise InputError(f"{collection} has no round {round_id}.")
    return LabelMatrix(collection, LabelTable([round]))


def categories_of(votes: Sequence[Vote], question: str, scale: Scale) -> Numbers:
    """Each vote's position on the scale."""
    positions = {category: position for position, category in enumerate(scale.categories)}
    found = {vote: positions.get(scale.category_in(vote.values(), question), MISSING) for vote in set(votes)}
    return np.array([found[vote] for vote in votes], np.int64)


class LabelMatrix:
    """Of `table`, or by default of all the rounds about usages."""

    def __init__(self, collection: Collection, table: LabelTable | None = None) -> None:
        self.collection = collection
        self.table = table or LabelTable.of_usages(collection)
        self.rounds = list(self.table.rounds.values())
        self.is_about_usages = all(round.questionnaire == "usages" for round in self.rounds)
        self.measured = self.peers(self.table.is_vote)
        self.scales = self.scales_for(self.votes_among(self.measured | self.by_people))
        self.usages_with = cache(self.table.usages_with)

    @cached_property
    def by_people(self) -> Mask:
        return self.table.is_vote & ~self.table.is_suggestion

    @cached_property
    def ballot(self) -> SecretBallot:
        return SecretBallot(self.collection, None if self.is_about_usages else ())

    @cached_property
    def is_named(self) -> Mask:
        """The labels that may enter a figure about a person."""
        return ~np.isin(self.table.item, list(self.ballot.usages)) | self.table.is_suggestion

    @property
    def unnamed_labels(self) -> int:
        return int((self.by_people & ~self.is_named).sum())

    def peers(self, among: Mask) -> Mask:
        """The votes to compare: the experts', or else the volunteers', or else models'."""
        people = among & self.by_people
        groups = [people & ~self.table.is_volunteer, people]
        return next((group for group in groups if group.any()), among & self.table.is_vote)

    def votes_among(self, among: Mask) -> list[Vote]:
        return [self.table.votes[code] for code in np.flatnonzero(np.bincount(self.table.code[among]))]

    def scales_for(self, votes: Sequence[Vote]) -> dict[str, Scale]:
        given = [vote.values() for vote in votes]
        return questionnaire_of(self.rounds[0]).scales(self.collection, given) if self.rounds else {}

    def scale(self, question: str) -> Scale:
        if question not in self.scales:
            raise InputError(
                f"The question must be one of: {', '.join(self.scales) or 'none, as there is no round yet'}."
            )
        return self.scales[question]

    def ratings(self, question: str, among: Mask | None = None, scale: Scale | None = None) -> Ratings:
        table, scale = self.table, scale or self.scale(question)
        answers = categories_of(table.votes, question, scale)[table.code]
        keep = (self.measured if among is None else among) & (answers != MISSING)
        ratings = Ratings(table.item, table.annotator, answers, scale.categories, scale.unlisted, scale.level)
        return ratings.where(keep).newest(table.answer[keep])

    def named_ratings(self, question: str) -> Ratings:
        return self.ratings(question, self.measured & self.is_named)

    def overall(self, question: str) -> Agreement:
        return self.ratings(question).agreement()

    def of_round(self, question: str, round: Round) -> Agreement:
        """On the scale of all the rounds, so that rounds can be compared."""
        among = self.peers(self.table.round == round.pk)
        if (among & self.table.is_suggestion).any():
            scale = self.scales_for(self.votes_among(among)).get(question)
            return self.ratings(question, among, scale).agreement()
        return self.ratings(question, among).agreement()

    @cached_property
    def median_seconds(self) -> dict[int, float]:
        """Of each annotator whose answers were timed."""
        seconds: dict[int, list[Any]] = defaultdict(list)
        timed = self.table.assignments.filter(
            state=State.ANSWERED, item__purpose=Purpose.WORK, seconds__isnull=False
        )
        for rater, spent in timed.values_list("annotator", "seconds"):
            seconds[rater].append(spent)
        return {rater: float(np.median(each)) for rater, each in seconds.items()}

    def names(self) -> dict[int, str]:
        return {pk: annotator.name for pk, annotator in self.table.annotators.items()}

    @cached_property
    def evidence(self) -> dict[int, Evidence]:
        """The experts' part of a crowd round's items lies in other rounds."""
        if not self.is_about_usages:
            return evidence_in(self.table)
        has_all_rounds = len(self.rounds) == self.collection.rounds.filter(questionnaire="usages").count()
        return load_evidence(self.collection, table=self.table if has_all_rounds else None)

    @cached_property
    def settled(self) -> dict[int, Vote]:
        """Each item's verdict or the experts' consensus, in the order of the items."""
        labels_of = cache(attrgetter("labels"))
        return {item: labels_of(self.evidence[item]) for item in sorted(self.evidence)}

    @cached_property
    def crowd_scales(self) -> dict[str, Scale]:
        """They cover the answers of both sides, in every round."""
        said = {vote for each in set(self.evidence.values()) for vote in (*each.experts, *each.crowd)}
        return self.scales_for([*said.union(self.settled.values()), *self.votes_among(self.by_people)])

    def crowd(self, question: str) -> Crowd:
        scale = self.crowd_scales.get(question, self.scale(question))
        items = np.array(list(self.settled), dtype=np.int64)
        settled = categories_of(list(self.settled.values()), question, scale)
        by_volunteers = self.by_people & self.table.is_volunteer & self.is_named
        ratings, names = self.ratings(question, by_volunteers, scale), self.names()
        tables = ratings.against(items[settled != MISSING], settled[settled != MISSING])
        volunteers = [
            (names[rater], measure_pair(table, scale.categories, scale.level, unlisted=scale.unlisted))
            for rater, table in tables.items()
        ]
        # AC1 of someone who agrees on every item is 1 even where a single answer is in use.
        values = [1.0 if found.ac1.value is None else found.ac1.value for _, found in volunteers]
        return Crowd(
            sorted(volunteers, key=itemgetter(0)),
            mean_ac1=float(np.mean(values)) if values else None,
            sd_ac1=float(np.std(values, ddof=1)) if values[1:] else None,
            table=np.sum(list(tables.values()), axis=0).tolist() if tables else [],
            scale=scale,
        )
