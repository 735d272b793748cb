"""An archived collection can be read, and its duties to people go on, but its data no longer changes."""

from django.http import HttpRequest
from django.utils.translation import gettext as _

from slangq.accounts.models import Collection
from slangq.errors import InputError

# How the names start of the routes that may still write. Any other route of the collection only reads.
STILL_OPEN = (
    # Bringing it back, or deleting it
    *("collection-archive", "collection-unarchive", "collection-delete"),
    *("api:collection-archive", "api:collection-unarchive", "api:collection-delete"),
    # Its team
    *("accounts:", "api:member-", "api:invitation-"),
    # Keeping text from harming anyone
    *("releases:take", "releases:close-request", "api:takedown"),
    *("releases:grant-request", "releases:withdraw", "api:release-withdraw"),
    *("labelling:adjudicate", "labelling:dismiss-flag", "api:adjudication-"),
    *("lexicon:edit-source", "api:source-detail"),
    # Lending it, and testing models on it
    *("access:", "profiles:", "api:clearance-", "evaluation:", "api:collection-study-", "api:leaderboard-"),
    # A volunteer's own data
    *("volunteers:own", "volunteers:leave", "api:me-"),
)


def refuse_if_archived(collection: Collection) -> None:
    if collection.archived_at:
        raise InputError(
            _(
                "%(collection)s is archived, so its data cannot change. A curator can bring it back under "
                "Settings, or with `slangq collection unarchive %(slug)s`."
            )
            % {"collection": collection, "slug": collection.slug}
        )


def check_route(collection: Collection, request: HttpRequest) -> None:
    route = request.resolver_match.view_name if request.resolver_match else ""
    if request.method not in ("GET", "HEAD", "OPTIONS") and not route.startswith(STILL_OPEN):
        refuse_if_archived(collection)


def check_job(collection: Collection, kind: str) -> None:
    """Before a stopped job carries on. Testing models changes none of the collection's data."""
    if not kind.startswith("evaluation."):
        refuse_if_archived(collection)
