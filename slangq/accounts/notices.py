from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext_noop

from slangq.accounts import mail
from slangq.accounts.models import Collection, Notice, Role, User
from slangq.languages.language import Language


def notify(
    users: Iterable[User],
    message: str,
    path: str,
    *,
    about: Collection | None = None,
    details: Mapping[str, str] | None = None,
    also_to: str = "",
) -> None:
    """Tell people in the site, and by e-mail where the site sends it and they gave an address.

    `details` fill the message's placeholders. A person's choice of language is only in their browser, so
    e-mail is in the language of the collection that it is `about`, and in English.
    An account that is switched off hears nothing. `also_to` is an address that no account has any more.
    """
    users = [user for user in users if user.is_active]
    text = message % details if details else message
    translatable = {"message": message, "details": details} if details else {}
    Notice.objects.bulk_create(
        Notice(user=user, text=text[:400], path=path, **translatable) for user in users
    )
    readers = defaultdict[tuple[Language, ...], dict[str, None]](dict)
    for user in users:
        for address in filter(None, [also_to, user.email]):
            readers[(about.sentences_in,) if about else languages_of(user)][address] = None
    for languages, addresses in readers.items():
        mail.send_on_commit(addresses, languages, message, details, link=settings.SITE_URL + path)


def languages_of(user: User) -> tuple[Language, ...]:
    """Of the collections in which they label."""
    roles = user.memberships.filter(role__in=[Role.ANNOTATOR, Role.VOLUNTEER]).select_related("collection")
    return tuple(each.collection.sentences_in for each in roles)


def warn_owner(user: User, what_happened: str, *, also_to: str = "") -> None:
    """Of a change to the ways into their account.

    The request's language plays no part, or whoever made the change could choose one to hide it in.
    """
    text = (
        what_happened + " " + gettext_noop("If you did not expect this, tell the site administrator at once.")
    )
    notify([user], text, reverse("accounts:account"), also_to=also_to)
