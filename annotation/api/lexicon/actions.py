"""What is done to a lexicon as a whole."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.fields import PreviewSerializer, kept
from annotation.api.lexicon import serializers
from annotation.lexicon import alternatives, checks, exporting, merging
from annotation.lexicon.jobs import import_lexicon
from annotation.lexicon.preview import preview_lexicon
from annotation.lexicon.readers import Options
from annotation.lexicon.starters import install_starter
from slangq.api.views import CollectionViewSet
from slangq.jobs.api import JobSerializer, accepted
from slangq.web.downloads import attachment


class LexiconViewSet(CollectionViewSet):
    pagination_class = None
    filter_backends = ()

    @extend_schema(request=serializers.LexiconFileSerializer, responses={202: JobSerializer})
    @action(
        detail=False, methods=["post"], url_path="import", url_name="import", parser_classes=[MultiPartParser]
    )
    def import_file(self, request: Request, **kwargs: Any) -> Response:
        """Add a table, a list of terms, Wiktextract, Urban Dictionary or an ontology."""
        options = self.parsed(serializers.LexiconFileSerializer)
        with kept([options.pop("file")], for_a_job=True) as [path]:
            return accepted(import_lexicon(self.collection, path, Options(**options), by=self.user))

    @extend_schema(request=serializers.LexiconFileSerializer, responses=PreviewSerializer)
    @action(detail=False, methods=["post"], parser_classes=[MultiPartParser])
    def preview(self, request: Request, **kwargs: Any) -> Response:
        """The format, the guessed columns and the first entries of a file. Nothing is stored."""
        options = self.parsed(serializers.LexiconFileSerializer)
        with kept([options.pop("file")], for_a_job=False) as [path]:
            return Response(PreviewSerializer(preview_lexicon(path, Options(**options))).data)

    @extend_schema(request=serializers.StarterSerializer, responses=serializers.ImportCountsSerializer)
    @action(detail=False, methods=["post"])
    def starter(self, request: Request, **kwargs: Any) -> Response:
        """Add one of the model-written starter lexicons."""
        return Response(
            install_starter(self.collection, **self.parsed(serializers.StarterSerializer), by=self.user)
        )

    @extend_schema(
        parameters=[serializers.LexiconFormatSerializer], responses={(200, "*/*"): OpenApiTypes.BINARY}
    )
    @action(detail=False)
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The whole lexicon, as JSON Lines, CSV or SKOS."""
        kind = exporting.Format(self.parsed(serializers.LexiconFormatSerializer)["format"])
        return attachment(exporting.export(self.collection, kind), exporting.file_name(self.collection, kind))

    @extend_schema(request=serializers.MergeJobSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def merge(self, request: Request, **kwargs: Any) -> Response:
        """Merge the definitions of each term that say the same."""
        return accepted(
            merging.merge_similar(
                self.collection, **self.parsed(serializers.MergeJobSerializer), by=self.user
            )
        )

    @extend_schema(responses=serializers.FindingSerializer(many=True))
    @action(detail=False)
    def checks(self, request: Request, **kwargs: Any) -> Response:
        """Circular definitions, and those that lean on another entry."""
        return Response(
            serializers.FindingSerializer(checks.weak_definitions(self.collection), many=True).data
        )

    @extend_schema(request=serializers.DraftJobSerializer, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    def draft(self, request: Request, **kwargs: Any) -> Response:
        """Have a model draft three alternatives for each definition that has none."""
        profile = self.parsed(serializers.DraftJobSerializer)["profile"]
        return accepted(alternatives.draft_alternatives(self.collection, profile, by=self.user))

    @extend_schema(responses=serializers.LengthRowSerializer(many=True))
    @action(detail=False, url_path="length-check")
    def length_check(self, request: Request, **kwargs: Any) -> Response:
        """How the paraphrases score against their gold definitions, from the longest to the shortest."""
        return Response(
            serializers.LengthRowSerializer(alternatives.length_check(self.collection), many=True).data
        )

    @extend_schema(request=serializers.LengthJobSerializer, responses={202: JobSerializer})
    @length_check.mapping.post
    def check_lengths(self, request: Request, **kwargs: Any) -> Response:
        """Score each paraphrase against its gold definition."""
        options = self.parsed(serializers.LengthJobSerializer)
        return accepted(alternatives.check_lengths(self.collection, **options, by=self.user))
