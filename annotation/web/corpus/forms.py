from django import forms

from annotation import prompts
from annotation.assistance import SENTENCE_ENCODER
from annotation.corpus import duplicates, prefilter, scenarios
from annotation.corpus.options import Options
from annotation.rules.prefilter import DEFAULT_VARIANT, VARIANTS
from annotation.web.fields import FilesField, ListField, ModelChoosingForm, ProfileField, threshold_field
from annotation.web.staging import ReadingForm
from slangq.inference.interface import Ability


def seed_field() -> forms.IntegerField:
    return forms.IntegerField(initial=0, min_value=0, max_value=2**31)


class UploadForm(forms.Form):
    uploads = FilesField(
        label="Files",
        allow_empty_file=True,
        help_text="Plain text, a table, a Reddit or Urban Dictionary dump, subtitles or podcast transcripts. "
        "Choose as many as you like. They may be packed as .gz, .bz2, .xz or .zst.",
    )


class MineForm(ReadingForm):
    stage = "corpus"
    columns = ("text",)
    for_some_formats = ("subreddits",)

    subreddits = ListField(help_text="Keep only these, with commas between them.")
    whole = forms.BooleanField(
        label="Keep each document whole", required=False, help_text="Dictionary examples always are."
    )
    shortest = forms.IntegerField(label="Fewest words", min_value=1, initial=Options.shortest)
    longest = forms.IntegerField(label="Most words", min_value=1, initial=Options.longest)
    cap = forms.IntegerField(
        label="Cap for each term",
        min_value=1,
        required=False,
        help_text="A random sample of all these files.",
    )
    seed = seed_field()


class PrefilterForm(ModelChoosingForm):
    profile = ProfileField(*prefilter.ABILITIES, label="Model")
    variant = forms.ChoiceField(
        label="Prompt", choices=[(name, name) for name in VARIANTS], initial=DEFAULT_VARIANT
    )
    again = forms.BooleanField(label="Also rate again what has a rating", required=False)
    clear = forms.BooleanField(
        label="Let this model receive the collection’s unlabelled text", required=False
    )


class DuplicatesForm(ModelChoosingForm):
    threshold = threshold_field(duplicates.THRESHOLD)
    encoder = ProfileField(Ability.ENCODER, default=SENTENCE_ENCODER, label="Embedding model")


class ScenarioForm(ModelChoosingForm):
    profile = ProfileField(Ability.CHAT, label="Model")
    count = forms.IntegerField(
        label="Scenarios a term",
        min_value=1,
        max_value=scenarios.MOST_SCENARIOS,
        initial=scenarios.SCENARIOS_A_TERM,
    )
    terms = ListField(help_text="With commas between them. Leave it empty for every defined term.")
    seed = seed_field()


class PromptForm(forms.Form):
    template = forms.CharField(
        label="Wording",
        max_length=prompts.LONGEST,
        required=False,
        widget=forms.Textarea({"class": "tall"}),
        help_text="Leave it empty to go back to the built-in wording.",
    )
