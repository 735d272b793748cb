"""What every API view starts from."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, cast

from django.db.models import QuerySet
from rest_framework import serializers, viewsets
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from slangq.accounts.models import Collection, Role, User
from slangq.accounts.roles import collection_for

IN_COLLECTION = "collections/<slug:collection>"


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

    def parsed(self, serializer_class: type[serializers.BaseSerializer[Any]]) -> dict[str, Any]:
        """The request's body, or for a GET its query, validated."""
        data = self.request.query_params if self.request.method in SAFE_METHODS else self.request.data
        serializer = serializer_class(data=data, context=self.get_serializer_context())
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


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
        _ = self.collection
