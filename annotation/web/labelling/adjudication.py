from collections import Counter
from collections.abc import Mapping, Sequence

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.labelling import adjudication
from annotation.labelling.agreement.certainty import adjudication_queue
from annotation.labelling.consensus.ballots import with_names
from annotation.labelling.consensus.decisions import decision_on
from annotation.labelling.questionnaires.base import Question, answer_in_words, in_words
from annotation.labelling.questionnaires.own import as_asked, known_questions
from annotation.labelling.queue import stalls
from annotation.labelling.rounds.examples import examples_of, write_example
from annotation.models.labelling import Item
from annotation.rules.consensus import GATE_QUESTIONS
from annotation.rules.gate import EXPLANATIONS
from annotation.rules.questions import JOINT
from annotation.visibility import log_shown, shown_usages, usages_for
from annotation.web.labelling.forms import ExampleForm
from slangq.accounts.models import Collection, Role
from slangq.errors import InputError
from slangq.web.forms import errors_on, posted
from slangq.web.views import collection_view, paginate, signed_in


@collection_view(Role.CURATOR)
def queue(request: HttpRequest, collection: Collection) -> HttpResponse:
    user = signed_in(request)
    waiting = adjudication_queue(collection)
    chosen = request.GET.get("ground", "")
    page = paginate(request, [usage for usage, each in waiting.items() if chosen in ("", each.ground)])
    usages = shown_usages(user, list(page), "adjudication")
    context = {
        "page": page,
        "rows": [
            (usages[pk], adjudication.GROUNDS[waiting[pk].ground], waiting[pk].probability) for pk in page
        ],
        "grounds": [
            (ground, adjudication.GROUNDS[ground], n)
            for ground, n in Counter(each.ground for each in waiting.values()).items()
        ],
        "chosen": chosen,
        "waiting": len(waiting),
    }
    return render(request, "labelling/adjudication.html", context)


@collection_view(Role.CURATOR)
def adjudicate(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    user, error = signed_in(request), None
    usage = get_object_or_404(
        usages_for(user).select_related("sentence__source", "term"), collection=collection, pk=pk
    )
    questions, sent = adjudication.verdict_questions(usage), request.POST
    if request.method == "POST":
        values = {each.name: JOINT.join(sent.getlist(field_for(each))) for each in questions}
        seen = [int(each) for each in sent.getlist("seen") if each.isdecimal()]
        replaces = int(sent["replaces"]) if sent.get("replaces", "").isdecimal() else None
        try:
            adjudication.adjudicate(
                usage,
                values,
                sent.get("reason", ""),
                seen,
                by=user,
                replaces=replaces,
                is_example="is_example" in sent,
            )
        except InputError as refusal:
            error = refusal
        else:
            return redirect(after_verdict(request, collection))
    decision = decision_on(usage)
    gate = [each for each in questions if each.name in GATE_QUESTIONS]
    own = [(each.title, as_asked(each)) for each in known_questions(collection)]
    responses = adjudication.responses_to(usage).select_related("annotator", "item__round")
    log_shown(user, [usage.sentence_id], "adjudication")
    context = {
        "usage": usage,
        "error": error,
        "questions": [(question, sent.getlist(field_for(question))) for question in questions],
        "responses": [
            (each, name, in_words(gate, each.values), own_answers(own, each.values))
            for each, name in with_names(collection, responses)
        ],
        "verdicts": [
            (each, in_words(gate, each.values), own_answers(own, each.values))
            for each in usage.verdicts.select_related("by")
        ],
        "decision": decision,
        "explanation": decision and EXPLANATIONS[decision.reason],
        "is_harmful_elsewhere": adjudication.is_harmful_elsewhere(usage),
        "is_example": "is_example" in sent or "example" in request.GET,
    }
    return render(request, "labelling/adjudicate.html", context)


def field_for(question: Question) -> str:
    """A curator may have named a question like one of the form's other fields."""
    return f"own-{question.name}" if question.is_optional else question.name


def own_answers(
    questions: Sequence[tuple[str, Question]], values: Mapping[str, str]
) -> list[tuple[str, str]]:
    """`questions` come with their titles."""
    return [
        (title, answer_in_words(each, values[each.name])) for title, each in questions if each.name in values
    ]


def after_verdict(request: HttpRequest, collection: Collection) -> str:
    if "example" in request.GET:
        return reverse("labelling:examples", args=[collection.slug])
    waiting = adjudication_queue(collection)
    messages.success(request, f"Verdict saved. Still waiting: {len(waiting):,}.")
    if waiting:
        return reverse("labelling:adjudicate", args=[collection.slug, next(iter(waiting))])
    return reverse("labelling:adjudication", args=[collection.slug])


@require_POST
@collection_view(Role.CURATOR)
def dismiss_flag(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    item = get_object_or_404(Item, round__collection=collection, pk=pk)
    adjudication.dismiss_flag(item, by=signed_in(request))
    messages.success(request, "The item is back in the queue.")
    return redirect(item.round)


@require_POST
@collection_view(Role.CURATOR)
def set_aside(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    item = get_object_or_404(Item, round__collection=collection, pk=pk)
    stalls.set_aside(item, by=signed_in(request))
    messages.success(request, "The round no longer waits for this item.")
    return redirect(item.round)


@collection_view(Role.CURATOR)
def examples(request: HttpRequest, collection: Collection) -> HttpResponse:
    form, user = posted(ExampleForm, request), signed_in(request)
    if form.is_valid():
        with errors_on(form):
            usage = write_example(collection, **form.cleaned_data, by=user)
            return redirect(
                reverse("labelling:adjudicate", args=[collection.slug, usage], query={"example": 1})
            )
    page = paginate(request, examples_of(collection).select_related("usage__sentence"))
    log_shown(user, [verdict.usage.sentence_id for verdict in page], "practice examples")
    return render(request, "labelling/examples.html", {"form": form, "page": page})
