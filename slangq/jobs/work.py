"""What a step is handed: one leased chunk, and the only way to write its outcome."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, cast

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from slangq.accounts.models import Collection
from slangq.jobs.models import Chunk, Job

REPORT_SECONDS = 0.5


class LeaseLost(Exception):
    """The job was stopped, or another worker has taken the chunk over."""


class Pause(Exception):
    """Stop until a person has put the cause right and resumed the job."""


class RetryLater(Exception):
    """Try the chunk again after a wait. The job's page shows the cause and the next attempt."""

    def __init__(self, cause: str, seconds: float) -> None:
        super().__init__(cause)
        self.seconds = seconds


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


def lock(job: Job) -> Job:
    """Whoever changes a job or its chunks locks the job first, so that none can deadlock."""
    return Job.objects.select_for_update(no_key=True).get(pk=job.pk)


class Work:
    """Compute outside any transaction, then write inside `commit()`:

    rows = slow_computation(work.payload)
    with work.commit():
        Row.objects.bulk_create(rows)
        work.tally(rows=len(rows))
    """

    def __init__(self, job: Job, chunk: Chunk, on_progress: Callable[[], None]) -> None:
        self.job = job
        self.payload: Any = chunk.payload
        self.state = chunk.state  # from the last checkpoint, or None
        self.retries = chunk.retries
        self.is_committed = False
        self.guard: Callable[[], None] | None = None  # raises to stop the chunk; `report` calls it
        self._chunk = chunk
        self._on_progress = on_progress
        self._reported_at = time.monotonic()

    @property
    def collection(self) -> Collection:
        """For kinds of job that always have one."""
        return cast(Collection, self.job.collection)

    @property
    def held(self) -> QuerySet[Chunk]:
        """The chunk, for as long as the lease is ours."""
        return Chunk.objects.filter(pk=self._chunk.pk, lease=self._chunk.lease)

    @contextmanager
    def commit(self) -> Iterator[None]:
        """The block's writes and the chunk's completion happen together or not at all."""
        with self._while_held(is_done=True, share=1, lease=None, state=None):
            yield
        self.is_committed = True

    @contextmanager
    def checkpoint(self, state: Any, share: float) -> Iterator[None]:
        """Like `commit`, part of the way through a long chunk. After a crash, `self.state` is `state`."""
        with self._while_held(state=state, share=share, crashes=0):
            yield
            self.renew()  # no heartbeat could be written meanwhile

    def renew(self) -> None:
        """SQLite's lock is taken with the transaction, so waiting for it does not shorten the lease."""
        with transaction.atomic(savepoint=False):
            self.held.update(free_at=lease_end())

    def report(self, share: float) -> None:
        """Say how far the chunk is, from 0 to 1. Cheap to call often; this is where a cancel takes hold."""
        if time.monotonic() - self._reported_at >= REPORT_SECONDS:
            self._reported_at = time.monotonic()
            if not self.held.update(share=share):
                raise LeaseLost
            if self.guard:
                self.guard()
            self._on_progress()

    def tally(self, **counts: float) -> None:
        """Inside a commit or checkpoint: add to the job's result."""
        self.record(**{name: self.job.result.get(name, 0) + count for name, count in counts.items()})

    def record(self, **values: Any) -> None:
        """Inside a commit or checkpoint: set values of the job's result. They never hold a sentence."""
        self.job.result |= values
        self.job.save(update_fields=["result"])

    @contextmanager
    def _while_held(self, **changes: Any) -> Iterator[None]:
        with transaction.atomic():
            self.job.result = lock(self.job).result
            if not self.held.update(**changes):
                raise LeaseLost
            yield
        self._on_progress()
