"""The gate's decisions on a collection's usages.

Nothing here is stored: only a release freezes a consensus.
"""

from collections import defaultdict
from collections.abc import Iterable

from annotation.labelling.evidence import Record, answered
from annotation.models.corpus import Usage, Withdrawal
from annotation.models.labelling import Verdict
from annotation.models.releases import Release, ReleaseItem
from annotation.rules.consensus import NONE, YES, is_slang
from annotation.rules.gate import Concern, Decision, Policy, cover, judge
from slangq.accounts.models import Collection
from slangq.bulk import BATCH, batched
from slangq.tiers import Tier


def decide(
    collection: Collection, policy: Policy = Policy.CAUTIOUS, fingerprints: Iterable[int] | None = None
) -> dict[int, Decision]:
    """The gate's decision on each labelled usage, or on those in the sentences with these fingerprints."""
    known = Record(collection, fingerprints).known()
    elsewhere = harmful_elsewhere(collection, {each.fingerprint for each in known.values()})
    informed = set(Verdict.objects.filter(knew_of_elsewhere=True).values_list("usage", flat=True))
    own, gravest = [], dict[int, Concern]()
    for usage, (evidence, fingerprint, _) in known.items():
        if fingerprint in elsewhere and usage not in informed:
            evidence = evidence._replace(is_harmful_elsewhere=True)
        own.append(decision := judge(evidence, policy))
        if decision.concern > gravest.get(fingerprint, Concern.NONE):
            gravest[fingerprint] = decision.concern
    return {
        usage: cover(decision, gravest.get(fingerprint, Concern.NONE), may_pass)
        for decision, (usage, (_, fingerprint, may_pass)) in zip(own, known.items(), strict=True)
    }


def decision_on(usage: Usage) -> Decision | None:
    return decide(usage.collection, fingerprints=[usage.sentence.fingerprint]).get(usage.pk)


def concerns(collection: Collection, fingerprints: Iterable[int], policy: Policy) -> dict[int, Concern]:
    """The gravest concern that the collection's labels raise about each of these sentences."""
    gravest: dict[int, Concern] = defaultdict(lambda: Concern.NONE)
    for batch in batched(fingerprints):
        for evidence, fingerprint, _ in Record(collection, batch).known().values():
            gravest[fingerprint] = max(gravest[fingerprint], judge(evidence, policy).concern)
    return gravest


def harmful_elsewhere(collection: Collection, fingerprints: set[int]) -> set[int]:
    """Those that another collection has judged harmful, or that are marked so."""
    found, others = fingerprints & marked_harmful(), list(Collection.objects.exclude(pk=collection.pk))
    if len(fingerprints) > BATCH:
        fingerprints = fingerprints & called_harmful(others)
    for other in others:
        theirs = concerns(other, fingerprints, Policy.CAUTIOUS)
        found |= {fingerprint for fingerprint, concern in theirs.items() if concern == Concern.HARMFUL}
    return found


def called_harmful(collections: Iterable[Collection]) -> set[int]:
    """The fingerprint of every sentence that anyone has called harmful in these collections."""
    voted = answered().filter(annotator__collection__in=collections, values__harm=YES)
    ruled = Verdict.objects.filter(usage__collection__in=collections, values__harm=YES)
    return {
        *voted.values_list("item__usage__sentence__fingerprint", flat=True),
        *ruled.values_list("usage__sentence__fingerprint", flat=True),
    }


def marked_harmful() -> set[int]:
    """Known to be harmful with no labels to say so: in an adopted set, or before a takedown."""
    adopted = Release.objects.filter(is_labelled_elsewhere=True)
    harmful = ReleaseItem.objects.filter(release__in=adopted, tier=Tier.INTERNAL, harm=YES)
    return {
        *harmful.values_list("sentence__fingerprint", flat=True),
        *Withdrawal.objects.filter(was_harmful=True).values_list("fingerprint", flat=True),
    }


def decided_senses(collection: Collection) -> dict[int, int | None]:
    """For each usage whose sense question is settled: the sense's id, or None for "no slang sense"."""
    decided: dict[int, int | None] = {}
    for usage, (evidence, _, _) in Record(collection).known().items():
        sense = judge(evidence, Policy.MAJORITY).labels.sense
        if evidence.has_enough and (is_slang(sense) or sense == NONE):
            decided[usage] = None if sense == NONE else int(sense)
    return decided


def sense_decisions(collection: Collection) -> dict[int, bool]:
    """Whether each settled usage is slang."""
    return {usage: sense is not None for usage, sense in decided_senses(collection).items()}
