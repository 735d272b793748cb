"""The web server has few threads, and requests that queue for one long piece of work must not use them up."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from django.db import connection

USUAL = 6


class WebThreads:
    def __init__(self) -> None:
        self.set_count: Callable[[int], None] | None = None  # the server's, if this process is one
        self.count, self.counting = USUAL, Lock()

    @contextmanager
    def with_a_stand_in(self) -> Iterator[None]:
        """Another thread answers in this one's place until the block ends. Call it outside a transaction."""
        self.add(1)
        if self.set_count:
            connection.close()  # PostgreSQL allows fewer connections than the server does
        try:
            yield
        finally:
            self.add(-1)

    def add(self, change: int) -> None:
        with self.counting:
            self.count += change
            if self.set_count:
                self.set_count(self.count)


WEB_THREADS = WebThreads()
