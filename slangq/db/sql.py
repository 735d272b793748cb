"""Written-out SQL for the queries behind every saved label, which the ORM is slower to build than to run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model
from django.db.models.expressions import Col


def fetch(sql: str, *parameters: Any) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            from django.db.backends.postgresql.base import ServerBindingCursor

            # PostgreSQL keeps a statement's plan only if the parameters are sent apart from its text.
            cursor.cursor = ServerBindingCursor(database.connection)  # type: ignore[call-arg]
        cursor.execute(sql, parameters)
        return cursor.fetchall()


def fetch_joined(models: tuple[type[Model], ...], rest: str, *parameters: object) -> list[tuple[Any, ...]]:
    """An instance of each model for each row. `rest` follows the columns, and calls each table by its model.

    For example `FROM annotation_item item JOIN annotation_round round ON …`.
    """
    tables = [columns_of(model) for model in models]
    try:
        rows = fetch(f"SELECT {', '.join(table.selected for table in tables)} {rest}", *parameters)
    except OverflowError:  # an id too large for SQLite, which no row has
        return []
    return [tuple(table.instance(values) for table in tables) for values in map(iter, rows)]


@dataclass(frozen=True)
class Columns:
    model: type[Model]
    selected: str
    names: Sequence[str]
    converters: Sequence[tuple[int, Col, Callable[..., Any]]]

    def instance(self, row: Iterator[Any]) -> Model:
        """Takes its own columns from the front of the row."""
        database, values = connections[DEFAULT_DB_ALIAS], list(islice(row, len(self.names)))
        for position, column, convert in self.converters:
            values[position] = convert(values[position], column, database)
        return self.model.from_db(DEFAULT_DB_ALIAS, self.names, values)


@cache
def columns_of(model: type[Model]) -> Columns:
    database, fields = connections[DEFAULT_DB_ALIAS], model._meta.concrete_fields
    columns = [field.get_col(model._meta.db_table) for field in fields]
    return Columns(
        model,
        selected=", ".join(f'"{model._meta.model_name}"."{field.column}"' for field in fields),
        names=[field.attname for field in fields],
        converters=[
            (position, column, convert)
            for position, column in enumerate(columns)
            for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
        ],
    )
