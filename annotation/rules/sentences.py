"""Cutting a document into the sentences that hold a term."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from annotation.rules.matching import Span, spans_by_term

# Stands for the space between two subtitle cues, where a sentence that runs on too long may be cut.
CUE = "\x1f"
CONTEXT = 400
ABBREVIATIONS = ["Mr", "Ms", "Mx", "Dr", "St", "Jr", "vs", "cf", "Mrs", "Prof", r"e\.g", r"i\.e", r"\.[A-Z]"]
NO_ABBREVIATION = "".join(rf"(?<!\b{each}\.)" for each in ABBREVIATIONS)
# People often start a sentence in lower case, so only a known abbreviation or an ellipsis carries one on.
ENDING = re.compile(
    rf"""[.!?…।\n](?:(?<=\n)|(?<![.!?…].)(?:(?<!\.)|{NO_ABBREVIATION})
    (?!(?:\.\.?|(?<=…))\s[a-z]) [.!?…]*+ (?:["'”’)\]]++(?!\s[a-z]))?
    (?:[ ]?[^\w\s!-~“‘¿¡]){{0,20}}  # emoji belong to the sentence before them
    \s)""",
    re.VERBOSE,
)

Match = tuple[int, int, Any]
# A sentence, each term's spans in it, and the sentences before and after it.
Passage = tuple[str, dict[Any, list[Span]], str, str]


def token_count(sentence: str) -> int:
    return len(sentence.split())


def passages(text: str, matches: Sequence[Match], longest: int) -> Iterator[Passage]:
    """Each sentence that holds some of `matches`, which are in order."""
    cuts = [0, 0, *[ending.end() for ending in ENDING.finditer(text)], len(text) + 1, len(text) + 1]
    if CUE in text:
        cuts = sorted([*cuts, *(cut for run in pairwise(cuts) for cut in cuts_at_cues(text, *run, longest))])
        text = text.replace(CUE, " ")
    runs: list[list[Any]] = []
    for match in matches:
        if not runs or match[0] >= cuts[runs[-1][1]]:
            runs.append([bisect(cuts, match[0]) - 1, 0, []])
        runs[-1][1] = bisect(cuts, match[1])  # never inside a term, such as "dr. feelgood"
        runs[-1][2].append(match)
    for first, last, held in runs:
        start, end = cuts[first], cuts[last]
        before, after = text[cuts[first - 1] : start].strip(), text[end : cuts[last + 1]].strip()
        yield text[start : end - 1], spans_by_term(held, start), before[-CONTEXT:], after[:CONTEXT]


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
