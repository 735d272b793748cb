from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from annotation.lexicon.readers.options import ReadingOptions
from annotation.rules.dates import DateOrder, month_of
from slangq.errors import InputError
from slangq.operations.options import ByFormat, Flag, Folded, Options, Seed
from slangq.tables.files import UserFile


def subreddit_names(typed: list[str]) -> list[str]:
    """On the command line, @FILE stands for the names in that file."""
    lines = [
        line for each in typed for line in (UserFile(Path(each[1:])).lines() if each[:1] == "@" else [each])
    ]
    return " ".join(lines).replace(",", " ").split()


def checked_month(typed: str) -> str:
    if typed and not month_of(typed):
        raise ValueError("Give a month or a year, such as 2024-03 or 2024")
    return month_of(typed)


class CoreOptions(Options):
    cores: Annotated[int | None, Folded()] = Field(
        None, ge=1, le=1024, description="The most to use. By default, all of the machine’s."
    )


class CorpusOptions(CoreOptions, ReadingOptions):
    """How files are read into documents."""

    counts_authors: ClassVar[bool] = False

    subreddits: Annotated[list[str], Flag("--subreddit", read=subreddit_names), ByFormat()] = Field(
        [], description="Keep only these."
    )
    keep: Annotated[list[str], ByFormat(), Folded()] = Field(
        [],
        max_length=20,
        title="Columns to keep",
        description="Such as a row’s id, for filters and breakdowns. Never an author or a time.",
    )
    date: Annotated[str, AfterValidator(checked_month), Folded()] = Field(
        "", description="YYYY-MM or YYYY, for documents that give none."
    )
    date_order: Annotated[DateOrder | None, ByFormat(), Folded()] = Field(
        None, description="How to read 01/02/2024. Without it, only the year is kept."
    )


class SentenceOptions(CoreOptions):
    """The defaults keep every sentence of SLAyiNG's lengths."""

    whole: bool = Field(
        False,
        title="Keep each document whole",
        description="Do not cut into sentences. Dictionary examples never are.",
    )
    shortest: int = Field(
        4,
        ge=1,
        le=10_000,
        title="Fewest words",
        description="In a script without spaces, reckoned from the letters.",
    )
    longest: int = Field(30, ge=1, le=10_000, title="Most words")
    cap: int | None = Field(
        None,
        ge=1,
        le=2**31,
        title="Cap for each term",
        description="Keep a random sample of this many usages a term.",
    )
    seed: Annotated[Seed, Folded()] = 0

    @model_validator(mode="after")
    def check_lengths(self) -> Self:
        if self.shortest > self.longest:
            raise InputError("The shortest sentence can have no more words than the longest.")
        return self


class MiningOptions(SentenceOptions, CorpusOptions):
    pass
