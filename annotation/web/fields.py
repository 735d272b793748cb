"""Form fields that the lexicon's and the corpus's pages share."""

import re
from typing import Any

from django import forms

from slangq.accounts.models import User
from slangq.inference.interface import Ability
from slangq.inference.profiles import profiles_for


class ListField(forms.CharField):
    """Several values in one box: one a line, or with commas between them."""

    def __init__(self, *, one_a_line: bool = False, **kwargs: Any) -> None:
        self.joint, self.cut = ("\n", r"[\r\n]") if one_a_line else (", ", r"[,\r\n]")
        super().__init__(required=False, widget=forms.Textarea if one_a_line else None, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return self.joint.join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [each.strip() for each in re.split(self.cut, super().clean(value)) if each.strip()]


class FilesField(forms.FileField):
    class Input(forms.FileInput):
        allow_multiple_selected = True

    widget = Input

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, each) for each in data or [None]]


class ProfileField(forms.ModelChoiceField[Any]):
    """With a `default`, leaving it blank takes that model."""

    def __init__(self, *abilities: Ability, default: str | None = None, **kwargs: Any) -> None:
        self.abilities = abilities
        label = default and f"{default.rpartition('/')[2]} (default)"
        super().__init__(None, required=not default, empty_label=label, **kwargs)


class ModelChoosingForm(forms.Form):
    def __init__(self, user: User, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        for field in self.fields.values():
            if isinstance(field, ProfileField):
                field.queryset = profiles_for(user, *field.abilities)

    @property
    def has_models(self) -> bool:
        return bool(self.fields["profile"].queryset.exists())  # type: ignore[attr-defined]


def threshold_field(initial: float) -> forms.FloatField:
    widget = forms.NumberInput({"step": "any"})
    help_text = "The cosine above which two texts count as the same."
    return forms.FloatField(min_value=0.01, max_value=1, initial=initial, widget=widget, help_text=help_text)
