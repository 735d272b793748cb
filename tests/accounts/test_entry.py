import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from slangq.accounts import credentials, invitations
from slangq.accounts.models import SignInLink, User
from slangq.accounts.roles import roles_in
from tests.accounts.visiting import PASSWORD, new_account, sign_in, who

pytestmark = pytest.mark.django_db
NEW_PASSWORD = {"new_password1": "something else entirely", "new_password2": "something else entirely"}


def test_a_phone_s_capital_letter_does_not_stop_a_sign_in(client, robin):
    sign_in(client, "Robin")
    assert who(client) == "robin"


def test_a_wrong_password_or_a_switched_off_account_stays_out(client, robin):
    sign_in(client, password="not it")
    User.objects.update(is_active=False)
    sign_in(client)
    assert who(client) == ""


def test_names_that_differ_only_in_case_each_reach_their_own_account(client):
    for name in ("Émile", "émile"):
        User.objects.create_user(name, password=PASSWORD)
    sign_in(client, "émile")
    assert who(client) == "émile"


def test_a_new_account_needs_no_address_and_holds_no_role(client, collection):
    client.post("/sign-up/", new_account("wren"))
    assert who(client) == "wren"
    assert client.get(collection.get_absolute_url()).status_code == 404
    assert client.get("/admin/", follow=True).status_code == 403


@pytest.mark.parametrize("username", ["ROBIN", credentials.COMMAND_LINE, ""])
def test_sign_up_refuses_a_name_that_is_taken_or_reserved(client, robin, username):
    assert "username" in client.post("/sign-up/", new_account(username)).context["form"].errors


@pytest.mark.parametrize("page", ["/sign-in/", "/sign-up/"])
@pytest.mark.parametrize(
    ("target", "reached"), [("/jobs/", "/jobs/"), ("//example.org/", "/"), ("https://example.org/", "/")]
)
def test_only_our_own_pages_follow_a_sign_in(client, robin, page, target, reached):
    data = new_account("robin" if page == "/sign-in/" else "wren") | {"password": PASSWORD}
    assert client.post(f"{page}?next={target}", data).url == reached


def test_the_first_link_creates_one_administrator(client):
    link = credentials.sign_in_link(None)
    assert client.get(link).status_code == 200  # a preview uses nothing up
    client.post(link, new_account("first"))
    second = Client().post(link, new_account("second"))
    assert second.status_code == 400
    assert list(User.objects.filter(is_superuser=True).values_list("username", flat=True)) == [who(client)]


def test_a_link_signs_in_once_and_is_not_stored(client, robin):
    link = credentials.sign_in_link(robin)
    assert SignInLink.objects.get().digest not in link
    client.get(link)
    assert who(client) == ""
    client.post(link)
    assert who(client) == "robin"
    assert "has been used" in Client().post(link).text


def test_a_link_ends_with_time_or_with_a_newer_one(client, robin):
    older, newer = credentials.sign_in_link(robin), credentials.sign_in_link(robin)
    assert client.post(older).status_code == 400
    SignInLink.objects.update(ends_at=timezone.now() - timedelta(seconds=1))
    assert client.post(newer).status_code == 400


def test_only_a_link_lets_a_password_be_replaced_without_the_old_one(client, robin):
    sign_in(client)
    assert "old_password" in client.post("/account/password/", NEW_PASSWORD).context["form"].errors
    client.post(credentials.sign_in_link(robin))
    client.post("/account/password/", NEW_PASSWORD)
    assert User.objects.get(pk=robin.pk).check_password(NEW_PASSWORD["new_password1"])
    assert "old_password" in client.get("/account/password/").context["form"].fields


def test_a_reset_link_comes_from_the_site_s_address_works_once_and_ends_sessions(
    client, pages, robin, mailoutbox, settings
):
    elsewhere = pages(robin)
    client.post("/reset/", {"email": robin.email}, headers={"host": "localhost"})
    link = re.search(rf"{settings.SITE_URL}\S+", mailoutbox[0].body).group()
    client.post(client.get(link).url, NEW_PASSWORD)
    sign_in(client, password=NEW_PASSWORD["new_password1"])
    assert (who(client), who(elsewhere)) == ("robin", "")
    assert "has been used" in Client().get(link).text


def test_a_reset_does_not_tell_who_has_an_account(client, robin, mailoutbox):
    known, unknown = (client.post("/reset/", {"email": email}) for email in (robin.email, "x@example.org"))
    assert known.url == unknown.url
    assert len(mailoutbox) == 1


def test_a_site_without_mail_says_so(client):
    assert "sends no e-mail" in client.get("/reset/").text


def test_an_invitation_gives_its_role_until_its_places_are_taken(client, pages, robin, curator, collection):
    invitation = invitations.invite(collection, "annotator", by=curator, places=2)
    client.post(invitation.url, new_account("wren"))
    pages(robin).post(invitation.url)
    late = Client().post(invitation.url, new_account("late"))
    assert roles_in(robin, collection) == roles_in(User.objects.get(username="wren"), collection)
    assert roles_in(robin, collection) == {"annotator"}
    assert "all its places are taken" in late.text
    assert not User.objects.filter(username="late").exists()


def test_guesses_at_one_password_are_throttled_from_anywhere_and_in_any_spelling(client, robin):
    for attempt in range(30):
        spelling = ["robin", "ROBIN", " ｒobin"][attempt % 3]
        assert sign_in(client, spelling, "guess", REMOTE_ADDR=f"192.0.2.{attempt}").status_code == 200
    assert sign_in(client).status_code == 429
    assert who(client) == ""
    assert sign_in(client, "someone-else").status_code == 200


@pytest.mark.parametrize(("page", "allowed"), [("/sign-up/", 60), ("/join/unknown/", 60), ("/reset/", 5)])
def test_open_forms_are_throttled(client, page, allowed):
    statuses = [client.post(page, {"email": "x@example.org"}).status_code for _ in range(allowed + 1)]
    assert statuses.index(429) == allowed
    assert client.get(page).status_code != 429
