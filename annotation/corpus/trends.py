"""How often a term occurs, per million words of what was mined."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from django.db.models import F, Q, QuerySet, Sum, Value
from django.db.models.functions import Left, Length

from annotation.corpus.summaries import Sought
from annotation.models.corpus import MinedFile, MonthCount, TermMonthCount
from annotation.models.lexicon import Term
from annotation.models.sources import Source
from annotation.rules.change import Count, rate_interval
from slangq.accounts.models import Collection

type Period = Literal["year", "month"]

PERIOD_LENGTHS = {"year": len("YYYY"), "month": len("YYYY-MM")}


@dataclass(frozen=True)
class Rate:
    period: str
    count: int
    words: int
    per_million: float
    low: float
    high: float


def months_of(collection: Collection | int, min_length: int = 0) -> QuerySet[MonthCount]:
    """`min_length` leaves out the dates that are less exact, such as a bare year."""
    months = MonthCount.objects.filter(mined_file__source__collection=collection)
    return months.alias(length=Length("month")).filter(length__gte=min_length)


def counts_by_period(
    months: QuerySet[MonthCount], terms: Iterable[int], length: int
) -> dict[int, dict[str, Count]]:
    """By term and the first `length` characters of the month.

    A file counts only for the terms that it sought, with the forms that they have now.
    """
    terms = list(terms)
    changed_at = dict(Term.objects.exclude(forms_changed_at=None).values_list("pk", "forms_changed_at"))
    period = Left("month", length) if length else Value("")
    words: dict[Sought, dict[str, int]] = defaultdict(dict)
    for name, *sought, count in months.values_list(
        period, "mined_file__newest_term", "mined_file__sought_at"
    ).annotate(Sum("words")):
        words[Sought(*sought)][name] = count
    occurrences, counts = occurrences_in(months, terms, length), {}
    for term in terms:
        sought_in = Counter[str]()
        for sought, own in words.items():
            if sought.covers(term, changed_at.get(term)):
                sought_in.update(own)
        counts[term] = {
            name: occurrences.get((term, name), Count())._replace(words=count)
            for name, count in sorted(sought_in.items())
            if count
        }
    return counts


def occurrences_in(
    months: QuerySet[MonthCount], terms: list[int], length: int
) -> dict[tuple[int, str], Count]:
    found = TermMonthCount.objects.filter(
        Q(term__forms_changed_at=None)
        | Q(term__forms_changed_at__lt=F("month_count__mined_file__sought_at")),
        term__lte=F("month_count__mined_file__newest_term"),
        month_count__in=months,
    )
    found = found.filter(term=terms[0]) if len(terms) == 1 else found
    period = Left("month_count__month", length) if length else Value("")
    return {
        (term, name): Count(*rest)
        for term, name, *rest in found.values_list("term", period).annotate(Sum("occurrences"), Sum("pairs"))
    }


def outdated_files(term: Term, source: Source | None = None) -> int:
    """How many dated files are left out of its rate, as they did not seek it with the forms that it has."""
    changed_at = Term.objects.values_list("forms_changed_at", flat=True).get(pk=term.pk)
    months = dated_months(term, "year", source).order_by()
    files = MinedFile.objects.filter(pk__in=months.values("mined_file"))
    return len(
        {
            key
            for key, newest_term, sought_at in files.values_list("key", "newest_term", "sought_at")
            if not Sought(newest_term, sought_at).covers(term.pk, changed_at)
        }
    )


def dated_months(term: Term, by: Period, source: Source | None) -> QuerySet[MonthCount]:
    months = months_of(term.collection_id, PERIOD_LENGTHS[by])
    return months.filter(mined_file__source=source) if source else months


def totals(months: QuerySet[MonthCount], terms: Iterable[int]) -> dict[int, Count]:
    return {term: own.get("", Count()) for term, own in counts_by_period(months, terms, 0).items()}


def rates(term: Term, by: Period, source: Source | None = None) -> list[Rate]:
    """For each period with any words, with a 95% interval."""
    months, length = dated_months(term, by, source), PERIOD_LENGTHS[by]
    return [
        Rate(period, count.occurrences, count.words, *vars(rate_interval(count)).values())
        for period, count in counts_by_period(months, [term.pk], length)[term.pk].items()
    ]
