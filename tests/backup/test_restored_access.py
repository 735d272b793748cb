"""A restore gives nobody back what had been taken from them. Here a rollback stands for the restore."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from annotation.models.access import AccessRequest
from annotation.workflows.restored_access import end_access_again, note_access
from slangq.accounts import audit
from slangq.accounts.credentials import issue_token
from slangq.accounts.models import ApiToken, AuditEntry, Authenticator, Invitation, Membership, User
from slangq.inference.models import Clearance
from tests import factories

NEXT_YEAR = timezone.now() + timedelta(days=365)


def turn_on_codes(user):
    Authenticator.objects.create(user=user, secret="SECRET", last_period=1, spare_digests=["digest"])


@pytest.fixture(autouse=True)
def _site(collection, curator, annotator, researcher, administrator):
    factories.access_request(factories.release(collection), researcher, NEXT_YEAR.date())
    issue_token(researcher, "laptop")
    turn_on_codes(researcher)
    collection.invitations.create(role="curator", ends_at=NEXT_YEAR)
    collection.clearances.create(profile=factories.profile(), tier="internal")
    audit.record(curator, collection, "role.granted", annotator)


def standing():
    return [
        list(User.objects.people().order_by("pk").values_list("is_active", "is_superuser", "password")),
        list(User.objects.people().order_by("pk").values_list("email")),
        list(Authenticator.objects.order_by("user").values_list("user", "secret", "spare_digests")),
        list(Membership.objects.order_by("pk").values_list("user", "role")),
        list(AccessRequest.objects.in_force().values_list("granted_until")),
        [ApiToken.objects.count(), Invitation.objects.open().count(), Clearance.objects.count()],
    ]


def restored_after(change):
    """Returns how things stood after the change."""
    with transaction.atomic():
        change()
        noted, stood = note_access(), standing()
        transaction.set_rollback(True)
    end_access_again(noted)
    assert end_access_again(noted) == 0
    return stood


CHANGES = {
    "role": lambda: Membership.objects.filter(role="annotator").delete(),
    "grant": lambda: AccessRequest.objects.update(granted_until=None),
    "shorter grant": lambda: AccessRequest.objects.update(granted_until=timezone.localdate()),
    "account": lambda: User.objects.filter(memberships__role="annotator").update(is_active=False),
    "administrator": lambda: User.objects.update(is_superuser=False),
    "password": lambda: User.objects.update(password="another hash"),
    "address": lambda: User.objects.update(email="new@example.org"),
    "two-step on": lambda: turn_on_codes(User.objects.get(memberships__role="annotator")),
    "two-step off": lambda: Authenticator.objects.all().delete(),
    "spare code": lambda: Authenticator.objects.update(spare_digests=[]),
    "token": lambda: ApiToken.objects.all().delete(),
    "invitation": lambda: Invitation.objects.update(ends_at=timezone.now()),
    "clearance": lambda: Clearance.objects.all().delete(),
}


@pytest.mark.parametrize("name", CHANGES)
def test_what_had_ended_stays_ended(name):
    before = standing()
    assert restored_after(CHANGES[name]) == standing() != before


def test_a_collection_that_was_deleted_comes_back_with_its_team(collection):
    before = standing()
    noted = note_access()
    noted["holders"], noted["rights"] = (
        noted["holders"][:-1],
        [each for each in noted["rights"] if noted["holders"][-1] not in each],
    )
    assert (end_access_again(noted), standing()) == (0, before)


def test_a_backup_that_is_newer_than_the_site_keeps_what_it_gave(collection, curator):
    noted = note_access()
    factories.member(collection, "researcher", "later")
    Membership.objects.create(user=curator, collection=collection, role="researcher")
    AuditEntry.objects.create(actor="curator", action="role.granted", subject="curator")
    assert end_access_again(noted) == 0


@pytest.mark.sqlite
def test_a_real_restore_gives_no_role_back(site, tmp_path):
    site.skip_migrating().run("collection", "create", "queer")
    site.run("account", "create", "left")
    site.run("account", "grant", "left", "researcher", "--collection", "queer")
    site.run("backup", tmp_path / "old.zip")
    site.run("account", "revoke", "left", "researcher", "--collection", "queer")
    assert site.run("restore", tmp_path / "old.zip", "--overwrite", "--json")["access_ended_again"] == 1
    assert site.rows(f"SELECT id FROM {Membership._meta.db_table} WHERE role = 'researcher'") == []
