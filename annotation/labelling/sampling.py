"""Seeded samples of usages for a round."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet, TextChoices

from annotation.labelling.evidence import Record, labelled
from annotation.models.corpus import Usage
from annotation.models.labelling import Item, Round
from annotation.rules.text import term_key
from slangq.accounts.models import Collection
from slangq.errors import InputError


class Pool(TextChoices):
    NEW = "new", "The short list, less what is labelled or in an open round"
    ALL = "all", "The whole short list"
    LABELLED = "labelled", "Usages that have a label"
    DISPUTED = "disputed", "Usages on which the experts disagree"
    REJECTED = "rejected", "Usages that the prefilter rejected"


@dataclass(frozen=True)
class Sample:
    pool: str = Pool.NEW
    size: int | None = None
    seed: int = 0
    terms: Sequence[str] = ()
    sources: Sequence[str] = ()
    least_rating: int | None = None
    per_term: int | None = None


def draw(collection: Collection, sample: Sample) -> list[int]:
    """Usage ids in a shuffled order, so that a round that stops early has still labelled a fair sample."""
    usages = narrowed(pool_of(collection, sample.pool), collection, sample)
    # Ordered by content: ids depend on which worker stored a sentence first.
    rows = list(usages.order_by("sentence__digest", "term__key").values_list("pk", "term"))
    if sample.pool == Pool.DISPUTED:
        disputed = {
            usage for usage, each in Record(collection).known().items() if is_disputed(each.evidence.experts)
        }
        rows = [row for row in rows if row[0] in disputed]
    random.Random(sample.seed).shuffle(rows)
    drawn, taken = [], defaultdict[int, int](int)
    for usage, term in rows:
        if not sample.per_term or taken[term] < sample.per_term:
            taken[term] += 1
            drawn.append(usage)
    return drawn[: sample.size]


def is_disputed(votes: Sequence[Sequence[str]]) -> bool:
    return any(len(set(filter(None, answers))) > 1 for answers in zip(*votes, strict=True))


def pool_of(collection: Collection, pool: str) -> QuerySet[Usage]:
    if pool not in Pool.values:
        raise InputError(f"The pool must be one of: {', '.join(Pool.values)}.")
    usages = Usage.objects.filter(collection=collection)
    if pool in (Pool.LABELLED, Pool.DISPUTED):
        return labelled(usages)
    if pool == Pool.ALL:
        return usages.short_list()
    waiting = Item.objects.filter(usage=OuterRef("pk")).exclude(round__status=Round.Status.CLOSED)
    candidates = usages.rejected() if pool == Pool.REJECTED else usages.short_list()
    return candidates.filter(~Exists(waiting)).exclude(pk__in=labelled(usages))


def terms_named(collection: Collection, names: Sequence[str]) -> list[int]:
    known = dict(collection.terms.values_list("key", "pk"))
    if unknown := [name for name in names if term_key(name) not in known]:
        raise InputError(f"The lexicon has no term “{unknown[0]}”.")
    return [known[term_key(name)] for name in names]


def narrowed(usages: QuerySet[Usage], collection: Collection, sample: Sample) -> QuerySet[Usage]:
    if sample.terms:
        usages = usages.filter(term__in=terms_named(collection, sample.terms))
    if sample.sources:
        if missing := set(sample.sources) - set(collection.sources.values_list("name", flat=True)):
            raise InputError(f"This collection has no source called “{min(missing)}”.")
        usages = usages.filter(source__name__in=sample.sources)
    return usages.filter(rating__gte=sample.least_rating) if sample.least_rating else usages
