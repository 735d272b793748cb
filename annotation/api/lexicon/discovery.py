"""Discovering terms in text, and deciding on the candidates."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import visibility
from annotation.discovery import decisions, drafting, kept_text, listing
from annotation.discovery.jobs import discover_terms
from annotation.discovery.options import DiscoveryOptions
from annotation.models.discovery import CandidateTerm
from slangq.api.jobs import JobSerializer, accepted
from slangq.api.operations import job_route
from slangq.api.serializers import reply_for, serializer_for
from slangq.api.views import ActionViewSet, CollectionViewSet
from slangq.jobs.uploads import kept


class DiscoveryRequestSerializer(serializer_for(DiscoveryOptions, "files")):  # type: ignore[misc]
    reference = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        required=False,
        help_text="Text in the same language from outside the community.",
    )


class DiscoveryViewSet(ActionViewSet):
    define = job_route("define", drafting.draft_definitions)
    mine = job_route("mine", kept_text.mine_kept_text, "mine-kept")

    @extend_schema(request=DiscoveryRequestSerializer, responses={202: JobSerializer}, filters=False)
    @action(detail=False, methods=["post"], parser_classes=[MultiPartParser])
    def discover(self, request: Request, **kwargs: Any) -> Response:
        """Rank the words, phrases, abbreviations and emoji in a community's text that may be its slang."""
        given = self.parsed(DiscoveryRequestSerializer)
        files, others = given.pop("files"), given.pop("reference", [])
        options = DiscoveryOptions.parse(given)
        with kept(files, for_a_job=True) as paths, kept(others, for_a_job=True) as reference:
            return accepted(
                discover_terms(self.collection, paths, options, by=self.user, reference=reference)
            )

    @extend_schema(responses={204: None})
    @action(detail=False, methods=["delete"], url_path="kept-text", url_name="kept-text")
    def discard(self, request: Request, **kwargs: Any) -> Response:
        """Delete the text that discovery kept, and the undecided candidates. Decisions stay."""
        kept_text.discard_text(self.collection, by=self.user)
        return Response(status=204)


class CandidateViewSet(CollectionViewSet):
    serializer_class = reply_for(listing.Candidate)
    filter_backends = ()

    def get_queryset(self) -> QuerySet[CandidateTerm]:
        if getattr(self, "swagger_fake_view", False):
            return CandidateTerm.objects.none()
        return visibility.candidates_for(self.user).filter(collection=self.collection)

    def shown(self, candidate: CandidateTerm) -> Response:
        return Response(asdict(listing.shown(self.collection, [candidate], to=self.user)[0]))

    @extend_schema(parameters=[serializer_for(listing.ListOptions)])
    def list(self, request: Request, **kwargs: Any) -> Response:
        """Candidates for the lexicon with their evidence, the likeliest first."""
        page = self.paginate_queryset(
            listing.chosen(self.collection, self.given(listing.ListOptions), by=self.user)
        )
        return self.get_paginated_response(
            [asdict(each) for each in listing.shown(self.collection, page or [], to=self.user)]
        )

    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """One candidate with its evidence."""
        return self.shown(self.get_object())

    @extend_schema(request=serializer_for(decisions.DecisionOptions))
    @action(detail=True, methods=["post"])
    def decide(self, request: Request, **kwargs: Any) -> Response:
        """Accept it, make it a variant, reject or skip it; or undo that."""
        return self.shown(
            decisions.decide(self.get_object(), self.given(decisions.DecisionOptions), by=self.user)
        )
