"""Drawing usages by what the sense model says of them."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import orjson
from django.db.models import QuerySet

from annotation.corpus.predictions import probabilities_in
from annotation.corpus.vectors import vectors_by_term
from annotation.labelling.consensus.evidence import labelled
from annotation.labelling.learning.lots import in_order_of_lots
from annotation.labelling.learning.so_far import labels_so_far
from annotation.labelling.learning.training import keep_trained
from annotation.models.corpus import Usage
from annotation.models.labelling import Drawn, Item, Purpose, Round
from annotation.models.lexicon import Sense
from annotation.models.predictions import Prediction, PredictorKind
from annotation.rules.picking import Candidate, likeliest, most_informative
from annotation.rules.senses import centred
from slangq.accounts.models import Collection
from slangq.db.bulk import json_text
from slangq.errors import InputError

# Between usages of one term, once what they all share is taken away.
NEAR_REPEAT = 0.9
# Short of its goal, a sense that the corpus lacks would otherwise take the whole budget.
WORTH_A_LABEL = 0.1


class Pick(NamedTuple):
    how: str
    chance: float | None


def random_picks(free: QuerySet[Usage], among: QuerySet[Usage], count: int | None) -> dict[int, Pick]:
    """The lowest lots of `among` that are `free`. The chance is the share of it that the sample then is."""
    order, is_free = in_order_of_lots(among), set(free.values_list("pk", flat=True))
    places = list(islice((place for place, pk in enumerate(order) if pk in is_free), count))
    return {order[place]: Pick(Drawn.RANDOM, (places[-1] + 1) / len(order)) for place in places}


class NearRepeats:
    """Says whether a usage is much like one that is taken already, and otherwise takes it."""

    def __init__(self, taken: set[int]) -> None:
        self.taken = taken
        self.terms: dict[int, tuple[dict[int, int], Any, list[int]]] = {}

    def __call__(self, candidate: Candidate) -> bool:
        if candidate.term not in self.terms:
            ids, vectors = vectors_by_term(Usage.objects.filter(term=candidate.term)).get(
                candidate.term, ([], None)
            )
            places = {pk: place for place, pk in enumerate(ids)}
            taken = [place for pk, place in places.items() if pk in self.taken]
            self.terms[candidate.term] = places, centred(vectors).astype("float16") if ids else None, taken
        places, rows, taken = self.terms[candidate.term]
        if candidate.usage not in places:
            return False
        own = places[candidate.usage]
        if taken and (rows[taken].astype("float32") @ rows[own].astype("float32")).max() > NEAR_REPEAT:
            return True
        taken.append(own)
        return False


def candidates_in(collection: Collection) -> dict[int, Candidate]:
    """Every usage with a probability. One with an imported score alone goes by its term's first sense."""
    probabilities = probabilities_in(collection)
    senses = {}
    predictions = Prediction.objects.filter(by__collection=collection, kind=PredictorKind.SENSES)
    for pk, text in predictions.values_list("usage", json_text("senses")):
        if shares := orjson.loads(text):
            senses[pk] = int(max(shares, key=shares.__getitem__))
    firsts = dict(
        Sense.objects.slang()
        .filter(term__collection=collection)
        .order_by("-number")
        .values_list("term", "pk")
    )
    rows = collection.usages.order_by("sentence__digest", "term__key").values_list("pk", "term")
    return {
        pk: Candidate(pk, term, senses.get(pk, firsts.get(term)), probabilities[pk])
        for pk, term in rows
        if pk in probabilities
    }


def by_model(
    collection: Collection, free: QuerySet[Usage], how: str, goal: int | None, also_taken: set[int]
) -> Iterator[Candidate]:
    keep_trained(collection)
    every, is_free = candidates_in(collection), set(free.values_list("pk", flat=True)) - also_taken
    if unread := len(is_free - every.keys()):
        raise InputError(
            f"The sense model has not read {unread:,} of these usages. "
            "Start it under Corpus › Sense model, or with `slangq corpus prefilter`."
        )
    decided = labels_so_far(collection).senses
    items = Item.objects.filter(round__collection=collection, purpose=Purpose.WORK, usage__isnull=False)
    waiting = also_taken.union(
        items.exclude(round__status=Round.Status.CLOSED)
        .filter(is_flagged=False)
        .values_list("usage", flat=True)
    )
    answered = set(labelled(collection.usages.all()).values_list("pk", flat=True))
    candidates = [each for pk, each in every.items() if pk in is_free]
    is_repeat = NearRepeats(waiting | answered)
    if how == Drawn.INFORMATIVE:
        labels = Counter[Hashable](every[pk].term for pk in waiting | answered if pk in every)
        return most_informative(candidates, labels, is_repeat)
    found: dict[Hashable, float] = defaultdict(float, Counter(decided.values()))
    for pk in (waiting - answered) & every.keys():
        found[every[pk].sense] += every[pk].probability
    if goal:
        candidates = [each for each in candidates if each.probability >= WORTH_A_LABEL]
    return likeliest(candidates, found, is_repeat, goal)


def capped(candidates: Iterator[Candidate], per_term: int | None, taken: Counter[Any]) -> Iterator[Candidate]:
    for each in candidates:
        taken[each.term] += 1
        if not per_term or taken[each.term] <= per_term:
            yield each


def mixed(picked: list[int], how: str, at_random: dict[int, Pick], seed: int) -> dict[int, Pick]:
    """Each kind keeps its own order, and an item's place does not say which kind it is."""
    turns = [True] * len(at_random) + [False] * len(picked)
    random.Random(seed).shuffle(turns)
    lots, picks = iter(at_random.items()), ((pk, Pick(how, 1.0)) for pk in picked)
    return dict(next(lots if is_random else picks) for is_random in turns)
