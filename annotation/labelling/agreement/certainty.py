"""How sure each label is, and how reliable each annotator. These are suggestions: the gate reads none."""

from collections.abc import Collection as Many
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from annotation.labelling import adjudication
from annotation.labelling.agreement.group_figures import GroupStudy
from annotation.labelling.agreement.matrix import LabelMatrix
from annotation.labelling.consensus.labels import LabelTable, Mask
from annotation.labelling.groups import Membership
from annotation.rules.agreement import Array
from annotation.rules.dawid_skene import dawid_skene
from annotation.rules.ratings import Ratings
from slangq.accounts.models import Collection

# Nobody is pointed out on less evidence than this many labels.
ENOUGH_LABELS = 20
FAR_BELOW = 0.1
SURE = 0.9


@dataclass(frozen=True)
class Reliability:
    reliability: float | None  # within their own group, if they follow it
    follows_group: bool  # they agree with their group clearly more than with the rest
    may_follow_group: bool  # groups differ, and nothing shows whether this person's answers go with one


def agreeing(ratings: Ratings, company: Mask) -> Array:
    """For each label, the share of the item's other labels among `company` that are the same, or NaN."""
    row = np.unique(ratings.item, return_inverse=True)[1]
    cell = row * len(ratings.categories) + ratings.answer
    same, others = (np.bincount(each, company)[each] - company for each in (cell, row))
    return same / np.where(others > 0, others, np.nan)


def reliabilities(ratings: Ratings, groups: GroupStudy) -> dict[int, Reliability]:
    """By rater. Blurred groups are not used one person at a time, as that would speak of the person."""
    found, rows = dawid_skene(ratings).reliability, ratings.rows_by_rater()
    tested, following = set(), set()
    for group in groups.groups.values():
        is_member = np.isin(ratings.rater, list(group.known))
        leads = agreeing(ratings, is_member) - agreeing(ratings, ~is_member)
        within = dawid_skene(ratings.where(is_member)).reliability
        for rater in sorted(group.known & rows.keys()):
            own = leads[rows[rater]]
            if len(own := own[np.isfinite(own)]) >= ENOUGH_LABELS:
                tested.add(rater)
                if own.mean() - 2 * own.std() / len(own) ** 0.5 > FAR_BELOW:
                    following.add(rater)
                    found[rater] = within[rater]
    differ = len(groups.groups) > 1 and not tested >= rows.keys() and groups.comparison.has_difference()
    is_shared = ratings.of_the_others().any(axis=1)
    return {
        rater: Reliability(
            found[rater] if is_shared[own].sum() >= ENOUGH_LABELS else None,
            follows_group=rater in following,
            may_follow_group=differ and rater not in tested,
        )
        for rater, own in rows.items()
    }


@dataclass(frozen=True)
class LabelCertainty:
    item: str
    labels: int
    majority: str | None
    likeliest: str | None  # None where its only annotator has never given that answer to a shared item
    probability: float | None
    probabilities: dict[str, float]
    groups_differ: bool
    needs_label: bool


class Certainties(Sequence[LabelCertainty]):
    """Those that need another label first, and the least sure first."""

    def __init__(
        self,
        ratings: Ratings,
        groups: Iterable[Membership],
        settled: Many[int] = (),
        names: Mapping[int, str] | None = None,
    ) -> None:
        """`settled` are the items that have a verdict. `names` are the items', if not their numbers."""
        self.ratings, self.groups, self.names = ratings, groups, names or {}
        self.items, self.counts = ratings.counts()
        self.probabilities = dawid_skene(ratings).probabilities
        sureness = np.nan_to_num(self.probabilities.max(axis=1, initial=0), nan=SURE - 1e-9)
        self.needs_label = (sureness < SURE) & ~self.splits_groups & ~np.isin(self.items, list(settled))
        self.order = np.lexsort((sureness, ~self.splits_groups, ~self.needs_label))

    @cached_property
    def splits_groups(self) -> Mask:
        """Two known groups each have a majority of two or more, for different answers."""
        held = np.zeros(self.counts.shape, dtype=bool)
        for group in self.groups:
            items, counts = self.ratings.where(np.isin(self.ratings.rater, list(group.known))).counts()
            is_majority = (counts >= 2) & (2 * counts > counts.sum(axis=1, keepdims=True))
            held[np.searchsorted(self.items, items)] |= is_majority
        return np.asarray(held.sum(axis=1) > 1)

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        row, categories = self.order[index], self.ratings.categories
        item, counts, chances = int(self.items[row]), self.counts[row], self.probabilities[row]
        is_known = bool(np.isfinite(chances).all())
        return LabelCertainty(
            item=self.names.get(item, str(item)),
            labels=int(counts.sum()),
            majority=categories[counts.argmax()] if 2 * counts.max() > counts.sum() else None,
            likeliest=categories[chances.argmax()] if is_known else None,
            probability=float(chances.max()) if is_known else None,
            probabilities=dict(zip(categories, chances.tolist(), strict=True)) if is_known else {},
            groups_differ=bool(self.splits_groups[row]),
            needs_label=bool(self.needs_label[row]),
        )

    def in_need(self) -> list[int]:
        return self.items[self.order[self.needs_label[self.order]]].tolist()


@dataclass(frozen=True)
class Waiting:
    ground: str
    probability: float | None  # of the likeliest answer, on whichever of sense and harm is less sure


def adjudication_queue(collection: Collection) -> dict[int, Waiting]:
    """By usage: the gravest ground first, and within a ground the least sure first."""
    table = LabelTable.of_usages(collection)
    if not (waiting := adjudication.waiting(collection, table)):
        return {}
    matrix, sureness = LabelMatrix(collection, table), dict[int, float]()
    for question in matrix.scales.keys() & {"sense", "harm"}:
        fit = dawid_skene(matrix.ratings(question, matrix.measured & matrix.by_people))
        highest = fit.probabilities.max(axis=1)
        wanted = np.isin(fit.items, list(waiting)) & np.isfinite(highest)
        for usage, probability in zip(fit.items[wanted].tolist(), highest[wanted].tolist(), strict=True):
            sureness[usage] = min(probability, sureness.get(usage, 1))
    grounds = list(adjudication.GROUNDS)
    order = sorted(waiting, key=lambda each: (grounds.index(waiting[each]), round(sureness.get(each, 0), 6)))
    return {usage: Waiting(waiting[usage], sureness.get(usage)) for usage in order}
