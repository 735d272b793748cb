"""Telling casual words from those for topics and institutions, which frequencies alone cannot."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from annotation.discovery.finding import Finding
from annotation.rules.text import term_key
from slangq.accounts.models import Collection
from slangq.inference.interface import Encoder

# The two ends of the scale. They are of no community, and the encoder carries them to its other languages.
CASUAL = """dude gonna lol crap idiot chill freaking sucks buddy nah
    jerk yep wanna screwed hella bro cops bucks lame booze"""
FORMAL = """government procedure committee equipment report region payment vehicle announce provide
    article building device election company describe material schedule annual member"""
# The candidates' usual standard deviation, as a share of the distance between the two ends.
USUAL_SPREAD = 0.23
MAX_UNITS = 3


def with_informality(findings: Sequence[Finding], encoder: Encoder) -> list[Finding]:
    """Only what is more casual than the median moves, as jargon is a community's own as well."""
    casual, formal = (encoder.embed(each.split()).mean(axis=0) for each in (CASUAL, FORMAL))
    scale = casual - formal
    places = encoder.embed([term_key(each.term) for each in findings]) @ scale / (scale @ scale)
    units = ((places - np.median(places)) / USUAL_SPREAD).clip(0, MAX_UNITS)
    return [
        replace(each, signs=each.signs | {"informal": round(unit, 3)}) if unit else each
        for each, unit in zip(findings, units.tolist(), strict=True)
    ]


def with_stored_informality(findings: Sequence[Finding], collection: Collection) -> list[Finding]:
    """For findings that take the place of candidates which have been judged."""
    stored = dict(collection.candidates.filter(signs__has_key="informal").values_list("key", "signs"))
    return [
        replace(each, signs=each.signs | {"informal": signs["informal"]})
        if (signs := stored.get(term_key(each.term)))
        else each
        for each in findings
    ]
