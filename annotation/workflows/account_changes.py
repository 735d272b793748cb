"""Renaming and deleting an account, wherever its name has been copied."""

from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Concat, Substr
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotation.labelling import groups
from annotation.labelling.queue.annotators import free_name, set_care
from annotation.models.access import AccessDecision, AccessRequest
from annotation.models.labelling import Assignment, Verdict
from annotation.models.releases import Download, Removal
from annotation.workflows.leaving import leave
from slangq.accounts import administration, audit, mail, teams
from slangq.accounts.models import ApiToken, Authenticator, Notice, Role, SignInLink, User
from slangq.accounts.notices import languages_of, warn_owner
from slangq.accounts.roles import administrators
from slangq.errors import InputError
from slangq.jobs.models import ACTIVE, Job
from slangq.tiers import Tier

Status = AccessRequest.Status


@transaction.atomic
def rename(user: User, name: str, *, by: User) -> None:
    """The old name is kept nowhere, as it may be one that the person has left behind."""
    name = administration.checked_name(name, owner=user)
    if name != user.username:
        replace_name(user, name)
        audit.record(user if by == user else by, None, "account.renamed", user)
        warn_owner(user, gettext_noop("The user name of your account has been changed."))


def replace_name(user: User, new: str) -> None:
    old, user.username = user.username, new
    user.save(update_fields=["username"])
    audit.replace_name(old, new)
    for annotator in user.annotators.select_related("collection"):
        annotator.name = free_name(user, annotator.collection)
        annotator.save(update_fields=["name"])
    downloaded = Download.objects.filter(user=user).values("release__collection")
    for removal in Removal.objects.filter(collection__in=downloaded):
        if old in removal.downloaders:
            removal.downloaders = [new if name == old else name for name in removal.downloaders]
            removal.save(update_fields=["downloaders"])
    AccessDecision.objects.filter(by=old).update(by=new)
    paths = [curators_page(request) for request in user.access_requests.all()]
    about_them = Notice.objects.filter(path__in=paths, text__startswith=f"{old} ")
    about_them.update(text=Substr(Concat(Value(new), Substr("text", len(old) + 1)), 1, 400))


def binding_requests(user: User) -> QuerySet[AccessRequest]:
    """Those that were granted. A copy cannot be recalled, so the agreement that covers it has to stay."""
    granted = (Status.APPROVED, Status.REVOKED)
    decided = AccessDecision.objects.filter(request__applicant=user, status__in=granted)
    # slangq 0.1.0 kept only the last decision, so a download may be the only sign of a grant.
    downloads = Download.objects.filter(user=user, tier=Tier.RESTRICTED)
    return user.access_requests.filter(
        Q(granted_until__isnull=False)
        | Q(pk__in=decided.values("request"))
        | Q(release__in=downloads.values("release"))
    )


def consequences_of_deleting(user: User) -> dict[str, int]:
    labels = Assignment.objects.filter(annotator__user=user).exclude(newest=None)
    agreements = binding_requests(user).count()
    return {
        "roles_ended": user.memberships.count(),
        "tokens_deleted": user.api_tokens.count(),
        "volunteer_answers_deleted": labels.filter(annotator__is_volunteer=True).count(),
        "requests_deleted": user.access_requests.count() - agreements,
        "labels_kept": labels.filter(annotator__is_volunteer=False).count(),
        "verdicts_kept": Verdict.objects.filter(by=user).count(),
        "signed_agreements_kept": agreements,
    }


def obstacle_to_deleting(user: User) -> str | None:
    if list(administrators()) == [user]:
        return administration.NEEDS_ADMINISTRATOR
    curated = (each.collection for each in user.memberships.filter(role=Role.CURATOR))
    if alone := [collection.name for collection in curated if teams.is_only_curator(user, collection)]:
        return _(
            "%(name)s is the only curator of %(collections)s. "
            "First make someone else a curator, or delete the collection."
        ) % {"name": user, "collections": ", ".join(alone)}
    if Job.objects.filter(created_by=user, status__in=ACTIVE).exists():
        return _("%(name)s has a job running. Wait for it, or cancel it.") % {"name": user}
    return None


@transaction.atomic
def delete_account(user: User, *, by: User) -> None:
    """What the person decided or labelled as an expert stays, under a row that holds nothing of them."""
    if obstacle := obstacle_to_deleting(user):
        raise InputError(obstacle)
    if address := user.email:
        news = gettext_noop("Your account has been deleted, and this address with it.")
        mail.send_on_commit([address], languages_of(user), news)
    user.email = ""  # or each step below would be mailed as well
    account = User.objects.filter(pk=user.pk)
    replace_name(user, f"deleted account {user.pk}")
    by = user if by == user else by  # so that the log has the new name
    audit.record(by, None, "account.deleted", user)
    for volunteer in user.annotators.filter(is_volunteer=True):
        leave(volunteer)
    if not account.exists():  # one that only volunteered goes with its last leaving
        return
    for expert in user.annotators.all():
        set_care(expert, terms=[], avoided_tags=[], blurs=False, sees_sensitive=False)
        groups.forget(expert)
    for membership in user.memberships.all():
        teams.remove_role(membership, by=by)
    administration.set_administrator(user, False, by=by)
    end_requests(user, by=by)
    for model in (Authenticator, ApiToken, SignInLink, Notice):
        model.objects.filter(user=user).delete()
    account.update(is_active=False, password="!", email="", last_login=None, date_joined=timezone.now())


def end_requests(user: User, *, by: User) -> None:
    kept = list(binding_requests(user))
    for request in kept:
        request.status, request.granted_until = Status.REVOKED, None
        request.save(update_fields=["status", "granted_until"])
        request.decisions.create(
            application=request.application,
            status=Status.REVOKED,
            note="The account was deleted.",
            by=by.username,
            at=timezone.now(),
        )
    for request in user.access_requests.exclude(pk__in=[each.pk for each in kept]):
        for application in request.applications.exclude(ethics_document=""):
            transaction.on_commit(partial(application.ethics_document.delete, save=False))
        Notice.objects.filter(path=curators_page(request)).delete()
        request.delete()


def curators_page(request: AccessRequest) -> str:
    return reverse("access:request", args=[request.release.collection.slug, request.pk])
