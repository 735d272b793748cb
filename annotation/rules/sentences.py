"""Cutting a document into the sentences that hold a term."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

# Stands for the space between two subtitle cues, where a sentence that runs on too long may be cut.
CUE = "\x1f"
CONTEXT = 200
ABBREVIATIONS = ["Mr", "Ms", "Mx", "Dr", "St", "Jr", "vs", "cf", "Mrs", "Prof", r"e\.g", r"i\.e", r"\.[A-Z]"]
# People often start a sentence in lower case, so only a known abbreviation or an ellipsis carries one on.
ENDING = re.compile(
    rf"""[.!?…।\n](?:(?<=\n)|(?<![.!?…].)(?:(?<!\.)|{"".join(rf"(?<!\b{each}\.)" for each in ABBREVIATIONS)})
    (?!(?:\.\.?|(?<=…))\s[a-z]) [.!?…]*+ (?:["'”’)\]]++(?!\s[a-z]))?
    (?:[ ]?[^\w\s!-~“‘¿¡]){{0,20}}  # emoji belong to the sentence before them
    \s)""",
    re.VERBOSE,
)

Match = tuple[int, int, Any]


def token_count(sentence: str) -> int:
    return len(sentence.split())


def sentences_around(text: str, matches: Sequence[Match], longest: int) -> Iterator[tuple[int, int, list[Match]]]:
    """The start and end of each sentence that holds some of `matches`, which are in order, and those."""
    cuts = [0, *[ending.end() for ending in ENDING.finditer(text)], len(text) + 1]
    if CUE in text:
        cuts = sorted([*cuts, *(cut for run in pairwise(cuts) for cut in cuts_at_cues(text, *run, longest))])
    start, end, held = 0, 0, list[Match]()
    for match in matches:
        if match[0] >= end:
            if held:
                yield start, end - 1, held
            start, held = cuts[bisect(cuts, match[0]) - 1], []
        end = cuts[bisect(cuts, match[1])]  # never inside a term, such as "dr. feelgood"
        held.append(match)
    if held:
        yield start, end - 1, held


def cuts_at_cues(text: str, start: int, end: int, longest: int) -> Iterator[int]:
    """Cuts a run into even pieces, so that none is left over that is too short to keep."""
    left = token_count(text[start:end])
    size = 0
    for cue in text[start:end].split(CUE) if left > longest else []:
        count, pieces = token_count(cue), -(-left // longest)
        if size and count and (size + count > longest or size >= left / pieces):
            yield start
            left, size = left - size, 0
        start, size = start + len(cue) + 1, size + count


def context(text: str, start: int, end: int) -> tuple[str, str]:
    """A little of what stands on each side, in whole words."""
    before, after = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
    if start > CONTEXT:
        before = "…" + before.partition(" ")[2]
    if end + CONTEXT < len(text):
        after = after.rpartition(" ")[0] + "…"
    return before.replace(CUE, " ").strip(), after.replace(CUE, " ").strip()
