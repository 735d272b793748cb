from typing import Annotated, Any, TypedDict

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotation.lexicon.starters import STARTERS
from annotation.workflows import archiving, collection_deletion
from annotation.workflows.collections import save_settings, start_collection
from annotation.workflows.overview import overview_of
from slangq.accounts.collections import check_confirmation
from slangq.accounts.models import Collection, Role
from slangq.accounts.roles import collection_for, collections_for, require_administrator
from slangq.api.jobs import JobSerializer, accepted
from slangq.api.serializers import reply_for
from slangq.api.stale_edits import GuardedUpdateMixin
from slangq.api.views import takes_nothing


class CollectionSerializer(serializers.ModelSerializer[Collection]):
    class Meta:
        model = Collection
        fields = [
            "slug",
            "name",
            "community",
            "language",
            "definition_language",
            "description",
            "asks_in_group",
            "created_at",
            "archived_at",
        ]
        read_only_fields = ["slug"]


class NewCollectionSerializer(CollectionSerializer):
    starter = serializers.ChoiceField(list(STARTERS), required=False, write_only=True)

    class Meta(CollectionSerializer.Meta):
        fields = [*CollectionSerializer.Meta.fields, "starter"]
        read_only_fields: list[str] = []

    def validate_slug(self, slug: str) -> str:
        if slug != slug.lower():
            raise serializers.ValidationError("Write it in lower case.")
        return slug


class CollectionDeletionSerializer(serializers.Serializer[Any]):
    confirm = serializers.CharField(help_text="The collection’s short name, again.")


class CollectionOverview(TypedDict):
    terms: int
    usages: int
    labels: int
    open_rounds: int
    newest: Annotated[int | None, "The version of the newest release."]
    suggestions: int
    access_requests: int
    takedown_requests: int


@extend_schema(tags=["collections"])
class CollectionsViewSet(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    GuardedUpdateMixin,
):
    """The collections in which you have a role.

    The site administrator creates them, and curators change them.
    """

    serializer_class = CollectionSerializer
    lookup_field, lookup_url_kwarg, lookup_value_converter = "slug", "collection", "slug"
    http_method_names = ["get", "post", "patch", "head", "options"]

    def get_serializer_class(self) -> Any:
        return NewCollectionSerializer if self.action == "create" else CollectionSerializer

    def visible(self) -> QuerySet[Collection]:
        return collections_for(self.user)

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if self.action == "create":
            require_administrator(self.user)
        if self.detail and self.action != "retrieve":
            collection_for(self.user, self.kwargs["collection"], Role.CURATOR)

    def perform_create(self, serializer: serializers.BaseSerializer[Collection]) -> None:
        starter = serializer.validated_data.pop("starter", "")
        serializer.instance = start_collection(Collection(**serializer.validated_data), starter, by=self.user)

    def perform_update(self, serializer: Any) -> None:
        vars(serializer.instance).update(serializer.validated_data)
        save_settings(serializer.instance)

    @extend_schema(responses=reply_for(CollectionOverview))
    @action(detail=True)
    def overview(self, request: Request, collection: str) -> Response:
        """The counts of each stage, and what waits for a curator."""
        found = overview_of(self.get_object())
        return Response(vars(found) | {"newest": found.newest and found.newest.version})

    @takes_nothing(responses=CollectionSerializer)
    @action(detail=True, methods=["post"])
    def archive(self, request: Request, collection: str) -> Response:
        """Close its rounds, end its invitations and stop its data changing. Releases stay published."""
        archiving.archive(self.get_object(), by=self.user)
        return self.retrieve(request)

    @takes_nothing(responses=CollectionSerializer)
    @action(detail=True, methods=["post"])
    def unarchive(self, request: Request, collection: str) -> Response:
        """Let its data change again. Its rounds stay closed."""
        archiving.unarchive(self.get_object(), by=self.user)
        return self.retrieve(request)

    @extend_schema(responses=dict[str, int])
    @action(detail=True)
    def contents(self, request: Request, collection: str) -> Response:
        """How many of each thing deleting it would take."""
        return Response(collection_deletion.contents_of(self.get_object()))

    @extend_schema(request=CollectionDeletionSerializer, responses={202: JobSerializer})
    @action(detail=True, methods=["post"], url_path="delete", url_name="delete")
    def delete_collection(self, request: Request, collection: str) -> Response:
        """Delete it for good, with its text, labels, releases and runs."""
        found = self.get_object()
        check_confirmation(found, self.parsed(CollectionDeletionSerializer)["confirm"])
        return accepted(collection_deletion.delete_collection(found, by=self.user))


router = SimpleRouter(use_regex_path=False)
router.register("collections", CollectionsViewSet, "collection")
urlpatterns = router.urls
