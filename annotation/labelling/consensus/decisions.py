"""The gate's decisions on a collection's usages.

Nothing here is stored: only a release freezes a consensus.
"""

from collections import defaultdict
from collections.abc import Collection as Many
from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet

from annotation.corpus.rights import barred_usages
from annotation.labelling.consensus.evidence import load_evidence, verdicts_in
from annotation.labelling.consensus.labels import LabelTable
from annotation.models.corpus import Sentence, Usage, Withdrawal
from annotation.models.labelling import Assignment, Verdict
from annotation.models.releases import Release, ReleaseItem
from annotation.models.sources import HarmMark
from annotation.rules.consensus import NONE, YES, is_slang
from annotation.rules.gate import Concern, Decision, Policy, apply_sentence_concern, judge
from slangq.accounts.models import Collection
from slangq.db.bulk import BATCH, batched
from slangq.tiers import Tier

FINGERPRINT = "sentence__fingerprint"


def copies_of(collection: Collection, fingerprints: Iterable[int]) -> QuerySet[Usage]:
    """The usages in the sentences with these fingerprints, of which there may be a batch at most."""
    sentences = Sentence.objects.filter(collection=collection, fingerprint__in=fingerprints)
    return Usage.objects.filter(sentence__in=sentences)


def fingerprints_of(usage_ids: Iterable[int]) -> dict[int, int]:
    rows = Usage.objects.values_list("pk", FINGERPRINT)
    return {usage: mark for batch in batched(usage_ids) for usage, mark in rows.filter(pk__in=batch)}


def decide(
    collection: Collection,
    policy: Policy = Policy.CAUTIOUS,
    fingerprints: Many[int] | None = None,
    table: LabelTable | None = None,
    *,
    with_negatives: bool = False,
) -> dict[int, Decision]:
    """The gate's decision on each labelled usage, or on those in a batch of sentences.

    `table` is the collection's labels, if the caller has read them already.
    """
    usages = None if fingerprints is None else copies_of(collection, fingerprints)
    evidence = load_evidence(collection, usages, table)
    decisions = {usage: judge(each, policy, with_negatives) for usage, each in evidence.items()}
    gravest = gravest_by_sentence({usage: each.concern for usage, each in decisions.items()})
    elsewhere = harmful_elsewhere(collection, fingerprints)
    informed = set(Verdict.objects.filter(knew_of_elsewhere=True).values_list("usage", flat=True))

    # Most sentences raise no concern, and their usages' own decisions stand.
    for batch in batched(gravest.keys() | elsewhere):
        in_any_collection = Usage.objects.filter(sentence__fingerprint__in=batch)  # read from indexes alone
        for usage, mark in in_any_collection.values_list("pk", FINGERPRINT):
            if usage in decisions:
                own, concern = evidence[usage], gravest.get(mark, Concern.NONE)
                if mark in elsewhere and usage not in informed and concern < Concern.HARMFUL:
                    own = own._replace(is_harmful_elsewhere=True)
                decisions[usage] = apply_sentence_concern(judge(own, policy, with_negatives), concern)
    for usage in barred_usages(labelled_in(collection) if usages is None else usages) & decisions.keys():
        decision = decisions[usage]
        decisions[usage] = apply_sentence_concern(decision, decision.concern, is_redistributable=False)
    return decisions


def labelled_in(collection: Collection) -> QuerySet[Usage]:
    labels = Assignment.objects.filter(annotator__collection=collection).values("item__usage")
    verdicts = verdicts_in(collection).values("usage")
    return Usage.objects.filter(Q(pk__in=labels) | Q(pk__in=verdicts))


def gravest_by_sentence(by_usage: dict[int, Concern]) -> dict[int, Concern]:
    gravest: dict[int, Concern] = {}
    for usage, mark in fingerprints_of(usage for usage, concern in by_usage.items() if concern).items():
        gravest[mark] = max(by_usage[usage], gravest.get(mark, Concern.NONE))
    return gravest


def decision_on(usage: Usage) -> Decision | None:
    return decide(usage.collection, fingerprints=[usage.sentence.fingerprint]).get(usage.pk)


def concerns(collection: Collection, fingerprints: Iterable[int], policy: Policy) -> dict[int, Concern]:
    """The gravest concern that the collection's labels raise about each of these sentences."""
    gravest: dict[int, Concern] = defaultdict(lambda: Concern.NONE)
    for batch in batched(fingerprints):
        evidence = load_evidence(collection, copies_of(collection, batch))
        gravest |= gravest_by_sentence(
            {usage: judge(each, policy).concern for usage, each in evidence.items()}
        )
    return gravest


def harmful_elsewhere(collection: Collection, fingerprints: Many[int] | None = None) -> set[int]:
    """Those that another collection has judged harmful, or that are marked so; by default, all such."""
    found = marked_harmful(fingerprints)
    for other in Collection.objects.exclude(pk=collection.pk):
        theirs = concerns(other, called_harmful(other, fingerprints), Policy.CAUTIOUS)
        found |= {fingerprint for fingerprint, concern in theirs.items() if concern >= Concern.HARMFUL}
    return found


def called_harmful(collection: Collection, among: Many[int] | None = None) -> set[int]:
    """The fingerprints of the sentences that anyone has called harmful in the collection."""
    voted = Assignment.objects.labels().filter(annotator__collection=collection, values__harm=YES)
    ruled = verdicts_in(collection).filter(values__harm=YES)
    return fingerprints_in(voted, f"item__usage__{FINGERPRINT}", among) | fingerprints_in(
        ruled, f"usage__{FINGERPRINT}", among
    )


def marked_harmful(among: Many[int] | None = None) -> set[int]:
    """Known to be harmful without labels: in an adopted set or a rejected row, or before a takedown."""
    adopted = Release.objects.filter(is_labelled_elsewhere=True)
    harmful = ReleaseItem.objects.filter(release__in=adopted, tier=Tier.INTERNAL, harm=YES)
    withdrawn = Withdrawal.objects.filter(was_harmful=True)
    return (
        fingerprints_in(harmful, FINGERPRINT, among)
        | fingerprints_in(withdrawn, "fingerprint", among)
        | fingerprints_in(HarmMark.objects.all(), "fingerprint", among)
    )


def fingerprints_in(rows: QuerySet[Any], field: str, among: Many[int] | None) -> set[int]:
    if among is not None and len(among) <= BATCH:
        rows = rows.filter(**{f"{field}__in": among})
    found = set(rows.values_list(field, flat=True)) - {None}
    return found if among is None else found.intersection(among)


def decided_senses(collection: Collection) -> dict[int, int | None]:
    """For each usage whose sense question is settled: the sense's id, or None for "no slang sense"."""
    senses = {
        usage: judge(each, Policy.CAUTIOUS).labels.sense for usage, each in load_evidence(collection).items()
    }
    return {
        usage: None if sense == NONE else int(sense)
        for usage, sense in senses.items()
        if is_slang(sense) or sense == NONE
    }


def sense_decisions(collection: Collection) -> dict[int, bool]:
    """Whether each settled usage is slang."""
    return {usage: sense is not None for usage, sense in decided_senses(collection).items()}
