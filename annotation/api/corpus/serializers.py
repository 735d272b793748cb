from typing import Any

from rest_framework import serializers

from annotation import prompts
from annotation.api.fields import ProfileName, ReadingSerializer, names
from annotation.corpus import duplicates, exporting, funnel, scenarios
from annotation.models.corpus import Usage
from annotation.rules.prefilter import DEFAULT_VARIANT, VARIANTS


class UsageSerializer(serializers.ModelSerializer[Usage]):
    term = serializers.CharField(source="term.headword")
    sentence = serializers.CharField(source="sentence.text")
    sentence_id = serializers.IntegerField()
    spans = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="[start, end], in code points.",
    )
    source = serializers.CharField(source="sentence.source.name")  # type: ignore[assignment]

    class Meta:
        model = Usage
        fields = [
            *("id", "term", "sentence", "sentence_id", "spans", "source"),
            *("rating", "is_rejected", "duplicate_of", "similarity"),
        ]


class UsageFormatSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField([each.value for each in exporting.Format], default="jsonl")


class CorpusFilesSerializer(ReadingSerializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)
    subreddits = names()
    whole = serializers.BooleanField(required=False, help_text="Do not cut documents into sentences.")
    shortest = serializers.IntegerField(
        min_value=1, max_value=10_000, required=False, help_text="In words; 4."
    )
    longest = serializers.IntegerField(
        min_value=1, max_value=10_000, required=False, help_text="In words; 30."
    )
    cap = serializers.IntegerField(min_value=1, max_value=2**31, required=False, help_text="Usages a term.")
    seed = serializers.IntegerField(min_value=0, max_value=2**31, required=False)


class FunnelRowSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        counts = {name: serializers.IntegerField() for name in funnel.COUNTS}
        return {"id": serializers.IntegerField(allow_null=True), "name": serializers.CharField(), **counts}


class FunnelSerializer(serializers.Serializer[Any]):
    total = FunnelRowSerializer()
    sources = FunnelRowSerializer(many=True)
    terms = FunnelRowSerializer(many=True)


class RatingPlanSerializer(serializers.Serializer[Any]):
    profile = ProfileName()
    variant = serializers.ChoiceField(list(VARIANTS), default=DEFAULT_VARIANT)
    again = serializers.BooleanField(default=False, help_text="Also rate what has a rating.")


class PrefilterSerializer(RatingPlanSerializer):
    clear = serializers.BooleanField(default=False, help_text="Let a remote model receive unlabelled text.")


class RatingEstimateSerializer(serializers.Serializer[Any]):
    usages = serializers.IntegerField()
    calls = serializers.IntegerField()
    prompt_tokens = serializers.IntegerField()
    reply_tokens = serializers.IntegerField()
    cost = serializers.FloatField(allow_null=True)
    undefined = serializers.IntegerField(help_text="Usages of terms that have no definition.")
    needs_clearance = serializers.BooleanField()


class LossIntervalSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class LossesSerializer(serializers.Serializer[Any]):
    rejected = serializers.IntegerField()
    sampled = serializers.IntegerField()
    decided = serializers.IntegerField()
    slang = serializers.IntegerField()
    share = LossIntervalSerializer(allow_null=True)
    lost = LossIntervalSerializer(allow_null=True)


class DuplicatesJobSerializer(serializers.Serializer[Any]):
    threshold = serializers.FloatField(default=duplicates.THRESHOLD)
    encoder = ProfileName(required=False)


class ScenarioJobSerializer(serializers.Serializer[Any]):
    profile = ProfileName()
    count = serializers.IntegerField(min_value=1, max_value=scenarios.MOST_SCENARIOS, required=False)
    terms = names(help_text="By default every defined term.")
    seed = serializers.IntegerField(min_value=0, max_value=2**31, required=False)


class StatisticsJobSerializer(serializers.Serializer[Any]):
    language_model = ProfileName(required=False)
    encoder = ProfileName(required=False)


class PromptTemplateSerializer(serializers.Serializer[Any]):
    name = serializers.ChoiceField(list(prompts.BUILT_IN))
    template = serializers.CharField(allow_blank=True, help_text="Empty for the built-in wording.")
    version = serializers.IntegerField(read_only=True, help_text="0 for the built-in wording.")
