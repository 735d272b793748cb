"""One question's answers as three parallel arrays, and the tables that agreement is measured on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Ratings:
    """Who gave which answer to what. `answer` indexes `categories`; a rater rates an item once."""

    item: Numbers
    rater: Numbers
    answer: Numbers
    categories: Sequence[str]

    def where(self, keep: NDArray[np.bool_] | Numbers) -> "Ratings":
        return replace(self, item=self.item[keep], rater=self.rater[keep], answer=self.answer[keep])

    def counts(self) -> tuple[Numbers, Numbers]:
        """The items in order, and a row for each with the number of answers in each category."""
        items, row = np.unique(self.item, return_inverse=True)
        size = len(self.categories)
        return items, np.bincount(row * size + self.answer, minlength=len(items) * size).reshape(-1, size)

    def majorities(self) -> tuple[Numbers, Numbers]:
        """The items on which more than half agree, in order, and their answers."""
        items, counts = self.counts()
        has_majority = 2 * counts.max(axis=1) > counts.sum(axis=1)
        return items[has_majority], counts.argmax(axis=1)[has_majority]

    def newest(self, order: Numbers) -> "Ratings":
        """One answer for each rater and item: the last by `order`."""
        ordered = np.lexsort((order, self.rater, self.item))
        item, rater = self.item[ordered], self.rater[ordered]
        is_last = np.ones(len(ordered), dtype=bool)
        is_last[:-1] = (item[1:] != item[:-1]) | (rater[1:] != rater[:-1])
        return self.where(ordered[is_last])

    def of_the_others(self) -> Numbers:
        """For each answer, how many of the item's other raters chose each category."""
        items, counts = self.counts()
        others = counts[np.searchsorted(items, self.item)]
        others[np.arange(len(others)), self.answer] -= 1
        return others

    def against(self, items: Numbers, answers: Numbers) -> dict[int, Numbers]:
        """Each rater's confusion matrix with the given answers to `items`, which are in order."""
        shared, size = self.where(np.isin(self.item, items)), len(self.categories)
        raters, row = np.unique(shared.rater, return_inverse=True)
        cells = (row * size + shared.answer) * size + answers[np.searchsorted(items, shared.item)]
        tables = np.bincount(cells, minlength=len(raters) * size**2).reshape(-1, size, size)
        return dict(zip(raters.tolist(), tables, strict=True))

    def most_disputed(self) -> Numbers:
        """The items on which raters differ, least agreement first, and then those with most raters."""
        items, counts = self.counts()
        raters = counts.sum(axis=1)
        agreement = (counts * (counts - 1)).sum(axis=1) / np.maximum(raters * (raters - 1), 1)
        order = np.lexsort((-raters, agreement))
        return items[order[(counts.max(axis=1) < raters)[order]]]

    def confusions(self) -> tuple[Numbers, Numbers]:
        """Each pair of raters who share an item, lower number first, and their confusion matrix."""
        ordered = self.where(np.lexsort((self.rater, self.item)))
        raters, rater = np.unique(ordered.rater, return_inverse=True)
        size = len(self.categories)
        pairs, cells = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for gap in range(1, len(raters)):
            first = np.flatnonzero(ordered.item[gap:] == ordered.item[:-gap])
            if not len(first):
                break
            pairs.append(rater[first] * len(raters) + rater[first + gap])
            cells.append(ordered.answer[first] * size + ordered.answer[first + gap])
        found, row = np.unique(np.concatenate(pairs), return_inverse=True)
        tables = np.bincount(row * size**2 + np.concatenate(cells), minlength=len(found) * size**2)
        return raters[np.column_stack(np.divmod(found, max(len(raters), 1)))], tables.reshape(-1, size, size)
