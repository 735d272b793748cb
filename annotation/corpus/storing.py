"""Storing sentences and their usages in bulk. What is there already stays as it is."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import F

from annotation.corpus.mining import Candidate
from annotation.models.corpus import SETTING, RepeatedUsage, Sentence, Usage
from annotation.models.sources import Import
from annotation.rules.quoting import cells_without, holds_any
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection
from slangq.db.bulk import as_json, batched, insert_for_ids, insert_rows, update_rows, widen_cache
from slangq.registry import announce

# One transaction's worth: a fraction of a second, for which annotators' answers wait on SQLite.
BATCH = 20_000

Pair = tuple[int, int]


class UsageWriter:
    """One batch. Call `store` inside a transaction."""

    def __init__(self, collection: Collection, finds: Sequence[Candidate]) -> None:
        self.collection, self.finds = collection, finds
        self.sentences: dict[int, Pair] = {}  # each one's id and source, by digest
        self.usages: dict[Pair, int] = {}  # by sentence and term; 0 for one that is just being added
        self.originals: dict[Pair, int] = {}  # what a copy points at, by fingerprint and term
        self.sole_givers: dict[
            int, int | None
        ] = {}  # the import that gave all of a sentence's usages, by digest
        self.recorded: set[tuple[int, int, int]] = set()  # sentence, term and import
        self.repeats: dict[tuple[int, int, int], Candidate] = {}  # likewise, of those to record

    def store(self) -> dict[str, int]:
        """How many `usages` were new, and how many of those are `copies`."""
        lock_collection(self.collection)
        widen_cache()
        self.terms = dict(self.collection.terms.order_by().values_list("key", "pk"))
        imports = Import.objects.filter(source__collection=self.collection)
        self.sources = dict(imports.values_list("pk", "source"))
        finds = self.without_withdrawn()
        self.look_up({find.fingerprint for find in finds})
        self.add_columns(finds)
        self.add_sentences(finds)
        counts = self.add_usages(finds)
        self.add_repeats()
        self.announce_barred(finds)
        return counts

    def ids(self) -> list[int | None]:
        """Once stored, each usage's id. None stands for a sentence that was taken down."""
        return [
            self.usages.get((self.sentences.get(find.digest, (0,))[0], self.terms.get(term, 0)))
            for find in self.finds
            for term in find.spans
        ]

    def without_withdrawn(self) -> Sequence[Candidate]:
        """What was taken down must not come back, not even among others, as context or in a column."""
        withdrawn = set(self.collection.withdrawals.values_list("fingerprint", flat=True))
        if not withdrawn:
            return self.finds
        for find in self.finds:
            find.before = "" if holds_any(find.before, withdrawn) else find.before
            find.after = "" if holds_any(find.after, withdrawn) else find.after
            find.columns = cells_without(find.columns or {}, withdrawn) or None
        return [find for find in self.finds if not holds_any(find.text, withdrawn)]

    def look_up(self, fingerprints: set[int]) -> None:
        # "+ 0" keeps SQLite off the collection's index, by which it would read every sentence for each batch.
        own = Sentence.objects.alias(owner=F("collection") + 0).filter(owner=self.collection.pk)
        known = own.values_list(
            "pk", "source", "digest", "fingerprint", "usages", "usages__term",
            "usages__duplicate_of", "usages__given_by", "usages__repeats__given_by",
        )  # fmt: skip
        for batch in batched(sorted(fingerprints)):
            for row in known.filter(fingerprint__in=batch):
                sentence, source, exact, mark, usage, term, original, first, later = row
                self.sentences[exact] = (sentence, source)
                self.usages[sentence, term] = usage
                self.originals.setdefault((mark, term), original or usage)
                self.sole_givers[exact] = first if self.sole_givers.get(exact, first) == first else None
                self.recorded |= {(sentence, term, first), (sentence, term, later)}

    def add_columns(self, finds: Sequence[Candidate]) -> None:
        """Mining a file again may bring a month or columns that were not asked for the first time."""
        again = {
            self.sentences[find.digest][0]: find
            for find in reversed(finds)
            if (find.month or find.community or find.columns)
            and self.sole_givers.get(find.digest) == find.given_by
        }
        changed = []
        for batch in batched(again):
            stored = Sentence.objects.filter(pk__in=batch).values_list("pk", "month", "community", "columns")
            for pk, month, community, columns in stored:
                find, had = again[pk], (month, community, columns or {})
                month = find.month if find.month.startswith(month) else month
                has = (month, community or find.community, (find.columns or {}) | had[2])
                if has != had:
                    changed.append((*has[:2], as_json(has[2]) if has[2] else None, pk))
        update_rows(Sentence, ["month", "community", "columns"], changed)

    def add_sentences(self, finds: Sequence[Candidate]) -> None:
        new: dict[int, tuple[Any, ...]] = {}
        for find in finds:
            if find.digest not in self.sentences and find.digest not in new:
                keys = find.digest, find.fingerprint, find.search_key, find.position
                new[find.digest] = (self.sources[find.given_by], find.text, *keys, *find.setting())
                self.sole_givers[find.digest] = find.given_by
        names = ["source", "text", "digest", "fingerprint", "search_key", "position", *SETTING]
        ids = insert_for_ids(Sentence, names, list(new.values()), collection=self.collection)
        self.sentences |= {exact: (pk, row[0]) for (exact, row), pk in zip(new.items(), ids, strict=True)}

    def add_usages(self, finds: Sequence[Candidate]) -> dict[str, int]:
        """Those that stand for themselves go in first, so that their copies can point at them."""
        firsts: dict[Pair, tuple[Any, ...]] = {}
        copies = []
        for group, row in self.missing_usages(finds):
            if group in self.originals or group in firsts:
                copies.append((group, row))
            else:
                firsts[group] = row
        self.originals.update(zip(firsts, self.insert_usages(list(firsts.values())), strict=True))
        self.insert_usages([(*row, self.originals[group]) for group, row in copies], "duplicate_of")
        return {"usages": len(firsts) + len(copies), "copies": len(copies)}

    def insert_usages(self, rows: list[tuple[Any, ...]], *further: str) -> Sequence[int]:
        names = ["sentence", "term", "source", "given_by", "spans", *further]
        ids = insert_for_ids(Usage, names, rows, collection=self.collection)
        self.usages |= {row[:2]: pk for row, pk in zip(rows, ids, strict=True)}
        return ids

    def missing_usages(self, finds: Sequence[Candidate]) -> Iterator[tuple[Pair, Any]]:
        for find in finds:
            sentence, source = self.sentences[find.digest]
            for key, spans in find.spans.items():
                term = self.terms.get(key)  # it may have been deleted since the reading
                if not term:
                    continue
                if (sentence, term) not in self.usages:
                    self.usages[sentence, term] = 0
                    yield (find.fingerprint, term), (sentence, term, source, find.given_by, as_json(spans))
                # A new usage of another import's sentence is a repeat too, as its context may be needed.
                is_shared = self.sole_givers[find.digest] != find.given_by
                if is_shared and (sentence, term, find.given_by) not in self.recorded:
                    self.repeats.setdefault((sentence, term, find.given_by), find)

    def add_repeats(self) -> None:
        rows = [
            (self.usages[sentence, term], given_by, *find.setting())
            for (sentence, term, given_by), find in self.repeats.items()
        ]
        insert_rows(RepeatedUsage, ["usage", "given_by", *SETTING], rows)

    def announce_barred(self, finds: Sequence[Candidate]) -> None:
        """A sentence that a barred source turns out to have may be in a release or a crowd round already."""
        if not self.repeats:
            return
        barred = Import.objects.filter(source__collection=self.collection, source__is_redistributable=False)
        ids = set(barred.values_list("pk", flat=True))
        repeated = {sentence for sentence, _, given_by in self.repeats if given_by in ids}
        if fingerprints := {find.fingerprint for find in finds if self.sentences[find.digest][0] in repeated}:
            announce("RIGHTS_LISTENERS", fingerprints)
