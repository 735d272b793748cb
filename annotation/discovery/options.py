from typing import Annotated

from pydantic import BeforeValidator, Field

from annotation.assistance.asking import SENTENCE_ENCODER, ModelName, model_menu
from annotation.corpus.options import CorpusOptions, MiningOptions
from annotation.discovery.survey import ReadingWithAuthors
from slangq.inference.interface import Ability
from slangq.operations.options import Flag, Folded
from slangq.operations.tables import as_headings


class DiscoveryOptions(CorpusOptions):
    limit: int = Field(1000, ge=1, le=10_000, title="Most candidates")
    informality: Annotated[bool, Flag("--informality/--no-informality")] = Field(
        True,
        title="Move informal words up",
        description="Have a small embedding model judge how informal each candidate sounds.",
    )
    reference_columns: Annotated[
        dict[str, str], BeforeValidator(as_headings), Flag("--reference-column"), Folded()
    ] = Field({}, description="COLUMN=HEADING, for the reference text.")
    ordinary_words: Annotated[int, Folded()] = Field(
        150,
        ge=0,
        le=2000,
        description="With reference text, how many to examine for a sense of the community’s own.",
    )
    encoder: Annotated[ModelName, model_menu(Ability.ENCODER, default=SENTENCE_ENCODER), Folded()] = Field(
        "", title="Embedding model", description="For those words. By default the sense model’s."
    )

    def for_own_text(self) -> ReadingWithAuthors:
        """Every community is read, as the others are the reference."""
        return ReadingWithAuthors(**self.model_dump(include=set(CorpusOptions.model_fields) - {"subreddits"}))

    def for_reference(self) -> MiningOptions:
        return MiningOptions(columns=self.reference_columns, cores=self.cores)
