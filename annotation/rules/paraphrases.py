"""Slang-Q's alternative definitions: three paraphrases, each shorter than the last."""

import re

from slangq.languages.language import IN_ENGLISH, Language

TEMPLATE = """\
In {community}, the slang term “{term}” is defined as: {definition}

Say the same in other words, in about {words} words. Keep the whole meaning, add nothing, and do not use \
the term itself. Reply with the new definition alone."""
# Of the gold definition's length. The paper's came out at 105%, 74% and 54%.
SHARES = (1.0, 0.75, 0.5)
MIN_WORDS = 2
PREAMBLE = re.compile(r"^(?:[-•]+ |\d[.)] |\**(?:new )?definition\**:\**)", re.IGNORECASE)


def target_lengths(definition: str, language: Language = IN_ENGLISH) -> list[int]:
    """No two are the same, or the model would be asked one question twice."""
    words = language.word_count(definition)
    return [
        max(round(share * words), MIN_WORDS + len(SHARES) - place) for place, share in enumerate(SHARES, 1)
    ]


def paraphrase_in(reply: str) -> str:
    lines = [PREAMBLE.sub("", line.strip()).strip() for line in reply.splitlines()]
    line = next((line for line in lines if line and not line.endswith((":", "："))), "")
    is_wrapped = len(line) > 1 and line[0] in '"“*' and line[-1] in '"”*'
    return line.strip('"“”* ') if is_wrapped else line
