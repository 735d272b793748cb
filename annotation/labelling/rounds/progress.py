"""How far along rounds and people are. Only labels count; a lease does not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Sum

from annotation.labelling.queue.practice import is_right, percent_right
from annotation.models.labelling import Assignment, Item, Purpose, Round, State
from annotation.models.people import Annotator
from slangq.accounts.models import Collection, User


@dataclass(frozen=True)
class RoundProgress:
    labels: int
    needed: int
    flagged: int
    skipped: int

    @property
    def share(self) -> float:
        return min(self.labels / self.needed, 1) if self.needed else 1


def progress_of(rounds: Sequence[Round]) -> dict[int, RoundProgress]:
    people = Annotator.objects.filter(collection__in={round.collection_id for round in rounds})
    dealt = Assignment.objects.filter(annotator__in=people.values("pk"), item__purpose=Purpose.WORK)
    held = {
        (round, state): count
        for round, state, count in dealt.values_list("item__round", "state").annotate(count=Count("*"))
    }
    with_slots = Item.objects.filter(round__in=rounds, open_slots__gt=0, is_retired=False)
    places = dict(with_slots.values_list("round").annotate(Sum("open_slots")))
    flagged = dict(Item.objects.filter(is_flagged=True).values_list("round").annotate(count=Count("*")))
    found = {}
    for pk in (round.pk for round in rounds):
        labels, leases, skipped = (
            held.get((pk, state), 0) for state in (State.ANSWERED, State.LEASED, State.SKIPPED)
        )
        found[pk] = RoundProgress(labels, labels + leases + places.get(pk, 0), flagged.get(pk, 0), skipped)
    return found


def done_by(user: User, collection: Collection) -> dict[int, int]:
    """The user's labels in each round."""
    own = Assignment.objects.filter(
        annotator__user=user, annotator__collection=collection, state__in=[State.ANSWERED, State.LATE]
    )
    return dict(
        own.exclude(item__purpose=Purpose.PRACTICE).values_list("item__round").annotate(count=Count("*"))
    )


@dataclass(frozen=True)
class AnnotatorProgress:
    name: str
    labels: int | None  # this and the next are None where they would show the person's group
    skipped: int | None
    practice_percent: int | None
    gold_percent: int | None


def people_in(round: Round) -> list[AnnotatorProgress]:
    """By name, and never by how much anyone has done."""
    dealt = Assignment.objects.filter(
        item__round=round.pk, annotator__in=round.collection.annotators.values("pk")
    )
    counted = (
        dealt.filter(item__purpose=Purpose.WORK).values_list("annotator", "state").annotate(count=Count("*"))
    )
    counts = {(who, state): count for who, state, count in counted}
    practice = dict(round.participants.values_list("annotator", "practice_percent"))
    marks = defaultdict(list)
    gold = Assignment.objects.filter(item__round=round, item__purpose=Purpose.GOLD, state=State.ANSWERED)
    for who, expected, values in gold.values_list("annotator", "item__expected", "values"):
        marks[who].append(is_right(expected, values))
    present = {who for who, state in counts if state == State.ANSWERED} | set(practice)
    return [
        AnnotatorProgress(
            name,
            labels=counts.get((who, State.ANSWERED), 0) if round.counts_people else None,
            skipped=counts.get((who, State.SKIPPED), 0) if round.counts_people else None,
            practice_percent=practice.get(who),
            gold_percent=percent_right(marks[who]),
        )
        for who, name in round.collection.annotators.values_list("pk", "name")
        if who in present
    ]
