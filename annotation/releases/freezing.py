"""Writing a release, whether it was built here or adopted, and its content hash."""

import hashlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import orjson
from django.db.models import F, Max

from annotation.models.corpus import Usage
from annotation.models.releases import Release, ReleasedSense, ReleaseItem
from annotation.models.sources import Source
from annotation.releases import kept_downloads
from annotation.rules.consensus import YES
from annotation.rules.excising import without_fingerprinted
from annotation.rules.quoting import cells_without
from annotation.rules.splits import assign_splits
from annotation.rules.text import digest
from slangq.accounts.models import Collection
from slangq.db.bulk import as_json, batched, insert_rows, json_text, widen_cache
from slangq.tiers import Tier

SENSE_CONTENT = (
    "variety",
    "term",
    "is_ordinary",
    "number",
    "variants",
    "definition",
    "alternatives",
    "tags",
    "synonyms",
)
ITEM_CONTENT = ("key", "split", "harm", "in_group", "source", "is_synthetic")


class UsageFacts(NamedTuple):
    """What a release needs to know of a usage, besides its labels."""

    key: str
    sentence: int
    fingerprint: int
    term: str
    spans: str  # JSON
    source_id: int
    source: str
    is_synthetic: bool


class GatedUsage(NamedTuple):
    facts: UsageFacts
    sense: Hashable | None  # a key of the `senses` that `freeze` is given
    harm: str
    in_group: str
    tier: str
    reason: str
    votes: str = "[]"  # JSON
    split: str = ""  # an adopted row's own
    further: str | None = None  # JSON


def facts_of(usage_ids: Iterable[int]) -> dict[int, UsageFacts]:
    usages = Usage.objects.values_list(
        "pk", "term__key", "sentence__digest", "sentence", "sentence__fingerprint", "term__headword",
        json_text("spans"), "sentence__source", "sentence__source__name", "sentence__source__is_synthetic",
    )  # fmt: skip
    return {
        pk: UsageFacts(f"{digest(f'{term} {text}') % 2**64:016x}", *rest)
        for batch in batched(usage_ids)
        for pk, term, text, *rest in usages.filter(pk__in=batch)
    }


def splits_for(collection: Collection, entries: Sequence[GatedUsage]) -> dict[int, str]:
    copies = collection.usages.exclude(duplicate_of=None)
    released = ReleaseItem.objects.filter(release__collection=collection).order_by("release__version")
    return assign_splits(
        (entry.facts.fingerprint for entry in entries),
        copies.values_list("sentence__fingerprint", "duplicate_of__sentence__fingerprint"),
        dict(released.values_list("sentence__fingerprint", "split"))
        | {entry.facts.fingerprint: entry.split for entry in entries if entry.split},
    )


def freeze(
    release: Release,
    senses: Mapping[Hashable, ReleasedSense],
    entries: Sequence[GatedUsage],
    splits: Mapping[int, str],
) -> None:
    """Save `release` as the collection's next version. Call it in a transaction."""
    collection = Collection.objects.select_for_update(no_key=True).get(pk=release.collection_id)
    withdrawn = set(collection.withdrawals.values_list("fingerprint", flat=True))
    entries = sorted(
        (each for each in entries if each.facts.fingerprint not in withdrawn), key=lambda e: e.facts.key
    )
    passed_on = {each.facts.source_id for each in entries if each.tier != Tier.INTERNAL}
    passed_on.update(*(sense.source_ids for sense in senses.values() if sense.definition))
    release.version = (collection.releases.aggregate(newest=Max("version"))["newest"] or 0) + 1
    release.sources = described_sources(passed_on)
    release.save()
    in_use = {each.sense for each in entries if each.tier != Tier.INTERNAL}
    suspect = harmful_definitions(collection)
    for key, sense in senses.items():
        is_adopted = not sense.sense_id or (sense.term, sense.definition, *sense.source_ids) in suspect
        sense.release, sense.is_internal = release, is_adopted and key not in in_use
        sense.definition = without_fingerprinted(sense.definition, withdrawn)
        sense.alternatives = [without_fingerprinted(each, withdrawn) for each in sense.alternatives]
    ReleasedSense.objects.bulk_create(senses.values())
    sense_ids = {key: sense.pk for key, sense in senses.items()}
    names = ["key", "sentence", "term", "spans", "source", "is_synthetic", "split", "sense", "further"]
    rows = (
        (
            at.key,
            at.sentence,
            at.term,
            at.spans,
            at.source,
            at.is_synthetic,
            own_split or splits[at.fingerprint],
            sense_ids.get(sense),
            without_withdrawn(further, withdrawn),
            *rest,
        )
        for at, sense, *rest, own_split, further in entries
    )
    widen_cache()
    insert_rows(ReleaseItem, [*names, "harm", "in_group", "tier", "reason", "votes"], rows, release=release)
    release.content_hash = content_hash(release)
    release.save(update_fields=["content_hash"])


def without_withdrawn(further: str | None, withdrawn: set[int]) -> str | None:
    """A set that is adopted again may quote, in another row's cells, a sentence that was taken down."""
    if not (further and withdrawn):
        return further
    cells = cells_without(orjson.loads(further), withdrawn)
    return as_json(cells) if cells else None


def harmful_definitions(collection: Collection) -> set[tuple[Hashable, ...]]:
    """Each with its term and source. slangq 0.1 put those of harmful adopted rows into the lexicon too."""
    senses = ReleasedSense.objects.filter(release__collection=collection, is_internal=True, items__harm=YES)
    rows = senses.values_list("term", "definition", "source_ids")
    return {(term, definition, *sources) for term, definition, sources in rows}


def described_sources(ids: Iterable[int]) -> list[dict[str, object]]:
    sources = Source.objects.filter(pk__in=ids).values("id", "name", "licence", "url", "is_synthetic")
    return sorted(map(dict, sources), key=lambda source: str(source["name"]))


def content_hash(release: Release) -> str:
    """Of the lexicon, and of each item's text, labels, tier and split.

    Equal content gives an equal hash anywhere.
    """
    senses = {
        pk: orjson.dumps(content, option=orjson.OPT_SORT_KEYS)
        for pk, *content in release.senses.values_list("pk", *SENSE_CONTENT)
    }
    ordered = sorted(senses, key=senses.__getitem__)
    rank = {pk: index for index, pk in enumerate(ordered)}
    hashed = hashlib.sha256(b"".join(senses[pk] for pk in ordered))
    for tier in Tier:
        items = release.items.filter(tier=tier).values_list("sense", *ITEM_CONTENT)
        hashed.update(orjson.dumps([tier, sorted((*content, rank.get(sense)) for sense, *content in items)]))
    if release.further_columns:
        further = release.items.filter(further__isnull=False).values_list("key", "further")
        hashed.update(orjson.dumps(sorted(further, key=itemgetter(0)), option=orjson.OPT_SORT_KEYS))
    return hashed.hexdigest()


def revise(release: Release) -> None:
    """After a change to what the release holds, or to what it says of itself."""
    # The update comes first: it locks the row, so the hash takes in any change that ran beside this one.
    this = Release.objects.filter(pk=release.pk)
    this.update(revision=F("revision") + 1)
    this.update(content_hash=content_hash(release))
    release.refresh_from_db(fields=["revision", "content_hash"])
    kept_downloads.discard(release)
