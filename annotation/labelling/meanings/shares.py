"""Each sense's share of a term's usages, period by period."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from annotation.corpus.trends import PERIOD_LENGTHS, Period, Rate, outdated_files, rates
from annotation.labelling.learning.lots import population, random_sample
from annotation.lexicon.spellings import terms_named
from annotation.models.lexicon import Term
from annotation.models.predictions import Prediction, PredictorKind
from annotation.rules.shares import assisted_share
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.operations.options import Flag, Options

NO_SLANG = "No slang sense"


@dataclass(frozen=True)
class SenseShare:
    period: str
    sense: int | None  # its number, or None for no slang sense
    usages: int  # in the period
    sample: int  # of those, how many are labelled and in the random sample
    share: float | None  # this and the interval are None while the sample is too small
    low: float | None
    high: float | None
    predicted: float | None  # the sense model's alone, which nothing has checked


def sense_shares(term: Term, by: Period) -> list[SenseShare]:
    usages, length = population(term.collection).filter(term=term), PERIOD_LENGTHS[by]
    sample = random_sample(term.collection, term)
    predictions = Prediction.objects.filter(usage__in=usages, kind=PredictorKind.SENSES)
    predicted = {
        pk: (slang or 0.0, own or {})
        for pk, slang, own in predictions.values_list("usage", "probability", "senses")
    }
    by_period = defaultdict(list)
    for pk, month in usages.values_list("pk", "sentence__month"):
        if len(month) >= length:
            by_period[month[:length]].append(pk)

    def probability(usage: int, sense: int | None) -> float:
        """Any fixed guess keeps the estimate unbiased, so an unread usage is guessed not to be slang."""
        slang, own = predicted.get(usage, (0.0, {}))
        return 1 - slang if sense is None else own.get(str(sense), 0.0)

    senses = [*term.senses.slang().values_list("pk", "number"), (None, None)]
    shares = []
    for period, ids in sorted(by_period.items()):
        sampled: dict[int, list[Any]] = {
            at: sample.split.get(pk) or [sample.decided[pk]]
            for at, pk in enumerate(ids)
            if pk in sample.answers
        }
        is_read = all(pk in predicted for pk in ids)
        for sense, number in senses:
            guesses = [probability(pk, sense) for pk in ids]
            found = assisted_share(
                guesses, {at: said.count(sense) / len(said) for at, said in sampled.items()}
            )
            share, low, high = (found.value, found.low, found.high) if found else (None, None, None)
            shares.append(
                SenseShare(
                    period,
                    number,
                    len(ids),
                    len(sampled),
                    share,
                    low,
                    high,
                    sum(guesses) / len(ids) if is_read else None,
                )
            )
    return shares


class TrendOptions(Options):
    term: str = Field(min_length=1, max_length=100)
    period: Annotated[Literal["year", "month"], Flag("--by")] = Field("year", title="By")
    source: str = Field("", max_length=200, description="Count only this source’s text.")


@dataclass(frozen=True)
class Trend:
    rates: list[Rate]
    shares: list[SenseShare]
    outdated_files: int  # left out of the rates until they are mined again


def trend(collection: Collection, options: TrendOptions, *, by: User) -> Trend:
    """A term's rate per million words and each sense's share, by year or month, with 95% intervals."""
    term = collection.terms.get(pk=terms_named(collection, [options.term])[0])
    source = collection.sources.filter(name=options.source).first()
    if options.source and not source:
        raise InputError(f"This collection has no source called “{options.source}”.")
    shares = [] if source else sense_shares(term, options.period)
    return Trend(rates(term, options.period, source), shares, outdated_files(term, source))
