"""What every page view starts from."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponseBase

from slangq.accounts.archives import check_route
from slangq.accounts.models import Collection, Role, User
from slangq.accounts.roles import collection_for, require_administrator
from slangq.web.page_language import is_translated, translate_page

PAGE_SIZE = 50

View = Callable[..., HttpResponseBase]


def signed_in(request: HttpRequest) -> User:
    """The user of a page that is not marked `login_not_required`."""
    return cast(User, request.user)


def show_within(request: HttpRequest, collection: Collection | None) -> None:
    """Put the collection's name and stages in the navigation, and a translated page in its language."""
    request.collection = collection  # type: ignore[attr-defined]
    if is_translated(request):
        translate_page(request, collection)


def collection_view(*roles: Role) -> Callable[[View], View]:
    """Swap the address's `collection` slug for the collection, if the user holds one of `roles` in it."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, collection: str, **kwargs: Any) -> HttpResponseBase:
            found = collection_for(request.user, collection, *roles)
            show_within(request, found)
            check_route(found, request)
            return view(request, found, **kwargs)

        return guarded

    return decorate


def administrator_view(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        require_administrator(signed_in(request))
        return view(request, **kwargs)

    return guarded


def paginate(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page[Any]:
    """The page that `?page=` asks for; `parts/pages.html` renders its links."""
    return Paginator(rows, size).get_page(request.GET.get("page"))
