"""The ways in: password, one-time link, sign-up and invitation."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, PasswordResetView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.http import url_has_allowed_host_and_scheme

from slangq.accounts import credentials, invitations
from slangq.accounts.forms import SignUpForm
from slangq.accounts.models import Invitation, User
from slangq.accounts.roles import TEAM
from slangq.errors import InputError
from slangq.web.forms import errors_on, posted
from slangq.web.throttle import throttled

sign_in = throttled("sign-in", per_hour=30, per_field="username")(
    LoginView.as_view(
        template_name="accounts/sign_in.html", extra_context={"can_reset": settings.SENDS_EMAIL}
    )
)

reset_password = throttled("reset", per_hour=10)(
    PasswordResetView.as_view(
        template_name="accounts/reset.html",
        email_template_name="accounts/reset_email.txt",
        extra_email_context={"site_url": settings.SITE_URL},
        success_url=reverse_lazy("accounts:reset-sent"),
    )
)


@login_not_required
@throttled("sign-up", per_hour=30)
def sign_up(request: HttpRequest) -> HttpResponse:
    form = posted(SignUpForm, request)
    if form.is_valid():
        login(request, form.save())
        target = request.GET.get("next", "")
        is_ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
        return redirect(target if is_ours else "home")
    return render(request, "accounts/sign_up.html", {"form": form, "heading": "Create an account"})


@login_not_required
def link(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening the link uses nothing up, as mail scanners and chat previews open links too."""
    link = credentials.open_link(secret)
    if link.user:
        if request.method != "POST":
            return render(request, "accounts/link.html", {"account": link.user})
        credentials.use_link(link)
        login(request, link.user)
        return redirect("home")
    form = posted(SignUpForm, request)
    if form.is_valid():
        administrator = form.save(commit=False)
        credentials.create_administrator(link, administrator)
        login(request, administrator)
        return redirect("home")
    return render(
        request, "accounts/sign_up.html", {"form": form, "heading": "Create the site administrator"}
    )


@login_not_required
@throttled("invitation", per_hour=60)
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = get_object_or_404(Invitation, token=token, role__in=TEAM)
    if not invitation.is_open:
        raise InputError(invitations.CLOSED)
    form = posted(SignUpForm, request)
    member = request.user if isinstance(request.user, User) else None
    if request.method == "POST" and (member or form.is_valid()):
        with errors_on(form), transaction.atomic():
            member = member or form.save()
            invitations.accept(invitation, member)
            login(request, member)
            messages.success(request, f"You have joined {invitation.collection} as {invitation.role}.")
            return redirect(invitation.collection)
    return render(request, "accounts/join.html", {"form": form, "invitation": invitation})
