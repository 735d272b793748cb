from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import prompts, visibility
from annotation.api.corpus import serializers
from annotation.api.fields import PreviewSerializer, kept
from annotation.corpus import duplicates, exporting, funnel, losses, prefilter, scenarios, statistics
from annotation.corpus.jobs import mine_corpus, mine_examples
from annotation.corpus.options import Options
from annotation.corpus.preview import preview_corpus
from annotation.corpus.search import UsageFilter
from annotation.models.corpus import Usage
from slangq.api.views import CollectionViewSet
from slangq.jobs.api import JobSerializer, accepted
from slangq.web.downloads import attachment

LAUNCHED = {202: JobSerializer}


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
        responses={(200, "*/*"): OpenApiTypes.BINARY},
        filters=True,
    )
    @action(detail=False)
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """All the usages that the filters leave, as JSON Lines or CSV."""
        kind = exporting.Format(self.parsed(serializers.UsageFormatSerializer)["format"])
        chunks = exporting.export(
            self.filter_queryset(self.visible()).prefetch_related(None), kind, by=self.user
        )
        return attachment(chunks, f"{self.collection.slug}-usages.{kind}")

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def ungroup(self, request: Request, **kwargs: Any) -> Response:
        """Put a near duplicate back on the short list."""
        duplicates.ungroup(
            self.collection, duplicates.near_duplicates(self.collection).filter(pk=self.get_object().pk)
        )
        return Response(status=204)


class CorpusViewSet(CollectionViewSet):
    pagination_class = None
    filter_backends = ()

    @extend_schema(request=serializers.CorpusFilesSerializer, responses=LAUNCHED)
    @action(detail=False, methods=["post"], parser_classes=[MultiPartParser])
    def mine(self, request: Request, **kwargs: Any) -> Response:
        """Find the lexicon's terms in text, tables, dumps, subtitles or transcripts."""
        options = self.parsed(serializers.CorpusFilesSerializer)
        with kept(options.pop("files"), for_a_job=True) as paths:
            return accepted(mine_corpus(self.collection, paths, Options(**options), by=self.user))

    @extend_schema(request=serializers.CorpusFilesSerializer, responses=PreviewSerializer)
    @action(detail=False, methods=["post"], parser_classes=[MultiPartParser])
    def preview(self, request: Request, **kwargs: Any) -> Response:
        """The format, the guessed column and the first usages of the first file. Nothing is stored."""
        options = self.parsed(serializers.CorpusFilesSerializer)
        with kept(options.pop("files")[:1], for_a_job=False) as [path]:
            return Response(PreviewSerializer(preview_corpus(self.collection, path, Options(**options))).data)

    @extend_schema(request=None, responses=LAUNCHED)
    @action(detail=False, methods=["post"])
    def examples(self, request: Request, **kwargs: Any) -> Response:
        """Mine the lexicon's own examples."""
        return accepted(mine_examples(self.collection, by=self.user))

    @extend_schema(responses=serializers.FunnelSerializer)
    @action(detail=False)
    def funnel(self, request: Request, **kwargs: Any) -> Response:
        """From documents read to items released: in all, by source and by term."""
        return Response(funnel.report(self.collection))

    @extend_schema(
        parameters=[serializers.RatingPlanSerializer], responses=serializers.RatingEstimateSerializer
    )
    @action(detail=False)
    def prefilter(self, request: Request, **kwargs: Any) -> Response:
        """How many calls and tokens the prefilter would take."""
        estimate = prefilter.estimate(self.collection, **self.parsed(serializers.RatingPlanSerializer))
        return Response(serializers.RatingEstimateSerializer(estimate).data)

    @extend_schema(request=serializers.PrefilterSerializer, responses=LAUNCHED)
    @prefilter.mapping.post
    def rate(self, request: Request, **kwargs: Any) -> Response:
        """Have a model rate the usages from 1 to 5, and keep each term's best."""
        return accepted(
            prefilter.prefilter(self.collection, **self.parsed(serializers.PrefilterSerializer), by=self.user)
        )

    @extend_schema(responses={204: None})
    @prefilter.mapping.delete
    def forget_ratings(self, request: Request, **kwargs: Any) -> Response:
        """Forget every rating, and put the rejected usages back on the short list."""
        prefilter.forget_ratings(self.collection)
        return Response(status=204)

    @extend_schema(responses=serializers.LossesSerializer)
    @action(detail=False)
    def losses(self, request: Request, **kwargs: Any) -> Response:
        """How much true slang the prefilter threw away, from a round drawn from the pool `rejected`."""
        return Response(serializers.LossesSerializer(losses.losses(self.collection)).data)

    @extend_schema(request=serializers.DuplicatesJobSerializer, responses=LAUNCHED)
    @action(detail=False, methods=["post"])
    def duplicates(self, request: Request, **kwargs: Any) -> Response:
        """Set near duplicates on the short list aside."""
        options = self.parsed(serializers.DuplicatesJobSerializer)
        return accepted(duplicates.group_near_duplicates(self.collection, **options, by=self.user))

    @extend_schema(responses={204: None})
    @duplicates.mapping.delete
    def ungroup(self, request: Request, **kwargs: Any) -> Response:
        """Put every near duplicate back."""
        duplicates.ungroup(self.collection)
        return Response(status=204)

    @extend_schema(request=serializers.ScenarioJobSerializer, responses=LAUNCHED)
    @action(detail=False, methods=["post"])
    def scenarios(self, request: Request, **kwargs: Any) -> Response:
        """Have a model write scenarios for each term, and store those that pass the checks."""
        options = self.parsed(serializers.ScenarioJobSerializer)
        return accepted(scenarios.generate_scenarios(self.collection, **options, by=self.user))

    @extend_schema(request=serializers.StatisticsJobSerializer, responses=LAUNCHED)
    @action(detail=False, methods=["post"])
    def statistics(self, request: Request, **kwargs: Any) -> Response:
        """Measure each source's lengths, perplexity and diversity. They are `sources` in the job's result."""
        options = self.parsed(serializers.StatisticsJobSerializer)
        return accepted(statistics.measure_sources(self.collection, **options, by=self.user))


class PromptViewSet(CollectionViewSet):
    """The prompts of the prefilter, of scenarios and of alternative definitions."""

    serializer_class = serializers.PromptTemplateSerializer
    pagination_class = None
    filter_backends = ()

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
