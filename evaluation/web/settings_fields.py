"""Form fields for a task's parameters, from their declarations."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args, get_origin

from django import forms
from pydantic.fields import FieldInfo

from evaluation.protocol.params import Helper, Params, Wording
from slangq.accounts.models import User
from slangq.inference.profiles import profiles_for


def fields_for(
    params: type[Params], names: Iterable[str], values: Mapping[str, Any], user: User
) -> dict[str, forms.Field]:
    """`values` are shown in place of the defaults."""
    fields = {}
    for name in names:
        info = params.model_fields[name]
        fields[name] = field = field_for(info, user)
        field.label = info.title or name.replace("_", " ").capitalize().replace("Prompt ", "Prompt: ")
        field.help_text = " ".join(filter(None, [info.description, str(field.help_text)]))
        field.initial = values.get(name, info.default)
    return fields


def field_for(info: FieldInfo, user: User) -> forms.Field:
    marks = {type(mark): mark for mark in info.metadata}
    kinds = set(get_args(info.annotation)) or {info.annotation}
    if helper := marks.get(Helper):
        names = dict.fromkeys(
            [*helper.builtin, *profiles_for(user, helper.ability).values_list("name", flat=True)]
        )
        return forms.ChoiceField(choices=[("", "None"), *((name, name) for name in names)], required=False)
    if wording := marks.get(Wording):
        listed = ", ".join(f"{{{name}}}" for name in (*wording.must, *wording.may))
        return WordingField(
            widget=forms.Textarea,
            required=bool(info.default),
            help_text=f"Placeholders: {listed}." if listed else "",
        )
    if get_origin(info.annotation) is Literal:
        return forms.TypedChoiceField(
            choices=[(each, each) for each in get_args(info.annotation)],
            coerce=lambda text: type(info.default)(text),
        )
    if bool in kinds:
        return forms.BooleanField(required=False)
    if int in kinds or float in kinds:
        return (forms.IntegerField if int in kinds else forms.FloatField)(required=type(None) not in kinds)
    return forms.CharField(required=False)


class WordingField(forms.CharField):
    def to_python(self, value: Any) -> str:
        """Browsers send CRLF, which would make an untouched prompt a different one."""
        return (super().to_python(value) or "").replace("\r\n", "\n")
