"""API routes made from an operation: `merge = job_route("merge", merging.merge_similar)`."""

from collections.abc import Callable
from typing import Any, get_type_hints

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from slangq.api.jobs import JobSerializer, accepted
from slangq.api.serializers import reply_for, serializer_for
from slangq.api.views import CollectionViewSet
from slangq.jobs.uploads import kept
from slangq.operations.fields import options_of, perform, upload_of

Operation = Callable[..., Any]


def handler(
    name: str,
    operation: Operation,
    respond: Callable[[Any], Response],
    responses: Any,
    *,
    is_job: bool = False,
) -> Any:
    """A view method called `name`, which the operation's docstring describes."""
    declared, upload = options_of(operation), upload_of(operation)
    serializer = serializer_for(declared, upload)

    def handle(self: CollectionViewSet, request: Request, **kwargs: Any) -> Response:
        given = self.parsed(serializer)
        files = given.pop("files", None) or ([given.pop("file")] if upload else [])
        options = declared.parse(given)
        with kept(files, for_a_job=is_job) as paths:
            inputs = [paths] if upload == "files" else paths
            return respond(perform(operation, self.collection, *inputs, options=options, by=self.user))

    handle.__name__, handle.__doc__ = name, operation.__doc__
    has_body = upload or declared.model_fields
    return extend_schema(request=serializer if has_body else None, responses=responses, filters=False)(handle)


def job_handler(name: str, start: Operation) -> Any:
    return handler(name, start, accepted, {202: JobSerializer}, is_job=True)


def route(method: Any, path: str = "", **settings: Any) -> Any:
    """Make a handler a POST on the collection's `path`, by default its name."""
    path, schema = path or method.__name__, method.kwargs
    action(detail=False, methods=["post"], url_path=path, url_name=path, **settings)(method)
    method.kwargs |= schema
    return method


def upload_settings(operation: Operation) -> dict[str, Any]:
    return {"parser_classes": [MultiPartParser]} if upload_of(operation) else {}


def job_route(name: str, start: Operation, path: str = "") -> Any:
    return route(job_handler(name, start), path, **upload_settings(start))


def result_route(name: str, operation: Operation, path: str = "") -> Any:
    """For an operation that returns a dataclass at once."""
    reply = reply_for(get_type_hints(operation)["return"])
    method = handler(name, operation, lambda found: Response(reply(found).data), reply)
    return route(method, path, **upload_settings(operation))
