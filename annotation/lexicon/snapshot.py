"""A collection's lexicon in memory, so that any number of changes takes a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations
from typing import Any

import msgspec
from django.db.models import Q
from django.utils import timezone

from annotation.lexicon.folding import Contribution, FoldedSense, FoldedTerm, Giver
from annotation.lexicon.inheritance import inheritance_set_aside
from annotation.lexicon.provenance import Given, Synonymy
from annotation.models.lexicon import Example, ImportedEntry, Merge, Sense, Term
from annotation.models.sources import Import
from slangq.accounts.models import Collection
from slangq.db.bulk import as_json, batched, insert_rows, json_text, update_rows

CONTRIBUTIONS = msgspec.json.Decoder(Contribution)
SENSE_FIELDS = [
    "number",
    "is_ordinary",
    "definition",
    "is_gold",
    "alternatives",
    "imported_as",
    "merged_into",
]
# Above any sense's number, so that numbers can change places without colliding.
SPARE_NUMBERS = 16_000


class LexiconSnapshot:
    """Call `edit` for a term before changing it, and `save` at the end, under the collection's lock.

    Senses hold their own tags and synonyms, without those inherited through merges.
    """

    def __init__(self, collection: Collection) -> None:
        self.collection, self.stored = collection, Sense.objects.filter(term__collection=collection)
        rows = collection.terms.values_list("key", "headword", "variants", "own_facts", "pk")
        self.terms = {row[0]: FoldedTerm(*row[1:]) for row in rows}
        self.senses: dict[int, FoldedSense] = {}
        for key, *values in self.stored.values_list("term__key", *SENSE_FIELDS, "pk"):
            self.senses[values[-1]] = FoldedSense(*values)
            self.terms[key].senses.append(self.senses[values[-1]])
        self.example_texts: dict[tuple[int | None, int], str] = {}  # by import and fingerprint
        self.synonymies: set[Synonymy] = set()
        self.load_links()
        self.stored_synonymies = set(self.synonymies)
        self.given: dict[str, list[Given]] = defaultdict(list)
        entries = ImportedEntry.objects.filter(term__collection=collection).order_by("pk")
        tags = set(collection.tags.values_list("pk", flat=True))
        for key, pk, source, content in entries.values_list(
            "term__key", "given_by", "given_by__source", json_text("content")
        ):
            contribution = CONTRIBUTIONS.decode(content)
            for meaning in contribution.meanings:
                meaning.tags = [
                    tag for tag in meaning.tags if tag[0] in tags
                ]  # a curator may have deleted one
            self.given[key].append((Giver(pk, source), contribution))
        self.originals: dict[str, FoldedTerm] = {}  # as stored, of the terms that are being changed

    def load_links(self) -> None:
        merges = Merge.objects.filter(into__term__collection=self.collection, is_undone=False)
        gained = list(merges.values_list("into", "gained"))
        tags = {(into, tag) for into, each in gained for tag in each["tags"]}
        synonyms = {frozenset([into, other]) for into, each in gained for other in each["synonyms"]}
        for pk, tag in self.stored.order_by().values_list("pk", "tags"):
            if tag and (pk, tag) not in tags:
                self.senses[pk].tags.append(tag)
        for pk, source in self.stored.order_by().values_list("pk", "sources"):
            if source:
                self.senses[pk].sources.append(source)
        for pk, other in self.stored.order_by().values_list("pk", "synonyms"):
            if other and frozenset([pk, other]) not in synonyms:
                self.synonymies.add(frozenset([self.senses[pk], self.senses[other]]))
        examples = Example.objects.filter(source__collection=self.collection)
        for pk, given_by, fingerprint, text in examples.values_list(
            "sense", "given_by", "fingerprint", "text"
        ):
            self.senses[pk].examples.append((given_by, fingerprint))
            self.example_texts[given_by, fingerprint] = text

    def edit(self, key: str) -> FoldedTerm:
        term = self.terms[key]
        if term.pk and key not in self.originals:
            self.originals[key] = replace(term, senses=[sense.copy() for sense in term.senses])
        return term

    def edited(self) -> Iterator[tuple[FoldedTerm, FoldedTerm | None]]:
        """Each stored term that was edited, as it was and as it is. It is None if it is to be deleted."""
        return ((original, self.terms.get(key)) for key, original in self.originals.items())

    def change_synonymies(self, old: set[Synonymy], new: set[Synonymy]) -> None:
        """The imports' synonyms were `old` and are `new`. Pairs that a curator made are left."""
        key_of = (
            {sense: key for key, term in self.terms.items() for sense in term.senses} if old != new else {}
        )
        for pair in old ^ new:
            if pair <= key_of.keys():
                one, other = sorted(pair, key=lambda sense: sense.pk)
                term, fact = self.edit(key_of[one]), f"synonyms {one.pk} {other.pk}"
                self.edit(key_of[other])
                if pair in new and pair in self.synonymies:
                    term.own_facts = sorted({*term.own_facts, fact})
                elif pair in new:
                    self.synonymies.add(pair)
                elif fact not in term.own_facts:
                    self.synonymies.discard(pair)

    def save(self) -> None:
        was = {sense.pk: sense for original in self.originals.values() for sense in original.senses}
        new = {key: term for key, term in self.terms.items() if not term.pk}
        terms = [*(term for _, term in self.edited() if term), *new.values()]
        senses = [sense for term in terms for sense in term.senses]
        relinked = {sense.pk for pair in self.synonymies ^ self.stored_synonymies for sense in pair}
        retagged = [
            old.pk
            for old, term in self.edited()
            if not term or links_of(old) != links_of(term) or any(each.pk in relinked for each in term.senses)
        ]
        with inheritance_set_aside(retagged):
            self.save_terms(new)
            self.save_senses(terms, was)
            self.save_links(senses, was)
            self.save_synonymies({*self.senses.values(), *senses} - self.dropped(senses, was))
            delete_rows(Term, [old.pk for old, term in self.edited() if not term])

    def dropped(self, senses: Iterable[FoldedSense], was: dict[int, FoldedSense]) -> set[FoldedSense]:
        return {self.senses[pk] for pk in was}.difference(senses)

    def save_terms(self, new: dict[str, FoldedTerm]) -> None:
        def row(term: FoldedTerm) -> tuple[str, str, str]:
            return term.headword, as_json(term.variants), as_json(term.own_facts)

        names = ["headword", "variants", "own_facts"]
        update_rows(
            Term,
            names,
            [(*row(term), term.pk) for old, term in self.edited() if term and row(term) != row(old)],
        )
        respelt = (old.pk for old, term in self.edited() if term and set(term.variants) != set(old.variants))
        for batch in batched(respelt):
            Term.objects.filter(pk__in=batch).update(forms_changed_at=timezone.now())
        insert_rows(
            Term,
            ["key", *names],
            [(key, *row(term)) for key, term in new.items()],
            collection=self.collection,
        )
        for key, pk in self.collection.terms.order_by().values_list("key", "pk") if new else []:
            if key in new:
                new[key].pk = pk

    def save_senses(self, terms: list[FoldedTerm], was: dict[int, FoldedSense]) -> None:
        def row(sense: FoldedSense) -> tuple[Any, ...]:
            values = (getattr(sense, name) for name in SENSE_FIELDS)
            return tuple(as_json(value) if isinstance(value, list) else value for value in values)

        kept = {sense.pk: sense for term in terms for sense in term.senses if sense.pk}
        changed = [sense for pk, sense in kept.items() if row(sense) != row(was[pk])]
        moving = [
            *(was[pk] for pk in was.keys() - kept),
            *(each for each in changed if each.number != was[each.pk].number),
        ]
        update_rows(Sense, ["number"], [(SPARE_NUMBERS + was[each.pk].number, each.pk) for each in moving])
        update_rows(Sense, SENSE_FIELDS, [(*row(sense), sense.pk) for sense in changed])
        update_rows(Sense, ["merged_into"], [(None, pk) for pk in was.keys() - kept])
        delete_rows(Sense, was.keys() - kept)
        # Drafts and scores were made for the old definition, and a merge of it no longer holds.
        for batch in batched(each.pk for each in changed if each.key != was[each.pk].key):
            Sense.objects.filter(pk__in=batch).update(drafts=[], scores={})
            Merge.objects.filter(Q(sense__in=batch) | Q(into__in=batch)).delete()

        new = {
            (term.pk, each.is_ordinary, each.number): each
            for term in terms
            for each in term.senses
            if not each.pk
        }
        insert_rows(
            Sense, ["term", *SENSE_FIELDS], [(term, *row(sense)) for (term, _, _), sense in new.items()]
        )
        for term_id, is_ordinary, number, pk in (
            self.stored.order_by().values_list("term", "is_ordinary", "number", "pk") if new else []
        ):
            if sense := new.get((term_id, is_ordinary, number)):
                sense.pk = pk

    def save_links(self, senses: list[FoldedSense], was: dict[int, FoldedSense]) -> None:
        def differences(name: str) -> tuple[list[tuple[int, Any]], list[tuple[int, Any]]]:
            old = [(each.pk, x) for each in senses if each.pk in was for x in getattr(was[each.pk], name)]
            new = [(each.pk, x) for each in senses for x in getattr(each, name)]
            stored = set(old)
            return list(stored.difference(new)), [link for link in dict.fromkeys(new) if link not in stored]

        tables: list[tuple[str, str, Any]] = [
            ("tags", "tag", Sense.tags.through),
            ("sources", "source", Sense.sources.through),
        ]
        for name, column, model in tables:
            removed, added = differences(name)
            delete_links(model, ["sense", column], removed)
            insert_rows(model, ["sense", column], added)
        removed, added = differences("examples")
        delete_links(
            Example, ["sense", "given_by", "fingerprint"], [(pk, *example) for pk, example in removed]
        )
        source_of = dict(
            Import.objects.filter(source__collection=self.collection).values_list("pk", "source")
        )
        # An example with no text has been taken down since it was imported.
        rows = [
            (pk, *example, source_of[example[0]], self.example_texts[example])
            for pk, example in added
            if example in self.example_texts
        ]
        insert_rows(Example, ["sense", "given_by", "fingerprint", "source", "text"], rows)

    def save_synonymies(self, existing: set[FoldedSense]) -> None:
        def both_ways(pairs: set[Synonymy]) -> list[tuple[int, int]]:
            return [(one.pk, other.pk) for pair in pairs for one, other in permutations(pair)]

        wanted = {pair for pair in self.synonymies if pair <= existing}
        names = ["from_sense", "to_sense"]
        delete_links(Sense.synonyms.through, names, both_ways(self.stored_synonymies - wanted))
        insert_rows(Sense.synonyms.through, names, both_ways(wanted - self.stored_synonymies))


def links_of(term: FoldedTerm) -> list[tuple[int, bool, list[int]]]:
    return [(sense.pk, bool(sense.definition), sense.tags) for sense in term.senses]


def delete_rows(model: Any, ids: Iterable[int]) -> None:
    for batch in batched(ids):
        model.objects.filter(pk__in=batch).delete()


def delete_links(model: Any, names: list[str], links: list[tuple[Any, ...]]) -> None:
    unwanted = set(links)
    for batch in batched({link[0] for link in links}):
        rows = model.objects.filter(**{f"{names[0]}__in": batch}).values_list("pk", *names)
        delete_rows(model, [pk for pk, *link in rows if tuple(link) in unwanted])
