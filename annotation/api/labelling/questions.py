from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.labelling.questionnaires import editing
from slangq.api.operations import result_route
from slangq.api.serializers import reply_for, serializer_for
from slangq.api.views import ActionViewSet

REPLY = reply_for(editing.Questions)


class QuestionListSerializer(serializers.Serializer[Any]):
    questions = serializers.ListField(
        child=serializers.DictField(),
        help_text="Each has a name, text, kind and options, and perhaps only_if, is_marked, translations.",
    )


class QuestionViewSet(ActionViewSet):
    """The collection's own questions. Each change makes a new version."""

    import_file = result_route("import_file", editing.import_questions, "import")
    add = result_route("add", editing.add_ready_made)
    remove = result_route("remove", editing.remove_question)
    up = result_route("up", editing.ask_earlier)

    @extend_schema(parameters=[serializer_for(editing.VersionOptions)], responses=REPLY)
    @action(detail=False)
    def show(self, request: Request, collection: str) -> Response:
        """One version of the questions, in the form that `import/` takes."""
        version = self.given(editing.VersionOptions).version
        return Response(REPLY(editing.version_numbered(self.collection, version)).data)

    @extend_schema(request=QuestionListSerializer, responses=REPLY)
    def create(self, request: Request, collection: str) -> Response:
        """Add questions. One whose name is taken replaces that question."""
        questions = editing.questions_from(self.parsed(QuestionListSerializer))
        return Response(REPLY(editing.save_questions(self.collection, questions, by=self.user)).data)
