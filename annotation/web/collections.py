from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from slangq.accounts.models import Collection
from slangq.web.views import collection_view


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "base.html")


@collection_view()
def overview(request: HttpRequest, collection: Collection) -> HttpResponse:
    return render(request, "collections/frame.html")
