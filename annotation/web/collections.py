from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from annotation.labelling.adjudication import waiting
from annotation.lexicon.starters import STARTERS
from annotation.releases.browsing import published_sets
from annotation.workflows.agenda import agendas_of
from annotation.workflows.collections import save_settings, start_collection
from annotation.workflows.overview import overview_of
from slangq.accounts.models import Collection, Role, User
from slangq.accounts.roles import roles_in
from slangq.jobs.models import ACTIVE
from slangq.web.forms import posted
from slangq.web.page_language import translate_unless_running_a_study
from slangq.web.views import administrator_view, collection_view, signed_in


class SettingsForm(forms.ModelForm[Collection]):
    class Meta:
        model = Collection
        fields = ["name", "community", "language", "definition_language", "description", "asks_in_group"]
        help_texts = {"description": "Shown to volunteers, and on the public page of each release."}


class NewCollectionForm(SettingsForm):
    slug = forms.SlugField(
        label="Short name",
        required=False,
        max_length=50,
        help_text="For addresses and commands. By default it is made from the name.",
    )
    starter = forms.ChoiceField(
        label="Start from",
        required=False,
        widget=forms.RadioSelect,
        initial="",
        choices=lambda: [
            ("", "An empty lexicon"),
            *((name, f"{each.title}: {each.size} terms") for name, each in STARTERS.items()),
        ],
        help_text="The starter lexicons are model-written drafts, for your community to correct.",
    )

    field_order = ["name", "community", "language", "definition_language", "starter"]

    class Meta(SettingsForm.Meta):
        fields = [*SettingsForm.Meta.fields, "slug"]

    def clean_slug(self) -> str:
        if slug := slugify(self.cleaned_data["slug"] or self.cleaned_data.get("name", ""))[:50]:
            return slug
        raise forms.ValidationError("Give a short name in Latin letters or digits.")


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    translate_unless_running_a_study(request)
    context: dict[str, Any] = {"sets": published_sets()}
    if isinstance(user := request.user, User):
        agendas = agendas_of(user)
        # An archived collection stays in view while something waits in it, such as a takedown request.
        resting = [each for each in agendas if each.collection.archived_at and not each.todos]
        context |= {
            "agendas": [each for each in agendas if each not in resting],
            "archived": [each.collection for each in resting],
            "requests": user.access_requests.select_related("release__collection"),
        }
    return render(request, "collections/home.html", context)


@collection_view(Role.CURATOR)
def verdicts_waiting(request: HttpRequest, collection: Collection) -> HttpResponse:
    """A line of the start page. It takes reading every label, so the page does not wait for it."""
    return render(request, "collections/verdicts_waiting.html", {"count": len(waiting(collection))})


@administrator_view
def create(request: HttpRequest) -> HttpResponse:
    form = posted(NewCollectionForm, request)
    if form.is_valid():
        return redirect(start_collection(form.instance, form.cleaned_data["starter"], by=signed_in(request)))
    return render(request, "collections/new.html", {"form": form})


@collection_view()
def overview(request: HttpRequest, collection: Collection) -> HttpResponse:
    roles = roles_in(request.user, collection)
    if Role.CURATOR not in roles:
        return redirect(
            "evaluation:index" if Role.RESEARCHER in roles else "labelling:index", collection.slug
        )
    context = {"overview": overview_of(collection), "jobs": collection.jobs.filter(status__in=ACTIVE)}
    return render(request, "collections/overview.html", context)


@collection_view(Role.CURATOR)
def settings(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = posted(SettingsForm, request, instance=Collection.objects.get(pk=collection.pk))
    if form.is_valid():
        save_settings(form.instance)
        messages.success(request, "Saved.")
        return redirect(form.instance)
    return render(request, "collections/settings.html", {"form": form})
