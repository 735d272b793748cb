"""Asking a model what a discovered term means."""

import re
from collections.abc import Iterable

from annotation.rules.paraphrases import paraphrase_in
from annotation.rules.quoting import QUOTED_RUN, runs_of, search_key, unspaced
from annotation.rules.sentences import sentence_starts
from slangq.languages.language import Language

TEMPLATE = """\
These sentences from {community} use the slang term “{term}”:

{sentences}

What does “{term}” mean in them? Write a dictionary definition of at most 25 words. Do not quote the \
sentences or name anyone in them. Reply with the definition alone."""
LONGEST_DRAFT, SHORTEST_FIRST_SENTENCE = 500, 40
# Longer than for a takedown, as a sentence may well spell an abbreviation out.
QUOTATION = QUOTED_RUN * 3 // 2
# As in: In these sentences, "noob" refers to
LEAD_IN = re.compile(
    r"""(?:In [^,"“]{1,60}, )?(?:the (?:slang )?(?:term|word|phrase) )?["“][^"”]{1,100}["”] """
    r"(?:means|refers to|is used to describe|describes) ",
    re.IGNORECASE,
)


def first_sentence(reply: str, language: Language, is_cut: bool) -> str:
    """Without its lead-in, as small models run on. Empty if the reply was cut before its end."""
    text = paraphrase_in(reply)
    if lead_in := LEAD_IN.match(text):
        text = text[lead_in.end()].upper() + text[lead_in.end() + 1 :]
    # A label such as "Slang." is no definition by itself.
    ends = (
        start for start in sentence_starts(text, language) if SHORTEST_FIRST_SENTENCE <= start < len(text)
    )
    return text[: next(ends, 0 if is_cut else None)].strip()


def definition_in(reply: str, sentences: Iterable[str], language: Language, *, is_cut: bool = False) -> str:
    """Empty if it quotes a sentence, since definitions are shown to people who may not see those."""
    definition = first_sentence(reply, language, is_cut)
    letters = unspaced(search_key(definition))
    for sentence in map(unspaced, map(search_key, sentences)):
        is_held_whole = len(sentence) >= QUOTED_RUN // 2 and sentence in letters
        if is_held_whole or not runs_of(sentence, QUOTATION).isdisjoint(runs_of(letters, QUOTATION)):
            return ""
    return definition if letters and len(definition) <= LONGEST_DRAFT else ""
