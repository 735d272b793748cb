"""The options of the commands that read a user's file or ask a model."""

from typing import Annotated

from typer import Option

SourceName = Annotated[str, Option("--source", help="Where the text is from; by default the file’s name.")]
Licence = Annotated[str, Option(help="The source’s licence. Publishing needs one.")]
IsSynthetic = Annotated[bool, Option("--synthetic", help="A model wrote the text.")]
Columns = Annotated[list[str] | None, Option(help="COLUMN=HEADING, to overrule the guess.")]
ModelName = Annotated[str, Option("--model", help="A profile’s name, a Hugging Face id or a folder.")]
Threshold = Annotated[float, Option(help="The cosine above which two texts count as the same.")]
