from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.labelling import replies
from annotation.labelling import adjudication, groups, prolific, volunteers
from annotation.labelling.queue import participants, stalls
from annotation.labelling.rounds import opening, operations, progress, upkeep, validation
from annotation.models.labelling import Recruitment, Round
from slangq.api.operations import handler, result_route, route
from slangq.api.serializers import reply_for, stored_json
from slangq.api.stale_edits import IF_MATCH, GuardedEdits
from slangq.api.views import CollectionViewSet, takes_nothing


def count(most: int, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=most, **options)


def names(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=200), default=list, max_length=1000, **options
    )


class RoundSerializer(serializers.ModelSerializer[Round]):
    questions = serializers.SlugRelatedField[Any](
        source="question_set", slug_field="version", read_only=True, allow_null=True
    )
    guidelines = serializers.SlugRelatedField[Any](slug_field="version", read_only=True, allow_null=True)
    groups = stored_json(list[str], help_text="Of annotators, each of which labels every item.")

    class Meta:
        model = Round
        exclude = ["collection", "question_set"]


class RoundChangeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=upkeep.LONGEST_NAME, required=False)
    status = serializers.ChoiceField(upkeep.STATUSES, required=False)
    add_people = names()


class RowSerializer(serializers.Serializer[Any]):
    id = count(most=2**62, required=True)


def opening_handler(name: str, start: Callable[..., Any], *, many: bool = False) -> Any:
    def respond(opened: Any) -> Response:
        return Response(RoundSerializer(opened, many=many).data, 201)

    return handler(name, start, respond, {201: RoundSerializer(many=many)})


class RoundViewSet(mixins.ListModelMixin, GuardedEdits, CollectionViewSet):
    """Rounds, as curators manage them. People label through `work`."""

    serializer_class = RoundSerializer
    filterset_fields = ["status", "kind", "questionnaire"]

    def visible(self) -> QuerySet[Round]:
        return self.collection.rounds.select_related("guidelines", "question_set")

    create = opening_handler("create", operations.start_round)
    plan = route(opening_handler("plan", operations.start_plan, many=True), pagination_class=None)
    crowd = route(opening_handler("crowd", operations.start_crowd_round))
    validation = route(opening_handler("validation", operations.start_entry_round))

    @extend_schema(request=RoundChangeSerializer, parameters=[IF_MATCH])
    def partial_update(self, request: Request, collection: str, pk: int) -> Response:
        """Rename, pause, close or reopen the round, or add more people."""
        with self.unchanged(), transaction.atomic():
            round, given = self.get_object(), self.parsed(RoundChangeSerializer)
            for person in operations.accounts(given["add_people"]):
                participants.add_participant(round, person)
            if "status" in given:
                upkeep.set_status(round, given["status"])
            if "name" in given:
                upkeep.rename(round, given["name"])
        return Response(RoundSerializer(round).data)

    def destroy(self, request: Request, collection: str, pk: int) -> Response:
        """Delete a round in which nobody has answered."""
        upkeep.delete_round(self.get_object(), by=self.user)
        return Response(status=204)

    @takes_nothing(responses={201: RoundSerializer})
    @action(detail=True, methods=["post"])
    def relabel(self, request: Request, collection: str, pk: int) -> Response:
        """Close the round, and open its items again under the newest guidelines."""
        return Response(RoundSerializer(opening.relabel(self.get_object(), by=self.user)).data, 201)

    @extend_schema(responses=reply_for(replies.RoundReport))
    @action(detail=True)
    def progress(self, request: Request, collection: str, pk: int) -> Response:
        """Labels given and needed, each person's counts and scores, the flags and the stalled items."""
        round = self.get_object()
        flags = [
            {"item": each.item_id, "subject": each.item.subject, "comment": each.comment}
            for each in adjudication.flags_in(round)
        ]
        stalled = stalls.with_counts(stalls.stalled_items(round))
        short = list(stalled.values("subject", "labels", "skips", item=F("pk")))
        people = [asdict(each) for each in progress.people_in(round)]
        described = groups.described_groups(round)
        return Response(
            asdict(progress.progress_of([round])[pk])
            | {
                "people": people,
                "flags": flags,
                "stalled": short,
                "groups": {name: each.size for name, each in described.items()},
                "blurred_groups": [name for name, each in described.items() if each.blurred],
            }
        )

    @extend_schema(request=RowSerializer, responses={204: None})
    @action(detail=True, methods=["post"], url_path="dismiss-flag")
    def dismiss_flag(self, request: Request, collection: str, pk: int) -> Response:
        """Put the flagged item with this id back in the queue."""
        adjudication.dismiss_flag(
            get_object_or_404(self.get_object().items, pk=self.parsed(RowSerializer)["id"]), by=self.user
        )
        return Response(status=204)

    @extend_schema(request=RowSerializer, responses={204: None})
    @action(detail=True, methods=["post"], url_path="set-aside")
    def set_aside(self, request: Request, collection: str, pk: int) -> Response:
        """Stop waiting for the stalled item with this id."""
        stalls.set_aside(
            get_object_or_404(self.get_object().items, pk=self.parsed(RowSerializer)["id"]), by=self.user
        )
        return Response(status=204)

    @extend_schema(responses=reply_for(replies.ValidatedEntries))
    @action(detail=True)
    def entries(self, request: Request, collection: str, pk: int) -> Response:
        """What came of a validation round, for each entry."""
        found = validation.validations(get_object_or_404(self.visible(), pk=pk, questionnaire="entries"))
        rows = [
            {
                "sense": each.sense.pk,
                "term": each.sense.term.headword,
                "outcome": each.outcome,
                "votes": each.votes,
                "comments": list(map(asdict, each.comments)),
            }
            for each in found
        ]
        return Response({"results": rows})

    @extend_schema(request=RowSerializer, responses={204: None})
    @action(detail=True, methods=["post"], url_path="adopt-fix")
    def adopt_fix(self, request: Request, collection: str, pk: int) -> Response:
        """Make the comment with this id its entry's definition."""
        validation.adopt_fix(self.get_object(), self.parsed(RowSerializer)["id"], by=self.user)
        return Response(status=204)


class CallSerializer(serializers.ModelSerializer[Recruitment]):
    round = count(most=2**62, source="round_id")
    url = serializers.URLField(source="invitation.url", read_only=True)
    places = count(most=100_000, source="invitation.places")
    taken = serializers.IntegerField(source="invitation.taken", read_only=True)
    ends_at = serializers.DateTimeField(source="invitation.ends_at")
    descriptions = names(help_text="Added to the groups that the collection offers, all of which are given.")

    class Meta:
        model = Recruitment
        fields = [
            "id",
            "round",
            "invitation",
            "url",
            "places",
            "taken",
            "ends_at",
            "completion_code",
            "screened_out_code",
            "nothing_left_code",
            "return_url",
            "descriptions",
        ]
        read_only_fields = ["invitation"]

    def to_representation(self, instance: Recruitment) -> dict[str, Any]:
        offered = instance.round.collection.annotator_groups.all()
        return super().to_representation(instance) | {"descriptions": [each.name for each in offered]}


class CallViewSet(mixins.ListModelMixin, mixins.CreateModelMixin, CollectionViewSet):
    """Invitations for volunteers. To end one, delete its `invitation`."""

    serializer_class = CallSerializer

    prolific = result_route("prolific", prolific.match_submissions)

    def visible(self) -> QuerySet[Recruitment]:
        return (
            Recruitment.objects.filter(round__collection=self.collection)
            .select_related("invitation")
            .prefetch_related("round__collection__annotator_groups")
            .order_by("pk")
        )

    def perform_create(self, serializer: serializers.BaseSerializer[Recruitment]) -> None:
        given = dict(serializer.validated_data)
        round = get_object_or_404(self.collection.rounds, pk=given.pop("round_id"))
        serializer.instance = volunteers.open_recruitment(
            round, by=self.user, **given.pop("invitation"), **given
        )
