"""Reading a file of labels: a row a label, or columns for each annotator."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from annotation.labelling.files.answers import sense_word
from annotation.labelling.files.cells import quoted, yes_or_no
from annotation.labelling.files.exporting import ADJUDICATION, ADJUDICATOR, ROLES
from annotation.labelling.files.further import Answers
from annotation.labelling.files.group_cells import GROUP
from annotation.labelling.files.harm import HARM_HEADINGS, fingerprint_of, harm_answer
from annotation.labelling.files.layouts import AnswerLayout, Said
from annotation.labelling.rounds.opening import MAX_OVERLAP
from annotation.models.people import Annotator
from annotation.rules.consensus import NO, UNSURE, YES
from slangq.errors import InputError
from slangq.tables import Column, Row, TableFile

MARKS = ("counted", "flagged", "overruled", "redistributable")
NUMBERS = {"overlap": MAX_OVERLAP, "round_number": 1_000_000}  # each with its limit
DETAILS = ("comment", "role", "nature", "round", "source", "definition", *MARKS, *NUMBERS)
COLUMNS = [
    Column("term", ["word", "headword", "slang", "slang term"]),
    Column("sentence", ["text", "example", "usage"]),
    Column(
        "annotator",
        ["annotator id", "rater", "coder", "labeller", "labeler", "worker", "user"],
        required=False,
    ),
    Column("sense", ["slang sense", "is slang"], required=False),
    Column("harm", HARM_HEADINGS, required=False),
    Column("in_group", ["is in group"], required=False),
    *(Column(name, required=False) for name in DETAILS),
    GROUP,
]
NATURES = tuple(Annotator.Nature.values)
ALLOWED = {
    "harm": (YES, NO, UNSURE),
    "in_group": (YES, NO, UNSURE),
    **dict.fromkeys(MARKS, (YES, NO)),
    "role": ROLES,
    "nature": NATURES,
}
LONGEST_NAME = 150

Details = tuple[str, str, str, str, str, str, str, str, str, str, int, int]
NO_DETAILS: Details = ("", "", "", "", "", "", "", "", "", "", 0, 0)


class FileLabel(NamedTuple):
    place: str
    term: str
    sentence: str
    annotator: str
    sense: str  # yes, no, unsure, or whatever else the file says, which only the lexicon can make sense of
    harm: str
    in_group: str
    comment: str
    role: str  # this and the nature are empty where the file does not say
    nature: str
    round: str
    source: str
    definition: str
    counted: str  # this and the next three are yes, no, or empty where the file does not say
    flagged: str
    overruled: str
    redistributable: str
    overlap: int  # this and the round's number are 0 where the file does not say
    round_number: int
    further: Answers
    group: str


class Refusals:
    """A table's rejected labels. One that says "harmful" must hold its sentence all the same."""

    def __init__(self, table: TableFile, nature: str) -> None:
        self.table, self.nature = table, nature
        self.harmful: set[int] = set()  # fingerprints

    def add(self, label: FileLabel, reason: str, column: str = "") -> None:
        self.table.rejections.add(label.place, reason, self.table.found.get(column, column))
        self.note_harm(label.sentence, label.harm, label.nature)

    def note_harm(self, sentence: str, harm: str, nature: str) -> None:
        if sentence and harm == YES and Annotator.Nature.MODEL not in (self.nature, nature):
            self.harmful.add(fingerprint_of(sentence))

    def warnings(self) -> list[str]:
        held = "Sentences that a rejected row calls harmful are held until you adjudicate them."
        return [held] if self.harmful else []


def labels_in(refusals: Refusals, layout: AnswerLayout) -> Iterator[FileLabel]:
    """What is wrong with a row goes to `refusals`."""
    table = layout.table
    layout.require_answers()

    def note_harm(row: Row, said: Said) -> None:
        harm = harm_answer(layout.reader.rename("harm", said.answers.get("harm", "")))
        refusals.note_harm(row["sentence"], harm, row["nature"].casefold())

    def note_broken(row: Row) -> None:
        for said in layout.said_in(row):
            note_harm(row, said)

    table.on_broken = note_broken
    for row in table:
        has_details = not table.found.keys().isdisjoint(DETAILS)  # JSON may bring further columns late
        for said in layout.said_in(row):
            try:
                yield checked(row, said, layout, has_details)
            except InputError as error:
                reason, column = error.args
                table.reject(row, f"{said.annotator}: {reason}" if layout.people else reason, column)
                note_harm(row, said)


def checked(row: Row, given: Said, layout: AnswerLayout, has_details: bool) -> FileLabel:
    who, reader, answers = given.annotator, layout.reader, given.answers
    if reader.renamed:
        answers = {name: reader.rename(name, cell) for name, cell in answers.items()}
    term, sentence = row["term"], row["sentence"]
    if not (term and sentence and who):
        raise InputError("it is empty.", "term" if not term else "sentence" if not sentence else "annotator")
    if len(who) > LONGEST_NAME:
        raise InputError(f"it is over the limit of {LONGEST_NAME} characters.", "annotator")
    sense, harm, in_group = answers_of(
        answers.get("sense", ""), answers.get("harm", ""), answers.get("in_group", "")
    )
    own = reader.own_answers(answers) if reader.questions else ()
    further = own + layout.further.answers(given.cells)
    details = details_of(row, who) if has_details or who == ADJUDICATION else NO_DETAILS
    label = FileLabel(
        row.place,
        term,
        sentence,
        " ".join(who.split()),
        sense,
        harm,
        in_group,
        *details,
        further,
        row["group"],
    )
    if not (sense or harm or in_group or own or label.flagged == YES or layout.further.has_answer(further)):
        raise InputError("no question is answered.", "")
    return label


@lru_cache(maxsize=4096)
def answers_of(sense: str, harm: str, in_group: str) -> tuple[str, str, str]:
    return sense_word(sense), allowed("harm", harm_answer(harm)), allowed("in_group", yes_or_no(in_group))


def details_of(row: Row, who: str) -> Details:
    role = allowed("role", row["role"].casefold()) or (ADJUDICATOR if who == ADJUDICATION else "")
    counted, flagged, overruled, redistributable = (allowed(name, yes_or_no(row[name])) for name in MARKS)
    return (
        row["comment"], role, allowed("nature", row["nature"].casefold()), row["round"][:100], row["source"],
        row["definition"], counted, flagged, overruled, redistributable,
        number(row, "overlap"), number(row, "round_number"),
    )  # fmt: skip


def allowed(column: str, value: str) -> str:
    if value and value not in ALLOWED[column]:
        raise InputError(f"{quoted(value)} is not one of: {', '.join(ALLOWED[column])}.", column)
    return value


def number(row: Row, column: str) -> int:
    if not (text := row[column].removesuffix(".0")):
        return 0
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= NUMBERS[column]):
        raise InputError(f"{quoted(text)} is not a number from 1 to {NUMBERS[column]:,}.", column)
    return int(text)
