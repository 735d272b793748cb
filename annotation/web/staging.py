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

from annotation.lexicon.preview import FilePreview
from slangq.accounts.models import Collection
from slangq.errors import InputError
from slangq.jobs.models import Job
from slangq.jobs.uploads import discard_upload, keep_upload, located, reference
from slangq.operations.fields import options_of, upload_of
from slangq.operations.options import ByFormat
from slangq.web.forms import errors_on, posted
from slangq.web.option_forms import OptionsForm
from slangq.web.views import signed_in

NO_COLUMN = "(none)"


def stage(request: HttpRequest, files: Sequence[UploadedFile]) -> str:
    """The key under which this session, and no other, finds the files again."""
    key = uuid4().hex
    request.session[f"upload {key}"] = [reference(keep_upload(file)) for file in files]
    return key


def staged(request: HttpRequest, key: str) -> list[Path]:
    paths = [located(each) for each in request.session.get(f"upload {key}", [])]
    if not paths or not all(map(Path.exists, paths)):
        raise Http404(
            "This upload has been used, has expired, or went with a takedown. Upload the file again."
        )
    return paths


def forget(request: HttpRequest, key: str) -> None:
    """Once a job has the files."""
    for kind in ("upload", "options"):
        request.session.pop(f"{kind} {key}", None)


def refuse(request: HttpRequest, key: str, error: InputError) -> None:
    """For files that no option could make readable."""
    for each in request.session[f"upload {key}"]:
        discard_upload(located(each))
    forget(request, key)
    messages.error(request, str(error))


class ReadingForm(OptionsForm[Any]):
    """The options for one upload. Those that only some formats take are shown only for them."""

    def __init__(self, guess: FilePreview, columns: Sequence[str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.guessed, self.columns = guess.columns, columns if "columns" in guess.takes else []
        self.fields["source"].widget.attrs["placeholder"] = guess.source
        for name in ["columns", *set(self.declared.marked(ByFormat)).difference(guess.takes)]:
            del self.fields[name]
        choices = [(heading, heading[:60]) for heading in [NO_COLUMN, *guess.headings]]
        for name in self.columns:
            label = name.replace("_", " ").capitalize()
            self.fields[f"column_{name}"] = forms.ChoiceField(
                label=label, choices=choices, initial=guess.columns.get(name)
            )

    def column_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("column_")]

    def other_fields(self) -> list[forms.BoundField]:
        apart = [*self.column_fields(), *self.finer_fields()]
        return [field for field in self if field not in apart]

    def values(self) -> dict[str, Any]:
        """Only the columns that were changed are named, so that each file of several keeps its own guess."""
        chosen = {name: self.cleaned_data[f"column_{name}"] for name in self.columns}
        changed = {name: each for name, each in chosen.items() if each != self.guessed.get(name, NO_COLUMN)}
        columns = {name: "" if each == NO_COLUMN else each for name, each in changed.items()}
        return super().values() | {"columns": columns}


def preview_page(
    request: HttpRequest,
    collection: Collection,
    key: str,
    *,
    preview: Callable[..., FilePreview],
    start: Callable[..., Job],
    columns: Sequence[str],
    back: str,
) -> HttpResponse:
    """`preview` and `start` are operations on the same files and options. `back` is the upload's route."""
    paths, user, declared = staged(request, key), signed_in(request), options_of(start)
    files = paths if upload_of(start) == "files" else paths[0]
    try:
        shown = preview(collection, files, declared(), by=user)
    except InputError as error:
        refuse(request, key, error)
        return redirect(back, collection.slug)
    form = posted(
        ReadingForm,
        request,
        guess=shown,
        columns=columns,
        declared=declared,
        collection=collection,
        user=user,
    )
    if form.is_valid():
        with errors_on(form):
            shown = preview(collection, files, form.options, by=user) if form.has_changed() else shown
            if "start" in request.POST and not shown.error:
                job = start(collection, files, form.options, by=user)
                forget(request, key)
                return redirect(job)
    stage = back.partition(":")[0]
    context = {"form": form, "preview": shown, "paths": paths, "frame": f"{stage}/frame.html"}
    return render(request, f"{stage}/preview.html", context)
