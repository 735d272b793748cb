"""Which terms are new, rising, fading or changing in meaning, between two times, sources or communities."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple, Self

from django.db.models import BigIntegerField, Q, QuerySet, Sum
from django.db.models.functions import Coalesce, Length
from pydantic import Field, model_validator

from annotation.corpus import trends
from annotation.corpus.vectors import vectors_by_term
from annotation.labelling.learning.lots import population
from annotation.labelling.meanings.groups import ShownUsage, shown_usages
from annotation.models.corpus import Usage
from annotation.rules import change as rules
from annotation.rules.dates import month_of
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.operations.options import Flag, Options

FALSE_DISCOVERY_RATE = 0.01
# A rate that is surely different but by less than the first is not reported. The second makes it new.
RISING_TIMES, NEW_TIMES = 1.5, 20
SENTENCES_SHOWN = 3
# Mining numbers a document's sentences one after another.
NEARBY_SENTENCES = 10


class ChangeOptions(Options):
    split: str = Field(
        "", max_length=40, title="Split at", description="The year or month with which “after” begins."
    )
    kind: Annotated[Literal["source", "community"], Flag("--by")] = Field("source", title="Or compare by")
    first: str = Field("", max_length=200, description="The source or community that counts as “before”.")
    second: str = Field("", max_length=200, description="The one that counts as “after”.")

    @model_validator(mode="after")
    def check_sides(self) -> Self:
        if bool(self.split) == bool(self.first or self.second) or bool(self.first) != bool(self.second):
            raise ValueError("give either a date to split at, or a first and a second source or community")
        if self.first and self.first == self.second:
            raise ValueError("the first and the second are the same")
        if self.split and not month_of(self.split):
            raise ValueError("write the date to split at as 2015 or 2015-06")
        return self


class Side(NamedTuple):
    usages: Q
    months: Q  # of the counts


@dataclass
class TermChange:
    id: int
    term: str
    usages_before: int
    usages_after: int
    change: float | None  # of meaning, from 0 to 1; None with too few usages
    p: float | None
    rate_before: float | None  # per million words
    rate_after: float | None
    rate_p: float | None
    q: float | None = None
    rate_q: float | None = None
    findings: list[str] = field(default_factory=list)
    before: list[ShownUsage] = field(default_factory=list)
    after: list[ShownUsage] = field(default_factory=list)


@dataclass(frozen=True)
class Changes:
    terms: list[TermChange]
    left_out: int  # usages on neither side, such as those with no date
    unread: int  # usages that the sense model has not read
    has_rates: bool
    outdated: int  # terms whose rates leave out files that did not seek them as they are now


def sides_of(collection: Collection, options: ChangeOptions) -> tuple[Side, Side]:
    if options.split:
        month = month_of(options.split).removesuffix("-01")
        # A date of which only the year is known cannot be placed within that year.
        unknown = ["", month[:4]] if len(month) > 4 else [""]
        return (
            Side(
                Q(sentence__month__lt=month) & ~Q(sentence__month__in=unknown),
                Q(month__lt=month) & ~Q(month__in=unknown),
            ),
            Side(Q(sentence__month__gte=month), Q(month__gte=month)),
        )

    def side(name: str) -> Side:
        if options.kind == "source":
            return Side(Q(source__name=name), Q(mined_file__source__name=name))
        return Side(Q(sentence__community__iexact=name), Q(mined_file__subreddit__iexact=name))

    return side(options.first), side(options.second)


def one_a_document(usages: QuerySet[Usage]) -> set[int]:
    """Sentences of one document are alike. A test that took them as independent would find too much."""
    position = Coalesce("sentence__position", "sentence", output_field=BigIntegerField())
    rows = usages.order_by("term_id", "given_by_id", position).values_list(
        "pk",
        position,
        Length("sentence__before"),
        "term",
        "given_by",
        "sentence__month",
        "sentence__community",
    )
    kept, last_sentence, last_setting = set(), 0, list[Any]()
    for pk, sentence, has_context, *setting in rows:
        if not (has_context and setting == last_setting and sentence - last_sentence <= NEARBY_SENTENCES):
            kept.add(pk)
        last_sentence, last_setting = sentence, setting
    return kept


def compare(collection: Collection, options: ChangeOptions, *, by: User) -> Changes:
    """Rank the terms that are new, rising, fading or changing in meaning, with sentences from both sides."""
    sides, everything = sides_of(collection, options), population(collection)
    usages = [everything.filter(side.usages) for side in sides]
    names = dict(collection.terms.values_list("pk", "headword"))
    months = [trends.months_of(collection).filter(side.months) for side in sides]
    counts = [trends.totals(own, names) for own in months]
    for name, own, counted in zip(side_names(options), usages, counts, strict=True):
        if not own.exists() and not any(each.words for each in counted.values()):
            raise InputError(f"The corpus has no text {name}, so there is nothing to compare.")
    embedded = [defaultdict(lambda: ([], []), vectors_by_term(own)) for own in usages]
    independent = one_a_document(everything)
    changes, examples = [], {}
    for pk, headword in names.items():
        (first_ids, first), (second_ids, second) = (side[pk] for side in embedded)
        before, after = (side[pk] for side in counts)
        change, p = rules.meaning_change(first, second), None
        orders: Any = range(len(first_ids)), range(len(second_ids))
        if change is not None:
            p = rules.meaning_p(
                first[[each in independent for each in first_ids]],
                second[[each in independent for each in second_ids]],
            )
            orders = rules.most_telling(first, second)
        examples[pk] = [
            [ids[at] for at in order[:SENTENCES_SHOWN]]
            for ids, order in zip((first_ids, second_ids), orders, strict=True)
        ]
        changes.append(
            TermChange(
                pk,
                headword,
                len(first_ids),
                len(second_ids),
                change,
                p,
                before.per_million,
                after.per_million,
                rules.rate_p(before, after),
            )
        )
    judge(changes)
    add_sentences([each for each in changes if each.findings], examples, by)
    placed = sum(own.count() for own in usages)
    read = sum(each.usages_before + each.usages_after for each in changes)
    has_rates = any(each.rate_p is not None for each in changes)
    words = sum(own.aggregate(total=Sum("words", default=0))["total"] for own in months)
    outdated = sum(sum(side[pk].words for side in counts) < words for pk in names)
    return Changes(sorted(changes, key=rank), everything.count() - placed, placed - read, has_rates, outdated)


def side_names(options: ChangeOptions) -> list[str]:
    if options.split:
        return [f"dated before {month_of(options.split)}", f"dated {month_of(options.split)} or later"]
    return [f"from the {options.kind} “{name}”" for name in (options.first, options.second)]


def judge(changes: list[TermChange]) -> None:
    """The tests of rates and of meanings are one family, as a reader sees them in one list."""
    every = [p for each in changes for p in (each.p, each.rate_p) if p is not None]
    q_of: dict[float | None, float] = dict(zip(every, rules.q_values(every), strict=True))
    for each in changes:
        each.q, each.rate_q = q_of.get(each.p), q_of.get(each.rate_p)
        before, after = each.rate_before or 0, each.rate_after or 0
        if each.rate_q is not None and each.rate_q <= FALSE_DISCOVERY_RATE:
            if after >= RISING_TIMES * before:
                each.findings.append("new" if after >= NEW_TIMES * before else "rising")
            elif before >= RISING_TIMES * after:
                each.findings.append("fading")
        if each.q is not None and each.q <= FALSE_DISCOVERY_RATE:
            each.findings.append("changing")


def add_sentences(changes: list[TermChange], examples: dict[int, list[list[int]]], by: User) -> None:
    shown = shown_usages(
        [pk for each in changes for side in examples[each.id] for pk in side], by, "the list of changes"
    )
    for each in changes:
        each.before, each.after = ([shown[pk] for pk in side if pk in shown] for side in examples[each.id])


def rank(each: TermChange) -> tuple[Any, ...]:
    """Findings first, and then by how much the meaning has changed."""
    return not each.findings, -(each.change or 0), 1 if each.rate_p is None else each.rate_p, each.term
