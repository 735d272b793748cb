"""How a kind of job is declared. Each app's `jobs` module registers its own.

    MINING = register(JobKind("corpus.mine", steps=[Step("Reading", read_file, plan=one_chunk_a_file)]))

Steps run in order. A step's chunks are planned once the step before it is done, and may run side by side.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.urls import reverse
from django.utils.module_loading import autodiscover_modules

from slangq.jobs.models import Job, Queue
from slangq.jobs.work import Work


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
    queue: Queue = Queue.DEFAULT


@dataclass(frozen=True)
class JobKind:
    name: str
    steps: Sequence[Step] | Callable[[Job], Sequence[Step]]
    # Where the job's page sends people for what it made.
    result_url: Callable[[Job], str] | None = None
    # Called once the job is done, failed or cancelled, to tidy up. A stopped job may yet be resumed.
    on_end: Callable[[Job], None] | None = None


_kinds: dict[str, JobKind] = {}


def register(kind: JobKind) -> JobKind:
    _kinds[kind.name] = kind
    return kind


@cache
def _load_all() -> None:
    autodiscover_modules("jobs")


def kind_of(job: Job) -> JobKind:
    if job.kind not in _kinds:
        _load_all()
    return _kinds[job.kind]


def steps_of(job: Job) -> Sequence[Step]:
    steps = kind_of(job).steps
    return steps(job) if callable(steps) else steps
