from collections.abc import Iterable
from mimetypes import guess_type
from typing import Any

from django.http import JsonResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header


def attachment(chunks: Iterable[bytes], name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)}
    kind = guess_type(name)[0] or "application/octet-stream"
    return StreamingHttpResponse(chunks, content_type=kind, headers=headers)


def own_data(data: dict[str, Any]) -> JsonResponse:
    """What is stored about a person, for them to read."""
    return JsonResponse(
        data,
        json_dumps_params={"indent": 2, "ensure_ascii": False},
        headers={"Content-Disposition": 'attachment; filename="my-data.json"'},
    )
