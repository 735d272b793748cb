"""Reading a ready-made data set: a row for each term in a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from annotation.corpus import benchmarks
from annotation.corpus.benchmarks import ANSWER, OPTIONS, Question, Questions
from annotation.labelling.files.cells import folded, quoted, word, yes_or_no
from annotation.labelling.files.harm import (
    HARM_HEADINGS,
    HARMFUL,
    calls_harmful,
    fingerprint_of,
    harm_answer,
    is_about_harm,
    words_of,
)
from annotation.lexicon import entries as lexicon
from annotation.releases.export.records import FIELDS, ORIGINAL_ID
from annotation.rules.cleaning import masked
from annotation.rules.consensus import NO, UNSURE, YES
from annotation.rules.gate import Concern
from annotation.rules.questions import COUNTS
from annotation.rules.splits import TEST, TRAIN, VALIDATION
from slangq.db.bulk import as_json
from slangq.errors import InputError
from slangq.languages.language import Language
from slangq.operations.tables import TableOptions
from slangq.tables import Column, Row, TableFile
from slangq.tables.grids import is_unnamed
from slangq.tables.rows import UNSTORABLE, as_text, name_key

MAX_ROWS = 1_000_000
MAX_FURTHER_COLUMNS, LONGEST_CELL = 100, 10_000
OPTIONAL = {
    "id": [],
    "split": ["partition"],
    "variety": ["dialect", "locale"],
    "kind": ["web or gen", "type", "data set", "dataset", "subset", "synthetic"],
    "harm": [*HARM_HEADINGS, *(f"{start}{each}" for each in HARMFUL for start in ("", "is "))],
    "in_group": [],
    "source": [],
}
LISTS = {"alternatives": ["alternative definitions", "paraphrases", "references"], "variants": []} | {
    column: [kind] for kind, column in lexicon.TAG_COLUMNS.items()
}
COLUMNS = [
    Column("term", benchmarks.TERM_HEADINGS, required=False),
    Column("definition", benchmarks.DEFINITION_HEADINGS, required=False),
    Column("sentence", ["text", *benchmarks.SENTENCE_HEADINGS]),
    *(Column(name, aliases, required=False) for name, aliases in OPTIONAL.items()),
    *(Column(name, aliases, required=False, repeats=True) for name, aliases in LISTS.items()),
]
KINDS = {"": False, "web": False, NO: False, "gen": True, "generated": True, YES: True, "1": True}
CONCERNS = {NO: Concern.NONE, UNSURE: Concern.UNSURE, "": Concern.UNDECIDED, YES: Concern.HARMFUL}
SPLITS = {
    "": "",
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["validation", "valid", "val", "dev", "development"], VALIDATION),
    **dict.fromkeys(["test", "testing", "eval", "evaluation"], TEST),
}
# No release names or links to a sentence's author or labellers.
PERSONAL = re.compile(
    r"\b(?:author|user|username|handle|screen name|e ?mail|phone|ip|url|link|permalink|annotator|rater|worker"
    r"|(?:tweet|post|comment|status) id)s?\b"
)
# Nobody has judged these for harm, and they may quote or name anyone.
UNVETTED = re.compile(r"\b(?:context|surrounding|preceding|parent|thread|note|comment|remark|rationale)s?\b")
MADE_ANEW = {"spans", "votes", "sense"}  # in slangq's own export


class Given(NamedTuple):
    place: str
    entry: lexicon.Entry
    sentence: str
    variety: str
    is_synthetic: bool
    harm: str
    in_group: str
    source: str
    split: str  # empty where the file does not say
    further: dict[str, str]  # its id and other cells, by their names in the export


def open_set(
    path: Path, options: TableOptions, language: Language, gap: str, ignored: Sequence[str] = ()
) -> Questions:
    """Only a multiple-choice file has an answer key. In any other, "label" may well be about harm."""
    guess = TableFile(options.open(path, language), COLUMNS, sheets=options.sheets)
    has_options = benchmarks.is_multiple_choice(guess.header, options.columns)
    chosen, option_headings = benchmarks.without_option_headings(options.columns)
    dismissed = set(map(name_key, ignored))
    chosen = {name: "" for name, heading in guess.found.items() if name_key(heading) in dismissed} | chosen
    columns = [*COLUMNS, OPTIONS, ANSWER] if has_options else COLUMNS
    table = options.model_copy(update={"columns": chosen}).read(path, columns, language)
    if not {"term", ANSWER.name} & table.found.keys():
        raise table.missing("term")
    questions = Questions(table, "sentence", gap, option_headings if has_options else None)
    # A cloze test can do without definitions.
    if not ("definition" in table.found or has_options or questions.gap):
        raise table.missing("definition")
    return questions


class SetFile:
    """`ignored` are headings that a curator has dismissed."""

    def __init__(self, questions: Questions, ignored: Sequence[str]) -> None:
        self.questions, table = questions, questions.table
        self.table, self.ignored = table, {name_key(heading): heading for heading in ignored}
        self.names: dict[str, str] = {}  # each further heading's in the export, or "" if it is not kept
        self.doubts: dict[int, Concern] = defaultdict(lambda: Concern.NONE)  # by fingerprint, of any row
        self.about_harm: set[str] = set()  # further headings
        table.on_broken = self.note_broken
        for heading in table.unread:
            self.add_column(heading)

    @property
    def further_columns(self) -> list[str]:
        has_id = "id" in self.table.found
        own = [ORIGINAL_ID] if has_id else []
        own += [OPTIONS.name, ANSWER.name] if self.questions.has_options else []
        return list(dict.fromkeys([*own, *filter(None, self.names.values())]))

    def rows(self) -> Iterator[Given]:
        for count, row in enumerate(self.table):
            if count == MAX_ROWS:
                raise self.table.file.error(f"it has over the limit of {MAX_ROWS:,} rows.")
            if (harm := harm_answer(row["harm"])) not in (NO, ""):
                self.doubt(row, CONCERNS.get(harm, Concern.UNDECIDED))
            try:
                question = self.questions.read(row, row["sentence"])
                yield checked(row, question, self.further_cells(row) | question_cells(question))
            except InputError as error:
                self.table.reject(row, *error.args)
        for heading, name in self.names.items():
            self.table.claim([heading] if name else [], name)
        # A slip in the name would publish the column that was to be left out.
        if unmet := self.ignored.keys() - map(name_key, self.names):
            raise self.table.file.error(
                f"it has no column “{self.ignored[min(unmet)][:60]}” to ignore. "
                "Check the spelling, and that no --column names it."
            )

    def doubt(self, row: Row, concern: Concern) -> None:
        if row["sentence"]:
            mark = fingerprint_of(self.questions.filled_text(row, row["sentence"]))
            self.doubts[mark] = max(self.doubts[mark], concern)

    def note_broken(self, row: Row) -> None:
        if harm_answer(row["harm"]) == YES:
            self.doubt(row, Concern.HARMFUL)

    def add_column(self, heading: str) -> None:
        name = words_of(heading).replace(" ", "_")[:60]
        is_dismissed = name_key(heading) in self.ignored
        is_export = {"spans", "votes"} <= set(self.table.header)
        is_derived = is_export and (name in MADE_ANEW or name.endswith(COUNTS))
        if (
            is_dismissed
            or is_derived
            or not name
            or is_unnamed(heading)
            or PERSONAL.search(words_of(heading))
            or UNVETTED.search(words_of(heading))
        ):
            name = ""
        elif name in FIELDS:
            name = f"original_{name}"
        if name and name in self.names.values():
            name = f"{name}_{len(self.names) + 1}"
        self.names[heading] = name
        if is_about_harm(heading) and not is_dismissed:
            self.about_harm.add(heading)
        if sum(map(bool, self.names.values())) > MAX_FURTHER_COLUMNS:
            raise self.table.file.error(f"it has over the limit of {MAX_FURTHER_COLUMNS} further columns.")

    def further_cells(self, row: Row) -> dict[str, str]:
        cells = {ORIGINAL_ID: row["id"]} if row["id"] else {}
        for heading in row.others():
            if heading in self.questions.option_headings:
                continue
            if heading not in self.names:
                self.add_column(heading)
            if not (text := text_of(row.cells[heading])):
                continue
            if calls_harmful(text) and name_key(heading) not in self.ignored:
                self.about_harm.add(heading)
            if name := self.names[heading]:
                cells[name] = masked(text)
        return cells

    def refuse_unread_harm(self) -> None:
        if self.about_harm:
            heading = min(self.about_harm)[:60]
            raise self.table.file.error(
                f"the column “{heading}” may mark harmful sentences, but is not read as “harm”, so nothing "
                f"was made public. If yes means harmful in it, add --column 'harm={heading}'. If it says "
                f"nothing of harm, add --ignore-column '{heading}'. The page has both under the file."
            )

    def refuse_harmful_sheet(self) -> None:
        """Harmful rows may be set apart on a sheet of their own, with no column that marks them."""
        sheets = self.table.account()["sheets_read"]
        if sheets[1:] and "harm" not in self.table.found and (named := list(filter(is_about_harm, sheets))):
            raise self.table.file.error(
                f"the sheets may part harmful sentences from others, as one is called “{named[0]}”, so "
                "nothing was made public. Name each sheet to read with --sheet, or under “Sheets”."
            )


def text_of(cell: Any) -> str:
    return UNSTORABLE.sub("", as_json(cell)) if isinstance(cell, list | dict) else as_text(cell)


def question_cells(question: Question) -> dict[str, str]:
    if not question.options:
        return {}
    options = [masked(each) for each in question.options]
    return {OPTIONS.name: as_json(options), ANSWER.name: masked(question.answer)}


def checked(row: Row, question: Question, further: dict[str, str]) -> Given:
    tags = {
        kind: names for kind, column in lexicon.TAG_COLUMNS.items() if (names := row.several(column, "|;,"))
    }
    meaning = lexicon.Meaning(lexicon.one_line(row["definition"]), row.several("alternatives", "|"), tags)
    entry = lexicon.Entry(lexicon.one_line(question.term), row.several("variants", "|;,"), [meaning])
    if fault := entry.fault():
        raise InputError(*fault)
    kind, split = word(row["kind"]), folded(row["split"])
    harm, in_group = harm_answer(row["harm"]), yes_or_no(row["in_group"])
    for column, value, allowed, in_words in [
        ("kind", kind, KINDS.keys(), "web or gen"),
        ("split", split, SPLITS.keys(), "train, validation or test"),
        ("harm", harm, CONCERNS.keys(), "yes, no or unsure"),
        ("in_group", in_group, CONCERNS.keys(), "yes, no or unsure"),
    ]:
        if value not in allowed:
            raise InputError(f"{quoted(value)} is not {in_words}.", column)
    if not row["sentence"]:
        raise InputError("it is empty.", "sentence")
    for name, text in further.items():
        if len(text) > LONGEST_CELL:
            raise InputError(f"it is over the limit of {LONGEST_CELL:,} characters.", name)
    return Given(
        row.place, entry, question.text, row["variety"][:100], KINDS[kind], harm, in_group, row["source"],
        SPLITS[split], further,
    )  # fmt: skip
