from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from slangq.accounts import audit
from slangq.accounts.models import Collection, Invitation, User
from slangq.accounts.roles import grant_role
from slangq.errors import InputError

DEFAULT_LIFETIME = timedelta(days=7)
CLOSED = "This invitation has ended or all its places are taken. Ask whoever sent it for a new one."


@transaction.atomic
def invite(
    collection: Collection, role: str, *, by: User, places: int = 1, ends_at: datetime | None = None
) -> Invitation:
    ends_at = ends_at or timezone.now() + DEFAULT_LIFETIME
    if ends_at <= timezone.now():
        raise InputError("The invitation’s end date has already passed.")
    invitation = Invitation.objects.create(collection=collection, role=role, places=places, ends_at=ends_at)
    audit.record(by, collection, "invitation.created", role, f"places: {places}, until {ends_at:%Y-%m-%d}")
    return invitation


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    # Conditional, so that two people cannot both take the last place.
    still_open = Invitation.objects.filter(
        pk=invitation.pk, ends_at__gt=timezone.now(), taken__lt=F("places")
    )
    if not still_open.update(taken=F("taken") + 1):
        raise InputError(CLOSED)
    grant_role(user, invitation.collection, invitation.role, by=user)


@transaction.atomic
def end(invitation: Invitation, *, by: User) -> None:
    invitation.ends_at = timezone.now()
    invitation.save(update_fields=["ends_at"])
    audit.record(by, invitation.collection, "invitation.ended", invitation.role)
