from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from slangq.accounts.roles import require_administrator
from slangq.api.jobs import JobSerializer, accepted
from slangq.api.stale_edits import GuardedUpdateMixin
from slangq.api.views import IN_COLLECTION, CollectionViewSet, takes_nothing
from slangq.inference import cache, clearances, profiles
from slangq.inference.interface import Ability
from slangq.inference.jobs import launch_test
from slangq.inference.models import Clearance, Profile
from slangq.inference.providers import PROVIDERS


class ProfileSerializer(serializers.ModelSerializer[Profile]):
    provider = serializers.ChoiceField(
        list(PROVIDERS), write_only=True, required=False, help_text="A preset for a new endpoint."
    )
    abilities = serializers.ListField(
        child=serializers.ChoiceField([each.value for each in Ability]), read_only=True
    )
    is_remote = serializers.BooleanField(read_only=True)
    trained_on = serializers.SlugRelatedField[Any](slug_field="slug", read_only=True, allow_null=True)

    class Meta:
        model = Profile
        fields = ["id", "provider", *profiles.FIELDS, "abilities", "is_remote", "trained_on"]
        extra_kwargs = {"name": {"required": False}, "kind": {"required": False}}

    def to_representation(self, profile: Profile) -> dict[str, Any]:
        shown = super().to_representation(profile)
        if not self.context["request"].user.is_superuser:
            del shown["key_variable"], shown["extra_fields"]
        return shown


class ProfileViewSet(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    GuardedUpdateMixin,
):
    """The models that you may run. Only the site administrator changes or tests them."""

    serializer_class = ProfileSerializer
    filterset_fields = ["kind", "name"]

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if request.method not in SAFE_METHODS:
            require_administrator(self.user)

    def visible(self) -> QuerySet[Profile]:
        return profiles.profiles_for(self.user).select_related("trained_on")

    def perform_create(self, serializer: serializers.BaseSerializer[Profile]) -> None:
        serializer.instance = profiles.add_profile(by=self.user, **serializer.validated_data)

    def perform_update(self, serializer: serializers.BaseSerializer[Profile]) -> None:
        serializer.instance = profiles.change_profile(
            self.kwargs["pk"], by=self.user, **serializer.validated_data
        )

    def perform_destroy(self, instance: Profile) -> None:
        profiles.delete_profile(instance, by=self.user)

    @takes_nothing(responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: int) -> Response:
        """Ask the model something harmless. The job's result has its answer."""
        return accepted(launch_test(self.get_object(), by=self.user))

    @takes_nothing(responses={204: None})
    @action(detail=True, methods=["delete"])
    def cache(self, request: Request, pk: int) -> Response:
        """Forget the model's cached replies."""
        cache.empty(self.get_object())
        return Response(status=204)


class ClearanceSerializer(serializers.ModelSerializer[Clearance]):
    profile = serializers.CharField(source="profile.name", help_text="The profile’s name.")

    class Meta:
        model = Clearance
        fields = ["id", "profile", "tier", "given_at"]


class ClearanceViewSet(
    mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, CollectionViewSet
):
    """The remote models that may receive more than this collection's public text."""

    serializer_class = ClearanceSerializer

    def visible(self) -> QuerySet[Clearance]:
        return self.collection.clearances.select_related("profile").order_by("pk")

    def perform_create(self, serializer: serializers.BaseSerializer[Clearance]) -> None:
        data = serializer.validated_data
        profile = profiles.existing_profile(data["profile"]["name"], self.user)
        serializer.instance = clearances.clear(profile, self.collection, data["tier"], by=self.user)

    def perform_destroy(self, instance: Clearance) -> None:
        clearances.withdraw(instance, by=self.user)


router = SimpleRouter(use_regex_path=False)
router.register("profiles", ProfileViewSet, "profile")
router.register(f"{IN_COLLECTION}/clearances", ClearanceViewSet, "clearance")
urlpatterns = router.urls
