"""Keeping an item's slots for the groups whose labels its round asks for.

A kept slot that gets filled shows the group of whoever was at work, so only groups that curators may know
count here. Even so, `consensus/ballots.py` keeps the labels' authors unnamed.
"""

from functools import reduce
from operator import add, or_

from django.db.models import Count, F, OuterRef, Q, Subquery, Value
from django.db.models.functions import Coalesce, Greatest
from django.db.models.lookups import GreaterThan

from annotation.labelling.groups import groups_in, known_members
from annotation.labelling.queue.slots import HOLDS_A_SLOT
from annotation.models.labelling import Assignment, Round
from slangq.errors import InputError


def has_slot_for(round: Round, annotator_id: int) -> Q:
    """A condition on items: one of the person's groups is still due, or a slot is kept for no group."""
    is_open = Q(open_slots__gt=0)
    if not round.groups:
        return is_open
    members = known_members(round.collection)
    due = {name: labels_due(round, members[name]) for name in round.groups}
    is_spare = Q(GreaterThan(F("open_slots"), reduce(add, due.values())))
    own = [Q(GreaterThan(due[name], 0)) for name in round.groups if annotator_id in members[name]]
    return is_open & reduce(or_, own, is_spare)


def labels_due(round: Round, members: set[int]) -> Greatest | Value:
    if not members:
        return Value(round.per_group)
    held = Assignment.objects.filter(item=OuterRef("pk"), state__in=HOLDS_A_SLOT, annotator__in=members)
    count = Subquery(held.values("item").annotate(count=Count("*")).values("count"))
    return Greatest(Value(round.per_group) - Coalesce(count, 0), 0)


def require_room_for_groups(round: Round) -> None:
    if not round.groups:
        return
    known = groups_in(round.collection)
    if unknown := [name for name in round.groups if name not in (*known.offered, *known.imported)]:
        raise InputError(f"There is no group called “{unknown[0][:200]}”. Offer it on the Groups page first.")
    if (needed := len(round.groups) * round.per_group) > round.overlap:
        raise InputError(f"These groups need {needed} labels an item. Raise the overlap to {needed}.")
