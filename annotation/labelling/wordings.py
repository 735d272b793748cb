"""Guidelines, the content warning, consent and the data use agreement, in versions."""

from importlib.resources import files

from django.db import transaction
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext, gettext_noop
from markdown_it import MarkdownIt

from annotation.models.people import VersionedText
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection
from slangq.errors import InputError

# Raw HTML stays text, and an image would be fetched from a third party.
MARKDOWN = MarkdownIt("js-default").disable("image")
# Collections that began under 0.1.0 have these in their first consent text.
EARLIER_PARAGRAPHS = [
    gettext_noop(
        "**What we keep.** Your answers and comments, how long each took, and a pseudonym that we make up "
        "for you. We ask for no name or e-mail address and store no IP address."
    ),
    gettext_noop(
        "**Your choice.** You can stop at any time. Through your private link you can download your data, or "
        "leave and have it deleted. Copies of a release that others have already downloaded cannot be "
        "recalled."
    ),
]


def current_wording(collection: Collection, kind: str) -> VersionedText:
    """The newest version. The first is the one that slangq ships."""
    if found := collection.wordings.filter(kind=kind).first():
        return found
    text = (files("annotation.labelling") / "defaults" / f"{kind}.md").read_text(encoding="utf-8")
    return VersionedText.objects.get_or_create(
        collection=collection, kind=kind, version=1, defaults={"text": text}
    )[0]


def wording_numbered(collection: Collection, kind: str, version: int) -> VersionedText:
    newest = current_wording(collection, kind)
    if not 1 <= version <= newest.version:
        raise InputError(f"The {kind} have no version {version}; the newest is {newest.version}.")
    return collection.wordings.get(kind=kind, version=version)


@transaction.atomic
def reword(collection: Collection, kind: str, text: str) -> VersionedText:
    lock_collection(collection)
    current, text = current_wording(collection, kind), text.replace("\r\n", "\n").strip()
    if text == current.text.strip():
        return current
    newest = VersionedText.objects.create(
        collection=collection, kind=kind, version=current.version + 1, text=text
    )
    if kind == VersionedText.Kind.GUIDELINES:
        collection.rounds.filter(follows_guidelines=True).update(guidelines=newest)
    return newest


def in_page_language(wording: VersionedText) -> str:
    """The version that slangq ships is translated, a paragraph at a time. Curators' words are their own."""
    if wording.version > 1:
        return wording.text
    return "\n\n".join(map(gettext, paragraphs_of(wording.text))) + "\n"


def paragraphs_of(text: str) -> list[str]:
    return text.strip().split("\n\n")


def as_html(markdown: str) -> SafeString:
    return mark_safe(MARKDOWN.render(markdown))
