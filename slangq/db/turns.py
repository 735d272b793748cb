"""Many small writes at once on SQLite, which has one writer and makes the others sleep and try again."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from django.db import connection

TURN = threading.Lock()
POSTPONED = ContextVar[list[Callable[[], None]] | None]("postponed", default=None)


@contextmanager
def in_turn() -> Iterator[None]:
    """Queue behind this process's other writers. What the block commits is on the disk when it ends.

    Waiting for the disk takes longer than saving a label, so it comes after the turn, while the next
    writer works. `synchronous=FULL` differs from NORMAL only by this flush of the log.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    postponed: list[Callable[[], None]] = []
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous=NORMAL")
        try:
            with TURN, POSTPONED.set(postponed):
                yield
        finally:  # a block that fails may have committed part of its work
            cursor.execute("PRAGMA synchronous=FULL")
            flush_log()
            for action in postponed:
                action()


def flush_log() -> None:
    # SQLite keeps the log beside the file that a link leads to.
    database = Path(connection.settings_dict["NAME"]).resolve()
    with Path(f"{database}-wal").open("rb") as log:
        os.fsync(log)


def outside_turn(action: Callable[[], None]) -> None:
    """Do something slow now or, if other writers would have to wait for it, once the turn is over."""
    if (postponed := POSTPONED.get()) is None:
        action()
    else:
        postponed.append(action)
