"""Opening a table of labels, or another tool's files, under the collection's questions."""

from collections.abc import Sequence
from pathlib import Path

from annotation.corpus.readers.folders import files_in
from annotation.labelling.files.answers import AnswerReader
from annotation.labelling.files.layouts import AnswerLayout
from annotation.labelling.files.options import LabelImportOptions
from annotation.labelling.files.reading import COLUMNS
from annotation.labelling.files.tool_tables import ToolExport, ToolTable
from annotation.labelling.questionnaires.own import known_questions
from annotation.rules.questions import Kind, OwnQuestion
from slangq.accounts.models import Collection
from slangq.errors import InputError
from slangq.tables import Column, TableFile
from slangq.tables.rows import name_key


class LabelFiles:
    def __init__(self, collection: Collection, paths: Sequence[Path], options: LabelImportOptions) -> None:
        self.options, self.questions = options, known_questions(collection)
        files = [options.open(each, collection.files_in) for path in paths for each in files_in(path)[0]]
        self.export = ToolExport(files)
        if not self.export.tool and len(files) > 1:
            raise InputError(
                "None of these files is from Label Studio, Potato, doccano or Argilla. "
                "Import other tables one at a time."
            )

    def layout(self, new: Sequence[OwnQuestion] = ()) -> AnswerLayout:
        """Its table may lack columns that an import needs."""
        questions, options = [*self.questions, *new], self.options
        columns = [*COLUMNS, *(Column(each.name, [each.text], required=False) for each in questions)]
        reader = AnswerReader(questions, options.answers)
        table = (
            ToolTable(self.export, columns, options.columns, reader)
            if self.export.tool
            else TableFile(self.export.file, columns, options.columns, options.sheets)
        )
        return AnswerLayout(table, reader, options.question)

    def checked_layout(self, new: Sequence[OwnQuestion]) -> AnswerLayout:
        """One that can be imported."""
        if self.export.hides_drafts and not self.options.all_submitted:
            raise self.export.file.error(
                "it does not mark drafts or discarded responses, and one that says “harmless” could make a "
                "sentence public. Export with to_list(flatten=True), which marks them. If there are none, "
                "add --all-submitted, or tick “Every response was submitted”."
            )
        layout = self.layout(new)
        layout.table.require_columns()
        if self.export.mixes_fields and not self.options.all_answers:
            self.require_certain_answers(layout)
        return layout

    def require_certain_answers(self, layout: AnswerLayout) -> None:
        """A classifier's `harm` in the task would otherwise pass for every annotator's vote."""
        wished = [heading_and_kind(each)[0] for each in self.options.new_questions]
        certain, named = self.export.disputed(), set(map(name_key, [*self.options.columns.values(), *wished]))
        for name in sorted(layout.questions):
            heading = layout.table.found[name]
            if heading not in certain and name_key(heading) not in named:
                raise self.export.file.error(
                    f"“{heading[:60]}” may be a field of the task, such as a classifier’s, as no two people "
                    "differ on it. Label Studio’s JSON-MIN and CSV do not say, so export as JSON. "
                    f"Or, if it is the task’s, leave it out with --column {name}= or under “Columns”. "
                    "If not, add --all-answers, or tick “The questions’ columns hold annotators’ answers”."
                )

    def new_questions(self) -> list[OwnQuestion]:
        """Those that the options ask for. One that an earlier import added is not new."""
        if not self.options.new_questions:
            return []
        offered = surveyed(self.layout()).further.offered()
        by_key = {name_key(heading): column for heading, column in offered.items()}
        known = {name_key(text) for each in self.questions for text in (each.name, each.text)}
        found: dict[str, OwnQuestion] = {}
        for wish in self.options.new_questions:
            heading, kind = heading_and_kind(wish)
            if column := by_key.get(name_key(heading)):
                question = column.as_question(kind)
                if name_key(question.name) in known or found.setdefault(question.name, question) != question:
                    raise InputError(f"Another question is called “{question.name}”. Rename the column.")
            elif name_key(heading) not in known:
                raise InputError(
                    f"“{heading[:60]}” is not among the columns that could be new questions: "
                    f"{', '.join(offered)[:300] or 'there are none'}."
                )
        return list(found.values())


def heading_and_kind(wish: str) -> tuple[str, str]:
    heading, _, kind = wish.rpartition("=")
    return (heading, kind) if kind in Kind else (wish, "")


def surveyed(layout: AnswerLayout) -> AnswerLayout:
    """With its further columns seen."""
    for row in layout.table:
        for said in layout.said_in(row):
            layout.further.answers(said.cells)
    return layout
