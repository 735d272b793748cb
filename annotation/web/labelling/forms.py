from datetime import datetime, time, timedelta
from typing import Any, cast

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotation.labelling import groups
from annotation.labelling.queue.participants import team_of
from annotation.labelling.rounds.upkeep import LONGEST_NAME
from annotation.models.labelling import Recruitment, Round, Suggestion
from annotation.models.people import Annotator
from slangq.accounts.models import Collection, User
from slangq.web.forms import DateInput
from slangq.web.option_forms import ListField

TICKS = forms.CheckboxSelectMultiple


class ParticipantForm(forms.Form):
    person = forms.ModelChoiceField(User.objects.none(), label="Add a person")

    def __init__(self, collection: Collection, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        cast(Any, self.fields["person"]).queryset = team_of(collection)


class RoundNameForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME)


class RecruitmentForm(forms.ModelForm[Recruitment]):
    places = forms.IntegerField(label="Most volunteers", min_value=1, max_value=100_000, initial=50)
    last_day = forms.DateField(widget=DateInput(), initial=lambda: timezone.localdate() + timedelta(days=14))
    descriptions = ListField(
        label="Further groups to offer",
        max_length=1000,
        help_text="Separated by commas. Volunteers are asked about all those on the Groups page.",
    )

    field_order = ["round", "places", "last_day"]

    class Meta:
        model = Recruitment
        fields = ["round", "completion_code", "screened_out_code", "nothing_left_code", "return_url"]

    def __init__(self, *args: Any, collection: Collection, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field = cast(forms.ModelChoiceField[Round], self.fields["round"])
        field.queryset = collection.rounds.filter(kind=Round.Kind.CROWD).order_by("-pk")
        field.empty_label = None

    def details(self) -> dict[str, Any]:
        details = dict(self.cleaned_data)
        return details | {"ends_at": timezone.make_aware(datetime.combine(details.pop("last_day"), time.max))}


class DescriptionForm(forms.Form):
    NONE = " "  # no group's name, as those are trimmed

    self_description = forms.MultipleChoiceField(
        label=_("Describe yourself, if you like"),
        required=False,
        widget=TICKS,
        help_text=_(
            "It helps to show how groups of people judge differently. Your ticks are never shown or exported,"
            " and are blurred at random before they enter any figure. You can delete them at any time."
        ),
    )
    is_open = forms.BooleanField(
        label=_("The researchers may know my groups (optional)"),
        required=False,
        help_text=_(
            "Your ticks then count without blurring, and you can get items that need a label from your group."
            " Someone who studies the labels could work your groups out."
        ),
    )

    def __init__(self, *args: Any, collection: Collection, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if names := groups.offered(collection):
            choices = [*zip(names, names, strict=True), (self.NONE, _("None of these"))]
            cast(Any, self.fields["self_description"]).choices = choices
        else:
            del self.fields["self_description"], self.fields["is_open"]

    @property
    def chosen(self) -> list[str] | None:
        """None where nothing is ticked, which is no answer."""
        ticked = self.cleaned_data.get("self_description")
        return [name for name in ticked if name != self.NONE] if ticked else None


class JoinForm(DescriptionForm):
    is_adult = forms.BooleanField(label=_("I am 18 or older"))
    consents = forms.BooleanField(label=_("I have read the above, and agree to take part"))
    sees_sensitive = forms.BooleanField(
        label=_("Also show me sentences with reclaimed slurs (optional)"), required=False
    )
    consent_version = forms.IntegerField(widget=forms.HiddenInput)

    field_order = ["is_adult", "consents", "sees_sensitive"]


class CareForm(forms.ModelForm[Annotator]):
    terms = ListField(label=_("Terms that I would rather not see"), help_text=_("Separated by commas."))

    class Meta:
        model = Annotator
        fields = ["blurs", "sees_sensitive", "uses_keys", "break_minutes", "daily_cap", "avoided_tags"]
        labels = {"avoided_tags": _("Categories that I would rather not see")}
        widgets = {"avoided_tags": TICKS(attrs={"class": "inline-ticks"})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        cast(Any, self.fields["avoided_tags"]).queryset = self.instance.collection.tags.all()
        self.initial["terms"] = ", ".join(term.headword for term in self.instance.avoided_terms.all())
        if not self.instance.is_volunteer:
            del self.fields["sees_sensitive"]


class SuggestionForm(forms.ModelForm[Suggestion]):
    class Meta:
        model = Suggestion
        fields = ["term", "definition"]
        labels = {"term": _("Term"), "definition": _("What it means")}
        help_texts = {"definition": _("In your own words, without quoting the sentence.")}


class WordingForm(forms.Form):
    text = forms.CharField(
        max_length=50_000, widget=forms.Textarea(attrs={"class": "tall"}), help_text="Markdown."
    )


class ExampleForm(forms.Form):
    term = forms.CharField(max_length=100)
    sentence = forms.CharField(max_length=1000, help_text="Write one of your own. You give its answers next.")
