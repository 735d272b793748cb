"""Folding entries into a lexicon. An import only adds, so doing it twice changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from django.db import transaction

from annotation.lexicon.entries import (
    LONGEST_EXAMPLE,
    MOST_SENSES,
    Entry,
    Meaning,
    distinct_variants,
    one_line,
    wording_key,
)
from annotation.lexicon.sources import source_named
from annotation.models.lexicon import Change, Example, Sense, Source, Tag, Term
from annotation.rules.cleaning import tidy
from annotation.rules.text import fingerprint, term_key
from slangq.accounts.models import Collection, User
from slangq.bulk import as_json, insert_rows, update_rows, widen_cache
from slangq.errors import InputError


@dataclass(slots=True, eq=False)
class KnownSense:
    number: int
    is_ordinary: bool = False
    definition: str = ""
    alternatives: list[str] = field(default_factory=list)
    is_gold: bool = False
    merged_into: int | None = None
    pk: int = 0  # until it is stored
    # Pairs of a relation and what the sense has in it: a tag's, source's or synonym's id, or a fingerprint.
    links: set[tuple[str, int]] = field(default_factory=set)


@dataclass(slots=True, eq=False)
class KnownTerm:
    headword: str
    variants: list[str] = field(default_factory=list)
    pk: int = 0
    senses: list[KnownSense] = field(default_factory=list)
    news: list[str] = field(default_factory=list)

    def slang(self) -> list[KnownSense]:
        return [sense for sense in self.senses if not (sense.is_ordinary or sense.merged_into)]


def hold(collection: Collection) -> None:
    """Until the transaction ends, nobody else adds terms, senses or sentences to the collection."""
    Collection.objects.select_for_update(no_key=True).get(pk=collection.pk)


@transaction.atomic
def add_entries(
    collection: Collection, entries: Iterable[Entry], source: Source, *, by: User
) -> dict[str, int]:
    """Counts the entries that `added` a term, `updated` one or left it `unchanged`. None has a fault."""
    hold(collection)
    widen_cache()
    lexicon = Lexicon(collection, source)
    outcomes = Counter(map(lexicon.add, entries))
    lexicon.save(by)
    return {outcome: outcomes[outcome] for outcome in ("added", "updated", "unchanged")}


class Lexicon:
    """The collection's lexicon in memory, so that any number of entries takes a fixed number of queries."""

    def __init__(self, collection: Collection, source: Source) -> None:
        self.collection, self.source = collection, source
        self.stored = Sense.objects.filter(term__collection=collection)
        self.source_named = cache(partial(source_named, collection))
        self.tags = {(tag.kind, tag.name.casefold()): tag.pk for tag in collection.tags.all()}
        self.withdrawn = set(collection.withdrawals.values_list("fingerprint", flat=True))
        rows = collection.terms.values_list("key", "headword", "variants", "pk")
        self.terms = {key: KnownTerm(headword, variants, pk) for key, headword, variants, pk in rows}
        self.senses: dict[int, KnownSense] = {}
        names = ["number", "is_ordinary", "definition", "alternatives", "is_gold", "merged_into", "pk"]
        for key, *values in self.stored.values_list("term__key", *names):
            self.senses[values[-1]] = KnownSense(*values)
            self.terms[key].senses.append(self.senses[values[-1]])
        for relation in ("tags", "sources", "synonyms", "examples__fingerprint"):
            for pk, other in self.stored.order_by().values_list("pk", relation):
                self.senses[pk].links.add((relation, other))
        self.new_links: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self.reworded: set[KnownSense] = set()
        self.synonyms: dict[tuple[KnownTerm, str], list[KnownSense]] = defaultdict(list)

    def add(self, entry: Entry) -> str:
        key = term_key(entry.term)
        is_new = key not in self.terms
        if is_new:
            self.terms[key] = KnownTerm(one_line(entry.term), senses=[KnownSense(1)])
        term = self.terms[key]
        news_before = len(term.news)
        if entry.variants:
            variants = distinct_variants(term.headword, term.variants + entry.variants)
            term.news += [f"Variant: {each}" for each in variants[len(term.variants) :]]
            term.variants = variants
        for meaning in entry.senses:
            self.enrich(term, self.sense_for(term, meaning), meaning)
        return "added" if is_new else "updated" if len(term.news) > news_before else "unchanged"

    def sense_for(self, term: KnownTerm, meaning: Meaning) -> KnownSense:
        slang, wording = term.slang(), wording_key(meaning.definition)
        if not wording:
            return slang[0]
        for sense in term.senses:
            if wording in map(wording_key, [sense.definition, *sense.alternatives]):
                return sense
        sense = slang[0]
        is_first = not (meaning.is_ordinary or sense.definition)
        if not is_first:
            numbers = [each.number for each in term.senses if each.is_ordinary == meaning.is_ordinary]
            if len(numbers) >= MOST_SENSES:
                raise InputError(f"“{term.headword}” would have over the limit of {MOST_SENSES:,} senses.")
            sense = KnownSense(max(numbers, default=0) + 1, meaning.is_ordinary)
            term.senses.append(sense)
        sense.definition = one_line(meaning.definition)
        sense.is_gold = is_first if meaning.is_gold is None else meaning.is_gold
        self.reworded.add(sense)
        term.news.append(f"{'Ordinary sense' if sense.is_ordinary else 'Sense'}: {sense.definition}")
        return sense

    def enrich(self, term: KnownTerm, sense: KnownSense, meaning: Meaning) -> None:
        for alternative in map(one_line, meaning.alternatives):
            if wording_key(alternative) not in map(wording_key, [sense.definition, *sense.alternatives]):
                sense.alternatives.append(alternative)
                self.reworded.add(sense)
                term.news.append(f"Alternative: {alternative}")
        for kind, names in meaning.tags.items():
            for name in names:
                tag = self.tag(kind, name)
                # Without a definition, a tag is about the term, and any of its senses may have it.
                if meaning.definition or not any(("tags", tag) in each.links for each in term.senses):
                    self.link(term, sense, "tags", tag, f"{kind.capitalize()}: {name}")
        sources = [self.source_named(name) for name in meaning.sources] or [self.source]
        # A file names no source for an ordinary sense, so a known one keeps its own.
        for source in sources if meaning.definition and not (sense.is_ordinary and sense.pk) else []:
            self.link(term, sense, "sources", source.pk, f"Source: {source.name}")
        for text in map(tidy, meaning.examples):
            if 0 < len(text) <= LONGEST_EXAMPLE and (mark := fingerprint(text)) not in self.withdrawn:
                self.link(term, sense, "examples__fingerprint", mark, "An example", sources[0].pk, text)
        for synonym in meaning.synonyms:
            self.synonyms[term, term_key(synonym)].append(sense)

    def link(
        self, term: KnownTerm, sense: KnownSense, relation: str, other: int, news: str, *more: Any
    ) -> None:
        if (relation, other) not in sense.links:
            sense.links.add((relation, other))
            self.new_links[relation].append((sense, other, *more))
            term.news.append(news)

    def tag(self, kind: str, name: str) -> int:
        key = (kind, one_line(name).casefold())
        if key not in self.tags:
            self.tags[key] = Tag.objects.create(collection=self.collection, kind=kind, name=one_line(name)).pk
        return self.tags[key]

    def save(self, by: User) -> None:
        new = {key: term for key, term in self.terms.items() if not term.pk}
        changed = [term for term in self.terms.values() if term.pk and term.news]
        rows = [(key, term.headword, as_json(term.variants)) for key, term in new.items()]
        insert_rows(Term, ["key", "headword", "variants"], rows, collection=self.collection)
        update_rows(Term, ["variants"], [(as_json(term.variants), term.pk) for term in changed])
        for key, pk in self.collection.terms.order_by().values_list("key", "pk"):
            self.terms[key].pk = pk
        self.save_senses()
        self.save_links()
        lines = [
            (term.pk, term.headword, f"{what} from {self.source.name}", "\n".join(term.news))
            for what, terms in [("Added", new.values()), ("Extended", changed)]
            for term in terms
        ]
        insert_rows(Change, ["term", "subject", "what", "after"], lines, collection=self.collection, by=by)

    def save_senses(self) -> None:
        def wording(sense: KnownSense) -> tuple[str, str, bool]:
            return sense.definition, as_json(sense.alternatives), sense.is_gold

        names = ["definition", "alternatives", "is_gold"]
        update_rows(Sense, names, [(*wording(sense), sense.pk) for sense in self.reworded if sense.pk])
        new = {
            (term.pk, sense.is_ordinary, sense.number): sense
            for term in self.terms.values()
            for sense in term.senses
            if not sense.pk
        }
        rows = [(*place, *wording(sense)) for place, sense in new.items()]
        insert_rows(Sense, ["term", "is_ordinary", "number", *names], rows)
        for row in self.stored.order_by().values_list("term", "is_ordinary", "number", "pk"):
            if row[:3] in new:
                new[row[:3]].pk = row[3]

    def save_links(self) -> None:
        for term, sense, other, other_sense in self.synonym_pairs():
            self.link(term, sense, "synonyms", other_sense.pk, f"Synonym: {other.headword}")
            self.link(other, other_sense, "synonyms", sense.pk, f"Synonym: {term.headword}")
        tables: dict[str, tuple[Any, list[str]]] = {
            "tags": (Sense.tags.through, ["sense", "tag"]),
            "sources": (Sense.sources.through, ["sense", "source"]),
            "synonyms": (Sense.synonyms.through, ["from_sense", "to_sense"]),
            "examples__fingerprint": (Example, ["sense", "fingerprint", "source", "text"]),
        }
        for relation, links in self.new_links.items():
            insert_rows(*tables[relation], [(sense.pk, *rest) for sense, *rest in links])

    def synonym_pairs(self) -> Iterator[tuple[KnownTerm, KnownSense, KnownTerm, KnownSense]]:
        """A synonym's headword stands for its sense that names this term back, or else for its first."""
        for (term, key), senses in self.synonyms.items():
            other = self.terms.get(key)
            if other and other is not term:
                theirs = self.synonyms.get((other, term_key(term.headword))) or other.slang()[:1]
                for sense in senses:
                    if not any(("synonyms", each.pk) in sense.links for each in other.senses):
                        yield term, sense, other, theirs[0]
