"""The curators' pages for inviting volunteers and checking Prolific's submissions."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.labelling import prolific, volunteers
from annotation.models.labelling import Outcome, Recruitment, Round
from annotation.web.labelling.forms import RecruitmentForm
from slangq.accounts.models import Collection, Role
from slangq.jobs.uploads import kept
from slangq.web.forms import errors_on, posted
from slangq.web.option_forms import options_form, table_field
from slangq.web.views import collection_view, signed_in


@collection_view(Role.CURATOR)
def manage(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = posted(RecruitmentForm, request, collection=collection)
    if form.is_valid():
        with errors_on(form):
            volunteers.open_recruitment(by=signed_in(request), **form.details())
            return redirect(request.path)
    context = {
        "form": form,
        "calls": Recruitment.objects.filter(round__collection=collection)
        .select_related("invitation", "round")
        .order_by("-pk"),
        "has_crowd_round": collection.rounds.filter(kind=Round.Kind.CROWD).exists(),
        "prolific_query": f"?{prolific.PARAMETER}={prolific.PLACEHOLDER}",
    }
    return render(request, "volunteers/manage.html", context)


@collection_view(Role.CURATOR)
def match_submissions(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = options_form(prolific.MatchOptions, request, collection, extra=table_field())
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with errors_on(form), kept([form.cleaned_data["file"]], for_a_job=False) as [path]:
            matching = prolific.match_submissions(collection, path, form.options, by=signed_in(request))
            sound = [each for each in matching.submissions if not each.problem]
            context |= {
                "matching": matching,
                "doubtful": len(matching.submissions) - len(sound),
                "approvable": [each.participant_id for each in sound if each.outcome == Outcome.FINISHED],
            }
    return render(request, "volunteers/prolific.html", context)
