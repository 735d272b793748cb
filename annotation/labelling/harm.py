"""What happens at once when a sentence is called harmful or cleared, or its source is barred."""

from collections.abc import Collection as Many
from collections.abc import Iterable

from django.db.models import QuerySet

from annotation.labelling.decisions import concerns
from annotation.models.corpus import Usage
from annotation.models.labelling import Item, Round, Verdict
from annotation.models.lexicon import Source
from annotation.releases import holds
from annotation.rules.gate import Concern, Policy
from slangq.accounts.models import Collection
from slangq.bulk import batched


def heed(collection: Collection, usage_ids: Iterable[int], *, after_verdict: bool = False) -> None:
    marks = Usage.objects.values_list("sentence__fingerprint", flat=True)
    fingerprints = {mark for batch in batched(usage_ids) for mark in marks.filter(pk__in=batch)}
    holds.reconsider(fingerprints, after_verdict=after_verdict)
    if Round.objects.filter(kind=Round.Kind.CROWD).exists():
        spare_volunteers(collection, fingerprints)


def heed_adopted(harmful: Many[int]) -> None:
    """These fingerprints came marked as harmful in an adopted set."""
    holds.reconsider(harmful)
    retire(harmful)


def heed_source(source: Source) -> None:
    """After a change to whether the source may be redistributed."""
    holds.reconsider_source(source)
    if not source.is_redistributable:
        examples = Verdict.objects.filter(is_example=True).values("usage")
        crowd_items().filter(usage__source=source).exclude(usage__in=examples).update(is_retired=True)


def spare_volunteers(collection: Collection, fingerprints: set[int]) -> None:
    """A doubtful sentence goes only to those who opted in, and a harmful one to nobody in any collection."""
    found = concerns(collection, fingerprints, Policy.CAUTIOUS)
    for batch in batched(mark for mark, concern in found.items() if concern >= Concern.UNSURE):
        crowd_items().filter(round__collection=collection, usage__sentence__fingerprint__in=batch).update(
            is_sensitive=True
        )
    retire(mark for mark, concern in found.items() if concern == Concern.HARMFUL)


def retire(fingerprints: Iterable[int]) -> None:
    for batch in batched(fingerprints):
        crowd_items().filter(usage__sentence__fingerprint__in=batch).update(is_retired=True)


def crowd_items() -> QuerySet[Item]:
    return Item.objects.filter(round__kind=Round.Kind.CROWD)
