from enum import StrEnum
from pathlib import Path
from typing import Annotated

from django_typer.management import command
from typer import Option

from annotation.labelling.label_export import export_labels
from annotation.labelling.label_import import start_import
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, CollectionName, SlangqCommand


class Nature(StrEnum):
    PERSON = "person"
    MODEL = "model"
    SIMULATED = "simulated"


class Question(StrEnum):
    SENSE = "sense"
    HARM = "harm"
    IN_GROUP = "in_group"


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


class Command(SlangqCommand):
    help = "Import and export labels."

    @command(name="import")
    def import_file(
        self,
        file: Path,
        collection: CollectionName,
        by: Annotated[Nature, Option(help="Who or what gave the labels.")] = Nature.PERSON,
        question: Annotated[
            Question | None, Option(help="For columns that bear only an annotator’s name.")
        ] = None,
        as_json: AsJson = False,
    ) -> None:
        """Add a table with the columns term, sentence, annotator, sense, harm and in_group, or with columns
        for each annotator.
        """
        job = start_import(
            self.collection(collection, create=True), file, nature=by, question=question or "", by=self.user
        )
        self.report(follow(job).result, as_json)

    @command()
    def export(
        self,
        collection: CollectionName,
        kind: Annotated[Format, Option("--format")] = Format.CSV,
        wide: Annotated[
            bool, Option("--wide", help="A row a usage, and columns for each annotator.")
        ] = False,
        as_json: AsJson = False,
    ) -> None:
        """Write every label to stdout, with its sentence, whatever its tier."""
        ending = Format.JSONL if as_json else kind
        self.write_chunks(export_labels(self.user, self.collection(collection), ending, is_wide=wide))
