"""Storing sentences and their usages in bulk. What is there already stays as it is."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Max, QuerySet

from annotation.corpus.mining import Find
from annotation.lexicon.importing import hold
from annotation.models.corpus import Sentence, Usage
from annotation.rules.text import digest, fingerprint
from slangq.accounts.models import Collection
from slangq.bulk import as_json, batched, insert_rows

# One transaction's worth: about half a second, for which annotators' answers wait on SQLite.
BATCH = 20_000


def newest_id(model: Any) -> int:
    return model.objects.aggregate(newest=Max("pk"))["newest"] or 0


class Store:
    """One batch, inside the caller's transaction."""

    def __init__(self, collection: Collection) -> None:
        hold(collection)
        self.collection = collection
        self.terms = dict(collection.terms.order_by().values_list("key", "pk"))
        self.withdrawn = set(collection.withdrawals.values_list("fingerprint", flat=True))
        self.sentences: dict[int, int] = {}  # by digest
        self.usages: dict[tuple[int, int], int] = {}  # by sentence and term; 0 for those just added
        self.originals: dict[
            tuple[int, int], int
        ] = {}  # what a copy is a duplicate of, by fingerprint and term
        self.added = self.copies = self.refused = 0

    def add(self, finds: Sequence[Find]) -> None:
        marked = [(find, digest(find.text), fingerprint(find.text)) for find in finds]
        if self.withdrawn:
            marked = [
                (self.without_withdrawn(find), *marks)
                for find, *marks in marked
                if marks[1] not in self.withdrawn
            ]
        self.refused = len(finds) - len(marked)
        self.look_up({mark for _, _, mark in marked})
        self.add_sentences(marked)
        self.add_usages(marked)

    def ids(self, finds: Sequence[Find]) -> list[int | None]:
        """After `add`, for finds of one term each. None stands for a sentence that was taken down."""
        self.usages |= {(sentence, term): pk for pk, sentence, term in self.new_usages()}
        return [
            self.usages.get((self.sentences.get(digest(find.text), 0), self.terms[term]))
            for find in finds
            for term in find.spans
        ]

    def without_withdrawn(self, find: Find) -> Find:
        """A sentence that was taken down must not come back as another's context."""
        before, after = (
            "" if fingerprint(each) in self.withdrawn else each for each in (find.before, find.after)
        )
        return Find(find.text, find.spans, before, after, find.source)

    def look_up(self, fingerprints: set[int]) -> None:
        fields = [
            "collection",
            "pk",
            "digest",
            "fingerprint",
            "usages",
            "usages__term",
            "usages__duplicate_of",
        ]
        for batch in batched(fingerprints):
            # The collection is checked here, so that the database starts from the fingerprints' index.
            rows = Sentence.objects.filter(fingerprint__in=batch).values_list(*fields)
            for collection, sentence, exact, mark, usage, term, original in rows:
                if collection == self.collection.pk:
                    self.sentences[exact] = sentence
                    self.usages[sentence, term] = usage
                    self.originals.setdefault((mark, term), original or usage)

    def add_sentences(self, marked: Sequence[tuple[Any, ...]]) -> None:
        new: dict[int, tuple[Any, ...]] = {}
        for find, exact, mark in marked:
            if exact not in self.sentences and exact not in new:
                new[exact] = (find.source, find.text, find.before, find.after, exact, mark)
        newest = newest_id(Sentence)
        names = ["source", "text", "before", "after", "digest", "fingerprint"]
        insert_rows(Sentence, names, new.values(), collection=self.collection)
        for collection, exact, pk in Sentence.objects.filter(pk__gt=newest).values_list(
            "collection", "digest", "pk"
        ):
            if collection == self.collection.pk:
                self.sentences[exact] = pk

    def add_usages(self, marked: Sequence[tuple[Any, ...]]) -> None:
        """Those that stand for themselves go in first, so that their copies can point at them."""
        firsts: dict[tuple[int, int], tuple[int, int, str]] = {}
        copies = []
        for mark, row in self.missing_usages(marked):
            group = (mark, row[1])
            if group in self.originals or group in firsts:
                copies.append((group, row))
            else:
                firsts[group] = row
        self.newest = newest_id(Usage)
        names = ["sentence", "term", "spans"]
        insert_rows(Usage, names, firsts.values(), collection=self.collection)
        if copies:
            stored = {(sentence, term): pk for pk, sentence, term in self.new_usages()}
            rows = [(*row, self.originals.get(group) or stored[firsts[group][:2]]) for group, row in copies]
            insert_rows(Usage, [*names, "duplicate_of"], rows, collection=self.collection)
        self.added, self.copies = len(firsts) + len(copies), len(copies)

    def missing_usages(self, marked: Sequence[tuple[Any, ...]]) -> Iterator[tuple[int, tuple[int, int, str]]]:
        for find, exact, mark in marked:
            sentence = self.sentences[exact]
            for key, spans in find.spans.items():
                term = self.terms.get(key)  # it may have been deleted since the reading
                if term and (sentence, term) not in self.usages:
                    self.usages[sentence, term] = 0
                    yield mark, (sentence, term, as_json(spans))

    def new_usages(self) -> QuerySet[Usage, tuple[int, int, int]]:
        return Usage.objects.filter(pk__gt=self.newest).values_list("pk", "sentence", "term")
