"""Where a collection stands in each stage, and starting one."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import F

from annotation.labelling.evidence import answered
from annotation.lexicon.starters import install_starter
from annotation.models.access import AccessRequest
from annotation.models.labelling import Round, Suggestion
from annotation.models.releases import Release, TakedownRequest
from slangq.accounts.collections import create_collection
from slangq.accounts.models import Collection, User


@transaction.atomic
def start_collection(collection: Collection, starter: str = "", *, by: User) -> Collection:
    create_collection(collection, by=by)
    if starter:
        install_starter(collection, starter, by=by)
    return collection


@dataclass(frozen=True)
class Overview:
    terms: int
    usages: int
    labels: int
    open_rounds: int
    newest: Release | None
    suggestions: int
    access_requests: int
    takedown_requests: int


def overview_of(collection: Collection) -> Overview:
    """For curators: it counts what nobody else may see."""
    return Overview(
        terms=collection.terms.count(),
        usages=collection.usages.count(),
        labels=answered().filter(annotator__collection=collection).count(),
        open_rounds=collection.rounds.filter(status=Round.Status.OPEN).count(),
        newest=collection.releases.first(),
        suggestions=collection.suggestions.filter(status=Suggestion.Status.PENDING).count(),
        access_requests=AccessRequest.objects.filter(
            release__collection=collection, status=AccessRequest.Status.PENDING
        ).count(),
        takedown_requests=TakedownRequest.objects.filter(release__collection=collection).count(),
    )


@transaction.atomic
def save_settings(collection: Collection) -> None:
    """The exports name and describe the collection, so a new wording is a new revision of each release."""
    wording = {name: getattr(collection, name) for name in ("name", "community", "description")}
    if not Collection.objects.filter(pk=collection.pk, **wording).exists():
        collection.releases.update(revision=F("revision") + 1)
    collection.save()
