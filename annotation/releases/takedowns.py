"""Deleting a sentence, or a volunteer's votes, from every version at once."""

from collections.abc import Collection as Many
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from django.db import transaction
from pydantic import Field

from annotation.discovery import forgetting
from annotation.labelling.consensus.decisions import concerns, marked_harmful
from annotation.models.corpus import Sentence
from annotation.models.lexicon import Example
from annotation.models.people import Annotator
from annotation.models.releases import Release, ReleaseItem, Removal, TakedownRequest
from annotation.releases import ledger, prose, quotations, surroundings
from annotation.releases.freezing import revise
from annotation.releases.pseudonyms import single_use
from annotation.releases.removals import forget, record_removal
from annotation.releases.takedown_requests import ask_other_collections, settle_requests
from annotation.releases.waiting_files import FileSearch
from annotation.rules.gate import Concern, Policy
from annotation.rules.text import fingerprint
from annotation.visibility import log_shown
from slangq.accounts import audit
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.jobs.tidying import tidy_after_takedown
from slangq.operations.options import Options, Positional


class Traces(NamedTuple):
    """All that holds a sentence whole, and so goes with it."""

    sentences: list[Sentence]
    examples: list[Example]

    def texts(self) -> set[str]:
        return {each.text for each in self.sentences} | {each.text for each in self.examples}


def traces_of(collection: Collection, texts: Many[str]) -> Traces:
    lexicon = Example.objects.filter(source__collection=collection)
    examples = {each.pk: each for text in texts for each in quotations.examples_holding(text, lexicon)}
    sentences = [
        each for text in texts for each in quotations.sentences_holding(text, collection.sentences.all())
    ]
    mined = collection.sentences.filter(fingerprint__in={each.fingerprint for each in examples.values()})
    return Traces(list({each.pk: each for each in [*sentences, *mined]}.values()), list(examples.values()))


def take_down(sentence: Sentence, *, by: User) -> Removal:
    return take_down_texts(sentence.collection, [sentence.text], by=by)


def take_down_texts(
    collection: Collection, texts: Sequence[str], *, by: User, granted: TakedownRequest | None = None
) -> Removal:
    """Delete the sentences, whatever holds them, and their labels. Fingerprints stay, to keep them out."""
    kept_text, quoted_in = search_kept_text(collection, texts), prose.find(collection, texts)
    return delete_texts(collection, texts, kept_text, quoted_in, by, granted)


def search_kept_text(collection: Collection, texts: Many[str]) -> forgetting.Search:
    """Discovery may have kept gigabytes, which are read before anything is locked."""
    return forgetting.search({*texts, *traces_of(collection, texts).texts()})


@transaction.atomic
def delete_texts(
    collection: Collection,
    texts: Sequence[str],
    kept_text: forgetting.Search,
    quoted_in: prose.Quotations,
    by: User,
    granted: TakedownRequest | None,
) -> Removal:
    lock_collection(collection)
    traces = traces_of(collection, texts)
    ids = [each.pk for each in traces.sentences]
    every_text = {*texts, *traces.texts()}
    clear_parts = kept_text.parts_clear_of(every_text)
    fingerprints = set(map(fingerprint, every_text))
    items = ReleaseItem.objects.filter(sentence__in=ids)
    item_ids = set(items.values_list("key", flat=True))
    releases = list(Release.objects.filter(pk__in=items.values("release")).order_by("pk"))

    keep_out(collection, fingerprints)
    forget(ids, fingerprints)
    removal = record_removal(collection, items, Removal.Cause.TAKEDOWN)
    Sentence.objects.filter(pk__in=ids).delete()
    Example.objects.filter(pk__in=[each.pk for each in traces.examples]).delete()
    forgetting.forget(collection, forgetting.quoting(every_text), clear_parts)
    quoting_it = surroundings.clear_texts(collection, {*texts, *(each.text for each in traces.sentences)})
    releases = sorted({*releases, *quoting_it, *prose.cut_out(quoted_in, texts)}, key=lambda each: each.pk)
    settle_requests(collection, every_text, item_ids, granted)
    for release in releases:
        revise(release)
    for text in texts:
        ask_other_collections(collection, text, clear_parts)
    versions = ", ".join(f"v{release.version}" for release in releases)
    audit.record(by, collection, audit.TAKEDOWN, f"removal {removal.pk}", versions)
    transaction.on_commit(ledger.bring_up_to_date)
    transaction.on_commit(lambda: tidy_after_takedown(FileSearch(texts).may_be_in))
    return removal


def keep_out(collection: Collection, fingerprints: set[int]) -> None:
    gravest, marked = concerns(collection, fingerprints, Policy.CAUTIOUS), marked_harmful(fingerprints)
    for each in fingerprints:
        was_harmful = gravest.get(each, Concern.NONE) >= Concern.HARMFUL or each in marked
        collection.withdrawals.get_or_create(fingerprint=each, defaults={"was_harmful": was_harmful})


class TakedownOptions(Options):
    quote: Annotated[str, Positional()] = Field(
        min_length=1, max_length=20_000, description="An item’s id, or the sentence in full."
    )
    near_copies: bool = Field(False, description="Take its near copies down too, instead of listing them.")
    request: int | None = Field(None, ge=1, lt=2**63, description="The id of the request that this grants.")


def take_down_quoted(
    collection: Collection, options: TakedownOptions, *, by: User
) -> tuple[Removal, list[str]]:
    """Also returns the near copies that are left."""
    granted = collection.takedown_requests.filter(pk=options.request or 0).first()
    if options.request and not granted:
        raise InputError(f"{collection} has no waiting request {options.request}.")
    text = quotations.the_one_meant(by, collection, options.quote)
    near = [each.sentence for each in quotations.near_copies(text, collection.sentences.all())]
    texts = [text, *(each.text for each in near if options.near_copies)]
    removal = take_down_texts(collection, texts, by=by, granted=granted)
    left = collection.sentences.in_bulk([each.pk for each in near])
    log_shown(by, left, "takedown")
    return removal, [each.text for each in near if each.pk in left]


def erase_votes(annotator: Annotator) -> None:
    """The labels that the votes led to stay as they were frozen."""
    voted_on = annotator.assignments.exclude(newest=None).values("item__usage__sentence")
    for release in annotator.collection.releases.select_for_update(no_key=True):
        if not (pseudonym := release.pseudonyms.pop(str(annotator.pk), None)):
            continue
        release.save(update_fields=["pseudonyms"])
        items = []
        for item in release.items.filter(sentence__in=voted_on):
            names = (pseudonym, single_use(pseudonym, item.key))
            if (kept := [vote for vote in item.votes if vote["annotator"] not in names]) != item.votes:
                item.votes = kept
                items.append(item)
        if ReleaseItem.objects.bulk_update(items, ["votes"], batch_size=200):
            revise(release)
