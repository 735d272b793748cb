"""What came of a round that validates lexicon entries."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from annotation.models.labelling import Assignment, Round, State
from annotation.models.lexicon import Sense
from annotation.rules.consensus import majority

OUTCOMES = ("reject", "fix", "disputed", "waiting", "keep")


@dataclass(frozen=True)
class Validation:
    sense: Sense
    outcome: str
    votes: dict[str, int]
    comments: list[tuple[str, str]]  # an answer and its comment, which for "fix" is the proposed definition


def validations(round: Round) -> list[Validation]:
    """Each entry of the round, those that need work first."""
    said = defaultdict(list)
    labels = Assignment.objects.filter(item__round=round, state=State.ANSWERED).order_by("newest")
    for subject, values, comment in labels.values_list("item__subject", "values", "comment"):
        said[subject].append((values["entry"], comment))
    found = []
    for sense in Sense.objects.filter(pk__in=round.items.values("subject")).select_related("term"):
        answers = [answer for answer, _ in said[sense.pk]]
        outcome = (majority(answers) or "disputed") if len(answers) >= round.overlap else "waiting"
        found.append(Validation(sense, outcome, dict(Counter(answers)), [pair for pair in said[sense.pk] if pair[1]]))
    return sorted(found, key=lambda each: (OUTCOMES.index(each.outcome), each.sense.term.key, each.sense.number))
