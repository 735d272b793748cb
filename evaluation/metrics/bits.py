"""Bits per byte: what it costs a language model to encode a text, whatever its tokenizer."""

import math
from collections.abc import Sequence

from slangq.inference.interface import ScoredTokens


def bits(log_probabilities: Sequence[float]) -> float:
    return -math.fsum(log_probabilities) / math.log(2)


def size(text: str) -> int:
    return len(text.encode())


def spent_on(spans: Sequence[Sequence[int]], text: str, tokens: ScoredTokens) -> tuple[float, int]:
    """The bits and bytes of the tokens that touch `spans`. A token's bytes include the space before it."""
    values, length, reached = [], 0, 0
    for (left, right), value in zip(tokens.spans, tokens.log_probabilities, strict=True):
        if any(left < end and right > start for start, end in spans):
            values.append(value)
            length += size(text[reached:right])
        reached = max(reached, right)
    return bits(values), length
