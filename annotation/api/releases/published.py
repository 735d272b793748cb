"""Reading releases. What is public needs no token."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.exceptions import Throttled
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.releases import replies
from annotation.labelling.wordings import current_wording
from annotation.models.people import VersionedText
from annotation.models.releases import Release, ReleasedSense, ReleaseItem, TakedownRequest
from annotation.releases import credit, takedown_requests
from annotation.releases.browsing import entries_in, items_in
from annotation.releases.export.downloads import ENDINGS
from annotation.releases.facts import public_facts
from annotation.releases.statistics import BREAKDOWNS, restricted_total, statistics_of, tier_counts
from annotation.visibility import releases_for, tiers_for
from annotation.web.public.pages import TAKEDOWNS_PER_HOUR, download_response
from slangq.api.serializers import reply_field, reply_for, stored_json
from slangq.api.views import FILE, ViewSet
from slangq.tiers import TIER_CHOICES, Tier
from slangq.web.throttle import exceeds


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    collection = serializers.SlugRelatedField[Any](slug_field="slug", read_only=True)
    status = serializers.ChoiceField(Release.Status.choices, read_only=True)
    facts = serializers.SerializerMethodField(help_text="The funnel, the agreement and who labelled.")
    sources = stored_json(list[replies.ReleasedSource], help_text="Those that it passes on text from.")
    further_columns = stored_json(list[str], help_text="The names in its items’ `further`.")

    class Meta:
        model = Release
        exclude = ["id", "pseudonyms"]

    @extend_schema_field(reply_for(replies.ReleaseFacts))
    def get_facts(self, release: Release) -> dict[str, Any]:
        may_count = releases_for(self.context["request"].user, Tier.RESTRICTED).filter(pk=release.pk).exists()
        return release.facts if may_count else public_facts(release)


class ReleaseInFullSerializer(ReleaseSerializer):
    items = reply_field(dict[str, int], help_text="How many there are in each tier that you may see.")
    restricted_total = serializers.CharField(help_text="In words, as a small count is not given.")
    statistics = reply_field(dict[str, dict[str, int]], help_text="Public items, by breakdown and group.")
    newer_version = serializers.IntegerField(allow_null=True)
    citation = serializers.CharField()


class ItemSerializer(serializers.ModelSerializer[ReleaseItem]):
    id = serializers.CharField(source="key")
    sentence = serializers.CharField(source="sentence.text")
    sense = serializers.IntegerField(source="sense.number", allow_null=True)
    definition = serializers.CharField(source="sense.definition", allow_null=True)
    explanation = serializers.CharField()
    spans = stored_json(list[list[int]], help_text="[start, end] pairs, in code points.")
    further = stored_json(
        dict[str, Any] | None, help_text="An adopted row’s own id and other cells, by name."
    )
    votes = stored_json(list[replies.ReleasedVote])

    class Meta:
        model = ReleaseItem
        fields = [
            "id",
            "term",
            "sentence",
            "spans",
            "sense",
            "definition",
            "harm",
            "in_group",
            "tier",
            "explanation",
            "split",
            "further",
            "source",
            "is_synthetic",
            "votes",
        ]


class ReleasedSenseSerializer(serializers.ModelSerializer[ReleasedSense]):
    variants = stored_json(list[str])
    alternatives = stored_json(list[str])
    tags = stored_json(dict[str, list[str]], help_text="Their names, by kind.")
    synonyms = stored_json(list[list[str | int]], help_text="[term, number] pairs.")

    class Meta:
        model = ReleasedSense
        fields = [
            "term",
            "variants",
            "number",
            "is_ordinary",
            "definition",
            "alternatives",
            "tags",
            "synonyms",
            "variety",
        ]


class ItemQuerySerializer(serializers.Serializer[Any]):
    tier = serializers.ChoiceField(TIER_CHOICES, default=Tier.PUBLIC.value)
    search = serializers.CharField(default="", help_text="Words, a term or an id.")
    term = serializers.CharField(default="")
    negatives = serializers.BooleanField(default=False, help_text="The public usages with no slang sense.")


class LexiconQuerySerializer(serializers.Serializer[Any]):
    search = serializers.CharField(default="")
    tag = serializers.CharField(default="")


class DownloadQuerySerializer(serializers.Serializer[Any]):
    tier = serializers.ChoiceField([Tier.PUBLIC.value, Tier.RESTRICTED.value], default=Tier.PUBLIC.value)
    format = serializers.ChoiceField(ENDINGS, default="zip")


class TakedownRequestSerializer(serializers.ModelSerializer[TakedownRequest]):
    version = serializers.IntegerField(source="release.version", read_only=True, allow_null=True)

    class Meta:
        model = TakedownRequest
        fields = ["id", "version", "quote", "reason", "contact", "at"]


class CatalogueViewSet(mixins.ListModelMixin, ViewSet):
    """Every published release, and the drafts of the collections that you curate."""

    serializer_class = ReleaseSerializer
    permission_classes = [AllowAny]
    filterset_fields = ["collection__slug"]

    def visible(self) -> QuerySet[Release]:
        return (
            releases_for(self.request.user)
            .select_related("collection")
            .order_by("collection__slug", "-version")
        )


@extend_schema(tags=["data"], parameters=[OpenApiParameter("collection", str, "path")])
class DataViewSet(ViewSet):
    """One release."""

    serializer_class = ReleaseSerializer
    permission_classes = [AllowAny]
    filter_backends = []
    lookup_field = "version"

    def visible(self) -> QuerySet[Release]:
        return releases_for(self.request.user).filter(collection__slug=self.kwargs["collection"])

    @extend_schema(responses=ReleaseInFullSerializer)
    def retrieve(self, request: Request, collection: str, version: int) -> Response:
        """The release, with the counts of the tiers that you may see, the public part's statistics and the
        citation.
        """
        release = self.get_object()
        statistics = statistics_of(release, Tier.PUBLIC)
        more = {
            "items": tier_counts(release, tiers_for(request.user, release)),
            "restricted_total": restricted_total(release),
            "statistics": {
                name: {group: items for group, items, _ in statistics.rows(name)} for name in BREAKDOWNS
            },
            "newer_version": release.newer_version,
            "citation": credit.citation(release),
        }
        return Response(self.get_serializer(release).data | more)

    @extend_schema(parameters=[ItemQuerySerializer], responses=ItemSerializer(many=True))
    @action(detail=True)
    def items(self, request: Request, collection: str, version: int) -> Response:
        """The items of one tier. Reading restricted ones is logged."""
        page = self.paginate_queryset(
            items_in(request.user, self.get_object(), **self.parsed(ItemQuerySerializer))
        )
        return self.get_paginated_response(ItemSerializer(page, many=True).data)

    @extend_schema(parameters=[LexiconQuerySerializer], responses=ReleasedSenseSerializer(many=True))
    @action(detail=True)
    def lexicon(self, request: Request, collection: str, version: int) -> Response:
        """The senses as they were frozen."""
        senses: Any = [
            sense
            for entry in entries_in(self.get_object(), **self.parsed(LexiconQuerySerializer))
            for sense in entry.senses
        ]
        return self.get_paginated_response(
            ReleasedSenseSerializer(self.paginate_queryset(senses), many=True).data
        )

    @extend_schema(parameters=[DownloadQuerySerializer], responses=FILE)
    @action(detail=True)
    def download(self, request: Request, collection: str, version: int) -> HttpResponseBase:
        """The whole export as a ZIP, the items as one table, or the dictionary as HTML."""
        given = self.parsed(DownloadQuerySerializer)
        return download_response(request, self.get_object(), given["tier"], given["format"])

    @extend_schema(responses=reply_for(replies.DataUseAgreement))
    @action(detail=True)
    def agreement(self, request: Request, collection: str, version: int) -> Response:
        """The data use agreement that a request for the restricted part signs."""
        current = current_wording(self.get_object().collection, VersionedText.Kind.AGREEMENT)
        return Response({"version": current.version, "text": current.text})

    @extend_schema(request=TakedownRequestSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def takedown(self, request: Request, collection: str, version: int) -> Response:
        """Ask the curators to take a sentence down."""
        if exceeds("takedown", request.META.get("REMOTE_ADDR", ""), TAKEDOWNS_PER_HOUR):
            raise Throttled
        takedown_requests.ask_for_takedown(
            TakedownRequest(release=self.get_object(), **self.parsed(TakedownRequestSerializer))
        )
        return Response(status=204)
