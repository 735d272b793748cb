"""One question's answers as three parallel arrays, and the tables that agreement is measured on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.rules.agreement import Agreement, Level, measure

Numbers = NDArray[np.int64]


def first_alike(item: Numbers, code: Numbers) -> tuple[Numbers, Numbers]:
    """The items in order, and for each the position of the first whose labels have the same codes, from 0 up.

    A study has far fewer such patterns than items, so working on each once is many times quicker.
    """
    order = np.lexsort((code, item))
    items, starts, sizes = np.unique(item[order], return_index=True, return_counts=True)
    # Items share a pattern until their first, second or a later code parts them.
    code, rows, pattern = code[order], np.arange(len(items)), np.zeros(len(items), np.int64)
    bound = code.max(initial=0) + 1
    for place in range(sizes.max(initial=0)):
        rows = rows[sizes[rows] > place]
        so_far = pattern[rows] * bound + code[starts[rows] + place]
        pattern[rows] = pattern.max() + 1 + np.unique(so_far, return_inverse=True)[1]
    _, firsts, which = np.unique(pattern, return_index=True, return_inverse=True)
    return items, firsts[which]


@dataclass(frozen=True)
class Ratings:
    """Who gave which answer to what. `answer` indexes `categories`; a rater rates an item once."""

    item: Numbers
    rater: Numbers
    answer: Numbers
    categories: Sequence[str]
    unlisted: int = 0  # further categories of the scale, which nobody chose
    level: Level = Level.NOMINAL

    def agreement(self) -> Agreement:
        return measure(self.counts()[1], self.categories, self.level, unlisted=self.unlisted)

    def where(self, keep: NDArray[np.bool_] | Numbers) -> Ratings:
        return replace(self, item=self.item[keep], rater=self.rater[keep], answer=self.answer[keep])

    def counts(self) -> tuple[Numbers, Numbers]:
        """The items in order, and a row for each with the number of answers in each category."""
        items, row = np.unique(self.item, return_inverse=True)
        size = len(self.categories)
        return items, np.bincount(row * size + self.answer, minlength=len(items) * size).reshape(-1, size)

    def indicators(self) -> tuple[Numbers, Numbers, Any]:
        """The items, the raters, and a sparse table with a row an item and a column a rater and category."""
        from scipy.sparse import csr_array

        items, row = np.unique(self.item, return_inverse=True)
        raters, rater = np.unique(self.rater, return_inverse=True)
        size = len(self.categories)
        cells = (row, rater * size + self.answer)
        return items, raters, csr_array((np.ones(len(row)), cells), shape=(len(items), len(raters) * size))

    def newest(self, order: Numbers) -> Ratings:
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

    def pairs(self) -> Numbers:
        """Each pair of raters who share an item, in order, lower number first.

        One rater at a time, so that memory follows the labels and not the raters squared for each item.
        """
        by_item = self.where(np.argsort(self.item, kind="stable"))
        pairs = [np.empty((0, 2), np.int64)]
        for rater, rows in by_item.rows_by_rater().items():
            starts = np.searchsorted(by_item.item, by_item.item[rows])
            lengths = np.searchsorted(by_item.item, by_item.item[rows], side="right") - starts
            same_items = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
            others = np.flatnonzero(np.bincount(by_item.rater[same_items]))
            others = others[others > rater]
            pairs.append(np.column_stack([np.full_like(others, rater), others]))
        return np.concatenate(pairs)

    def rows_by_rater(self) -> dict[int, Numbers]:
        order = np.argsort(self.rater, kind="stable")
        raters, starts = np.unique(self.rater[order], return_index=True)
        return dict(zip(raters.tolist(), np.split(order, starts)[1:], strict=True))

    def confusion(self, one: Numbers, other: Numbers) -> Numbers:
        """The confusion matrix of two raters, given by their rows."""
        _, ours, theirs = np.intersect1d(self.item[one], self.item[other], True, return_indices=True)
        size = len(self.categories)
        cells = self.answer[one[ours]] * size + self.answer[other[theirs]]
        return np.bincount(cells, minlength=size**2).reshape(size, size)
