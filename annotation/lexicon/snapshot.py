"""A collection's lexicon in memory, so that any number of changes takes a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import permutations
from operator import attrgetter
from typing import Any

import msgspec
import orjson
from django.db.models import Q
from django.utils import timezone

from annotation.lexicon.folding import Contribution, FoldedSense, FoldedTerm, Giver
from annotation.lexicon.inheritance import inheritance_set_aside
from annotation.lexicon.provenance import Given, Synonymy
from annotation.models.lexicon import Example, ImportedEntry, Merge, Sense, Term
from annotation.models.sources import Import
from slangq.accounts.models import Collection
from slangq.db.bulk import as_json, batched, insert_for_ids, insert_rows, json_text, update_rows

CONTRIBUTIONS, TERMS = msgspec.json.Decoder(Contribution), msgspec.msgpack.Decoder(FoldedTerm)
pack = msgspec.msgpack.Encoder().encode
PLAIN_SENSE_FIELDS = ["number", "is_ordinary", "definition", "is_gold", "imported_as", "merged_into"]
SENSE_FIELDS = [*PLAIN_SENSE_FIELDS, "alternatives"]
plain_values = attrgetter(*PLAIN_SENSE_FIELDS)
# Above any sense's number, so that numbers can change places without colliding.
SPARE_NUMBERS = 16_000


class LexiconSnapshot:
    """Call `edit` for a term before changing it, and `save` at the end, under the collection's lock.

    Senses hold their own tags and synonyms, without those inherited through merges.
    """

    def __init__(self, collection: Collection) -> None:
        self.collection, self.stored = collection, Sense.objects.filter(term__collection=collection)
        self.terms: dict[str, FoldedTerm] = {}
        self.senses: dict[int, FoldedSense] = {}
        self.given: dict[str, list[Given]] = defaultdict(list)
        self.example_texts: dict[tuple[int | None, int], str] = {}  # by import and fingerprint
        self.synonymies: set[Synonymy] = set()
        self.packed: dict[str, bytes] = {}  # each term that is being edited, as it is stored
        keys = self.load_terms()
        self.load_senses(keys)
        self.load_links()
        self.load_given(keys)
        self.stored_synonymies = set(self.synonymies)

    def load_terms(self) -> dict[int, str]:
        """Returns their keys, by id."""
        rows = self.collection.terms.values_list(
            "key", "headword", json_text("variants"), json_text("own_facts"), "pk"
        )
        for key, headword, variants, own_facts, pk in rows.iterator():
            self.terms[key] = FoldedTerm(headword, orjson.loads(variants), tuple(orjson.loads(own_facts)), pk)
        return {term.pk: key for key, term in self.terms.items()}

    def load_senses(self, keys: dict[int, str]) -> None:
        rows = self.stored.values_list("term", json_text("alternatives"), *PLAIN_SENSE_FIELDS, "pk")
        for term, alternatives, *values in rows.iterator():
            sense = FoldedSense(*values)
            sense.alternatives = orjson.loads(alternatives)
            self.senses[sense.pk] = sense
            self.terms[keys[term]].senses.append(sense)

    def load_links(self) -> None:
        merges = Merge.objects.filter(into__term__collection=self.collection, is_undone=False)
        gained = list(merges.values_list("into", "gained"))
        tags = {(into, tag) for into, each in gained for tag in each["tags"]}
        synonyms = {frozenset([into, other]) for into, each in gained for other in each["synonyms"]}
        for pk, tag in self.links("tags"):
            if (pk, tag) not in tags:
                self.senses[pk].tags.append(tag)
        for pk, source in self.links("sources"):
            self.senses[pk].sources.append(source)
        for pk, other in self.links("synonyms"):
            if frozenset([pk, other]) not in synonyms:
                self.synonymies.add(frozenset([self.senses[pk], self.senses[other]]))
        examples = Example.objects.filter(source__collection=self.collection)
        for pk, given_by, fingerprint, text in examples.values_list(
            "sense", "given_by", "fingerprint", "text"
        ):
            self.senses[pk].examples.append((given_by, fingerprint))
            self.example_texts[given_by, fingerprint] = text

    def links(self, name: str) -> Iterator[tuple[int, int]]:
        """Each sense's id with each of its tags, sources or synonyms."""
        return (link for link in self.stored.order_by().values_list("pk", name).iterator() if link[1])

    def load_given(self, keys: dict[int, str]) -> None:
        tags = set(self.collection.tags.values_list("pk", flat=True))  # a curator may have deleted some
        givers = {pk: Giver(pk, source) for pk, source in [(None, None), *self.sources().items()]}
        entries = ImportedEntry.objects.filter(term__collection=self.collection).order_by("pk")
        for term, given_by, content in entries.values_list(
            "term", "given_by", json_text("content")
        ).iterator():
            contribution = CONTRIBUTIONS.decode(content)
            for meaning in contribution.meanings:
                meaning.tags = tuple([tag for tag in meaning.tags if tag[0] in tags])
            self.given[keys[term]].append((givers[given_by], contribution))

    def sources(self) -> dict[int | None, int]:
        """Of each import."""
        return dict(Import.objects.filter(source__collection=self.collection).values_list("pk", "source"))

    def edit(self, key: str) -> FoldedTerm:
        term = self.terms[key]
        if term.pk and key not in self.packed:
            self.packed[key] = pack(term)
        return term

    def original(self, key: str) -> FoldedTerm:
        """The term as it is stored."""
        return TERMS.decode(self.packed[key]) if key in self.packed else self.terms[key]

    def edited(self) -> Iterator[tuple[FoldedTerm, FoldedTerm | None]]:
        """Each stored term that has changed, as it was and as it is. It is None if it is to be deleted."""
        for key, packed in self.packed.items():
            if pack(term := self.terms.get(key)) != packed:
                yield self.original(key), term

    def change_synonymies(self, old: set[Synonymy], new: set[Synonymy]) -> None:
        """The imports' synonyms were `old` and are `new`. Pairs that a curator made are left."""
        key_of = (
            {sense: key for key, term in self.terms.items() for sense in term.senses} if old != new else {}
        )
        for pair in old ^ new:
            if pair <= key_of.keys():
                one, other = sorted(pair, key=lambda sense: sense.pk)
                term, fact = self.edit(key_of[one]), f"synonyms {one.pk} {other.pk}"
                if pair in new and pair in self.synonymies:
                    term.own_facts = tuple(sorted({*term.own_facts, fact}))
                elif pair in new:
                    self.synonymies.add(pair)
                elif fact not in term.own_facts:
                    self.synonymies.discard(pair)

    def save(self) -> None:
        edited = list(self.edited())
        was = {sense.pk: sense for old, _ in edited for sense in old.senses}
        new = {key: term for key, term in self.terms.items() if not term.pk}
        terms = [*(term for _, term in edited if term), *new.values()]
        senses = [sense for term in terms for sense in term.senses]
        relinked = {old.pk for old, term in edited if not term or links_of(old) != links_of(term)}
        with inheritance_set_aside(relinked | self.terms_with_changed_synonyms()):
            self.save_terms(edited, new)
            self.save_senses(terms, was)
            self.save_links(senses, was)
            self.save_synonymies(dropped={self.senses[pk] for pk in was}.difference(senses))
            delete_rows(Term, [old.pk for old, term in edited if not term])

    def terms_with_changed_synonyms(self) -> set[int]:
        senses = {sense for pair in self.synonymies ^ self.stored_synonymies for sense in pair}
        return {term.pk for term in self.terms.values() if not senses.isdisjoint(term.senses)}

    def save_terms(
        self, edited: list[tuple[FoldedTerm, FoldedTerm | None]], new: dict[str, FoldedTerm]
    ) -> None:
        def row(term: FoldedTerm) -> tuple[str, str, str]:
            return term.headword, as_json(term.variants), as_json(term.own_facts)

        names = ["headword", "variants", "own_facts"]
        update_rows(
            Term, names, [(*row(term), term.pk) for old, term in edited if term and row(term) != row(old)]
        )
        respelt = (old.pk for old, term in edited if term and set(term.variants) != set(old.variants))
        for batch in batched(respelt):
            Term.objects.filter(pk__in=batch).update(forms_changed_at=timezone.now())
        rows = [(key, *row(term)) for key, term in new.items()]
        ids = insert_for_ids(Term, ["key", *names], rows, collection=self.collection)
        for term, pk in zip(new.values(), ids, strict=True):
            term.pk = pk

    def save_senses(self, terms: list[FoldedTerm], was: dict[int, FoldedSense]) -> None:
        def row(sense: FoldedSense) -> tuple[Any, ...]:
            return *plain_values(sense), as_json(sense.alternatives)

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

        new = {each: term.pk for term in terms for each in term.senses if not each.pk}
        ids = insert_for_ids(
            Sense, ["term", *SENSE_FIELDS], [(term, *row(each)) for each, term in new.items()]
        )
        for sense, pk in zip(new, ids, strict=True):
            sense.pk = pk

    def save_links(self, senses: list[FoldedSense], was: dict[int, FoldedSense]) -> None:
        def differences(name: str) -> tuple[list[tuple[int, Any]], list[tuple[int, Any]]]:
            old = {(each.pk, x) for each in senses if each.pk in was for x in getattr(was[each.pk], name)}
            new = {(each.pk, x): None for each in senses for x in getattr(each, name)}
            return list(old.difference(new)), [link for link in new if link not in old]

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
        source_of = self.sources()
        # An example with no text has been taken down since it was imported.
        rows = [
            (pk, *example, source_of[example[0]], self.example_texts[example])
            for pk, example in added
            if example in self.example_texts
        ]
        insert_rows(Example, ["sense", "given_by", "fingerprint", "source", "text"], rows)

    def save_synonymies(self, dropped: set[FoldedSense]) -> None:
        def both_ways(pairs: set[Synonymy]) -> list[tuple[int, int]]:
            return [(one.pk, other.pk) for pair in pairs for one, other in permutations(pair)]

        wanted = {pair for pair in self.synonymies if pair.isdisjoint(dropped)}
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
