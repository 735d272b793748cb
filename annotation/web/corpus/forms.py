from typing import Any

from django import forms

from annotation.assistance import prompts


class FilesField(forms.FileField):
    class Input(forms.FileInput):
        allow_multiple_selected = True

    widget = Input

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        if not data and self.required:
            raise forms.ValidationError(self.error_messages["required"], code="required")
        return [forms.FileField.clean(self, each) for each in data]


class CorpusUploadForm(forms.Form):
    uploads = FilesField(
        label="Files",
        allow_empty_file=True,
        help_text="Plain text, a table, Parquet, subtitles, transcripts, or posts from Reddit, Bluesky, "
        "Mastodon, X, Discord or YouTube. Choose as many as you like. "
        "They may be packed as .zip, .gz, .bz2, .xz or .zst.",
    )


class PromptForm(forms.Form):
    template = forms.CharField(
        label="Wording",
        max_length=prompts.LONGEST,
        required=False,
        widget=forms.Textarea({"class": "tall"}),
        help_text="Leave it empty to go back to the built-in wording.",
    )
