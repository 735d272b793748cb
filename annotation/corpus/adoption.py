"""Usages that come ready-made, in a file of labels or a finished data set."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from annotation.corpus.mining import LONGEST_TEXT, Find, spellings
from annotation.corpus.storing import BATCH, Store
from annotation.lexicon.entries import Entry
from annotation.lexicon.importing import add_entries
from annotation.models.lexicon import Source
from annotation.rules.cleaning import tidy
from annotation.rules.matching import Matcher, key_of
from slangq.accounts.models import Collection, User
from slangq.bulk import batched


@dataclass
class Stored:
    usages: list[int | None]  # for each row
    failures: dict[int, str]  # by the row's index


def store_usages(collection: Collection, rows: Sequence[tuple[str, str, Source]], *, by: User) -> Stored:
    """Find or store each (term, sentence, source), adding the terms that the lexicon lacks.

    Unless the caller holds a transaction, each batch of rows has its own.
    """
    known = spellings(collection)
    faults = {term: Entry(term).fault() for term in {term for term, _, _ in rows}}
    matcher = Matcher({key_of(term): [term] for term, fault in faults.items() if not fault} | known)
    stored = Stored([None] * len(rows), {})
    finds: dict[tuple[str, str], Find] = {}  # a file of labels repeats each usage for each annotator
    places: dict[tuple[str, str], list[int]] = {}
    new_terms: dict[str, tuple[Entry, Source]] = {}
    for index, (term, sentence, source) in enumerate(rows):
        if (term, sentence) not in finds:
            key, text = key_of(term), tidy(sentence)
            if fault := faults[term]:
                stored.failures[index] = f"the term cannot be used: {fault[0]}"
            elif len(text) > LONGEST_TEXT:
                stored.failures[index] = f"the sentence is over the limit of {LONGEST_TEXT:,} characters."
            elif not (spans := matcher.spans_of(key, text)):
                stored.failures[index] = "the term is not in the sentence. Add the spelling there as a variant."
            else:
                finds[term, sentence] = Find(text, {key: spans}, source=source.pk)
                if key not in known:
                    new_terms.setdefault(key, (Entry(term), source))
        if index not in stored.failures:
            places.setdefault((term, sentence), []).append(index)
    for source in {source for _, source in new_terms.values()}:
        add_entries(collection, [entry for entry, its in new_terms.values() if its == source], source, by=by)
    for pair, usage in zip(finds, store_finds(collection, list(finds.values())), strict=True):
        for index in places[pair]:
            stored.usages[index] = usage
            if not usage:
                stored.failures[index] = "the sentence was taken down."
    return stored


def store_finds(collection: Collection, finds: list[Find]) -> list[int | None]:
    ids = []
    for batch in batched(finds, BATCH):
        with transaction.atomic():
            store = Store(collection)
            store.add(batch)
            ids += store.ids(batch)
    return ids
