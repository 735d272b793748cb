"""Which of a crowd round's items volunteers may be dealt, given all that is now known of them."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotation.corpus.rights import barred_usages
from annotation.labelling.consensus.decisions import concerns, copies_of, harmful_elsewhere
from annotation.models.corpus import Sentence
from annotation.models.labelling import Assignment, Item, Round, State, Verdict
from annotation.rules.gate import Concern, Policy
from slangq.accounts.models import Collection
from slangq.db.bulk import batched


@transaction.atomic
def protect_volunteers(fingerprints: Iterable[int]) -> None:
    """A doubtful sentence goes only to those who opted in. A harmful, flagged or barred one, to nobody."""
    collections = list(Collection.objects.filter(rounds__kind=Round.Kind.CROWD).distinct())
    if not collections:
        return
    for batch in batched(sorted(fingerprints)):
        # Of two labels saved at once, the second waits here and so sees the first.
        list(
            Sentence.objects.select_for_update(no_key=True)
            .filter(fingerprint__in=batch)
            .order_by("pk")
            .values("pk")
        )
        for collection in collections:
            mark_items(collection, batch)


def mark_items(collection: Collection, fingerprints: list[int]) -> None:
    usages = copies_of(collection, fingerprints)
    items = Item.objects.filter(usage__in=usages, round__kind=Round.Kind.CROWD).annotate(
        was_flagged=Exists(Assignment.objects.filter(item=OuterRef("pk"), state=State.FLAGGED)),
        is_example=Exists(Verdict.objects.filter(usage=OuterRef("usage"), is_example=True)),
    )
    if not (found := list(items.select_related("usage__sentence"))):
        return
    gravest, barred = concerns(collection, fingerprints, Policy.CAUTIOUS), barred_usages(usages)
    elsewhere = harmful_elsewhere(collection, fingerprints)
    flags = Item.objects.filter(usage__in=usages, is_flagged=True)
    flagged = set(flags.values_list("usage__sentence__fingerprint", flat=True))
    changes = defaultdict(list)
    for item in found:
        assert item.usage
        mark = item.usage.sentence.fingerprint
        is_sensitive = gravest[mark] >= Concern.UNSURE
        is_retired = (
            gravest[mark] >= Concern.HARMFUL
            or mark in elsewhere
            or (mark in flagged and not item.is_flagged)  # in another round, or under another term
            or (item.usage_id in barred and not item.is_example)
            or (item.was_flagged and not item.is_flagged)  # a verdict has settled the flag
        )
        if (is_sensitive, is_retired) != (item.is_sensitive, item.is_retired):
            changes[is_sensitive, is_retired].append(item.pk)
    for (is_sensitive, is_retired), ids in changes.items():
        for batch in batched(ids):
            Item.objects.filter(pk__in=batch).update(is_sensitive=is_sensitive, is_retired=is_retired)
