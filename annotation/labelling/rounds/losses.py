"""How much true slang the prefilter threw away, from people's labels on a random sample of it."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from annotation.labelling.consensus.decisions import sense_decisions
from annotation.labelling.rounds.sampling import Pool
from annotation.models.corpus import Usage
from annotation.models.labelling import Item, Purpose
from annotation.rules.shares import Interval, wilson
from slangq.accounts.models import Collection

SUGGESTED_SAMPLE = 100
MAX_GROWTH = 1.02  # each training of the sense model moves a few usages across its threshold


@dataclass(frozen=True)
class Losses:
    rejected: int
    sampled: int
    decided: int  # of the sample, those whose sense question is settled
    slang: int
    share: Interval | None  # of the rejected usages, how many are slang
    lost: Interval | None  # as a number of usages


def still_covers(round_id: int, rejected: QuerySet[Usage]) -> bool:
    """False once more usages are rejected than the round was drawn from, as the new ones had no chance."""
    items = Item.objects.filter(round=round_id, purpose=Purpose.WORK)
    if not (chance := items.values_list("chance", flat=True).first()):
        return True  # slangq 0.1 did not record it
    drawn_earlier = Item.objects.filter(usage=OuterRef("pk"), round__lt=round_id)
    return rejected.filter(~Exists(drawn_earlier)).count() <= MAX_GROWTH * items.count() / chance


def losses(collection: Collection) -> Losses:
    """Only rounds drawn from all the rejected usages count: any other label may be on a picked one."""
    rejected_usages = Usage.objects.filter(term__in=collection.terms.all()).rejected()
    rounds = [
        round.pk
        for round in collection.rounds.all()
        if round.sample.get("pool") == Pool.REJECTED
        and not round.narrowings
        and still_covers(round.pk, rejected_usages)
    ]
    items = Item.objects.filter(
        round__in=rounds, purpose=Purpose.WORK, usage__is_rejected=True, usage__duplicate_of=None
    )
    sampled = set(items.values_list("usage", flat=True))
    decisions = sense_decisions(collection) if sampled else {}
    answers = [decisions[usage] for usage in sampled if usage in decisions]
    rejected = rejected_usages.count()
    share = wilson(sum(answers), len(answers), rejected) if answers else None
    lost = Interval(share.value * rejected, share.low * rejected, share.high * rejected) if share else None
    return Losses(rejected, len(sampled), len(answers), sum(answers), share, lost)
