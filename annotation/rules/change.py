"""Whether a term's rate or its meaning differs between two bodies of text."""

import math
from typing import NamedTuple

import numpy as np

from annotation.rules.senses import Array, unit
from annotation.rules.shares import Interval

MIN_USAGES, MAX_USAGES = 3, 200  # on each side
SHUFFLES_PER_BATCH, MAX_SHUFFLES = 500, 20_000
# Shuffling stops once this many have been as extreme (Besag and Clifford, 1991).
ENOUGH_AS_EXTREME = 20


class Count(NamedTuple):
    occurrences: int = 0
    pairs: int = 0  # of occurrences in one document
    words: int = 0

    @property
    def per_million(self) -> float | None:
        return 1e6 * self.occurrences / self.words if self.words else None


def clumping(*counts: Count) -> float:
    """By how much occurrences that share a document make a count vary more than independent ones would."""
    return 1 + 2 * sum(each.pairs for each in counts) / max(sum(each.occurrences for each in counts), 1)


def rate_interval(count: Count) -> Interval:
    """Per million words: the exact Poisson interval, on as many independent occurrences as it is worth."""
    from scipy.special import gammaincinv

    worth, scale = count.occurrences / clumping(count), 1e6 * clumping(count) / count.words
    low = float(gammaincinv(worth, 0.025)) if worth else 0.0
    return Interval(
        1e6 * count.occurrences / count.words, low * scale, float(gammaincinv(worth + 1, 0.975)) * scale
    )


def rate_p(before: Count, after: Count) -> float | None:
    """Two-sided. Dealing the occurrences out at random, by each side's words, is a binomial."""
    from scipy.special import betainc

    if not (before.words and after.words and before.occurrences + after.occurrences):
        return None
    first, second = (each.occurrences / clumping(before, after) for each in (before, after))
    share = before.words / (before.words + after.words)
    as_many_before = betainc(first, second + 1, share) if first else 1
    as_many_after = betainc(second, first + 1, 1 - share) if second else 1
    return min(2 * float(min(as_many_before, as_many_after)), 1.0)


def separations(cosines: Array, are_after: Array) -> Array:
    """For each row of `are_after`: the mean distance between the sides less that within, as a share of it."""
    after, before = are_after.astype(np.float32), (~are_after).astype(np.float32)
    to_after, size_after, size_before = after @ cosines, after[0].sum(), before[0].sum()
    across, among_after = (to_after * before).sum(axis=1), (to_after * after).sum(axis=1)
    among_before = cosines.sum() - 2 * across - among_after
    between = 1 - across / (size_before * size_after)
    within_after = 1 - (among_after - size_after) / (size_after * (size_after - 1))
    within_before = 1 - (among_before - size_before) / (size_before * (size_before - 1))
    return (between - (within_before + within_after) / 2) / np.maximum(between, 1e-4)


def side_by_side(before: Array, after: Array) -> tuple[Array, Array]:
    sides = [each[:: math.ceil(len(each) / MAX_USAGES)] for each in (before, after)]
    rows = unit(np.concatenate(sides))
    return rows @ rows.T, np.arange(len(rows)) >= len(sides[0])


def meaning_change(before: Array, after: Array) -> float | None:
    """From 0 to 1: how far apart the two sides' usages lie on average, against how far any two usages do."""
    if min(len(before), len(after)) < MIN_USAGES:
        return None
    cosines, is_after = side_by_side(before, after)
    return float(np.sqrt(max(separations(cosines, is_after[None])[0], 0)))


def meaning_p(before: Array, after: Array) -> float:
    """The share of shuffles of the usages between the sides that part them as far."""
    if min(len(before), len(after)) < 2:
        return 1.0
    cosines, is_after = side_by_side(before, after)
    found, chance = separations(cosines, is_after[None])[0], np.random.default_rng(0)
    shuffles = as_extreme = 0
    while as_extreme < ENOUGH_AS_EXTREME and shuffles < MAX_SHUFFLES:
        shuffled = chance.permuted(np.tile(is_after, (SHUFFLES_PER_BATCH, 1)), axis=1)
        as_extreme += int((separations(cosines, shuffled) >= found - 1e-5).sum())
        shuffles += SHUFFLES_PER_BATCH
    return (as_extreme + 1) / (shuffles + 1)


def most_telling(before: Array, after: Array) -> tuple[Array, Array]:
    """Each side's rows, with those that are least like the other side first."""
    first, second = unit(before), unit(after)
    drift = second.mean(axis=0) - first.mean(axis=0)
    return np.argsort(first @ drift), np.argsort(-(second @ drift))


def q_values(p_values: list[float]) -> list[float]:
    """Benjamini and Hochberg's: of the findings with a q up to 0.01, at most 1% are expected to be false."""
    from scipy.stats import false_discovery_control

    return false_discovery_control(p_values).tolist() if p_values else []
