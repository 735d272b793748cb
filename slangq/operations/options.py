"""An operation's options, declared once. Its form, API route and command are all made from them.

    class MergeOptions(Options):
        threshold: float = Field(0.7, gt=0, le=1, description="The cosine above which two are the same.")

    def merge_similar(collection: Collection, options: MergeOptions, *, by: User) -> Job: ...

The classes below are marks, which go in `Annotated`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from slangq.errors import InputError


class OptionError(InputError):
    """`path` leads to the option at fault, through its group if it has one."""

    def __init__(self, path: list[str], problem: str) -> None:
        super().__init__(": ".join([*path, problem]))
        self.path, self.problem = path, problem

    @classmethod
    def first_in(cls, error: ValidationError) -> Self:
        problem = error.errors()[0]
        path = [part[:40] for part in problem["loc"] if isinstance(part, str) and part != "[key]"]
        return cls(path, f"{problem['msg'].removeprefix('Value error, ')}.")


class Options(BaseModel):
    # Built on first use, as a command declares many and uses one.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise OptionError.first_in(error) from None

    @classmethod
    def marked[Mark](cls, kind: type[Mark]) -> dict[str, Mark]:
        fields = cls.model_fields.items()
        return {name: mark for name, field in fields for mark in field.metadata if isinstance(mark, kind)}


class Flag:
    """How the command spells the option, if not by its name. `read` turns what was typed into the value."""

    def __init__(self, *spellings: str, read: Callable[[Any], Any] | None = None) -> None:
        self.spellings, self.read = spellings, read


class Positional:
    """The command takes it with no flag."""


class Folded:
    """The form shows it under "More options"."""


class ByFormat:
    """The form shows it only for a file whose reader `takes` it."""


@dataclass(frozen=True, eq=False)
class Labels:
    """What the form calls each choice. `as_radios` shows them all at once."""

    labels: Mapping[Any, str]
    as_radios: bool = False


@dataclass(frozen=True)
class Menu:
    """The form offers `choices(collection, user)`, values with labels. The operation checks the value."""

    choices: Callable[[Any, Any], Iterable[tuple[Any, str]]]
    blank: str = ""  # the label of choosing nothing, where that is allowed
    shows_help: bool = True  # not where the description only says what to type


Seed = Annotated[int, Field(ge=0, le=2**31, description="The same seed gives the same result.")]
