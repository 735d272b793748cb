from django.db import models
from django.urls import reverse
from django.utils import timezone

from slangq.accounts.models import Collection, User
from slangq.db.fields import OrderedJSONField


class Queue(models.TextChoices):
    DEFAULT = "default"
    MODELS = "models"  # one chunk at a time, in a process that keeps its model loaded


class JobStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    CANCELLED = "cancelled"
    FAILED = "failed"
    DONE = "done"


ACTIVE = (JobStatus.QUEUED, JobStatus.RUNNING)
RESUMABLE = (JobStatus.PAUSED, JobStatus.CANCELLED, JobStatus.FAILED)


class Job(models.Model):
    kind = models.CharField(max_length=60)
    title = models.CharField(max_length=200)
    collection = models.ForeignKey(Collection, models.CASCADE, null=True, related_name="jobs")
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    params = models.JSONField(default=dict)
    # Indexed for the sweep, which looks for the few active jobs among years of finished ones.
    status = models.CharField(max_length=10, choices=JobStatus, default=JobStatus.QUEUED, db_index=True)
    step = models.PositiveSmallIntegerField(default=0, help_text="Counts from 1; 0 until planned.")
    queue = models.CharField(max_length=10, choices=Queue, default=Queue.DEFAULT)
    result = OrderedJSONField(default=dict)
    message = models.TextField(blank=True, help_text="Why the job is waiting, paused or failed.")
    is_abandoned = models.BooleanField(
        default=False, help_text="Its files are gone, so it cannot be resumed."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(null=True)
    # The time left comes from the pace since this moment, when the step was this far along.
    timed_from = models.DateTimeField(null=True)
    timed_from_share = models.FloatField(default=0)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("jobs:detail", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def is_resumable(self) -> bool:
        return self.status in RESUMABLE and not self.is_abandoned


class ChunkQuerySet(models.QuerySet["Chunk"]):
    def leased(self) -> ChunkQuerySet:
        return self.filter(lease__isnull=False, free_at__gt=timezone.now())


class Chunk(models.Model):
    """A short piece of a job that can be done again from its start, or from its last checkpoint."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="chunks", db_index=False)
    step = models.PositiveSmallIntegerField()
    payload = models.JSONField(null=True)
    state = models.JSONField(null=True)
    share = models.FloatField(default=0)
    is_done = models.BooleanField(default=False)
    lease = models.UUIDField(null=True)
    holder = models.CharField(max_length=120, blank=True)
    # The end of the lease, or of a wait before the next attempt.
    free_at = models.DateTimeField(default=timezone.now)
    retries = models.PositiveSmallIntegerField(default=0)
    crashes = models.PositiveSmallIntegerField(default=0)

    objects = ChunkQuerySet.as_manager()

    class Meta:
        indexes = [
            # Finding the next chunk stays quick however many are done,
            models.Index(fields=["job", "is_done", "id"], name="next_chunk"),
            # and finding those being worked on, however many wait.
            models.Index(fields=["job"], condition=models.Q(lease__isnull=False), name="leased_chunks"),
        ]


class Worker(models.Model):
    """A heartbeat, so that pages and commands know whether anyone is listening to a queue."""

    process = models.CharField(max_length=120, primary_key=True)
    queue = models.CharField(max_length=10, choices=Queue)
    seen_at = models.DateTimeField()
