"""A volunteer's pages."""

from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation.labelling import groups, outcomes, prolific, volunteers
from annotation.labelling.queue.participants import rounds_for
from annotation.labelling.rounds import progress
from annotation.labelling.wordings import as_html, current_wording, in_page_language
from annotation.models.labelling import Recruitment
from annotation.models.people import Annotator, VersionedText
from annotation.web import recruiting
from annotation.web.labelling.forms import JoinForm
from annotation.web.labelling.work import outboxes_of
from annotation.workflows import leaving
from slangq.accounts.invitations import CLOSED
from slangq.accounts.models import Collection, Role
from slangq.errors import InputError
from slangq.web.accounts.entry import admit
from slangq.web.downloads import own_data
from slangq.web.forms import errors_on, posted
from slangq.web.page_language import translate_page, translated
from slangq.web.throttle import throttled
from slangq.web.views import collection_view, signed_in


def known_volunteer(request: HttpRequest, collection: Collection, prolific_hash: str) -> Annotator | None:
    """An ID counts before whoever is signed in, as people may share a browser."""
    own = collection.annotators.filter(user=request.user.pk or 0, is_volunteer=True).first()
    if own and prolific_hash in ("", own.prolific_hash):
        return own
    return volunteers.from_prolific(collection, prolific_hash)


def resume(request: HttpRequest, volunteer: Annotator) -> HttpResponse:
    assert volunteer.user
    translate_page(request, volunteer.collection)
    own_page = reverse("volunteers:own", args=[volunteer.collection.slug])
    if volunteer.user == request.user:
        return redirect(own_page)
    if request.method != "POST":  # a messenger's link preview must not sign anyone in
        return render(request, "volunteers/return.html")
    return admit(request, volunteer.user, own_page)


@translated
@login_not_required
@throttled("volunteer", per_hour=200)
def join(request: HttpRequest, token: str) -> HttpResponse:
    call = get_object_or_404(
        Recruitment.objects.select_related("invitation", "round__collection"), invitation__token=token
    )
    collection = call.round.collection
    translate_page(request, collection)
    given_id = request.GET.get(prolific.PARAMETER)
    prolific_hash = "" if given_id is None else prolific.hash_of(collection, given_id)
    known = known_volunteer(request, collection, prolific_hash)
    if known and known.call == call:
        return resume(request, known)
    if not call.invitation.is_open:
        raise InputError(CLOSED)
    consent = current_wording(collection, VersionedText.Kind.CONSENT)
    form = posted(JoinForm, request, collection=collection, initial={"consent_version": consent.version})
    if form.is_valid():
        with errors_on(form):
            given = form.cleaned_data
            volunteer = volunteers.join(
                call,
                given["consent_version"],
                sees_sensitive=given["sees_sensitive"],
                self_description=form.chosen,
                is_open=given.get("is_open", False),
                returning=known,
                prolific_hash=prolific_hash,
            )
            assert volunteer.user
            work = reverse("labelling:work", args=[collection.slug, call.round_id])
            return redirect(work) if volunteer.user == request.user else admit(request, volunteer.user, work)
        form.data = request.POST.dict() | {"consent_version": consent.version, "consents": False}
    warning = current_wording(collection, VersionedText.Kind.WARNING)
    context = {
        "form": form,
        "call": call,
        "warning": as_html(in_page_language(warning)),
        "consent": as_html(in_page_language(consent)),
    }
    return render(request, "volunteers/join.html", context | {"known": known})


@translated
@login_not_required
@throttled("volunteer-return", per_hour=200)
def come_back(request: HttpRequest, token: str) -> HttpResponse:
    return resume(request, volunteers.returning_volunteer(token))


def volunteer_in(request: HttpRequest, collection: Collection) -> Annotator:
    return get_object_or_404(collection.annotators, user=signed_in(request), is_volunteer=True)


@translated
@collection_view(Role.VOLUNTEER)
def own(request: HttpRequest, collection: Collection) -> HttpResponse:
    volunteer, user = volunteer_in(request, collection), signed_in(request)
    done = progress.done_by(user, collection)
    context = {
        "volunteer": volunteer,
        "has_groups": groups.concerns(volunteer),
        "outboxes": outboxes_of(user, collection),
        "rows": [(round, done.get(round.pk, 0)) for round in rounds_for(user, collection)],
        "way_back": volunteers.way_back(volunteer)
        if volunteer.return_token and volunteers.is_only_a_volunteer(user)
        else None,
        "ending": outcomes.ending_for(volunteer),
        "keeps_account": leaving.has_other_uses(user, collection),
    }
    return render(request, "volunteers/own.html", context)


@collection_view(Role.VOLUNTEER)
def data(request: HttpRequest, collection: Collection) -> HttpResponse:
    return own_data(volunteers.data_of(volunteer_in(request, collection)))


@translated
@require_POST
@collection_view(Role.VOLUNTEER)
def leave(request: HttpRequest, collection: Collection) -> HttpResponse:
    keeps_account = leaving.has_other_uses(signed_in(request), collection)
    leaving.leave(volunteer_in(request, collection))
    logout(request)
    gone = (
        _("Your answers have been deleted.")
        if keeps_account
        else _("Your answers and your pseudonym have been deleted.")
    )
    messages.success(
        request, gone + " " + _("Any flag or “harmful” that you gave stays, with no name. Thank you.")
    )
    return redirect("public:index")


app_name = "volunteers"
urlpatterns = [
    path("volunteer/<str:token>/", join, name="join"),
    path("volunteer/back/<str:token>/", come_back, name="return"),
    path("c/<slug:collection>/volunteers/", recruiting.manage, name="manage"),
    path("c/<slug:collection>/volunteers/prolific/", recruiting.match_submissions, name="prolific"),
    path("c/<slug:collection>/volunteer/", own, name="own"),
    path("c/<slug:collection>/volunteer/data/", data, name="data"),
    path("c/<slug:collection>/volunteer/leave/", leave, name="leave"),
]
