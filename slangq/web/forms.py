from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from django import forms
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from slangq.errors import InputError

Form = TypeVar("Form", bound=forms.BaseForm)


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"
    field_template_name = "parts/field.html"


class DateInput(forms.DateInput):
    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")


def posted(form_class: type[Form], request: HttpRequest, **kwargs: Any) -> Form:
    """The form, bound if the request is a POST."""
    if request.method == "POST":
        kwargs |= {"data": request.POST, "files": request.FILES}
    return form_class(**kwargs)


@contextmanager
def errors_on(form: forms.BaseForm) -> Iterator[None]:
    """Show an InputError from the block above the form, keeping what the user typed."""
    try:
        yield
    except InputError as error:
        form.add_error(None, str(error))
