"""Where a table has each person's answers: in a row a label, or in columns for each annotator."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from annotation.labelling.files.answers import AnswerReader
from annotation.labelling.files.cells import word
from annotation.labelling.files.further import FurtherColumns, is_bookkeeping, is_note
from annotation.labelling.files.group_cells import GROUP
from annotation.labelling.files.tool_tables import ToolTable
from annotation.rules.consensus import GATE_QUESTIONS
from slangq.errors import InputError
from slangq.tables import Row, TableFile
from slangq.tables.rows import as_text, name_key, without_hint

QUESTION = r"(sense|harm(?:ful)?|in[\W_]?group)"
HEADINGS = [re.compile(rf"(.+?)[\W_]+{QUESTION}\W*", re.I), re.compile(rf"{QUESTION}[\W_]+(.+?)\W*", re.I)]


class Said(NamedTuple):
    annotator: str
    answers: dict[str, str]  # by question, as the file has them
    cells: Mapping[str, Any]  # by heading, among which are the further columns


class AnswerLayout:
    """`question` is for columns that bear only an annotator's name."""

    def __init__(self, table: TableFile, reader: AnswerReader, question: str = "") -> None:
        if question and question not in reader.names:
            raise InputError(f"The question must be one of: {', '.join(reader.names)}.")
        self.table, self.reader = table, reader
        self.people: dict[str, dict[str, str]] = {}  # each annotator's headings, by question
        self.unmatched: dict[str, dict[str, str]] = defaultdict(dict)  # and by what else they ask
        self.about_the_item: list[str] = []  # a wide table's other headings
        self.keys: object = None
        self.found: list[str] = []
        if isinstance(table, ToolTable):
            self.further = FurtherColumns(table, reader.names, table.answer_headings, table.free_text)
        elif "annotator" in table.found:
            self.further = FurtherColumns(table, reader.names)
        else:
            self.people = self.columns_by_annotator(question)
            asked = dict.fromkeys(name for own in self.unmatched.values() for name in own)
            self.further = FurtherColumns(table, reader.names, asked)
            for name in asked:
                self.further.consider(name)
            self.about_the_item = [each for each in table.unread if self.people and each not in asked]
            for heading in self.about_the_item:
                self.further.consider(heading, is_about_the_item=True)

    @property
    def questions(self) -> set[str]:
        """Those that the table has a column for."""
        if self.people:
            return {name for own in self.people.values() for name in own}
        return set(self.reader.names).intersection(self.table.found)

    def require_answers(self) -> None:
        if not self.people and "annotator" not in self.table.found:
            raise self.table.file.error(
                "no column is called “annotator”, and none like “A: sense”. "
                "If each annotator has one column, say which question they answer. "
                "Otherwise name theirs with --column annotator=HEADING, or under “Columns”."
            )
        if not self.questions:
            raise self.table.file.error(
                "it has no column called “sense”, “harm” or “in_group”. "
                "Name one with --column harm=HEADING, or under “Columns”."
            )

    def said_in(self, row: Row) -> Iterator[Said]:
        if not self.people:
            if self.keys != row.cells.keys():  # JSON may bring further columns late
                self.keys = row.cells.keys()
                self.found = [name for name in self.reader.names if name in self.table.found]
                for heading in self.table.unread:
                    self.further.consider(heading)
            yield Said(row["annotator"], {name: row[name] for name in self.found}, row.cells)
        for who, own in self.people.items():
            answers = {name: as_text(row.cells.get(heading)) for name, heading in own.items()}
            cells = {name: as_text(row.cells.get(heading)) for name, heading in self.unmatched[who].items()}
            if any(map(word, [*answers.values(), *cells.values()])):
                yield Said(who, answers, cells | {each: row.cells.get(each) for each in self.about_the_item})

    def columns_by_annotator(self, question: str) -> dict[str, dict[str, str]]:
        table, people = self.table, defaultdict[str, dict[str, str]](dict)
        own = {
            name_key(text): name for name, each in self.reader.questions.items() for text in (each.text, name)
        }
        colons = {heading: heading.rpartition(": ") for heading in table.unread}
        for heading, (who, _, asked) in colons.items():
            if who and name_key(asked) in own:
                people[who][own[name_key(asked)]] = heading
            elif found := HEADINGS[0].fullmatch(without_hint(heading)):
                people[found[1]][question_named(found[2])] = heading
            elif found := HEADINGS[1].fullmatch(without_hint(heading)):
                people[found[2]][question_named(found[1])] = heading
            elif question and not is_bookkeeping(heading):
                people[heading][question] = heading
        for heading, (who, _, asked) in colons.items():
            is_answer = is_note(asked) or not is_bookkeeping(asked)
            if who in people and heading not in people[who].values() and is_answer:
                self.unmatched[who][asked] = heading
        for columns in (*people.values(), *self.unmatched.values()):
            table.claim(columns.values())
        # Beside the annotators' own columns, these would belong to nobody.
        table.release(table.found[name] for name in (*self.reader.names, GROUP.name) if name in table.found)
        return people


def question_named(spelling: str) -> str:
    return next(name for name in GATE_QUESTIONS if name[0] == spelling[0].lower())
