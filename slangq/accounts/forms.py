from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from slangq.accounts.models import ApiToken, Role, User
from slangq.accounts.roles import TEAM

EMAIL_HELP = "Only for password resets and news about your requests."


class SignUpForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]
        labels = {"username": "User name"}
        help_texts = {"username": "A pseudonym is fine. Letters, digits and . + - _", "email": EMAIL_HELP}


class EmailForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = ["email"]
        help_texts = {"email": EMAIL_HELP}


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=30,
        help_text="The six digits that your authenticator app shows.",
        widget=forms.TextInput({"autocomplete": "one-time-code", "autocapitalize": "none"}),
    )


class CodeOrSpareForm(CodeForm):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.fields["code"].help_text += " A spare code works too."
        self.fields["code"].widget.attrs["autofocus"] = True


class TokenForm(forms.ModelForm[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["name"]


class MemberForm(forms.Form):
    role = forms.ChoiceField(choices=[(role, role.label) for role in TEAM], initial=Role.ANNOTATOR)
    username = forms.CharField(
        label="User name",
        required=False,
        max_length=150,
        help_text="Leave it empty to get an invitation link for someone who has no account yet.",
    )
