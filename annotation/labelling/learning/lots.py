"""The random sample, which stays fair however the other usages are picked.

Every usage has a lot, a fixed random number. Random draws take the lowest lots not yet drawn. So the usages
before the first that lacks an answer are a simple random sample of all, the model's own picks included.
Reordering them would not move where the run ends, which is what makes its mean unbiased.
"""

from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from django.db.models import Q, QuerySet

from annotation.labelling.consensus.evidence import labelled
from annotation.labelling.learning.so_far import labels_so_far
from annotation.models.corpus import Usage
from annotation.models.labelling import Drawn, Item, Purpose, Round
from annotation.models.lexicon import Term
from annotation.rules.text import digest
from slangq.accounts.models import Collection
from slangq.db.bulk import batched

POOLS_OVER_ALL = ("new", "all", "random", "likely", "informative")


def population(collection: Collection) -> QuerySet[Usage]:
    """Every usage that stands for itself, rejected or not."""
    return Usage.objects.filter(collection=collection, duplicate_of=None)


def in_order_of_lots(usages: QuerySet[Usage]) -> list[int]:
    rows = usages.order_by().values_list("term__key", "sentence__digest", "pk").iterator()
    drawn = ((digest(f"lot {term} {text}"), pk) for term, text, pk in rows)
    lots, ids = np.fromiter(drawn, (np.int64, 2)).T
    return ids[np.lexsort((ids, lots))].tolist()


@dataclass(frozen=True)
class RandomSample:
    population: list[int]
    answers: dict[int, bool]  # whether each usage of the sample is slang
    unsettled: int  # in the sample, but flagged, "unsure", or tied between slang and not
    decided: dict[int, int | None]  # the sense of every settled usage, in the sample or not
    split: dict[int, list[int]]  # slang usages on whose sense people differ, with the senses named
    next_usage: int | None  # the one whose answer it needs in order to grow


def random_sample(collection: Collection, term: Term | None = None) -> RandomSample:
    """Of the population, or of one term's part of it."""
    usages = population(collection).filter(Q(term=term) if term else Q())
    order, (decided, split) = in_order_of_lots(usages), labels_so_far(collection, usages if term else None)
    is_slang = {pk: sense is not None for pk, sense in decided.items()} | dict.fromkeys(split, True)
    items = Item.objects.filter(
        round__collection=collection, round__questionnaire="usages", purpose=Purpose.WORK
    )
    flagged = usages_of(items.filter(is_flagged=True))
    is_owed = Q(open_slots__gt=0) | Q(assignments__leased_until__isnull=False)
    in_progress = items.filter(is_owed, is_retired=False).exclude(round__status=Round.Status.CLOSED)
    run: list[int] = []
    for batch in batched(order):  # the run nearly always ends in the first
        finished = set(labelled(Usage.objects.filter(pk__in=batch)).values_list("pk", flat=True))
        finished -= usages_of(in_progress.filter(usage__in=finished))
        finished |= {pk for pk in batch if pk in is_slang or pk in flagged}
        run += takewhile(finished.__contains__, batch)
        if len(finished) < len(batch):
            break
    next_usage = order[len(run)] if len(run) < len(order) else None
    # Without a draw that could have taken any usage, the run is there only because something chose it.
    at_random = items.filter(drawn=Drawn.RANDOM, round__in=rounds_over_all(collection, term))
    is_drawn = any(at_random.filter(usage__in=batch).exists() for batch in batched(run))
    sample = run if next_usage is None or is_drawn else []
    answers = {pk: is_slang[pk] for pk in sample if pk in is_slang}
    return RandomSample(order, answers, len(sample) - len(answers), decided, split, next_usage)


def usages_of(items: QuerySet[Item]) -> set[int]:
    return set(items.values_list("usage", flat=True))


def rounds_over_all(collection: Collection, term: Term | None) -> list[int]:
    """Those whose random draws could have taken any usage, or any of the term's."""
    harmless = {"per_term", "terms"} if term else {"per_term"}
    return [
        round.pk
        for round in collection.rounds.exclude(kind=Round.Kind.CROWD)
        if round.sample.get("pool") in POOLS_OVER_ALL and round.narrowings <= harmless
    ]
