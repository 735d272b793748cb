from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render

from annotation.labelling.files.answers import RENAMING
from annotation.labelling.files.exporting import LabelExportOptions, export_labels
from annotation.labelling.files.importing import import_files
from annotation.labelling.files.options import TITLES, LabelImportOptions
from annotation.labelling.files.preview import LabelPreview, OfferedQuestion, preview_labels
from annotation.rules.questions import Kind
from annotation.web.corpus.forms import FilesField
from annotation.web.labelling.question_forms import KINDS
from annotation.web.staging import forget, refuse, stage, staged
from slangq.accounts.models import Collection, Role
from slangq.errors import InputError
from slangq.jobs.uploads import kept
from slangq.web.downloads import attachment
from slangq.web.forms import errors_on
from slangq.web.option_forms import OptionsForm, options_form
from slangq.web.views import collection_view, signed_in

MAPPINGS = ("columns", "answers", "new_questions")  # the options that the preview has menus for
UPLOADS = (
    "CSV, TSV, a workbook, JSON or JSON Lines; or the export of Label Studio, doccano or Argilla; "
    "or Potato’s together with its data file."
)


@collection_view(Role.CURATOR)
def labels(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = options_form(
        LabelImportOptions, request, collection, extra={"file": FilesField(help_text=UPLOADS)}
    )
    del form.fields["answers"], form.fields["new_questions"]
    if form.is_valid():
        if "preview" in request.POST:
            key = stage(request, form.cleaned_data["file"])
            request.session[f"options {key}"] = form.options.model_dump()
            return redirect("labelling:labels-preview", collection.slug, key)
        with errors_on(form), kept(form.cleaned_data["file"], for_a_job=True) as paths:
            return redirect(import_files(collection, paths, form.options, by=signed_in(request)))
    return render(request, "labelling/labels.html", {"form": form})


class MappingForm(OptionsForm[LabelImportOptions]):
    """The page draws a menu for each column, answer and offer, and each sends one entry of its option."""

    data: QueryDict

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(LabelImportOptions, **kwargs)
        for name in MAPPINGS:
            self.fields[name] = forms.Field(required=False, widget=forms.MultipleHiddenInput)

    def values(self) -> dict[str, Any]:
        sent = {name: list(filter(None, self.cleaned_data[name] or [])) for name in MAPPINGS}
        # Only a menu that was changed overrules the guess, which follows the other options.
        changed = [each for each in sent["columns"] if each not in self.data.getlist("shown")]
        pairs = (each.partition("=") for each in [*self.data.getlist("chosen"), *changed])
        return super().values() | sent | {"columns": {name: heading for name, _, heading in pairs}}


@collection_view(Role.CURATOR)
def preview(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    paths, user = staged(request, key), signed_in(request)
    options = LabelImportOptions.parse(request.session.get(f"options {key}", {}))
    initial = options.model_dump(exclude=set(MAPPINGS))
    bound = {"data": request.POST} if request.method == "POST" else {}
    form = MappingForm(collection=collection, user=user, initial=initial, **bound)
    shown = None
    if form.is_valid():
        with errors_on(form):
            shown, options = preview_labels(collection, paths, form.options, by=user), form.options
            if "start" in request.POST and not shown.error:
                forget(request, key)
                return redirect(import_files(collection, paths, options, by=user))
    try:
        shown = shown or preview_labels(collection, paths, options, by=user)
    except InputError as error:
        refuse(request, key, error)
        return redirect("labelling:labels", collection.slug)
    context = {"form": form, "paths": paths, "preview": shown, "options": options, **menus(shown, options)}
    return render(request, "labelling/labels_preview.html", context | {"frame": "labelling/frame.html"})


def menus(shown: LabelPreview, options: LabelImportOptions) -> dict[str, Any]:
    return {
        "columns": [(name, title_of(name), heading) for name, heading in shown.columns.items()],
        "chosen_columns": [f"{name}={heading}" for name, heading in options.columns.items()],
        "answers": [
            (each, [(choice, meaning_of(choice)) for choice in each.choices]) for each in shown.answers
        ],
        "offered": [(each, kinds_for(each)) for each in shown.offered],
    }


def title_of(name: str) -> str:
    return TITLES.get(name) or name.replace("_", " ").capitalize()


def meaning_of(renaming: str) -> str:
    return RENAMING.sub(lambda parts: f"{title_of(parts[1])}: {parts[3]}", renaming)


def kinds_for(offer: OfferedQuestion) -> list[tuple[str, str]]:
    """The likeliest first."""
    kinds = sorted(KINDS, key=lambda kind: kind != offer.kind) if offer.options[1:] else [Kind.TEXT]
    return [(f"{offer.heading}={kind}", f"New question: {KINDS[kind].lower()}") for kind in kinds]


@collection_view(Role.CURATOR)
def export(request: HttpRequest, collection: Collection) -> HttpResponseBase:
    options = LabelExportOptions.parse(request.GET.dict())
    chunks = export_labels(collection, options, by=signed_in(request))
    return attachment(chunks, f"{collection.slug}-labels.{options.format}")
