"""The options of the commands that read a user's file."""

from typing import Annotated

from typer import Option

from slangq.errors import InputError

SourceName = Annotated[str, Option("--source", help="Where the text is from; by default the file’s name.")]
Licence = Annotated[str, Option(help="The source’s licence. Publishing needs one.")]
IsSynthetic = Annotated[bool, Option("--synthetic", help="A model wrote the text.")]
Columns = Annotated[list[str] | None, Option(help="COLUMN=HEADING, to overrule the guess.")]


def chosen_columns(pairs: list[str] | None) -> dict[str, str]:
    if not all("=" in pair for pair in pairs or []):
        raise InputError("Write --column as COLUMN=HEADING, such as term=Word.")
    return dict(pair.split("=", 1) for pair in pairs or [])
