from django.db import transaction
from django.utils.text import slugify

from slangq.accounts.models import Collection, Role, User
from slangq.accounts.roles import grant_role
from slangq.errors import InputError


@transaction.atomic
def create_collection(collection: Collection, *, by: User) -> Collection:
    collection.standardise_languages()
    collection.save()
    if by.is_active:
        grant_role(by, collection, Role.CURATOR, by=by)
    return collection


@transaction.atomic
def collection_named(name: str, *, create_as: User | None = None) -> Collection:
    """Find a collection by what someone typed: "en-AU" and "Queer English" are both short names."""
    slug = slugify(name)[:50]
    if found := Collection.objects.filter(slug__iexact=slug).first():
        return found
    if create_as and slug:
        return create_collection(Collection(slug=slug, name=name[:100], community=name[:100]), by=create_as)
    if create_as:
        raise InputError(f"A collection’s short name needs a Latin letter or a digit, and “{name}” has none.")
    known = ", ".join(Collection.objects.values_list("slug", flat=True)) or "none yet"
    raise InputError(f"There is no collection called “{name}”. Collections here: {known}.")


def check_confirmation(collection: Collection, typed: str) -> None:
    if typed.casefold() != collection.slug.casefold():
        raise InputError(f"Nothing was deleted. To confirm, give the short name, “{collection.slug}”.")


def lock_collection(collection: Collection) -> Collection:
    """Until the transaction ends, nobody else adds terms, senses or sentences to it. Returns it as stored."""
    return Collection.objects.select_for_update(no_key=True).get(pk=collection.pk)
