"""Shares estimated from a random sample, with 95% intervals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

Z = 1.959964
MIN_SAMPLE = 5
DOUBT = 0.25  # draws the trust in guesses that hardly vary towards 0


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


def unseen_share(tries: int) -> float:
    """How common a thing that none of `tries` showed can be, by the exact binomial 95% interval."""
    return float(1 - 0.025 ** (1 / tries))


def wilson_bounds(share: float, count: float) -> tuple[float, float]:
    spread = Z**2 / count
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return centre - half, centre + half


def wilson(hits: int, count: int, population: int) -> Interval:
    """Wilson's 95% interval, which narrows to a point as the sample grows to the whole population."""
    share, unsampled = hits / count, (population - count) / max(population - 1, 1)
    low, high = wilson_bounds(share, count / unsampled if unsampled else math.inf)
    # No fewer than were seen, and no more than were not ruled out.
    return Interval(share, max(low, hits / population), min(high, 1 - (count - hits) / population))


def exact_interval(hits: float, count: float, tail: float = 0.025) -> Interval:
    """Clopper and Pearson's, which holds for a share near 1 and a small sample."""
    from scipy.special import betaincinv

    low = float(betaincinv(hits, count - hits + 1, tail)) if hits else 0.0
    high = float(betaincinv(hits + 1, count - hits, 1 - tail)) if hits < count else 1.0
    return Interval(hits / count, low, high)


def slang_needed(recall: float) -> int:
    """The fewest sampled slang usages from which a threshold for this recall can be had."""
    return math.ceil(round(recall / (1 - recall), 6))


def threshold_for(probabilities: Sequence[float], recall: float) -> float | None:
    """From a random sample of slang. Another slang usage reaches it with a chance of `recall` or more."""
    rank = math.floor(round((len(probabilities) + 1) * (1 - recall), 6))
    return sorted(probabilities)[rank - 1] if rank and probabilities else None


def auc(truths: Sequence[bool], scores: Sequence[float]) -> float | None:
    """The chance that a true case outscores a false one, a tie counting half."""
    are_true, values = np.array(truths, dtype=bool), np.array(scores)
    true, false = values[are_true], np.sort(values[~are_true])
    if not len(true) or not len(false):
        return None
    beaten = np.searchsorted(false, true, "left") + np.searchsorted(false, true, "right")
    return float(beaten.mean() / 2 / len(false))


def assisted_share(predicted: Sequence[float], truths: Mapping[int, float]) -> Interval | None:
    """The share in a random sample, corrected by how the predictions for the rest differ from its own.

    `truths` has the sample by position. The predictions count only as far as they have been right
    (Angelopoulos et al., 2023), so a poor model leaves the labels' own estimate and interval.
    """
    size, count = len(predicted), len(truths)
    if count < min(MIN_SAMPLE, size) or not size:
        return None
    labels, guesses = np.array(list(truths.values()), float), np.array(predicted, float)
    if count == size:
        return Interval(*[float(labels.mean())] * 3)
    sampled, of_the_rest = guesses[list(truths)], np.delete(guesses, list(truths)).mean()
    trust = trust_without_each(sampled, labels)
    share = np.mean(labels + trust * (1 - count / size) * (of_the_rest - sampled))
    errors = labels - trust * (sampled - guesses.mean())
    # With one error more than was seen, as a small sample often shows none.
    gain = max((count * labels.var() + 1) / (count * errors.var() + 1), 1)
    return guarded_wilson(float(share.clip(0, 1)), float(gain * count * (size - 1) / (size - count)))


def trust_without_each(guesses: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The slope of the other labels on their guesses. Leaving each one's own out keeps a share unbiased."""
    across, up = guesses - guesses.mean(), labels - labels.mean()
    own = across * len(labels) / (len(labels) - 1)
    return ((across @ up - own * up) / (across @ across - own * across + DOUBT)).clip(0, 1)


def guarded_wilson(share: float, count: float) -> Interval:
    """No narrower than the exact 90% interval, as Wilson's alone covers too little with few hits."""
    exact, (low, high) = exact_interval(share * count, count, 0.05), wilson_bounds(share, count)
    return Interval(share, max(min(low, exact.low), 0), min(max(high, exact.high), 1))
