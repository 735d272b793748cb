"""What a group of people has said about one item."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

YES, NO, UNSURE = "yes", "no", "unsure"
NONE = "none"  # no slang sense
THREE_WAY = (YES, NO, UNSURE)
ABOUT_A_VOTER = ("annotator_", "rater_", "worker_", "group")
GATE_QUESTIONS = ("sense", "harm", "in_group")


class Vote(NamedTuple):
    """One person's answers about one item. An empty answer is missing data.

    The gate reads the three named questions. `sense` is a sense's id, NONE or UNSURE.
    """

    sense: str = ""
    harm: str = ""
    in_group: str = ""
    others: tuple[tuple[str, str], ...] = ()  # any further questions, each with its answer

    @classmethod
    def of(cls, values: Mapping[str, str]) -> Vote:
        others = sorted(pair for pair in values.items() if pair[0] not in GATE_QUESTIONS and pair[1])
        return cls(values.get("sense", ""), values.get("harm", ""), values.get("in_group", ""), tuple(others))

    def values(self) -> dict[str, str]:
        named = {name: answer for name in GATE_QUESTIONS if (answer := getattr(self, name))}
        return named | dict(self.others)

    @property
    def reaches_the_gate(self) -> bool:
        return bool(self.sense or self.harm or self.in_group)

    def updated_by(self, newer: Vote) -> Vote:
        """Passing over a question in a later round does not take back the earlier answer to it."""
        return Vote.of(self.values() | newer.values()) if any(newer) else self


def is_slang(sense: str) -> bool:
    return sense not in {"", NONE, UNSURE}


def majority(answers: Iterable[str]) -> str:
    """The answer of more than half of those who answered, or an empty string."""
    given = sorted(filter(None, answers))
    middle = given[len(given) // 2] if given else ""  # which a majority always covers
    return middle if 2 * given.count(middle) > len(given) else ""


def consensus(votes: Sequence[Vote]) -> Vote:
    """Each question's majority."""
    if not votes:
        return Vote()
    senses, harms, in_groups, others = zip(*votes, strict=True)
    harm = majority(harms)
    # "No slang sense" passes over the harm question, so one voter in three can be all who answered it.
    if harm == YES and 2 * harms.count(YES) <= len(votes):
        harm = ""
    agreed = Vote(majority(senses), harm, majority(in_groups))
    if not any(others):
        return agreed
    further = list(map(dict, others))
    questions = {question for answers in further for question in answers}
    return Vote.of(
        agreed.values() | {name: majority(answers.get(name, "") for answers in further) for name in questions}
    )


def is_disputed(votes: Iterable[Vote], free_text: Container[str] = ()) -> bool:
    """A file's column such as `annotator_group` describes the voter, and is no answer about the item."""
    answers = {
        pair
        for vote in votes
        for pair in vote.values().items()
        if not pair[0].startswith(ABOUT_A_VOTER) and pair[0] not in free_text
    }
    return len(answers) > len(dict(answers))
