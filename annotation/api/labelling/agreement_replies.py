"""How the schema describes the agreement route's reply, whose keys are the collection's questions."""

from dataclasses import dataclass
from typing import Any

from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from annotation.labelling.agreement.breakdowns import GROUPINGS, AnnotatorAgreement
from annotation.labelling.agreement.certainty import LabelCertainty
from annotation.labelling.agreement.group_figures import GroupReport
from annotation.labelling.agreement.pairs import Pair
from annotation.rules.agreement import Agreement, Level
from slangq.api.serializers import reply_field, reply_for


@dataclass(frozen=True, kw_only=True)
class NamedAgreement(Agreement):
    name: str


@dataclass(kw_only=True)
class AnnotatorFigures(AnnotatorAgreement):
    is_fast: bool = False


@dataclass(frozen=True)
class MeanAndDeviation:
    mean: float | None
    sd: float | None


ONLY_WITH_BY = {
    **{f"by_{name}": list[NamedAgreement] for name in (*GROUPINGS, "crowd")},
    "by_annotator": list[AnnotatorFigures],
    "by_pair": list[Pair],
    "by_disputed": list[int],
    "by_certainty": list[LabelCertainty],
    "crowd_ac1": MeanAndDeviation,
    "unnamed_labels": int,
    "count": int,
    "pages": int,
    **GroupReport.__annotations__,
}


class QuestionAgreementSerializer(serializers.Serializer[Any]):
    """One question's figures. The optional fields come with the breakdown that `by` names."""

    raters = serializers.IntegerField()
    level = serializers.ChoiceField(list(map(str, Level)))

    def get_fields(self) -> dict[str, Any]:
        optional = {name: reply_field(kind) for name, kind in ONLY_WITH_BY.items()}
        for field in optional.values():
            field.required = False
        return reply_for(Agreement)().get_fields() | super().get_fields() | optional


@extend_schema_serializer(many=False)
class AgreementByQuestionSerializer(serializers.Serializer[Any]):
    """Stands for an object with a key for each question."""


class AgreementByQuestionSchema(OpenApiSerializerExtension):
    target_class = AgreementByQuestionSerializer

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        figures = auto_schema.resolve_serializer(QuestionAgreementSerializer, direction)
        return {"type": "object", "additionalProperties": figures.ref}
