"""From a survey of the files to ranked findings. Nothing here touches the database."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import log

import msgspec
import numpy as np

from annotation.discovery import evidence
from annotation.discovery.counting import ENOUGH_AUTHORS, Counts
from annotation.discovery.evidence import Use
from annotation.discovery.nominees import Nominees
from annotation.discovery.signs import Signs, Weigher, score_of
from annotation.discovery.survey import Survey
from annotation.discovery.user_names import could_be_a_name, named_after_people
from annotation.discovery.words import EMOJI
from annotation.models.discovery import MIN_DOCUMENTS
from annotation.rules.text import term_key
from slangq.db.bulk import batched

USES_COMPARED, SENTENCES_SHOWN = 12, 5
SPARE_FINDINGS = 300  # as some move down once their sentences are read
REFERENCE_PER_PART = 2000
# Fewer are asked of the reference text, where a word that the community has taken over is often rare.
MIN_OWN_USES, MIN_USES_ELSEWHERE = 5, 3
# Of all words in the language: from words that most speakers know, up to those of grammar.
ORDINARY_RATES = 2e-6, 1e-3
MAX_SHARE_IN_A_PHRASE = 2 / 3


class Finding(msgspec.Struct):
    term: str
    forms: list[str]
    documents: int
    uses: int
    authors: int | None
    per_million: float
    general_per_million: float | None
    reference_per_million: float | None
    signs: Signs
    sentences: list[Use]


class OrdinaryWord(msgspec.Struct):
    """One that the community may use in a sense of its own."""

    finding: Finding
    own: list[Use]
    elsewhere: list[Use]


@dataclass
class Finder:
    survey: Survey
    report: Callable[[float], None] = lambda share: None

    def count(self) -> None:
        survey = self.survey
        nominees = self.nominate()
        self.counts = Counts(nominees)
        # In a random order, so that the first authors of a word are not all of one month.
        order = random.Random(0).sample(range(len(survey.parts)), len(survey.parts))
        for done, part in enumerate(order):
            self.counts.add(part, survey.texts_of(part), survey.authors[part])
            self.report(done / len(order))
        self.reference_parts = list(batched(survey.reference.in_order(), REFERENCE_PER_PART))
        self.reference = Counts(nominees)
        for part, texts in enumerate(self.reference_parts):
            self.reference.add(
                part, texts, np.arange(len(texts), dtype=np.uint32) + part * REFERENCE_PER_PART
            )
        self.weigher = Weigher(self.counts, self.reference if self.reference.words else None)
        # There are never more authors than documents.
        shared = np.flatnonzero(self.counts.authors >= MIN_DOCUMENTS).tolist()
        self.signs = {
            place: self.weigher.signs(place) for place in shared if is_wordlike(nominees.listed[place].term)
        }
        strange = {place: nominees.listed[place].forms for place in self.signs if self.could_be_a_name(place)}
        self.user_names = named_after_people(strange, survey.names)

    def nominate(self) -> Nominees:
        pieces, sample = self.survey.first_count()
        return Nominees(pieces, sample.in_order(), self.survey.language)

    def could_be_a_name(self, place: int) -> bool:
        nominee, signs = self.counts.nominees.listed[place], self.signs[place]
        frequency = max(map(self.counts.nominees.background.listed_frequency, nominee.forms))
        is_capitalised = signs.get("capitalised", 0) > 0.5
        return "emoji" not in signs and could_be_a_name(nominee.term, frequency, is_capitalised)

    def is_on_rosters(self, place: int, uses: Sequence[Use]) -> bool:
        """Where the files name no authors, this is all that gives a user name away."""
        return 2 * sum(use.is_entry for use in uses) > len(uses) and self.could_be_a_name(place)

    def naming_nobody(self, places: Iterable[int]) -> list[int]:
        """Less the user names, and the phrases that hold one."""
        listed = self.counts.nominees.listed
        names = {form for place in self.user_names for form in listed[place].forms}
        return [place for place in places if names.isdisjoint([*listed[place].forms, *listed[place].words])]

    def best(self, limit: int, passed_over: set[str]) -> list[Finding]:
        """`passed_over` has the keys of spellings that need no finding."""
        listed = self.counts.nominees.listed
        wanted = (place for place in self.signs if passed_over.isdisjoint(map(term_key, listed[place].forms)))
        places = nlargest(
            limit + SPARE_FINDINGS, self.naming_nobody(wanted), lambda place: score_of(self.signs[place])
        )
        uses = evidence.uses_of(places, self.counts, self.survey.texts_of, USES_COMPARED)
        self.user_names |= {place for place in places if self.is_on_rosters(place, uses[place])}
        # With no sentence, mining would not find it either.
        findings = [self.finding(place, uses[place]) for place in self.naming_nobody(places) if uses[place]]
        return best_of(findings, limit)

    def ordinary_words(self, limit: int) -> list[OrdinaryWord]:
        """Those most used beyond the reference text, as a new sense adds to a word's uses."""
        if not (limit and self.reference.words):
            return []
        bound = self.bound_in_phrases()
        free = (place for place in self.naming_nobody(self.signs) if place not in bound)
        places = nlargest(limit, filter(self.is_ordinary, free), self.excess)
        own = evidence.uses_of(places, self.counts, self.survey.texts_of, USES_COMPARED)
        elsewhere = evidence.uses_of(places, self.reference, self.reference_parts.__getitem__, USES_COMPARED)
        return [
            OrdinaryWord(self.finding(place, own[place]), own[place], elsewhere[place])
            for place in places
            if len(own[place]) >= MIN_OWN_USES and len(elsewhere[place]) >= MIN_USES_ELSEWHERE
        ]

    def bound_in_phrases(self) -> set[int]:
        """The words that mostly stand in one phrase, and owe their sense to it. An article makes none."""
        uses, bound = self.counts.uses, set()
        for phrase in range(self.counts.nominees.first_phrase, self.counts.size):
            words, rates = self.weigher.parts_of(phrase)
            if max(rates) <= ORDINARY_RATES[1]:
                bound |= {word for word in words if uses[phrase] >= MAX_SHARE_IN_A_PHRASE * uses[word]}
        return bound

    def is_ordinary(self, place: int) -> bool:
        signs, (lowest, highest) = self.signs[place], ORDINARY_RATES
        return (
            int(self.counts.authors[place]) >= MIN_OWN_USES
            and int(self.reference.authors[place]) >= MIN_USES_ELSEWHERE
            and place < self.counts.nominees.first_phrase
            and signs.get("dictionary", 0) > 0.5 > signs.get("name", 0) + signs.get("platform", 0)
            and lowest <= self.weigher.general_rate(place) <= highest
        )

    def excess(self, place: int) -> float:
        own, other = int(self.counts.documents[place]), int(self.reference.documents[place])
        return log(own * self.reference.words / (other * self.counts.words)) + log(own) / 4

    def finding(self, place: int, uses: Sequence[Use]) -> Finding:
        counts, reference, nominee = self.counts, self.reference, self.counts.nominees.listed[place]
        has_general_rate = counts.nominees.background.is_listed and place < counts.nominees.first_phrase
        repeats = round(evidence.repeated_share(uses), 3)
        return Finding(
            term=nominee.term,
            forms=nominee.forms,
            documents=int(counts.documents[place]),
            uses=int(counts.uses[place]),
            authors=min(int(counts.authors[place]), ENOUGH_AUTHORS) if self.survey.has_authors else None,
            per_million=1e6 * self.weigher.rate(place),
            general_per_million=1e6 * self.weigher.general_rate(place) if has_general_rate else None,
            reference_per_million=1e6 * int(reference.uses[place]) / reference.words
            if reference.words
            else None,
            signs=self.signs[place] | ({"repeats": repeats} if repeats else {}),
            sentences=evidence.varied(uses, SENTENCES_SHOWN, self.survey.language.word_count),
        )


def best_of(findings: Sequence[Finding], limit: int) -> list[Finding]:
    return nlargest(limit, findings, lambda each: score_of(each.signs))


def is_wordlike(term: str) -> bool:
    return any(map(str.isalpha, term)) or bool(EMOJI.match(term))
