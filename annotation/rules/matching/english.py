"""Finding terms in English: whole words, in any letter case, inflected or stretched.

The search runs over a text's ASCII mask: a byte for each code point, in which ASCII letters and digits are
in lower case and all else is a space. Patterns have a space at each end, so the automaton itself passes
over "bi" in "bicycle", and only the few whole words that it reports are checked against the real text.
"""

import re
import string
import unicodedata
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from ahocorasick_rs import AhoCorasick, BytesAhoCorasick

from annotation.rules.cleaning import MASKS
from annotation.rules.matching.searching import Found, automaton
from annotation.rules.text import key_of, term_key
from slangq.languages.english import inflections

TO_MASK = bytes(ord(chr(byte).lower() if byte < 128 and chr(byte).isalnum() else " ") for byte in range(256))
STRETCHES = [3 * letter.encode() for letter in string.ascii_lowercase]
REPEATS = re.compile(r"([a-z])\1+")
MASK_WORD = re.compile(rb"[^ ]+")
WIDE_GAP = 6
CONTRACTIONS = {b"s", b"t", b"m", b"d", b"re", b"ll", b"ve"}
JOINERS = "'’_"


def ascii_mask(text: str) -> bytes:
    return b" %b " % text.encode("ascii", "replace").translate(TO_MASK)


@lru_cache(maxsize=50_000)
def squeezed(spelling: str) -> str:
    return REPEATS.sub(lambda run: run[1], spelling)


def folded(text: str) -> str:
    """Lower case, with the length kept: İ alone would become two code points."""
    return text.replace("İ", "i").lower().replace("-", " ").replace("’", "'")


def is_word_character(character: str) -> bool:
    return character.isalnum() or (unicodedata.category(character)[0] == "M" and character != "\ufe0f")


def is_whole(text: str, start: int, end: int) -> bool:
    before, after = text[start - 1] if start else " ", text[end : end + 1] or " "
    if before == " " and after in " .,!?":
        return True
    if is_word_character(before) and is_word_character(text[start]):
        return False
    if is_word_character(after) and is_word_character(text[end - 1]):
        return False
    # The t of "don't" is no word, nor is its don; but tea is one in "tea's".
    is_joined_on = before in JOINERS and start > 1 and text[start - 2].isalnum()
    runs_on = text[end : end + 2].lower() in ("'t", "’t") or (
        after == "_" and text[end + 1 : end + 2].isalnum()
    )
    return not (is_joined_on or runs_on or text[start - 1 : end + 1] in MASKS)


def run_lengths(spelling: str) -> list[int]:
    return [len(list(run)) for _, run in groupby(spelling)]


def hints(pattern: bytes) -> list[bytes]:
    """What shows of a pattern while markup or extra spaces may still stand between its words."""
    words = pattern.split()
    if len(words) == 1:
        return [b" %s " % words[0]]
    # Any pair will do, and the rarer the better: not "that s", of "that's the tea".
    first, second = max(
        pairwise(words), key=lambda pair: (pair[1] not in CONTRACTIONS, len(pair[0]) * len(pair[1]))
    )
    near = [b" " + first + b" " * gap + second + b" " for gap in range(1, WIDE_GAP)]
    return [*near, b" " + first + b" " * WIDE_GAP, b" %s  http" % first]


class EnglishFinder:
    def __init__(self, spellings: Iterable[str], for_mining: bool) -> None:
        # The spellings that each form fits: itself first, if it is one.
        self._owners = {spelling: [spelling] for spelling in spellings}
        for spelling in list(self._owners):
            for form in inflections(spelling):
                self._owners.setdefault(form, []).append(spelling)
        masks = {form: ascii_mask(form) for form in self._owners}
        self._patterns = [*STRETCHES, *{each for each in masks.values() if each.strip()}]
        self._is_for_mining = for_mining
        self._automaton = automaton(self._patterns, for_mining)
        # The mask of a form in another script, or of an emoji, is blank.
        others = [form for form, each in masks.items() if not each.strip()]
        self._others = AhoCorasick(others) if others else None

    def places_in(self, joined: str) -> list[int]:
        mask = ascii_mask(joined)
        places = [
            start
            for pattern, start, _ in self._screen.find_matches_as_indexes(mask, overlapping=True)
            if pattern >= len(STRETCHES) or self._is_stretched_word(mask, start)
        ]
        if self._others:
            places += [start for _, start, _ in self._others.find_matches_as_indexes(folded(joined))]
        return places

    @cached_property
    def _screen(self) -> BytesAhoCorasick:
        decomposed = [
            ascii_mask(unicodedata.normalize("NFD", form)) for form in self._owners if not form.isascii()
        ]
        whole = [*self._patterns[len(STRETCHES) :], *filter(bytes.strip, decomposed)]
        patterns = [*STRETCHES, *{hint for pattern in whole for hint in hints(pattern)}]
        return automaton(patterns, self._is_for_mining)

    def spellings_in(self, text: str) -> list[Found]:
        mask, found, stretches = ascii_mask(text), [], []
        for pattern, start, end in self._automaton.find_matches_as_indexes(mask, overlapping=True):
            if pattern < len(STRETCHES):
                stretches.append(start)
            elif (form := key_of(text[start : end - 2])) in self._owners:
                found.append((start, end - 2, form))
        if stretches:
            found += self._stretched_forms(text, mask, stretches)
        if self._others:
            lower = folded(text)
            others = self._others.find_matches_as_indexes(lower, overlapping=True)
            found += [(start, end, lower[start:end]) for _, start, end in others]
        return [
            (start, end, spelling)
            for start, end, form in found
            if is_whole(text, start, end)
            for spelling in self._owners[form]
        ]

    @cached_property
    def _by_squeezed(self) -> dict[str, list[str]]:
        forms = defaultdict(list)
        for form in self._owners:
            forms[squeezed(form)].append(form)
        return dict(forms)

    @cached_property
    def _squeezed_words(self) -> set[str]:
        return {word for form in self._by_squeezed for word in ascii_mask(form).decode().split()}

    @cached_property
    def _most_words(self) -> int:
        return max(len(pattern.split()) for pattern in self._patterns)

    def _is_stretched_word(self, mask: bytes, place: int) -> bool:
        if mask[place - 1] == mask[place]:  # the same run, which may be very long
            return False
        start, end = mask.rfind(b" ", max(place - 100, 0), place), mask.find(b" ", place, place + 100)
        return min(start, end) >= 0 and squeezed(mask[start + 1 : end].decode()) in self._squeezed_words

    def _stretched_forms(self, text: str, mask: bytes, places: list[int]) -> Iterator[tuple[int, int, str]]:
        """A letter written three times or more is a stretch; twice, it may be another word (as, ass)."""
        places = [place for place in places if self._is_stretched_word(mask, place)]
        words = [word.span() for word in MASK_WORD.finditer(mask)] if places else []
        for stretched in {bisect(words, (place, len(mask))) - 1 for place in places}:
            for first in range(max(stretched - self._most_words + 1, 0), stretched + 1):
                for _, last in words[stretched : first + self._most_words]:
                    start, end = words[first][0] - 1, last - 1
                    if form := self._unstretched(term_key(text[start:end])):
                        yield start, end, form

    def _unstretched(self, written: str) -> str | None:
        for form in self._by_squeezed.get(squeezed(written), []):
            if all(map(int.__ge__, run_lengths(written), run_lengths(form), strict=False)):
                return form
        return None
