"""Sending e-mail. Nothing depends on it arriving: what it says is also in the site."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress

from django.core.mail import EmailMessage, mailers
from django.db import transaction
from django.utils.translation import gettext, gettext_noop

from slangq.db.turns import outside_turn
from slangq.languages.language import Language
from slangq.translation.catalogues import speaking
from slangq.translation.stored import translate_stored

logger = logging.getLogger(__name__)

# The subject is fixed: it shows on lock screens, and users' words stay out of headers.
SUBJECT = gettext_noop("News from slangq")


def send_on_commit(
    addresses: Iterable[str],
    languages: Iterable[Language],
    message: str,
    details: Mapping[str, str] | None = None,
    link: str = "",
) -> None:
    """The subject and the body are in each language that has a translation of `message`, then in English."""
    english = message % details if details else message
    subjects = {}  # by paragraph
    for language in languages:
        with speaking(language):
            if (paragraph := translate_stored(message, details)) != english:
                subjects[paragraph] = gettext(SUBJECT)
    subjects[english] = SUBJECT
    subject = " / ".join(dict.fromkeys(subjects.values()))
    body = "\n\n".join(filter(None, [*subjects, link])) + "\n"
    transaction.on_commit(lambda: outside_turn(lambda: send(addresses, subject, body)))


def send(addresses: Iterable[str], subject: str, body: str) -> None:
    """A message to each address. One that is refused does not stop the others."""
    connection = mailers.default
    for address in addresses:
        try:
            connection.open()
        except OSError:
            # Trying for each address in turn would keep the request waiting for as many timeouts.
            logger.exception("The mail server could not be used, so no e-mail was sent. Check EMAIL_URL")
            return
        try:
            connection.send_messages([EmailMessage(subject, body, to=[address])])
        except OSError, ValueError:
            logger.exception("An e-mail was refused")
            with suppress(OSError):
                connection.close()  # the server may have hung up, so the next message connects anew
    with suppress(OSError):
        connection.close()
