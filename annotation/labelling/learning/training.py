"""Training the sense model on the labels as they stand."""

from collections import defaultdict
from hashlib import sha256
from typing import Any

import numpy as np
import orjson
from django.core.cache import cache
from django.db import transaction
from django.db.models import Count, Max, Sum

from annotation.corpus.predictions import store_predictions
from annotation.corpus.vectors import unpacked, unread_definitions, vectors_by_term
from annotation.labelling.learning.estimates import follow_recall_goal
from annotation.labelling.learning.so_far import labels_so_far
from annotation.models.labelling import Assignment, Item, State, Verdict
from annotation.models.lexicon import Sense
from annotation.models.predictions import Prediction, Predictor, PredictorKind, SenseModel, UsageVector
from annotation.rules import senses as rules
from annotation.rules.shares import auc
from annotation.rules.text import digest
from slangq.accounts.models import Collection
from slangq.db.bulk import as_json, json_text

# A prediction that would move by less than this stands, which spares most of the writing.
WORTH_WRITING = 0.005
GUESSES_KEPT_SECONDS = 3600


def state_of(collection: Collection) -> str:
    """Changes whenever anything that the model learns from does."""
    senses = Sense.objects.filter(term__collection=collection).order_by("pk")
    answered = Assignment.objects.filter(annotator__collection=collection).exclude(state=State.PENDING)
    parts = [
        answered.aggregate(Count("newest"), Sum("newest")),
        Verdict.objects.filter(usage__collection=collection).aggregate(Count("pk"), Max("pk")),
        Item.objects.filter(round__collection=collection, is_flagged=True).count(),
        UsageVector.objects.filter(usage__collection=collection).aggregate(Count("pk"), Max("pk")),
        list(senses.values_list("pk", "merged_into", "is_ordinary", "definition", "vector__digest")),
    ]
    return str(digest(repr(parts)))


def keep_trained(collection: Collection) -> bool:
    """Train if there is a model and anything has changed. Says whether it did."""
    model = SenseModel.objects.filter(collection=collection).first()
    if not model or collection.archived_at or model.learnt_from == (state := state_of(collection)):
        return False
    train(model)
    follow_recall_goal(collection)
    SenseModel.objects.filter(pk=model.pk).update(learnt_from=state)
    return True


class Lexicon:
    """Each term's senses, with the vectors of their definitions. `terms` are all of them by default."""

    def __init__(self, collection: Collection, terms: list[int] | None = None) -> None:
        self.slang: dict[int, dict[int, Any]] = defaultdict(dict)
        self.ordinary: dict[int, dict[int, Any]] = defaultdict(dict)
        outdated = unread_definitions(collection, terms)
        senses = Sense.objects.current().filter(term__collection=collection).order_by("number")
        senses = senses if terms is None else senses.filter(term__in=terms)
        for pk, term, is_ordinary, text, values in senses.values_list(
            "pk", "term", "is_ordinary", "definition", "vector__values"
        ):
            vector = values if text and pk not in outdated else None
            (self.ordinary if is_ordinary else self.slang)[term][pk] = vector

    @staticmethod
    def rows(stored: list[Any], width: int) -> Any:
        """With zeros for a sense that has no vector."""
        if not stored:
            return np.zeros((0, width), np.float32)
        return rules.unit(unpacked([each or bytes(width) for each in stored], len(stored)))

    def term_usages(
        self, term: int, ids: list[int], vectors: Any, decided: dict[int, int | None]
    ) -> rules.TermUsages:
        places: dict[int | None, int] = {pk: place for place, pk in enumerate(self.slang[term])}
        places[None] = rules.NO_SLANG
        labels = {row: places[decided[pk]] for row, pk in enumerate(ids) if decided.get(pk, 0) in places}
        slang = self.rows(list(self.slang[term].values()), vectors.shape[1])
        ordinary = self.rows([each for each in self.ordinary[term].values() if each], vectors.shape[1])
        return rules.TermUsages(vectors, slang, ordinary, labels)


def train(model: SenseModel) -> None:
    collection = model.collection
    decided = labels_so_far(collection).senses
    lexicon = Lexicon(collection)
    embedded = vectors_by_term(collection.usages.all())
    keys = dict(collection.terms.values_list("pk", "key"))
    order = sorted(embedded.keys() & keys.keys(), key=keys.__getitem__)
    terms = [lexicon.term_usages(term, *embedded[term], decided) for term in order]
    predicted: dict[int, tuple[float, dict[str, float]]] = {}
    for term, found in zip(order, rules.predict(terms, first_guesses(collection, terms)), strict=True):
        names = list(map(str, lexicon.slang[term]))
        rows = zip(embedded[term][0], rounded(found.slang), rounded(found.senses), strict=True)
        predicted |= {pk: (slang, dict(zip(names, senses, strict=True))) for pk, slang, senses in rows}
    labelled = [pk for pk in decided if pk in predicted]
    score = auc([decided[pk] is not None for pk in labelled], [predicted[pk][0] for pk in labelled])
    moved = moved_since(collection, predicted)
    store_predictions(
        next_version(model, labels=len(labelled), auc=score),
        ["probability", "senses"],
        {pk: (predicted[pk][0], as_json(predicted[pk][1])) for pk in moved},
    )


def first_guesses(collection: Collection, terms: list[rules.TermUsages]) -> list[Any]:
    """They take half of a training and no label changes them, so the process keeps them for the next."""
    key = f"first-guesses:{collection.pk}"
    earlier = cache.get(key, {})
    marks = [
        tuple(sha256(rows).digest() for rows in (term.vectors, term.slang, term.ordinary)) for term in terms
    ]
    guesses = {
        mark: earlier[mark] if mark in earlier else rules.first_guess(term)
        for mark, term in zip(marks, terms, strict=True)
    }
    cache.set(key, guesses, GUESSES_KEPT_SECONDS)
    return [guesses[mark] for mark in marks]


def rounded(values: Any) -> Any:
    return values.astype(np.float64).round(4).tolist()


def moved_since(collection: Collection, predicted: dict[int, tuple[float, dict[str, float]]]) -> set[int]:
    moved = set(predicted)
    stored = Prediction.objects.filter(by__collection=collection, kind=PredictorKind.SENSES)
    for pk, probability, text in stored.values_list("usage", "probability", json_text("senses")):
        if pk in predicted and abs(predicted[pk][0] - (probability or 0)) < WORTH_WRITING:
            old, new = orjson.loads(text), predicted[pk][1]
            if old.keys() == new.keys() and all(abs(old[name] - new[name]) < WORTH_WRITING for name in new):
                moved.discard(pk)
    return moved


@transaction.atomic
def next_version(model: SenseModel, **figures: Any) -> Predictor:
    model = SenseModel.objects.select_for_update().get(pk=model.pk)
    model.trainings += 1
    model.save(update_fields=["trainings"])
    return model.collection.predictors.create(
        kind=PredictorKind.SENSES, name=model.encoder[:400], version=f"training {model.trainings}", **figures
    )
