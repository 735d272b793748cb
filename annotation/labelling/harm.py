"""What happens at once when a sentence is called harmful, or cleared."""

from collections.abc import Iterable

from annotation.labelling.decisions import concerns
from annotation.labelling.evidence import copies_of
from annotation.models.corpus import Usage
from annotation.models.labelling import Item, Round
from annotation.releases import holds
from annotation.rules.gate import Concern, Policy
from slangq.accounts.models import Collection
from slangq.bulk import batched


def heed(collection: Collection, usage_ids: Iterable[int], *, after_verdict: bool = False) -> None:
    marks = Usage.objects.values_list("sentence__fingerprint", flat=True)
    fingerprints = {mark for batch in batched(usage_ids) for mark in marks.filter(pk__in=batch)}
    holds.reconsider(fingerprints, after_verdict=after_verdict)
    if crowd_rounds := list(collection.rounds.filter(kind=Round.Kind.CROWD).values_list("pk", flat=True)):
        spare_volunteers(collection, crowd_rounds, fingerprints)


def spare_volunteers(collection: Collection, rounds: list[int], fingerprints: set[int]) -> None:
    """A doubtful sentence goes only to those who opted in, and a harmful one to nobody."""
    found = concerns(collection, fingerprints, Policy.CAUTIOUS)
    for least, change in [(Concern.UNSURE, {"is_sensitive": True}), (Concern.HARMFUL, {"is_retired": True})]:
        for batch in batched(fingerprint for fingerprint, concern in found.items() if concern >= least):
            Item.objects.filter(round__in=rounds, usage__in=copies_of(collection, batch)).update(**change)
