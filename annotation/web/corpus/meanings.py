"""The pages on meanings and their change: groups of usages, a term over time, and what has changed."""

from itertools import groupby
from operator import attrgetter
from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.corpus.trends import Period, outdated_files, rates
from annotation.labelling.learning.jobs import SenseModelOptions
from annotation.labelling.meanings import comparison, groups, shares
from annotation.labelling.meanings.rounds import open_round_on
from annotation.models.lexicon import Term
from annotation.models.predictions import SenseGroup
from slangq.accounts.models import Collection, Role
from slangq.web.forms import errors_on
from slangq.web.option_forms import OptionsForm
from slangq.web.views import collection_view, paginate, signed_in


@collection_view(Role.CURATOR)
def meanings(request: HttpRequest, collection: Collection) -> HttpResponse:
    if request.method == "POST":
        return redirect(groups.start_grouping(collection, SenseModelOptions(), by=signed_in(request)))
    terms = collection.terms.annotate(
        group_count=Count("sense_groups"), unmatched=Count("sense_groups", filter=Q(sense_groups__sense=None))
    )
    listed = terms.filter(group_count__gt=0).order_by("-unmatched", "-group_count", "key")
    return render(request, "corpus/meanings.html", {"page": paginate(request, listed)})


def group_or_404(collection: Collection, pk: int) -> SenseGroup:
    return get_object_or_404(SenseGroup, pk=pk, term__collection=collection)


@require_POST
@collection_view(Role.CURATOR)
def make_sense(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    sense = groups.make_sense(group_or_404(collection, pk), by=signed_in(request))
    messages.success(request, "The sense is added. It needs a definition.")
    return redirect("lexicon:edit-sense", collection.slug, sense.pk)


@require_POST
@collection_view(Role.CURATOR)
def open_round(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    return redirect(open_round_on(group_or_404(collection, pk)))


def period_of(request: HttpRequest) -> Period:
    return "month" if request.GET.get("by") == "month" else "year"


def shares_by_sense(term: Term, by: Period) -> dict[str, list[shares.SenseShare]]:
    by_sense: dict[str, list[shares.SenseShare]] = {}
    for each in shares.sense_shares(term, by):
        by_sense.setdefault(f"Sense {each.sense}" if each.sense else shares.NO_SLANG, []).append(each)
    return by_sense


@collection_view(Role.CURATOR)
def trend(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    term, by = get_object_or_404(collection.terms, pk=pk), period_of(request)
    found = shares.sense_shares(term, by)
    context = {
        "term": term,
        "by": by,
        "rates": rates(term, by),
        "outdated_files": outdated_files(term),
        "senses": term.senses.slang(),
        "shares": [list(own) for _, own in groupby(found, attrgetter("period"))],
        "is_checked": any(each.share is not None for each in found),
        "is_predicted": any(each.predicted is not None for each in found),
    }
    return render(request, "corpus/trend.html", context)


@collection_view(Role.CURATOR)
def trend_chart(
    request: HttpRequest, collection: Collection, pk: int, name: str, ending: str
) -> HttpResponse:
    from slangq.web import charts

    term, by = get_object_or_404(collection.terms, pk=pk), period_of(request)
    intervals: dict[str, Any] | None
    if name == "rate":
        found = rates(term, by)
        periods, axis = [each.period for each in found], "Per million words"
        series: dict[str, charts.Values] = {axis: [each.per_million for each in found]}
        intervals = {axis: [(each.low, each.high) for each in found]}
    elif name in ("shares", "predicted"):
        by_sense, is_checked = shares_by_sense(term, by), name == "shares"
        periods = [each.period for each in by_sense.get(shares.NO_SLANG, [])]
        axis = "Share of usages" if is_checked else "Share by the model alone, unchecked"
        series = {
            label: [each.share if is_checked else each.predicted for each in own]
            for label, own in by_sense.items()
        }
        intervals = (
            {label: [(each.low, each.high) for each in own] for label, own in by_sense.items()}
            if is_checked
            else None
        )
    else:
        raise Http404("No such chart.")
    # As a number of years, so that a gap in the corpus shows as one.
    years = [int(each[:4]) + (int(each[5:] or 1) - 1) / 12 for each in periods]
    return charts.chart_response(charts.over_years(years, series, axis=axis, intervals=intervals), ending)


@collection_view(Role.CURATOR)
def change(request: HttpRequest, collection: Collection) -> HttpResponse:
    user, found = signed_in(request), None
    form = OptionsForm(comparison.ChangeOptions, collection, user, data=request.GET or None)
    if form.is_valid():
        with errors_on(form):
            found = comparison.compare(collection, form.options, by=user)
    findings = [each for each in found.terms if each.findings] if found else []
    return render(request, "corpus/change.html", {"form": form, "found": found, "findings": findings})
