from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from annotation.labelling.agreement import study_of
from annotation.labelling.breakdowns import BREAKDOWNS, report
from annotation.labelling.rating_files import measure_file
from annotation.rules.agreement import Level
from slangq.errors import InputError
from slangq.management.base import AsJson, SlangqCommand
from slangq.templatetags.figures import with_interval

Breakdown = StrEnum("Breakdown", BREAKDOWNS)  # type: ignore[misc]
COEFFICIENTS = {"raw": "raw", "alpha": "alpha", "ac1": "AC1", "fleiss": "Fleiss", "cohen": "Cohen"}


class Command(SlangqCommand):
    help = "Measure agreement in a collection, or in any file of ratings."

    def handle(
        self,
        collection: Annotated[str, Option(help="The collection’s short name.")] = "",
        round: Annotated[
            int | None, Option(help="One round’s id; by default the experts in all rounds.")
        ] = None,
        by: Annotated[Breakdown | None, Option(help="Break a collection’s figures down.")] = None,
        file: Annotated[
            Path | None, Option(help="Columns item, annotator and label, or a column an annotator.")
        ] = None,
        level: Annotated[
            Level, Option(help="The file’s level of measurement, for alpha.", case_sensitive=False)
        ] = Level.NOMINAL,
        order: Annotated[str, Option(help="The file’s whole scale, lowest first: a,b,c.")] = "",
        annotators: Annotated[
            str, Option(help="Which of the file’s columns are annotators: 'label_*'.")
        ] = "",
        as_json: AsJson = False,
    ) -> None:
        if bool(collection) == bool(file):
            raise InputError("Give either --collection or --file.")
        if file:
            result = measure_file(
                file, level, [word for word in order.split(",") if word.strip()], annotators
            )
            sections = {file.name: result}
        else:
            result = sections = report(study_of(self.collection(collection), round), by or "")
            if not result:
                raise InputError("This collection has no labels yet.")
        if as_json:
            self.write_lines([result])
            return
        for title, figures in sections.items():
            self.stdout.write(
                f"{title}: {figures['items']:,} items, {figures['raters']:,} raters\n  {line(figures)}"
            )
            for row in figures.get(f"by_{by}", []):
                self.stdout.write(f"    {row if by == 'disputed' else labelled_line(row)}")


def labelled_line(row: dict[str, Any]) -> str:
    name = row.get("name") or f"{row['one']} and {row['other']}"
    return f"{name}: {line(row.get('against_majority', row))}"


def line(figures: dict[str, Any]) -> str:
    parts = [
        f"{label} {with_interval(found, 3)}"
        for name, label in COEFFICIENTS.items()
        if isinstance(found := figures.get(name), dict) and found["value"] is not None
    ]
    return ", ".join([*parts, f"undefined: {figures['undefined']}"] if figures.get("undefined") else parts)
