"""What changed between two versions.

A sense's number follows the order of an adopted file's rows, and an item's id follows its headword. So rows
are paired by what they are, and neither counts as a change.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from annotation.models.releases import Release, ReleasedSense, ReleaseItem
from annotation.visibility import release_items_for
from slangq.accounts.models import User
from slangq.db.bulk import json_text

Change = tuple[str, Any, Any]

KINDS = ("changed", "removed", "added")
ITEM_FIELDS = {"tier": "tier", "harm": "harm", "in-group": "in_group", "split": "split"}


class VersionDifference(NamedTuple):
    key: Any
    kind: str
    pk: int  # of the newer row, if there is one
    changes: list[Change]

    def described(self) -> dict[str, Any]:
        return {"id": self.key, "kind": self.kind, "changes": {field: pair for field, *pair in self.changes}}

    def in_words(self) -> list[tuple[str, str, str]]:
        return [(field, worded(before), worded(after)) for field, before, after in self.changes]


def worded(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{kind}: {worded(names)}" for kind, names in value.items() if names) or "none"
    if isinstance(value, list):
        names = [f"{each[0]} (sense {each[1]})" if isinstance(each, list) else each for each in value]
        return ", ".join(f"“{name}”" for name in names) or "none"
    return str(value or "none")


def paired[Row](
    older: Iterable[Row], newer: Iterable[Row], *identities: Callable[[Row], Hashable]
) -> list[tuple[Row | None, Row | None]]:
    """By the first identity on which two rows agree. A row that has no partner is paired with None."""
    pairs: list[tuple[Row | None, Row | None]] = []
    for identity in identities:
        waiting, unpaired = defaultdict(list), []
        for row in older:
            waiting[identity(row)].append(row)
        for row in newer:
            if (key := identity(row)) is not None and waiting.get(key):
                pairs.append((waiting[key].pop(0), row))
            else:
                unpaired.append(row)
        older, newer = [row for rows in waiting.values() for row in rows], unpaired
    return [*pairs, *((row, None) for row in older), *((None, row) for row in newer)]


def differences_in(
    pairs: Iterable[tuple[Any, Any]], name: Callable[[Any], str], changes: Callable[[Any, Any], list[Change]]
) -> list[VersionDifference]:
    found = []
    for old, new in pairs:
        if old is None or new is None:
            found.append(
                VersionDifference(name(old or new), "removed" if old else "added", (old or new).pk, [])
            )
        elif changed := changes(old, new):
            found.append(VersionDifference(name(new), "changed", new.pk, changed))
    return sorted(found, key=lambda each: (KINDS.index(each.kind), each.key))


def paired_senses(older: Release, newer: Release) -> Sequence[tuple[Any, Any]]:
    @cache
    def sentences_by_sense(release: int) -> dict[int, set[int]]:
        found = defaultdict(set)
        for sense, sentence in ReleaseItem.objects.filter(release=release).values_list("sense", "sentence"):
            found[sense].add(sentence)
        return found

    def same_items(sense: ReleasedSense) -> Hashable:
        sentences = frozenset(sentences_by_sense(sense.release_id).get(sense.pk, ()))
        return (sense.term, sentences) if sentences else None

    return paired(
        older.senses.order_by("pk"),
        newer.senses.order_by("pk"),
        lambda sense: sense.sense_id,
        lambda sense: (sense.term, sense.is_ordinary, sense.variety, sense.definition),
        lambda sense: (sense.is_ordinary, sense.variety, sense.definition) if sense.definition else None,
        same_items,
        lambda sense: None if sense.sense_id else (sense.term, sense.is_ordinary, sense.number),
    )


def item_differences(user: User, older: Release, newer: Release) -> list[VersionDifference]:
    pairs = paired_senses(older, newer)
    successors = {old.pk: new.pk for old, new in pairs if old and new}
    senses = {sense.pk: sense for pair in pairs for sense in pair if sense}

    def rows(release: Release) -> Iterable[Any]:
        items = release_items_for(user, release).annotate(place=json_text("spans"))
        return items.values_list("pk", "key", "sentence", "place", "sense", *ITEM_FIELDS.values(), named=True)

    def changes(old: Any, new: Any) -> list[Change]:
        values = [(label, getattr(old, name), getattr(new, name)) for label, name in ITEM_FIELDS.items()]
        found = [each for each in values if each[1] != each[2]]
        if successors.get(old.sense, old.sense) != new.sense:
            both = [senses.get(row.sense) for row in (old, new)]
            numbers = [sense and sense.number for sense in both]
            before, after = (
                numbers if numbers[0] != numbers[1] else [each and each.definition for each in both]
            )
            found.append(("sense", before, after))
        return found

    items = paired(rows(older), rows(newer), lambda row: row.key, lambda row: (row.sentence, row.place))
    return differences_in(items, lambda row: row.key, changes)


def sense_differences(older: Release, newer: Release) -> list[VersionDifference]:
    pairs = paired_senses(older, newer)
    renamed = {
        (old.term, old.number): [new.term, new.number]
        for old, new in pairs
        if old and new and not old.is_ordinary
    }

    def content(sense: ReleasedSense, synonyms: list[Any]) -> dict[str, Any]:
        return {
            "term": sense.term,
            "definition": sense.definition,
            "alternatives": sorted(sense.alternatives),
            "variants": sorted(sense.variants),
            "tags": {kind: sorted(names) for kind, names in sorted(sense.tags.items()) if names},
            "synonyms": sorted(synonyms),
        }

    def changes(old: ReleasedSense, new: ReleasedSense) -> list[Change]:
        before = content(old, [renamed.get(tuple(each), each) for each in old.synonyms])
        after = content(new, new.synonyms)
        return [(field, before[field], after[field]) for field in before if before[field] != after[field]]

    def name(sense: ReleasedSense) -> str:
        return f"{sense.term} ({'ordinary ' if sense.is_ordinary else ''}sense {sense.number})"

    return differences_in(pairs, name, changes)
