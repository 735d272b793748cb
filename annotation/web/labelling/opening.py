"""The four forms that open rounds."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.labelling.rounds import operations
from slangq.accounts.models import Collection, Role
from slangq.operations.fields import options_of
from slangq.web.forms import errors_on
from slangq.web.option_forms import options_form
from slangq.web.views import View, collection_view, signed_in


def opening_page(start: Callable[..., Any], title: str, name: str = "") -> View:
    """`name` is the one offered, in which {number} is the round's."""

    @collection_view(Role.CURATOR)
    def page(request: HttpRequest, collection: Collection) -> HttpResponse:
        suggested = {"name": name.format(number=collection.rounds.count() + 1)} | request.GET.dict()
        form = options_form(options_of(start), request, collection, suggested=suggested)
        if form.is_valid():
            with errors_on(form):
                opened = start(collection, form.options, by=signed_in(request))
                round = opened[0] if isinstance(opened, list) else opened
                if round.job:
                    return redirect(round.job)
                messages.success(request, f"“{round}” is open, with {round.size:,} items.")
                return redirect(round)
        context = {"form": form, "title": title, "lead": start.__doc__}
        return render(request, "labelling/new_round.html", context)

    return page


new_round = opening_page(operations.start_round, "Open a round", "Round {number}")
new_plan = opening_page(operations.start_plan, "A primary annotator, with checks")
new_crowd_round = opening_page(operations.start_crowd_round, "Open a crowd round", "Crowd check")
new_entry_round = opening_page(operations.start_entry_round, "Validate the lexicon", "Lexicon check")
