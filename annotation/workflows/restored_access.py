"""A backup may be older than the end of a role, a grant, a token, an invitation or a clearance.

Only accounts and collections that the site still had are compared, so one that was deleted by mistake comes
back whole.
"""

from collections.abc import Callable, Iterator
from datetime import UTC, date
from functools import partial
from typing import Any, TypedDict

from django.db import transaction
from django.forms import model_to_dict
from django.utils import timezone

from annotation.models.access import AccessDecision, AccessRequest
from annotation.releases import ledger
from slangq.accounts import audit
from slangq.accounts.credentials import command_line_user
from slangq.accounts.models import (
    ApiToken,
    AuditEntry,
    Authenticator,
    Collection,
    Invitation,
    Membership,
    User,
)
from slangq.backup.carried_over import CarriedOver
from slangq.inference.models import Clearance


class WaysIn(TypedDict):
    password: str  # hashed
    email: str  # to which a password reset goes
    authenticator: dict[str, Any] | None


class Access(TypedDict):
    log: list[float]  # when each entry of the audit log was made
    holders: list[str]  # accounts and collections
    rights: list[str]
    ways_in: dict[str, WaysIn]
    grants: dict[str, str]  # the last day of each


# Whose it is, what it is, and how to end it.
type Right = tuple[tuple[User | Collection, ...], str, Callable[[], object]]


def name_of(holder: User | Collection) -> str:
    """The same in every backup, whatever has been renamed."""
    if isinstance(holder, Collection):
        return ledger.name_of(holder)
    return f"{holder.pk} {holder.date_joined.astimezone(UTC).isoformat()}"


def key_of(holders: tuple[User | Collection, ...], what: str) -> str:
    return " ".join([*map(name_of, holders), what])


def grant_key(grant: AccessRequest) -> str:
    return key_of((grant.applicant, grant.release.collection), f"grant {grant.release.version}")


def grants() -> list[AccessRequest]:
    granted = AccessRequest.objects.exclude(granted_until=None)
    return list(granted.select_related("applicant", "release__collection").defer("release__facts"))


def revoke(grant: AccessRequest) -> None:
    revoked, note = AccessRequest.Status.REVOKED, "It had ended before a backup was restored."
    AccessRequest.objects.filter(pk=grant.pk).update(status=revoked, granted_until=None)
    AccessDecision.objects.create(
        request=grant, application=grant.approved_application, status=revoked, note=note, at=timezone.now()
    )


def rights() -> Iterator[Right]:
    for user in User.objects.all():
        for flag in ("is_active", "is_superuser"):
            if getattr(user, flag):
                yield (user,), flag, partial(User.objects.filter(pk=user.pk).update, **{flag: False})
    for member in Membership.objects.select_related("user", "collection"):
        yield (member.user, member.collection), member.role, member.delete
    for token in ApiToken.objects.select_related("user"):
        yield (token.user,), f"token {token.digest}", token.delete
    for invitation in Invitation.objects.filter(ends_at__gt=timezone.now()).select_related("collection"):
        end = partial(Invitation.objects.filter(pk=invitation.pk).update, ends_at=timezone.now())
        yield (invitation.collection,), f"invitation {invitation.pk}", end
    for clearance in Clearance.objects.select_related("collection"):
        yield (clearance.collection,), f"clearance {clearance.profile_id} {clearance.tier}", clearance.delete
    for grant in grants():
        holders = (grant.applicant, grant.release.collection)
        yield holders, f"grant {grant.release.version}", partial(revoke, grant)


def ways_into(user: User) -> WaysIn:
    app = getattr(user, "authenticator", None)
    codes = model_to_dict(app, ["secret", "last_period", "spare_digests"]) if app else None
    return {"password": user.password, "email": user.email, "authenticator": codes}


def set_ways_into(user: User, ways: WaysIn) -> None:
    User.objects.filter(pk=user.pk).update(password=ways["password"], email=ways["email"])
    Authenticator.objects.filter(user=user).delete()
    if codes := ways["authenticator"]:
        Authenticator.objects.create(user=user, **codes)


def note_access() -> Access:
    users = list(User.objects.select_related("authenticator"))
    return {
        "log": [at.timestamp() for at in AuditEntry.objects.values_list("at", flat=True)],
        "holders": [*map(name_of, users), *map(name_of, Collection.objects.all())],
        "rights": [key_of(holders, what) for holders, what, _ in rights()],
        "ways_in": {name_of(user): ways_into(user) for user in users},
        "grants": {grant_key(grant): str(grant.granted_until) for grant in grants()},
    }


@transaction.atomic
def end_access_again(noted: Access) -> int:
    last_entry = AuditEntry.objects.first()
    if not last_entry or last_entry.at.timestamp() not in noted["log"]:
        return 0  # The backup is not from this site's past, so what the site lacked may be newer, not ended.
    known, held = set(noted["holders"]), set(noted["rights"])
    ended = [
        end
        for holders, what, end in rights()
        if known.issuperset(map(name_of, holders)) and key_of(holders, what) not in held
    ]
    for end in ended:
        end()
    for grant in grants():
        if last_day := noted["grants"].get(grant_key(grant)):
            shortened = date.fromisoformat(last_day)
            AccessRequest.objects.filter(pk=grant.pk, granted_until__gt=shortened).update(
                granted_until=shortened
            )
    for user in User.objects.select_related("authenticator"):
        if (ways := noted["ways_in"].get(name_of(user))) and ways != ways_into(user):
            set_ways_into(user, ways)
    if ended:
        audit.record(command_line_user(), None, "restore.access-ended", f"{len(ended)} rights")
    return len(ended)


CARRIED_OVER = [CarriedOver("access_ended_again", note_access, end_access_again)]
