"""An item has as many slots as its round's overlap. Every change to them goes through here.

A lease or a label holds a slot. Callers hold the round's lock, which orders all changes to its slots.
"""

from collections.abc import Sequence

from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.models.labelling import Assignment, Item, Participant, Purpose, Round, State
from slangq.db.sql import fetch_joined

HOLDS_A_SLOT = (State.LEASED, State.ANSWERED)


def lock_round(round: Round) -> None:
    Round.objects.select_for_update(no_key=True).filter(pk=round.pk).values_list("pk").get()


def assignments_with_items(participant: Participant, condition: str, *parameters: int) -> list[Assignment]:
    """Those of the person's assignments in the round that meet an SQL condition, oldest first."""
    query = f"""FROM annotation_assignment assignment
        JOIN annotation_item item ON item.id = assignment.item_id
        WHERE assignment.annotator_id = %s AND {condition}"""
    found = []
    for assignment, item in fetch_joined((Assignment, Item), query, participant.annotator_id, *parameters):
        assignment.item = item
        if item.round_id == participant.round_id:
            found.append(assignment)
    return sorted(found, key=lambda assignment: assignment.pk)


def take_slots(item_ids: Sequence[int]) -> int:
    return Item.objects.filter(pk__in=item_ids, open_slots__gt=0).update(open_slots=F("open_slots") - 1)


def give_back_slot(item_id: int) -> None:
    """Practice and gold items go to everyone, and so have no slots."""
    Item.objects.filter(pk=item_id, purpose=Purpose.WORK).update(open_slots=F("open_slots") + 1)


def end_leases(assignments: QuerySet[Assignment]) -> int:
    ended = 0
    for pk, item_id in assignments.filter(leased_until__isnull=False).values_list("pk", "item"):
        # Conditional, as the answer may be arriving this very moment.
        if Assignment.objects.filter(pk=pk, state=State.LEASED).update(state=State.LAPSED, leased_until=None):
            give_back_slot(item_id)
            ended += 1
    return ended


def end_overdue_leases(round: Round) -> int:
    overdue = Assignment.objects.filter(leased_until__lt=timezone.now())
    return end_leases(Assignment.objects.filter(item__round=round, pk__in=overdue.values("pk")))
