"""A volunteer's way in, way back and way out."""

import secrets
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotation.labelling import dealing, places
from annotation.labelling.annotators import annotator_for
from annotation.labelling.wordings import current_wording
from annotation.models.labelling import Answer, Call, Purpose, Round, Seat, State
from annotation.models.people import Annotator, Wording
from annotation.releases.takedowns import erase_votes
from annotation.rules.consensus import YES
from slangq.accounts import audit, invitations
from slangq.accounts.models import Role, User, new_token
from slangq.errors import InputError

SMALLEST_GROUP = 5
LEFT = "A volunteer who left"
COLOURS = "amber azure cedar coral dusky fern hazel indigo jade lilac maple olive pearl russet sage teal"
CREATURES = (
    "badger curlew dolphin finch gecko heron ibis lark marten newt oriole plover quail robin tern wren"
)


@transaction.atomic
def open_call(round: Round, *, by: User, places: int, ends_at: datetime, **details: Any) -> Call:
    if round.kind != Round.Kind.CROWD:
        raise InputError("Volunteers can only be invited to a crowd round.")
    invitation = invitations.invite(round.collection, Role.VOLUNTEER, by=by, places=places, ends_at=ends_at)
    return Call.objects.create(invitation=invitation, round=round, **details)


def pseudonym() -> str:
    while True:
        colour, creature = secrets.choice(COLOURS.split()), secrets.choice(CREATURES.split())
        name = f"{colour}-{creature}-{secrets.randbelow(9000) + 1000}"
        if not User.objects.filter(username__iexact=name).exists():
            return name


@transaction.atomic
def join(
    call: Call,
    consent_version: int,
    *,
    sees_sensitive: bool = False,
    self_description: Sequence[str] = (),
    returning: Annotator | None = None,
) -> Annotator:
    """Seat a volunteer who consents, under a new pseudonym unless they are `returning`."""
    collection = call.round.collection
    consent = current_wording(collection, Wording.Kind.CONSENT)
    if consent_version != consent.version:
        raise InputError("The consent text has changed since you opened this page. Please read it again.")
    user = returning.user if returning and returning.user else User.objects.create_user(pseudonym())
    if not returning or returning.call != call:
        invitations.accept(call.invitation, user)
    volunteer = annotator_for(user, collection)
    volunteer.call, volunteer.consent, volunteer.consented_on = call, consent, timezone.localdate()
    volunteer.warning_seen = current_wording(collection, Wording.Kind.WARNING)
    volunteer.sees_sensitive, volunteer.self_description = sees_sensitive, list(self_description)
    volunteer.return_token = volunteer.return_token or new_token()
    volunteer.save()
    Seat.objects.get_or_create(round=call.round, annotator=volunteer)
    return volunteer


def has_finished(volunteer: Annotator) -> bool:
    """Whether the volunteer has done all that their call had for them, and so earned its code."""
    seat = volunteer.call and Seat.objects.filter(round=volunteer.call.round, annotator=volunteer).first()
    if not seat:
        return False
    failed_practice = (
        seat.practice_percent is not None and seat.practice_percent < seat.round.qualifying_percent
    )
    standing = dealing.standing(seat)
    return (
        failed_practice
        or not standing["left"]
        or (standing["done"] > 0 and seat.round.status == Round.Status.CLOSED)
    )


def forget_description(volunteer: Annotator) -> None:
    volunteer.self_description = []
    volunteer.save(update_fields=["self_description"])


def way_back(volunteer: Annotator) -> str:
    """A private link that signs the volunteer in, as often as they like."""
    return settings.SITE_URL + reverse("volunteers:return", args=[volunteer.return_token])


def returning_volunteer(token: str) -> Annotator:
    """The link works only for an account that is nothing but a volunteer."""
    found = Annotator.objects.filter(return_token=token, user__is_active=True).first()
    if not found or not found.user or not is_only_a_volunteer(found.user):
        raise InputError(
            "This link does not lead to a volunteer. It may be incomplete, or its data was deleted."
        )
    return found


def is_only_a_volunteer(user: User) -> bool:
    has_more = user.is_superuser or user.has_usable_password() or user.access_requests.exists()
    return not has_more and not user.memberships.exclude(role=Role.VOLUNTEER).exists()


def data_of(volunteer: Annotator) -> dict[str, Any]:
    """All that is stored about the volunteer. The sentences are other people's, so they are not included."""
    answers = Answer.objects.filter(assignment__annotator=volunteer).select_related("assignment__item__round")
    return {
        "pseudonym": volunteer.name,
        "collection": volunteer.collection.name,
        "consent": volunteer.consent and {"on": volunteer.consented_on, "text": volunteer.consent.text},
        "self_description": volunteer.self_description,
        "opted_in_to_sensitive_items": volunteer.sees_sensitive,
        "avoided": [str(each) for each in [*volunteer.avoided_terms.all(), *volunteer.avoided_tags.all()]],
        "suggestions": list(volunteer.suggestions.values("term", "definition", "status")),
        "answers": [
            {
                "round": answer.assignment.item.round.name,
                "item": answer.assignment_id,
                "state": answer.state,
                "values": answer.values,
                "comment": answer.comment,
                "seconds": answer.assignment.seconds,
                "at": answer.at,
            }
            for answer in answers
        ],
    }


@transaction.atomic
def leave(volunteer: Annotator) -> None:
    """Delete the volunteer with every answer, in releases too. Their places go to others."""
    if not volunteer.is_volunteer:
        raise InputError("Only a volunteer’s answers can be deleted this way. Ask a curator.")
    for round in Round.objects.filter(seats__annotator=volunteer):
        places.lock_round(round)
    for item in volunteer.assignments.filter(state__in=places.HOLDS_A_PLACE).values_list("item", flat=True):
        places.give_back_place(item)
    keep_warnings(volunteer)
    erase_votes(volunteer)
    collection, user = volunteer.collection, volunteer.user
    volunteer.delete()
    if user:
        audit.record(user, collection, "volunteer.left", user.username)
        user.memberships.filter(collection=collection, role=Role.VOLUNTEER).delete()
        if is_only_a_volunteer(user) and not user.memberships.exists():
            user.delete()


def keep_warnings(volunteer: Annotator) -> None:
    """A "harmful" or a flag must not vanish with whoever gave it. It stays, with no name and as no vote."""
    warnings = volunteer.assignments.filter(
        (Q(values__harm=YES) & ~Q(item__purpose=Purpose.PRACTICE)) | Q(state=State.FLAGGED)
    )
    for item, state, answer in warnings.values_list("item", "state", "newest"):
        nobody, _ = volunteer.collection.annotators.get_or_create(name=LEFT, defaults={"is_volunteer": True})
        kept, _ = nobody.assignments.get_or_create(item_id=item)
        if state != State.FLAGGED:
            kept.values = {"harm": YES}
        kept.state = State.LATE if kept.values else State.FLAGGED
        kept.newest = max(answer or 0, kept.newest or 0)  # which tells whether a verdict has seen it
        kept.save()


def described_groups(round: Round) -> dict[str, int]:
    """How the round's volunteers describe themselves.

    A small group could point at a person, so it is left out.
    """
    said = Annotator.objects.filter(seats__round=round).values_list("self_description", flat=True)
    counts = Counter(word for words in said for word in words)
    return {word: count for word, count in counts.most_common() if count >= SMALLEST_GROUP}
