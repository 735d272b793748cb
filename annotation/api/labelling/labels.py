from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.labelling.agreement_replies import AgreementByQuestionSerializer
from annotation.labelling.agreement.breakdowns import AgreementOptions, matrix_csv, report
from annotation.labelling.agreement.matrix import matrix_of
from annotation.labelling.files.exporting import LabelExportOptions, export_labels
from annotation.labelling.files.importing import import_files, start_import
from annotation.labelling.files.preview import preview_labels
from slangq.api.operations import job_route, result_route
from slangq.api.serializers import serializer_for
from slangq.api.views import FILE, ActionViewSet, CollectionViewSet
from slangq.web.downloads import attachment


class LabelViewSet(CollectionViewSet):
    """Labels as files."""

    import_file = job_route("import_file", start_import, "import")
    import_several = job_route("import_several", import_files, "import-files")
    preview = result_route("preview", preview_labels)

    @extend_schema(parameters=[serializer_for(LabelExportOptions)], responses=FILE)
    @action(detail=False)
    def export(self, request: Request, collection: str) -> HttpResponseBase:
        """Every label with its sentence, whatever its tier."""
        options = self.given(LabelExportOptions)
        return attachment(
            export_labels(self.collection, options, by=self.user), f"{collection}-labels.{options.format}"
        )


@extend_schema(parameters=[serializer_for(AgreementOptions)])
class AgreementViewSet(ActionViewSet):
    """Agreement between annotators."""

    @extend_schema(responses=AgreementByQuestionSerializer)
    def list(self, request: Request, collection: str) -> Response:
        """For each question: alpha, AC1, Fleiss and raw agreement with intervals, and the prevalence."""
        return Response(report(self.collection, self.given(AgreementOptions)))

    @extend_schema(responses=FILE)
    @action(detail=False)
    def matrix(self, request: Request, collection: str) -> HttpResponseBase:
        """One question's ratings as CSV: a row an item, a column an annotator."""
        options = self.given(AgreementOptions)
        chunks = matrix_csv(matrix_of(self.collection, options.round), options.question)
        return attachment(chunks, f"{collection}-ratings.csv")
