"""What every API view starts from."""

from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from typing import Any, cast

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from slangq.accounts.archives import check_route
from slangq.accounts.models import Collection, Role, User
from slangq.accounts.roles import collection_for
from slangq.api.serializers import refuse_unknown, serializer_for
from slangq.operations.options import Options

CSRF_TOKEN = "csrfmiddlewaretoken"
IN_COLLECTION = "collections/<slug:collection>"
FILE = {(200, "*/*"): OpenApiTypes.BINARY}  # the `responses` of a download


class ViewSet(viewsets.GenericViewSet[Any]):
    lookup_value_converter = "int"

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def visible(self) -> QuerySet[Any]:
        """The rows that this request may reach."""
        raise NotImplementedError

    def get_queryset(self) -> QuerySet[Any]:
        if getattr(self, "swagger_fake_view", False):  # the schema is written with no user at hand
            return cast(Any, self.serializer_class).Meta.model.objects.none()
        return self.visible()

    def get_serializer(self, *args: Any, **kwargs: Any) -> Any:
        serializer: Any = super().get_serializer(*args, **kwargs)
        if "data" in kwargs:
            refuse_unknown(kwargs["data"], serializer.fields, [CSRF_TOKEN])
        return serializer

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.action == "list":
            refuse_unknown(self.request.query_params, {}, self.listing_parameters())
        return super().filter_queryset(queryset)

    def listing_parameters(self) -> list[str]:
        filters = getattr(getattr(self, "filterset_class", None), "base_filters", None)
        return [*(filters or getattr(self, "filterset_fields", [])), "page", "page_size"]

    def parsed(
        self, serializer_class: type[serializers.Serializer[Any]], *, from_query: bool = False
    ) -> dict[str, Any]:
        """The request's body, or for a GET its query, validated."""
        is_query = from_query or self.request.method in SAFE_METHODS
        data = self.request.query_params if is_query else self.request.data
        serializer = serializer_class(data=data, context=self.get_serializer_context())
        refuse_unknown(data, serializer.fields, self.listing_parameters() if is_query else [CSRF_TOKEN])
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def given[Declared: Options](self, options: type[Declared]) -> Declared:
        return options.parse(self.parsed(serializer_for(options)))


class CollectionViewSet(ViewSet):
    """Routes under a collection. They are its curators' alone, unless `readers` or `writers` says more."""

    readers: Sequence[Role] = (Role.CURATOR,)
    writers: Sequence[Role] = (Role.CURATOR,)

    @cached_property
    def collection(self) -> Collection:
        roles = self.readers if self.request.method in SAFE_METHODS else self.writers
        return collection_for(self.user, self.kwargs["collection"], *roles)

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        check_route(self.collection, request)


class ActionViewSet(CollectionViewSet):
    """Routes that list no table, and so have no pages and no filters."""

    pagination_class = None
    filter_backends = ()


def takes_nothing(**schema: Any) -> Callable[[Callable[..., Any]], Any]:
    """In place of `extend_schema`, for an action with no body."""

    def decorate(handler: Callable[..., Any]) -> Any:
        @wraps(handler)
        def checked(self: ViewSet, request: Request, **kwargs: Any) -> Any:
            self.given(Options)
            return handler(self, request, **kwargs)

        return extend_schema(request=None, **schema)(checked)

    return decorate
