"""Items whose right answers are known: practice with feedback, and hidden gold."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotation.corpus.rights import barred_usages
from annotation.labelling.consensus.decisions import decide, labelled_in
from annotation.labelling.consensus.evidence import load_evidence, newest_verdicts
from annotation.models.labelling import Assignment, Participant, Purpose, State
from annotation.rules.consensus import NO, NONE, Vote
from annotation.rules.gate import Concern, Decision, Evidence, Reason
from annotation.rules.questions import OwnQuestion
from slangq.accounts.models import Collection
from slangq.errors import InputError

# Whether an author is in-group is too often a guess to mark anyone wrong on it.
MARKED = ("sense", "harm")
SETTLED = {
    Reason.HARMLESS,
    Reason.IN_GROUP,
    Reason.NO_SLANG,
    Reason.HARMFUL,
    Reason.HARM_UNSURE,
    Reason.NOT_REDISTRIBUTABLE,
}


@dataclass(frozen=True)
class Reference:
    usage: int
    expected: dict[str, str]
    feedback: str


def references(
    collection: Collection,
    count: int,
    seed: int,
    *,
    for_volunteers: bool,
    rather_not: set[int],
    own: Sequence[OwnQuestion] = (),
) -> list[Reference]:
    """Curators' examples first, then other adjudicated usages and those where the experts were unanimous."""
    if not count:
        return []
    evidence, decisions = load_evidence(collection), decide(collection)
    barred = barred_usages(labelled_in(collection))
    newest = newest_verdicts(collection)
    feedback = {usage: verdict.reason for usage, verdict in newest.items() if verdict.is_example}
    pool = [
        usage
        for usage, decision in sorted(decisions.items())
        if decision.reason in SETTLED
        and is_beyond_doubt(evidence[usage])
        and (not for_volunteers or is_known_harmless(decision))
        and (not for_volunteers or usage not in barred or usage in feedback)
    ]
    if len(pool) < count:
        raise InputError(
            f"Practice and gold need {count} usages with a known answer, and there are {len(pool)}. "
            "Write practice examples, or run a pilot round first."
        )
    random.Random(seed).shuffle(pool)
    pool.sort(key=lambda usage: (usage not in feedback, usage in rather_not))
    return [
        Reference(
            usage,
            with_own_marks(marked(decisions[usage].labels), evidence[usage], own),
            feedback.get(usage, ""),
        )
        for usage in pool[:count]
    ]


def is_beyond_doubt(evidence: Evidence) -> bool:
    votes = [marked(vote) for vote in evidence.experts]
    return evidence.verdict is not None or (len(votes) > 1 and all(vote == votes[0] for vote in votes))


def is_known_harmless(decision: Decision) -> bool:
    """A "no slang sense" with the harm question unanswered says nothing about harm."""
    return decision.labels.harm == NO and decision.concern == Concern.NONE


def marked(vote: Vote) -> dict[str, str]:
    names = MARKED[:1] if vote.sense == NONE else MARKED
    return {name: answer for name in names if (answer := getattr(vote, name))}


def with_own_marks(
    expected: dict[str, str], evidence: Evidence, own: Sequence[OwnQuestion]
) -> dict[str, str]:
    """Of the round's own questions, those that are to be marked and whose answer is beyond doubt."""
    expected = expected.copy()
    for question in (each for each in own if each.is_marked):
        votes = [evidence.verdict] if evidence.verdict else evidence.experts
        answer, *rest = {vote.values().get(question.name, "") for vote in votes}
        # Whoever gives the expected answers must be asked it.
        is_asked = question.only_if.holds(expected) if question.only_if else expected.get("sense") != NONE
        if answer and not rest and is_asked and question.allows(answer):
            expected[question.name] = answer
    return expected


def is_right(expected: Any, values: Mapping[str, str]) -> bool:
    return all(values.get(name) == answer for name, answer in expected.items())


def percent_right(marks: Sequence[bool]) -> int | None:
    return 100 * sum(marks) // len(marks) if marks else None


def score(participant: Participant) -> None:
    """Skipped items are left out, so that nobody must read what they would rather not to qualify."""
    practised = Assignment.objects.filter(
        annotator=participant.annotator_id,
        item__round=participant.round_id,
        item__purpose=Purpose.PRACTICE,
        state=State.ANSWERED,
    )
    marks = [is_right(*pair) for pair in practised.values_list("item__expected", "values")]
    participant.has_practised, participant.practice_percent = True, percent_right(marks)
    participant.save(update_fields=["has_practised", "practice_percent"])
