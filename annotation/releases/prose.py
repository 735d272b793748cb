"""What people and programs have written that may quote a sentence: definitions, guidelines, reasons, results.

Each table of it is a `Place` in some module's `QUOTING_PLACES`.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from collections.abc import Collection as Many
from dataclasses import dataclass
from functools import reduce
from operator import and_, or_
from typing import Any

from django.db.models import Model, Q, QuerySet

from annotation.models.access import AccessDecision, Application
from annotation.models.corpus import PromptVersion
from annotation.models.labelling import Item, Suggestion, Verdict
from annotation.models.lexicon import Change, ImportedEntry, Sense, Term
from annotation.models.people import VersionedText
from annotation.models.releases import Release, ReleasedSense
from annotation.rules import excising
from annotation.rules.excising import Cut
from annotation.rules.quoting import ANY_MASK
from slangq.accounts.models import Collection
from slangq.db.bulk import BATCH, batched
from slangq.inference.models import CachedReply
from slangq.jobs.models import Job
from slangq.registry import registered

# A short sentence may be no more than a term, which these keys of stored JSON hold.
NAMES = {"headword", "variants", "synonyms", "tags", "term"}


@dataclass(frozen=True)
class Place:
    model: type[Model]
    fields: Sequence[str]
    owner: str = "collection"  # the path to it. Rows that have none, as without a path, are everyone's
    json_texts: Sequence[str] = ()  # those of the fields that hold JSON as text
    is_abridged: bool = False  # it may have only the start of a sentence
    release: str = ""  # the path to the release that shows it
    # For rows that would be wrong without the words. Only a long sentence is certain enough for that.
    delete: Callable[[QuerySet[Any]], object] | None = None

    def rows(self, collection: Collection) -> QuerySet[Any]:
        rows = self.model._base_manager.order_by()
        return rows.filter(Q(**{self.owner: collection}) | Q(**{self.owner: None})) if self.owner else rows

    def changes(self, rows: QuerySet[Any], cut: Cut) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Each row's key, with the fields that lose words."""
        for pk, *values in rows.values_list("pk", *self.fields).iterator(BATCH):
            changed = {}
            for name, stored in zip(self.fields, values, strict=True):
                is_json_text = stored and name in self.json_texts
                value = json.loads(stored) if is_json_text else stored
                if (left := cut_throughout(value, cut)) != value:
                    changed[name] = json.dumps(left) if is_json_text else left
            if changed:
                yield pk, changed


def cut_throughout(value: Any, cut: Cut) -> Any:
    if isinstance(value, list):
        return [cut_throughout(each, cut) for each in value]
    if isinstance(value, dict):
        return {cut(key): each if key in NAMES else cut_throughout(each, cut) for key, each in value.items()}
    return cut(value) if isinstance(value, str) else value


DEFINITIONS = Place(
    Sense, ["definition", "imported_as", "alternatives", "drafts", "scores"], "term__collection"
)
QUOTING_PLACES = [
    DEFINITIONS,
    Place(Term, ["own_facts"]),
    Place(ImportedEntry, ["content"], "term__collection"),
    Place(Change, ["before", "after"]),
    Place(Suggestion, ["definition"]),
    Place(VersionedText, ["text"]),
    Place(PromptVersion, ["template"]),
    Place(Verdict, ["reason", "values"], "usage__collection"),
    Place(Item, ["feedback"], "round__collection"),
    Place(Release, ["notes", "withdrawal_reason"], release="pk"),
    Place(
        ReleasedSense, ["definition", "alternatives", "withheld"], "release__collection", release="release"
    ),
    Place(Application, ["purpose"], "request__release__collection"),
    Place(AccessDecision, ["note"], "request__release__collection"),
    Place(Job, ["result", "message"], "", is_abridged=True),
    Place(CachedReply, ["reply"], "", delete=lambda rows: rows.only("key").delete()),
]


def spellings_of(sentence: str) -> list[set[str]]:
    """Up to three pieces that any quotation of it has, each in the forms that the database might store."""
    words = sorted(re.findall(r"[^\W\d_]{2,}", ANY_MASK.sub(" ", sentence)), key=len, reverse=True)
    if plain := [word for word in words if word.isascii()]:
        return [{word} for word in plain[:3]]
    # SQLite ignores case only in ASCII, and its JSON escapes every other letter.
    forms = [{piece, piece.lower(), piece.upper()} for word in words[:1] if (piece := word[1:5])]
    return [own | {json.dumps(each)[1:-1] for each in own} for own in forms]


def candidates(place: Place, rows: QuerySet[Any], sentences: Many[str]) -> QuerySet[Any]:
    """The database narrows a large table down many times faster than Python could."""

    def has(forms: set[str]) -> Q:
        return reduce(or_, (Q(**{f"{name}__icontains": each}) for name in place.fields for each in forms))

    pieces = list(map(spellings_of, sentences))
    if place.is_abridged or not all(pieces):
        return rows
    return rows.filter(reduce(or_, (reduce(and_, map(has, own)) for own in pieces)))


def cut_for(place: Place, sentences: Many[str]) -> Cut:
    keys = excising.long_keys(sentences)
    if place.delete:
        return lambda text: excising.without_letters(text, keys)
    return excising.cutting(sentences, in_part=place.is_abridged)


def rows_quoting(place: Place, rows: QuerySet[Any], sentences: Many[str]) -> set[Any]:
    cut = cut_for(place, sentences)
    sentences = [each for each in sentences if not place.delete or excising.long_keys([each])]
    return {
        pk for some in batched(sentences, 20) for pk, _ in place.changes(candidates(place, rows, some), cut)
    }


type Quotations = list[tuple[Place, set[Any]]]


def find(collection: Collection, sentences: Many[str]) -> Quotations:
    """This reads large tables, so call it outside a transaction."""
    places = registered("QUOTING_PLACES")
    return [(each, rows_quoting(each, each.rows(collection), sentences)) for each in places]


def definitions_quoting(collection: Collection, sentence: str) -> QuerySet[Sense]:
    found = rows_quoting(DEFINITIONS, DEFINITIONS.rows(collection), [sentence])
    return Sense.objects.filter(pk__in=found).select_related("term")


def collections_defining_with(sentence: str, *, but: Collection) -> set[int]:
    others = Sense.objects.exclude(term__collection=but)
    found = rows_quoting(DEFINITIONS, others, [sentence]) if excising.long_keys([sentence]) else ()
    return set(others.filter(pk__in=found).values_list("term__collection", flat=True))


def cut_out(found: Quotations, sentences: Many[str]) -> set[Release]:
    """Gives the releases that have changed."""
    return {
        release
        for place, keys in found
        for batch in batched(keys)
        for release in edit(place, place.model._base_manager.filter(pk__in=batch), cut_for(place, sentences))
    }


def cut_fingerprints(collection: Collection, marks: set[int]) -> set[Release]:
    """As `find` and `cut_out`, for sentences whose words are no longer known."""
    return {
        release
        for place in registered("QUOTING_PLACES")
        if not place.delete
        for release in edit(
            place, place.rows(collection), lambda text: excising.without_fingerprinted(text, marks)
        )
    }


def edit(place: Place, rows: QuerySet[Any], cut: Cut) -> Iterator[Release]:
    for pk, changed in list(place.changes(rows, cut)):
        row = rows.filter(pk=pk)
        if place.delete:
            place.delete(row)
            continue
        row.update(**changed)
        if place.release:
            yield Release.objects.get(pk=row.values_list(place.release, flat=True).get())
