"""The labelling page, and the one request that it sends."""

from contextlib import nullcontext
from typing import Annotated

import msgspec
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_POST

from annotation.labelling.questionnaires.base import guidelines_of
from annotation.labelling.queue import annotators, answers, cards, dealing
from annotation.labelling.queue.participants import participant_for
from annotation.labelling.wordings import as_html, current_wording, in_page_language
from annotation.models.labelling import Participant
from annotation.models.people import VersionedText
from annotation.web.labelling.forms import SuggestionForm
from slangq.accounts.models import Collection, User
from slangq.db.turns import in_turn
from slangq.errors import InputError
from slangq.web.page_language import translated
from slangq.web.views import show_within, signed_in

MAX_AT_ONCE = 200


@translated
@ensure_csrf_cookie
def work(request: HttpRequest, collection: str, pk: int) -> HttpResponse:
    participant = participant_for(signed_in(request), collection, pk)
    round, annotator = participant.round, participant.annotator
    show_within(request, round.collection)
    warning = current_wording(round.collection, VersionedText.Kind.WARNING)
    if annotator.warning_seen_id != warning.pk:
        if request.method != "POST":
            shown = as_html(in_page_language(warning))
            return render(request, "labelling/warning.html", {"warning": shown, "annotator": annotator})
        annotators.accept_warning(annotator, warning, blurs="blurs" in request.POST)
        return redirect(request.get_full_path())

    editing = request.GET.get("edit", "")
    batch = (
        dealing.batch_to_edit(participant, int(editing))
        if editing.isdecimal()
        else dealing.deal(participant, is_arriving=True)
    )
    start = cards.batch_for(participant, batch) | dealing.standing(participant)
    start |= outbox_of(participant) | {
        "now": timezone.now(),
        "returnUrl": reverse("labelling:history", args=[collection, pk]) if editing.isdecimal() else None,
        "blurs": annotator.blurs,
        "definitionsIn": {"lang": round.collection.definitions_in.tag},
        "usesKeys": annotator.uses_keys,
        "breakMinutes": annotator.break_minutes,
    }
    context = {
        "round": round,
        "annotator": annotator,
        "start": msgspec.to_builtins(start, enc_hook=cards.as_plain_text),
        "text_in": cards.text_language_of(round),
        "guidelines": as_html(guidelines_of(round)),
        "lease_minutes": dealing.LEASE.seconds // 60,
        "suggestion_form": SuggestionForm(),
    }
    return render(request, "labelling/work.html", context)


def outbox_of(participant: Participant) -> cards.Json:
    """Where the browser keeps the person's waiting answers, and where it sends them."""
    round = participant.round
    return {
        "outbox": f"slangq.outbox.{participant.annotator_id}.{round.pk}.",
        "syncUrl": reverse("labelling:sync", args=[round.collection.slug, round.pk]),
    }


def outboxes_of(user: User, collection: Collection) -> list[cards.Json]:
    """For `labelling/waiting.html`, which sends answers that a paused or closed round would strand."""
    own = Participant.objects.filter(annotator__user=user, annotator__collection=collection)
    return [outbox_of(each) | {"round": each.round.name} for each in own.select_related("round__collection")]


Ids = Annotated[list[Annotated[int, msgspec.Meta(ge=1, le=2**62)]], msgspec.Meta(max_length=MAX_AT_ONCE)]


class Sync(msgspec.Struct):
    submissions: Annotated[list[answers.Submission], msgspec.Meta(max_length=MAX_AT_ONCE)] = []
    # The assignments that the browser holds. With none named, it wants no more for now.
    holding: Ids | None = None
    # The assignments that it could still show, to be told which of them are withdrawn.
    unanswered: Ids = []
    answered: Ids = []


@translated
@require_POST
def sync(request: HttpRequest, collection: str, pk: int) -> HttpResponse:
    """Commit answers, then top up the batch. A receipt is sent only for what has been committed."""
    participant = participant_for(signed_in(request), collection, pk)
    show_within(request, participant.round.collection)
    if request.content_type == "multipart/form-data":  # whose body has been read as a form already
        raise InputError("This address takes JSON, not a form.")
    try:
        asked = msgspec.json.decode(request.body, type=Sync)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"The request could not be read: {error}") from error
    writes = asked.submissions or asked.holding is not None
    with in_turn() if writes else nullcontext():
        reply: cards.Json = {"receipts": [receipt_for(participant, each) for each in asked.submissions]}
        batch = None if asked.holding is None else dealing.deal(participant, holding=asked.holding)
    if batch:
        reply |= cards.batch_for(participant, batch, asked.holding or ())
    if asked.unanswered or asked.answered:
        reply["withdrawn"] = dealing.withdrawn(participant, asked.unanswered, asked.answered)
    return HttpResponse(
        msgspec.json.encode(reply, enc_hook=cards.as_plain_text), content_type="application/json"
    )


def receipt_for(participant: Participant, submission: answers.Submission) -> cards.Json:
    try:
        return cards.receipt(answers.submit(participant, submission))
    except (InputError, Http404) as error:
        return {"assignment": submission.assignment, "error": str(error)}


@translated
@require_POST
def stop(request: HttpRequest, collection: str, pk: int) -> HttpResponse:
    dealing.give_back_batch(participant_for(signed_in(request), collection, pk))
    return redirect("labelling:index", collection)
