from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.discovery.forgetting import holds_sentence
from annotation.models.releases import ReleaseItem, TakedownRequest
from annotation.releases import prose, quotations, takedown_requests, takedowns
from annotation.rules.cleaning import tidy
from annotation.rules.text import fingerprint
from annotation.visibility import log_shown, sentences_for
from slangq.accounts.models import Collection, Role
from slangq.web.views import collection_view, paginate, signed_in

REQUESTS_PER_PAGE = 10


def request_named(collection: Collection, typed: str) -> TakedownRequest | None:
    is_id = typed.isdecimal() and len(typed) < 19
    return collection.takedown_requests.filter(pk=int(typed)).first() if is_id else None


@collection_view(Role.CURATOR)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    # The search is posted, so that the sentence stays out of addresses and the browser's history.
    user, sought = signed_in(request), request.POST.get("quote", "")
    found = quotations.meant_by(sought, collection, sentences_for(user))
    log_shown(user, [sentence.pk for sentence in found], "takedown search")
    waiting = Paginator(collection.takedown_requests.select_related("release"), REQUESTS_PER_PAGE)
    context = {
        "requests": waiting.get_page(request.GET.get("requests")),
        "granted": request_named(collection, request.POST.get("request", "")),
        "sought": sought,
        "found": found,
        "is_only_in_kept_text": sought.strip()
        and fingerprint(tidy(sought)) not in {each.fingerprint for each in found}
        and holds_sentence(collection, tidy(sought)),
        "has_more": len(found) == quotations.MAX_FOUND,
        "page": paginate(request, collection.removals.all(), 20),
    }
    return render(request, "releases/takedowns.html", context)


@collection_view(Role.CURATOR)
def take_down(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    sentence = get_object_or_404(sentences_for(request.user), collection=collection, pk=pk)
    return confirm(
        request, collection, sentence.text, request_named(collection, request.GET.get("request", ""))
    )


@collection_view(Role.CURATOR)
def grant_request(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    """For one that came from another collection, whose quote is this collection's own text."""
    granted = get_object_or_404(collection.takedown_requests.exclude(fingerprint=None), pk=pk)
    return confirm(request, collection, granted.quote, granted)


def confirm(
    request: HttpRequest, collection: Collection, text: str, granted: TakedownRequest | None
) -> HttpResponse:
    user = signed_in(request)
    near = quotations.near_copies(text, sentences_for(user).filter(collection=collection))
    if request.method == "POST":
        ticked = [each.text for each, _ in near if str(each.pk) in request.POST.getlist("near_copy")]
        takedowns.take_down_texts(collection, [text, *ticked], by=user, granted=granted)
        messages.success(
            request, "The sentence is gone from every version. Those who had downloaded it are listed below."
        )
        if granted and collection.takedown_requests.filter(pk=granted.pk).exists():
            messages.warning(request, "The request may be about another sentence too, so it stays open.")
        return redirect("releases:takedowns", collection.slug)
    sentences, examples = takedowns.traces_of(collection, [text])
    near = [each for each in near if each.sentence not in sentences]
    log_shown(user, [each.pk for each in [*sentences, *(each.sentence for each in near)]], "takedown")
    items = ReleaseItem.objects.filter(sentence__in=sentences).order_by("release__version")
    context = {
        "text": text,
        "items": items.values_list("release__version", "tier").distinct(),
        "holders": [each for each in sentences if each.fingerprint != fingerprint(text)],
        "examples": examples,
        "definitions": prose.definitions_quoting(collection, text),
        "near_copies": near,
        "granted": granted,
    }
    return render(request, "releases/take_down.html", context)


@require_POST
@collection_view(Role.CURATOR)
def close_request(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    takedown_requests.close_request(
        get_object_or_404(collection.takedown_requests, pk=pk), by=signed_in(request)
    )
    return redirect("releases:takedowns", collection.slug)
