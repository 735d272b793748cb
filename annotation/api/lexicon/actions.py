"""What is done to a lexicon as a whole."""

from dataclasses import asdict
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.lexicon import serializers
from annotation.lexicon import alternatives, checks, exporting, merging
from annotation.lexicon.file_import import import_lexicon
from annotation.lexicon.preview import preview_lexicon
from annotation.lexicon.starters import install_starter
from slangq.api.operations import job_handler, job_route, result_route
from slangq.api.serializers import reply_for
from slangq.api.views import FILE, ActionViewSet
from slangq.web.downloads import attachment


class LexiconViewSet(ActionViewSet):
    import_file = job_route("import_file", import_lexicon, "import")
    preview = result_route("preview", preview_lexicon)
    merge = job_route("merge", merging.merge_similar)
    draft = job_route("draft", alternatives.draft_alternatives)

    @extend_schema(request=serializers.StarterSerializer, responses=serializers.ImportCountsSerializer)
    @action(detail=False, methods=["post"])
    def starter(self, request: Request, **kwargs: Any) -> Response:
        """Add one of the model-written starter lexicons."""
        return Response(
            install_starter(self.collection, **self.parsed(serializers.StarterSerializer), by=self.user)
        )

    @extend_schema(parameters=[serializers.LexiconFormatSerializer], responses=FILE)
    @action(detail=False)
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The whole lexicon, as JSON Lines, CSV or SKOS."""
        kind = exporting.LexiconFormat(self.parsed(serializers.LexiconFormatSerializer)["format"])
        return attachment(exporting.export(self.collection, kind), exporting.file_name(self.collection, kind))

    @extend_schema(responses=reply_for(checks.WeakDefinition)(many=True))
    @action(detail=False)
    def checks(self, request: Request, **kwargs: Any) -> Response:
        """Circular definitions, and those that lean on another entry."""
        return Response(list(map(asdict, checks.weak_definitions(self.collection))))

    @extend_schema(responses=reply_for(alternatives.LengthRow)(many=True))
    @action(detail=False, url_path="length-check")
    def length_check(self, request: Request, **kwargs: Any) -> Response:
        """How the paraphrases score against their gold definitions, from the longest to the shortest."""
        return Response(list(map(asdict, alternatives.length_check(self.collection))))

    check_lengths = length_check.mapping.post(job_handler("check_lengths", alternatives.check_lengths))
