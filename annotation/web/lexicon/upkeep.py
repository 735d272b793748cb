"""Merges, weak definitions, alternatives and the taxonomy."""

from collections import Counter

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation.lexicon import alternatives, checks, merging, taxonomy
from annotation.models.lexicon import Tag
from annotation.web.lexicon.forms import AcceptForm, TagForm
from annotation.web.lexicon.terms import sense_or_404
from slangq.accounts.models import Collection, Role
from slangq.accounts.roles import TEAM
from slangq.web.forms import errors_on, posted
from slangq.web.operations import Context, job_button, job_page
from slangq.web.page_language import translate_unless_running_a_study
from slangq.web.stale_forms import require_unchanged
from slangq.web.views import collection_view, paginate, signed_in


def merges_made(request: HttpRequest, collection: Collection) -> Context:
    return {"page": paginate(request, merging.merges_in(collection), 25)}


merges = job_page(merging.merge_similar, "lexicon/merges.html", merges_made)


@require_POST
@collection_view(Role.CURATOR)
def undo_merge(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    merged = get_object_or_404(merging.merges_in(collection), pk=pk)
    merging.undo(merged, by=signed_in(request))
    messages.success(request, f"“{merged.sense.term}” has both senses again, and no job will merge them.")
    return redirect("lexicon:merges", collection.slug)


@collection_view(Role.CURATOR)
def weak_definitions(request: HttpRequest, collection: Collection) -> HttpResponse:
    findings = checks.weak_definitions(collection)
    context = {"page": paginate(request, findings), "counts": Counter(each.kind for each in findings)}
    return render(request, "lexicon/checks.html", context)


def drafts_waiting(request: HttpRequest, collection: Collection) -> Context:
    return {
        "page": paginate(request, alternatives.waiting(collection), 10),
        "undrafted": alternatives.undrafted(collection).count(),
        "lengths": alternatives.length_check(collection),
    }


alternative_definitions = job_page(
    alternatives.draft_alternatives, "lexicon/alternatives.html", drafts_waiting
)
check_lengths = job_button(alternatives.check_lengths)


@require_POST
@collection_view(Role.CURATOR)
def accept_drafts(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    sense, form = sense_or_404(collection, pk), posted(AcceptForm, request)
    require_unchanged(
        request, sense.drafts, "These drafts were decided or replaced while your page was open."
    )
    if form.is_valid():
        accepted = [] if "discard" in request.POST else form.cleaned_data["accepted"]
        alternatives.accept_drafts(sense, accepted, by=signed_in(request))
        messages.success(
            request, f"The drafts for “{sense.term}” are {'accepted' if accepted else 'discarded'}."
        )
    return redirect("lexicon:alternatives", collection.slug)


@collection_view(*TEAM)
def tags(request: HttpRequest, collection: Collection) -> HttpResponse:
    translate_unless_running_a_study(request, collection)
    counted = collection.tags.annotate(terms=Count("senses__term", distinct=True)).order_by("kind", "name")
    groups = {kind.label: [tag for tag in counted if tag.kind == kind] for kind in Tag.Kind}
    return render(request, "lexicon/taxonomy.html", {"groups": groups, "has_tags": bool(counted)})


@collection_view(Role.CURATOR)
def edit_tag(request: HttpRequest, collection: Collection, pk: int | None = None) -> HttpResponse:
    tag = (
        get_object_or_404(collection.tags, pk=pk)
        if pk
        else Tag(collection=collection, kind=Tag.Kind.CATEGORY)
    )
    title, form = f"Edit “{tag}”" if pk else "Add a tag", posted(TagForm, request, instance=tag)
    if form.is_valid():
        with errors_on(form):
            taxonomy.save_tag(tag, by=signed_in(request))
            return redirect("lexicon:taxonomy", collection.slug)
    return render(request, "lexicon/edit_tag.html", {"form": form, "tag": tag, "title": title})


@require_POST
@collection_view(Role.CURATOR)
def delete_tag(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    taxonomy.delete_tag(get_object_or_404(collection.tags, pk=pk), by=signed_in(request))
    return redirect("lexicon:taxonomy", collection.slug)


@require_POST
@collection_view(Role.CURATOR)
def add_slang_q_taxonomy(request: HttpRequest, collection: Collection) -> HttpResponse:
    taxonomy.add_slang_q_taxonomy(collection, by=signed_in(request))
    return redirect("lexicon:taxonomy", collection.slug)
