"""Folding what an import says into a term. It only adds, so doing it twice changes nothing."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import msgspec

from annotation.lexicon.entries import MAX_SENSES, distinct_variants, wording_key
from slangq.errors import InputError


class ImportedMeaning(msgspec.Struct, omit_defaults=True, gc=False):
    """A Meaning as it is kept. It holds no example's text, which a takedown would have to find."""

    definition: str = ""
    is_ordinary: bool = False
    is_gold: bool | None = None
    alternatives: tuple[str, ...] = ()
    tags: tuple[tuple[int, str], ...] = ()  # each one's id, and its name as the file spelt it
    examples: tuple[int, ...] = ()  # fingerprints
    synonyms: tuple[str, ...] = ()  # terms' keys


class Contribution(msgspec.Struct, omit_defaults=True, gc=False):
    """What one import says of one term."""

    headword: str
    variants: tuple[str, ...] = ()
    meanings: list[ImportedMeaning] = []

    def extend(self, more: Contribution) -> None:
        self.variants += tuple(each for each in more.variants if each not in self.variants)
        self.meanings += more.meanings


class Giver(NamedTuple):
    """An import and its source. Both are None where nothing records them."""

    pk: int | None
    source: int | None


class FoldedSense(msgspec.Struct, eq=False, array_like=True, gc=False):
    number: int = 1
    is_ordinary: bool = False
    definition: str = ""
    is_gold: bool = False
    imported_as: str | None = None
    merged_into: int | None = None
    pk: int = 0  # until it is stored
    alternatives: list[str] = []
    tags: list[int] = []
    sources: list[int] = []
    examples: list[tuple[int | None, int]] = []  # import and fingerprint
    synonyms: tuple[str, ...] = ()  # the keys of the terms that imports name

    @property
    def key(self) -> str:
        return wording_key(self.definition)


class FoldedTerm(msgspec.Struct, eq=False, array_like=True, gc=False):
    headword: str
    variants: list[str] = []
    own_facts: tuple[str, ...] = ()
    pk: int = 0
    senses: list[FoldedSense] = []

    def slang(self) -> list[FoldedSense]:
        return [sense for sense in self.senses if not (sense.is_ordinary or sense.merged_into)]

    def next_number(self, is_ordinary: bool) -> int:
        return max((each.number for each in self.senses if each.is_ordinary == is_ordinary), default=0) + 1


def fold(term: FoldedTerm, contribution: Contribution, giver: Giver) -> list[str]:
    """Returns a line for each thing that was new, for the history."""
    news = []
    if contribution.variants:
        variants = distinct_variants(term.headword, [*term.variants, *contribution.variants])
        news += [f"Variant: {each}" for each in variants[len(term.variants) :]]
        term.variants = variants
    for meaning in contribution.meanings:
        sense = known_sense(term, meaning)
        if not sense:
            sense = new_sense(term, meaning)
            news.append(f"{'Ordinary sense' if sense.is_ordinary else 'Sense'}: {sense.definition}")
        news += enrich(term, sense, meaning, giver)
    return news


def wordings(sense: FoldedSense) -> Iterator[str]:
    return map(wording_key, [sense.definition, *sense.alternatives])


def known_sense(term: FoldedTerm, meaning: ImportedMeaning) -> FoldedSense | None:
    if not (wording := wording_key(meaning.definition)):
        return term.slang()[0]
    # One that is only another sense's paraphrase gets a sense of its own, as its words would be lost there.
    for sense in term.senses:
        if sense.key == wording:
            return sense
    return None


def new_sense(term: FoldedTerm, meaning: ImportedMeaning) -> FoldedSense:
    """A term's first definition goes to the sense that was waiting for one."""
    sense = term.slang()[0]
    is_first = not (meaning.is_ordinary or sense.definition)
    if not is_first:
        if sum(each.is_ordinary == meaning.is_ordinary for each in term.senses) >= MAX_SENSES:
            raise InputError(f"“{term.headword}” would have over the limit of {MAX_SENSES:,} senses.")
        sense = FoldedSense(term.next_number(meaning.is_ordinary), meaning.is_ordinary)
        term.senses.append(sense)
    sense.definition = meaning.definition
    sense.is_gold = is_first if meaning.is_gold is None else meaning.is_gold
    return sense


def enrich(term: FoldedTerm, sense: FoldedSense, meaning: ImportedMeaning, giver: Giver) -> list[str]:
    news = []
    for alternative in meaning.alternatives:
        if wording_key(alternative) not in wordings(sense):
            sense.alternatives.append(alternative)
            news.append(f"Alternative: {alternative}")
    for tag, name in meaning.tags:
        # Without a definition, a tag is about the term, and any of its senses may have it.
        if tag not in sense.tags and (
            meaning.definition or all(tag not in each.tags for each in term.senses)
        ):
            sense.tags.append(tag)
            news.append(f"Tag: {name}")
    # A file names no source for an ordinary sense, so a known one keeps its own.
    keeps_sources = sense.is_ordinary and (sense.sources or sense.pk)
    if meaning.definition and giver.source and giver.source not in sense.sources and not keeps_sources:
        if sense.sources or sense.pk:
            news.append(f"Another source for: {sense.definition}")
        sense.sources.append(giver.source)
    for fingerprint in meaning.examples:
        if all(known != fingerprint for _, known in sense.examples):
            news.append("An example")
        if (giver.pk, fingerprint) not in sense.examples:
            sense.examples.append((giver.pk, fingerprint))
    sense.synonyms += meaning.synonyms
    return news


def synonym_pairs(terms: Mapping[str, FoldedTerm]) -> Iterable[tuple[str, FoldedSense, str, FoldedSense]]:
    """A synonym's headword stands for its sense that names this term back, or else for its first."""
    linked: set[tuple[FoldedSense, str]] = set()
    named = [
        (key, sense, other)
        for key, term in terms.items()
        for sense in term.senses
        for other in sense.synonyms
    ]
    for key, sense, other in sorted(named, key=lambda each: each[0]):
        if other in terms and other != key and (sense, other) not in linked:
            theirs = next((each for each in terms[other].senses if key in each.synonyms), None)
            theirs = theirs or terms[other].slang()[0]
            linked |= {(sense, other), (theirs, key)}
            yield key, sense, other, theirs
