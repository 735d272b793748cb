"""How the sense model is doing, and where a curator's time would help it most."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate

from annotation.corpus.vectors import unread_definitions, unread_usages
from annotation.labelling.learning.estimates import Estimates, estimates
from annotation.labelling.learning.lots import RandomSample, random_sample
from annotation.models.labelling import Drawn, Item, Purpose, Round, Verdict
from annotation.models.lexicon import Sense
from annotation.models.predictions import Prediction, PredictorKind, SenseModel
from annotation.rules.shares import auc
from slangq.accounts.models import Collection
from slangq.errors import InputError

MAX_POINTS, MAX_TERMS, MAX_DOUBTS = 40, 25, 50
DOUBTED_BELOW = 0.1
UNSURE_BETWEEN = (0.2, 0.8)
MIN_LABELS, MIN_AUC = 20, 0.7


@dataclass(frozen=True)
class CurvePoint:
    labels: int
    auc: float


@dataclass(frozen=True)
class YieldPoint:
    labels: int
    found: int
    at_random: float | None  # what as many labels in a random order would have found


@dataclass(frozen=True)
class TermNeed:
    id: int
    term: str
    usages: int
    labels: int
    unsure: int
    need: str


@dataclass(frozen=True)
class Doubt:
    usage: int
    is_slang: bool  # as labelled
    probability: float  # of slang, without that label


@dataclass(frozen=True)
class LearningReport:
    encoder: str
    trainings: int
    unread_usages: int
    unread_definitions: int
    estimates: Estimates
    curve: list[CurvePoint]
    found: list[YieldPoint]
    drawn: dict[str, int]
    terms: list[TermNeed]
    doubts: list[Doubt]


def learning_report(collection: Collection) -> LearningReport:
    if not (model := SenseModel.objects.filter(collection=collection).first()):
        raise InputError("This collection has no sense model yet. Run the prefilter with no model first.")
    sample = random_sample(collection)
    figures = estimates(collection, sample)
    predictions = Prediction.objects.filter(by__collection=collection, kind=PredictorKind.SENSES)
    rows = predictions.filter(usage__duplicate_of=None).values_list("usage", "usage__term", "probability")
    predicted = {pk: (term, probability or 0.0) for pk, term, probability in rows}
    drawn = {pk: how for pk, how in first_draws(collection).items() if pk in sample.decided}
    return LearningReport(
        model.encoder.rpartition("@")[0],
        model.trainings,
        unread_usages(collection).count(),
        len(unread_definitions(collection)),
        figures,
        learning_curve(collection),
        slang_found(
            [sample.decided[pk] is not None for pk, how in drawn.items() if how != Drawn.IMPORTED], figures
        ),
        dict(Counter(drawn.values())),
        terms_in_need(collection, predicted, sample),
        doubts(collection, predicted, sample),
    )


def first_draws(collection: Collection) -> dict[int, str]:
    """How each usage first came to be labelled, in the order of drawing."""
    items = Item.objects.filter(round__collection=collection, purpose=Purpose.WORK, usage__isnull=False)
    answered = items.filter(assignments__newest__isnull=False).order_by("pk")
    draws: dict[int, str] = {}
    for usage, how, kind in answered.values_list("usage", "drawn", "round__kind"):
        draws.setdefault(usage, Drawn.IMPORTED.value if kind == Round.Kind.IMPORTED else how)
    return draws


def thinned[Point](points: list[Point]) -> list[Point]:
    step = max(len(points) // MAX_POINTS, 1)
    return points[::-step][::-1]


def learning_curve(collection: Collection) -> list[CurvePoint]:
    trainings = collection.predictors.filter(kind=PredictorKind.SENSES).exclude(auc=None).order_by("pk")
    newest = dict(trainings.values_list("labels", "auc"))
    return thinned([CurvePoint(labels, newest[labels] or 0.0) for labels in sorted(newest)])


def slang_found(answers: list[bool], figures: Estimates) -> list[YieldPoint]:
    share = figures.prevalence.value if figures.prevalence else None
    return thinned(
        [
            YieldPoint(labels, found, None if share is None else share * labels)
            for labels, found in enumerate(accumulate(answers, initial=0))
        ]
    )


def terms_in_need(
    collection: Collection, predicted: dict[int, tuple[int, float]], sample: RandomSample
) -> list[TermNeed]:
    """Those with the most usages that the model is unsure of come first."""
    by_term: dict[int, dict[int, float]] = defaultdict(dict)
    for pk, (term, probability) in predicted.items():
        by_term[term][pk] = probability
    defined = Sense.objects.current().filter(term__collection=collection).exclude(definition="")
    kinds = set(defined.values_list("term", "is_ordinary"))
    names = dict(collection.terms.values_list("pk", "headword"))
    needs = []
    for term, own in by_term.items():
        labelled = [pk for pk in own if pk in sample.decided]
        truths = [sample.decided[pk] is not None for pk in labelled]
        unsure = sum(
            UNSURE_BETWEEN[0] < each < UNSURE_BETWEEN[1]
            for pk, each in own.items()
            if pk not in sample.decided
        )
        score = (
            auc(truths, [own[pk] for pk in labelled]) if min(sum(truths), truths.count(False)) >= 5 else None
        )
        if (term, False) not in kinds:
            need = "a slang definition"
        elif (term, True) not in kinds and not (truths and all(truths)):
            need = "an ordinary definition"
        elif score is not None and score < MIN_AUC:
            need = "clearer definitions"
        elif len(labelled) < MIN_LABELS or 2 * unsure > len(own):
            need = "labels"
        else:
            continue
        if len(labelled) < len(own):
            needs.append(TermNeed(term, names[term], len(own), len(labelled), unsure, need))
    return sorted(needs, key=lambda each: (-each.unsure, each.term))[:MAX_TERMS]


def doubts(
    collection: Collection, predicted: dict[int, tuple[int, float]], sample: RandomSample
) -> list[Doubt]:
    """Labels that the model finds improbable, until a curator has ruled on them."""
    ruled = set(Verdict.objects.filter(usage__collection=collection).values_list("usage", flat=True))
    every = [
        Doubt(pk, sense is not None, predicted[pk][1])
        for pk, sense in sample.decided.items()
        if pk in predicted and pk not in ruled
    ]

    def belief(doubt: Doubt) -> float:
        return doubt.probability if doubt.is_slang else 1 - doubt.probability

    return sorted((each for each in every if belief(each) < DOUBTED_BELOW), key=belief)[:MAX_DOUBTS]
