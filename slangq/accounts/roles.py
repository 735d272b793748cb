"""Who holds which role where. The site administrator is a curator of every collection."""

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404

from slangq.accounts import audit
from slangq.accounts.models import Collection, Membership, Role, User
from slangq.db.sql import fetch
from slangq.errors import InputError

Visitor = User | AnonymousUser

TEAM = (Role.CURATOR, Role.ANNOTATOR, Role.RESEARCHER)


def collections_for(user: Visitor, *roles: Role) -> QuerySet[Collection]:
    """The collections where the user holds one of `roles`, or any role if none is named."""
    if not isinstance(user, User):
        return Collection.objects.none()
    if user.is_superuser:
        return Collection.objects.all()
    held = Membership.objects.filter(user=user, role__in=roles or Role.values)
    return Collection.objects.filter(pk__in=held.values("collection"))


def roles_in(user: Visitor, collection: Collection) -> set[str]:
    if not isinstance(user, User):
        return set()
    query = "SELECT role FROM accounts_membership WHERE user_id = %s AND collection_id = %s"
    held = {role for (role,) in fetch(query, user.pk, collection.pk)}
    return held | {Role.CURATOR} if user.is_superuser else held


def collection_for(user: Visitor, slug: str, *roles: Role) -> Collection:
    """To an outsider a collection does not exist; a member without one of `roles` is refused."""
    collection = Collection.objects.filter(slug=slug).first()
    held = roles_in(user, collection) if collection else set()
    if not collection or not held:
        raise Http404("No such collection.")
    if roles and held.isdisjoint(roles):
        raise PermissionDenied(f"This is for the collection’s {' and '.join(f'{r}s' for r in roles)}.")
    return collection


def require_administrator(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("This is for the site administrator.")


def members(collection: Collection, *roles: Role) -> QuerySet[User]:
    """Those who hold one of `roles`. An account that is switched off does not count."""
    held = collection.memberships.filter(role__in=roles)
    return User.objects.filter(pk__in=held.values("user"), is_active=True).order_by("username")


def administrators() -> QuerySet[User]:
    return User.objects.filter(is_superuser=True, is_active=True).order_by("username")


def in_charge_of(collection: Collection) -> QuerySet[User]:
    """Whom to tell of what needs a decision: the curators or, where there are none, the administrators."""
    return members(collection, Role.CURATOR) or administrators()


def account_named(username: str, *, even_if_off: bool = False) -> User:
    try:
        account = User.objects.people().get(pk=User.objects.get_by_natural_key(username.strip()).pk)
    except User.DoesNotExist:
        raise InputError(
            f"There is no account called “{username}”. Check its spelling, or invite them."
        ) from None
    if not account.is_active and not even_if_off:
        raise InputError(
            f"The account “{username}” is switched off. The site administrator can switch it on."
        )
    return account


@transaction.atomic
def grant_role(user: User, collection: Collection, role: str, *, by: User) -> Membership:
    membership, is_new = Membership.objects.get_or_create(user=user, collection=collection, role=role)
    if is_new:
        audit.record(by, collection, "role.granted", user.username, role)
    return membership
