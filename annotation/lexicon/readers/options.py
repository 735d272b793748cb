from dataclasses import dataclass, field


@dataclass(frozen=True)
class Options:
    """How to read a lexicon file. The defaults take all of it."""

    source: str = ""  # by default the format's own name, or else the file's
    licence: str = ""
    is_synthetic: bool = False
    columns: dict[str, str] = field(default_factory=dict)  # a heading for a column, or "" for none
    only_known: bool = False  # skip terms that the lexicon does not have yet
    labels: list[str] = field(default_factory=list)  # Wiktextract: tags, topics or categories
    language: str = "en"  # Wiktextract and ontologies
    branches: list[str] = field(default_factory=list)  # ontologies: names or ids
