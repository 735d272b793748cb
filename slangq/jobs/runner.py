"""Doing a job's chunks. Workers and commands run the same loop."""

import logging
import math
import time
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F
from django.utils import timezone

from slangq.errors import InputError
from slangq.hosting.disk import DISK_FULL, is_disk_full
from slangq.jobs.control import send, stop, sweep
from slangq.jobs.kinds import steps_of
from slangq.jobs.models import ACTIVE, Chunk, Job, JobStatus
from slangq.jobs.progress import share_done
from slangq.jobs.work import LeaseLost, Pause, RetryLater, Work, lease_end, lock
from slangq.jobs.workers import live_workers, repeating, this_process

logger = logging.getLogger(__name__)

MAX_CRASHES = 5
POLL_SECONDS = 0.1
# Those of this process's threads. A busy database can keep a heartbeat waiting until its lease has run out.
LEASES_AT_WORK: set[UUID | None] = set()


def no_report() -> None:
    pass


def work_on(
    job_id: int, queue: str, *, seconds: float = math.inf, on_progress: Callable[[], None] = no_report
) -> bool:
    """Do the job's chunks on `queue` until none is free or the time is up. True if there was work."""
    deadline, worked = time.monotonic() + seconds, False
    while job := Job.objects.filter(pk=job_id, status__in=ACTIVE).first():
        if job.queue != queue or time.monotonic() > deadline:
            send(job)
            break
        try:
            if not job.chunks.filter(is_done=False).exists():
                plan_next_step(job)
            elif chunk := lease_chunk(job):
                run_chunk(job, chunk, on_progress)
            else:
                break
        except LeaseLost:
            pass
        except Exception as error:
            stop_for(job, error)
        worked = True
    return worked


def stop_for(job: Job, error: Exception) -> None:
    if is_disk_full(error):
        stop(job, JobStatus.PAUSED, DISK_FULL)
    elif isinstance(error, OperationalError | InterfaceError):
        raise error  # the database is away; the lease runs out and the chunk is done again
    elif isinstance(error, Pause | InputError):
        stop(job, JobStatus.PAUSED if isinstance(error, Pause) else JobStatus.FAILED, str(error))
    else:
        logger.error("Job %s failed", job.pk, exc_info=error)
        cause = error.strerror if isinstance(error, OSError) else None
        stop(job, JobStatus.FAILED, cause or f"Unexpected {type(error).__name__}. The log has more.")


def wait_for(job: Job, on_progress: Callable[[], None] = no_report) -> Job:
    """Return once the job has stopped, doing its chunks here whenever no worker is alive to."""
    while True:
        job.refresh_from_db()
        on_progress()
        if not job.is_active:
            return job
        if live_workers(job.queue) or not work_on(job.pk, job.queue, on_progress=on_progress):
            sweep()
            time.sleep(POLL_SECONDS)


def plan_next_step(job: Job) -> None:
    steps = steps_of(job)
    job.result = Job.objects.get(pk=job.pk).result  # the last chunk may have been another worker's
    if job.step == len(steps):
        stop(job, JobStatus.DONE)
        return
    step = steps[job.step]
    chunks = [Chunk(job=job, step=job.step + 1, payload=payload) for payload in step.plan(job)]
    with transaction.atomic():
        # Of two workers that planned this step, one finds the job still at the step before.
        unplanned = Job.objects.filter(pk=job.pk, step=job.step, status__in=ACTIVE)
        if not unplanned.update(step=job.step + 1, queue=step.queue, timed_from=None):
            return
        Chunk.objects.bulk_create(chunks)
    if len(chunks) > 1 and step.queue == job.queue and live_workers(step.queue) > 1:
        send(job)


@transaction.atomic
def lease_chunk(job: Job) -> Chunk | None:
    current = lock(job)
    if not current.is_active or current.step != job.step:
        raise LeaseLost
    # A worker's other threads are for other jobs. A second one here would double an endpoint's load.
    if job.chunks.leased().filter(holder=this_process()).exists():
        return None
    chunk = job.chunks.filter(is_done=False, free_at__lte=timezone.now()).order_by("pk").first()
    if chunk is None or chunk.lease in LEASES_AT_WORK:
        return None
    if chunk.lease:  # a worker that lives gives its lease back
        chunk.crashes += 1
    if chunk.crashes >= MAX_CRASHES:
        raise InputError(f"A worker died {MAX_CRASHES} times at the same place. It may need more memory.")
    chunk.lease, chunk.holder, chunk.free_at = uuid4(), this_process(), lease_end()
    chunk.save(update_fields=["lease", "holder", "free_at", "crashes"])
    if current.timed_from is None:
        current.timed_from, current.timed_from_share = timezone.now(), share_done(job)
    current.status, current.message = JobStatus.RUNNING, ""
    current.save(update_fields=["status", "message", "timed_from", "timed_from_share"])
    return chunk


def run_chunk(job: Job, chunk: Chunk, on_progress: Callable[[], None]) -> None:
    work = Work(job, chunk, on_progress)
    LEASES_AT_WORK.add(chunk.lease)
    try:
        with repeating(work.renew, settings.JOB_LEASE_SECONDS / 4):
            steps_of(job)[chunk.step - 1].run(work)
        if not work.is_committed:
            with work.commit():
                pass
    except RetryLater as cause:
        postpone(work, cause)
    except Exception:
        # A worker that has lost its lease may have tripped over its successor's work.
        if not work.is_committed and not work.held.exists():
            raise LeaseLost from None
        raise
    finally:
        LEASES_AT_WORK.discard(chunk.lease)


@transaction.atomic
def postpone(work: Work, cause: RetryLater) -> None:
    """The chunks behind this one would meet the same trouble, so they wait too."""
    lock(work.job)
    if work.held.update(lease=None, retries=F("retries") + 1):
        free_at = timezone.now() + timedelta(seconds=cause.seconds)
        work.job.chunks.filter(is_done=False, lease=None).update(free_at=free_at)
        message = f"{cause} Next attempt at {timezone.localtime(free_at):%H:%M:%S %Z}."
        Job.objects.filter(pk=work.job.pk).update(message=message)
