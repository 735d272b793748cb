"""Usages that come ready-made, in a file of labels or a finished data set."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from annotation.corpus.mining import LONGEST_TEXT, Candidate
from annotation.corpus.storing import BATCH, UsageWriter
from annotation.lexicon.entries import LONGEST_TERM, Entry
from annotation.lexicon.importing import add_entries
from annotation.lexicon.spellings import matcher_for, spellings
from annotation.models.sources import Import
from annotation.rules.cleaning import tidy
from annotation.rules.matching import Matcher
from annotation.rules.text import key_of
from slangq.accounts.models import Collection, User
from slangq.db.bulk import batched
from slangq.errors import InputError


@dataclass
class Stored:
    usages: list[int | None]  # for each row
    failures: dict[int, str]  # by the row's index


def store_usages(collection: Collection, rows: Sequence[tuple[str, str, Import]], *, by: User) -> Stored:
    """Find or store each (term, sentence, import), adding the terms that the lexicon lacks.

    Unless the caller holds a transaction, each batch of rows has its own.
    """
    known = spellings(collection)
    named = {key_of(term): [term] for term in {term for term, _, _ in rows} if len(term) <= LONGEST_TERM}
    matcher = matcher_for(collection, named | known)
    # A file of labels repeats each usage for each annotator.
    outcomes: dict[tuple[str, str], int | str] = {}
    finds: dict[tuple[str, str, int], Candidate] = {}
    new_terms: dict[Import, list[Entry]] = defaultdict(list)
    distinct = {(term, sentence, given_by.id): given_by for term, sentence, given_by in rows}
    for (term, sentence, import_id), given_by in distinct.items():
        try:
            finds[term, sentence, import_id] = find_in(sentence, term, given_by, matcher)
        except InputError as error:
            outcomes[term, sentence] = str(error)
            continue
        if key_of(term) not in known:
            known[key_of(term)] = [term]
            new_terms[given_by].append(Entry(term))
    for given_by, entries in new_terms.items():
        add_entries(collection, entries, given_by, by=by)
    for (term, sentence, _), usage in zip(finds, store_finds(collection, list(finds.values())), strict=True):
        outcomes[term, sentence] = usage or "the sentence was taken down."
    in_order = [outcomes[term, sentence] for term, sentence, _ in rows]
    return Stored(
        usages=[each if isinstance(each, int) else None for each in in_order],
        failures={index: each for index, each in enumerate(in_order) if isinstance(each, str)},
    )


def find_in(sentence: str, term: str, given_by: Import, matcher: Matcher[str]) -> Candidate:
    key, text = key_of(term), tidy(sentence)
    if not key or max(len(key), len(term)) > LONGEST_TERM:
        raise InputError(f"the term must have from 1 to {LONGEST_TERM} characters.")
    if len(text) > LONGEST_TEXT:
        raise InputError(f"the sentence is over the limit of {LONGEST_TEXT:,} characters.")
    if not (spans := matcher.spans_of(key, text)):
        raise InputError("the term is not in the sentence. If it is spelt otherwise there, add that variant.")
    return Candidate(text, {key: spans}, given_by=given_by.pk)


def store_finds(collection: Collection, finds: list[Candidate]) -> list[int | None]:
    ids = []
    for some in batched(finds, BATCH):
        batch = UsageWriter(collection, some)
        with transaction.atomic():
            batch.store()
            ids += batch.ids()
    return ids
