"""A volunteer's way in and way back."""

import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.labelling import groups
from annotation.labelling.outcomes import require_distinct_codes
from annotation.labelling.queue.annotators import annotator_for
from annotation.labelling.rounds.upkeep import require_filled
from annotation.labelling.wordings import current_wording
from annotation.models.labelling import Answer, Participant, Recruitment, Round
from annotation.models.people import Annotator, VersionedText
from slangq.accounts import invitations
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, Role, User, new_token
from slangq.errors import InputError

COLOURS = "amber azure cedar coral dusky fern hazel indigo jade lilac maple olive pearl russet sage teal"
CREATURES = (
    "badger curlew dolphin finch gecko heron ibis lark marten newt oriole plover quail robin tern wren"
)


@transaction.atomic
def open_recruitment(
    round: Round,
    *,
    by: User,
    places: int,
    ends_at: datetime,
    descriptions: Sequence[str] = (),
    **details: Any,
) -> Recruitment:
    """`descriptions` are added to the groups that the collection offers."""
    if round.kind != Round.Kind.CROWD:
        raise InputError("Volunteers can only be invited to a crowd round. Open one under Rounds first.")
    require_filled(round)
    require_distinct_codes(Recruitment(**details))
    groups.offer(round.collection, descriptions)
    invitation = invitations.invite(round.collection, Role.VOLUNTEER, by=by, places=places, ends_at=ends_at)
    return Recruitment.objects.create(invitation=invitation, round=round, **details)


def pseudonym() -> str:
    while True:
        colour, creature = secrets.choice(COLOURS.split()), secrets.choice(CREATURES.split())
        name = f"{colour}-{creature}-{secrets.randbelow(9000) + 1000}"
        if not User.objects.filter(username__iexact=name).exists():
            return name


@transaction.atomic
def join(
    call: Recruitment,
    consent_version: int,
    *,
    sees_sensitive: bool = False,
    self_description: Sequence[str] | None = None,
    is_open: bool = False,
    returning: Annotator | None = None,
    prolific_hash: str = "",
) -> Annotator:
    """Add a volunteer who consents, under a new pseudonym unless they are `returning` or known by ID."""
    # Of two browsers that join under one ID at once, the second waits here and so finds the first.
    collection = lock_collection(call.round.collection)
    returning = returning or from_prolific(collection, prolific_hash)
    consent = current_wording(collection, VersionedText.Kind.CONSENT)
    if consent_version != consent.version:
        raise InputError(_("The consent text has changed since you opened this page. Please read it again."))
    user = returning.user if returning and returning.user else User.objects.create_user(pseudonym())
    if not returning or returning.call != call:
        invitations.accept(call.invitation, user)
    volunteer = annotator_for(user, collection)
    volunteer.call, volunteer.consent, volunteer.consented_on = call, consent, timezone.localdate()
    volunteer.warning_seen = current_wording(collection, VersionedText.Kind.WARNING)
    volunteer.sees_sensitive = sees_sensitive
    volunteer.return_token = volunteer.return_token or new_token()
    volunteer.prolific_hash = volunteer.prolific_hash or prolific_hash
    volunteer.save()
    if self_description is not None:
        groups.describe(volunteer, self_description, is_open=is_open)
    Participant.objects.get_or_create(round=call.round, annotator=volunteer)
    return volunteer


def from_prolific(collection: Collection, prolific_hash: str) -> Annotator | None:
    """The volunteer who has joined under this ID before."""
    found = collection.annotators.filter(prolific_hash=prolific_hash).first() if prolific_hash else None
    if found and not opens_by_link(found):
        raise InputError(_("You have joined before, and that account has to sign in with its password."))
    return found


def way_back(volunteer: Annotator) -> str:
    """A private link that signs the volunteer in, as often as they like."""
    return settings.SITE_URL + reverse("volunteers:return", args=[volunteer.return_token])


def returning_volunteer(token: str) -> Annotator:
    found = Annotator.objects.filter(return_token=token).first()
    if not found or not opens_by_link(found):
        raise InputError(
            _("This link does not lead to a volunteer. It may be incomplete, or its data was deleted.")
        )
    return found


def opens_by_link(volunteer: Annotator) -> bool:
    """A link works only for an account that is nothing but a volunteer."""
    return bool(volunteer.user and volunteer.user.is_active and is_only_a_volunteer(volunteer.user))


def is_only_a_volunteer(user: User) -> bool:
    has_more = user.is_superuser or user.has_usable_password() or user.access_requests.exists()
    return not has_more and not user.memberships.exclude(role=Role.VOLUNTEER).exists()


def data_of(volunteer: Annotator) -> dict[str, Any]:
    """All that is stored about the volunteer. The sentences are other people's, so they are not included."""
    answers = Answer.objects.filter(assignment__annotator=volunteer).select_related("assignment__item__round")
    said = groups.description_of(volunteer)
    return {
        "pseudonym": volunteer.name,
        "collection": volunteer.collection.name,
        "consent": volunteer.consent and {"on": volunteer.consented_on, "text": volunteer.consent.text},
        "self_description": said.groups if said else [],
        "self_description_is": said and said.source,
        "keyed_hash_of_prolific_id": volunteer.prolific_hash or None,
        "outcomes": list(volunteer.participants.values("round__name", "practice_percent", "outcome")),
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
