"""Far Out's scenarios: asking a model for them, and checking what it wrote."""

import re
from collections.abc import Sequence
from enum import StrEnum

from annotation.rules.matching import Span
from slangq.languages.language import IN_ENGLISH, Language

TEMPLATE = """\
Write {count} different short scenes in which someone would naturally say the slang term “{term}”, \
which in {community} means: {definition}

Each scene is one paragraph. It gives its characters names, says where they are, and has exactly one \
quotation, in double quotation marks. The term appears once, inside that quotation, and is not explained.
Write the paragraphs alone, each on a line of its own, with no titles, numbers or emoji."""
TOKENS_PER_SCENARIO = 160
# A setting cannot be recognised by rule, but it cannot be described in fewer words than this.
MIN_NARRATIVE = 8

ENDINGS = tuple('.!?…"”“»」。！？؟।')
QUOTATION = re.compile(r'["“][^"“”]+["”]|„[^„“”]+[“”]|«[^«»]+»|「[^「」]+」')
LIST_MARK = re.compile(r"^(?:[-•#]+ |\**(?:(?:scene|scenario) ?\d+\b|\d+[.)])[*:.\s-]*)", re.IGNORECASE)
CAPITALISED = re.compile(r"(^|[.!?] +)?\b([A-Z][^\W\d_A-Z]+)\b")
# What opens a sentence without being anyone's name.
OPENER = re.compile(
    r"(?:the|an?|in|on|at|as|after|before|during|while|when|with|it|he|she|they|we|you|his|her|their|our|my|this|"
    r"that|there|then|one|two|three|some\w*|every\w*|and|but|so|outside|inside|later|under|over|by|\w{3,}(?:ing|ly))",
    re.IGNORECASE,
)


class Fault(StrEnum):
    """Each is a count in the job's result."""

    UNFINISHED = "unfinished"
    QUOTATIONS = "not_one_quotation"
    TERM = "term_not_once"
    OUTSIDE = "term_outside_quotation"
    MENTION = "term_only_mentioned"
    NO_SETTING = "no_setting"
    NO_NAME = "no_named_character"
    REPEAT = "repeated"


def paragraphs(reply: str, language: Language = IN_ENGLISH) -> list[str]:
    """Less headings, such as "Here are four scenes:"."""
    lines = [LIST_MARK.sub("", line.strip()).strip() for line in reply.splitlines()]
    return [line for line in lines if language.word_count(line) > 5 and not line.endswith((":", "：", "**"))]


def fault_in(scenario: str, spans: Sequence[Span], language: Language = IN_ENGLISH) -> Fault | None:
    """`spans` are where the term stands in it."""
    quotations = list(QUOTATION.finditer(scenario))
    narrative = " ".join(QUOTATION.sub(".", scenario).split())
    if not scenario.endswith(ENDINGS) and language.script != "Thai":  # which has no full stop
        return Fault.UNFINISHED
    if len(quotations) != 1:
        return Fault.QUOTATIONS
    if len(spans) != 1:
        return Fault.TERM
    if not quotations[0].start() < spans[0][0] < quotations[0].end():
        return Fault.OUTSIDE
    if quotations[0].span() == (spans[0][0] - 1, spans[0][1] + 1):
        return Fault.MENTION
    words = len(re.findall(r"\w+", narrative)) if language.is_english else language.word_count(narrative)
    if words < MIN_NARRATIVE:
        return Fault.NO_SETTING
    if not language.is_english:  # a name is told by its capital, and by English words that are none
        return None
    names = [
        found
        for found in CAPITALISED.finditer(narrative)
        if found[1] is None or not OPENER.fullmatch(found[2])
    ]
    return None if names else Fault.NO_NAME
