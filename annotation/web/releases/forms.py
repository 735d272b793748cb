from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone

from annotation.access.requests import DECISIONS
from annotation.models.access import AccessRequest
from annotation.models.releases import POLICY_CHOICES, TakedownRequest
from annotation.rules.gate import Policy
from slangq.tiers import Tier
from slangq.web.forms import DateInput


class BuildForm(forms.Form):
    policy = forms.ChoiceField(
        choices=POLICY_CHOICES, initial=Policy.CAUTIOUS.value, widget=forms.HiddenInput
    )
    notes = forms.CharField(
        label="What is new",
        required=False,
        max_length=2000,
        help_text="For the public page and the data card.",
    )


class AdoptForm(forms.Form):
    file = forms.FileField(help_text="CSV, TSV, a workbook, JSON or JSON Lines.")
    tier = forms.ChoiceField(
        label="Who may see its sentences",
        widget=forms.RadioSelect,
        choices=[
            (Tier.PUBLIC.value, "Public: anyone, once you publish it"),
            (Tier.RESTRICTED.value, "Restricted: only people with a grant"),
        ],
    )
    source = forms.CharField(
        required=False, max_length=190, help_text="Where the set is from; by default the file’s name."
    )
    licence = forms.CharField(
        required=False, max_length=200, help_text="The set’s own. Publishing needs one."
    )


class PublishForm(forms.Form):
    licence = forms.CharField(
        label="The release’s licence",
        max_length=100,
        widget=forms.TextInput(attrs={"list": "licences"}),
        help_text="It must be one that every source’s licence allows.",
    )
    creators = forms.CharField(
        required=False, max_length=300, help_text="As a citation should name them, joined by “and”."
    )


class TakedownForm(forms.ModelForm[TakedownRequest]):
    class Meta:
        model = TakedownRequest
        fields = ["quote", "reason", "contact"]


class AccessForm(forms.ModelForm[AccessRequest]):
    ethics_document = forms.FileField(required=False, help_text="PDF, PNG or JPEG, up to 10 MB.")
    agreement_version = forms.IntegerField(widget=forms.HiddenInput)

    field_order = ["affiliation", "purpose", "ethics_reference", "ethics_document", "signature"]

    class Meta:
        model = AccessRequest
        fields = ["affiliation", "purpose", "ethics_reference", "signature"]


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(choices=[(each, each) for each in DECISIONS])
    until = forms.DateField(
        label="Last day of access",
        required=False,
        widget=DateInput(),
        initial=lambda: timezone.localdate() + timedelta(days=365),
    )
    note = forms.CharField(
        label="Note to the applicant",
        required=False,
        max_length=2000,
        widget=forms.Textarea,
        help_text="Needed unless you approve.",
    )
    signed_at = forms.DateTimeField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, access: AccessRequest, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["signed_at"] = access.signed_at.isoformat()
