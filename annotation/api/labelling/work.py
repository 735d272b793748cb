from typing import Any

import msgspec
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.labelling import replies
from annotation.api.personal_data import OwnLabelling
from annotation.labelling import volunteers
from annotation.labelling.questionnaires.base import guidelines_of
from annotation.labelling.queue import annotators, answers, cards, dealing
from annotation.labelling.queue.participants import LABELLERS, participant_for, rounds_for
from annotation.labelling.rounds import progress
from annotation.models.labelling import Participant
from annotation.models.lexicon import Tag
from annotation.models.people import Annotator
from annotation.workflows import leaving
from slangq.api.serializers import reply_for
from slangq.api.views import CollectionViewSet, takes_nothing

ROUND = OpenApiParameter("id", int, "path", description="The round’s id.")


def plain(value: Any) -> Response:
    return Response(msgspec.to_builtins(value, enc_hook=cards.as_plain_text))


class SubmissionSerializer(serializers.Serializer[Any]):
    assignment = serializers.IntegerField(min_value=1, max_value=2**62)
    action = serializers.ChoiceField(list(answers.ACTIONS), default="answer")
    values = serializers.DictField(
        child=serializers.CharField(), default=dict, help_text="An option’s value for each question."
    )
    comment = serializers.CharField(allow_blank=True, default="", max_length=answers.LONGEST_COMMENT)
    seconds = serializers.FloatField(min_value=0, max_value=10**6, required=False)
    given_at = serializers.DateTimeField(
        required=False, help_text="For an answer that has waited. It never replaces one given later."
    )


class WorkViewSet(CollectionViewSet):
    """Your own labelling, in each round that is open to you."""

    readers = writers = LABELLERS
    filter_backends = []

    def participant(self) -> Participant:
        return participant_for(self.user, self.collection.slug, self.kwargs["pk"])

    @extend_schema(responses=extend_schema_serializer(many=False)(reply_for(replies.OwnRounds)))
    def list(self, request: Request, collection: str) -> Response:
        """The rounds that you may label in."""
        done = progress.done_by(self.user, self.collection)
        own = rounds_for(self.user, self.collection)
        return Response(
            {
                "results": [
                    {"id": each.pk, "name": each.name, "status": each.status, "done": done.get(each.pk, 0)}
                    for each in own
                ]
            }
        )

    @extend_schema(parameters=[ROUND], responses=reply_for(replies.Standing), operation_id="work_standing")
    def retrieve(self, request: Request, collection: str, pk: int) -> Response:
        """How far you are, and the round's guidelines."""
        participant = self.participant()
        return Response(dealing.standing(participant) | {"guidelines": guidelines_of(participant.round)})

    @takes_nothing(parameters=[ROUND], responses=reply_for(replies.Hand))
    @action(detail=True, methods=["post"])
    def deal(self, request: Request, collection: str, pk: int) -> Response:
        """Fill your batch, and return all its cards.

        `halt` says why there will be no more. They may hold slurs.
        """
        participant = self.participant()
        return plain(cards.batch_for(participant, dealing.deal(participant, is_arriving=True)))

    @extend_schema(parameters=[ROUND], request=SubmissionSerializer, responses=reply_for(replies.Receipt))
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, collection: str, pk: int) -> Response:
        """Answer, skip or flag a card. Sending the same again changes nothing."""
        return Response(
            cards.receipt(
                answers.submit(self.participant(), answers.Submission(**self.parsed(SubmissionSerializer)))
            )
        )

    @takes_nothing(parameters=[ROUND], responses={204: None})
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, collection: str, pk: int) -> Response:
        """Give your unanswered cards back."""
        dealing.give_back_batch(self.participant())
        return Response(status=204)

    @extend_schema(
        parameters=[ROUND, OpenApiParameter("page", int)],
        responses=reply_for(replies.AnsweredCard)(many=True),
    )
    @action(detail=True)
    def history(self, request: Request, collection: str, pk: int) -> Response:
        """Your answers, newest first."""
        participant = self.participant()
        page = self.paginate_queryset(dealing.history(participant)) or []
        return self.get_paginated_response(plain(cards.history_for(participant, page)).data)


class CareSerializer(serializers.ModelSerializer[Annotator]):
    terms = serializers.ListField(
        child=serializers.CharField(), required=False, write_only=True, help_text="Headwords to leave out."
    )
    avoided_terms = serializers.SlugRelatedField[Any](slug_field="headword", many=True, read_only=True)
    avoided_tags = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62), source="avoided_tag_ids", required=False
    )

    class Meta:
        model = Annotator
        fields = [
            "name",
            "blurs",
            "uses_keys",
            "sees_sensitive",
            "break_minutes",
            "daily_cap",
            "terms",
            "avoided_terms",
            "avoided_tags",
        ]
        read_only_fields = ["name"]


class OwnViewSet(CollectionViewSet):
    """What is stored about you as someone who labels."""

    serializer_class = CareSerializer
    readers = writers = LABELLERS

    @property
    def annotator(self) -> Annotator:
        return annotators.annotator_for(self.user, self.collection)

    @action(detail=False)
    def care(self, request: Request, collection: str) -> Response:
        """Your comfort settings."""
        annotator = self.annotator
        return Response(
            CareSerializer(annotator).data
            | {"avoided_tags": [tag.pk for tag in annotator.avoided_tags.all()]}
        )

    @care.mapping.patch
    def change_care(self, request: Request, collection: str) -> Response:
        """Change some of your comfort settings."""
        given = self.parsed(CareSerializer)
        if "avoided_tag_ids" in given:
            given["avoided_tags"] = Tag.objects.filter(
                collection=self.collection, pk__in=given.pop("avoided_tag_ids")
            )
        annotators.set_care(self.annotator, **given)
        return self.care(request, collection)

    @extend_schema(responses=reply_for(OwnLabelling))
    @action(detail=False)
    def data(self, request: Request, collection: str) -> Response:
        """All your answers."""
        return Response(volunteers.data_of(self.annotator))

    @extend_schema(responses={204: None})
    @data.mapping.delete
    def leave(self, request: Request, collection: str) -> Response:
        """Leave as a volunteer, which deletes your answers. A “harmful” or a flag stays, with no name."""
        leaving.leave(self.annotator)
        return Response(status=204)
