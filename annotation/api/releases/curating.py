from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.releases.published import ReleaseSerializer, TakedownRequestSerializer
from annotation.models.releases import POLICY_CHOICES, Release, Removal, TakedownRequest
from annotation.releases import building, differences, publishing, takedowns
from annotation.releases.adoption import start_adoption
from annotation.rules.gate import Policy, Reason
from annotation.visibility import releases_for
from slangq.accounts.models import Role
from slangq.api.views import CollectionViewSet
from slangq.jobs.api import JobSerializer, accepted
from slangq.tiers import Tier
from slangq.uploads import keep_upload


class PolicySerializer(serializers.Serializer[Any]):
    policy = serializers.ChoiceField(POLICY_CHOICES, default=Policy.CAUTIOUS.value)


class BuildSerializer(PolicySerializer):
    notes = serializers.CharField(default="", allow_blank=True, max_length=2000)


class PreviewQuerySerializer(PolicySerializer):
    reason = serializers.ChoiceField(
        [reason.value for reason in Reason], default="", help_text="List the `usages` that have this reason."
    )


class AdoptionSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    tier = serializers.ChoiceField([Tier.PUBLIC.value, Tier.RESTRICTED.value])
    source = serializers.CharField(default="", max_length=190)  # type: ignore[assignment]
    licence = serializers.CharField(default="", max_length=200)


class PublicationSerializer(serializers.Serializer[Any]):
    licence = serializers.CharField(max_length=100)
    creators = serializers.CharField(default="", allow_blank=True, max_length=300)


class SinceSerializer(serializers.Serializer[Any]):
    since = serializers.IntegerField(
        min_value=1, max_value=2**31 - 1, help_text="The version to compare with."
    )
    page = serializers.IntegerField(required=False, min_value=1)


class ReleaseViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, CollectionViewSet):
    """Making releases. Their contents are under `data`."""

    serializer_class = ReleaseSerializer
    lookup_field = "version"

    @property
    def readers(self) -> list[Role]:  # type: ignore[override]
        return [Role.CURATOR, Role.RESEARCHER] if self.action in ("list", "retrieve") else [Role.CURATOR]

    def visible(self) -> QuerySet[Release]:
        return releases_for(self.user).filter(collection=self.collection).select_related("collection")

    @extend_schema(request=BuildSerializer, responses={202: JobSerializer})
    def create(self, request: Request, collection: str) -> Response:
        """Build a draft from the labels. The job's result has its `version`."""
        return accepted(building.start_build(self.collection, **self.parsed(BuildSerializer), by=self.user))

    @extend_schema(parameters=[PreviewQuerySerializer], responses=dict)
    @action(detail=False)
    def preview(self, request: Request, collection: str) -> Response:
        """What a release would hold now, and why."""
        given = self.parsed(PreviewQuerySerializer)
        found = building.preview(self.collection, Policy(given["policy"]))
        return Response(
            found.summary() | ({"usages": found.usages(given["reason"])} if given["reason"] else {})
        )

    @extend_schema(request=AdoptionSerializer, responses={202: JobSerializer})
    @action(
        detail=False, methods=["post"], url_path="import", url_name="import", parser_classes=[MultiPartParser]
    )
    def import_file(self, request: Request, collection: str) -> Response:
        """Adopt a ready-made set as a draft."""
        given = self.parsed(AdoptionSerializer)
        return accepted(
            start_adoption(self.collection, keep_upload(given.pop("file")), **given, by=self.user)
        )

    @extend_schema(request=PublicationSerializer)
    @action(detail=True, methods=["post"])
    def publish(self, request: Request, collection: str, version: int) -> Response:
        """Give a draft its public page. This cannot be undone."""
        publishing.publish(self.get_object(), **self.parsed(PublicationSerializer), by=self.user)
        return self.retrieve(request)

    @extend_schema(parameters=[SinceSerializer], responses=dict)
    @action(detail=True)
    def changes(self, request: Request, collection: str, version: int) -> Response:
        """The items that differ from another version, a page at a time, and the `senses` that do."""
        pair = (
            get_object_or_404(self.visible(), version=self.parsed(SinceSerializer)["since"]),
            self.get_object(),
        )
        items: Any = differences.item_differences(self.user, *pair)
        response = self.get_paginated_response(
            [each.described() for each in self.paginate_queryset(items) or []]
        )
        response.data["senses"] = [each.described() for each in differences.sense_differences(*pair)]
        return response


class RemovalSerializer(serializers.ModelSerializer[Removal]):
    quote = serializers.CharField(
        write_only=True, max_length=20_000, help_text="An item’s id, or the sentence in full."
    )

    class Meta:
        model = Removal
        exclude = ["collection"]
        read_only_fields = ["cause", "items", "downloaders", "anonymous_downloads"]


class TakedownViewSet(mixins.ListModelMixin, mixins.CreateModelMixin, CollectionViewSet):
    """Sentences that have left the releases, with who had downloaded them. POST deletes one for good."""

    serializer_class = RemovalSerializer
    filterset_fields = ["cause"]

    def visible(self) -> QuerySet[Removal]:
        return self.collection.removals.all()

    def perform_create(self, serializer: serializers.BaseSerializer[Removal]) -> None:
        sentence = takedowns.the_one_meant(self.user, self.collection, serializer.validated_data["quote"])
        serializer.instance = takedowns.take_down(sentence, by=self.user)


class TakedownRequestViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, CollectionViewSet):
    """Requests from the public that wait for a curator. Deleting one closes it."""

    serializer_class = TakedownRequestSerializer

    def visible(self) -> QuerySet[TakedownRequest]:
        return TakedownRequest.objects.filter(release__collection=self.collection).select_related("release")

    def perform_destroy(self, instance: TakedownRequest) -> None:
        takedowns.close_request(instance, by=self.user)
