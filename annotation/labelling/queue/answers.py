"""Storing what a person says about an item that was dealt to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from django.db import connection, transaction
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.labelling.changes import labels_changed
from annotation.labelling.questionnaires.base import Values, checked, questionnaire_of
from annotation.labelling.queue import slots
from annotation.labelling.queue.quotas import has_slot_for
from annotation.models.labelling import Assignment, Item, Participant, Purpose, Round, State
from annotation.rules.consensus import is_slang
from slangq.db.bulk import as_json
from slangq.db.sql import fetch
from slangq.errors import InputError
from slangq.tables.rows import as_text

LONGEST_COMMENT = 2000
LONGEST_SECONDS = 3600
ACTIONS = {"answer": State.ANSWERED, "skip": State.SKIPPED, "flag": State.FLAGGED}


@dataclass(frozen=True)
class Submission:
    assignment: int
    action: Literal["answer", "skip", "flag"] = "answer"
    values: Mapping[str, str] = field(default_factory=dict)
    comment: str = ""
    seconds: float | None = None
    given_at: Annotated[datetime, msgspec.Meta(tz=True)] | None = None  # by default, now


def submit(participant: Participant, submission: Submission) -> Assignment:
    """Commit the submission. Sending it again changes nothing, and a lease that has ended is no obstacle."""
    assignment = own_assignment(participant, submission.assignment)
    state, comment = ACTIONS[submission.action], as_text(submission.comment)
    if len(comment) > LONGEST_COMMENT:
        raise InputError(
            _("A comment can have up to %(count)s characters.") % {"count": f"{LONGEST_COMMENT:,}"}
        )
    values: Values = {}
    if state == State.ANSWERED:
        questions = questionnaire_of(participant.round).questions_about(
            participant.round, assignment.item.subject
        )
        values = checked(questions, submission.values, comment)
    seconds = None if submission.seconds is None else min(max(submission.seconds, 0), LONGEST_SECONDS)
    now = timezone.now()
    given_at = min(max(submission.given_at or now, participant.round.created_at), now)
    change = AnswerWriter(participant.round, state, values, comment, seconds, given_at)
    if not change.store_first_answer(assignment):
        assignment = change.store(assignment.pk)
    return assignment


def own_assignment(participant: Participant, pk: int) -> Assignment:
    found = slots.assignments_with_items(participant, "assignment.id = %s", pk)
    if not found:
        raise Http404(_("This item was not dealt to you, or has been withdrawn."))
    return found[0]


def sense_id(values: Mapping[str, str]) -> int | None:
    return int(values["sense"]) if is_slang(values.get("sense", "")) else None


@dataclass(frozen=True)
class AnswerWriter:
    round: Round
    state: State
    values: Values
    comment: str
    seconds: float | None
    given_at: datetime

    def store_first_answer(self, assignment: Assignment) -> bool:
        """The usual case: a lease becomes a label. No slot is taken or freed, so the round is not locked."""
        if (assignment.state, self.state) != (State.LEASED, State.ANSWERED):
            return False
        with transaction.atomic():
            if not self.write(assignment, State.ANSWERED):
                transaction.set_rollback(True)  # the lease ended, or a repeat of this request came first
                return False
        return True

    @transaction.atomic
    def store(self, assignment_id: int) -> Assignment:
        slots.lock_round(self.round)
        locked = Assignment.objects.select_for_update(no_key=True, of=["self"])
        assignment = locked.select_related("item").get(pk=assignment_id)
        item, was = assignment.item, assignment.state
        said = State.ANSWERED if was == State.LATE else was
        if (said, assignment.values, assignment.comment) == (self.state, self.values, self.comment):
            return assignment
        if assignment.answers.filter(at__gt=self.given_at).exists():
            raise InputError(_("You have answered this item again since, and the newer answer stands."))
        if assignment.newest and item.purpose == Purpose.PRACTICE:
            raise InputError(_("A practice answer cannot be changed once its feedback has been shown."))
        if assignment.newest and self.round.status == Round.Status.CLOSED:
            raise InputError(_("This round is closed, so its answers can no longer be changed."))

        state = self.state
        if state != State.ANSWERED and was in slots.HOLDS_A_SLOT:
            slots.give_back_slot(item.pk)
        elif state == State.ANSWERED and was not in slots.HOLDS_A_SLOT and item.purpose == Purpose.WORK:
            is_free = Item.objects.filter(
                has_slot_for(self.round, assignment.annotator_id), pk=item.pk
            ).exists()
            state = State.ANSWERED if is_free and slots.take_slots([item.pk]) else State.LATE
        self.write(assignment, state)
        return assignment

    def write(self, assignment: Assignment, state: State) -> bool:
        """Append the answer and make it the label, provided that the assignment is still as it was read."""
        item, was = assignment.item, assignment.state
        usage = item.usage_id
        said = (state, as_json(self.values), self.comment)
        [(newest,)] = fetch(
            """INSERT INTO annotation_answer (state, "values", comment, assignment_id, sense_id, at)
            VALUES (%s, %s, %s, %s, %s, %s) RETURNING id""",
            *said,
            assignment.pk,
            sense_id(self.values) if usage else None,
            connection.ops.adapt_datetimefield_value(self.given_at),
        )
        seconds = assignment.seconds or self.seconds
        if not fetch(
            """UPDATE annotation_assignment
            SET state = %s, "values" = %s, comment = %s, newest = %s, seconds = %s, leased_until = NULL
            WHERE id = %s AND state = %s RETURNING id""",
            *said,
            newest,
            seconds,
            assignment.pk,
            was,
        ):
            return False
        vars(assignment).update(
            state=state,
            values=self.values,
            comment=self.comment,
            newest=newest,
            seconds=seconds,
            leased_until=None,
        )
        if State.FLAGGED in (was, state):
            is_flagged = item.assignments.filter(state=State.FLAGGED).exists()
            Item.objects.filter(pk=item.pk).update(is_flagged=is_flagged)
        if usage:
            labels_changed(self.round.collection, [usage])
        return True
