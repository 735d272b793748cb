"""Commands made from an operation: `merge = job_command("merge", merging.merge_similar)`."""

from collections.abc import Callable
from contextlib import nullcontext
from enum import StrEnum
from functools import partial, wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, cast

from django.db import transaction
from django_typer.management import command
from typer import Argument, Option

from slangq.jobs.models import Job
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, CollectionName, SlangqCommand
from slangq.operations.fields import OptionField, flat_fields_of, grouped, options_of, perform, upload_of
from slangq.operations.options import Flag, Options, Positional


def parameter_for(option: OptionField) -> Parameter:
    kind: Any = option.kind
    if option.choices:
        kind = cast(Any, StrEnum)(option.name, {each: each for each in option.choices if each})
    if option.is_list:
        kind = list[kind]
    spellings = (option.mark(Flag) or Flag()).spellings or [f"--{option.name.replace('_', '-')}"]
    help = option.help or option.info.title
    how = (
        Argument(help=help)
        if option.mark(Positional)
        else Option(*spellings, help=help, case_sensitive=False)
    )
    if option.info.is_required():
        return keyword(option.name, Annotated[kind, how])
    default = None if option.is_list or option.default == "" else option.default
    return keyword(option.name, Annotated[kind | None if default is None else kind, how], default)


def keyword(name: str, annotation: Any, default: Any = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def taking(declared: type[Options], method: Callable[..., None], own: list[Parameter]) -> Any:
    """`method` with a command-line option for each of `declared`, which it receives together as `options`."""
    fields = list(flat_fields_of(declared))

    @wraps(method)
    def run(self: SlangqCommand, **given: Any) -> None:
        values = {}
        for option in fields:
            value, read = given.pop(option.name), (option.mark(Flag) or Flag()).read
            values[option.name] = read(value) if read and value else value
        method(self, options=declared.parse(grouped(declared, values)), **given)

    parameters = [
        Parameter("self", Parameter.POSITIONAL_OR_KEYWORD),
        *sorted([*own, *map(parameter_for, fields)], key=lambda each: each.name == "as_json"),
    ]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters[1:]}
    del run.__wrapped__
    return run


def with_options(method: Callable[..., None]) -> Any:
    """For a command with a parameter `options`. Put it under `@command()`."""
    parameters = list(signature(method).parameters.values())[1:]
    own = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in parameters if each.name != "options"]
    return taking(options_of(method), method, own)


def operation_command(
    name: str,
    start: Callable[..., Any],
    *,
    show: Callable[[SlangqCommand, Any, bool], None],
    creates_collection: bool = False,
) -> Any:
    """`show` prints what the operation returns. The operation's docstring is the help."""

    def run(self: SlangqCommand, collection: str, options: Options, as_json: bool, **files: Any) -> None:
        # A mistyped file leaves no collection behind. Other operations must not hold SQLite's lock to read.
        with transaction.atomic() if creates_collection else nullcontext():
            found = self.collection_to_change(collection, create=creates_collection)
            result = perform(start, found, *files.values(), options=options, by=self.user)
        show(self, result, as_json)

    run.__name__, run.__doc__ = name, start.__doc__
    own = [keyword("collection", CollectionName), keyword("as_json", AsJson, False)]
    if upload := upload_of(start):
        own.insert(0, keyword(upload, Path if upload == "file" else list[Path]))
    return command(name=name)(taking(options_of(start), run, own))


def report_job(command: SlangqCommand, job: Job, as_json: bool) -> None:
    command.report(follow(job).result, as_json)


job_command = partial(operation_command, show=report_job)
