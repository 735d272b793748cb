"""The two routes that everything with tables has."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from evaluation.api.serializers import TableSerializer
from evaluation.protocol.tables import Table
from evaluation.results.downloads import ENDINGS, table_response

UNPAGED: dict[str, Any] = {"pagination_class": None, "filter_backends": []}
A_FILE = {(200, "*/*"): OpenApiTypes.BINARY}


def ending_among(endings: Sequence[str]) -> OpenApiParameter:
    return OpenApiParameter("ending", str, OpenApiParameter.PATH, enum=list(endings))


class WithTables:
    def all_tables(self) -> Sequence[Table]:
        raise NotImplementedError

    @extend_schema(responses=TableSerializer(many=True))
    @action(detail=True, **UNPAGED)
    def tables(self, request: Request, **kwargs: Any) -> Response:
        """Its tables of results."""
        return Response(TableSerializer(self.all_tables(), many=True).data)

    @extend_schema(responses=A_FILE, parameters=[ending_among(ENDINGS)])
    @action(detail=True, url_path="tables/<int:index>/<slug:ending>", **UNPAGED)
    def table(self, request: Request, index: int, ending: str, **kwargs: Any) -> HttpResponse:
        """One of its tables, counted from 0, as a file."""
        return table_response(self.all_tables(), index, ending)
