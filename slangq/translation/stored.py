"""Text that is stored in English, and translated when it is shown or sent."""

import re
from collections.abc import Mapping

from django.utils.translation import gettext

NUMBER = re.compile(r"\d+(?:,\d{3})*")
PLACES = ("first", "second")


def translate_stored(message: str, details: Mapping[str, str] | None = None) -> str:
    """With no `details` for placeholders, a sentence at a time. One that is no message stays as it is."""
    if details:
        return gettext(message) % details
    return " ".join(map(translate_sentence, re.split(r"(?<=\.) ", message)))


def translate_sentence(sentence: str) -> str:
    """The message for "Added sense 2" is "Added sense %(first)s"."""
    numbers = NUMBER.findall(sentence)
    if not 0 < len(numbers) <= len(PLACES) or "%" in sentence:
        return gettext(sentence)
    places = iter(PLACES)
    message = NUMBER.sub(lambda _: f"%({next(places)})s", sentence)
    return gettext(message) % dict(zip(PLACES, numbers, strict=False))
