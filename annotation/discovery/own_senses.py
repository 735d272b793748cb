"""Telling which ordinary words a community uses in a sense of its own, from their vectors in context."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from annotation.discovery.finding import SENTENCES_SHOWN, Finding, OrdinaryWord
from annotation.rules.windows import usage_window
from slangq.inference.interface import Encoder

# With all-mpnet-base-v2, a word with one sense has about this cosine between communities.
SAME_SENSE = 0.7
MIN_SHIFT = 0.02  # a word that is merely varied stays below this
UNIT_OF_STRENGTH, MAX_UNITS = 0.2, 4
# That it is an ordinary word, and common elsewhere, no longer counts against it.
SIGNS_DROPPED = {"dictionary", "uncommon", "common", "elsewhere", "fragment"}


def shift_between(own: Any, elsewhere: Any) -> float:
    """The mean cosine within each side less that between them. The latter alone would measure variety."""

    def within(vectors: Any) -> float:
        return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())

    return (within(own) + within(elsewhere)) / 2 - float((own @ elsewhere.T).mean())


def shifted(words: Sequence[OrdinaryWord], encoder: Encoder) -> list[Finding]:
    """Each with the sentences that are furthest from the reference text's."""
    uses = [use for word in words for use in (*word.own, *word.elsewhere)]
    vectors = iter(encoder.embed_words([usage_window(use.text, use.spans) for use in uses]))
    findings = []
    for word in words:
        own, elsewhere = (np.array([next(vectors) for _ in side]) for side in (word.own, word.elsewhere))
        cosines = (own @ elsewhere.T).mean(1)
        # A new sense both moves a word's vectors and adds to its uses.
        shift = shift_between(own, elsewhere)
        distance = max(SAME_SENSE - float(cosines.mean()), shift)
        units = distance * word.finding.signs.get("keyness", 0) / UNIT_OF_STRENGTH
        if units >= 1 and shift >= MIN_SHIFT:
            signs = {name: value for name, value in word.finding.signs.items() if name not in SIGNS_DROPPED}
            signs["own_sense"] = round(min(units, MAX_UNITS), 3)
            furthest = np.argsort(cosines)[:SENTENCES_SHOWN]
            findings.append(
                replace(word.finding, signs=signs, sentences=[word.own[each] for each in furthest])
            )
    return findings
