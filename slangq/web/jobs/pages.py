from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from slangq.jobs import control
from slangq.jobs.kinds import kind_of
from slangq.jobs.models import Job
from slangq.jobs.progress import progress_of
from slangq.web.views import paginate, show_within, signed_in

LISTS_SHOWN = [
    "left_out_because",
    "files_ignored",
    "sheets_read",
    "sheets_ignored",
    "columns_read",
    "columns_ignored",
    "questions_added",
    "questions_offered",
    "notes",
]


def job_or_404(request: HttpRequest, pk: int) -> Job:
    return get_object_or_404(control.jobs_for(signed_in(request)), pk=pk)


def status_context(job: Job) -> dict[str, Any]:
    """What `jobs/status.html` needs, for any page that shows a job's live progress."""
    return {"job": job, "progress": progress_of(job)}


def index(request: HttpRequest) -> HttpResponse:
    jobs = control.jobs_for(signed_in(request)).select_related("collection", "created_by")
    return render(request, "jobs/index.html", {"page": paginate(request, jobs)})


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    job = job_or_404(request, pk)
    show_within(request, job.collection)
    result_url = kind_of(job).result_url
    context = {
        "result_url": result_url(job) if result_url else None,
        "counts": {name.replace("_", " "): value for name, value in job.result.items() if type(value) is int},
        "lists": {name.replace("_", " "): job.result[name] for name in LISTS_SHOWN if job.result.get(name)},
        "problems": job.result.get("problems", []),
    }
    return render(request, "jobs/detail.html", status_context(job) | context)


def status(request: HttpRequest, pk: int) -> HttpResponse:
    job = job_or_404(request, pk)
    if not job.is_active:
        return HttpResponseClientRefresh()
    return render(request, "jobs/status.html", status_context(job))


def home_of(job: Job) -> str:
    """The page from which people watch the job."""
    kind = kind_of(job)
    if kind.is_watched_at_result and kind.result_url:
        return kind.result_url(job) or job.get_absolute_url()
    return job.get_absolute_url()


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    job = job_or_404(request, pk)
    control.cancel(job)
    return redirect(home_of(job))


@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    job = job_or_404(request, pk)
    control.resume(job)
    return redirect(home_of(job))
