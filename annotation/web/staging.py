"""Uploads that wait, with a preview, for their owner to say how they should be read."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.lexicon.preview import Preview
from slangq.errors import InputError
from slangq.jobs.models import Job
from slangq.uploads import discard_upload, keep_upload, located, reference
from slangq.web.forms import errors_on, posted

NO_COLUMN = "(none)"


def stage(request: HttpRequest, files: Sequence[UploadedFile]) -> str:
    """The key under which this session, and no other, finds the files again."""
    key = uuid4().hex
    request.session[f"upload {key}"] = [reference(keep_upload(file)) for file in files]
    return key


def staged(request: HttpRequest, key: str) -> list[Path]:
    paths = [located(each) for each in request.session.get(f"upload {key}", [])]
    if not paths or not all(map(Path.exists, paths)):
        raise Http404("This upload has been used or has expired. Upload the file again.")
    return paths


class ReadingForm(forms.Form):
    """The options for one upload. Those that only some formats take are shown only for them."""

    stage = ""  # whose templates show it
    columns: Sequence[str] = ()
    for_some_formats: Sequence[str] = ()

    source = forms.CharField(max_length=200, required=False, help_text="Where the text is from.")
    licence = forms.CharField(max_length=200, required=False, help_text="Publishing needs one. It can wait.")
    is_synthetic = forms.BooleanField(label="A model wrote this text", required=False)

    def __init__(self, guess: Preview, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.guessed = guess.columns
        self.fields["source"].widget.attrs["placeholder"] = guess.source
        for name in set(self.for_some_formats) - set(guess.takes):
            del self.fields[name]
        choices = [(heading, heading[:60]) for heading in [NO_COLUMN, *guess.headings]]
        for name in self.columns if "columns" in guess.takes else []:
            label = name.replace("_", " ").capitalize()
            self.fields[f"column_{name}"] = forms.ChoiceField(
                label=label, choices=choices, initial=guess.columns.get(name)
            )

    def column_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("column_")]

    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith("column_")]

    def options(self) -> dict[str, Any]:
        """Only the columns that were changed are named, so that each file of several keeps its own guess."""
        values = dict(self.cleaned_data)
        chosen = {name: values.pop(f"column_{name}") for name in self.columns if f"column_{name}" in values}
        changed = {name: each for name, each in chosen.items() if each != self.guessed.get(name, NO_COLUMN)}
        return values | {
            "columns": {name: "" if each == NO_COLUMN else each for name, each in changed.items()}
        }


def preview_page(
    request: HttpRequest,
    key: str,
    form_class: type[ReadingForm],
    *,
    preview: Callable[[list[Path], dict[str, Any]], Preview],
    start: Callable[[list[Path], dict[str, Any]], Job],
    back: str,
) -> HttpResponse:
    paths = staged(request, key)
    try:
        shown = preview(paths, {})
    except InputError as error:  # no option could help
        del request.session[f"upload {key}"]
        for path in paths:
            discard_upload(path)
        messages.error(request, str(error))
        return redirect(back)
    form = posted(form_class, request, guess=shown)
    if form.is_valid():
        with errors_on(form):
            shown = preview(paths, form.options()) if form.has_changed() else shown
            if "start" in request.POST and not shown.error:
                job = start(paths, form.options())
                del request.session[f"upload {key}"]
                return redirect(job)
    context = {"form": form, "preview": shown, "paths": paths, "frame": f"{form.stage}/frame.html"}
    return render(request, f"{form.stage}/preview.html", context)
