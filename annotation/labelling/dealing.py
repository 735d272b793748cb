"""Dealing items, a small hand at a time, so that the next one is already in the browser."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation.labelling import places, practice
from annotation.labelling.annotators import avoided_terms
from annotation.labelling.questionnaires import questionnaire_of
from annotation.models.labelling import Assignment, Item, Purpose, Round, Seat, State
from slangq.bulk import checked_last

HAND = 8
LEASE = timedelta(minutes=20)
GOLD_EVERY = 10


class Halt(StrEnum):
    """Why there is nothing more to deal."""

    FINISHED = "finished"
    BATCH_DONE = "batch-done"
    DAILY_CAP = "daily-cap"
    NOT_QUALIFIED = "not-qualified"
    PAUSED = "paused"
    CLOSED = "closed"


@dataclass(frozen=True)
class Hand:
    assignments: list[Assignment]  # all that the person now holds, in the order to show them
    halt: Halt | None = None


@transaction.atomic
def deal(seat: Seat, *, is_arriving: bool = False) -> Hand:
    """Fill the person's hand. On arriving, items of leases that ran out go back into the queue first."""
    round = seat.round
    if round.status != Round.Status.OPEN:
        return Hand([], Halt(round.status))
    places.lock_round(round)
    seat.cursor, seat.dealt = Seat.objects.values_list("cursor", "dealt").get(pk=seat.pk)
    if is_arriving:
        places.end_overdue_leases(round)
        retake_lapsed(seat)
    held = held_by(seat)
    if round.practice_size and seat.practice_percent is None:
        held = held or lease(seat, list(offered(seat).filter(purpose=Purpose.PRACTICE)))
        if held:
            return Hand(held)
        practice.score(seat)
    if round.practice_size and (seat.practice_percent or 0) < round.qualifying_percent:
        return Hand([], Halt.NOT_QUALIFIED)

    allowed, halt = allowance(seat)
    wanted = min(HAND - len(held), allowed)
    drawn = draw(seat, wanted) if wanted > 0 else []
    return Hand(
        held + drawn, Halt.FINISHED if len(drawn) < wanted else halt if len(drawn) >= allowed else None
    )


def own_assignments(seat: Seat) -> QuerySet[Assignment]:
    return Assignment.objects.filter(checked_last("item__round", seat.round_id), annotator=seat.annotator_id)


def history(seat: Seat) -> QuerySet[Assignment]:
    """What the person has answered, skipped or flagged, newest first, less what they should no longer be
    shown.
    """
    own = own_assignments(seat).exclude(newest=None).exclude(item__purpose=Purpose.PRACTICE)
    if seat.annotator.is_volunteer:
        own = own.filter(item__is_retired=False)
    return own.select_related("item").order_by("-pk")


def hand_back(seat: Seat, assignment_id: int) -> Hand:
    """One item of the person's history, to answer again."""
    return Hand([get_object_or_404(history(seat), pk=assignment_id)], Halt.FINISHED)


def held_by(seat: Seat) -> list[Assignment]:
    leases = Assignment.objects.filter(leased_until__isnull=False, annotator=seat.annotator_id)
    held = sorted(leases.select_related("item"), key=lambda assignment: assignment.pk)
    held = [assignment for assignment in held if assignment.item.round_id == seat.round_id]
    # Since it was dealt, someone may have flagged an item or called it harmful.
    unfit = [each for each in held if not each.item.is_fit_for(seat.annotator)]
    if unfit:
        places.end_leases(Assignment.objects.filter(pk__in=[each.pk for each in unfit]))
    return [each for each in held if each not in unfit]


def allowance(seat: Seat) -> tuple[int, Halt | None]:
    """How many more items the person may be dealt, and what stops them after that."""
    limits: list[tuple[int, Halt | None]] = [(HAND + 1, None)]
    if cap := seat.annotator.daily_cap:
        today = Assignment.objects.filter(annotator=seat.annotator_id, dealt_on=timezone.localdate())
        limits.append((cap - today.count(), Halt.DAILY_CAP))
    if seat.round.batch_size:
        limits.insert(0, (seat.round.batch_size - seat.dealt, Halt.BATCH_DONE))
    return min(limits, key=lambda limit: max(limit[0], 0))


def suitable(seat: Seat) -> QuerySet[Item]:
    """The round's items that are fit to show and that the person has not opted out of."""
    items = Item.objects.filter(round=seat.round_id, is_flagged=False, is_retired=False)
    if not seat.annotator.sees_sensitive:
        items = items.filter(is_sensitive=False)
    if terms := [term for (term,) in avoided_terms(seat.annotator_id)]:
        items = items.exclude(questionnaire_of(seat.round).about_terms(terms))
    return items


def offered(seat: Seat) -> QuerySet[Item]:
    had = Assignment.objects.filter(item=OuterRef("pk"), annotator=seat.annotator_id)
    return suitable(seat).filter(~Exists(had)).order_by("pk")


def draw(seat: Seat, count: int) -> list[Assignment]:
    candidates = offered(seat)
    gold: list[Item] = []
    if seat.round.gold_size and (seat.dealt + count) // GOLD_EVERY > seat.dealt // GOLD_EVERY:
        gold = list(candidates.filter(purpose=Purpose.GOLD)[:1])
    count -= len(gold)

    # The cursor goes round in a circle. Nothing behind it is of use, unless someone gave a place back.
    with_places = candidates.filter(open_places__gt=0)
    work = list(with_places.filter(pk__gt=seat.cursor)[:count])
    if len(work) < count:
        places.end_overdue_leases(seat.round)
        work += with_places.exclude(pk__in=[item.pk for item in work])[: count - len(work)]
    if count and not work:
        return []
    places.take_places([item.pk for item in work])
    seat.cursor, seat.dealt = work[-1].pk if work else seat.cursor, seat.dealt + len(work) + len(gold)
    seat.save(update_fields=["cursor", "dealt"])
    position = random.randint(0, len(work))
    return lease(seat, work[:position] + gold + work[position:])


def lease(seat: Seat, items: Sequence[Item]) -> list[Assignment]:
    annotator, until, today = seat.annotator, timezone.now() + LEASE, timezone.localdate()
    return Assignment.objects.bulk_create(
        Assignment(item=item, annotator=annotator, leased_until=until, dealt_on=today) for item in items
    )


def retake_lapsed(seat: Seat) -> None:
    """Someone who comes back gets the items that they had, wherever a place is still free."""
    is_suitable = Exists(suitable(seat).filter(pk=OuterRef("item")))
    lapsed = own_assignments(seat).filter(is_suitable, state=State.LAPSED).select_related("item")
    for assignment in lapsed:
        if assignment.item.purpose != Purpose.WORK or places.take_places([assignment.item_id]):
            assignment.state, assignment.leased_until = State.LEASED, timezone.now() + LEASE
            assignment.save(update_fields=["state", "leased_until"])


@transaction.atomic
def put_down(seat: Seat) -> None:
    """Give the hand back, so that others need not wait for its leases to run out."""
    places.lock_round(seat.round)
    places.end_leases(own_assignments(seat))


def standing(seat: Seat) -> dict[str, int]:
    """How many items the person has done, and how many more there are for them if nobody else takes any."""
    own, with_places = (
        own_assignments(seat).exclude(item__purpose=Purpose.PRACTICE),
        suitable(seat).filter(open_places__gt=0),
    )
    has_places = Exists(with_places.filter(pk=OuterRef("item")))
    counts = own.aggregate(
        done=Count("newest"),
        held=Count("leased_until"),
        had=Count("pk", filter=Q(has_places)),
        could_retake=Count("pk", filter=Q(has_places, state=State.LAPSED)),
    )
    fresh = with_places.count() - counts["had"]
    if seat.round.batch_size:
        fresh = min(fresh, seat.round.batch_size - seat.dealt)
    return {"done": counts["done"], "left": fresh + counts["held"] + counts["could_retake"]}
