"""A person's own account."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from slangq.accounts.credentials import issue_token
from slangq.accounts.forms import EmailForm, TokenForm
from slangq.web.forms import posted
from slangq.web.views import paginate, signed_in


def account(request: HttpRequest) -> HttpResponse:
    form = posted(EmailForm, request, instance=signed_in(request))
    if form.is_valid():
        form.save()
        messages.success(request, "Saved.")
        return redirect("accounts:account")
    return render(request, "accounts/account.html", {"form": form})


def password(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = posted(PasswordChangeForm if user.has_usable_password() else SetPasswordForm, request, user=user)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("accounts:account")
    return render(request, "accounts/password.html", {"form": form})


def tokens(request: HttpRequest) -> HttpResponse:
    user, form, secret = signed_in(request), posted(TokenForm, request), None
    if form.is_valid():
        _, secret = issue_token(user, form.cleaned_data["name"])
        form = TokenForm()
    return render(
        request, "accounts/tokens.html", {"form": form, "secret": secret, "tokens": user.api_tokens.all()}
    )


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(signed_in(request).api_tokens, pk=pk).delete()
    messages.success(request, "The token no longer works.")
    return redirect("accounts:tokens")


def notices(request: HttpRequest) -> HttpResponse:
    page = paginate(request, signed_in(request).notices.all())
    unread = [notice.pk for notice in page if not notice.is_read]
    signed_in(request).notices.filter(pk__in=unread).update(is_read=True)
    return render(request, "accounts/notices.html", {"page": page})
