"""Counting the words of megabytes of text, for a term's rate."""

import re
import sys
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray


def runs_in(is_inside: NDArray[np.bool_]) -> int:
    return int(np.count_nonzero(is_inside[1:] > is_inside[:-1]) + is_inside[:1].sum())


def spaced_words(text: str) -> int:
    return runs_in(np.frombuffer(text.encode(errors="replace"), np.uint8) > ord(" "))


@cache
def kinds_of_character(patterns: tuple[re.Pattern[str], ...]) -> NDArray[np.uint8]:
    """For each code point, the number from 1 of the pattern that matches it."""
    points = np.arange(sys.maxunicode + 1, dtype="<u4")
    kinds = np.zeros(len(points), np.uint8)
    characters = points[:0x40000].tobytes().decode("utf-32-le", "surrogatepass")
    for kind, pattern in enumerate(patterns, 1):
        for run in pattern.finditer(characters):
            kinds[run.start() : run.end()] = kind
    return kinds


def unspaced_words(text: str, word: re.Pattern[str], scripts: Sequence[tuple[re.Pattern[str], float]]) -> int:
    """Each run of `word`, and the letters of each script over the number of them in a word."""
    points = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    kinds = kinds_of_character((word, *(letters for letters, _ in scripts))).take(points)
    reckoned = sum(np.count_nonzero(kinds == kind) / size for kind, (_, size) in enumerate(scripts, 2))
    return runs_in(kinds == 1) + round(reckoned)
