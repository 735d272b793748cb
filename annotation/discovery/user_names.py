"""Keeping people's user names out of the candidates, even where they are written bare."""

import re
from collections.abc import Iterable, Mapping, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

# In a mention, or in the address of a profile. Cleaning masks these, so they are read before it.
MENTIONS = re.compile(r"(?:@|\b(?:[uU]|user)/)([\w-]{3,})")
# Shares of all words in the language. Some account is named after every word that is commoner.
UNKNOWN_WORD, UNKNOWN_NAME = 1e-7, 1e-5


def name_mark(name: str) -> int:
    return crc32(name.lower().encode(errors="replace"))


def marks_of_mentions(texts: Iterable[str]) -> NDArray[np.uint32]:
    likely = (text for text in texts if "/" in text or "@" in text)
    return np.array([name_mark(name) for text in likely for name in MENTIONS.findall(text)], np.uint32)


def could_be_a_name(term: str, frequency: float, is_capitalised: bool) -> bool:
    return frequency < UNKNOWN_NAME if is_capitalised else frequency < UNKNOWN_WORD and " " not in term


def named_after_people(forms: Mapping[int, Sequence[str]], marks: Iterable[NDArray[np.uint32]]) -> set[int]:
    """The keys of `forms` that have one which is spelt as an author or a mention is."""
    sought = {
        name_mark(spelling): key
        for key, own in forms.items()
        for form in own
        for spelling in (form, f"@{form}", form.replace(" ", "-"))
    }
    wanted = np.array(sorted(sought), np.uint32)
    if not len(wanted):
        return set()
    found = (each[wanted[np.searchsorted(wanted, each) % len(wanted)] == each] for each in marks)
    return {sought[mark] for each in found for mark in each.tolist()}
