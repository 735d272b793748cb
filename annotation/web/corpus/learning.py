"""The sense model's page."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation import visibility
from annotation.labelling.learning import estimates, jobs, scores
from annotation.labelling.learning.report import learning_curve, learning_report
from annotation.models.predictions import RecallGoal, SenseModel
from slangq.accounts.models import Collection, Role
from slangq.jobs.uploads import kept
from slangq.web.forms import errors_on
from slangq.web.option_forms import OptionsForm, options_form, table_field
from slangq.web.stale_forms import refuse_if_stale
from slangq.web.views import collection_view, signed_in


@collection_view(Role.CURATOR)
def sense_model(request: HttpRequest, collection: Collection) -> HttpResponse:
    user = signed_in(request)
    start = OptionsForm(
        jobs.SenseModelOptions, collection, user, data=request.POST if "start" in request.POST else None
    )
    goal = RecallGoal.objects.filter(collection=collection).first()
    recall = OptionsForm(
        estimates.RecallOptions,
        collection,
        user,
        data=request.POST if "recall" in request.POST else None,
        initial={"recall": goal.percent if goal else estimates.RecallOptions().recall},
    )
    refuse_if_stale(recall)
    if start.is_valid():
        with errors_on(start):
            return redirect(jobs.start_sense_model(collection, start.options, by=user))
    if recall.is_valid():
        with errors_on(recall):
            rejected = estimates.set_recall(collection, recall.options, by=user).rejected
            messages.success(request, f"Usages rejected: {rejected:,}.")
            return redirect("corpus:sense-model", collection.slug)
    context = {"start": start, "recall": recall}
    if not SenseModel.objects.filter(collection=collection).exists():
        return render(request, "corpus/sense_model.html", context)
    report = learning_report(collection)
    doubted = [each.usage for each in report.doubts]
    usages = visibility.shown_usages(user, doubted, "the sense model’s doubts")
    doubts = [(each, usages[each.usage]) for each in report.doubts if each.usage in usages]
    return render(request, "corpus/sense_model.html", context | {"report": report, "doubts": doubts})


@collection_view(Role.CURATOR)
def chart(request: HttpRequest, collection: Collection, name: str, ending: str) -> HttpResponse:
    from slangq.web import charts

    if name not in ("curve", "found") or not SenseModel.objects.filter(collection=collection).exists():
        raise Http404("No such chart.")
    if name == "curve":
        curve = learning_curve(collection)
        labels, series = [each.labels for each in curve], {"AUC": [each.auc for each in curve]}
        return charts.chart_response(
            charts.lines(labels, series, axis="AUC", along="Labelled usages"), ending
        )
    report = learning_report(collection)
    found: dict[str, charts.Values] = {"Found": [each.found for each in report.found]}
    if report.estimates.prevalence:
        found["In a random order"] = [each.at_random for each in report.found]
    figure = charts.lines(
        [each.labels for each in report.found], found, axis="Slang usages", along="Labelled usages"
    )
    return charts.chart_response(figure, ending)


@collection_view(Role.CURATOR)
def import_scores(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = options_form(scores.ScoreOptions, request, collection, extra=table_field())
    if form.is_valid():
        with errors_on(form), kept([form.cleaned_data["file"]], for_a_job=False) as paths:
            found = scores.import_scores(collection, paths[0], form.options, by=signed_in(request))
            return render(request, "corpus/scores.html", {"found": found})
    return render(request, "corpus/scores.html", {"form": form})
