"""Dealing items, a small batch at a time, so that the next one is already in the browser."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation.labelling.questionnaires.base import questionnaire_of
from annotation.labelling.queue import practice, slots
from annotation.labelling.queue.annotators import avoided_terms
from annotation.labelling.queue.quotas import has_slot_for
from annotation.models.labelling import Assignment, Item, Participant, Purpose, Round, State
from annotation.rules.consensus import UNSURE, YES

BATCH_SIZE = 8
LEASE = timedelta(minutes=20)
GOLD_EVERY = 10


class Halt(StrEnum):
    """Why there is nothing more to deal."""

    FINISHED = "finished"
    HELD_BY_OTHERS = "held-by-others"
    BATCH_DONE = "batch-done"
    DAILY_CAP = "daily-cap"
    NOT_QUALIFIED = "not-qualified"
    PAUSED = "paused"
    CLOSED = "closed"


@dataclass(frozen=True)
class Batch:
    assignments: list[Assignment]  # all that the person now holds, in the order to show them
    halt: Halt | None = None


@transaction.atomic
def deal(participant: Participant, *, is_arriving: bool = False, holding: Sequence[int] = ()) -> Batch:
    """Fill the person's batch. `holding` names the assignments that their browser has.

    On arriving, items of leases that ran out go back into the queue first.
    """
    round = participant.round
    if round.status != Round.Status.OPEN:
        return Batch([], Halt(round.status))
    slots.lock_round(round)
    participant.cursor, participant.dealt = Participant.objects.values_list("cursor", "dealt").get(
        pk=participant.pk
    )
    if is_arriving:
        slots.end_overdue_leases(round)
    held = held_by(participant)
    if is_arriving or not held or set(holding) - {each.pk for each in held}:
        held = sorted(held + retake_lapsed(participant), key=lambda each: each.pk)
    if round.practice_size and not participant.has_practised:
        held = held or lease(participant, list(offered(participant).filter(purpose=Purpose.PRACTICE)))
        if held:
            return Batch(held)
        practice.score(participant)
    if participant.is_screened_out:
        return Batch([], Halt.NOT_QUALIFIED)

    allowed, halt = allowance(participant)
    wanted = min(BATCH_SIZE - len(held), allowed)
    drawn = draw(participant, wanted) if wanted > 0 else []
    if len(drawn) < wanted:
        return Batch(held + drawn, Halt.HELD_BY_OTHERS if others_hold_more(participant) else Halt.FINISHED)
    return Batch(held + drawn, halt if len(drawn) >= allowed else None)


def own_assignments(participant: Participant) -> QuerySet[Assignment]:
    return Assignment.objects.filter(item__round=participant.round_id, annotator=participant.annotator_id)


def history(participant: Participant) -> QuerySet[Assignment]:
    """What the person has answered, skipped or flagged, newest first, less what they should no longer be
    shown.
    """
    own = own_assignments(participant).exclude(newest=None).exclude(item__purpose=Purpose.PRACTICE)
    if participant.annotator.is_volunteer:
        # A warning of their own hides nothing from them, as they may have to correct it.
        own = own.filter(Q(item__is_flagged=False) | Q(state=State.FLAGGED), item__is_retired=False)
        if not participant.annotator.sees_sensitive:
            own = own.filter(Q(item__is_sensitive=False) | Q(values__harm__in=[YES, UNSURE]))
    return own.select_related("item").order_by("-pk")


def batch_to_edit(participant: Participant, assignment_id: int) -> Batch:
    """One item of the person's history, to answer again."""
    return Batch([get_object_or_404(history(participant), pk=assignment_id)], Halt.FINISHED)


def held_by(participant: Participant) -> list[Assignment]:
    held = slots.assignments_with_items(participant, "assignment.leased_until IS NOT NULL")
    # Since it was dealt, someone may have flagged an item or called it harmful.
    unfit = [each for each in held if not each.item.is_fit_for(participant.annotator)]
    if unfit:
        slots.end_leases(Assignment.objects.filter(pk__in=[each.pk for each in unfit]))
    return [each for each in held if each not in unfit]


def allowance(participant: Participant) -> tuple[int, Halt | None]:
    """How many more items the person may be dealt, and what stops them after that."""
    limits: list[tuple[int, Halt | None]] = [(BATCH_SIZE + 1, None)]
    if cap := participant.annotator.daily_cap:
        today = Assignment.objects.filter(annotator=participant.annotator_id, dealt_on=timezone.localdate())
        limits.append((cap - today.exclude(state=State.LAPSED).count(), Halt.DAILY_CAP))
    if participant.round.batch_size:
        limits.insert(0, (room_in_batch(participant), Halt.BATCH_DONE))
    return min(limits, key=lambda limit: max(limit[0], 0))


def room_in_batch(participant: Participant) -> int:
    """An item that went back unanswered takes up no room, so that it cannot pass for work done."""
    had = own_assignments(participant).exclude(state=State.LAPSED).exclude(item__purpose=Purpose.PRACTICE)
    return max((participant.round.batch_size or 0) - had.count(), 0)


def suitable(participant: Participant) -> QuerySet[Item]:
    """The round's items that are fit to show and that the person has not opted out of."""
    items = Item.objects.filter(round=participant.round_id, is_flagged=False, is_retired=False)
    if not participant.annotator.sees_sensitive:
        items = items.filter(is_sensitive=False)
    if terms := avoided_terms(participant.annotator_id):
        items = items.exclude(questionnaire_of(participant.round).about_terms(terms))
    return items


def is_suitable(participant: Participant) -> Exists:
    """A condition on assignments."""
    return Exists(suitable(participant).filter(pk=OuterRef("item")))


def offered(participant: Participant) -> QuerySet[Item]:
    had = Assignment.objects.filter(item=OuterRef("pk"), annotator=participant.annotator_id)
    return suitable(participant).filter(~Exists(had)).order_by("pk")


def others_hold_more(participant: Participant) -> bool:
    """Whether a lease that ends could still bring the person an item."""
    responded = own_assignments(participant).filter(item=OuterRef("pk")).exclude(state=State.LAPSED)
    wanted = suitable(participant).filter(~Exists(responded), pk=OuterRef("item"), purpose=Purpose.WORK)
    return Assignment.objects.filter(Exists(wanted), leased_until__isnull=False).exists()


def draw(participant: Participant, count: int) -> list[Assignment]:
    candidates = offered(participant)
    gold: list[Item] = []
    if (
        participant.round.gold_size
        and (participant.dealt + count) // GOLD_EVERY > participant.dealt // GOLD_EVERY
    ):
        gold = list(candidates.filter(purpose=Purpose.GOLD)[:1])
    count -= len(gold)

    # The cursor goes round in a circle. Nothing behind it is of use, unless someone gave a slot back.
    with_slots = candidates.filter(has_slot_for(participant.round, participant.annotator_id))
    work = list(with_slots.filter(pk__gt=participant.cursor)[:count])
    if len(work) < count:
        slots.end_overdue_leases(participant.round)
        work += with_slots.exclude(pk__in=[item.pk for item in work])[: count - len(work)]
    if count and not work:
        return []
    slots.take_slots([item.pk for item in work])
    if work:
        participant.cursor = work[-1].pk
    participant.dealt += len(work) + len(gold)
    participant.save(update_fields=["cursor", "dealt"])
    position = random.randint(0, len(work))
    return lease(participant, work[:position] + gold + work[position:])


def lease(participant: Participant, items: Sequence[Item]) -> list[Assignment]:
    annotator, until, today = participant.annotator, timezone.now() + LEASE, timezone.localdate()
    return Assignment.objects.bulk_create(
        Assignment(item=item, annotator=annotator, leased_until=until, dealt_on=today) for item in items
    )


def retakeable(participant: Participant) -> list[Assignment]:
    """The person's lapsed items that still have a slot for them, as many as their limits allow."""
    has_slot = has_slot_for(participant.round, participant.annotator_id) | ~Q(purpose=Purpose.WORK)
    is_free = Exists(suitable(participant).filter(has_slot, pk=OuterRef("item")))
    own = own_assignments(participant).filter(is_free, state=State.LAPSED)
    if not (lapsed := list(own.select_related("item").order_by("pk"))):
        return []
    to_practise = [each for each in lapsed if each.item.purpose == Purpose.PRACTICE]
    return to_practise or lapsed[: max(min(allowance(participant)[0], BATCH_SIZE), 0)]


def retake_lapsed(participant: Participant) -> list[Assignment]:
    """Someone who comes back gets the items that they had."""
    retaken = []
    terms = {"state": State.LEASED, "leased_until": timezone.now() + LEASE, "dealt_on": timezone.localdate()}
    for assignment in retakeable(participant):
        if assignment.item.purpose != Purpose.WORK or slots.take_slots([assignment.item_id]):
            vars(assignment).update(terms)
            assignment.save(update_fields=list(terms))
            retaken.append(assignment)
    return retaken


def withdrawn(participant: Participant, unanswered: Sequence[int], answered: Sequence[int]) -> list[int]:
    """Those of a browser's assignments that it must no longer show.

    Since they were dealt, someone may have flagged one or called it harmful, the round may have stopped, or
    the person may have lowered their cap, opted out or answered on another device.
    """
    shown = set(history(participant).filter(pk__in=answered).values_list("pk", flat=True))
    if unanswered and participant.round.status == Round.Status.OPEN:
        own = own_assignments(participant).filter(pk__in=unanswered, state=State.LEASED)
        shown |= {
            each.pk for each in own.select_related("item") if each.item.is_fit_for(participant.annotator)
        }
        if not shown.issuperset(unanswered):
            shown |= {each.pk for each in retakeable(participant)}
    return [pk for pk in (*unanswered, *answered) if pk not in shown]


@transaction.atomic
def give_back_batch(participant: Participant) -> None:
    """Give the batch back, so that others need not wait for its leases to run out."""
    slots.lock_round(participant.round)
    slots.end_leases(own_assignments(participant))


def standing(participant: Participant) -> dict[str, int]:
    """How many items the person has done, and how many more there are for them if nobody else takes any."""
    own = own_assignments(participant).exclude(item__purpose=Purpose.PRACTICE)
    with_slots = suitable(participant).filter(has_slot_for(participant.round, participant.annotator_id))
    has_slots = Exists(with_slots.filter(pk=OuterRef("item")))
    counts = own.aggregate(
        done=Count("newest"),
        held=Count("leased_until", filter=Q(is_suitable(participant))),
        had=Count("pk", filter=Q(has_slots)),
        could_retake=Count("pk", filter=Q(has_slots, state=State.LAPSED)),
    )
    fresh = with_slots.count() - counts["had"] + counts["could_retake"]
    if participant.round.batch_size:
        fresh = min(fresh, room_in_batch(participant))
    return {"done": counts["done"], "left": fresh + counts["held"]}
