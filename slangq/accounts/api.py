from django.db.models import QuerySet
from rest_framework import mixins, serializers
from rest_framework.routers import SimpleRouter

from slangq.accounts import credentials, invitations, roles
from slangq.accounts.models import ApiToken, Invitation, Membership, Notice
from slangq.api.views import IN_COLLECTION, CollectionViewSet, ViewSet

TEAM_ROLES = [role.value for role in roles.TEAM]


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    secret = serializers.CharField(read_only=True, required=False, help_text="Shown once, on creation.")

    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "last_used_on", "secret"]
        read_only_fields = ["last_used_on"]


class TokenViewSet(mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, ViewSet):
    """Your personal API tokens."""

    serializer_class = TokenSerializer

    def visible(self) -> QuerySet[ApiToken]:
        return self.user.api_tokens.order_by("pk")

    def perform_create(self, serializer: serializers.BaseSerializer[ApiToken]) -> None:
        token, secret = credentials.issue_token(self.user, serializer.validated_data["name"])
        token.secret = secret  # type: ignore[attr-defined]
        serializer.instance = token


class NoticeSerializer(serializers.ModelSerializer[Notice]):
    class Meta:
        model = Notice
        fields = ["id", "text", "path", "created_at", "is_read"]


class NoticeViewSet(mixins.ListModelMixin, ViewSet):
    """News about your requests and collections."""

    serializer_class = NoticeSerializer

    def visible(self) -> QuerySet[Notice]:
        return self.user.notices.all()


class MemberSerializer(serializers.ModelSerializer[Membership]):
    username = serializers.CharField(source="user.username")
    role = serializers.ChoiceField(TEAM_ROLES)

    class Meta:
        model = Membership
        fields = ["id", "username", "role"]


class MemberViewSet(
    mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, CollectionViewSet
):
    """The roles held in a collection."""

    serializer_class = MemberSerializer
    filterset_fields = ["role"]

    def visible(self) -> QuerySet[Membership]:
        return self.collection.memberships.filter(role__in=roles.TEAM).select_related("user").order_by("pk")

    def perform_create(self, serializer: serializers.BaseSerializer[Membership]) -> None:
        data = serializer.validated_data
        account = roles.account_named(data["user"]["username"])
        serializer.instance = roles.grant_role(account, self.collection, data["role"], by=self.user)

    def perform_destroy(self, instance: Membership) -> None:
        roles.remove_role(instance, by=self.user)


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    role = serializers.ChoiceField(TEAM_ROLES)
    url = serializers.URLField(read_only=True)

    class Meta:
        model = Invitation
        fields = ["id", "role", "url", "ends_at", "places", "taken"]
        read_only_fields = ["taken"]
        extra_kwargs = {"ends_at": {"required": False}}


class InvitationViewSet(
    mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, CollectionViewSet
):
    """Links that give a role to whoever opens them. Deleting one ends it."""

    serializer_class = InvitationSerializer

    def visible(self) -> QuerySet[Invitation]:
        return self.collection.invitations.order_by("pk")

    def perform_create(self, serializer: serializers.BaseSerializer[Invitation]) -> None:
        serializer.instance = invitations.invite(self.collection, by=self.user, **serializer.validated_data)

    def perform_destroy(self, instance: Invitation) -> None:
        invitations.end(instance, by=self.user)


router = SimpleRouter(use_regex_path=False)
router.register("tokens", TokenViewSet, "token")
router.register("notices", NoticeViewSet, "notice")
router.register(f"{IN_COLLECTION}/members", MemberViewSet, "member")
router.register(f"{IN_COLLECTION}/invitations", InvitationViewSet, "invitation")
urlpatterns = router.urls
