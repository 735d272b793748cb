"""Writing imported labels a batch at a time, so that annotators never wait long for the database.

They count for nothing until `take_effect`: a new label is pending, and a changed one's next answer is
written but not yet its newest.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import F, OuterRef, QuerySet, Subquery

from annotation.models.corpus import Usage
from annotation.models.labelling import Answer, Assignment, Item, Round, State
from annotation.models.people import Annotator
from slangq.accounts.models import Collection
from slangq.db.bulk import BATCH, batched, insert_for_ids, newest_id, update_rows, widen_cache

FIELDS = ["state", "values", "comment"]


class NewLabel(NamedTuple):
    round: int
    usage: int
    annotator: Annotator  # perhaps not saved yet
    sense: int | None
    state: str
    values: str  # JSON
    comment: str


class Staging:
    def __init__(self, collection: Collection, rounds: Iterable[Round]) -> None:
        self.collection, self.rounds = collection, list(rounds)
        items = Item.objects.filter(round__in=self.rounds).values_list("round", "subject", "pk")
        self.items = {(round, usage): pk for round, usage, pk in items}
        had = Assignment.objects.filter(item__round__in=self.rounds).values_list("item", "annotator", "pk")
        self.assignments: dict[tuple[int | None, int], int] = {(item, who): pk for item, who, pk in had}
        self.last_before = newest_id(Assignment)
        self.added_items: Counter[int] = Counter()  # by round
        self.uncounted: list[
            tuple[str, int]
        ] = []  # new assignments that will not be votes, with their states
        self.changed: list[tuple[str, str, str, int, int]] = []  # FIELDS, the answer and the assignment

    def write(self, labels: Sequence[NewLabel]) -> list[int | None]:
        """Call it in a transaction. Gives each one's answer's id, or None if it has just been taken down."""
        widen_cache()
        for annotator in {id(each.annotator): each.annotator for each in labels}.values():
            if annotator.pk is None:
                annotator.save()
        there = self.add_items({(each.round, each.usage) for each in labels})
        keys = [(self.items.get((each.round, each.usage)), each.annotator.pk) for each in labels]
        kept = {key: each for key, each in zip(keys, labels, strict=True) if each.usage in there}

        fresh = [(*key, *each[-2:]) for key, each in kept.items() if key not in self.assignments]
        added = insert_for_ids(Assignment, ["item", "annotator", *FIELDS[1:]], fresh, state=State.PENDING)
        new = {row[:2]: pk for row, pk in zip(fresh, added, strict=True)}
        rows = [(new.get(key) or self.assignments[key], *each[3:]) for key, each in kept.items()]
        written = insert_for_ids(Answer, ["assignment", "sense", *FIELDS], rows)
        answers = dict(zip(kept, written, strict=True))
        if added:
            own = Answer.objects.filter(assignment=OuterRef("pk")).order_by().values("pk")
            pending = Assignment.objects.filter(pk__range=(added[0], added[-1]), state=State.PENDING)
            pending.filter(newest=None).update(newest=Subquery(own[:1]))

        for key, each in kept.items():
            if key not in new:
                self.changed.append(
                    (each.state, each.values, each.comment, answers[key], self.assignments[key])
                )
            elif each.state != State.ANSWERED:
                self.uncounted.append((each.state, new[key]))
        return list(map(answers.get, keys))

    def add_items(self, wanted: set[tuple[int, int]]) -> set[int]:
        """Of rounds and usages. Gives the usages that are still there."""
        usages = Usage.objects.values_list("pk", flat=True)
        there = {
            pk for batch in batched({usage for _, usage in wanted}) for pk in usages.filter(pk__in=batch)
        }
        missing = sorted(each for each in wanted if each not in self.items and each[1] in there)
        rows = [(round, usage, usage) for round, usage in missing]
        self.items.update(
            zip(missing, insert_for_ids(Item, ["round", "subject", "usage"], rows), strict=True)
        )
        self.added_items.update(round for round, _ in missing)
        return there

    def take_effect(self, flagged: set[tuple[int, int]]) -> None:
        """Call it in a transaction. `flagged` are rounds and usages."""
        update_rows(Assignment, ["state"], self.uncounted)
        pending_in(self.collection).filter(pk__gt=self.last_before).update(state=State.ANSWERED)
        update_rows(Assignment, [*FIELDS, "newest"], self.changed)
        there = self.add_items(flagged)
        for batch in batched(self.items[key] for key in flagged if key[1] in there):
            Item.objects.filter(pk__in=batch).update(is_flagged=True)
        for round in self.rounds:
            size = F("size") + self.added_items[round.pk]
            Round.objects.filter(pk=round.pk).update(size=size, overlap=round.overlap)


def pending_in(collection: Collection) -> QuerySet[Assignment]:
    return Assignment.objects.filter(state=State.PENDING, annotator__in=collection.annotators.values("pk"))


def leftovers(collection: Collection) -> tuple[list[int], list[int]]:
    """The assignments and the further answers that an import wrote before it stopped short."""
    rounds = collection.rounds.filter(kind=Round.Kind.IMPORTED)
    unused = Answer.objects.filter(assignment__item__round__in=rounds, pk__gt=F("assignment__newest"))
    return (
        list(pending_in(collection).values_list("pk", flat=True)[:BATCH]),
        list(unused.order_by().values_list("pk", flat=True)[:BATCH]),
    )


def discard(collection: Collection, assignment_ids: list[int], answer_ids: list[int]) -> None:
    """Some of the `leftovers`, and the items, annotators and rounds that were made for them alone."""
    Answer.objects.filter(pk__in=answer_ids, pk__gt=F("assignment__newest")).delete()
    assignments = Assignment.objects.filter(pk__in=assignment_ids, state=State.PENDING)
    pairs = list(assignments.values_list("item", "annotator"))
    assignments.delete()
    Item.objects.filter(pk__in={item for item, _ in pairs}, assignments=None, is_flagged=False).delete()
    named = collection.annotators.filter(pk__in={who for _, who in pairs}, user=None, consent=None)
    named.filter(assignments=None).delete()
    collection.rounds.filter(kind=Round.Kind.IMPORTED, size=0, items=None).delete()
