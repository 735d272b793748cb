"""How a kind of job is declared. A module lists its own in `JOBS`.

    MINING = JobKind("corpus.mine", steps=[Step("Reading", read_file, plan=one_chunk_a_file)])
    JOBS = [MINING]

Steps run in order. A step's chunks are planned once the step before it is done, and may run side by side.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.urls import reverse

from slangq.jobs.models import Job, Queue
from slangq.jobs.work import Work
from slangq.registry import registered_as


def one_chunk(job: Job) -> list[None]:
    return [None]


def page(route: str) -> Callable[[Job], str]:
    """A `result_url` that leads to a page of the job's collection."""
    return lambda job: reverse(route, args=[job.collection.slug]) if job.collection else ""


@dataclass(frozen=True)
class Step:
    label: str
    run: Callable[[Work], None]
    # Yields a JSON payload for each chunk. It only reads, as two workers may plan the same step.
    plan: Callable[[Job], Iterable[Any]] = one_chunk
    queue: str = Queue.DEFAULT  # on one that no worker serves, whoever waits for the job does the step


@dataclass(frozen=True)
class JobKind:
    name: str
    steps: Sequence[Step] | Callable[[Job], Sequence[Step]]
    # Where the job's page sends people for what it made.
    result_url: Callable[[Job], str] | None = None
    # Called once the job is done, failed or cancelled, to tidy up. A stopped job may yet be resumed.
    on_end: Callable[[Job], None] | None = None
    # The page of its result shows its progress, so Cancel and Resume return there.
    is_watched_at_result: bool = False
    # Those that it reads and that its params do not name.
    uploads: Callable[[Job], Iterable[Path]] | None = None


def kind_of(job: Job) -> JobKind:
    return registered_as("JOBS", job.kind)


def steps_of(job: Job) -> Sequence[Step]:
    steps = kind_of(job).steps
    return steps(job) if callable(steps) else steps
