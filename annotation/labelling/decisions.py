"""From stored labels to the gate's decisions. Nothing here is stored: only a release freezes a consensus."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import orjson
from django.db.models import Exists, OuterRef, QuerySet

from annotation.labelling.senses import surviving_senses
from annotation.models.corpus import Sentence, Usage
from annotation.models.labelling import Assignment, Item, Purpose, State, Verdict
from annotation.models.lexicon import Sense
from annotation.models.releases import Release, ReleaseItem
from annotation.rules.consensus import NONE, YES, Vote, is_slang
from annotation.rules.gate import Concern, Decision, Evidence, Policy, cover, judge
from slangq.accounts.models import Collection
from slangq.bulk import batched, json_text
from slangq.tiers import Tier


class Label(NamedTuple):
    annotator: int
    is_volunteer: bool
    is_vote: bool  # a late answer, or one to a gold item, is not
    overlap: int
    answer: int
    vote: Vote


def answered() -> QuerySet[Assignment]:
    return Assignment.objects.filter(state__in=[State.ANSWERED, State.LATE]).exclude(
        item__purpose=Purpose.PRACTICE
    )


def labelled(usages: QuerySet[Usage]) -> QuerySet[Usage]:
    has_label = Exists(answered().filter(item__usage=OuterRef("pk")))
    return usages.filter(has_label | Exists(Verdict.objects.filter(usage=OuterRef("pk"))))


def vote_from(values: Mapping[str, str], merges: Mapping[str, str]) -> Vote:
    vote = Vote(**values)
    return vote._replace(sense=merges.get(vote.sense, vote.sense))


def labels_by_usage(usages: QuerySet[Usage]) -> Iterator[tuple[int, list[Label]]]:
    """Each labelled usage with its labels, oldest first."""
    merges = surviving_senses(Sense.objects.all())
    parse = cache(lambda text: vote_from(orjson.loads(text), merges))
    rows = answered().filter(item__usage__in=usages.values("pk")).values_list(
        "item__usage", "newest", "annotator", "annotator__is_volunteer", "state", "item__purpose",
        "item__round__overlap", json_text("values"),
    )  # fmt: skip
    for usage, group in groupby(sorted(rows), itemgetter(0)):
        yield usage, [
            Label(who, is_volunteer, state == "answered" and purpose == "work", overlap, answer, parse(text))
            for _, answer, who, is_volunteer, state, purpose, overlap, text in group
        ]  # fmt: skip


def one_vote_each(labels: Iterable[Label]) -> dict[int, Vote]:
    votes: dict[int, Vote] = {}
    for label in labels:
        earlier = votes.get(label.annotator)
        votes[label.annotator] = earlier.updated_by(label.vote) if earlier else label.vote
    return votes


def weigh(labels: list[Label]) -> Evidence:
    experts = [label for label in labels if label.is_vote and not label.is_volunteer]
    crowd = [label for label in labels if label.is_vote and label.is_volunteer]
    return Evidence(
        experts=tuple(sorted(one_vote_each(experts).values())),
        needed=max([label.overlap for label in experts], default=1),
        crowd=tuple(sorted(one_vote_each(crowd).values())) if crowd else (),
        has_objection=any(label.vote.harm == YES for label in labels if not label.is_vote),
    )


def gather(usages: QuerySet[Usage]) -> dict[int, Evidence]:
    """The evidence on each of `usages` that has any, leaving other collections aside."""
    merges = surviving_senses(Sense.objects.all())
    verdicts = {
        verdict.usage_id: verdict for verdict in Verdict.objects.filter(usage__in=usages.values("pk"))
    }
    evidence = {}
    for usage, labels in labels_by_usage(usages):
        if verdict := verdicts.get(usage):
            labels = [label for label in labels if label.answer not in verdict.seen]
        evidence[usage] = weigh(labels)
    for usage, verdict in verdicts.items():
        evidence[usage] = evidence.get(usage, Evidence())._replace(verdict=vote_from(verdict.values, merges))
    flagged = Item.objects.filter(is_flagged=True, usage__in=usages.values("pk"))
    for usage in flagged.values_list("usage", flat=True):
        evidence[usage] = evidence.get(usage, Evidence())._replace(is_flagged=True)
    return evidence


def decide(
    collection: Collection, policy: Policy = Policy.CAUTIOUS, fingerprints: Iterable[int] | None = None
) -> dict[int, Decision]:
    """The gate's decision on each labelled usage, or on those in the sentences with these fingerprints."""
    usages = collection.usages.all() if fingerprints is None else copies_of(collection, fingerprints)
    evidence = gather(usages)
    facts = sentence_facts(evidence)
    elsewhere = harmful_elsewhere(collection, {fingerprint for _, fingerprint, _ in facts})
    informed = set(Verdict.objects.filter(knew_of_elsewhere=True).values_list("usage", flat=True))
    own, gravest = {}, defaultdict(lambda: Concern.NONE)
    for usage, fingerprint, _ in facts:
        known = evidence[usage]
        if fingerprint in elsewhere and usage not in informed:
            known = known._replace(is_harmful_elsewhere=True)
        own[usage] = decision = judge(known, policy)
        if decision.concern > gravest[fingerprint]:
            gravest[fingerprint] = decision.concern
    return {
        usage: cover(own[usage], gravest[fingerprint], may_pass) for usage, fingerprint, may_pass in facts
    }


def sentence_facts(usage_ids: Iterable[int]) -> list[tuple[int, int, bool]]:
    """Each usage with its sentence's fingerprint, and whether its source may be redistributed."""
    facts = Usage.objects.values_list("pk", "sentence__fingerprint", "sentence__source__is_redistributable")
    return [fact for batch in batched(usage_ids) for fact in facts.filter(pk__in=batch)]


def copies_of(collection: Collection, fingerprints: Iterable[int]) -> QuerySet[Usage]:
    """At most a batch of fingerprints. The look-up starts from their index, however large the collection."""
    sentences = Sentence.objects.filter(fingerprint__in=fingerprints).values_list("pk", "collection")
    return Usage.objects.filter(sentence__in=[pk for pk, owner in sentences if owner == collection.pk])


def decision_on(usage: Usage) -> Decision | None:
    return decide(usage.collection, fingerprints=[usage.sentence.fingerprint]).get(usage.pk)


def concerns(collection: Collection, fingerprints: Iterable[int], policy: Policy) -> dict[int, Concern]:
    """The gravest concern that the collection's labels raise about each of these sentences."""
    gravest: dict[int, Concern] = defaultdict(lambda: Concern.NONE)
    for batch in batched(fingerprints):
        evidence = gather(copies_of(collection, batch))
        for usage, fingerprint, _ in sentence_facts(evidence):
            gravest[fingerprint] = max(gravest[fingerprint], judge(evidence[usage], policy).concern)
    return gravest


def harmful_elsewhere(collection: Collection, fingerprints: set[int]) -> set[int]:
    """Those that another collection has judged harmful, or that came marked so in an adopted set."""
    found = fingerprints & adopted_as_harmful()
    for other in Collection.objects.exclude(pk=collection.pk):
        theirs = concerns(other, fingerprints, Policy.CAUTIOUS)
        found |= {fingerprint for fingerprint, concern in theirs.items() if concern == Concern.HARMFUL}
    return found


def suspected_fingerprints() -> set[int]:
    """Of every sentence that anyone, in any collection, has called harmful."""
    voted = answered().filter(values__harm=YES).values_list("item__usage__sentence__fingerprint")
    ruled = Verdict.objects.filter(values__harm=YES).values_list("usage__sentence__fingerprint").order_by()
    return {fingerprint for (fingerprint,) in voted.union(ruled)} | adopted_as_harmful()


def adopted_as_harmful() -> set[int]:
    adopted = Release.objects.filter(is_labelled_elsewhere=True)
    harmful = ReleaseItem.objects.filter(release__in=adopted, tier=Tier.INTERNAL, harm=YES)
    return set(harmful.values_list("sentence__fingerprint", flat=True))


def decided_senses(collection: Collection) -> dict[int, int | None]:
    """For each usage whose sense question is settled: the sense's id, or None for "no slang sense"."""
    decided: dict[int, int | None] = {}
    for usage, evidence in gather(collection.usages.all()).items():
        sense = judge(evidence, Policy.MAJORITY).labels.sense
        if evidence.has_enough and (is_slang(sense) or sense == NONE):
            decided[usage] = None if sense == NONE else int(sense)
    return decided


def sense_decisions(collection: Collection) -> dict[int, bool]:
    """Whether each settled usage is slang."""
    return {usage: sense is not None for usage, sense in decided_senses(collection).items()}
