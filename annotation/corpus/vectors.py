"""Embedding each usage and definition once, for the sense model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import orjson
from django.db.models import QuerySet

from annotation.models.corpus import Usage
from annotation.models.lexicon import Sense
from annotation.models.predictions import SenseVector, UsageVector
from annotation.rules.text import digest
from annotation.rules.windows import definition_window, usage_window
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection
from slangq.db.bulk import BATCH, insert_rows, json_text
from slangq.inference.interface import Encoder, Marked
from slangq.jobs.work import Work


def packed(vector: Any) -> bytes:
    """A byte for each dimension. Only a vector's direction is ever used."""
    return np.rint(vector * (127 / max(np.abs(vector).max(), 1e-9))).astype(np.int8).tobytes()


def unpacked(rows: Iterable[bytes | memoryview], count: int) -> Any:
    return np.frombuffer(b"".join(rows), np.int8).reshape(count, -1)


def unread_usages(collection: Collection | None) -> QuerySet[Usage]:
    return Usage.objects.filter(collection=collection, vector=None)


def definitions_of(usages: QuerySet[Usage]) -> Iterator[tuple[int, Marked, int | None]]:
    """Of these usages' terms: each sense's id and text, and the digest of what is embedded for it."""
    senses = Sense.objects.current().filter(term__in=usages.values("term")).exclude(definition="")
    for pk, headword, text, stored in senses.values_list(
        "pk", "term__headword", "definition", "vector__digest"
    ):
        yield pk, definition_window(headword, text), stored


def unread_definitions(collection: Collection, terms: Sequence[int] | None = None) -> dict[int, Marked]:
    usages = collection.usages.all() if terms is None else Usage.objects.filter(term__in=terms)
    return {pk: text for pk, text, stored in definitions_of(usages) if stored != digest(text.text)}


def embed_usages(work: Work, encoder: Encoder, ids: list[int]) -> None:
    unread = Usage.objects.filter(pk__in=ids, vector=None)
    rows = list(unread.values_list("pk", "sentence__text", json_text("spans")))
    vectors = encoder.embed_words([usage_window(text, orjson.loads(spans)) for _, text, spans in rows])
    with work.commit():
        lock_collection(work.collection)
        left = set(unread.values_list("pk", flat=True))  # a takedown may have come meanwhile
        stored = [(row[0], packed(each)) for row, each in zip(rows, vectors, strict=True) if row[0] in left]
        insert_rows(UsageVector, ["usage", "values"], stored)
        work.tally(embedded=len(stored))


def embed_definitions(work: Work, encoder: Encoder) -> None:
    unread = unread_definitions(work.collection)
    vectors = dict(zip(unread, encoder.embed_words(list(unread.values())), strict=True))
    with work.commit():
        lock_collection(work.collection)
        still = Sense.objects.filter(term__collection=work.collection).values_list("pk", flat=True)
        SenseVector.objects.bulk_create(
            [
                SenseVector(sense_id=pk, digest=digest(unread[pk].text), values=packed(vectors[pk]))
                for pk in unread.keys() & set(still)
            ],
            update_conflicts=True,
            update_fields=["digest", "values"],
            unique_fields=["sense"],
        )


def forget_vectors(collection: Collection) -> None:
    UsageVector.objects.filter(usage__collection=collection).delete()
    SenseVector.objects.filter(sense__term__collection=collection).delete()


def vectors_by_term(usages: QuerySet[Usage]) -> dict[int, tuple[list[int], Any]]:
    """Each term's embedded usages, in an order that follows their text alone, and their vectors."""
    found: dict[int, list[Any]] = defaultdict(list)
    embedded = usages.filter(vector__isnull=False)
    for term, *row in embedded.values_list("term", "sentence__digest", "pk", "vector__values").iterator(
        BATCH
    ):
        found[term].append(row)
    by_term = {}
    for term in list(found):
        rows = sorted(found.pop(term), key=lambda row: row[0])
        by_term[term] = [row[1] for row in rows], unpacked((row[2] for row in rows), len(rows))
    return by_term
