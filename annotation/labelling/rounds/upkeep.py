"""Pausing, closing, renaming and deleting a round."""

import time

from django.db import transaction

from annotation.labelling.queue import slots
from annotation.labelling.rounds.filling import ITEMS_PER_TRANSACTION, REST_SECONDS
from annotation.models.labelling import Assignment, Item, Round
from slangq.accounts import audit
from slangq.accounts.archives import refuse_if_archived
from slangq.accounts.models import Invitation, User
from slangq.db.bulk import batched, delete_unreferenced, widen_cache
from slangq.errors import InputError
from slangq.jobs.control import stop
from slangq.jobs.models import JobStatus
from slangq.tables.rows import as_text

STATUSES = [Round.Status.OPEN, Round.Status.PAUSED, Round.Status.CLOSED]
LONGEST_NAME = 100


def require_filled(round: Round) -> None:
    if round.status == Round.Status.OPENING:
        raise InputError(f"“{round}” is still being opened. Wait for its job, or delete it.")


@transaction.atomic
def set_status(round: Round, status: str) -> None:
    if status not in STATUSES:
        raise InputError(f"A round’s status is one of: {', '.join(STATUSES)}.")
    if round.kind == Round.Kind.IMPORTED:
        raise InputError("Imported labels have no queue to open or close.")
    refuse_if_archived(round.collection)
    require_filled(round)
    round.status = status
    if status == Round.Status.OPEN:
        round.follows_guidelines = False
    round.save(update_fields=["status", "follows_guidelines"])
    if status == Round.Status.CLOSED:
        slots.end_leases(Assignment.objects.filter(item__round=round))


def rename(round: Round, name: str) -> None:
    if round.kind == Round.Kind.IMPORTED:
        raise InputError("An imported round keeps its name, by which a later file finds it.")
    if not 1 <= len(name := as_text(name)) <= LONGEST_NAME:
        raise InputError(f"A round’s name has from 1 to {LONGEST_NAME} characters.")
    refuse_if_archived(round.collection)
    round.name = name
    round.save(update_fields=["name"])


def is_empty(round: Round) -> bool:
    """Whether nobody has answered, skipped or flagged anything in it."""
    return not Assignment.objects.filter(item__round=round).exclude(newest=None).exists()


def delete_round(round: Round, *, by: User) -> None:
    """Rounds that one job is still filling go together."""
    refuse_if_archived(round.collection)
    doomed = [round]
    if round.status == Round.Status.OPENING and round.job:
        stop(round.job, JobStatus.CANCELLED)
        doomed = list(round.job.rounds.all())
    for each in doomed:
        shut_if_empty(each)
        while batch := list(each.items.values_list("pk", flat=True)[:ITEMS_PER_TRANSACTION]):
            delete_items(batch)
            if len(batch) == ITEMS_PER_TRANSACTION:
                time.sleep(REST_SECONDS)
        with transaction.atomic():
            audit.record(by, each.collection, "round.deleted", each)
            each.delete()


@transaction.atomic
def delete_items(ids: list[int]) -> None:
    widen_cache()
    for batch in batched(ids):
        Assignment.objects.filter(item__in=batch).delete()
        delete_unreferenced(Item, batch)


@transaction.atomic
def shut_if_empty(round: Round) -> None:
    """After this nobody can answer in the round, so its items can go a batch at a time."""
    slots.lock_round(round)
    # Waits for any answer that is being saved, as a first answer does not lock the round.
    list(Assignment.objects.select_for_update(of=["self"]).filter(item__round=round).values("pk"))
    if not is_empty(round):
        raise InputError(f"People have answered in “{round}”, so it cannot be deleted. Close it instead.")
    Round.objects.filter(pk=round.pk).update(status=Round.Status.CLOSED, is_open_to_all=False, repeats=None)
    Assignment.objects.filter(item__round=round).delete()
    Invitation.objects.filter(call__round=round).delete()
    round.participants.all().delete()
