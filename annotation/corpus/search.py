"""Searching a corpus, for the page and the API alike."""

from typing import Any

import django_filters
from django.core.validators import RegexValidator
from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Concat, Length, Replace, StrIndex
from django.db.models.lookups import GreaterThan, GreaterThanOrEqual

from annotation.corpus.breakdowns import kept_column
from annotation.lexicon.spellings import keys_written_as
from annotation.models.corpus import ON_SHORT_LIST, REJECTED, Usage
from annotation.models.lexicon import Term
from annotation.rules.quoting import MIN_UNSPACED, typed_key, unspaced

MAX_QUOTE = 2000
FATES = {
    "short-list": ("Short list", ON_SHORT_LIST),
    "rejected": ("Rejected by the prefilter", REJECTED),
    "duplicate": ("Duplicates", Q(duplicate_of__isnull=False)),
}


def matching(quote: str, sentence: str = "") -> Q:
    """Selects the rows whose sentence holds the quote, or stands in it among other words.

    Case, accents, punctuation and spacing do not count. `sentence` is the path to it, such as "sentence__".
    """
    key, field = typed_key(quote[:MAX_QUOTE]), f"{sentence}search_key"
    if not key:  # an emoji, say
        return Q(**{f"{sentence}text__contains": quote.strip()})
    if len(unspaced(key)) < MIN_UNSPACED:
        return Q(**{f"{field}__contains": key})
    letters = Replace(field, Value(" "), output_field=TextField())
    as_words = Concat(Value(" "), field, Value(" "), output_field=TextField())
    is_quoted = Q(
        GreaterThan(StrIndex(Value(unspaced(key)), letters), 0),
        Q(GreaterThanOrEqual(Length(letters), MIN_UNSPACED))
        | Q(GreaterThan(StrIndex(Value(f" {key} "), as_words), 0)),
    )
    return Q(GreaterThan(StrIndex(letters, Value(unspaced(key))), 0)) | is_quoted


class UsageFilter(django_filters.FilterSet):
    q = django_filters.CharFilter(method="search", label="Search")
    term = django_filters.CharFilter(method="of_term", label="Term")
    source = django_filters.CharFilter("source__name", label="Source")
    fate = django_filters.ChoiceFilter(
        method="with_fate",
        label="Show",
        empty_label="All",
        choices=[(name, label) for name, (label, _) in FATES.items()],
    )
    rating = django_filters.ChoiceFilter(label="Rating", empty_label="Any", choices=[(n, n) for n in "54321"])
    date = django_filters.CharFilter("sentence__month", "startswith", label="Year or month")
    community = django_filters.CharFilter("sentence__community", "iexact", label="Community")
    column = django_filters.CharFilter(
        method="with_column",
        label="Kept column",
        validators=[RegexValidator(".=", "Write it as NAME=VALUE.")],
    )

    def with_column(self, usages: QuerySet[Usage], name: str, pair: str) -> QuerySet[Usage]:
        column, _, value = pair.partition("=")
        return usages.alias(kept=kept_column(column.strip())).filter(kept=value.strip())

    def of_term(self, usages: QuerySet[Usage], name: str, headword: str) -> QuerySet[Usage]:
        return usages.filter(term__key__in=self.keys_of(headword))

    def search(self, usages: QuerySet[Usage], name: str, words: str) -> QuerySet[Usage]:
        """Any form of a term finds all its usages, however they spell it."""
        return usages.filter(matching(words, "sentence__") | Q(term__key__in=self.keys_of(words)))

    def keys_of(self, words: str) -> list[str]:
        collection = self.queryset.order_by().values("collection")[:1]
        return keys_written_as(Term.objects.filter(collection=collection), words)

    def with_fate(self, usages: QuerySet[Usage], name: str, fate: Any) -> QuerySet[Usage]:
        return usages.filter(FATES[fate][1])
