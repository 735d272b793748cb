"""Another tool's files as one table with a row a label, which is then read like any other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotation.corpus.readers.folders import is_archive, unpack
from annotation.labelling.files.answers import AnswerReader
from annotation.labelling.files.tool_formats import POOL, Record, Response, ToolFormat, format_of
from annotation.rules.questions import JOINT
from slangq.tables import Column, Rejections, Row, TableFile
from slangq.tables.files import UserFile
from slangq.tables.rows import as_text, locate
from slangq.tables.workbooks import WORKBOOK_STARTS

MAX_LABELS = 2_000_000
TABLE_ENDINGS = {".json", ".jsonl", ".csv", ".tsv"}
POTATO_LOG = "annotation_history.jsonl"
# By these a lone JSON object is known for a record.
RECORD_KEYS = [Column(name, required=False) for name in ("text", "id", "instance_id", "user_id")]
ABOUT_THE_ITEM = ("term", "sentence", "source")


class ToolExport:
    """The responses in a tool's files. `tool` is empty if none of them is a known tool's."""

    def __init__(self, files: Sequence[UserFile]) -> None:
        self.tool, self.file = "", files[0]
        self.responses: list[tuple[str, int, Response]] = []  # each after the unit and number of its place
        self.notes: list[str] = []
        self.hides_drafts = self.mixes_fields = False
        with TemporaryDirectory() as folder:
            members = [each for file in files for each in members_of(file, Path(folder))]
            tables = {file: TableFile(file, RECORD_KEYS) for file in members if may_be_a_table(file, files)}
            formats = {file: found for file, table in tables.items() if (found := format_of(table))}
            if len(tools := {each.tool for each in formats.values()}) > 1:
                raise self.file.error(f"import the files of {' and '.join(sorted(tools))} separately.")
            for file, found in formats.items():
                self.add(tables[file], found, f"{file.name}, " if len(members) > 1 else "")
            rest = [table for file, table in tables.items() if file not in formats]
            used = [*formats, *(self.add_items(rest) if self.tool == "Potato" else [])]
        if unread := sorted({file.name for file in members if file not in used}):
            self.notes.append(f"These files were not read: {', '.join(unread[:20])}.")

    def add(self, table: TableFile, format: ToolFormat, prefix: str) -> None:
        self.tool = format.tool
        self.hides_drafts |= format.hides_drafts
        self.mixes_fields |= format.mixes_fields
        if format.caveat and format.caveat not in self.notes:
            self.notes.append(format.caveat)
        for row in table:
            try:
                responses = list(format.responses(row.cells, table.file.name))
            except KeyError, TypeError, AttributeError, ValueError:
                raise table.file.error(
                    f"{row.place} is not as {self.tool} writes it. Export the labels again."
                ) from None
            self.responses += [(prefix + row.unit, row.line, each) for each in responses]
            if len(self.responses) > MAX_LABELS:
                raise table.file.error(f"it has over the limit of {MAX_LABELS:,} labels. Import it in parts.")
        if table.rejections.count:
            raise table.file.error(f"{table.rejections.problems[0]} Export the labels again.")

    def disputed(self) -> set[str]:
        """The headings under which two people differ on an item, as they cannot under its own fields."""
        said = defaultdict[tuple[str, str, str], set[tuple[str, ...]]](set)
        for unit, _, response in self.responses:
            for heading, values in response.answers.items():
                said[unit, response.item_id, heading].add(tuple(values))
        return {heading for (_, item, heading), values in said.items() if item and len(values) > 1}

    def add_items(self, tables: Sequence[TableFile]) -> list[UserFile]:
        """Potato names an item only by its id. Gives the files in which the items were found."""
        wanted, items, used = {each.item_id for *_, each in self.responses}, dict[str, Record](), []
        for table in tables:
            rows = [row.cells for row in table]
            found = [{as_text(row.get(key)): row for row in rows} for key in id_columns(table)]
            best = max(found, key=lambda by_id: len(wanted & by_id.keys()), default={})
            if wanted & best.keys():
                if len(best) < len(rows) or any(items.get(key, row) != row for key, row in best.items()):
                    raise table.file.error("several items have one id, so their labels cannot be told apart.")
                items |= best
                used.append(table.file)
        for *_, response in self.responses:
            response.item = {**items.get(response.item_id, {}), **response.item}
        if all(each.item.keys() <= {"instance_id"} for *_, each in self.responses):
            raise self.file.error(
                "Potato’s output has no sentences. Give the study’s data file as well, which has them."
            )
        return used


def id_columns(table: TableFile) -> list[str]:
    """A study names its own, so any may be it."""
    return [heading for heading in table.header if heading in ("id", "instance_id")] or table.header


def members_of(file: UserFile, folder: Path) -> list[UserFile]:
    if not is_archive(file.path):
        return [file]
    paths, _ = unpack(file.path, folder / str(id(file)))
    return [UserFile(path, file.language, file.named_encoding) for path in paths]


def may_be_a_table(file: UserFile, given: Sequence[UserFile]) -> bool:
    is_wanted = file in given or file.ending in TABLE_ENDINGS
    return is_wanted and file.name != POTATO_LOG and not file.first_bytes.startswith(WORKBOOK_STARTS)


class ToolTable(TableFile):
    def __init__(
        self, export: ToolExport, columns: Sequence[Column], chosen: Mapping[str, str], reader: AnswerReader
    ) -> None:
        self.tool, self.notes = export.tool, export.notes.copy()
        given = [each for each in export.responses if each[2].annotator and any(each[2].answers.values())]
        if skipped := len(export.responses) - len(given):
            self.notes.append(f"Skipped or unanswered in {self.tool}, and so left out: {skipped:,}.")
        self.free_text = {name for *_, each in given for name in each.free_text}
        self.pooled: dict[str, None] = {}  # doccano's labels
        answers = [self.answers_in(each, reader) for *_, each in given]
        self.answer_headings = dict.fromkeys(name for each in answers for name in each)

        # An item's own "harm", such as a classifier's, must not pass for each annotator's answer.
        fields = list({name: None for *_, each in given for name in each.item})
        taken = {heading for name, heading in locate(columns, fields).items() if name not in ABOUT_THE_ITEM}
        headings = {
            name: f"item {name}" if name in taken or name in self.answer_headings else name for name in fields
        }
        self.records = [
            (
                unit,
                line,
                {headings[name]: cell for name, cell in each.item.items()}
                | own
                | {"annotator": each.annotator},
            )
            for (unit, line, each), own in zip(given, answers, strict=True)
        ]
        self.headings = list(dict.fromkeys([*headings.values(), "annotator", *self.answer_headings]))
        super().__init__(export.file, columns, chosen)

    def answers_in(self, response: Response, reader: AnswerReader) -> dict[str, Any]:
        answers = response.answers
        if self.tool == "doccano":
            self.pooled |= dict.fromkeys(answers[POOL])
            answers = answers | reader.sorted_out(answers[POOL], rest=POOL)
        return {
            name: (" " if name in self.free_text else JOINT).join(values)
            for name, values in answers.items()
            if values
        }

    def _open(self, sheets: Sequence[str]) -> list[list[str]]:
        return [self.headings]

    def __iter__(self) -> Iterator[Row]:
        self.rejections, layout = Rejections(), self._lay_out(self.headings)
        return (Row(line, unit, cells, layout) for unit, line, cells in self.records)
