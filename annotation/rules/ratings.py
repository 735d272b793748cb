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
