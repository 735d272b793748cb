"""Many small writes at once on SQLite, which has one writer and makes the others sleep and try again."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import connection

TURN = threading.Lock()


@contextmanager
def in_turn() -> Iterator[None]:
    """Queue behind this process's other writers. What the block commits is on the disk when it ends.

    Waiting for the disk takes longer than saving a label, so it comes after the turn, while the next
    writer works. `synchronous=FULL` differs from NORMAL only by this flush of the log.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous=NORMAL")
        try:
            with TURN:
                yield
        finally:
            cursor.execute("PRAGMA synchronous=FULL")
    with Path(f"{connection.settings_dict['NAME']}-wal").open("rb") as log:
        os.fsync(log)
