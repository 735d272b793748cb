"""What a group of people has said about one usage."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

YES, NO, UNSURE = "yes", "no", "unsure"
NONE = "none"  # no slang sense
THREE_WAY = (YES, NO, UNSURE)


class Vote(NamedTuple):
    """One person's answers. `sense` is a sense's id, NONE or UNSURE; an empty answer is missing data."""

    sense: str = ""
    harm: str = ""
    in_group: str = ""

    def updated_by(self, newer: "Vote") -> "Vote":
        """Passing over a question in a later round does not take back the earlier answer to it."""
        return Vote(*(new or old for old, new in zip(self, newer, strict=True)))


def is_slang(sense: str) -> bool:
    return sense not in {"", NONE, UNSURE}


def majority(answers: Iterable[str]) -> str:
    """The answer of more than half of those who answered, or an empty string."""
    counts = Counter(filter(None, answers))
    return next((answer for answer, count in counts.items() if 2 * count > counts.total()), "")


def consensus(votes: Iterable[Vote]) -> Vote:
    return Vote(*map(majority, zip(*votes, strict=True)))
