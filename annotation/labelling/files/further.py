"""A label file's columns that answer no question. They are kept with the labels, and offered as questions."""

import re
from collections.abc import Container, Mapping
from typing import Any

from annotation.labelling.files.cells import NO_ANSWER, spelt_once
from annotation.labelling.files.exporting import COLUMNS
from annotation.labelling.files.group_cells import GROUP
from annotation.labelling.files.harm import words_of
from annotation.labelling.files.offers import UnmatchedColumn
from annotation.rules.consensus import ABOUT_A_VOTER
from annotation.rules.questions import LONGEST_VALUE
from slangq.tables import TableFile
from slangq.tables.grids import is_unnamed
from slangq.tables.rows import as_text

NOTES = re.compile(r"(?:note|remark|rationale|explanation|justification)s?")
BOOKKEEPING = re.compile(
    r"^(?:item|index|row|no|unnamed \d+|definition|notes?)$|\b(?:id|date|time|timestamp|e ?mail|ip|url)$"
    r"|(?<!aimed)(?<!directed)(?<!targeted) at$"
)

Answers = tuple[tuple[str, str], ...]


def is_bookkeeping(heading: str) -> bool:
    return is_unnamed(heading) or not words_of(heading) or bool(BOOKKEEPING.search(words_of(heading)))


def is_note(heading: str) -> bool:
    return bool(NOTES.fullmatch(words_of(heading)))


class FurtherColumns:
    """`answer_headings` are known to hold annotators' answers. They are stored as answers, and so are notes.

    So is any other column with few enough values to be a question's. The rest, such as ids, dates and long
    texts, are stored as details.
    """

    def __init__(
        self,
        table: TableFile,
        questions: Container[str],
        answer_headings: Container[str] = (),
        free_text: Container[str] = (),
    ) -> None:
        self.table, self.questions = table, questions
        self.answer_headings, self.free_text = answer_headings, free_text
        self.names: dict[str, str] = {}  # under which each is kept, by heading
        self.columns: dict[str, UnmatchedColumn] = {}
        self.bookkeeping: set[str] = set()
        self.certain: set[str] = set()  # to hold answers
        self.unoffered: set[str] = set()
        self.shared: dict[Answers, Answers] = {}  # so that equal rows take the memory of one

    def consider(self, heading: str, *, is_about_the_item: bool = False) -> None:
        if heading in self.columns or is_unnamed(heading):
            return
        if not is_about_the_item and (heading in self.answer_headings or is_note(heading)):
            self.certain.add(heading)
        elif is_about_the_item or is_bookkeeping(heading):
            self.bookkeeping.add(heading)
            if is_about_the_item or self.answer_headings:  # so the file itself says that this is no answer
                self.unoffered.add(heading)
        self.columns[heading] = UnmatchedColumn(heading, is_note(heading) or heading in self.free_text)
        name = words_of(heading).replace(" ", "_")[:LONGEST_VALUE]
        while (
            not name
            or name in (*COLUMNS, GROUP.name)
            or name in self.questions
            or name in self.names.values()
        ):
            name += "_other"
        self.names[heading] = name

    def holds_answers(self, column: UnmatchedColumn) -> bool:
        is_doubtful = column.is_free_text or column.heading in self.bookkeeping
        return column.heading in self.certain or not is_doubtful

    def answers(self, cells: Mapping[str, Any]) -> Answers:
        found = []
        for heading, column in self.columns.items():
            if (answer := as_text(cells.get(heading))).casefold() not in NO_ANSWER:
                answer = answer if column.is_free_text else spelt_once(answer)
                column.see(answer)
                found.append((self.names[heading], answer))
        return self.shared.setdefault(tuple(found), tuple(found))

    def has_answer(self, found: Answers) -> bool:
        """Whether any of these is known to be an annotator's answer, and not a detail of the item."""
        return any(
            name in dict(found) for heading, name in self.names.items() if heading in self.answer_headings
        )

    def settle(self) -> set[str]:
        """Once every row is read: the names of the columns that are stored as answers."""
        for heading, name in self.names.items():
            self.table.claim([heading], name)
        return {self.names[heading] for heading, column in self.columns.items() if self.holds_answers(column)}

    def offered(self) -> dict[str, UnmatchedColumn]:
        """Those that could be made questions, among the rows read so far."""
        return {
            heading: column
            for heading, column in self.columns.items()
            if column.counts
            and heading not in self.unoffered
            and not self.names[heading].startswith(ABOUT_A_VOTER)
        }
