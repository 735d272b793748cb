from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler

from slangq.errors import InputError


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status=400)
    return exception_handler(error, context)
