"""Cutting a sentence out of a text that quotes it, such as a definition, and leaving the rest."""

import re
from collections.abc import Callable, Iterable
from collections.abc import Collection as Many

from annotation.rules.cleaning import HANDLES, LINKS, REDDIT_USERS
from annotation.rules.quoting import (
    ANY_MASK,
    FOLDING,
    MIN_UNSPACED,
    QUOTED_RUN,
    runs_of,
    search_key,
    unspaced,
)
from annotation.rules.text import fingerprint
from slangq.languages.letters import UNSPACED

type Cut = Callable[[str], str]
type Span = tuple[int, int]

GAP = "…"
PUNCTUATION = r"!-/:-@\[-`{-~¡«»¿\u2010-\u2027\u3001-\u301f！（），：；？।؟،\n"
CLAUSE = re.compile(rf"[^\s{PUNCTUATION}](?:[^{PUNCTUATION}]*[^\s{PUNCTUATION}])?")
MAX_CLAUSES = 16
OPENS_A_QUOTATION = re.compile(r"""(?:[:：“„«‘‚‹]|(?<!\S)[(\[]?["'”»])[\s¡¿.…*_]*$""")
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")


def cutting(sentences: Many[str], *, in_part: bool = False) -> Cut:
    """A long sentence is cut wherever its letters stand, and with `in_part` so is any long run of them.

    A short one could be anyone's phrase, so it is cut only where it is plainly quoted.
    """
    marks, keys = set(map(fingerprint, sentences)), long_keys(sentences)
    sought = {run for key in keys for run in runs_of(key, QUOTED_RUN)} if in_part else keys
    return lambda text: without_fingerprinted(without_letters(text, sought), marks)


def long_keys(sentences: Iterable[str]) -> set[str]:
    return {key for each in sentences if len(key := unspaced(search_key(each))) >= QUOTED_RUN}


def without_letters(text: str, sought: Many[str]) -> str:
    """`sought` are search keys without their spaces."""
    bare = text
    for masked in (ANY_MASK, LINKS, HANDLES, REDDIT_USERS):
        bare = masked.sub(lambda found: " " * len(found[0]), bare)
    letters = unspaced(bare.translate(FOLDING))
    if not (held := [each for each in sought if each in letters]):
        return text
    places = [place for place, character in enumerate(bare) for _ in unspaced(FOLDING[ord(character)])]
    matches = (found for each in held for found in re.finditer(re.escape(each), letters))
    return without_spans(text, [(places[each.start()], places[each.end() - 1] + 1) for each in matches])


def without_fingerprinted(text: str, marks: Many[int]) -> str:
    """For sentences whose words are no longer known."""
    if not marks:
        return text
    clauses, spans = [each.span() for each in CLAUSE.finditer(text)], []
    for first, (start, _) in enumerate(clauses):
        for _, end in clauses[first : first + MAX_CLAUSES]:
            # A fingerprint takes in some scripts' full stops.
            if fingerprint(text[start:end]) in marks or fingerprint(text[start : end + 1]) in marks:
                is_whole = (start, end) == (clauses[0][0], clauses[-1][1])
                if is_a_quotation(text[start:end], text[:start], is_whole=is_whole):
                    spans.append((start, end))
    return without_spans(text, spans)


def is_a_quotation(words: str, before: str, *, is_whole: bool) -> bool:
    """A short sentence, such as "Good morning", may just as well be the writer's own words."""
    length = len(unspaced(search_key(words)))
    if length >= QUOTED_RUN:
        return True
    # A few letters of Chinese say as much as a long run of others.
    is_set_apart = OPENS_A_QUOTATION.search(before) or (UNSPACED_LETTER.search(words) and not is_whole)
    return length >= MIN_UNSPACED and bool(is_set_apart)


def without_spans(text: str, spans: Iterable[Span]) -> str:
    kept, done = "", 0
    for start, end in sorted(spans):
        if start > done or not kept:
            kept += text[done:start] + GAP
        done = max(done, end)
    return kept + text[done:]
