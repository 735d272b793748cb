"""The things that a lexicon is made of."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import visibility
from annotation.api.lexicon import serializers
from annotation.corpus import term_forms
from annotation.lexicon import alternatives, deleting, editing, merging, taxonomy
from annotation.lexicon.search import TermFilter
from annotation.models.lexicon import Change, Example, Merge, Sense, Tag, Term
from annotation.models.sources import Source
from annotation.workflows.sources import save_source
from annotation.workflows.undoing import Undoing, Undone, UndoOptions, delete_source
from slangq.accounts.models import Role
from slangq.accounts.roles import TEAM, collection_for
from slangq.api.jobs import JobSerializer, accepted
from slangq.api.serializers import reply_for, serializer_for
from slangq.api.stale_edits import GuardedUpdateMixin
from slangq.api.views import CollectionViewSet, takes_nothing
from slangq.operations.options import Options

RELATIONS = ["tags", "sources", "synonyms"]


class EditableViewSet(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.DestroyModelMixin,
    GuardedUpdateMixin,
    CollectionViewSet,
):
    readers = TEAM
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    def created(self, instance: Any) -> Response:
        return Response(self.get_serializer(instance).data, status=201)


def changed(serializer: Any) -> Any:
    """The serializer's instance with the request's values set on it, unsaved."""
    for name, value in serializer.validated_data.items():
        setattr(serializer.instance, name, value)
    return serializer.instance


class TermViewSet(EditableViewSet):
    """The lexicon's terms, with their senses. A term that a round or a release uses cannot be deleted."""

    serializer_class = serializers.TermSerializer
    filterset_class = TermFilter

    def visible(self) -> QuerySet[Term]:
        return self.collection.terms.prefetch_related(*(f"senses__{name}" for name in RELATIONS))

    @extend_schema(request=serializers.NewTermSerializer)
    def create(self, request: Request, **kwargs: Any) -> Response:
        return self.created(
            editing.add_term(self.collection, **self.parsed(serializers.NewTermSerializer), by=self.user)
        )

    def perform_update(self, serializer: Any) -> None:
        editing.edit_term(serializer.instance, **serializer.validated_data, by=self.user)

    def perform_destroy(self, instance: Term) -> None:
        deleting.delete_term(instance, by=self.user)

    @extend_schema(responses=reply_for(term_forms.TermForms))
    @action(detail=True)
    def forms(self, request: Request, **kwargs: Any) -> Response:
        """How the stored usages write the term, and the forms that are ruled out."""
        collection_for(self.user, self.collection.slug, Role.CURATOR)
        return Response(asdict(term_forms.count_forms(self.get_object())))

    @extend_schema(request=serializer_for(term_forms.FormOptions), responses=reply_for(term_forms.Judged))
    @forms.mapping.post
    def judge_forms(self, request: Request, **kwargs: Any) -> Response:
        """Rule forms out, which deletes their usages unless a round or a release has them; or allow them."""
        options = self.given(term_forms.FormOptions)
        return Response(asdict(term_forms.judge_forms(self.get_object(), options, by=self.user)))


class SenseViewSet(EditableViewSet):
    """Slang and ordinary senses. A sense that labels name can be merged, but not deleted."""

    serializer_class = serializers.SenseSerializer
    filterset_fields = ["term__headword", "is_ordinary"]

    def visible(self) -> QuerySet[Sense]:
        return Sense.objects.filter(term__collection=self.collection).prefetch_related(*RELATIONS)

    @extend_schema(request=serializers.NewSenseSerializer)
    def create(self, request: Request, **kwargs: Any) -> Response:
        return self.created(editing.add_sense(**self.parsed(serializers.NewSenseSerializer), by=self.user))

    def perform_update(self, serializer: Any) -> None:
        editing.edit_sense(serializer.instance, **serializer.validated_data, by=self.user)

    def perform_destroy(self, instance: Sense) -> None:
        deleting.delete_sense(instance, by=self.user)

    @extend_schema(request=serializers.AcceptedSerializer)
    @action(detail=True, methods=["post"], url_path="accept-drafts")
    def accept_drafts(self, request: Request, **kwargs: Any) -> Response:
        """Turn a model's drafts into the sense's alternative definitions."""
        sense = self.get_object()
        chosen = self.parsed(serializers.AcceptedSerializer).get("accepted", sense.drafts)
        return Response(self.get_serializer(alternatives.accept_drafts(sense, chosen, by=self.user)).data)


class ExampleViewSet(mixins.ListModelMixin, CollectionViewSet):
    """The examples that came with the lexicon. They are unlabelled, internal text."""

    serializer_class = serializers.ExampleSerializer
    filterset_fields = ["sense__term__headword"]

    def visible(self) -> QuerySet[Example]:
        return visibility.examples_for(self.user).filter(source__collection=self.collection)


class SourceViewSet(EditableViewSet):
    """Where definitions and sentences came from, and their licences."""

    serializer_class = serializers.SourceSerializer

    def visible(self) -> QuerySet[Source]:
        return self.collection.sources.prefetch_related("imports")

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = save_source(
            Source(collection=self.collection, **serializer.validated_data), by=self.user
        )

    def perform_update(self, serializer: Any) -> None:
        save_source(changed(serializer), by=self.user)

    def undo_options(self) -> UndoOptions:
        return UndoOptions.parse(self.parsed(serializer_for(UndoOptions), from_query=True))

    @extend_schema(parameters=[serializer_for(UndoOptions)], responses={202: JobSerializer})
    def destroy(self, request: Request, **kwargs: Any) -> Response:
        """Undo the source's imports, or some of them. Refused once a round or a release depends on them."""
        self.given(Options)  # an `imports` in the body would be ignored, and the whole source would go
        return accepted(delete_source(self.get_object(), self.undo_options(), by=self.user))

    @extend_schema(parameters=[serializer_for(UndoOptions)], responses=reply_for(Undone))
    @action(detail=True)
    def deletion(self, request: Request, **kwargs: Any) -> Response:
        """Exactly what deleting would take. Nothing is changed."""
        collection_for(self.user, self.collection.slug, Role.CURATOR)
        return Response(asdict(Undoing(self.get_object(), self.undo_options()).preview()))


class TagViewSet(EditableViewSet):
    """The taxonomy: categories, subcategories, subcommunities and origins."""

    serializer_class = serializers.TagSerializer
    filterset_fields = ["kind"]

    def visible(self) -> QuerySet[Tag]:
        return self.collection.tags.all()

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = taxonomy.save_tag(
            Tag(collection=self.collection, **serializer.validated_data), by=self.user
        )

    def perform_update(self, serializer: Any) -> None:
        taxonomy.save_tag(changed(serializer), by=self.user)

    def perform_destroy(self, instance: Tag) -> None:
        taxonomy.delete_tag(instance, by=self.user)

    @takes_nothing(responses={204: None})
    @action(detail=False, methods=["post"], url_path="slang-q")
    def slang_q(self, request: Request, collection: str) -> Response:
        """Add whatever the collection lacks of Slang-Q's taxonomy."""
        taxonomy.add_slang_q_taxonomy(self.collection, by=self.user)
        return Response(status=204)


class ChangeViewSet(mixins.ListModelMixin, CollectionViewSet):
    """The lexicon's history, newest first."""

    serializer_class = serializers.ChangeSerializer
    filterset_fields = ["subject"]

    def visible(self) -> QuerySet[Change]:
        return self.collection.changes.select_related("by")


class MergeViewSet(
    mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, CollectionViewSet
):
    """Senses that were merged into others. Deleting a merge undoes it."""

    serializer_class = serializers.MergeSerializer

    def visible(self) -> QuerySet[Merge]:
        return merging.merges_in(self.collection)

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = merging.merge(**serializer.validated_data, by=self.user)

    def perform_destroy(self, instance: Merge) -> None:
        merging.undo(instance, by=self.user)
