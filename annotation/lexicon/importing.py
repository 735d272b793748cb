"""Adding entries to a lexicon, with a record of what each import said."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import msgspec
from django.db import transaction

from annotation.lexicon.entries import LONGEST_EXAMPLE, Entry, Meaning, one_line
from annotation.lexicon.folding import Contribution, FoldedSense, FoldedTerm, Giver, ImportedMeaning, fold
from annotation.lexicon.provenance import Given, own_facts, synonymies
from annotation.lexicon.readers.options import ReadingOptions
from annotation.lexicon.snapshot import LexiconSnapshot
from annotation.lexicon.sources import import_under, source_named
from annotation.models.lexicon import Change, ImportedEntry, Tag
from annotation.models.sources import Import
from annotation.rules.cleaning import tidy
from annotation.rules.excising import without_fingerprinted
from annotation.rules.quoting import holds_any
from annotation.rules.text import fingerprint, term_key
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.db.bulk import insert_rows, widen_cache

NO_MEANING = ImportedMeaning()


@transaction.atomic
def add_entries(
    collection: Collection,
    entries: Iterable[Entry],
    given_by: Import,
    *,
    by: User,
    stated: ReadingOptions | None = None,
) -> dict[str, int]:
    """Counts the entries that `added` a term, `updated` one or left it `unchanged`. None has a fault.

    What is `stated` of the import's source holds for those that the entries name too.
    """
    lock_collection(collection)
    widen_cache()
    importer = LexiconImporter(collection, given_by, stated or ReadingOptions())
    outcomes = Counter(map(importer.add, entries))
    importer.save(by)
    return {outcome: outcomes[outcome] for outcome in ("added", "updated", "unchanged")}


class LexiconImporter:
    def __init__(self, collection: Collection, given_by: Import, stated: ReadingOptions) -> None:
        self.collection, self.given_by, self.stated = collection, given_by, stated
        self.lexicon = LexiconSnapshot(collection)
        self.synonymies = synonymies(self.lexicon.terms, self.lexicon.given)
        self.tags = {(tag.kind, tag.name.casefold()): tag.pk for tag in collection.tags.all()}
        self.spellings: dict[tuple[str, str], str] = {}  # of each tag, as this file first has it
        self.withdrawn = set(collection.withdrawals.values_list("fingerprint", flat=True))
        self.giver, self.tag = cache(self.find_giver), cache(self.find_tag)
        self.given: dict[str, list[Given]] = defaultdict(list)
        self.news: dict[str, list[str]] = defaultdict(list)

    def find_giver(self, source: str) -> Giver:
        """A row may name its own source, which then has its own share of the import."""
        found = self.given_by
        if source:
            named = source_named(self.collection, source, self.stated.licence, self.stated.is_synthetic)
            found = import_under(named, self.given_by)
        return Giver(found.pk, found.source_id)

    def add(self, entry: Entry) -> str:
        key, terms = term_key(entry.term), self.lexicon.terms
        is_new = key not in terms
        if is_new:
            terms[key] = FoldedTerm(one_line(entry.term), senses=[FoldedSense()])
        term, news, own = self.lexicon.edit(key), [], self.given[key]
        for giver, contribution in self.contributions(entry):
            news += fold(term, contribution, giver)
            if own and own[-1][0] == giver:
                own[-1][1].extend(contribution)
            else:
                own.append((giver, contribution))
        if news or is_new:
            self.news[key] += news
        return "added" if is_new else "updated" if news else "unchanged"

    def contributions(self, entry: Entry) -> Iterator[Given]:
        """One for each meaning and source. The term and its variants come from each of the sources."""
        for meaning in entry.senses or [Meaning()]:
            named = meaning.sources if meaning.sources or meaning.definition else entry.sources()
            for position, giver in enumerate(map(self.giver, named or [""])):
                kept = self.as_kept(meaning, giver, has_examples=position == 0)
                meanings = [] if kept == NO_MEANING else [kept]
                yield giver, Contribution(one_line(entry.term), tuple(entry.variants), meanings)

    def as_kept(self, meaning: Meaning, giver: Giver, *, has_examples: bool) -> ImportedMeaning:
        examples = []
        for text in map(tidy, meaning.examples if has_examples else []):
            if 0 < len(text) <= LONGEST_EXAMPLE and not holds_any(text, self.withdrawn):
                mark = fingerprint(text)
                self.lexicon.example_texts.setdefault((giver.pk, mark), text)
                examples.append(mark)
        return ImportedMeaning(
            self.wording(meaning.definition),
            meaning.is_ordinary,
            meaning.is_gold if meaning.definition else None,
            tuple(map(self.wording, meaning.alternatives)),
            tuple([self.tag(kind, name) for kind, names in meaning.tags.items() for name in names]),
            tuple(examples),
            tuple(map(term_key, meaning.synonyms)),
        )

    def wording(self, text: str) -> str:
        return without_fingerprinted(one_line(text), self.withdrawn)

    def find_tag(self, kind: str, written: str) -> tuple[int, str]:
        name = one_line(written)
        key = (kind, name.casefold())
        if key not in self.tags:
            self.tags[key] = Tag.objects.create(
                collection=self.collection, kind=kind, name=name, is_imported=True
            ).pk
        return self.tags[key], self.spellings.setdefault(key, name)

    def save(self, by: User) -> None:
        terms = self.lexicon.terms
        added = {key for key in self.news if not terms[key].pk}
        unrecorded = self.unrecorded()
        for key, own in unrecorded.items():
            earlier = self.lexicon.given.get(key, [])
            if key not in added:
                terms[key].own_facts = own_facts(self.lexicon.original(key), earlier)
            self.lexicon.given[key] = earlier + own if earlier else own
        self.lexicon.change_synonymies(self.synonymies, synonymies(terms, self.lexicon.given))
        self.lexicon.save()
        entries = (
            (terms[key].pk, giver.pk, msgspec.json.encode(contribution).decode())
            for key, own in unrecorded.items()
            for giver, contribution in own
        )
        insert_rows(ImportedEntry, ["term", "given_by", "content"], entries)
        source = self.given_by.source.name
        addition, extension = f"Added from {source}", f"Extended from {source}"
        lines = (
            (terms[key].pk, terms[key].headword, addition if key in added else extension, "\n".join(news))
            for key, news in self.news.items()
        )
        insert_rows(Change, ["term", "subject", "what", "after"], lines, collection=self.collection, by=by)

    def unrecorded(self) -> dict[str, list[Given]]:
        """What this import says of each term, less what it said when its file was read before."""
        recorded = self.lexicon.given
        return {
            key: new
            for key, own in self.given.items()
            if (new := [each for each in own if each not in recorded[key]] if key in recorded else own)
        }
