"""What every slangq command starts from."""

import os
import signal
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any

import orjson
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from django_typer.management import TyperCommand
from typer import Option

from slangq.accounts.archives import refuse_if_archived
from slangq.accounts.collections import collection_named
from slangq.accounts.credentials import command_line_user
from slangq.accounts.models import Collection, User
from slangq.backup.carried_over import finish_restore
from slangq.db.statistics import analyse_large_tables
from slangq.errors import InputError
from slangq.hosting.data_directory import exclusive
from slangq.hosting.disk import DISK_FULL, is_disk_full
from slangq.hosting.scratch import remove_abandoned_folders
from slangq.management.asking import ask_for_community
from slangq.registry import announce

CollectionName = Annotated[str, Option("--collection", help="The collection’s short name.")]
AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Confirmed = Annotated[bool, Option("--yes", help="Delete. Without it, what would go is only shown.")]
Port = Annotated[int | None, Option(min=1, max=65535, help="The port to listen on; 8000 by default.")]


def prepare_database() -> None:
    """Create or upgrade the tables, so that no command needs another to be run first."""
    with exclusive(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
            analyse_large_tables()
            announce("UPGRADE_LISTENERS")


def explanation(error: OperationalError | OSError) -> str:
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, OperationalError):
        return f"The database could not be used: {error}"
    return f"{error.strerror}: {error.filename}" if error.filename else str(error)


def cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    if isinstance(value, list):
        return ", ".join(value)
    return as_shown(value)


def as_shown(value: Any) -> str:
    if value is None:
        return "–"
    return f"{value:,}" if type(value) is int else str(value)


class SlangqCommand(TyperCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        "verbosity",
        "version",
        "settings",
        "pythonpath",
        "no_color",
        "force_color",
        "skip_checks",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            remove_abandoned_folders()
            prepare_database()
            finish_restore()
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(error) from error
        except BrokenPipeError:  # as after `| head`
            os._exit(128 + signal.SIGPIPE)
        except (OperationalError, OSError) as error:
            raise CommandError(explanation(error)) from error

    @cached_property
    def user(self) -> User:
        return command_line_user()

    def collection(self, name: str) -> Collection:
        return collection_named(name)

    def collection_to_change(self, name: str, *, create: bool = False) -> Collection:
        started_at = timezone.now()
        found = collection_named(name, create_as=self.user if create else None)
        refuse_if_archived(found)
        if found.created_at >= started_at:
            ask_for_community(found)
        return found

    def report(self, result: Mapping[str, Any], as_json: bool) -> None:
        """One JSON object, or a line for each value."""
        if as_json:
            self.write_lines([result])
            return
        for name, value in result.items():
            for each in value if isinstance(value, list) else [value]:
                self.stdout.write(f"{name.replace('_', ' ')}: {as_shown(each)}")

    def say(self, progress: str) -> None:
        self.stderr.write(progress, style_func=str)

    def write_lines(self, rows: Iterable[Any]) -> None:
        """JSON Lines on stdout."""
        for row in rows:
            self.stdout.write(orjson.dumps(row).decode())

    def write_chunks(self, chunks: Iterable[bytes]) -> None:
        """What a writer of `slangq.tables` yields, on stdout."""
        for chunk in chunks:
            self.stdout.write(chunk.decode(), ending="")

    def table(self, rows: Sequence[Mapping[str, Any]], as_json: bool) -> None:
        """JSON Lines, or columns under their names."""
        if as_json or not rows:
            self.write_lines(rows)
            return
        lines = [
            [name.replace("_", " ") for name in rows[0]],
            *([cell(each) for each in row.values()] for row in rows),
        ]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            self.stdout.write("  ".join(map(str.rjust, line, widths, strict=True)))

    def list_rows(self, rows: Iterable[Mapping[str, Any]], line: str, as_json: bool) -> None:
        """JSON Lines, or each row put into the format string `line`."""
        for row in rows:
            self.stdout.write(orjson.dumps(row).decode() if as_json else line.format_map(row).rstrip(" "))
