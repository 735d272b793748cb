"""An edit that says which version it was made from never overwrites a newer one, as on the pages."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins
from rest_framework.exceptions import APIException
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from slangq.api.views import ViewSet

IF_MATCH = OpenApiParameter(
    "If-Match",
    location=OpenApiParameter.HEADER,
    description="The ETag of what you read. If that has changed, nothing is saved, and the answer is 412.",
)
# A site has one web process. The database's lock would be held while a model's hub is asked.
EDITS = WeakValueDictionary[str, Lock]()
FINDING_A_LOCK = Lock()


class Stale(APIException):
    status_code = 412
    default_detail = (
        "Nothing was saved: this was changed after you read it. Read it again, and send its new ETag."
    )


def version_of(shown: Any) -> str:
    return hashlib.blake2s(JSONRenderer().render(shown), digest_size=16).hexdigest()


class GuardedEdits(mixins.RetrieveModelMixin, ViewSet):
    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        if self.action in ("retrieve", "update", "partial_update") and response.status_code == 200:
            response["ETag"] = f'"{version_of(response.data)}"'
        return super().finalize_response(request, response, *args, **kwargs)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Edits of one thing take turns, so that each reads what the one before it saved."""
        with FINDING_A_LOCK:
            turn = EDITS.setdefault(self.request.path, Lock())
        with turn:
            seen = self.request.headers.get("If-Match", "*")
            # A proxy that compresses the reply adds to its ETag.
            if seen != "*" and version_of(self.get_serializer(self.get_object()).data) not in seen:
                raise Stale
            yield


class GuardedUpdateMixin(mixins.UpdateModelMixin, GuardedEdits):
    @extend_schema(parameters=[IF_MATCH])
    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        with self.unchanged():
            return super().update(request, *args, **kwargs)

    @extend_schema(parameters=[IF_MATCH])
    def partial_update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return self.update(request, *args, **kwargs, partial=True)
