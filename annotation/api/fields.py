"""Serializer fields that the lexicon's and the corpus's routes share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers

from slangq.inference.models import Profile
from slangq.inference.profiles import profile_named
from slangq.tables.rows import chosen_columns
from slangq.uploads import discard_upload, keep_upload


class ProfileName(serializers.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=400, help_text="A model profile’s name.", **kwargs)

    def run_validation(self, data: Any = serializers.empty) -> Profile:
        return profile_named(super().run_validation(data), self.context["request"].user)


def names(**kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, **kwargs)


class ReadingSerializer(serializers.Serializer[Any]):
    source = serializers.CharField(max_length=200, required=False)  # type: ignore[assignment]
    licence = serializers.CharField(max_length=200, required=False)
    is_synthetic = serializers.BooleanField(required=False, help_text="A model wrote the text.")
    columns = names(help_text="COLUMN=HEADING, to overrule the guess.")

    def validate_columns(self, pairs: list[str]) -> dict[str, str]:
        return chosen_columns(pairs)


class PreviewSerializer(serializers.Serializer[Any]):
    format = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    takes = names(help_text="The options that apply to this format alone.")
    headings = names()
    columns = serializers.DictField(child=serializers.CharField(), help_text="Each column’s heading.")
    rows = serializers.ListField(child=serializers.DictField())
    branches = names()
    problems = names()
    error = serializers.CharField(allow_blank=True)


@contextmanager
def kept(files: Sequence[UploadedFile], *, for_a_job: bool) -> Iterator[list[Path]]:
    """The uploads on disk. They go again unless a job has been launched to read them."""
    paths, is_handed_over = [keep_upload(file) for file in files], False
    try:
        yield paths
        is_handed_over = for_a_job
    finally:
        for path in [] if is_handed_over else paths:
            discard_upload(path)
