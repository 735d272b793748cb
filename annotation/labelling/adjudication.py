"""Curators settle what the votes could not."""

from collections.abc import Collection as Many
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from django.db import transaction
from django.db.models import QuerySet

from annotation.labelling.changes import labels_changed
from annotation.labelling.consensus.decisions import FINGERPRINT, copies_of, decide, harmful_elsewhere
from annotation.labelling.consensus.labels import LabelTable
from annotation.labelling.questionnaires.base import Question, checked
from annotation.labelling.questionnaires.own import known_questions, with_own
from annotation.labelling.questionnaires.usages import questions_about_usage
from annotation.labelling.queue import slots
from annotation.labelling.queue.answers import sense_id
from annotation.labelling.queue.stalls import stalled_items
from annotation.models.corpus import Usage
from annotation.models.labelling import Assignment, Item, Purpose, Round, State, Verdict
from annotation.models.releases import ReleaseItem
from annotation.rules.consensus import UNSURE, YES
from annotation.rules.gate import AWAITS_ADJUDICATION, EXPLANATIONS, Concern, Decision, Reason
from annotation.rules.questions import Kind
from slangq.accounts import audit
from slangq.accounts.models import Collection, User
from slangq.db.bulk import batched
from slangq.errors import InputError

CROWD_LOOSER = "crowd-looser"
# In the order that they are put to curators: what could hurt someone comes first.
GROUNDS = {reason.value: EXPLANATIONS[reason] for reason in AWAITS_ADJUDICATION} | {
    CROWD_LOOSER: "Volunteers would release it more widely"
}


def ground_of(decision: Decision) -> str | None:
    if decision.awaits_adjudication:
        return decision.reason
    # A "harmful" vote can hold a release's sentence while its own round still waits for labels.
    if decision.reason == Reason.TOO_FEW and decision.concern == Concern.OBJECTION:
        return Reason.DISSENT
    return CROWD_LOOSER if decision.crowd_is_looser else None


def waiting(collection: Collection, table: LabelTable | None = None) -> dict[int, str]:
    """Each usage that waits for a verdict, with the ground, in the order of the queue."""
    order, decisions = list(GROUNDS), decide(collection, table=table)
    held = ReleaseItem.objects.filter(release__collection=collection).exclude(hold="")
    # An adopted item has no labels, and can still be held because of another collection's verdict.
    elsewhere = held.filter(hold=Reason.ELSEWHERE).values_list("sentence__usages", flat=True)
    grounds = dict.fromkeys(elsewhere, str(Reason.ELSEWHERE))
    # Votes that make a released sentence harmful hold it. Withdrawing it takes a verdict.
    for batch in batched(set(held.filter(hold=Reason.DISSENT).values_list(FINGERPRINT, flat=True))):
        for usage in copies_of(collection, batch).values_list("pk", flat=True):
            if usage in decisions and decisions[usage].reason == Reason.HARMFUL:
                grounds[usage] = Reason.DISSENT
    ground_for = cache(ground_of)
    grounds |= {usage: ground for usage, each in decisions.items() if (ground := ground_for(each))}
    return dict(sorted(grounds.items(), key=lambda pair: (order.index(pair[1]), pair[0])))


def settled_among(collection: Collection, usages: Many[int]) -> set[int]:
    """Those with a verdict that nothing has reopened."""
    ruled = dict(Verdict.objects.filter(usage__in=usages).values_list("usage", f"usage__{FINGERPRINT}"))
    decisions = decide(collection, fingerprints=set(ruled.values())) if ruled else {}
    return {usage for usage in ruled if not decisions[usage].awaits_adjudication}


def responses_to(usage: Usage) -> QuerySet[Assignment]:
    """Everything said about the usage that a verdict should weigh: votes, late answers and flags."""
    said = Assignment.objects.filter(item__usage=usage, state__in=[State.ANSWERED, State.LATE, State.FLAGGED])
    said = said.without_suggestions().exclude(item__purpose=Purpose.PRACTICE, state=State.ANSWERED)
    return said.order_by("newest")


def verdict_questions(usage: Usage) -> list[Question]:
    """A verdict need not answer the collection's own. Where it does not, the votes' consensus stands."""
    own = [each for each in known_questions(usage.collection) if each.kind != Kind.TEXT]
    required = questions_about_usage(usage.collection, usage.pk)
    optional = with_own(required, own)[len(required) :]
    return [*required, *(replace(each, is_optional=True) for each in optional)]


def is_harmful_elsewhere(usage: Usage) -> bool:
    return bool(harmful_elsewhere(usage.collection, {usage.sentence.fingerprint}))


@transaction.atomic
def adjudicate(
    usage: Usage,
    values: Mapping[str, object],
    reason: str,
    seen: Many[int],
    *,
    by: User,
    replaces: int | None = None,
    is_example: bool = False,
) -> Verdict:
    """`seen` and `replaces` are the ids of the answers and the newest verdict that the curator has read."""
    if not reason.strip():
        raise InputError("A verdict needs a reason.")
    values = checked(verdict_questions(usage), values, reason)
    Usage.objects.select_for_update(no_key=True).filter(pk=usage.pk).values_list("pk").get()
    responses, standing = list(responses_to(usage)), usage.verdicts.last()
    if {response.newest for response in responses} != set(seen):
        raise InputError("The answers have changed since you opened this item. Look at them again.")
    if replaces != (standing.pk if standing else None):
        raise InputError("Another verdict has been given since you opened this item. Read it first.")
    # Otherwise "no slang sense" would override a warning without anyone having judged the harm.
    knows_of_elsewhere = is_harmful_elsewhere(usage)
    overridden = [each.values.get("harm") for each in (*responses, standing) if each]
    if "harm" not in values and (knows_of_elsewhere or YES in overridden or UNSURE in overridden):
        raise InputError(
            "Someone saw harm in this sentence, so the verdict has to answer the harm question too."
        )
    verdict = Verdict.objects.create(
        usage=usage,
        by=by,
        values=values,
        sense_id=sense_id(values),
        reason=reason.strip(),
        seen=sorted(seen),
        knew_of_elsewhere=knows_of_elsewhere,
        is_example=is_example,
    )
    # A flagged item is settled now, and does not go round again.
    usage.items.filter(is_flagged=True).update(is_flagged=False, is_retired=True)
    for round in Round.objects.filter(items__usage=usage, items__open_slots__gt=0):
        stalled_items(round).filter(usage=usage).update(is_retired=True)
    audit.record(
        by, usage.collection, "usage.adjudicated", f"usage {usage.pk}", f"harm: {values.get('harm', '–')}"
    )
    labels_changed(usage.collection, [usage.pk], is_verdict=True)
    return verdict


def flags_in(round: Round) -> QuerySet[Assignment]:
    flags = Assignment.objects.filter(item__in=round.items.filter(is_flagged=True), state=State.FLAGGED)
    return flags.select_related("annotator", "item").order_by("pk")


@transaction.atomic
def dismiss_flag(item: Item, *, by: User) -> None:
    """Put the item back in the queue. To whoever flagged it, it stays skipped."""
    slots.lock_round(item.round)
    item.assignments.filter(state=State.FLAGGED).update(state=State.SKIPPED)
    Item.objects.filter(pk=item.pk).update(is_flagged=False)
    audit.record(by, item.round.collection, "flag.dismissed", f"item {item.pk}")
    if item.usage_id:
        labels_changed(item.round.collection, [item.usage_id])
