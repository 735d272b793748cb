"""Train and test splits that keep copies together and stay put from version to version."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

TRAIN, TEST = "train", "test"
ONE_IN = 5


def assign_splits(
    fingerprints: Iterable[int], near_copies: Iterable[tuple[int, int]], earlier: Mapping[int, str]
) -> dict[int, str]:
    """A split for each fingerprint. Those linked through `near_copies` share one.

    A group that has been released keeps its side. If a new link joins a train group to a test group, train
    wins: a model may have been trained on it, so it can no longer test anything.
    """
    neighbours = defaultdict(set)
    for one, other in near_copies:
        neighbours[one].add(other)
        neighbours[other].add(one)

    splits: dict[int, str] = {}
    for fingerprint in fingerprints:
        if fingerprint not in splits:
            group = reachable(fingerprint, neighbours)
            sides = {earlier[member] for member in group if member in earlier}
            is_test = TRAIN not in sides if sides else min(group) % ONE_IN == 0
            splits |= dict.fromkeys(group, TEST if is_test else TRAIN)
    return splits


def reachable(start: int, neighbours: Mapping[int, set[int]]) -> set[int]:
    group, edge = {start}, {start}
    while edge := {other for member in edge for other in neighbours.get(member, ())} - group:
        group |= edge
    return group
