"""Each item's likely answer and each rater's reliability, by Dawid and Skene's EM from the vote shares."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from annotation.rules.agreement import Array
from annotation.rules.ratings import Numbers, Ratings, first_alike

MAX_ITERATIONS = 100
TOLERANCE = 1e-7
FLOOR = 1e-10  # keeps a logarithm finite


@dataclass(frozen=True)
class Fit:
    items: Numbers
    probabilities: Array  # a row an item, and NaN where nothing is known of its only rater's answer
    reliability: dict[int, float]  # by rater: the chance that their answer is the item's


def dawid_skene(ratings: Ratings) -> Fit:
    """Learnt from the shared items alone: on an item of their own, every rater would seem right."""
    size = len(ratings.categories)
    # Items to which the same raters gave the same answers are one row below, weighted by their number.
    items, firsts = first_alike(ratings.item, ratings.rater * size + ratings.answer)
    distinct, row_of, frequency = np.unique(firsts, return_inverse=True, return_counts=True)
    ratings = ratings.where(np.isin(ratings.item, items[distinct]))
    counts = ratings.counts()[1]
    probabilities, is_shared = np.full(counts.shape, np.nan), counts.sum(axis=1) >= 2
    if not is_shared.any():
        return Fit(items, probabilities[row_of], {})
    _, raters, said = ratings.indicators()
    shared, in_use = said[is_shared], counts[is_shared].any(axis=0)
    is_given, weights = shared.sum(axis=0) > 0, frequency[is_shared, None]

    def parameters(truths: Array) -> tuple[Array, Array]:
        """The priors, and by rater and answer the chance of that answer under each truth."""
        weighted = truths * weights
        tallies = (np.maximum(shared.T @ weighted, FLOOR) * is_given[:, None]).reshape(len(raters), size, -1)
        chances = tallies / np.maximum(tallies.sum(axis=1, keepdims=True), FLOOR)
        return np.maximum(weighted.sum(axis=0) / weights.sum(), FLOOR), chances

    def posterior(rows: Any, priors: Array, chances: Array) -> Array:
        logs = np.log(priors) + rows @ np.log(np.where(chances > 0, chances, 1)).reshape(-1, len(priors))
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    truths = counts[is_shared][:, in_use] / counts[is_shared].sum(axis=1, keepdims=True)
    for _ in range(MAX_ITERATIONS):
        earlier, truths = truths, posterior(shared, *parameters(truths))
        if np.abs(truths - earlier).max() < TOLERANCE:
            break

    priors, chances = parameters(truths)
    probabilities[:] = 0
    probabilities[:, in_use] = posterior(said, priors, chances)
    probabilities[np.ix_(is_shared, in_use)] = truths
    probabilities[said @ is_given == 0] = np.nan
    right = np.einsum("rkk,k->r", chances[:, in_use], priors)
    is_known = is_given.reshape(-1, size).any(axis=1)
    return Fit(
        items,
        probabilities[row_of],
        dict(zip(raters[is_known].tolist(), right[is_known].tolist(), strict=True)),
    )
