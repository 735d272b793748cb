from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation import visibility
from annotation.models.releases import Release
from evaluation.results import leaderboards
from evaluation.results.downloads import table_response
from evaluation.results.layout import lay_out_all
from evaluation.web.launching import evaluators_view
from slangq.accounts.models import Collection
from slangq.web.views import signed_in


def release_or_404(request: HttpRequest, collection: Collection, version: int) -> Release:
    return get_object_or_404(visibility.releases_for(request.user), collection=collection, version=version)


@evaluators_view
def detail(request: HttpRequest, collection: Collection, version: int | None = None) -> HttpResponse:
    releases = list(visibility.releases_for(request.user).filter(collection=collection))
    release = next(iter(releases), None) if version is None else release_or_404(request, collection, version)
    context: dict[str, object] = {"releases": releases, "release": release}
    if release:
        page = reverse("evaluation:leaderboard", args=[collection.slug, release.version])
        context["layouts"] = lay_out_all(leaderboards.leaderboard(signed_in(request), release), page)
        context["published"] = release.runs.filter(is_on_public_page=True).count()
    return render(request, "evaluation/leaderboard.html", context)


@evaluators_view
def table(
    request: HttpRequest, collection: Collection, version: int, index: int, ending: str
) -> HttpResponse:
    release = release_or_404(request, collection, version)
    return table_response(leaderboards.leaderboard(signed_in(request), release), index, ending)


@require_POST
@evaluators_view
def publish(request: HttpRequest, collection: Collection, version: int, is_public: bool) -> HttpResponse:
    leaderboards.publish(release_or_404(request, collection, version), is_public, by=signed_in(request))
    messages.success(request, f"The leaderboard is {'on' if is_public else 'off'} the release’s public page.")
    return redirect("evaluation:leaderboard", collection.slug, version)
