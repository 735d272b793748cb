"""Starting a collection, and changing its settings."""

from typing import Annotated

from django.db import transaction
from django.db.models import F
from pydantic import Field

from annotation.lexicon.starters import install_starter
from slangq.accounts.archives import refuse_if_archived
from slangq.accounts.collections import create_collection, lock_collection
from slangq.accounts.models import Collection, User
from slangq.operations.options import Flag, Options


@transaction.atomic
def start_collection(collection: Collection, starter: str = "", *, by: User) -> Collection:
    create_collection(collection, by=by)
    if starter:
        install_starter(collection, starter, by=by)
    return collection


@transaction.atomic
def save_settings(collection: Collection) -> None:
    """The exports name and describe the collection, so a new wording is a new revision of each release."""
    refuse_if_archived(lock_collection(collection))
    collection.standardise_languages()
    exported = ("name", "community", "description", "language", "definition_language")
    wording = {name: getattr(collection, name) for name in exported}
    if not Collection.objects.filter(pk=collection.pk, **wording).exists():
        collection.releases.update(revision=F("revision") + 1)
    collection.save()


class CollectionOptions(Options):
    """Whatever is not given stays as it is."""

    name: str | None = Field(None, min_length=1, max_length=100, description="As pages show it.")
    community: str | None = Field(
        None, min_length=1, max_length=100, description="As prompts should name it: “queer English”."
    )
    language: list[str] | None = Field(
        None, description="Of the sentences, as a BCP 47 tag. Repeat it for mixed speech, the main one first."
    )
    definition_language: str | None = Field(
        None, description="Of the definitions, if it is not the main language of the sentences."
    )
    description: str | None = Field(None, max_length=2000, description="For volunteers and the public page.")
    asks_in_group: Annotated[bool | None, Flag("--ask-in-group/--no-ask-in-group")] = Field(
        None, description="Without this question nothing reaches the restricted tier."
    )

    def applied_to(self, collection: Collection) -> Collection:
        for name, value in self.model_dump(exclude_none=True).items():
            setattr(collection, name, ",".join(value) if name == "language" else value)
        return collection
