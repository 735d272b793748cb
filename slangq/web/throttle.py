"""Limits on the forms that anyone can reach."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.cache import cache
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils.crypto import salted_hmac

from slangq.web.views import View

HOUR = 3600
# A classroom or a campus shares one address, so it gets the allowance of several people.
PEOPLE_AT_ONE_ADDRESS = 10


def exceeds(scope: str, identity: str, per_hour: int) -> bool:
    """Count one attempt. Counters live in memory under a keyed hash: no address is ever stored."""
    key = salted_hmac(scope, identity).hexdigest()
    cache.add(key, 0, HOUR)
    return cache.incr(key) > per_hour


def throttled(scope: str, *, per_hour: int, per_field: str = "") -> Callable[[View], View]:
    """Limit POSTs from one address or, with `per_field`, for one value of that field from anywhere."""

    def is_over(request: HttpRequest) -> bool:
        address = request.META.get("REMOTE_ADDR", "")
        if not per_field:
            return exceeds(scope, address, per_hour)
        value = request.POST.get(per_field, "").strip().casefold()
        return exceeds(scope, address, per_hour * PEOPLE_AT_ONE_ADDRESS) or exceeds(
            per_field, value, per_hour
        )

    def decorate(view: View) -> View:
        @wraps(view)
        def limited(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if request.method == "POST" and is_over(request):
                explanation = "There have been too many attempts. Please try again in an hour."
                return render(request, "400.html", {"explanation": explanation}, status=429)
            return view(request, *args, **kwargs)

        return limited

    return decorate
