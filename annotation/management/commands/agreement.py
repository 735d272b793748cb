from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from annotation.labelling.agreement.breakdowns import AgreementOptions, report
from annotation.labelling.agreement.rating_files import measure_file
from annotation.rules.agreement import Level
from slangq.errors import InputError
from slangq.management.base import AsJson, SlangqCommand
from slangq.management.operations import with_options
from slangq.operations.tables import TableOptions
from slangq.templatetags.figures import figure, with_interval

COEFFICIENTS = {
    "raw": "raw",
    "alpha": "alpha",
    "ac1": "AC1",
    "fleiss": "Fleiss",
    "cohen": "Cohen",
    "kappa": "kappa",
}
REMARKS = {
    "is_blurred": "blurred",
    "follows_group": "follows their group",
    "may_follow_group": "may follow a group",
    "groups_differ": "groups differ",
    "needs_label": "needs another label",
}


class CommandOptions(AgreementOptions, TableOptions):
    pass


class Command(SlangqCommand):
    help = "Measure agreement in a collection, or in any file of ratings."

    @with_options
    def handle(
        self,
        options: CommandOptions,
        collection: Annotated[str, Option(help="The collection’s short name.")] = "",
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
                file,
                level,
                [word for word in order.split(",") if word.strip()],
                annotators,
                options.page,
                options,
                options.by or "pair",
            )
            sections = {file.name: result}
        else:
            result = sections = report(self.collection(collection), options)
            if not result:
                raise InputError(
                    "This collection has no labels yet. Label a round, or run `slangq labels import`."
                )
        if as_json:
            self.write_lines([result])
            return
        for title, figures in sections.items():
            self.stdout.write(
                f"{title}: {figures['items']:,} items, {figures['raters']:,} raters\n  {line(figures)}"
            )
            for name in ("annotators", "sheets_read", "sheets_ignored", "columns_ignored"):
                if file and figures[name]:
                    self.stdout.write(f"  {name.replace('_', ' ')}: {', '.join(figures[name])}")
            for text in group_lines(figures) if options.by == "group" else row_lines(figures, options):
                self.stdout.write(text)


def row_lines(figures: dict[str, Any], options: AgreementOptions) -> Iterator[str]:
    for row in figures.get(f"by_{options.by}", []):
        yield f"    {row if options.by == 'disputed' else labelled_line(row)}"
    if unnamed := figures.get("unnamed_labels"):
        yield f"    Left out, as a round asks for groups on their sentences: {unnamed:,} labels."
    if options.by and figures["pages"] > 1:
        yield f"    Page {options.page or 1} of {figures['pages']:,}; --page shows another."


def labelled_line(row: dict[str, Any]) -> str:
    if "item" in row:
        parts = [
            f"{row['likeliest'] or 'unknown'} with probability {figure(row['probability'], 3)}",
            f"majority {row['majority'] or 'none'}",
        ]
    else:
        parts = [line(row.get("against_majority", row))]
    if "reliability" in row:
        parts.append(f"reliability {figure(row['reliability'], 3)}")
    parts += [words for name, words in REMARKS.items() if row.get(name)]
    name = row.get("name") or row.get("item") or f"{row['one']} and {row['other']}"
    return f"{name}: {', '.join(filter(None, parts))}"


def group_lines(figures: dict[str, Any]) -> Iterator[str]:
    if not figures["groups"]:
        yield "    No group can be shown: none is imported, and no self-described one has five people."
    for name, group in figures["groups"].items():
        people = (
            f"about {group['raters']:,} raters, blurred"
            if group["is_blurred"]
            else f"{group['raters']:,} raters"
        )
        yield f"    {name} ({people}): {line(group)}"
        yield "      " + ", ".join(
            f"{answer} {with_interval(share)}" for answer, share in group["answers"].items()
        )
    for row in figures["between_groups"]:
        yield f"    {labelled_line(row)}"
    for kind in ("terms", "items"):
        if rows := figures[f"differing_{kind}"]:
            yield f"    They differ most on the {kind}: " + ", ".join(
                f"{row['name']} ({row['gap']:.2f}{', blurred' if row['is_blurred'] else ''})" for row in rows
            )


def line(figures: dict[str, Any]) -> str:
    parts = [
        f"{label} {with_interval(found, 3)}"
        for name, label in COEFFICIENTS.items()
        if isinstance(found := figures.get(name), dict) and found["value"] is not None
    ]
    return ", ".join([*parts, f"undefined: {figures['undefined']}"] if figures.get("undefined") else parts)
