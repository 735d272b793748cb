"""Curators' pages made from an operation: `merges = job_page(merging.merge_similar, "merges.html")`."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from slangq.accounts.models import Collection, Role
from slangq.jobs.models import Job
from slangq.jobs.uploads import kept
from slangq.operations.fields import options_of, perform, upload_of
from slangq.web.forms import errors_on
from slangq.web.option_forms import options_form, table_field
from slangq.web.views import View, collection_view

type Context = dict[str, Any]


def job_page(
    start: Callable[..., Job],
    template: str,
    context_for: Callable[[HttpRequest, Collection], Context] | None = None,
) -> View:
    """A form that leads to the job's page. An operation with a `path` gets a box for one table."""
    declared, takes_file = options_of(start), upload_of(start) == "file"
    required = [name for name, field in declared.model_fields.items() if field.is_required()]

    @collection_view(Role.CURATOR)
    def page(request: HttpRequest, collection: Collection) -> HttpResponse:
        form = options_form(declared, request, collection, extra=table_field() if takes_file else {})
        form.order_fields(["file", *required])
        if form.is_valid():
            files = [form.cleaned_data["file"]] if takes_file else []
            with errors_on(form), kept(files, for_a_job=True) as paths:
                return redirect(perform(start, collection, *paths, options=form.options, by=request.user))
        context = context_for(request, collection) if context_for else {}
        return render(request, template, context | {"form": form})

    return page


def job_button(start: Callable[..., Job]) -> View:
    """Starts the job with its default options."""

    @require_POST
    @collection_view(Role.CURATOR)
    def press(request: HttpRequest, collection: Collection) -> HttpResponse:
        return redirect(perform(start, collection, options=options_of(start)(), by=request.user))

    return press
