"""Multiple choice: listing the options, and reading which letter a reply chose."""

import re
from collections.abc import Sequence

LETTERS = "ABCDE"


def listed(options: Sequence[str]) -> str:
    """Each on one line, so that none can pass for a further option."""
    return "\n".join(
        f"{letter}) {' '.join(option.split())}" for letter, option in zip(LETTERS, options, strict=False)
    )


def parse_letter(text: str, letters: str) -> str | None:
    """The "A" of "A kiki is a party" is no choice, and nor is a reply that lists the options again."""
    if alone := re.fullmatch(rf"\W*([{letters}])\W*", text.upper()):
        return alone[1]
    letter = rf"([{letters}])(?:[^\w\s'’-]|[ \t]*$|(?<!A) (?!or\b|and\b)| is\b| -)"
    if stated := re.findall(
        rf"(?i:\b(?:answer|option|choice|letter)\b(?: is| would be)?)\W*{letter}", text, re.MULTILINE
    ):
        return stated[0] if len(set(stated)) == 1 else None
    named = set(
        re.findall(rf"^[^\w\n]*{letter}", text, re.MULTILINE) or re.findall(rf"\b([{letters}])\)", text)
    )
    return named.pop() if len(named) == 1 else None
