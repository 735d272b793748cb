from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.labelling import groups
from annotation.labelling.queue.annotators import annotator_for
from annotation.labelling.queue.participants import LABELLERS
from slangq.api.operations import result_route
from slangq.api.serializers import reply_for
from slangq.api.views import ActionViewSet, CollectionViewSet


class GroupViewSet(ActionViewSet):
    """The groups that annotators may belong to. Nothing here says who is in one."""

    change = result_route("change", groups.change_groups)

    @extend_schema(responses=reply_for(groups.Groups))
    @action(detail=False)
    def names(self, request: Request, collection: str) -> Response:
        """The groups that people are asked about, and those that label files have named."""
        return Response(vars(groups.groups_in(self.collection)))


class DescriptionSerializer(serializers.Serializer[Any]):
    offered = serializers.ListField(child=serializers.CharField(), read_only=True)
    groups = serializers.ListField(
        child=serializers.CharField(),
        allow_null=True,
        help_text="Empty for none of them; null for no answer.",
    )
    is_open = serializers.BooleanField(default=False, help_text="Curators may be able to work them out.")


class OwnGroupsViewSet(CollectionViewSet):
    """What you have said about yourself."""

    serializer_class = DescriptionSerializer
    readers = writers = LABELLERS

    @action(detail=False)
    def groups(self, request: Request, collection: str) -> Response:
        """Your groups, which are optional."""
        said = groups.description_of(annotator_for(self.user, self.collection))
        own = {"groups": said.groups if said else None, "is_open": bool(said and said.is_open)}
        return Response({"offered": groups.offered(self.collection)} | own)

    @groups.mapping.put
    def describe(self, request: Request, collection: str) -> Response:
        """Say which groups you are in."""
        annotator, given = annotator_for(self.user, self.collection), self.parsed(DescriptionSerializer)
        if given["groups"] is None:
            groups.forget(annotator)
        else:
            groups.describe(annotator, **given)
        return self.groups(request, collection)

    @extend_schema(responses={204: None})
    @groups.mapping.delete
    def forget(self, request: Request, collection: str) -> Response:
        """Delete what you have said of your groups."""
        groups.forget(annotator_for(self.user, self.collection))
        return Response(status=204)
