"""Cutting a document into the sentences that hold a term."""

import math
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from annotation.rules.matching import Span, spans_by_term
from slangq.languages.language import IN_ENGLISH, Language
from slangq.languages.letters import UNSPACED, UNSPACED_LETTER

# Stands for the space between two subtitle cues, where a sentence that runs on too long may be cut.
CUE = "\x1f"
CONTEXT = 400
ABBREVIATIONS = ["Mr", "Ms", "Mx", "Dr", "St", "Jr", "vs", "cf", "Mrs", "Prof", r"e\.g", r"i\.e", r"\.[A-Z]"]
# Most full stops follow a plain word, which spares them the list.
NO_ABBREVIATION = r"(?<=[a-z ][a-z]{3}\.)|" + "".join(rf"(?<!\b{each}\.)" for each in ABBREVIATIONS)
# People often start a sentence in lower case, so only a known abbreviation or an ellipsis carries one on.
ENGLISH_ENDING = re.compile(
    rf"""[.!?…।\n](?:(?<=\n)|(?<![.!?…].)(?:(?<!\.)|{NO_ABBREVIATION})
    (?!(?:\.\.?|(?<=…))\s[a-z]) [.!?…]*+ (?:["'”’)\]]++(?!\s[a-z]))?
    (?:[ ]?[^\w\s!-~“‘¿¡]){{0,20}}  # emoji belong to the sentence before them
    \s)""",
    re.VERBOSE,
)
WIDE_STOPS = "。｡！？។៕။።፧"
STOPS = f".!?…;\u037e؟۔।॥։{WIDE_STOPS}"
CLOSERS = "\"'”’“»)\\]」』）】》"
ENDING = re.compile(
    rf"""[{STOPS}\n](?:(?<=\n)|[{STOPS}]*+ (?:[ ]?[!?»](?!\w)|[{CLOSERS}](?<!“)|“(?=\s))*+
    (?:[ ]?[^\w\s!-~“‘„«¿¡「『（【《，、]){{0,20}}+ \s?)""",
    re.VERBOSE,
)
PLAIN_ENDINGS = {"\n", ".\n", "! ", "? ", "。", "！", "？", "। "}
# After a quotation, these carry the sentence on: 「やばい。」と言った.
QUOTING_PARTICLES = ("と", "って")
# Where a sentence that runs on too long may be cut. Thai marks the end of one with nothing but a space.
CLAUSE_ENDS = re.compile(rf"{CUE}|(?<=[{UNSPACED}])(?:[，、；,;~～] ?| (?![ๆ0-9A-Za-z]))")

Match = tuple[int, int, Any]
# A sentence, each term's spans in it, and the sentences before and after it.
Passage = tuple[str, dict[Any, list[Span]], str, str]


def sentence_starts(text: str, language: Language) -> list[int]:
    if language.is_english:
        return [ending.end() for ending in ENGLISH_ENDING.finditer(text)]
    starts, is_abbreviation = [], language.is_abbreviation
    for ending in ENDING.finditer(text):
        (start, end), stop = ending.span(), ending[0]
        if stop == ". ":
            is_end = not is_abbreviation(text[start - 12 if start > 12 else 0 : start].rpartition(" ")[2])
        else:
            is_end = stop in PLAIN_ENDINGS or ends_sentence(text, stop, end, language)
        if is_end:
            starts.append(end)
    return starts


def ends_sentence(text: str, stop: str, end: int, language: Language) -> bool:
    following, is_spaced = text[end : end + 1], stop[-1].isspace()
    if stop[-1] == "\n":
        return True
    if not following or (stop[0] == ";" and language.code != "el"):  # the Greek question mark
        return False
    if stop[0] not in WIDE_STOPS and not is_spaced:
        return stop[0] in "!?" and bool(UNSPACED_LETTER.match(following))
    if stop.rstrip()[-1] in CLOSERS and (following.islower() or text.startswith(QUOTING_PARTICLES, end)):
        return False
    return not (stop.startswith(("..", "…")) and following.islower())


def passages(
    text: str, matches: Sequence[Match], longest: int, language: Language = IN_ENGLISH
) -> Iterator[Passage]:
    """Each sentence that holds some of `matches`, which are in order."""
    cuts = [0, 0, *sentence_starts(text, language), len(text), len(text)]
    if CUE in text or (len(text) > longest and not language.is_english and UNSPACED_LETTER.search(text)):
        held = {bisect(cuts, match[0]) for match in matches}
        # The context of a subtitle is cut like the subtitle itself.
        wanted = pairwise(cuts) if CUE in text else (cuts[each - 1 : each + 1] for each in held)
        overlong = (cuts_at_clauses(text, start, end, longest, language) for start, end in wanted)
        cuts = sorted([*cuts, *(cut for each in overlong for cut in each)])
        text = text.replace(CUE, " ")
    runs: list[list[Any]] = []
    for match in matches:
        if not runs or match[0] >= cuts[runs[-1][1]]:
            runs.append([bisect(cuts, match[0]) - 1, 0, []])
        runs[-1][1] = bisect(cuts, match[1] - 1)  # never inside a term, such as "dr. feelgood"
        runs[-1][2].append(match)
    for first, last, held in runs:
        start, end = cuts[first], cuts[last]
        before, after = text[cuts[first - 1] : start].strip(), text[end : cuts[last + 1]].strip()
        yield text[start:end].rstrip(), spans_by_term(held, start), before[-CONTEXT:], after[:CONTEXT]


def cuts_at_clauses(text: str, start: int, end: int, longest: int, language: Language) -> Iterator[int]:
    """Cuts a run into even pieces, so that none is left over that is too short to keep."""
    if end - start <= longest or (left := language.word_count(text[start:end])) <= longest:
        return
    size = 0
    for first, last in pairwise(
        [start, *(each.end() for each in CLAUSE_ENDS.finditer(text, start, end)), end]
    ):
        count, pieces = language.word_count(text[first:last]), max(math.ceil(left / longest), 1)
        if size and count and (size + count > longest or size >= left / pieces):
            yield first
            left, size = left - size, 0
        size += count
