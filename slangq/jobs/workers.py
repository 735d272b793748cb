"""Which processes are alive."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

import psutil
from django.db import Error, connection
from django.utils import timezone

from slangq.jobs.models import Worker

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 3
SILENCE = timedelta(seconds=12)


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def is_here(process: str) -> bool:
    return process.rpartition(":")[0] == socket.gethostname()


def is_dead(process: str) -> bool:
    """Only a process of this machine can be known to be dead. Others fall silent."""
    if not is_here(process):
        return False
    try:
        return psutil.Process(int(process.rpartition(":")[2])).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def listening_to(queue: str) -> list[str]:
    heard = Worker.objects.filter(queue=queue, seen_at__gt=timezone.now() - SILENCE)
    return [process for process in heard.values_list("process", flat=True) if not is_dead(process)]


def live_workers(queue: str) -> int:
    return len(listening_to(queue))


def has_worker_here(queue: str) -> bool:
    return any(map(is_here, listening_to(queue)))


@contextmanager
def repeating(action: Callable[[], object], seconds: float) -> Iterator[None]:
    """Run a database write on a thread of its own at intervals, however busy the block is."""
    over = threading.Event()

    def repeat() -> None:
        while not over.wait(seconds):
            try:
                action()
            except Error:
                logger.warning("The database did not take a heartbeat")
                connection.close()
        connection.close()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        over.set()


@contextmanager
def present_on(queue: str) -> Iterator[None]:
    def beat() -> None:
        Worker(process=this_process(), queue=queue, seen_at=timezone.now()).save()

    Worker.objects.filter(seen_at__lt=timezone.now() - SILENCE).delete()
    beat()
    try:
        with repeating(beat, HEARTBEAT_SECONDS):
            yield
    finally:
        with suppress(Error):
            Worker.objects.filter(process=this_process()).delete()
