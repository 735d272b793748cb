from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.labelling import adjudication, groups
from annotation.labelling.consensus.ballots import with_names
from annotation.labelling.questionnaires.base import questionnaire_of
from annotation.labelling.queue import participants, stalls
from annotation.labelling.queue.annotators import annotator_for
from annotation.labelling.rounds import opening, progress, upkeep
from annotation.models.labelling import Round
from annotation.web.labelling.forms import ParticipantForm, RoundNameForm
from annotation.web.labelling.work import outboxes_of
from slangq.accounts.models import Collection, Role
from slangq.accounts.roles import roles_in
from slangq.web.forms import errors_on, posted
from slangq.web.page_language import translate_page
from slangq.web.views import collection_view, paginate, signed_in


@collection_view(Role.CURATOR, Role.ANNOTATOR, Role.VOLUNTEER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    user = signed_in(request)
    roles = roles_in(user, collection)
    if roles == {Role.VOLUNTEER}:
        return redirect("volunteers:own", collection.slug)
    own, outboxes = participants.rounds_for(user, collection), outboxes_of(user, collection)
    if Role.CURATOR not in roles:
        translate_page(request, collection)
        done = progress.done_by(user, collection)
        rows = [
            (round, done.get(round.pk, 0))
            for round in sorted(own, key=lambda each: each.status != Round.Status.OPEN)
        ]
        has_groups = groups.concerns(annotator_for(user, collection))
        return render(
            request,
            "labelling/own_rounds.html",
            {"rows": rows, "outboxes": outboxes, "has_groups": has_groups},
        )
    every = list(collection.rounds.all())
    found = progress.progress_of(every)
    context = {
        "rounds": [(round, found[round.pk], round in own) for round in every],
        "outboxes": outboxes,
        "has_usages": collection.usages.exists(),
    }
    return render(request, "labelling/rounds.html", context)


@collection_view(Role.CURATOR)
def detail(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    round = get_object_or_404(collection.rounds, pk=pk)
    form = posted(ParticipantForm, request, collection=collection)
    if form.is_valid():
        with errors_on(form):
            participants.add_participant(round, form.cleaned_data["person"])
            return redirect(round)
    if round.status == Round.Status.OPENING:
        return render(request, "labelling/opening.html", {"round": round})
    questionnaire, stalled = questionnaire_of(round), stalls.stalled_items(round)
    context = {
        "round": round,
        "form": form,
        "progress": progress.progress_of([round])[round.pk],
        "page": paginate(request, progress.people_in(round)),
        "flags": with_names(collection, adjudication.flags_in(round)[:100]),
        "stalled": stalls.with_counts(stalled).select_related("usage__term")[:100],
        "stalled_count": stalled.count(),
        "not_started": stalls.not_started(round),
        "team_size": participants.team_of(collection).count(),
        "repeat": Round.objects.filter(repeats=round).first(),
        "is_empty": upkeep.is_empty(round),
        "questionnaire": questionnaire,
        "results_url": questionnaire.results_url(round),
        "may_label": round in participants.rounds_for(signed_in(request), collection),
        "is_teams_own": round.kind not in (Round.Kind.CROWD, Round.Kind.IMPORTED),
        "groups": groups.described_groups(round),
    }
    return render(request, "labelling/round.html", context)


@require_POST
@collection_view(Role.CURATOR)
def set_status(request: HttpRequest, collection: Collection, pk: int, status: str) -> HttpResponse:
    round = get_object_or_404(collection.rounds, pk=pk)
    upkeep.set_status(round, status)
    return redirect(round)


@require_POST
@collection_view(Role.CURATOR)
def relabel(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    again = opening.relabel(get_object_or_404(collection.rounds, pk=pk), by=signed_in(request))
    if again.status == Round.Status.OPENING:
        return redirect(again.job or again)
    messages.success(request, "The earlier round is closed. Each person’s new answer replaces their old one.")
    return redirect(again)


@collection_view(Role.CURATOR)
def rename(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    round = get_object_or_404(collection.rounds, pk=pk)
    form = posted(RoundNameForm, request, initial={"name": round.name})
    if form.is_valid():
        with errors_on(form):
            upkeep.rename(round, form.cleaned_data["name"])
            return redirect(round)
    return render(request, "labelling/rename_round.html", {"round": round, "form": form})


@require_POST
@collection_view(Role.CURATOR)
def delete(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    round = get_object_or_404(collection.rounds, pk=pk)
    upkeep.delete_round(round, by=signed_in(request))
    messages.success(request, f"“{round}” is deleted, and its items can be drawn again.")
    return redirect("labelling:index", collection.slug)
