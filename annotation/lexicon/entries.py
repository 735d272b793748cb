"""A lexicon as plain data: what every reader yields, and what an import takes."""

import msgspec

from annotation.rules.text import term_key

LONGEST_TERM = LONGEST_TAG = 100
LONGEST_SOURCE = 200
LONGEST_DEFINITION = LONGEST_EXAMPLE = 5000
MAX_SENSES = 1000
# Each Tag.Kind, and its column in a file.
TAG_COLUMNS = {
    "category": "categories",
    "subcategory": "subcategories",
    "subcommunity": "subcommunities",
    "origin": "origins",
}


class Meaning(msgspec.Struct, array_like=True, gc=False):
    definition: str = ""
    alternatives: list[str] = []
    tags: dict[str, list[str]] = {}
    examples: list[str] = []
    synonyms: list[str] = []  # headwords
    sources: list[str] = []  # names; if none, the import's own source
    is_ordinary: bool = False
    is_gold: bool | None = None  # by default, only if it is its term's first definition


class Entry(msgspec.Struct, array_like=True, gc=False):
    term: str
    variants: list[str] = []
    senses: list[Meaning] = []

    def sources(self) -> list[str]:
        """Those of its first sense that names any."""
        return next((sense.sources for sense in self.senses if sense.sources), [])

    def fault(self) -> tuple[str, str] | None:
        """Why it cannot be stored, and the column to blame."""
        if not (key := term_key(self.term)):
            return "it is empty.", "term"
        limits = [("term", LONGEST_TERM, [self.term, key]), ("variants", LONGEST_TERM, self.variants)]
        for sense in self.senses:
            limits.append(("definition", LONGEST_DEFINITION, [sense.definition, *sense.alternatives]))
            limits.append(("sources", LONGEST_SOURCE, sense.sources))
            limits += [(TAG_COLUMNS[kind], LONGEST_TAG, names) for kind, names in sense.tags.items()]
        for column, limit, texts in limits:
            for text in texts:
                if len(text) > limit:
                    return f"it is over the limit of {limit:,} characters.", column
        return None


def one_line(text: str) -> str:
    return " ".join(text.split())


def wording_key(definition: str) -> str:
    """Letter case, spacing and full stops do not make another definition."""
    return one_line(definition.casefold().replace(".", " "))


def distinct_variants(headword: str, variants: list[str]) -> list[str]:
    kept = {"": "", term_key(headword): headword}
    for variant in variants:
        kept.setdefault(term_key(variant), one_line(variant))
    return list(kept.values())[2:]
