from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from slangq.errors import InputError
from slangq.web.errors import refusal

Handler = Callable[[HttpRequest], HttpResponse]


def private_by_default(get_response: Handler) -> Handler:
    """Nothing is cached, so a takedown or a revocation holds at once; nothing is indexed unless it asks."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Cache-Control"] = "no-store"
        response.setdefault("X-Robots-Tag", "noindex, nofollow")
        return response

    return middleware


def refuse_nul(get_response: Handler) -> Handler:
    """PostgreSQL cannot even search for a NUL. Forms refuse it in a body; this does in the address."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return refusal(request, "An address cannot hold a NUL character.", 400)
        return get_response(request)

    return middleware


class ExplainErrors(MiddlewareMixin):
    """An InputError that no form has caught becomes a page with its message."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, InputError):
            return render(request, "400.html", {"explanation": exception}, status=400)
        return None
