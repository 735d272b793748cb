from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import visibility
from annotation.api.corpus import serializers
from annotation.assistance import prompts
from annotation.corpus import breakdowns, duplicates, exporting, prefilter, scenarios, statistics
from annotation.corpus.jobs import mine_corpus, mine_examples
from annotation.corpus.preview import preview_corpus
from annotation.corpus.search import UsageFilter
from annotation.labelling.learning.estimates import set_recall
from annotation.labelling.learning.jobs import start_prefilter
from annotation.labelling.learning.report import LearningReport, learning_report
from annotation.labelling.learning.scores import import_scores
from annotation.labelling.rounds import losses
from annotation.models.corpus import Usage
from annotation.releases import funnel
from slangq.api.operations import job_handler, job_route, result_route
from slangq.api.serializers import reply_for, serializer_for
from slangq.api.views import FILE, ActionViewSet, CollectionViewSet, takes_nothing
from slangq.web.downloads import attachment


class UsageViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, CollectionViewSet):
    """One term in one sentence. This is unlabelled, internal text."""

    serializer_class = serializers.UsageSerializer
    filterset_class = UsageFilter

    def visible(self) -> QuerySet[Usage]:
        usages = visibility.usages_for(self.user).filter(collection=self.collection)
        return usages.order_by("pk").prefetch_related("term", "sentence__source")

    def get_serializer(self, shown: Usage | Sequence[Usage] = (), **kwargs: Any) -> Any:
        if shown:
            usages = [shown] if isinstance(shown, Usage) else shown
            visibility.log_shown(self.user, [usage.sentence_id for usage in usages], "the API’s usages")
        return super().get_serializer(shown, **kwargs)

    @extend_schema(
        parameters=[serializers.UsageFormatSerializer],
        responses=FILE,
        filters=True,
    )
    @action(detail=False)
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """All the usages that the filters leave, as JSON Lines or CSV."""
        kind = exporting.UsageFormat(self.parsed(serializers.UsageFormatSerializer)["format"])
        chunks = exporting.export(
            self.filter_queryset(self.visible()).prefetch_related(None), kind, by=self.user
        )
        return attachment(chunks, f"{self.collection.slug}-usages.{kind}")

    @extend_schema(
        parameters=[serializers.BreakdownSerializer], responses=reply_for(breakdowns.Breakdown), filters=True
    )
    @action(detail=False)
    def breakdown(self, request: Request, **kwargs: Any) -> Response:
        """How many of the usages that the filters leave there are in each group."""
        by = self.parsed(serializers.BreakdownSerializer)["by"]
        return Response(asdict(breakdowns.breakdown(self.filter_queryset(self.visible()), by)))

    @takes_nothing(responses={204: None})
    @action(detail=True, methods=["post"])
    def ungroup(self, request: Request, **kwargs: Any) -> Response:
        """Put a near duplicate back on the short list, where later runs leave it."""
        duplicates.keep_both(self.get_object())
        return Response(status=204)


class CorpusViewSet(ActionViewSet):
    mine = job_route("mine", mine_corpus)
    preview = result_route("preview", preview_corpus)
    examples = job_route("examples", mine_examples)
    scenarios = job_route("scenarios", scenarios.generate_scenarios)
    statistics = job_route("statistics", statistics.measure_sources)
    group = job_route("group", duplicates.group_near_duplicates, "duplicates")

    @extend_schema(responses={204: None})
    @group.mapping.delete
    def ungroup(self, request: Request, **kwargs: Any) -> Response:
        """Put every near duplicate back."""
        duplicates.ungroup(self.collection)
        return Response(status=204)

    @extend_schema(responses=reply_for(funnel.FunnelReport))
    @action(detail=False)
    def funnel(self, request: Request, **kwargs: Any) -> Response:
        """From documents read to items released: in all, by source and by term."""
        return Response(asdict(funnel.report(self.collection)))

    @extend_schema(
        parameters=[serializer_for(prefilter.RatingOptions)], responses=reply_for(prefilter.PrefilterForecast)
    )
    @action(detail=False, url_path="prefilter", url_name="prefilter")
    def estimate(self, request: Request, **kwargs: Any) -> Response:
        """How many calls and tokens the prefilter would take."""
        return Response(
            asdict(prefilter.estimate(self.collection, self.given(prefilter.RatingOptions), by=self.user))
        )

    rate = estimate.mapping.post(job_handler("rate", start_prefilter))
    scores = result_route("scores", import_scores)
    recall = result_route("recall", set_recall)

    @extend_schema(responses=reply_for(LearningReport))
    @action(detail=False)
    def learning(self, request: Request, **kwargs: Any) -> Response:
        """How the sense model is doing, and how much slang is estimated to remain."""
        return Response(asdict(learning_report(self.collection)))

    @extend_schema(responses={204: None})
    @estimate.mapping.delete
    def forget_ratings(self, request: Request, **kwargs: Any) -> Response:
        """Forget every rating, and put the rejected usages back on the short list."""
        prefilter.forget_ratings(self.collection)
        return Response(status=204)

    @extend_schema(responses=reply_for(losses.Losses))
    @action(detail=False)
    def losses(self, request: Request, **kwargs: Any) -> Response:
        """How much true slang the prefilter threw away, from a round drawn from the pool `rejected`."""
        return Response(asdict(losses.losses(self.collection)))


class PromptViewSet(ActionViewSet):
    """The prompts of the prefilter, of scenarios and of alternative definitions."""

    serializer_class = serializers.PromptTemplateSerializer

    def get_queryset(self) -> Any:
        return None

    def list(self, request: Request, **kwargs: Any) -> Response:
        return Response(
            self.get_serializer(prompts.current_prompts(self.collection).values(), many=True).data
        )

    def create(self, request: Request, **kwargs: Any) -> Response:
        """Save a new version of one."""
        saved = prompts.save_prompt(
            self.collection, **self.parsed(serializers.PromptTemplateSerializer), by=self.user
        )
        return Response(self.get_serializer(saved).data, status=201)
