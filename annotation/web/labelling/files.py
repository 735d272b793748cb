from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from annotation.labelling.label_export import export_labels
from annotation.labelling.label_import import start_import
from annotation.web.labelling.forms import LabelImportForm
from slangq.accounts.models import Collection, Role
from slangq.uploads import keep_upload
from slangq.web.downloads import attachment
from slangq.web.forms import posted
from slangq.web.views import collection_view, signed_in


@collection_view(Role.CURATOR)
def labels(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = posted(LabelImportForm, request)
    if form.is_valid():
        path = keep_upload(form.cleaned_data.pop("file"))
        return redirect(start_import(collection, path, **form.cleaned_data, by=signed_in(request)))
    return render(request, "labelling/labels.html", {"form": form})


@collection_view(Role.CURATOR)
def export(request: HttpRequest, collection: Collection) -> HttpResponseBase:
    ending = "jsonl" if request.GET.get("format") == "jsonl" else "csv"
    chunks = export_labels(signed_in(request), collection, ending, is_wide="wide" in request.GET)
    return attachment(chunks, f"{collection.slug}-labels.{ending}")
