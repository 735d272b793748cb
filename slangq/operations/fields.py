"""Options as a flat list of plain descriptions, from which forms, serializers and commands are made."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from inspect import signature
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic.fields import FieldInfo

from slangq.operations.options import Options


@dataclass(frozen=True)
class OptionField:
    name: str
    info: FieldInfo
    kind: Any  # of the value or of each member of a list: a plain type, or Options for a group
    is_list: bool
    is_nullable: bool
    choices: tuple[Any, ...]

    @property
    def is_group(self) -> bool:
        return issubclass(self.kind, Options)

    @property
    def label(self) -> str:
        return self.info.title or self.name.replace("_", " ").capitalize()

    @property
    def help(self) -> str:
        return self.info.description or ""

    @property
    def default(self) -> Any:
        default = None if self.info.is_required() else self.info.default
        return default.value if isinstance(default, Enum) else default

    def mark[Mark](self, kind: type[Mark]) -> Mark | None:
        return next((each for each in self.info.metadata if isinstance(each, kind)), None)

    def limits(self) -> dict[str, Any]:
        """As the arguments of a form's or a serializer's field."""
        names = {"ge": "min_value", "le": "max_value", "max_length": "max_length"}
        return {
            argument: getattr(each, name)
            for each in self.info.metadata
            for name, argument in names.items()
            if hasattr(each, name)
        }


def without_none(annotation: Any) -> tuple[Any, bool]:
    if get_origin(annotation) in (Union, UnionType) and NoneType in get_args(annotation):
        return next(each for each in get_args(annotation) if each is not NoneType), True
    return annotation, False


def described(name: str, info: FieldInfo) -> OptionField:
    kind, is_nullable = without_none(info.annotation)
    is_list = get_origin(kind) in (list, dict)  # a dict is typed as a list of KEY=VALUE
    kind, choices = get_args(kind)[0] if is_list else kind, ()
    if get_origin(kind) is Literal:
        choices = get_args(kind)
    elif issubclass(kind, Enum):
        choices = tuple(each.value for each in kind)
    return OptionField(name, info, type(choices[0]) if choices else kind, is_list, is_nullable, choices)


def fields_of(options: type[Options]) -> list[OptionField]:
    return [described(name, info) for name, info in options.model_fields.items()]


def flat_fields_of(options: type[Options]) -> Iterator[OptionField]:
    """A group's options stand among the others, as in a form or a command."""
    for field in fields_of(options):
        yield from flat_fields_of(field.kind) if field.is_group else [field]


def grouped(options: type[Options], flat: Mapping[str, Any]) -> dict[str, Any]:
    """The values of `flat_fields_of`, each in its group. One that is missing or None takes its default."""
    values = {
        field.name: grouped(field.kind, flat) if field.is_group else flat.get(field.name)
        for field in fields_of(options)
    }
    return {name: value for name, value in values.items() if value is not None}


def options_of(operation: Callable[..., Any]) -> type[Options]:
    """What the function's `options` parameter is declared as. One without it takes none."""
    return get_type_hints(operation).get("options", Options)


def upload_of(operation: Callable[..., Any]) -> Literal["file", "files", ""]:
    """An operation with a `path` takes a file, and one with `paths` several."""
    parameters = signature(operation).parameters
    if "paths" in parameters:
        return "files"
    return "file" if "path" in parameters else ""


def perform(operation: Callable[..., Any], *arguments: Any, options: Options, by: Any) -> Any:
    if type(options) is not Options:
        arguments = (*arguments, options)
    return operation(*arguments, by=by)
