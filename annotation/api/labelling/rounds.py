from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.labelling import adjudication, entries, plans, progress, rounds, seats, volunteers
from annotation.labelling.sampling import Pool, Sample
from annotation.labelling.wordings import wording_numbered
from annotation.models.labelling import Call, Round
from annotation.models.people import Wording
from slangq.accounts.models import User
from slangq.accounts.roles import account_named
from slangq.api.views import CollectionViewSet


def count(least: int = 1, most: int = rounds.MOST_ITEMS, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=least, max_value=most, **options or {"required": False})


def names(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(max_length=200), default=list, max_length=1000, **options
    )


class SampleSerializer(serializers.Serializer[Any]):
    pool = serializers.ChoiceField(Pool.choices, default=Pool.NEW.value)
    size = count()
    seed = count(0, 2**31, default=0)
    terms = names()
    sources = names()
    least_rating = count(most=5)
    per_term = count()


class RoundSerializer(serializers.ModelSerializer[Round]):
    guidelines = serializers.SlugRelatedField[Any](slug_field="version", read_only=True, allow_null=True)

    class Meta:
        model = Round
        exclude = ["collection"]


class OpeningSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    overlap = count(most=rounds.MOST_OVERLAP, default=2)


class KnownAnswersSerializer(OpeningSerializer):
    guidelines = count(required=False, help_text="A version; by default the newest.")
    practice_size = count(0, 100)
    qualifying_percent = count(0, 100)
    gold_size = count(0, 1000)


class NewRoundSerializer(KnownAnswersSerializer):
    kind = serializers.ChoiceField(
        [Round.Kind.MAIN.value, Round.Kind.PILOT.value, Round.Kind.CHECK.value], required=False
    )
    people = names(help_text="User names; by default all the annotators and curators.")
    sample = SampleSerializer(required=False)


class NewPlanSerializer(serializers.Serializer[Any]):
    primary = serializers.CharField()
    checkers = names()
    sample = SampleSerializer(required=False)
    pilot_size = count(0)
    batches = count(most=50)
    check_size = count()


class NewCrowdRoundSerializer(KnownAnswersSerializer):
    percent = count(most=100, default=plans.CROWD_PERCENT)
    restricted_percent = count(0, 100, default=plans.RESTRICTED_PERCENT)
    batch_size = count(most=1000, default=plans.CROWD_BATCH)
    seed = count(0, 2**31, default=0)


class NewEntryRoundSerializer(OpeningSerializer):
    people = names()
    size = count(default=None)
    seed = count(0, 2**31, default=0)


class RoundChangeSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(Round.Status.choices, required=False)
    add_people = names()


class RowSerializer(serializers.Serializer[Any]):
    id = count(most=2**62, required=True)


def accounts(usernames: list[str]) -> list[User]:
    return list(dict.fromkeys(map(account_named, usernames)))


class RoundViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, CollectionViewSet):
    """Rounds, as curators manage them. People label through `work`."""

    serializer_class = RoundSerializer
    filterset_fields = ["status", "kind", "questionnaire"]

    def visible(self) -> QuerySet[Round]:
        return self.collection.rounds.select_related("guidelines")

    def unsaved(self, given: dict[str, Any]) -> Round:
        if version := given.pop("guidelines", None):
            given["guidelines"] = wording_numbered(self.collection, Wording.Kind.GUIDELINES, version)
        return Round(collection=self.collection, **given)

    @extend_schema(request=NewRoundSerializer, responses={201: RoundSerializer})
    def create(self, request: Request, collection: str) -> Response:
        """Open a round on a seeded sample of usages."""
        given = self.parsed(NewRoundSerializer)
        sample, people = Sample(**given.pop("sample", {})), accounts(given.pop("people"))
        return Response(
            RoundSerializer(rounds.open_usage_round(self.unsaved(given), sample, people)).data, 201
        )

    @extend_schema(request=NewPlanSerializer, responses={201: RoundSerializer(many=True)}, filters=False)
    @action(detail=False, methods=["post"], pagination_class=None)
    def plan(self, request: Request, collection: str) -> Response:
        """A pilot, then a primary annotator's batches with shared checks between them."""
        given = self.parsed(NewPlanSerializer)
        sample, primary = Sample(**given.pop("sample", {})), account_named(given.pop("primary"))
        opened = plans.open_plan(self.collection, sample, primary, accounts(given.pop("checkers")), **given)
        return Response(RoundSerializer(opened, many=True).data, 201)

    @extend_schema(request=NewCrowdRoundSerializer, responses={201: RoundSerializer})
    @action(detail=False, methods=["post"])
    def crowd(self, request: Request, collection: str) -> Response:
        """Open a round in which volunteers check what the experts have passed."""
        given = self.parsed(NewCrowdRoundSerializer)
        sample = {name: given.pop(name) for name in ("percent", "restricted_percent", "seed")}
        return Response(RoundSerializer(plans.open_crowd_round(self.unsaved(given), **sample)).data, 201)

    @extend_schema(request=NewEntryRoundSerializer, responses={201: RoundSerializer})
    @action(detail=False, methods=["post"])
    def validation(self, request: Request, collection: str) -> Response:
        """Open a round that validates the lexicon's entries."""
        given = self.parsed(NewEntryRoundSerializer)
        people, size, seed = accounts(given.pop("people")), given.pop("size"), given.pop("seed")
        return Response(
            RoundSerializer(rounds.open_entry_round(self.unsaved(given), people, size=size, seed=seed)).data,
            201,
        )

    @extend_schema(request=RoundChangeSerializer)
    def partial_update(self, request: Request, collection: str, pk: int) -> Response:
        """Pause, close or reopen the round, or seat more people."""
        round, given = self.get_object(), self.parsed(RoundChangeSerializer)
        for person in accounts(given["add_people"]):
            seats.seat_person(round, person)
        if "status" in given:
            rounds.set_status(round, given["status"])
        return Response(RoundSerializer(round).data)

    @extend_schema(request=None, responses={201: RoundSerializer})
    @action(detail=True, methods=["post"])
    def relabel(self, request: Request, collection: str, pk: int) -> Response:
        """Close the round, and open its items again under the newest guidelines."""
        return Response(RoundSerializer(rounds.relabel(self.get_object())).data, 201)

    @extend_schema(responses=dict)
    @action(detail=True)
    def progress(self, request: Request, collection: str, pk: int) -> Response:
        """Labels given and needed, each person's counts and scores, and the flags."""
        round = self.get_object()
        flags = [
            {"item": each.item_id, "subject": each.item.subject, "comment": each.comment}
            for each in adjudication.flags_in(round)
        ]
        people = [asdict(each) for each in progress.people_in(round)]
        return Response(
            asdict(progress.progress_of([round])[pk])
            | {"people": people, "flags": flags, "groups": volunteers.described_groups(round)}
        )

    @extend_schema(request=RowSerializer, responses={204: None})
    @action(detail=True, methods=["post"], url_path="dismiss-flag")
    def dismiss_flag(self, request: Request, collection: str, pk: int) -> Response:
        """Put the flagged item with this id back in the queue."""
        adjudication.dismiss_flag(
            get_object_or_404(self.get_object().items, pk=self.parsed(RowSerializer)["id"]), by=self.user
        )
        return Response(status=204)

    @extend_schema(responses=dict)
    @action(detail=True)
    def entries(self, request: Request, collection: str, pk: int) -> Response:
        """What came of a validation round, for each entry."""
        found = entries.validations(get_object_or_404(self.visible(), pk=pk, questionnaire="entries"))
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
        entries.adopt_fix(self.get_object(), self.parsed(RowSerializer)["id"], by=self.user)
        return Response(status=204)


class CallSerializer(serializers.ModelSerializer[Call]):
    round = count(most=2**62, source="round_id")
    url = serializers.URLField(source="invitation.url", read_only=True)
    places = count(most=100_000, source="invitation.places")
    taken = serializers.IntegerField(source="invitation.taken", read_only=True)
    ends_at = serializers.DateTimeField(source="invitation.ends_at")
    descriptions = names()

    class Meta:
        model = Call
        fields = [
            "id",
            "round",
            "invitation",
            "url",
            "places",
            "taken",
            "ends_at",
            "completion_code",
            "return_url",
            "descriptions",
        ]
        read_only_fields = ["invitation"]


class CallViewSet(mixins.ListModelMixin, mixins.CreateModelMixin, CollectionViewSet):
    """Invitations for volunteers. To end one, delete its `invitation`."""

    serializer_class = CallSerializer

    def visible(self) -> QuerySet[Call]:
        return (
            Call.objects.filter(round__collection=self.collection).select_related("invitation").order_by("pk")
        )

    def perform_create(self, serializer: serializers.BaseSerializer[Call]) -> None:
        given = dict(serializer.validated_data)
        round = get_object_or_404(self.collection.rounds, pk=given.pop("round_id"))
        serializer.instance = volunteers.open_call(round, by=self.user, **given.pop("invitation"), **given)
