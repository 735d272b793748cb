"""The pages of an account that reach into every stage: its name, its data and its deletion."""

from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from annotation.workflows import account_changes
from annotation.workflows.personal_data import personal_data
from slangq.accounts.models import User
from slangq.web.accounts.forms import ConfirmedForm, NameForm
from slangq.web.downloads import own_data
from slangq.web.forms import errors_on, posted
from slangq.web.page_language import translated
from slangq.web.views import administrator_view, signed_in


class DeletionForm(ConfirmedForm):
    is_sure = forms.BooleanField(label=_("I understand that this cannot be undone"))


@translated
def rename(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = posted(NameForm, request, user=user, initial={"username": user.username})
    if form.is_valid():
        with errors_on(form):
            account_changes.rename(user, form.cleaned_data["username"], by=user)
            messages.success(request, _("You are now %(name)s.") % {"name": user})
            return redirect("accounts:account")
    return render(request, "accounts/name.html", {"form": form})


def data(request: HttpRequest) -> HttpResponse:
    return own_data(personal_data(signed_in(request)))


@translated
def delete_own(request: HttpRequest) -> HttpResponse:
    return deletion(request, signed_in(request))


@administrator_view
def delete_other(request: HttpRequest, pk: int) -> HttpResponse:
    return deletion(request, get_object_or_404(User.objects.people(), pk=pk))


def deletion(request: HttpRequest, account: User) -> HttpResponse:
    by = signed_in(request)
    is_own, form = account == by, posted(DeletionForm, request, user=by)
    if form.is_valid():
        with errors_on(form):
            account_changes.delete_account(account, by=by)
            if is_own:
                logout(request)
            messages.success(request, gettext("The account has been deleted."))
            return redirect("home" if is_own else "accounts:admin")
    context = {
        "form": form,
        "account": account,
        "counts": account_changes.consequences_of_deleting(account),
        "obstacle": account_changes.obstacle_to_deleting(account),
    }
    return render(request, "accounts/delete.html", context)


urlpatterns = [
    path("account/name/", rename, name="account-name"),
    path("account/data/", data, name="account-data"),
    path("account/delete/", delete_own, name="account-delete"),
    path("admin/<int:pk>/delete/", delete_other, name="admin-account-delete"),
]
