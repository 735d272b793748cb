"""Mining, and seeing what came of it."""

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from annotation import visibility
from annotation.corpus import breakdowns, exporting
from annotation.corpus.jobs import mine_corpus, mine_examples
from annotation.corpus.preview import preview_corpus
from annotation.corpus.search import UsageFilter
from annotation.discovery.kept_text import whole_files
from annotation.releases import funnel
from annotation.web import staging
from annotation.web.corpus.forms import CorpusUploadForm
from slangq.accounts.models import Collection, Role
from slangq.jobs.models import ACTIVE
from slangq.web.downloads import attachment
from slangq.web.forms import posted
from slangq.web.operations import job_button
from slangq.web.views import collection_view, paginate, signed_in

GROUPS_SHOWN = 250


@collection_view(Role.CURATOR)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    sources = funnel.by_source(collection)
    total = funnel.total(sources)
    context = {
        "sources": sources,
        "total": total,
        "steps": funnel.stages(total),
        "has_terms": collection.terms.exists(),
        "jobs": collection.jobs.filter(kind__startswith="corpus.", status__in=ACTIVE),
    }
    return render(request, "corpus/index.html", context)


@collection_view(Role.CURATOR)
def terms(request: HttpRequest, collection: Collection) -> HttpResponse:
    rows, order = funnel.by_term(collection), request.GET.get("order", "found")
    if order in funnel.COUNTS:
        rows.sort(key=lambda row: -getattr(row, order))
    context = {
        "page": paginate(request, rows),
        "order": order,
        "columns": [(name, label) for name, (label, _) in funnel.STAGES.items()][2:],
        "unseen": sum(not row.stored for row in rows),
    }
    return render(request, "corpus/terms.html", context)


def searched(request: HttpRequest, collection: Collection) -> UsageFilter:
    return UsageFilter(
        request.GET, visibility.usages_for(request.user).filter(collection=collection).order_by("pk")
    )


@collection_view(Role.CURATOR)
def usages(request: HttpRequest, collection: Collection) -> HttpResponse:
    search = searched(request, collection)
    names = collection.sources.values_list("name", "name")
    search.form.fields["source"].widget = forms.Select(choices=[("", "Any"), *names])
    page = paginate(request, search.qs.prefetch_related("term", "sentence__source"))
    visibility.log_shown(signed_in(request), [usage.sentence_id for usage in page], "the list of usages")
    kept = dict.fromkeys(name for usage in page for name in usage.sentence.columns or {})
    context = {"form": search.form, "page": page, "groupings": [*breakdowns.BUILT_IN, *kept]}
    if (by := request.GET.get("by", "")) in context["groupings"] and page:
        groups = breakdowns.breakdown(search.qs, by).groups
        context |= {"by": by, "groups": groups[:GROUPS_SHOWN], "groups_hidden": len(groups[GROUPS_SHOWN:])}
    return render(request, "corpus/usages.html", context)


@collection_view(Role.CURATOR)
def export(request: HttpRequest, collection: Collection, kind: str) -> HttpResponseBase:
    if kind not in list(exporting.UsageFormat):
        raise Http404("Usages export as jsonl or csv.")
    chunks = exporting.export(
        searched(request, collection).qs, exporting.UsageFormat(kind), by=signed_in(request)
    )
    return attachment(chunks, f"{collection.slug}-usages.{kind}")


@collection_view(Role.CURATOR)
def upload(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = posted(CorpusUploadForm, request)
    if form.is_valid():
        key = staging.stage(request, form.cleaned_data["uploads"])
        return redirect("corpus:preview", collection.slug, key)
    context = {
        "form": form,
        "has_terms": collection.terms.exists(),
        "has_kept_text": whole_files(collection).exists(),
        "examples": visibility.examples_for(request.user).filter(source__collection=collection).count(),
    }
    return render(request, "corpus/mine.html", context)


@collection_view(Role.CURATOR)
def preview(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    return staging.preview_page(
        request,
        collection,
        key,
        preview=preview_corpus,
        start=mine_corpus,
        columns=["text", "date", "community"],
        back="corpus:mine",
    )


examples = job_button(mine_examples)
