import time

import pyotp
import pytest
from django.test import Client

from annotation.labelling.volunteers import way_back
from slangq.accounts import credentials, two_step
from slangq.accounts.models import AuditEntry, Authenticator
from tests import factories
from tests.accounts.visiting import PASSWORD, sign_in, who

SETTINGS, CODE = "/account/two-step/", "/sign-in/code/"
CONFIRMED = {"password": PASSWORD}


class Device:
    def __init__(self, client):
        self.app = pyotp.TOTP(client.get(SETTINGS).context["secret"])
        self.first_code = self.app.now()
        self.spares = client.post(SETTINGS, CONFIRMED | {"code": self.first_code}).context["spares"].split()

    def next_code(self):
        return self.app.at(time.time() + 30)


@pytest.fixture
def device(pages, robin):
    return Device(pages(robin))


def signs_in_with(code):
    client = Client()
    sign_in(client)
    client.post(CODE, {"code": code})
    return who(client) == "robin"


def test_codes_are_those_of_rfc_6238(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 59)
    for code in ("287 082", "٢٨٧٠٨٢", "२८७०८२"):
        assert two_step.period_of(code, "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ") == 1


def test_it_turns_on_only_with_a_right_code(pages, robin):
    assert "That code is wrong" in pages(robin).post(SETTINGS, CONFIRMED | {"code": "12345é"}).text
    assert not two_step.is_on(robin)


def test_a_password_alone_is_not_enough(client, device):
    assert sign_in(client, url="/sign-in/?next=/jobs/").url == CODE
    assert who(client) == ""
    assert client.post(CODE, {"code": device.next_code()}).url == "/jobs/"
    assert who(client) == "robin"


def test_nor_is_a_link_or_a_code_alone(client, robin, device):
    assert client.post(CODE, {"code": device.next_code()}).url == "/sign-in/"
    assert client.post(credentials.sign_in_link(robin)).url == CODE
    assert who(client) == ""


def test_each_code_and_each_spare_works_once(device):
    code, spare = device.next_code(), device.spares[0]
    attempts = [device.first_code, code, code, spare.upper(), spare]
    assert [signs_in_with(each) for each in attempts] == [False, True, False, True, False]
    assert two_step.bare(device.spares[1]) not in str(Authenticator.objects.values().get())


def test_guesses_are_throttled(device):
    assert not any(signs_in_with("guess") for _ in range(10))
    assert not signs_in_with(device.next_code())


def test_turning_it_off_takes_a_code_or_the_administrator(pages, robin, device, slangq):
    client = pages(robin)
    client.post(SETTINGS, CONFIRMED | {"code": "guess"})
    assert two_step.is_on(robin)
    client.post(SETTINGS, CONFIRMED | {"code": device.spares[0]})
    assert not two_step.is_on(robin)
    Device(client)
    slangq("account", "two-step-off", "robin")
    assert not two_step.is_on(robin)
    assert AuditEntry.objects.filter(action="two-step.off").count() == 2


def test_both_changes_take_the_password_and_tell_the_owner(pages, robin, device):
    client = pages(robin)
    client.post(SETTINGS, {"code": device.spares[0], "password": "guess"})
    assert two_step.is_on(robin)
    client.post(SETTINGS, CONFIRMED | {"code": device.spares[0]})
    code = pyotp.TOTP(client.get(SETTINGS).context["secret"]).now()
    client.post(SETTINGS, {"code": code, "password": "guess"})
    assert not two_step.is_on(robin)
    off, on = robin.notices.values_list("text", flat=True)
    assert ("turned on" in on, "turned off" in off) == (True, True)


def test_guesses_at_the_password_from_an_open_session_are_throttled(pages, robin):
    client = pages(robin)
    for _ in range(30):
        client.post("/account/e-mail/", {"password": "guess"})
    assert "too many attempts" in client.post("/account/e-mail/", CONFIRMED).text


def test_an_account_with_no_password_chooses_one_first(pages, annotator):
    assert {pages(annotator).post(url).url for url in (SETTINGS, "/account/e-mail/")} == {
        "/account/password/"
    }


def test_a_volunteer_s_private_link_asks_for_the_code_too(client, collection):
    """slangq 0.1.0 let an account with no password turn two-step on."""
    user, app = factories.member(collection, "volunteer"), pyotp.TOTP(two_step.new_secret())
    volunteer = collection.annotators.create(user=user, name="v", is_volunteer=True, return_token="private")
    two_step.turn_on(user, app.secret, app.now())
    assert client.post(way_back(volunteer)).url == CODE
    assert who(client) == ""
    assert client.post(CODE, {"code": app.at(time.time() + 30)}).url == "/c/queer/volunteer/"
