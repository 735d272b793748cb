from dataclasses import fields
from datetime import datetime, time, timedelta
from typing import Any, cast

from django import forms
from django.utils import timezone

from annotation.labelling import plans
from annotation.labelling.rounds import MOST_ITEMS, MOST_OVERLAP
from annotation.labelling.sampling import Pool, Sample
from annotation.labelling.seats import EXPERTS
from annotation.labelling.wordings import current_wording
from annotation.models.labelling import Call, Round, Suggestion
from annotation.models.people import Annotator, Wording
from slangq.accounts.models import Collection, User
from slangq.accounts.roles import members
from slangq.web.forms import DateInput

TICKS = forms.CheckboxSelectMultiple


def count(
    label: str | None = None, least: int = 1, most: int = MOST_ITEMS, **options: Any
) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=least, max_value=most, **options)


class CommaSeparated(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return [word for part in super().clean(value).split(",") if (word := part.strip())]


class CollectionForm(forms.Form):
    """Fills in the choices that depend on the collection. The fields in `finer_points` start folded away."""

    finer_points: tuple[str, ...] = ()

    def __init__(self, *args: Any, collection: Collection, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.collection = collection
        for name, field in self.fields.items():
            if name == "guidelines":
                field.initial = current_wording(collection, Wording.Kind.GUIDELINES)
                cast(Any, field).queryset = collection.wordings.filter(kind=Wording.Kind.GUIDELINES)
            elif name == "sources":
                cast(Any, field).choices = [(each.name, each.name) for each in collection.sources.all()]
            elif isinstance(field, forms.ModelChoiceField):
                field.queryset = members(collection, *EXPERTS)

    def round(self) -> Round:
        names = {field.name for field in Round._meta.fields} - {"size"}
        given = {
            name: value for name, value in self.cleaned_data.items() if name in names and value is not None
        }
        return Round(collection=self.collection, **given)


class SampleFields(forms.Form):
    pool = forms.ChoiceField(label="Draw from", choices=Pool.choices, initial=Pool.NEW)
    size = count("Items", required=False, help_text="Leave it empty to take them all.")
    terms = CommaSeparated(label="Only these terms", required=False, help_text="Separated by commas.")
    sources = forms.MultipleChoiceField(label="Only these sources", required=False, widget=TICKS)
    least_rating = count("Lowest prefilter rating", most=5, required=False)
    per_term = count("Most items a term", required=False)
    seed = count(least=0, most=2**31, initial=0, help_text="The same seed draws the same sample.")

    def sample(self) -> Sample:
        return Sample(**{field.name: self.cleaned_data[field.name] for field in fields(Sample)})


class KnownAnswerFields(forms.Form):
    guidelines = forms.ModelChoiceField(Wording.objects.none(), empty_label=None)
    practice_size = count(
        "Practice items",
        0,
        100,
        initial=0,
        help_text="Your practice examples first, then items whose answer is beyond doubt.",
    )
    qualifying_percent = count(
        "Qualifying score, in per cent",
        0,
        100,
        initial=0,
        help_text="Of the practice items. 0 lets everyone through.",
    )
    gold_size = count(
        "Hidden gold items",
        0,
        1000,
        initial=0,
        help_text="One is mixed into every ten items, until they run out.",
    )


def people_field() -> forms.ModelMultipleChoiceField[User]:
    help_text = "Tick nobody to open it to all the annotators and curators."
    return forms.ModelMultipleChoiceField(
        User.objects.none(), required=False, widget=TICKS, help_text=help_text
    )


def overlap_field(initial: int) -> forms.IntegerField:
    return count("Overlap", most=MOST_OVERLAP, initial=initial, help_text="How many people label each item.")


SAMPLE_POINTS = ("terms", "sources", "least_rating", "per_term", "seed")
TEAM_KINDS = [(kind.value, kind.label) for kind in (Round.Kind.MAIN, Round.Kind.PILOT, Round.Kind.CHECK)]


class RoundForm(CollectionForm, KnownAnswerFields, SampleFields):
    name = forms.CharField(max_length=100)
    kind = forms.ChoiceField(choices=TEAM_KINDS)
    overlap = overlap_field(2)
    people = people_field()

    field_order = ["name", "kind", "pool", "size", "overlap", "people"]
    finer_points = (*SAMPLE_POINTS, *KnownAnswerFields.base_fields)


class PlanForm(CollectionForm, SampleFields):
    primary = forms.ModelChoiceField(User.objects.none(), label="Primary annotator")
    checkers = forms.ModelMultipleChoiceField(
        User.objects.none(), label="Who else labels the pilot and the checks", widget=TICKS
    )
    pilot_size = count("Items in the pilot", 0, initial=plans.PILOT_SIZE)
    batches = count("Main batches", most=50, initial=plans.BATCHES)
    check_size = count("Items in each check", initial=plans.CHECK_SIZE)

    field_order = ["primary", "checkers", "pool", "size"]
    finer_points = SAMPLE_POINTS


class CrowdRoundForm(CollectionForm, KnownAnswerFields):
    name = forms.CharField(max_length=100, initial="Crowd check")
    percent = count("Per cent of the passed items", most=100, initial=plans.CROWD_PERCENT)
    restricted_percent = count(
        "Per cent of the restricted candidates",
        0,
        100,
        initial=plans.RESTRICTED_PERCENT,
        help_text="Shown only to volunteers who opt in.",
    )
    overlap = overlap_field(plans.CROWD_OVERLAP)
    batch_size = count("Items for each volunteer", most=1000, initial=plans.CROWD_BATCH)
    seed = count(least=0, most=2**31, initial=0)

    field_order = ["name", "percent", "restricted_percent", "overlap", "batch_size", "practice_size"]
    finer_points = ("guidelines", "qualifying_percent", "gold_size", "seed")


class EntryRoundForm(CollectionForm):
    name = forms.CharField(max_length=100, initial="Lexicon check")
    overlap = overlap_field(2)
    people = people_field()
    size = count("Entries", required=False, help_text="Leave it empty to check every slang sense.")
    seed = count(least=0, most=2**31, initial=0)

    finer_points = ("seed",)


class SeatForm(CollectionForm):
    person = forms.ModelChoiceField(User.objects.none(), label="Add a person")


class CallForm(forms.ModelForm[Call]):
    places = count("Most volunteers", most=100_000, initial=50)
    last_day = forms.DateField(widget=DateInput(), initial=lambda: timezone.localdate() + timedelta(days=14))
    descriptions = CommaSeparated(
        label="Self-descriptions to offer",
        required=False,
        max_length=1000,
        help_text="Separated by commas. Leave it empty to ask nothing about identity.",
    )

    field_order = ["round", "places", "last_day"]

    class Meta:
        model = Call
        fields = ["round", "completion_code", "return_url"]

    def __init__(self, *args: Any, collection: Collection, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field = cast(forms.ModelChoiceField[Round], self.fields["round"])
        field.queryset, field.empty_label = (
            collection.rounds.filter(kind=Round.Kind.CROWD).order_by("-pk"),
            None,
        )

    def details(self) -> dict[str, Any]:
        details = dict(self.cleaned_data)
        return details | {"ends_at": timezone.make_aware(datetime.combine(details.pop("last_day"), time.max))}


class JoinForm(forms.Form):
    is_adult = forms.BooleanField(label="I am 18 or older")
    consents = forms.BooleanField(label="I have read the above, and agree to take part")
    sees_sensitive = forms.BooleanField(
        label="Also show me sentences with reclaimed slurs (optional)", required=False
    )
    self_description = forms.MultipleChoiceField(
        label="Describe yourself, if you like",
        required=False,
        widget=TICKS,
        help_text="Only totals of five or more are ever shown.",
    )
    consent_version = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, call: Call, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        cast(Any, self.fields["self_description"]).choices = [(word, word) for word in call.descriptions]
        if not call.descriptions:
            del self.fields["self_description"]


class CareForm(forms.ModelForm[Annotator]):
    terms = CommaSeparated(
        label="Terms that I would rather not see", required=False, help_text="Separated by commas."
    )

    class Meta:
        model = Annotator
        fields = ["blurs", "sees_sensitive", "uses_keys", "break_minutes", "daily_cap", "avoided_tags"]
        labels = {"avoided_tags": "Categories that I would rather not see"}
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
        labels = {"definition": "What it means"}
        help_texts = {"definition": "In your own words, without quoting the sentence."}


class WordingForm(forms.Form):
    text = forms.CharField(
        max_length=50_000, widget=forms.Textarea(attrs={"class": "tall"}), help_text="Markdown."
    )


class ExampleForm(forms.Form):
    term = forms.CharField(max_length=100)
    sentence = forms.CharField(max_length=1000, help_text="Write one of your own. You give its answers next.")


class LabelImportForm(forms.Form):
    file = forms.FileField(help_text="CSV, TSV, a workbook, JSON or JSON Lines.")
    nature = forms.ChoiceField(
        label="Who gave these labels",
        choices=[("person", "People"), ("model", "A model"), ("simulated", "They are simulated")],
    )
    question = forms.ChoiceField(
        label="If columns bear only an annotator’s name, they answer",
        required=False,
        choices=[("", "Does not apply"), ("sense", "Sense"), ("harm", "Harm"), ("in_group", "In-group")],
    )
