"""The evaluation stage's front page, and the form that launches a study."""

from django.db.models import Prefetch
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation import visibility
from evaluation.catalogue import all_presets, all_tasks
from evaluation.models.runs import Run
from evaluation.results.samples import prompts_for_elsewhere
from evaluation.runs import access, forecasts, launching
from evaluation.web.forms import LaunchForm
from slangq.accounts.models import Collection
from slangq.tables import jsonl_chunks
from slangq.web.downloads import attachment
from slangq.web.forms import errors_on, posted
from slangq.web.views import collection_view, paginate, signed_in

evaluators_view = collection_view(*access.EVALUATORS)


@evaluators_view
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    user = signed_in(request)
    runs = Prefetch("runs", Run.objects.defer("exhibits", "file_lexicon", "params", "provenance"))
    studies = access.studies_for(user).filter(pk__in=collection.runs.values("study")).defer("exhibits")
    context = {
        "page": paginate(request, studies.select_related("job", "created_by").prefetch_related(runs), 25),
        "has_release": visibility.releases_for(user).filter(collection=collection).exists(),
    }
    return render(request, "evaluation/index.html", context)


@evaluators_view
def choose(request: HttpRequest, collection: Collection) -> HttpResponse:
    # A template would call a class, so it gets the tasks' fields.
    tasks = [
        {"name": each.name, "title": each.title, "description": each.description}
        for each in all_tasks().values()
        if each.name not in all_presets()
    ]
    return render(request, "evaluation/choose.html", {"presets": all_presets().values(), "tasks": tasks})


def launch_form(request: HttpRequest, collection: Collection, name: str) -> LaunchForm:
    if name not in all_presets() | all_tasks():
        raise Http404("No such task or preset.")
    user, like = signed_in(request), request.GET.get("like", "")
    run = (
        access.runs_for(user).filter(pk=like, task=name).first()
        if like.isdecimal() and len(like) < 18
        else None
    )
    return posted(LaunchForm, request, name=name, collection=collection, user=user, like=run)


@evaluators_view
def launch(request: HttpRequest, collection: Collection, name: str) -> HttpResponseBase:
    form, by = launch_form(request, collection, name), signed_in(request)
    if form.is_valid():
        with errors_on(form), form.request() as wanted:
            if "prompts" in request.POST:
                return attachment(jsonl_chunks(prompts_for_elsewhere(wanted, by=by)), f"{name}-prompts.jsonl")
            return redirect(launching.launch(wanted, by=by))
    what = form.preset or form.tasks[0]
    context = {"form": form, "name": name, "title": what.title, "description": what.description}
    return render(request, "evaluation/launch.html", context)


@require_POST
@evaluators_view
def forecast(request: HttpRequest, collection: Collection, name: str) -> HttpResponse:
    form, found = launch_form(request, collection, name), None
    if form.is_valid():
        with errors_on(form), form.request() as wanted:
            found = forecasts.forecast(wanted, by=signed_in(request))
    return render(request, "evaluation/parts/forecast.html", {"form": form, "forecast": found})
