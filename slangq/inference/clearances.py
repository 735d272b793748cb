"""Sending text to a model is a disclosure. This module says which text may go to which model."""

from django.db import transaction

from slangq.accounts import audit
from slangq.accounts.models import Collection, Role, User
from slangq.accounts.roles import collection_for
from slangq.errors import InputError
from slangq.inference.models import Clearance, Profile
from slangq.tiers import Tier


def may_receive(profile: Profile, collection: Collection | None, tier: str) -> bool:
    """Text from a file belongs to no collection, so nobody can clear a profile for it."""
    if tier == Tier.PUBLIC or not profile.is_remote:
        return True
    covering = [each for each in Tier if each.strictness >= Tier(tier).strictness]
    return profile.clearances.filter(collection=collection, tier__in=covering).exists()


def require_clearance(profile: Profile, collection: Collection | None, tier: str) -> None:
    if may_receive(profile, collection, tier):
        return
    remedy = (
        f"A curator of {collection} can clear it on the collection’s Models page, or with "
        f"`slangq profile clear {profile} --collection {collection.slug} --tier {tier}`."
        if collection
        else "If the file is public, say so; otherwise use a local model or the lab’s own server."
    )
    raise InputError(f"{profile} is a remote model, and may not receive {tier} text. {remedy}")


@transaction.atomic
def clear(profile: Profile, collection: Collection, tier: str, *, by: User) -> Clearance:
    collection_for(by, collection.slug, Role.CURATOR)
    if not profile.is_remote:
        raise InputError(f"{profile} runs within the lab, so it needs no clearance.")
    if tier == Tier.PUBLIC:
        raise InputError("Every model may receive public text. Clear it for restricted or internal text.")
    clearance, _ = profile.clearances.update_or_create(collection=collection, defaults={"tier": tier})
    audit.record(by, collection, "clearance.given", profile, f"{tier} text to {profile.base_url}")
    return clearance


@transaction.atomic
def withdraw(clearance: Clearance, *, by: User, reason: str = "") -> None:
    clearance.delete()
    audit.record(by, clearance.collection, "clearance.withdrawn", clearance.profile, reason)
