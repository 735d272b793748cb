from collections.abc import Iterable
from mimetypes import guess_type

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header


def attachment(chunks: Iterable[bytes], name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)}
    kind = guess_type(name)[0] or "application/octet-stream"
    return StreamingHttpResponse(chunks, content_type=kind, headers=headers)
