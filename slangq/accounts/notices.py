import logging
from collections.abc import Iterable

from django.conf import settings
from django.core.mail import send_mass_mail
from django.db import transaction

from slangq.accounts.models import Notice, User

logger = logging.getLogger(__name__)


def notify(users: Iterable[User], text: str, path: str) -> None:
    """Tell people in the site, and by e-mail where the site sends it and they gave an address."""
    users = list(users)
    Notice.objects.bulk_create(Notice(user=user, text=text[:400], path=path) for user in users)
    # The subject is fixed: it shows on lock screens, and users' words stay out of headers.
    mails = [
        ("News from slangq", f"{text}\n\n{settings.SITE_URL}{path}\n", None, [user.email])
        for user in users
        if user.email
    ]

    def send() -> None:
        try:
            send_mass_mail(mails)
        except OSError:
            logger.exception("E-mail could not be sent; the notice is in the site")

    transaction.on_commit(send)
