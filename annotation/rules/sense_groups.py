"""Grouping a term's usages by meaning, and matching the groups to its known senses."""

import math
import warnings

import numpy as np

from annotation.rules.senses import Array, unit

MIN_USAGES, MAX_GROUPS, MAX_FITTED = 12, 7, 1500
USAGES_PER_GROUP = 5
NEIGHBOURS, NEIGHBOURS_SHARE = 10, 0.6
# Below this silhouette the usages are one group.
MIN_SILHOUETTE = 0.3
RESTARTS = 4
# Of what all usages share. Taking out all of it would scatter the usages of a sense that most of them have.
CENTRING = 0.55
# A definition belongs to the groups that are nearest to it, and a group to the definitions that are nearest.
NEAR_BEST_GROUP, NEAR_BEST_DEFINITION = 0.02, 0.05


def blended(rows: Array) -> Array:
    """Each usage moves towards its nearest, which takes out much of what is peculiar to its sentence."""
    count = min(NEIGHBOURS, len(rows) // USAGES_PER_GROUP) + 1
    nearest = np.argpartition(rows @ rows.T, -count)[:, -count:]
    for _ in range(2):
        rows = unit((1 - NEIGHBOURS_SHARE) * rows + NEIGHBOURS_SHARE * rows[nearest].mean(axis=1))
    return rows


def middles(rows: Array, groups: Array) -> Array:
    return np.stack([rows[groups == each].mean(axis=0) for each in range(groups.max() + 1)])


def k_means(rows: Array, count: int) -> Array:
    from scipy.cluster.vq import kmeans2

    def attempt(seed: int) -> tuple[float, Array]:
        with warnings.catch_warnings(action="ignore"):  # of an empty group, which is numbered away below
            centres, groups = kmeans2(rows, count, iter=20, minit="++", rng=seed)
        return float(((rows - centres[groups]) ** 2).sum()), np.unique(groups, return_inverse=True)[1]

    return min(map(attempt, range(RESTARTS)), key=lambda pair: pair[0])[1]


def silhouette(rows: Array, groups: Array) -> float:
    """By cosine. The mean distance to a group's rows is the distance to their mean."""
    if not groups.any():
        return 0
    distances = 1 - rows @ middles(rows, groups).T
    sizes = np.bincount(groups)
    own = (np.arange(len(rows)), groups)
    within = distances[own] * sizes[groups] / np.maximum(sizes[groups] - 1, 1)
    distances[own] = np.inf
    between = distances.min(axis=1)
    return float(
        np.where(
            sizes[groups] > 1, (between - within) / np.maximum(np.maximum(between, within), 1e-9), 0
        ).mean()
    )


def group_usages(vectors: Array) -> tuple[Array, Array]:
    """Each usage's group, the largest being 0, and its cosine to the middle of that group."""
    rows, groups = unit(vectors), np.zeros(len(vectors), dtype=np.int64)
    step, centred = math.ceil(len(rows) / MAX_FITTED), unit(rows - CENTRING * rows.mean(axis=0))
    fitted = blended(centred[::step])
    counts = range(2, min(MAX_GROUPS, len(np.unique(fitted, axis=0)) // USAGES_PER_GROUP) + 1)
    tried = [k_means(fitted, count) for count in counts] if len(rows) >= MIN_USAGES else []
    score, best = max(
        ((silhouette(fitted, each), each) for each in tried), key=lambda pair: pair[0], default=(0, groups)
    )
    if score >= MIN_SILHOUETTE:
        groups = (centred @ unit(middles(centred[::step], best)).T).argmax(axis=1)
        groups[::step] = best
        groups = np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups]
    return groups, (rows @ unit(middles(rows, groups)).T)[np.arange(len(rows)), groups]


def fitting_definitions(vectors: Array, groups: Array, definitions: Array) -> list[list[int]]:
    """For each group, the rows of `definitions` that fit it, best first."""
    cosines = unit(middles(unit(vectors), groups)) @ definitions.T
    if not cosines.size:
        return [[] for _ in cosines]
    fits = (cosines >= cosines.max(axis=0) - NEAR_BEST_GROUP) & (
        cosines >= cosines.max(axis=1, keepdims=True) - NEAR_BEST_DEFINITION
    )
    return [[int(at) for at in np.argsort(-row) if own[at]] for row, own in zip(cosines, fits, strict=True)]
