from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.labelling import breakdowns
from annotation.labelling.agreement import study_of
from annotation.labelling.label_export import QUESTIONS, export_labels
from annotation.labelling.label_import import start_import
from annotation.models.people import Annotator
from slangq.api.views import CollectionViewSet
from slangq.jobs.api import JobSerializer, accepted
from slangq.uploads import keep_upload
from slangq.web.downloads import attachment

FILE = {(200, "*/*"): OpenApiTypes.BINARY}


class LabelFileSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    nature = serializers.ChoiceField(
        Annotator.Nature.choices,
        default=Annotator.Nature.PERSON.value,
        help_text="Who or what gave the labels.",
    )
    question = serializers.ChoiceField(
        QUESTIONS, default="", help_text="For columns that bear only an annotator’s name."
    )


class LabelExportSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(["csv", "jsonl"], default="csv")
    wide = serializers.BooleanField(default=False, help_text="A row a usage, and columns for each annotator.")


class LabelViewSet(CollectionViewSet):
    """Labels as files."""

    @extend_schema(request=LabelFileSerializer, responses={202: JobSerializer})
    @action(
        detail=False, methods=["post"], url_path="import", url_name="import", parser_classes=[MultiPartParser]
    )
    def import_file(self, request: Request, collection: str) -> Response:
        """Add the labels in a table."""
        given = self.parsed(LabelFileSerializer)
        return accepted(start_import(self.collection, keep_upload(given.pop("file")), **given, by=self.user))

    @extend_schema(parameters=[LabelExportSerializer], responses=FILE)
    @action(detail=False)
    def export(self, request: Request, collection: str) -> HttpResponseBase:
        """Every label with its sentence, whatever its tier."""
        given = self.parsed(LabelExportSerializer)
        return attachment(
            export_labels(self.user, self.collection, given["format"], is_wide=given["wide"]),
            f"{collection}-labels.{given['format']}",
        )


class AgreementQuerySerializer(serializers.Serializer[Any]):
    round = serializers.IntegerField(default=None, help_text="By default the experts, in all rounds.")
    question = serializers.CharField(default="", help_text="By default each of them.")
    by = serializers.ChoiceField(breakdowns.BREAKDOWNS, default="")


class AgreementViewSet(CollectionViewSet):
    """Agreement between annotators."""

    filter_backends = []

    @extend_schema(parameters=[AgreementQuerySerializer], responses=dict)
    def list(self, request: Request, collection: str) -> Response:
        """For each question: alpha, AC1, Fleiss and raw agreement with intervals, and the prevalence."""
        given = self.parsed(AgreementQuerySerializer)
        return Response(
            breakdowns.report(study_of(self.collection, given["round"]), given["by"], given["question"])
        )

    @extend_schema(parameters=[AgreementQuerySerializer], responses=FILE)
    @action(detail=False)
    def matrix(self, request: Request, collection: str) -> HttpResponseBase:
        """One question's ratings as CSV: a row an item, a column an annotator."""
        given = self.parsed(AgreementQuerySerializer)
        return attachment(
            breakdowns.matrix_csv(study_of(self.collection, given["round"]), given["question"]),
            f"{collection}-ratings.csv",
        )
