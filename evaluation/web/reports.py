"""A model's results in every task, on one page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from evaluation.reports.files import report_response
from evaluation.reports.gathering import report_on, reported_models
from evaluation.runs.access import EVALUATORS, runs_for
from slangq.accounts.models import Collection
from slangq.web.views import collection_view, paginate, signed_in


@collection_view(*EVALUATORS)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    user = signed_in(request)
    tested_here = runs_for(user).filter(collection=collection).values("profile")
    page = paginate(request, reported_models(user).filter(pk__in=tested_here))
    return render(request, "evaluation/reports.html", {"page": page})


@collection_view(*EVALUATORS)
def detail(request: HttpRequest, collection: Collection, pk: int, ending: str = "") -> HttpResponse:
    user = signed_in(request)
    report = report_on(get_object_or_404(reported_models(user), pk=pk), user)
    if ending:
        return report_response(report, ending)
    return render(request, "evaluation/report.html", {"report": report, "pk": pk})
