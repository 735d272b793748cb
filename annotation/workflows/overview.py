"""Where a collection stands in each stage."""

from dataclasses import dataclass

from annotation.models.access import AccessRequest
from annotation.models.labelling import Assignment, Round, Suggestion
from annotation.models.releases import Release
from slangq.accounts.models import Collection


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
        labels=Assignment.objects.labels()
        .without_suggestions()
        .filter(annotator__collection=collection)
        .count(),
        open_rounds=collection.rounds.filter(status=Round.Status.OPEN).count(),
        newest=collection.releases.first(),
        suggestions=collection.suggestions.filter(status=Suggestion.Status.PENDING).count(),
        access_requests=AccessRequest.objects.filter(
            release__collection=collection, status=AccessRequest.Status.PENDING
        ).count(),
        takedown_requests=collection.takedown_requests.count(),
    )
