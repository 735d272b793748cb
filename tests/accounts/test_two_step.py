import time

import pyotp
import pytest
from django.test import Client

from slangq.accounts import credentials, two_step
from slangq.accounts.models import AuditEntry, Authenticator
from tests.accounts.visiting import sign_in, who

SETTINGS, CODE = "/account/two-step/", "/sign-in/code/"


class Device:
    def __init__(self, client):
        self.app = pyotp.TOTP(client.get(SETTINGS).context["secret"])
        self.first_code = self.app.now()
        self.spares = client.post(SETTINGS, {"code": self.first_code}).context["spares"].split()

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
    assert two_step.period_of("287 082", "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ") == 1


def test_it_turns_on_only_with_a_right_code(pages, robin):
    assert "That code is wrong" in pages(robin).post(SETTINGS, {"code": "12345é"}).text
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
    client.post(SETTINGS, {"code": "guess"})
    assert two_step.is_on(robin)
    client.post(SETTINGS, {"code": device.spares[0]})
    assert not two_step.is_on(robin)
    Device(client)
    slangq("account", "two-step-off", "robin")
    assert not two_step.is_on(robin)
    assert AuditEntry.objects.filter(action="two-step.off").count() == 2
