from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.labelling.meanings import comparison, groups, shares
from annotation.labelling.meanings.rounds import open_round_on
from annotation.lexicon.spellings import terms_named
from annotation.models.predictions import SenseGroup
from slangq.api.operations import job_handler
from slangq.api.serializers import reply_for, serializer_for
from slangq.api.views import ActionViewSet, takes_nothing


class GroupQuerySerializer(serializers.Serializer[Any]):
    term = serializers.CharField(max_length=100, help_text="A headword.")


class MadeSerializer(serializers.ModelSerializer[SenseGroup]):
    class Meta:
        model = SenseGroup
        fields = ["id", "sense"]


class OpenedSerializer(serializers.Serializer[Any]):
    round = serializers.IntegerField()


class SenseGroupViewSet(ActionViewSet):
    """Usages of a term that seem to mean the same."""

    serializer_class = MadeSerializer

    create = job_handler("create", groups.start_grouping)

    def visible(self) -> QuerySet[SenseGroup]:
        return SenseGroup.objects.filter(term__collection=self.collection)

    @extend_schema(parameters=[GroupQuerySerializer], responses=reply_for(groups.DescribedGroup)(many=True))
    def list(self, request: Request, **kwargs: Any) -> Response:
        """One term's groups, each with its sense and its most typical sentences."""
        [term] = terms_named(self.collection, [self.parsed(GroupQuerySerializer)["term"]])
        return Response(
            [asdict(each) for each in groups.groups_of(self.collection.terms.get(pk=term), self.user)]
        )

    @takes_nothing(responses=MadeSerializer)
    @action(detail=True, methods=["post"])
    def sense(self, request: Request, **kwargs: Any) -> Response:
        """Make the group a slang sense, which then needs its definition."""
        groups.make_sense(group := self.get_object(), by=self.user)
        return Response(MadeSerializer(group).data)

    @takes_nothing(responses=OpenedSerializer)
    @action(detail=True, methods=["post"])
    def round(self, request: Request, **kwargs: Any) -> Response:
        """Open a round on the group's most typical usages."""
        return Response({"round": open_round_on(self.get_object()).pk})


class TrendViewSet(ActionViewSet):
    @extend_schema(parameters=[serializer_for(shares.TrendOptions)], responses=reply_for(shares.Trend))
    @action(detail=False)
    def trends(self, request: Request, **kwargs: Any) -> Response:
        """A term's rate per million words and each sense's share, by year or month."""
        return Response(asdict(shares.trend(self.collection, self.given(shares.TrendOptions), by=self.user)))

    @extend_schema(
        parameters=[serializer_for(comparison.ChangeOptions)], responses=reply_for(comparison.Changes)
    )
    @action(detail=False)
    def change(self, request: Request, **kwargs: Any) -> Response:
        """The terms that are new, rising, fading or changing in meaning, and then all the others."""
        return Response(
            asdict(comparison.compare(self.collection, self.given(comparison.ChangeOptions), by=self.user))
        )
