"""Discovering terms in text, and sorting the candidates."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation import visibility
from annotation.discovery import decisions, drafting, kept_text, listing
from annotation.discovery.jobs import DISCOVERY, discover_terms
from annotation.discovery.options import DiscoveryOptions
from annotation.discovery.preview import preview_text
from annotation.labelling.queue import annotators
from annotation.labelling.wordings import as_html, current_wording
from annotation.lexicon.editing import add_sense
from annotation.lexicon.entries import LONGEST_DEFINITION
from annotation.models.discovery import CandidateTerm
from annotation.models.lexicon import Term
from annotation.models.people import VersionedText
from annotation.releases.takedowns import TakedownOptions, take_down_quoted
from annotation.web import staging
from annotation.web.corpus.forms import CorpusUploadForm, FilesField
from annotation.web.releases.takedowns import confirm
from slangq.accounts.models import Collection, Role, User
from slangq.errors import InputError
from slangq.jobs.models import ACTIVE, Job, JobStatus
from slangq.web.forms import errors_on, posted
from slangq.web.operations import job_page
from slangq.web.views import collection_view, paginate, signed_in

Decision = CandidateTerm.Decision
TERMS_SUGGESTED = 2000
TERMS_A_PAGE = 20


class DiscoveryUploadForm(CorpusUploadForm):
    reference = FilesField(
        label="Reference text",
        required=False,
        allow_empty_file=True,
        help_text="Text in the same language from outside the community. "
        "With it, ordinary words that the community uses in its own sense are found too.",
    )


class MeaningsForm(forms.Form):
    """What one accepted term means. Either box may be left empty."""

    definition = forms.CharField(label="Slang meaning", max_length=LONGEST_DEFINITION, required=False)
    ordinary = forms.CharField(label="Ordinary meaning", max_length=LONGEST_DEFINITION, required=False)

    def save(self, term: Term, *, by: User) -> None:
        for name, text in self.cleaned_data.items():
            if text:
                add_sense(term, text, is_ordinary=name == "ordinary", by=by)


def after_the_warning(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """The view is told whether the curator wants text blurred."""

    @wraps(view)
    def warned(request: HttpRequest, collection: Collection, **kwargs: Any) -> HttpResponse:
        warning = current_wording(collection, VersionedText.Kind.WARNING)
        own = collection.annotators.filter(user=signed_in(request)).first()
        if own and own.warning_seen_id == warning.pk:
            return view(request, collection, blurs=own.blurs, **kwargs)
        if request.method != "POST":
            return render(
                request, "labelling/warning.html", {"warning": as_html(warning.text), "annotator": own}
            )
        annotators.accept_warning(
            annotators.annotator_for(signed_in(request), collection), warning, blurs="blurs" in request.POST
        )
        return redirect(request.get_full_path())

    return warned


def asked_for(request: HttpRequest) -> listing.ListOptions:
    return listing.ListOptions.parse(
        {name: request.GET[name] for name in ("kind", "decision") if request.GET.get(name)}
    )


@collection_view(Role.CURATOR)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    runs = collection.jobs.filter(kind=DISCOVERY.name)
    counts = dict(collection.candidates.order_by().values_list("decision").annotate(Count("pk")))
    if not (counts or runs.exists()):
        return redirect("discovery:upload", collection.slug)
    context = {
        "counts": counts,
        "waiting": counts.get(Decision.WAITING, 0) + counts.get(Decision.SKIPPED, 0),
        "running": runs.filter(status__in=ACTIVE),
        "last": runs.filter(status=JobStatus.DONE).first(),
        "kept": kept_text.kept_files(collection).count(),
        "undefined": drafting.undefined(collection).count(),
        "has_terms": collection.terms.exists(),
    }
    return render(request, "discovery/index.html", context)


@collection_view(Role.CURATOR)
def upload(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = posted(DiscoveryUploadForm, request)
    if form.is_valid():
        key = staging.stage(request, form.cleaned_data["uploads"])
        reference = form.cleaned_data["reference"]
        query = {"reference": staging.stage(request, reference)} if reference else {}
        return redirect(reverse("discovery:preview", args=[collection.slug, key], query=query))
    return render(request, "discovery/upload.html", {"form": form})


@collection_view(Role.CURATOR)
def preview(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    reference = staging.staged(request, request.GET["reference"]) if "reference" in request.GET else []

    def start(collection: Collection, paths: Sequence[Path], options: DiscoveryOptions, *, by: User) -> Job:
        return discover_terms(collection, paths, options, by=by, reference=reference)

    columns = ["text", "author", "date", "community"]
    return staging.preview_page(
        request, collection, key, preview=preview_text, start=start, columns=columns, back="discovery:upload"
    )


@collection_view(Role.CURATOR)
@after_the_warning
def candidates(request: HttpRequest, collection: Collection, blurs: bool) -> HttpResponse:
    user, options = signed_in(request), asked_for(request)
    page = paginate(request, listing.chosen(collection, options, by=user))
    context = {
        "page": page,
        "candidates": listing.shown(collection, list(page), to=user),
        "options": options,
        "kinds": CandidateTerm.Kind.choices,
        "decisions": [each for each in Decision.choices if each[0] != Decision.SKIPPED],
        "blurs": blurs,
    }
    return render(request, "discovery/candidates.html", context)


@collection_view(Role.CURATOR)
@after_the_warning
def sort(request: HttpRequest, collection: Collection, blurs: bool, pk: int | None = None) -> HttpResponse:
    """The likeliest candidate that waits, or the one named."""
    user, options = signed_in(request), listing.ListOptions(kind=asked_for(request).kind)
    own = visibility.candidates_for(user).filter(collection=collection)
    waiting = listing.chosen(collection, options, by=user)
    current = get_object_or_404(own, pk=pk) if pk else next(iter(waiting), None)
    if not current:
        messages.success(
            request, "No such candidate is waiting." if options.kind else "No candidate is waiting."
        )
        return redirect("discovery:index", collection.slug)
    context = {
        "candidate": listing.shown(collection, [current], to=user)[0],
        "waiting": len(waiting),
        "last": own.filter(decided_by=user)
        .exclude(decision=Decision.WAITING)
        .order_by("-decided_at")
        .first(),
        "undefined": drafting.undefined(collection).count(),
        "headwords": collection.terms.order_by("-pk").values_list("headword", flat=True)[:TERMS_SUGGESTED],
        "query": f"?kind={options.kind}" if options.kind else "",
        "blurs": blurs,
    }
    return render(request, "discovery/sort.html", context)


@require_POST
@collection_view(Role.CURATOR)
def decide(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    user, sent = signed_in(request), request.POST
    query = {"kind": kind} if (kind := asked_for(request).kind) else {}
    candidate = visibility.candidates_for(user).filter(collection=collection, pk=pk).first()
    if not candidate:
        messages.error(request, "That candidate is no longer listed.")
        return redirect(reverse("discovery:sort", args=[collection.slug], query=query))
    decision = sent.get("decision", "")
    variant_of = sent.get("variant_of", "") if decision == Decision.VARIANT else ""
    try:
        options = decisions.DecisionOptions.parse({"decision": decision, "variant_of": variant_of})
        decisions.decide(candidate, options, by=user, was=sent.get("was", ""))
    except InputError as refusal:
        messages.error(request, str(refusal))
    else:
        if decision != Decision.WAITING:
            return redirect(reverse("discovery:sort", args=[collection.slug], query=query))
    return redirect(reverse("discovery:candidate", args=[collection.slug, pk], query=query))


@collection_view(Role.CURATOR)
@after_the_warning
def write(request: HttpRequest, collection: Collection, blurs: bool) -> HttpResponse:
    """The accepted terms that have no definition, each beside its sentences."""
    user, page = signed_in(request), paginate(request, drafting.undefined(collection), TERMS_A_PAGE)
    sent = [pk for pk in request.POST.getlist("term") if pk.isdecimal()]
    terms = list(collection.terms.filter(pk__in=sent) if sent else page)
    meanings = {term: posted(MeaningsForm, request, prefix=str(term.pk)) for term in terms}
    if request.method == "POST":
        for term, form in meanings.items():
            if form.is_valid():
                with errors_on(form), transaction.atomic():
                    form.save(term, by=user)
        if not any(form.errors for form in meanings.values()):
            if "mine" in request.POST:
                return redirect(kept_text.mine_as_before(collection, by=user))
            return redirect("discovery:write", collection.slug)
    if not terms:
        messages.success(request, "No accepted term is without a definition.")
        return redirect("discovery:index", collection.slug)
    accepted = visibility.candidates_for(user).filter(entry__in=terms)
    sentences: dict[str | None, list[listing.ShownSentence]] = defaultdict(list)
    for candidate in listing.shown(collection, list(accepted), to=user):
        sentences[candidate.entry] += candidate.sentences
    context = {
        "page": page,
        "rows": [(term, sentences[term.headword], form) for term, form in meanings.items()],
        "has_text": kept_text.whole_files(collection).exists(),
        "blurs": blurs,
    }
    return render(request, "discovery/write.html", context)


define = job_page(drafting.draft_definitions, "discovery/define.html")
mine = job_page(kept_text.mine_kept_text, "discovery/mine.html")


@require_POST
@collection_view(Role.CURATOR)
def discard(request: HttpRequest, collection: Collection) -> HttpResponse:
    kept_text.discard_text(collection, by=signed_in(request))
    messages.success(request, "The kept text is deleted. Your decisions stay.")
    return redirect("discovery:index", collection.slug)


@collection_view(Role.CURATOR)
def take_down(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    sentences = visibility.candidate_sentences_for(request.user).filter(candidate__collection=collection)
    return confirm(request, collection, get_object_or_404(sentences, pk=pk).text, None)


@require_POST
@collection_view(Role.CURATOR)
def take_down_kept(request: HttpRequest, collection: Collection) -> HttpResponse:
    """For a sentence that the takedowns page found only in the kept text."""
    options = {name: request.POST[name] for name in ("quote", "request") if request.POST.get(name)}
    take_down_quoted(collection, TakedownOptions.parse(options), by=signed_in(request))
    messages.success(request, "The sentence is gone from the kept text.")
    return redirect("releases:takedowns", collection.slug)


app_name = "discovery"
urlpatterns = [
    path("", index, name="index"),
    path("upload/", upload, name="upload"),
    path("upload/<slug:key>/", preview, name="preview"),
    path("candidates/", candidates, name="candidates"),
    path("candidates/<int:pk>/", sort, name="candidate"),
    path("candidates/<int:pk>/decide/", decide, name="decide"),
    path("sort/", sort, name="sort"),
    path("write/", write, name="write"),
    path("define/", define, name="define"),
    path("mine/", mine, name="mine"),
    path("discard/", discard, name="discard"),
    path("sentences/<int:pk>/take-down/", take_down, name="take-down"),
    path("take-down/", take_down_kept, name="take-down-kept"),
]
