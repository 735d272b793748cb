"""Importing and exporting a lexicon."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.lexicon import exporting
from annotation.lexicon.jobs import import_lexicon
from annotation.lexicon.preview import preview_lexicon
from annotation.lexicon.readers import Options
from annotation.lexicon.starters import STARTERS, install_starter
from annotation.web import staging
from annotation.web.lexicon.forms import ImportForm, UploadForm
from slangq.accounts.models import Collection, Role
from slangq.web.downloads import attachment
from slangq.web.forms import posted
from slangq.web.views import collection_view, signed_in


@collection_view(Role.CURATOR)
def upload(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = posted(UploadForm, request)
    if form.is_valid():
        return redirect(
            "lexicon:preview", collection.slug, staging.stage(request, [form.cleaned_data["file"]])
        )
    return render(request, "lexicon/import.html", {"form": form, "starters": STARTERS.values()})


@collection_view(Role.CURATOR)
def preview(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    return staging.preview_page(
        request,
        key,
        ImportForm,
        preview=lambda paths, options: preview_lexicon(paths[0], Options(**options)),
        start=lambda paths, options: import_lexicon(
            collection, paths[0], Options(**options), by=signed_in(request)
        ),
        back=reverse("lexicon:import", args=[collection.slug]),
    )


@require_POST
@collection_view(Role.CURATOR)
def add_starter(request: HttpRequest, collection: Collection, name: str) -> HttpResponse:
    counts = install_starter(collection, name, by=signed_in(request))
    messages.success(
        request, "Terms added: {added}; extended: {updated}; already here: {unchanged}.".format_map(counts)
    )
    return redirect("lexicon:index", collection.slug)


@collection_view(Role.CURATOR)
def export(request: HttpRequest, collection: Collection, kind: str) -> HttpResponseBase:
    if kind not in list(exporting.Format):
        raise Http404("A lexicon exports as jsonl, csv or skos.")
    chosen = exporting.Format(kind)
    return attachment(exporting.export(collection, chosen), exporting.file_name(collection, chosen))
