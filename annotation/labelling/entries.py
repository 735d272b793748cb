"""What came of a round that validates lexicon entries."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.shortcuts import get_object_or_404

from annotation.lexicon.editing import edit_sense
from annotation.models.labelling import Assignment, Round, State
from annotation.models.lexicon import Sense
from annotation.rules.consensus import majority
from slangq.accounts.models import User

OUTCOMES = ("reject", "fix", "disputed", "waiting", "keep")


@dataclass(frozen=True)
class Comment:
    id: int
    answer: str
    text: str  # with "fix", the definition as it should be


@dataclass(frozen=True)
class Validation:
    sense: Sense
    outcome: str
    votes: dict[str, int]
    comments: list[Comment]


def validations(round: Round) -> list[Validation]:
    """Each entry of the round, those that need work first."""
    said = defaultdict(list)
    labels = Assignment.objects.filter(item__round=round, state=State.ANSWERED).order_by("newest")
    for subject, pk, values, comment in labels.values_list("item__subject", "pk", "values", "comment"):
        said[subject].append(Comment(pk, values["entry"], comment))
    found = []
    for sense in Sense.objects.filter(pk__in=round.items.values("subject")).select_related("term"):
        answers = [each.answer for each in said[sense.pk]]
        outcome = (majority(answers) or "disputed") if len(answers) >= round.overlap else "waiting"
        found.append(
            Validation(sense, outcome, dict(Counter(answers)), [each for each in said[sense.pk] if each.text])
        )
    return sorted(
        found, key=lambda each: (OUTCOMES.index(each.outcome), each.sense.term.key, each.sense.number)
    )


def adopt_fix(round: Round, comment_id: int, *, by: User) -> Sense:
    fix = get_object_or_404(Assignment, pk=comment_id, item__round=round, values__entry="fix")
    return edit_sense(get_object_or_404(Sense, pk=fix.item.subject), definition=fix.comment, by=by)
