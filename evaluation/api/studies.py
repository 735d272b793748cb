from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evaluation import catalogue
from evaluation.api import serializers
from evaluation.api.serializers import LaunchSerializer, StudySerializer
from evaluation.api.tables import UNPAGED, WithTables
from evaluation.models.runs import Run, Study
from evaluation.protocol.tables import Table
from evaluation.results.overviews import study_tables
from evaluation.results.samples import prompts_for_elsewhere
from evaluation.runs import access, checks, forecasts, launching, requests
from evaluation.runs.uploads import uploaded
from evaluation.workflows.deleting import delete_study
from slangq.accounts.models import User
from slangq.accounts.roles import collection_for
from slangq.api.views import CollectionViewSet, ViewSet, takes_nothing


def studies_with_runs(user: User) -> QuerySet[Study]:
    runs = Prefetch("runs", Run.objects.select_related("collection").defer("exhibits", "file_lexicon"))
    return access.studies_for(user).select_related("job__collection").prefetch_related(runs)


def accepted(study: Study) -> Response:
    return Response(StudySerializer(Study.objects.get(pk=study.pk)).data, status=202)


class CatalogueView(APIView):
    @extend_schema(responses=serializers.CatalogueSerializer)
    def get(self, request: Request) -> Response:
        """The tasks with their settings, and the presets."""
        return Response(catalogue.described())


class CollectionStudyViewSet(mixins.ListModelMixin, CollectionViewSet):
    """The studies that have a run in this collection."""

    serializer_class = StudySerializer
    filterset_fields = ["preset"]
    readers = writers = access.EVALUATORS

    def visible(self) -> QuerySet[Study]:
        return studies_with_runs(self.user).filter(pk__in=self.collection.runs.values("study"))

    @contextmanager
    def wanted(self) -> Iterator[requests.Request]:
        fields = self.parsed(LaunchSerializer)
        named = [name.partition("@") for name in fields.pop("releases")]
        releases = [
            (collection_for(self.user, slug, *access.EVALUATORS), int(version or 0) or None)
            for slug, _, version in named
        ]
        with uploaded(fields.pop("file", None), fields.pop("replies", None)) as (file, replies):
            request = requests.Request(collection=self.collection, file=file, replies=replies, **fields)
            yield requests.on_releases(request, releases or [(self.collection, None)], self.user)

    @extend_schema(request=LaunchSerializer, responses={202: StudySerializer})
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Launch a task or a preset. Poll the study until its state is neither `queued` nor `running`."""
        with self.wanted() as wanted:
            return accepted(launching.launch(wanted, by=self.user))

    @extend_schema(request=LaunchSerializer, responses=serializers.ForecastSerializer)
    @action(detail=False, methods=["post"])
    def forecast(self, request: Request, **kwargs: Any) -> Response:
        """What the same request would ask and cost at most. It is checked, but not launched."""
        with self.wanted() as wanted:
            return Response(serializers.ForecastSerializer(forecasts.forecast(wanted, by=self.user)).data)

    @extend_schema(request=LaunchSerializer, responses=serializers.PromptSerializer(many=True))
    @action(detail=False, methods=["post"], **UNPAGED)
    def prompts(self, request: Request, **kwargs: Any) -> Response:
        """The prompts of a task, for a model that runs elsewhere."""
        with self.wanted() as wanted:
            return Response(prompts_for_elsewhere(wanted, by=self.user))


class StudyViewSet(WithTables, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ViewSet):
    """Runs that were launched together. To cancel or resume a study, do so to its job."""

    serializer_class = StudySerializer

    def visible(self) -> QuerySet[Study]:
        return studies_with_runs(self.user)

    def all_tables(self) -> list[Table]:
        return study_tables(self.get_object())

    def perform_destroy(self, instance: Study) -> None:
        delete_study(instance, by=self.user)

    @takes_nothing(responses={202: StudySerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: int) -> Response:
        """Ask again only where there was an error or no answer yet."""
        return accepted(launching.retry(self.get_object(), by=self.user))

    @extend_schema(request=serializers.RescoreSerializer, responses={202: StudySerializer})
    @action(detail=True, methods=["post"])
    def rescore(self, request: Request, pk: int) -> Response:
        """Score the stored replies again. No tested model is called."""
        study, fields = self.get_object(), self.parsed(serializers.RescoreSerializer)
        only = get_object_or_404(study.runs, pk=fields["run"]) if "run" in fields else None
        return accepted(launching.rescore(study, fields["settings"], by=self.user, only=only))

    @extend_schema(request=serializers.CapSerializer)
    @action(detail=True, methods=["post"])
    def cap(self, request: Request, pk: int) -> Response:
        """Change the spending cap. A study that it had paused carries on."""
        launching.set_cap(self.get_object(), self.parsed(serializers.CapSerializer)["cap"], by=self.user)
        return self.retrieve(request)

    @extend_schema(responses=serializers.DraftSerializer(many=True))
    @action(detail=True, **UNPAGED)
    def check(self, request: Request, pk: int) -> Response:
        """The rewordings that the study is waiting for a person to check."""
        return Response(
            serializers.DraftSerializer(checks.drafts_of(self.get_object(), self.user), many=True).data
        )

    @extend_schema(request=serializers.CheckSerializer)
    @check.mapping.post
    def correct(self, request: Request, pk: int) -> Response:
        """Correct some of them. With `approve`, the study goes on."""
        study, fields = self.get_object(), self.parsed(serializers.CheckSerializer)
        corrections = {each["id"]: each["lines"] for each in fields["corrections"]}
        checks.correct(study, corrections, by=self.user, approve=fields["approve"])
        return self.retrieve(request)
