"""A form for an operation's options."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest

from slangq.accounts.models import Collection
from slangq.errors import InputError
from slangq.operations.fields import OptionField, flat_fields_of, grouped
from slangq.operations.options import Folded, Labels, Menu, OptionError, Options
from slangq.web.forms import posted

Choices = Sequence[tuple[Any, str]]


class ListField(forms.CharField):
    """Several values in one box: one a line, or with commas between them."""

    def __init__(self, *, one_a_line: bool = False, **kwargs: Any) -> None:
        self.joint, self.cut = ("\n", r"[\r\n]") if one_a_line else (", ", r"[,\r\n]")
        super().__init__(required=False, widget=forms.Textarea if one_a_line else None, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return self.joint.join(value) if isinstance(value, list | dict) else value

    def clean(self, value: Any) -> list[str]:
        return [each.strip() for each in re.split(self.cut, super().clean(value)) if each.strip()]


def form_field(option: OptionField, menu: Choices | None = None) -> forms.Field:
    shown: dict[str, Any] = {"label": option.label, "help_text": option.help, "initial": option.default}
    is_required = option.info.is_required()
    labels = option.mark(Labels) or Labels({})
    if menu is None and option.choices:
        menu = [(each, labels.labels.get(each, str(each))) for each in option.choices]
    if menu is not None and option.is_list:
        widget = forms.CheckboxSelectMultiple
        return forms.TypedMultipleChoiceField(
            choices=menu, coerce=option.kind, required=is_required, widget=widget, **shown
        )
    if menu is not None:
        return forms.TypedChoiceField(
            choices=menu,
            coerce=option.kind,
            empty_value=None,
            required=is_required or all(value != "" for value, _ in menu),
            widget=forms.RadioSelect if labels.as_radios else None,
            **shown,
        )
    if option.is_list:
        shown["help_text"] = f"{option.help} With commas between them.".strip()
        return ListField(**shown)
    if option.kind is bool:
        return forms.BooleanField(required=False, **shown)
    if option.kind is str:
        return forms.CharField(required=is_required, **shown, **option.limits())
    number = forms.IntegerField if option.kind is int else forms.FloatField
    return number(required=not option.is_nullable and option.mark(Folded) is None, **shown, **option.limits())


class OptionsForm[Declared: Options](forms.Form):
    """Once it is valid, `options` holds what was chosen. `extra` are further fields, such as a file."""

    template_name = "parts/options_form.html"
    options: Declared

    def __init__(
        self,
        declared: type[Declared],
        collection: Collection,
        user: Any,
        extra: dict[str, forms.Field] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.declared, self.finer_points = declared, []
        self.fields |= extra or {}
        for option in flat_fields_of(declared):
            choices = None
            if menu := option.mark(Menu):
                choices = [*([("", menu.blank)] if menu.blank else []), *menu.choices(collection, user)]
            self.fields[option.name] = form_field(option, choices)
            if menu and not menu.shows_help:
                self.fields[option.name].help_text = ""
            if option.mark(Folded):
                self.finer_points.append(option.name)

    def finer_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self.finer_points]

    def is_unfolded(self) -> bool:
        """No error, and no value other than the default, is out of sight."""
        unusual = [*self.errors, *self.changed_data] if self.is_bound else []
        return any(name in unusual or name in self.initial for name in self.finer_points)

    def values(self) -> dict[str, Any]:
        return dict(self.cleaned_data)

    def clean(self) -> None:
        try:
            if not self.errors:
                self.options = self.declared.parse(grouped(self.declared, self.values()))
        except OptionError as error:
            name = next((each for each in reversed(error.path) if each in self.fields), None)
            self.add_error(name, error.problem if name else str(error))
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


def options_form[Declared: Options](
    declared: type[Declared], request: HttpRequest, collection: Collection, **kwargs: Any
) -> OptionsForm[Declared]:
    """Bound if the request is a POST."""
    return posted(OptionsForm, request, declared=declared, collection=collection, user=request.user, **kwargs)


def table_field() -> dict[str, forms.Field]:
    """The `extra` of a form that uploads one table."""
    return {"file": forms.FileField(help_text="CSV, TSV, a workbook, JSON or JSON Lines.")}
