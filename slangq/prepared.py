"""For the few queries behind every saved label: building their SQL costs ten times what running it does."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from django.db import connection
from django.db.models import QuerySet

# Stand-ins for the arguments while the SQL is built. No real id or constant is near them.
FIRST_MARK = 2**62


def prepared(query: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[tuple[Any, ...]]]:
    """`query` takes ids and gives a `values_list` of numbers and texts. Its SQL is built once."""
    marks = [FIRST_MARK + place for place, _ in enumerate(inspect.signature(query).parameters)]
    compiled = cache(lambda: query(*marks).query.sql_with_params())

    @wraps(query)
    def run(*ids: int) -> list[tuple[Any, ...]]:
        (sql, parameters), given = compiled(), dict(zip(marks, ids, strict=True))
        with connection.cursor() as cursor:
            cursor.execute(sql, [given.get(each, each) for each in parameters])
            return cursor.fetchall()

    return run
