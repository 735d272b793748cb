"""Statistics for the query planner. Without them it takes a table for small, and a join can take hours."""

from collections.abc import Sequence
from typing import Any

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS, connections, models

# Statistics of a smaller table would mislead the planner once it has grown.
WORTH_ANALYSING = 1000
GROWN = 4  # times; plans turn on orders of magnitude
# With a lower limit, SQLite takes no collection for larger than the sample. With none, it also notes which
# ids are common, and takes a collection that is added later for empty.
EVERY_ROW = 2**31 - 1


def analyse(model: type[models.Model], using: str = DEFAULT_DB_ALIAS) -> None:
    database = connections[using]
    quote = database.ops.quote_name
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            fields: Sequence[Any] = model._meta.concrete_fields
            keys = [quote(field.column) for field in fields if field.primary_key or field.is_relation]
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {quote(model._meta.db_table)} ({', '.join(keys)})")
        else:
            cursor.execute(f"PRAGMA analysis_limit = {EVERY_ROW}")
            cursor.execute(f"ANALYZE {quote(model._meta.db_table)}")


def analyse_after(written: int, model: type[models.Model], using: str = DEFAULT_DB_ALIAS) -> None:
    """After a bulk write of so many rows."""
    if written >= WORTH_ANALYSING and not can_wait(model, using):
        analyse(model, using)


def can_wait(model: type[models.Model], using: str) -> bool:
    """SQLite reads every index whole, so a table is counted again only once it has grown."""
    database, table = connections[using], model._meta.db_table
    if database.vendor != "sqlite":
        return False
    with database.cursor() as cursor:
        if not cursor.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'").fetchone():
            return False
        cursor.execute("SELECT max(CAST(stat AS integer)) FROM sqlite_stat1 WHERE tbl = %s", [table])
        counted = cursor.fetchone()[0] or 0
        (newest,) = cursor.execute(f"SELECT max(rowid) FROM {database.ops.quote_name(table)}").fetchone()
    return newest < GROWN * counted


def analyse_large_tables(using: str = DEFAULT_DB_ALIAS) -> None:
    """For tables that grow a row at a time, and for those that a migration has rebuilt."""
    for model in apps.get_models(include_auto_created=True):
        if model._base_manager.using(using).order_by()[WORTH_ANALYSING:].exists():
            analyse(model, using)
