from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.labelling.replies import GivenResponse
from annotation.labelling import adjudication, suggestions
from annotation.labelling.agreement.certainty import adjudication_queue
from annotation.labelling.consensus.ballots import with_names
from annotation.labelling.consensus.decisions import decision_on
from annotation.labelling.questionnaires.base import Question
from annotation.labelling.queue.annotators import annotator_for
from annotation.labelling.queue.participants import LABELLERS
from annotation.labelling.rounds.examples import examples_of, write_example
from annotation.labelling.wordings import current_wording, reword
from annotation.models.corpus import Usage
from annotation.models.labelling import Suggestion, Verdict
from annotation.models.people import VersionedText
from annotation.rules.gate import Reason
from annotation.visibility import shown_usages, usages_for
from slangq.accounts.models import Role
from slangq.accounts.roles import collection_for
from slangq.api.serializers import reply_field, stored_json
from slangq.api.views import CollectionViewSet
from slangq.tiers import Tier


class SuggestionSerializer(serializers.ModelSerializer[Suggestion]):
    by = serializers.StringRelatedField[Any]()

    class Meta:
        model = Suggestion
        fields = ["id", "term", "definition", "by", "status"]
        read_only_fields = ["status"]


class SuggestionDecisionSerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField([Suggestion.Status.ACCEPTED.value, Suggestion.Status.DECLINED.value])
    definition = serializers.CharField(default="", max_length=1000, help_text="Your rewording, if any.")


class SuggestionViewSet(mixins.ListModelMixin, mixins.CreateModelMixin, CollectionViewSet):
    """Missing terms and senses. Anyone who labels can suggest one; curators list and decide them."""

    serializer_class = SuggestionSerializer
    writers = LABELLERS
    filterset_fields = ["status"]

    def visible(self) -> QuerySet[Suggestion]:
        return collection_for(self.user, self.collection.slug, Role.CURATOR).suggestions.select_related("by")

    def perform_create(self, serializer: serializers.BaseSerializer[Suggestion]) -> None:
        serializer.instance = suggestions.suggest(
            annotator_for(self.user, self.collection), **serializer.validated_data
        )

    @extend_schema(request=SuggestionDecisionSerializer)
    @action(detail=True, methods=["post"])
    def decide(self, request: Request, collection: str, pk: int) -> Response:
        """Accept it into the lexicon, or decline it."""
        suggestion = self.get_object()
        suggestions.decide(suggestion, **self.parsed(SuggestionDecisionSerializer), by=self.user)
        return Response(SuggestionSerializer(suggestion).data)


class ReviewedUsageSerializer(serializers.ModelSerializer[Usage]):
    term = serializers.CharField(source="term.headword")
    sentence = serializers.CharField(source="sentence.text")
    spans = stored_json(list[list[int]], help_text="[start, end] pairs, in code points.")

    class Meta:
        model = Usage
        fields = ["id", "term", "sentence", "spans"]


class VerdictSerializer(serializers.ModelSerializer[Verdict]):
    values = serializers.DictField(child=serializers.CharField())
    seen = serializers.ListField(
        child=serializers.IntegerField(), help_text="The `answer` of each response that you read."
    )
    replaces = serializers.IntegerField(
        required=False, write_only=True, help_text="The `id` of the newest verdict, if the usage has one."
    )

    class Meta:
        model = Verdict
        fields = ["id", "usage", "values", "reason", "seen", "replaces", "is_example", "at"]
        read_only_fields = ["usage"]


class GroundSerializer(serializers.Serializer[Any]):
    ground = serializers.ChoiceField(list(adjudication.GROUNDS), required=False)


class WaitingUsageSerializer(ReviewedUsageSerializer):
    ground = serializers.ChoiceField(list(adjudication.GROUNDS))
    probability = serializers.FloatField(allow_null=True)

    class Meta(ReviewedUsageSerializer.Meta):
        fields = [*ReviewedUsageSerializer.Meta.fields, "ground", "probability"]


class UsageUnderReviewSerializer(ReviewedUsageSerializer):
    questions = reply_field(list[Question])
    responses = reply_field(list[GivenResponse])
    verdicts = VerdictSerializer(many=True)
    tier = reply_field(Tier | None)
    reason = reply_field(Reason | None)

    class Meta(ReviewedUsageSerializer.Meta):
        fields = [
            *ReviewedUsageSerializer.Meta.fields,
            "questions",
            "responses",
            "verdicts",
            "tier",
            "reason",
        ]


class AdjudicationViewSet(CollectionViewSet):
    """Verdicts on usages, by the usage's id."""

    serializer_class = ReviewedUsageSerializer
    filter_backends = []

    def visible(self) -> QuerySet[Usage]:
        return usages_for(self.user).filter(collection=self.collection).select_related("sentence", "term")

    def shown(self, ids: list[int]) -> list[dict[str, Any]]:
        usages = shown_usages(self.user, ids, "adjudication")
        return [ReviewedUsageSerializer(usages[pk]).data for pk in ids]

    @extend_schema(
        parameters=[GroundSerializer],
        responses=WaitingUsageSerializer,
    )
    def list(self, request: Request, collection: str) -> Response:
        """The usages that wait for a verdict, each with its `ground` and Dawid-Skene `probability`."""
        chosen = self.parsed(GroundSerializer).get("ground")
        waiting = adjudication_queue(self.collection)
        page: Any = self.paginate_queryset(
            [usage for usage, each in waiting.items() if chosen in (None, each.ground)]
        )
        return self.get_paginated_response([row | vars(waiting[row["id"]]) for row in self.shown(page)])

    @extend_schema(responses=UsageUnderReviewSerializer)
    def retrieve(self, request: Request, collection: str, pk: int) -> Response:
        """Any usage, with its questions, votes, verdicts and what the gate makes of them."""
        usage = self.get_object()
        decision = decision_on(usage)
        said = adjudication.responses_to(usage).select_related("annotator", "item")
        responses = [
            {
                "answer": each.newest,
                "annotator": name,
                "state": each.state,
                "values": each.values,
                "comment": each.comment,
            }
            for each, name in with_names(self.collection, said)
        ]
        found = {
            "questions": [asdict(each) for each in adjudication.verdict_questions(usage)],
            "responses": responses,
            "verdicts": VerdictSerializer(usage.verdicts.all(), many=True).data,
            "tier": decision and decision.tier,
            "reason": decision and decision.reason,
        }
        return Response(self.shown([pk])[0] | found)

    @extend_schema(request=VerdictSerializer, responses={201: VerdictSerializer})
    @action(detail=True, methods=["post"])
    def verdict(self, request: Request, collection: str, pk: int) -> Response:
        """Override the votes that you have seen."""
        verdict = adjudication.adjudicate(self.get_object(), **self.parsed(VerdictSerializer), by=self.user)
        return Response(VerdictSerializer(verdict).data, 201)

    @extend_schema(responses=VerdictSerializer(many=True))
    @action(detail=False)
    def examples(self, request: Request, collection: str) -> Response:
        """The verdicts that serve as practice."""
        return self.get_paginated_response(
            VerdictSerializer(self.paginate_queryset(examples_of(self.collection)), many=True).data
        )

    @extend_schema(responses={201: ReviewedUsageSerializer})
    @examples.mapping.post
    def add_example(self, request: Request, collection: str) -> Response:
        """Store a sentence of your own for practice. Give a verdict on it next."""
        given = self.parsed(ReviewedUsageSerializer)
        usage = write_example(
            self.collection, given["term"]["headword"], given["sentence"]["text"], by=self.user
        )
        return Response(self.shown([usage])[0], 201)


class WordingSerializer(serializers.ModelSerializer[VersionedText]):
    class Meta:
        model = VersionedText
        fields = ["kind", "version", "text", "created_at"]
        read_only_fields = ["version"]
        validators: list[Any] = []


class WordingViewSet(mixins.ListModelMixin, mixins.CreateModelMixin, CollectionViewSet):
    """The guidelines, warning, consent text and data use agreement, in Markdown. POST adds a version."""

    serializer_class = WordingSerializer
    readers = LABELLERS
    filterset_fields = ["kind"]

    def visible(self) -> QuerySet[VersionedText]:
        for kind in VersionedText.Kind.values:
            current_wording(self.collection, kind)
        return self.collection.wordings.order_by("kind", "-version")

    def perform_create(self, serializer: serializers.BaseSerializer[VersionedText]) -> None:
        serializer.instance = reword(self.collection, **serializer.validated_data)
