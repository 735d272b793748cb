"""The items of adopted sets, which every later build carries forward."""

from collections import Counter
from collections.abc import Hashable, Mapping
from copy import copy
from itertools import chain
from typing import NamedTuple

import orjson
from django.db.models import QuerySet

from annotation.labelling.consensus.decisions import gravest_by_sentence
from annotation.lexicon.entries import wording_key
from annotation.models.releases import Release, ReleasedSense, ReleaseItem
from annotation.releases.freezing import GatedUsage, UsageFacts, facts_of
from annotation.rules.consensus import NO, UNSURE, YES, Vote
from annotation.rules.gate import Concern, Decision, Reason, judge_adopted
from slangq.accounts.models import Collection
from slangq.db.bulk import json_text
from slangq.tiers import Tier

DOUBTS = {UNSURE: Concern.UNSURE, YES: Concern.HARMFUL}


class AdoptedItem(NamedTuple):
    facts: UsageFacts
    sense: int  # the id of a ReleasedSense
    frozen: Decision
    split: str
    further: str | None  # JSON


def adopted_sets(collection: Collection) -> QuerySet[Release]:
    return collection.releases.filter(is_labelled_elsewhere=True, withdrawn_at=None)


def adopted_items(collection: Collection) -> dict[int, AdoptedItem]:
    """By usage, as the newest set that has it gave it."""
    items = ReleaseItem.objects.filter(release__in=adopted_sets(collection))
    usages = collection.usages.filter(sentence__in=items.values("sentence"))
    facts = facts_of(usages.values_list("pk", flat=True))
    by_key = {each.key: usage for usage, each in facts.items()}
    # A renamed headword changes the key, but not where the term stands.
    by_place = {(each.sentence, str(orjson.loads(each.spans))): usage for usage, each in facts.items()}
    sources = dict(collection.sources.values_list("name", "pk"))
    rows = items.order_by("release__version").values_list(
        "key", "sentence", "spans", "source", "is_synthetic", "sense", "harm", "in_group", "tier",
        "held_from", "reason", "split", json_text("further"),
    )  # fmt: skip
    found = {}
    for (
        key,
        sentence,
        spans,
        source,
        is_synthetic,
        sense,
        harm,
        in_group,
        tier,
        held_from,
        reason,
        *own,
    ) in rows:
        if usage := by_key.get(key) or by_place.get((sentence, str(spans))):
            credited = facts[usage]._replace(is_synthetic=is_synthetic or facts[usage].is_synthetic)
            if source in sources:
                credited = credited._replace(source=source, source_id=sources[source])
            frozen = Decision(Vote("", harm, in_group), Tier(held_from or tier), Reason(reason), Concern.NONE)
            found[usage] = AdoptedItem(credited, sense, frozen, *own)
    return found


def carried_decisions(
    adopted: Mapping[int, AdoptedItem], decisions: Mapping[int, Decision]
) -> dict[int, Decision]:
    """On the adopted items that nobody has labelled here: no looser than their set or any doubt since."""
    if not adopted:
        return {}
    concerns = {usage: DOUBTS.get(item.frozen.labels.harm, Concern.NONE) for usage, item in adopted.items()}
    concerns |= {usage: each.concern for usage, each in decisions.items()}
    gravest = gravest_by_sentence(concerns)
    return {
        usage: tightened(item.frozen, gravest.get(item.facts.fingerprint, Concern.NONE))
        for usage, item in adopted.items()
        if usage not in decisions
    }


def tightened(frozen: Decision, concern: Concern) -> Decision:
    if frozen.tier == Tier.INTERNAL or not concern:
        return frozen
    return judge_adopted(frozen.labels._replace(harm=frozen.labels.harm or NO), frozen.tier, concern, [])


def carried_entries(
    adopted: Mapping[int, AdoptedItem],
    decisions: Mapping[int, Decision],
    senses: dict[Hashable, ReleasedSense],
) -> list[GatedUsage]:
    """For `carried_decisions`. Their senses are added to `senses`."""
    pairs = [(adopted[usage], decision) for usage, decision in decisions.items()]
    keys = add_senses(senses, {item.sense: item.facts.term for item, _ in pairs})
    return [
        GatedUsage(
            item.facts,
            keys[item.sense],
            labels.harm,
            labels.in_group,
            tier,
            reason,
            "[]",
            item.split,
            item.further,
        )
        for item, (labels, tier, reason, *_) in pairs
    ]


def further_columns(collection: Collection) -> list[str]:
    sets = adopted_sets(collection).order_by("version")
    return list(dict.fromkeys(chain(*sets.values_list("further_columns", flat=True))))


def add_senses(senses: dict[Hashable, ReleasedSense], terms: Mapping[int, str]) -> dict[int, Hashable]:
    """Add to a frozen lexicon what it lacks of the adopted senses, which `terms` maps to their headwords now.

    Returns the key in `senses` of each.
    """

    def identity(sense: ReleasedSense) -> tuple[str, str, str]:
        return (
            sense.term,
            sense.variety,
            wording_key(sense.withheld[0] if sense.withheld else sense.definition),
        )

    known = {identity(sense): key for key, sense in senses.items() if not sense.is_ordinary}
    numbers = Counter[str]()
    for sense in senses.values():
        numbers[sense.term] = max(numbers[sense.term], 0 if sense.is_ordinary else sense.number)
    keys = {}
    for pk, stored in sorted(ReleasedSense.objects.in_bulk(terms).items()):
        sense = copy(stored)
        sense.pk, sense.term = None, terms[pk]
        keys[pk] = known.setdefault(identity(sense), pk)
        if same := senses.get(keys[pk]):
            same.alternatives = list(dict.fromkeys([*same.alternatives, *sense.alternatives]))
            same.tags |= {
                kind: sorted({*same.tags.get(kind, []), *names}) for kind, names in sense.tags.items()
            }
        else:
            numbers[sense.term] += 1
            sense.number = numbers[sense.term]
            senses[pk] = sense
    return keys
