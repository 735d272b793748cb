"""Starting, stopping and resuming jobs, and telling workers about them."""

import logging
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from slangq.accounts.archives import check_job
from slangq.accounts.models import Collection, Role, User
from slangq.accounts.roles import collections_for
from slangq.errors import InputError
from slangq.jobs.abandoning import AFTER_A_TAKEDOWN, abandon, folders_of, marked_folders
from slangq.jobs.kinds import JobKind, kind_of
from slangq.jobs.models import ACTIVE, Chunk, Job, JobStatus
from slangq.jobs.work import lock
from slangq.jobs.workers import is_dead, live_workers

logger = logging.getLogger(__name__)

RESEND_AFTER = timedelta(seconds=5)
# A waiting job is sent again and again. Were its messages to pile up, later jobs would wait behind them all.
MESSAGE_SECONDS = 15


def jobs_for(user: User) -> QuerySet[Job]:
    if user.is_superuser:
        return Job.objects.all()
    own = Q(created_by=user) & (Q(collection=None) | Q(collection__in=collections_for(user)))
    return Job.objects.filter(own | Q(collection__in=collections_for(user, Role.CURATOR)))


def launch(kind: JobKind, title: str, collection: Collection | None, *, by: User, **params: Any) -> Job:
    """Queue a job. If the very same one is still active, as after a double click or a kill, that is it."""
    same = Job.objects.filter(kind=kind.name, collection=collection, created_by=by, status__in=ACTIVE)
    job = next((job for job in same if job.params == params), None) or Job.objects.create(
        kind=kind.name, title=title[:200], collection=collection, created_by=by, params=params
    )
    transaction.on_commit(lambda: send(job))
    return job


def cancel(job: Job) -> None:
    if not stop(job, JobStatus.CANCELLED, was=(*ACTIVE, JobStatus.PAUSED)):
        raise InputError("This job has already ended.")


def stop(job: Job, status: JobStatus, message: str = "", *, was: tuple[JobStatus, ...] = ACTIVE) -> bool:
    """Taking every lease away is what keeps a worker in mid-chunk from committing."""
    with transaction.atomic():
        if lock(job).status not in was:
            return False
        job.status, job.message, job.ended_at = status, message, timezone.now()
        job.save(update_fields=["status", "message", "ended_at"])
        job.chunks.filter(is_done=False).update(lease=None, free_at=timezone.now())
    if status != JobStatus.PAUSED and (on_end := kind_of(job).on_end):
        job.refresh_from_db()
        on_end(job)
    if status != JobStatus.DONE and not marked_folders().isdisjoint(folders_of(job)):
        abandon(job, AFTER_A_TAKEDOWN)
        job.refresh_from_db()
    return True


@transaction.atomic
def resume(job: Job) -> None:
    if (current := lock(job)).is_abandoned:
        raise InputError("This job’s files have been deleted, so it cannot be resumed. Start it again.")
    if not current.is_resumable:
        raise InputError("Only a paused, cancelled or failed job can be resumed.")
    if job.collection:
        check_job(job.collection, job.kind)
    job.status, job.message, job.ended_at, job.timed_from = JobStatus.QUEUED, "", None, None
    job.save(update_fields=["status", "message", "ended_at", "timed_from"])
    job.chunks.filter(is_done=False).update(crashes=0, retries=0)
    transaction.on_commit(lambda: send(job))


def send(job: Job) -> None:
    """Tell each worker on the job's queue. A message is only a hint: the sweep makes up for a lost one."""
    listeners = live_workers(job.queue)
    if not listeners:
        return
    # Celery takes a while to import, and a command with no worker to tell never needs it.
    from kombu.exceptions import OperationalError

    from slangq.celery import app

    Job.objects.filter(pk=job.pk).update(sent_at=timezone.now())
    try:
        for _ in range(listeners):
            app.send_task("slangq.work", args=[job.pk, job.queue], queue=job.queue, expires=MESSAGE_SECONDS)
    except OperationalError, OSError:
        logger.warning("The broker did not take a message for job %s; it will be sent again", job.pk)


def sweep() -> None:
    """Send again each job that could use another worker: one died or joined, or a message was lost."""
    now = timezone.now()
    leased = Chunk.objects.leased()
    for holder in filter(is_dead, set(leased.values_list("holder", flat=True))):
        leased.filter(holder=holder).update(free_at=now)
    for job in Job.objects.filter(status__in=ACTIVE).exclude(sent_at__gt=now - RESEND_AFTER).order_by("pk"):
        chunks = job.chunks.filter(is_done=False)
        has_work = chunks.filter(free_at__lte=now).exists() or not chunks.exists()
        if has_work and leased.filter(job=job).count() < live_workers(job.queue):
            send(job)
