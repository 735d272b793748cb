"""Requests for restricted access, as curators decide them."""

from pathlib import Path

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotation.access import requests
from annotation.labelling.wordings import as_html
from annotation.models.access import AccessRequest
from annotation.web.releases.forms import DecisionForm
from slangq.accounts.models import Collection, Role
from slangq.web.forms import errors_on, posted
from slangq.web.views import collection_view, paginate, signed_in


def request_in(request: HttpRequest, collection: Collection, pk: int) -> AccessRequest:
    return get_object_or_404(requests.requests_for(signed_in(request)), release__collection=collection, pk=pk)


@collection_view(Role.CURATOR)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    every = requests.requests_for(signed_in(request)).filter(release__collection=collection)
    pending_first = sorted(every, key=lambda each: each.status != AccessRequest.Status.PENDING)
    return render(request, "access/index.html", {"page": paginate(request, pending_first)})


@collection_view(Role.CURATOR)
def decide(request: HttpRequest, collection: Collection, pk: int) -> HttpResponse:
    access = request_in(request, collection, pk)
    form = posted(DecisionForm, request, access=access)
    if form.is_valid():
        with errors_on(form):
            requests.decide(access, **form.cleaned_data, by=signed_in(request))
            messages.success(request, f"Saved. {access.applicant} has been told.")
            return redirect("access:index", collection.slug)
    context = {
        "access": access,
        "form": form,
        "agreement": as_html(access.agreement.text),
    }
    return render(request, "access/request.html", context)


@collection_view(Role.CURATOR)
def document(request: HttpRequest, collection: Collection, pk: int) -> FileResponse:
    return document_response(request_in(request, collection, pk))


def document_response(access: AccessRequest) -> FileResponse:
    if not access.ethics_document:
        raise Http404("This request has no document.")
    name = f"ethics-approval-{access.pk}{Path(access.ethics_document.name).suffix}"
    return FileResponse(access.ethics_document.open(), as_attachment=True, filename=name)


app_name = "access"
urlpatterns = [
    path("", index, name="index"),
    path("<int:pk>/", decide, name="request"),
    path("<int:pk>/document/", document, name="document"),
]
