"""Optional two-step sign-in: codes from an authenticator app (RFC 6238), and spare ones on paper."""

import secrets
import time
import unicodedata

import pyotp
from django.db import transaction
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy, gettext_noop

from slangq.accounts import audit
from slangq.accounts.credentials import digest
from slangq.accounts.models import Authenticator, User
from slangq.accounts.notices import warn_owner
from slangq.errors import InputError

SPARE_CODES = 8
WRONG_CODE = gettext_lazy(
    "That code is wrong or has been used. Wait for the next one, and check your device’s clock."
)


def is_on(user: User) -> bool:
    return Authenticator.objects.filter(user=user).exists()


def new_secret() -> str:
    return pyotp.random_base32()


def set_up_address(user: User, secret: str) -> str:
    return pyotp.TOTP(secret).provisioning_uri(user.username, issuer_name="slangq")


def bare(code: str) -> str:
    """An Arabic or a Hindi keyboard may type its own digits."""
    return "".join(str(unicodedata.decimal(each, each)) for each in code if each.isalnum()).lower()


def period_of(code: str, secret: str) -> int:
    """The 30-second period whose code this is, or 0. Clocks may differ by one period."""
    generator = pyotp.TOTP(secret)
    now = int(time.time()) // generator.interval
    near = (now + 1, now, now - 1)
    return next((each for each in near if constant_time_compare(generator.generate_otp(each), bare(code))), 0)


@transaction.atomic
def turn_on(user: User, secret: str, code: str) -> list[str]:
    """The code shows that the app is set up. Returns the spare codes, which are stored only as digests."""
    if not (period := period_of(code, secret)):
        raise InputError(WRONG_CODE)
    spares = ["-".join(secrets.token_hex(2) for _ in range(4)) for _ in range(SPARE_CODES)]
    digests = [digest(bare(spare)) for spare in spares]
    Authenticator.objects.create(user=user, secret=secret, last_period=period, spare_digests=digests)
    audit.record(user, None, "two-step.on", user.username)
    warn_owner(user, gettext_noop("Two-step sign-in has been turned on for your account."))
    return spares


@transaction.atomic
def turn_off(user: User, *, by: User) -> None:
    deleted, _ = Authenticator.objects.filter(user=user).delete()
    if deleted:
        audit.record(by, None, "two-step.off", user.username)
        warn_owner(user, gettext_noop("Two-step sign-in has been turned off for your account."))


@transaction.atomic
def use_code(user: User, code: str) -> None:
    """Each code works once, so one that was read over a shoulder is worth nothing."""
    authenticator = Authenticator.objects.select_for_update().get(user=user)
    if (period := period_of(code, authenticator.secret)) > authenticator.last_period:
        authenticator.last_period = period
    elif (spare := digest(bare(code))) in authenticator.spare_digests:
        authenticator.spare_digests.remove(spare)
    else:
        raise InputError(WRONG_CODE)
    authenticator.save()
