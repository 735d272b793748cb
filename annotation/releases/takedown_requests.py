"""Requests for a takedown: from the public, and from a takedown in another collection of the site."""

from collections.abc import Collection as Many

from django.db import transaction
from django.urls import reverse

from annotation.discovery.forgetting import collections_holding
from annotation.models.corpus import Sentence
from annotation.models.lexicon import Example
from annotation.models.releases import TakedownRequest
from annotation.releases import holds, quotations
from annotation.releases.prose import collections_defining_with
from annotation.rules import quoting
from annotation.rules.text import fingerprint
from slangq.accounts import audit
from slangq.accounts.models import Collection, User
from slangq.accounts.notices import notify
from slangq.accounts.roles import in_charge_of
from slangq.db.erasing import empty_write_ahead_log

FORWARDED = "It has been taken down from another collection on this site."


def ask_for_takedown(request: TakedownRequest) -> None:
    """Nothing is looked up, so that the form cannot be used to find out what the restricted part holds."""
    assert request.release
    request.collection = request.release.collection
    request.save()
    tell_curators(request.collection, f"Someone asks for a sentence to be taken down from {request.release}.")


def tell_curators(collection: Collection, news: str) -> None:
    notify(in_charge_of(collection), news, reverse("releases:takedowns", args=[collection.slug]))


@transaction.atomic
def close_request(request: TakedownRequest, *, by: User) -> None:
    audit.record(by, request.collection, "takedown-request.closed", f"request {request.pk}")
    request.delete()
    if request.fingerprint is not None:
        holds.reconsider([request.fingerprint])
    transaction.on_commit(empty_write_ahead_log)


def ask_other_collections(collection: Collection, text: str, clear_parts: Many[int]) -> None:
    """Only their own curators can delete their copies, which are held until they decide.

    Neither side learns which collection the other is.
    """
    key, others = quoting.search_key(text), Sentence.objects.exclude(collection=collection)
    sentences = quotations.sentences_holding(text, others)
    same_words = others.filter(search_key__contains=key) if key else []
    sentences += [each for each in same_words if quoting.repeats(each.search_key, key)]
    examples = quotations.examples_holding(text, Example.objects.exclude(source__collection=collection))
    copies = {(each.source.collection_id, each.fingerprint): each.text for each in examples}
    copies |= {(each.collection_id, each.fingerprint): each.text for each in sentences}
    holders = {
        *collections_holding(text, clear_parts, but=collection),
        *collections_defining_with(text, but=collection),
    }
    copies = {(other, fingerprint(text)): text for other in holders} | copies
    asked = set()
    for (other, mark), own_text in copies.items():
        _, is_new = TakedownRequest.objects.get_or_create(
            collection_id=other, fingerprint=mark, defaults={"quote": own_text, "reason": FORWARDED}
        )
        if is_new:
            asked.add(other)
    holds.reconsider({mark for _, mark in copies})
    for told in Collection.objects.filter(pk__in=asked):
        tell_curators(
            told,
            f"A sentence that {told} has too was taken down from another collection. "
            "It is held back from your releases until you decide.",
        )


def settle_requests(
    collection: Collection, texts: Many[str], item_ids: Many[str], granted: TakedownRequest | None
) -> None:
    """Delete the requests for sentences that have gone. One that asks for more loses only their words."""
    keys, marks = {quoting.search_key(text) for text in texts}, set(map(fingerprint, texts))
    for request in collection.takedown_requests.all():
        if request.fingerprint is not None:
            if request.fingerprint in marks:
                request.delete()
            continue
        asked = quoting.typed_key(request.quote)
        named = set(quotations.ITEM_ID.findall(request.quote.lower()))
        is_certain = request == granted or asked in keys - {""} or fingerprint(request.quote) in marks
        if is_certain or not named.isdisjoint(item_ids) or any(quoting.quotes(asked, key) for key in keys):
            left = [
                each.search_key
                for each in quotations.meant_by(request.quote, collection, collection.sentences.all())
            ]
            if is_certain:  # then a sentence that merely shares its words is not what it asked for
                left = [each for each in left if not any(quoting.quotes(each, key) for key in keys)]
                left = [each for each in left if not quoting.is_part_of(asked, each)]
            if not left:
                request.delete()
                continue
            if any(quoting.is_part_of(asked, each) for each in left):
                continue
        remove_quotations(request, keys)


def remove_quotations(request: TakedownRequest, keys: Many[str]) -> None:
    for key in filter(None, keys):
        request.quote = quoting.without_quotation(request.quote, key)
        request.reason = quoting.without_quotation(request.reason, key)
    request.save(update_fields=["quote", "reason"])
