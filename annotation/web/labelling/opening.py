"""The four forms that open rounds."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.labelling import plans, rounds
from annotation.models.labelling import Round
from annotation.web.labelling import forms
from slangq.accounts.models import Collection, Role
from slangq.web.forms import errors_on, posted
from slangq.web.views import collection_view


def opening_page(
    request: HttpRequest,
    form: forms.CollectionForm,
    open_it: Callable[[dict[str, Any]], Round],
    *,
    title: str,
    lead: str,
) -> HttpResponse:
    if form.is_valid():
        with errors_on(form):
            round = open_it(form.cleaned_data)
            messages.success(request, f"“{round}” is open, with {round.size:,} items.")
            return redirect(round)
    has_finer_errors = any(name in form.errors for name in form.finer_points)
    context = {"form": form, "title": title, "lead": lead, "has_finer_errors": has_finer_errors}
    return render(request, "labelling/new_round.html", context)


@collection_view(Role.CURATOR)
def new_round(request: HttpRequest, collection: Collection) -> HttpResponse:
    initial = {"name": f"Round {collection.rounds.count() + 1}"} | request.GET.dict()
    form = posted(forms.RoundForm, request, collection=collection, initial=initial)
    return opening_page(
        request,
        form,
        lambda given: rounds.open_usage_round(form.round(), form.sample(), list(given["people"])),
        title="Open a round",
        lead="A seeded sample of usages, each labelled by as many people as the overlap says.",
    )


@collection_view(Role.CURATOR)
def new_plan(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = posted(forms.PlanForm, request, collection=collection)

    def open_plan(given: dict[str, Any]) -> Round:
        sizes = {name: given[name] for name in ("pilot_size", "batches", "check_size")}
        return plans.open_plan(collection, form.sample(), given["primary"], list(given["checkers"]), **sizes)[
            0
        ]

    return opening_page(
        request,
        form,
        open_plan,
        title="A primary annotator, with checks",
        lead="SLAyiNG’s plan: a pilot by everyone, then one person’s batches with shared checks between. "
        "The first round opens now; you open each of the others once you have read the agreement.",
    )


@collection_view(Role.CURATOR)
def new_crowd_round(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = posted(forms.CrowdRoundForm, request, collection=collection)
    return opening_page(
        request,
        form,
        lambda given: plans.open_crowd_round(
            form.round(), **{name: given[name] for name in ("percent", "restricted_percent", "seed")}
        ),
        title="Open a crowd round",
        lead="Volunteers check a sample of what the experts have passed. They can only tighten a tier.",
    )


@collection_view(Role.CURATOR)
def new_entry_round(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = posted(forms.EntryRoundForm, request, collection=collection)
    return opening_page(
        request,
        form,
        lambda given: rounds.open_entry_round(
            form.round(), list(given["people"]), size=given["size"], seed=given["seed"]
        ),
        title="Validate the lexicon",
        lead="Speakers keep, fix or reject each entry.",
    )
