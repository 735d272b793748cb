"""How labels would be read, before anything is stored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from annotation.labelling.files.answers import AnswerReader
from annotation.labelling.files.layouts import AnswerLayout
from annotation.labelling.files.opening import LabelFiles
from annotation.labelling.files.options import LabelImportOptions
from annotation.labelling.files.reading import Refusals, labels_in
from annotation.labelling.files.tool_tables import ToolTable
from annotation.rules.questions import JOINT, LONGEST_VALUE, MAX_OPTIONS
from slangq.accounts.models import Collection, User
from slangq.errors import InputError

MAX_ROWS = 20_000
ABOUT_A_LABEL = ("term", "sentence", "annotator", "comment", "group")


@dataclass(frozen=True)
class AnswerMapping:
    """One of the file's answers that is not spelt as slangq's are."""

    column: str
    theirs: str
    chosen: str  # as the option `answers` spells it, or empty
    choices: list[str]


@dataclass(frozen=True)
class OfferedQuestion:
    heading: str
    name: str
    kind: str
    options: list[str]


@dataclass(frozen=True)
class LabelPreview:
    format: str
    headings: list[str]
    columns: dict[str, str]  # the heading that each is read from, or an empty one
    answers: list[AnswerMapping]
    offered: list[OfferedQuestion]
    labels: int  # that can be read, before their terms and senses are looked up
    is_partial: bool  # whether the file goes on beyond what was read
    problems: list[str]
    error: str  # why it cannot be imported with these options


def preview_labels(
    collection: Collection, paths: Sequence[Path], options: LabelImportOptions, *, by: User
) -> LabelPreview:
    """Show which column answers which question, and which could be new questions. Nothing is stored."""
    files = LabelFiles(collection, paths, options)
    layout = files.layout()
    table, unknown = layout.table, defaultdict[str, dict[str, None]](dict)
    for row in islice(table, MAX_ROWS):
        for said in layout.said_in(row):
            layout.further.answers(said.cells)
            for name, cell in said.answers.items():
                note_unknown(layout.reader, name, cell, unknown[name])
    count, problems, error = 0, table.notes if isinstance(table, ToolTable) else [], ""
    try:
        trial = files.checked_layout(files.new_questions())
        count = sum(1 for _ in islice(labels_in(Refusals(trial.table, options.nature), trial), MAX_ROWS))
        problems = [*trial.table.rejections.problems, *problems]
    except InputError as refusal:
        error = str(refusal)
    further = layout.further
    return LabelPreview(
        files.export.tool or "A table",
        table.header,
        {name: table.found.get(name, "") for name in (*ABOUT_A_LABEL, *layout.reader.names)},
        list(answer_mappings(layout, unknown)),
        [
            OfferedQuestion(
                heading,
                each.name,
                each.likely_kind,
                [] if each.is_free_text else each.values,
            )
            for heading, each in further.offered().items()
        ],
        count,
        count == MAX_ROWS,
        problems,
        error,
    )


def note_unknown(reader: AnswerReader, name: str, cell: str, unknown: dict[str, None]) -> None:
    for part in cell.split(JOINT):
        if len(unknown) < MAX_OPTIONS and len(part) <= LONGEST_VALUE and not reader.understands(name, part):
            unknown[part] = None


def answer_mappings(layout: AnswerLayout, unknown: dict[str, dict[str, None]]) -> Iterator[AnswerMapping]:
    reader, table = layout.reader, layout.table

    def choices(theirs: str, names: Sequence[str]) -> list[str]:
        return [f"{name}:{theirs}={ours}" for name in names for ours in reader.choices(name)]

    for label in islice(table.pooled if isinstance(table, ToolTable) else (), 100):
        meaning = reader.meaning_of(label)
        chosen = f"{meaning[0]}:{label}={meaning[1]}" if meaning else ""
        yield AnswerMapping("label", label, chosen, choices(label, reader.names))
    for name, cells in unknown.items():
        for cell in cells:
            ours = reader.rename(name, cell)
            chosen = "" if ours == cell else f"{name}:{cell}={ours}"
            yield AnswerMapping(table.found.get(name, name), cell, chosen, choices(cell, [name]))
