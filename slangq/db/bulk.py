"""Writing and reading many rows without making a model instance of each, which costs ten times the SQL."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, groupby, islice
from typing import Any

import orjson
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction
from django.db.models.functions import Cast

from slangq.db.statistics import analyse_after

# Well under the limit that SQLite puts on the values in one query.
BATCH = 5000
VALUES_PER_STATEMENT = 2000


def batched[Value](values: Iterable[Value], size: int = BATCH) -> Iterator[list[Value]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def as_json(value: Any) -> str:
    return orjson.dumps(value).decode()


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]], **shared: Any
) -> None:
    """Insert `rows`, which hold the fields `names` as the database takes them: ids, and JSON as text.

    The other fields take their value from `shared`, or else their default.
    """
    given: list[Any] = [model._meta.get_field(name) for name in names]
    others = [field for field in model._meta.concrete_fields if field not in given and not field.primary_key]
    example = model(**shared)
    values = {
        field: field.get_db_prep_save(field.pre_save(example, add=True), connection) for field in others
    }
    rest = {field: value for field, value in values.items() if value is not None}
    tail = tuple(rest.values())
    write_rows(model, [*given, *rest], ((*row, *tail) for row in rows))


@transaction.atomic(savepoint=False)
def insert_for_ids(
    model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[Any]], **shared: Any
) -> Sequence[int]:
    """As `insert_rows`, and returns the rows' ids."""
    if not rows:
        return []
    if connection.vendor == "sqlite":  # which has one writer at a time, so the ids are consecutive
        insert_rows(model, names, rows, **shared)
        end = newest_id(model) + 1
        return range(end - len(rows), end)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id'))) FROM generate_series(1, %s)",
            [model._meta.db_table, len(rows)],
        )
        ids = [pk for (pk,) in cursor.fetchall()]
    insert_rows(model, ["id", *names], ((pk, *row) for pk, row in zip(ids, rows, strict=True)), **shared)
    return ids


def newest_id(model: type[models.Model]) -> int:
    return model._base_manager.aggregate(newest=models.Max("pk", default=0))["newest"]


def write_rows(
    model: type[models.Model],
    fields: Sequence[Any],
    rows: Iterable[Sequence[Any]],
    using: str = DEFAULT_DB_ALIAS,
) -> None:
    database = connections[using]
    quote = database.ops.quote_name
    table = quote(model._meta.db_table)
    target = f"{table} ({', '.join(quote(field.column) for field in fields)})"
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            with database.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            written = cursor.rowcount
        else:
            # Many rows a statement is twice as fast. OR FAIL spares a table with no JSON the journal of each.
            slots, written = f"({', '.join(['%s'] * len(fields))})", 0
            for size, batches in groupby(batched(rows, VALUES_PER_STATEMENT // len(fields)), len):
                cursor.executemany(
                    f"INSERT OR FAIL INTO {target} VALUES {', '.join([slots] * size)}",
                    (list(chain.from_iterable(batch)) for batch in batches),  # type: ignore[arg-type]
                )
                written += cursor.rowcount
    analyse_after(written, model, using)


def widen_cache() -> None:
    """SQLite's 2 MB cannot hold the indexes that a large import writes all over. For this connection only."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA cache_size = -64000")


@contextmanager
def journals_in_memory() -> Iterator[None]:
    """SQLite journals each statement on a table with a JSON column, and on disk that doubles its time.

    Large sorts stay in memory too, so this is not the default. It cannot be set within a transaction.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    connection.cursor().execute("PRAGMA temp_store = MEMORY")
    try:
        yield
    finally:
        connection.cursor().execute("PRAGMA temp_store = DEFAULT")


def update_rows(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Each of `rows` holds the fields `names` as for `insert_rows`, and then the id of the row to change."""
    quote = connection.ops.quote_name
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    changes = ", ".join(f"{quote(field.column)} = %s" for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {changes} WHERE id = %s", list(rows))


def delete_unreferenced(model: type[models.Model], ids: Sequence[int]) -> None:
    """For a batch of rows that nothing points at any more. The ORM would load each to find that out."""
    table = connection.ops.quote_name(model._meta.db_table)
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE id IN ({', '.join(['%s'] * len(ids))})", ids)


def json_text(field: str) -> Cast:
    """Select a JSON field as its text, to parse each distinct value once rather than once a row."""
    return Cast(field, models.TextField())


def joined(column: Any) -> models.StringAgg:
    """A column's values as lines of one text. Several in one query list their rows in the same order."""
    return models.StringAgg(Cast(column, models.TextField()), models.Value("\n"))
