"""Previewing, building, adopting, publishing, correcting and withdrawing."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotation.models.sources import Source
from annotation.releases import building, corrections, credit, publishing
from annotation.releases.adoption import start_adoption
from annotation.releases.browsing import release_at
from annotation.releases.statistics import tier_counts
from annotation.rules.gate import EXPLANATIONS, Policy
from annotation.visibility import shown_usages
from annotation.workflows.sources import save_source
from slangq.accounts.models import Collection, Role
from slangq.web.forms import errors_on
from slangq.web.operations import job_page
from slangq.web.option_forms import options_form
from slangq.web.views import collection_view, paginate, signed_in


@collection_view(Role.CURATOR)
def preview(request: HttpRequest, collection: Collection) -> HttpResponse:
    user, policy = (
        signed_in(request),
        Policy.MAJORITY if request.GET.get("policy") == Policy.MAJORITY else Policy.CAUTIOUS,
    )
    with_negatives = "negatives" in request.GET
    chosen = {"policy": policy.value, "with_negatives": with_negatives}
    form = options_form(building.BuildOptions, request, collection, initial=chosen)
    for name in chosen:  # by the page's tabs
        form.fields[name].widget = forms.HiddenInput()
    if form.is_valid():
        return redirect(building.start_build(collection, form.options, by=user))
    found, reason = (
        building.preview(collection, policy, with_negatives=with_negatives),
        request.GET.get("reason", ""),
    )
    page = paginate(request, found.usages(reason) if reason else [])
    usages = shown_usages(user, list(page), "preview")
    context = {
        "form": form,
        "policy": policy,
        "with_negatives": with_negatives,
        "preview": found,
        "reasons": [(tier, each, EXPLANATIONS[each], count) for tier, each, count in found.reasons],
        "reason": reason,
        "page": page,
        "rows": [(usages[pk], found.decisions[pk]) for pk in page],
        "barred": collection.sources.filter(is_redistributable=False),
    }
    return render(request, "releases/preview.html", context)


adopt = job_page(start_adoption, "releases/adopt.html")


def licence_field(source: Source) -> forms.Field:
    return forms.CharField(
        label=f"The licence of “{source}”",
        max_length=200,
        help_text="The terms on which you have this source. Publishing needs them.",
        widget=forms.TextInput({"list": "licences"}),
    )


@collection_view(Role.CURATOR)
def publish(request: HttpRequest, collection: Collection, version: int) -> HttpResponse:
    release = release_at(request.user, collection.slug, version)
    earlier = collection.releases.exclude(published_at=None).values("licence", "creators").first()
    own = {name: value for name in ("licence", "creators", "doi") if (value := getattr(release, name))}
    unlicensed = {f"source_{each.pk}": each for each in publishing.sources_of(release).filter(licence="")}
    form = options_form(
        publishing.PublicationOptions,
        request,
        collection,
        initial={**(earlier or {}), **own},
        extra={name: licence_field(source) for name, source in unlicensed.items()},
    )
    form.fields["licence"].widget.attrs["list"] = "licences"
    if form.is_valid():
        with errors_on(form), transaction.atomic():
            for name, source in unlicensed.items():
                source.licence = form.cleaned_data[name]
                save_source(source, by=signed_in(request))
            publishing.publish(release, form.options, by=signed_in(request))
            messages.success(request, f"{release} is published. This is its public page.")
            return redirect(release.public_path)
    context = {
        "release": release,
        "form": form,
        "counts": tier_counts(release),
        "sources": publishing.sources_of(release),
        "licences": credit.LICENCES,
    }
    return render(request, "releases/publish.html", context)


@collection_view(Role.CURATOR)
def correct(request: HttpRequest, collection: Collection, version: int) -> HttpResponse:
    release = release_at(request.user, collection.slug, version)
    current = {name: getattr(release, name) for name in corrections.CorrectionOptions.model_fields}
    form = options_form(corrections.CorrectionOptions, request, collection, initial=current)
    form.fields["licence"].widget.attrs["list"] = "licences"
    form.fields["notes"].widget = forms.Textarea()
    if form.is_valid():
        with errors_on(form):
            if corrections.correct(release, form.options, by=signed_in(request)):
                messages.success(request, f"Saved as revision {release.revision}.")
            return redirect(release)
    context = {"release": release, "form": form, "licences": credit.LICENCES}
    return render(request, "releases/correct.html", context)


@collection_view(Role.CURATOR)
def withdraw(request: HttpRequest, collection: Collection, version: int) -> HttpResponse:
    release = release_at(request.user, collection.slug, version)
    form = options_form(publishing.WithdrawalOptions, request, collection)
    if form.is_valid():
        with errors_on(form):
            publishing.withdraw(release, form.options, by=signed_in(request))
            messages.success(request, f"{release} is withdrawn.")
            return redirect(release)
    return render(request, "releases/withdraw.html", {"release": release, "form": form})


@require_POST
@collection_view(Role.CURATOR)
def delete_draft(request: HttpRequest, collection: Collection, version: int) -> HttpResponse:
    publishing.delete_draft(release_at(request.user, collection.slug, version), by=signed_in(request))
    messages.success(request, f"The draft of version {version} is deleted.")
    return redirect("releases:index", collection.slug)
