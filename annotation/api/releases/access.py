from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import requests
from annotation.access.log import COLUMNS, LogFilter, log_csv
from annotation.models.access import AccessDecision, AccessRequest, Application
from annotation.releases.browsing import release_at
from annotation.web.access import document_response
from slangq.accounts.models import AuditEntry, Role
from slangq.accounts.roles import collection_for
from slangq.api.views import FILE, CollectionViewSet, ViewSet
from slangq.web.downloads import attachment


class ApplicationSerializer(serializers.ModelSerializer[Application]):
    agreement_version = serializers.IntegerField(source="agreement.version")

    class Meta:
        model = Application
        exclude = ["request", "agreement", "ethics_document"]


class PastDecisionSerializer(serializers.ModelSerializer[AccessDecision]):
    class Meta:
        model = AccessDecision
        fields = ["application", "status", "until", "note", "at"]


class AccessRequestSerializer(serializers.ModelSerializer[AccessRequest]):
    """The details are those of the newest application."""

    collection = serializers.SlugField(source="release.collection.slug")
    version = serializers.IntegerField(source="release.version", min_value=1, max_value=2**31 - 1)
    applicant = serializers.StringRelatedField[Any]()
    affiliation = serializers.CharField(source="application.affiliation", max_length=200)
    purpose = serializers.CharField(source="application.purpose", max_length=4000)
    ethics_reference = serializers.CharField(source="application.ethics_reference", max_length=200)
    ethics_document = serializers.FileField(required=False, write_only=True)
    agreement_version = serializers.IntegerField(
        source="application.agreement.version", help_text="The one that you have read."
    )
    signature = serializers.CharField(source="application.signature", max_length=200)
    signed_at = serializers.DateTimeField(source="application.signed_at", read_only=True)
    standing = serializers.CharField(read_only=True, help_text="The status, or `expired`.")
    note = serializers.CharField(read_only=True, help_text="From the curator who decided last.")
    approved_application = ApplicationSerializer(read_only=True, allow_null=True)
    applications = ApplicationSerializer(many=True, read_only=True)
    decisions = PastDecisionSerializer(many=True, read_only=True)

    class Meta:
        model = AccessRequest
        exclude = ["release"]
        read_only_fields = ["status", "granted_until"]


class AccessDecisionSerializer(serializers.Serializer[Any]):
    decision = serializers.ChoiceField(list(requests.DECISIONS))
    until = serializers.DateField(required=False, help_text="The last day of access, for an approval.")
    note = serializers.CharField(required=False, max_length=2000, help_text="Needed unless you approve.")
    signed_at = serializers.DateTimeField(
        required=False, help_text="Refuse to decide if the request has changed since."
    )


class AccessRequestViewSet(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.CreateModelMixin, ViewSet
):
    """Your requests for restricted parts, and those that you decide.

    POST again to amend one, or to ask for a renewal.
    """

    serializer_class = AccessRequestSerializer
    filterset_fields = ["status", "release__collection__slug"]

    def visible(self) -> QuerySet[AccessRequest]:
        return requests.requests_for(self.user)

    def perform_create(self, serializer: serializers.BaseSerializer[AccessRequest]) -> None:
        given = dict(serializer.validated_data)
        named, details = given.pop("release"), given.pop("application")
        agreement = details.pop("agreement")
        release = release_at(self.user, named["collection"]["slug"], named["version"])
        serializer.instance = requests.apply(
            release, self.user, agreement_version=agreement["version"], **details, **given
        )

    @extend_schema(request=AccessDecisionSerializer)
    @action(detail=True, methods=["post"])
    def decide(self, request: Request, pk: int) -> Response:
        """Approve or renew, ask for changes, decline or revoke."""
        access = self.get_object()
        collection_for(self.user, access.release.collection.slug, Role.CURATOR)
        requests.decide(access, **self.parsed(AccessDecisionSerializer), by=self.user)
        return self.retrieve(request)

    @extend_schema(
        parameters=[OpenApiParameter("application", int, description="By default the newest.")],
        responses=FILE,
    )
    @action(detail=True)
    def document(self, request: Request, pk: int) -> HttpResponseBase:
        """The ethics approval that was attached."""
        return document_response(self.get_object(), request.query_params.get("application", ""))


class LogEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    class Meta:
        model = AuditEntry
        fields = COLUMNS


class LogViewSet(mixins.ListModelMixin, CollectionViewSet):
    """The append-only log of access to restricted text, and of changes to who may see what."""

    serializer_class = LogEntrySerializer
    filterset_class = LogFilter

    def visible(self) -> QuerySet[AuditEntry]:
        return self.collection.audit_entries.all()

    @extend_schema(responses=FILE, filters=True)
    @action(detail=False)
    def export(self, request: Request, collection: str) -> HttpResponseBase:
        """The filtered log as CSV."""
        return attachment(log_csv(self.filter_queryset(self.visible())), f"{collection}-log.csv")
