"""A row for each sense, or a JSON object for each term with its senses inside, as the export writes it."""

from collections.abc import Iterator
from typing import Any

from annotation.lexicon.entries import TAG_COLUMNS, Entry, Meaning
from annotation.lexicon.readers.base import LexiconReader
from annotation.lexicon.readers.options import LexiconOptions
from annotation.rules.cleaning import masked, without_brackets
from slangq.tables import Column, Row, TableFile
from slangq.tables.rows import KEY, VALUE, Layout, as_text, locate, name_key, stem_of

OPTIONAL = {
    "definition": ["meaning", "gloss", "gold definition", "definitions", "description", "sense", VALUE],
    "variants": ["variant", "spellings", "spelling variants", "alternative spellings", "aliases"],
    "alternatives": ["alternative definitions", "paraphrases"],
    "categories": ["category"],
    "subcategories": ["subcategory"],
    "subcommunities": ["subcommunity"],
    "origins": ["origin", "cultural origin"],
    "examples": ["example", "usage", "usage example", "example sentence", "sentence"],
    "synonyms": ["synonym"],
    "ordinary_senses": ["ordinary sense", "ordinary"],
    "sources": ["source"],
    "gold": [],
    "senses": [],
}
TERM_HEADINGS = ["word", "headword", "slang", "slang term", "phrase", "slang phrase", "expression", "lemma"]
COLUMNS = [
    Column("term", [*TERM_HEADINGS, "terms", "words", KEY, VALUE]),
    *(
        Column(name, aliases, required=False, repeats=name not in ("gold", "senses"))
        for name, aliases in OPTIONAL.items()
    ),
]
NAMES, PROSE = "|;,", "|"  # what may separate the items in a cell
# Those of Urban Dictionary's API, and of the dumps on Kaggle.
CROWD_HEADINGS = {"defid", "thumbsup", "writtenon", "upvotes", "downvotes"}
OF_ONE_SENSE = ("alternatives", "examples", "synonyms")
TRUTH = {"true": True, "yes": True, "false": False, "no": False}


def is_urban_dictionary(table: TableFile) -> bool:
    headings = set(map(name_key, table.header))
    return "definition" in headings and not headings.isdisjoint(CROWD_HEADINGS)


def number_of(heading: str) -> str:
    return name_key(heading).removeprefix(stem_of(heading))


def side_by_side(row: Row) -> Iterator[Row]:
    """A row for each of "Meaning 1" and "Meaning 2". "Example 2" goes with the second.

    What bears no meaning's number goes with the first, except tags and sources, which go with all.
    """
    every = row.headings("definition")
    filled = [heading for heading in every if as_text(row.cells.get(heading))] or every[:1]
    numbers = set(map(number_of, filled)) - {""}
    for meaning in filled:
        series = {"definition": [meaning]}
        for name in OPTIONAL.keys() - {"definition"}:
            takes_the_rest = meaning == filled[0] or name not in OF_ONE_SENSE
            series[name] = [
                heading
                for heading in row.headings(name)
                if (
                    number_of(heading) == number_of(meaning)
                    if number_of(heading) in numbers
                    else takes_the_rest
                )
            ]
        found = {name: headings[0] for name, headings in series.items() if headings}
        yield Row(row.line, row.unit, row.cells, Layout(found, series))


class GlossaryReader(LexiconReader):
    format = "table"
    takes: tuple[str, ...] = ("columns",)
    table: TableFile

    def __init__(self, table: TableFile, options: LexiconOptions) -> None:
        super().__init__(table.file, options)
        self.table = table
        if options.source:
            self.pass_over("sources")

    def pass_over(self, *columns: str) -> None:
        self.table.release(self.table.found[name] for name in columns if name in self.table.found)

    def read(self) -> Iterator[tuple[str, Entry | None]]:
        self.table.require_columns()
        for row in self.table:
            senses = [meaning for part in self.parts(row) for meaning in self.meanings(part)]
            entry = Entry(row["term"], row.several("variants", NAMES), senses)
            for definition in row.several("ordinary_senses", PROSE):
                senses.append(Meaning(definition, sources=entry.sources(), is_ordinary=True))
            yield row.place, entry

    def parts(self, row: Row) -> Iterator[Row]:
        """The row or each of its numbered meanings, and each of the senses nested in it."""
        yield from side_by_side(row) if row.headings("definition")[1:] else [row]
        nested: Any = row.raw("senses") or []
        for sense in nested if isinstance(nested, list) else row.several("senses", PROSE):
            cells = sense if isinstance(sense, dict) else {"definition": sense}
            yield Row(row.line, row.unit, cells, Layout(locate(COLUMNS[1:], cells), {}))

    def meanings(self, row: Row) -> Iterator[Meaning]:
        is_list = isinstance(row.raw("definition"), list)
        for definition in row.several("definition") if is_list else [row["definition"]]:
            yield Meaning(
                definition,
                alternatives=row.several("alternatives", PROSE) if definition else [],
                tags={
                    kind: names for kind, name in TAG_COLUMNS.items() if (names := row.several(name, NAMES))
                },
                examples=row.several("examples", PROSE),
                synonyms=row.several("synonyms", NAMES),
                sources=[] if self.options.source else row.several("sources", PROSE),
                is_gold=TRUTH.get(row["gold"].lower()),
            )


class UrbanDictionaryReader(GlossaryReader):
    format = source = "Urban Dictionary"

    def __init__(self, table: TableFile, options: LexiconOptions) -> None:
        super().__init__(table, options)
        self.pass_over(*TAG_COLUMNS.values(), "alternatives", "synonyms", "sources", "gold")

    def meanings(self, row: Row) -> Iterator[Meaning]:
        definition = masked(without_brackets(row["definition"]))
        yield Meaning(definition, examples=[without_brackets(row["examples"])], is_gold=False)
