"""The sense model: from definitions and labels to each usage's probability of each sense.

Definitions give a first guess. One logistic regression over all terms learns how far to trust it, and one for
each term corrects it. docs/sense-model.md has the method.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.rules.logistic import Logistic, fit_logistic, sigmoid

Array = NDArray[Any]

NO_SLANG = -1
NEIGHBOURS, MAX_ANCHORS, ROWS_PER_BLOCK = 10, 600, 4096
NEIGHBOURS_SHARE = 0.6
# What a term with few usages is taken to be like, and how many usages that guess is worth.
USUAL_SPREAD, GUESS_WORTH = 0.04, 5
# Most usages of most terms are ordinary, so their average can stand in part for a missing definition.
AVERAGE_AS_ORDINARY = 0.5
SENSE_TEMPERATURE = 0.04
# With no labels: the log odds of an average usage, and how they rise with each standard deviation.
FIRST_ODDS, FIRST_SLOPE = -0.7, 1.0
MAX_LABELS_PER_FIT, MAX_SHARED_PER_TERM = 1500, 20


class Variances(NamedTuple):
    """Of the priors on a regression's weights."""

    intercept: float
    slope: float
    vector: float


SHARED, OWN = Variances(0.5, 0.1, 0.5), Variances(1.0, 0.2, 8.0)


@dataclass
class TermUsages:
    vectors: Array  # a row for each usage, of any length
    slang: Array  # a unit row for each slang sense's definition; zeros where it has none
    ordinary: Array
    labels: Mapping[int, int] = field(default_factory=dict)  # a usage's row: its sense's row, or NO_SLANG


class Probabilities(NamedTuple):
    """A labelled usage gets what it would have had without its own label."""

    slang: Array
    senses: Array  # a row for each usage, which sums to its `slang`


def unit(rows: Array) -> Array:
    rows = rows.astype(np.float32)
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-9)[:, None]
    return rows


def centred(vectors: Array) -> Array:
    """What all usages of a term share says nothing of the sense."""
    rows = unit(vectors)
    rows -= rows.mean(axis=0)
    return unit(rows)


def first_guess(term: TermUsages) -> Array:
    """How much nearer each usage is to a slang definition than to an ordinary one, in standard deviations."""
    defined = term.slang[term.slang.any(axis=1)]
    if not len(defined) and not len(term.ordinary):
        return np.zeros(len(term.vectors))
    rows = unit(term.vectors)
    margins = np.zeros(len(rows))
    for definitions, sign in ((defined, 1), (term.ordinary, -1)):
        if len(definitions):
            margins += sign * (rows @ definitions.T).max(axis=1)
    if not len(term.ordinary):
        margins -= AVERAGE_AS_ORDINARY * (rows @ unit(rows.mean(axis=0, keepdims=True))[0])
    del rows
    margins = smoothed(margins, centred(term.vectors))
    trust = len(margins) / (len(margins) + GUESS_WORTH)
    middle = margins.mean() * (trust if len(defined) and len(term.ordinary) else 1)
    return (margins - middle) / np.sqrt(trust * margins.var() + (1 - trust) * USUAL_SPREAD**2)


def smoothed(scores: Array, rows: Array) -> Array:
    """Usages that are alike mostly share a sense, so each borrows from its nearest."""
    anchors = np.arange(0, len(rows), math.ceil(len(rows) / MAX_ANCHORS))
    count = min(NEIGHBOURS, len(anchors) // 5) + 1
    nearest = np.concatenate(
        [
            anchors[
                np.argpartition(rows[start : start + ROWS_PER_BLOCK] @ rows[anchors].T, -count)[:, -count:]
            ]
            for start in range(0, len(rows), ROWS_PER_BLOCK)
        ]
    )
    mixed = scores
    for _ in range(3):
        mixed = (1 - NEIGHBOURS_SHARE) * scores + NEIGHBOURS_SHARE * mixed[nearest].mean(axis=1)
    return mixed


def features(rows: Array, guess: Array, variances: Variances) -> Array:
    """Scaled so that every weight has a standard normal prior."""
    found = np.empty((len(rows), rows.shape[1] + 2), np.float32)
    found[:, 0], found[:, 1] = np.sqrt(variances.intercept), np.sqrt(variances.slope) * guess
    np.multiply(rows, np.float32(np.sqrt(variances.vector)), out=found[:, 2:])
    return found


def spread_over(places: Sequence[int], most: int) -> list[int]:
    return list(places[:: math.ceil(len(places) / most)]) if places else []


class SharedFit(NamedTuple):
    weights: Array
    left_out: dict[tuple[int, int], float]  # the log odds of each (term, usage) that it was fitted to


def fit_shared(terms: Sequence[TermUsages], guesses: Sequence[Array]) -> SharedFit | None:
    """No term may outweigh the rest by having more labels."""
    labelled = [index for index, term in enumerate(terms) if term.labels]
    if not labelled:
        return None
    each = min(MAX_SHARED_PER_TERM, max(MAX_LABELS_PER_FIT // len(labelled), 1))
    keys, rows, offsets, truths = [], [], [], []
    for index in spread_over(labelled, MAX_LABELS_PER_FIT):
        term = terms[index]
        places = spread_over(sorted(term.labels), each)
        keys += [(index, place) for place in places]
        rows.append(features(centred(term.vectors)[places], guesses[index][places], SHARED))
        offsets.append(FIRST_ODDS + FIRST_SLOPE * guesses[index][places])
        truths += [term.labels[place] != NO_SLANG for place in places]
    fit = fit_logistic(np.concatenate(rows), np.array(truths), np.concatenate(offsets))
    return SharedFit(fit.weights, dict(zip(keys, fit.left_out, strict=True)))


def corrected(odds: Array, rows: Array, truths: Mapping[int, bool]) -> Array:
    if not truths:
        return odds
    places = spread_over(sorted(truths), MAX_LABELS_PER_FIT)
    fit: Logistic = fit_logistic(rows[places], np.array([truths[each] for each in places]), odds[places])
    odds = odds + rows @ fit.weights.astype(np.float32)
    odds[places] = fit.left_out
    return odds


def sense_shares(term: TermUsages, rows: Array) -> Array:
    """Of each slang sense, given that the usage is slang."""
    if len(term.slang) < 2:
        return np.ones((len(rows), len(term.slang)))
    cosines, is_defined = unit(term.vectors) @ term.slang.T, term.slang.any(axis=1)
    if is_defined.any():
        cosines[:, ~is_defined] = cosines[:, is_defined].mean(axis=1, keepdims=True)
    shares = np.exp((cosines - cosines.max(axis=1, keepdims=True)) / SENSE_TEMPERATURE)
    shares = (shares / shares.sum(axis=1, keepdims=True)).clip(0.02, 0.98)
    slang = {place: sense for place, sense in term.labels.items() if sense != NO_SLANG}
    for sense, odds in enumerate(np.log(shares / (1 - shares)).T):
        shares[:, sense] = sigmoid(corrected(odds, rows, {at: each == sense for at, each in slang.items()}))
    return shares / shares.sum(axis=1, keepdims=True)


def predict(terms: Sequence[TermUsages], guesses: Sequence[Array] = ()) -> Iterator[Probabilities]:
    """`guesses` are the terms' first guesses, if the caller has them already."""
    guesses = guesses or [first_guess(term) for term in terms]
    shared = fit_shared(terms, guesses)
    for index, (term, guess) in enumerate(zip(terms, guesses, strict=True)):
        rows, odds = centred(term.vectors), FIRST_ODDS + FIRST_SLOPE * guess
        if shared:
            odds += features(rows, guess, SHARED) @ shared.weights.astype(np.float32)
            for place in term.labels:
                odds[place] = shared.left_out.get((index, place), odds[place])
        rows = features(rows, guess, OWN)
        slang = sigmoid(corrected(odds, rows, {at: each != NO_SLANG for at, each in term.labels.items()}))
        yield Probabilities(slang, slang[:, None] * sense_shares(term, rows))
