"""What has been said about each usage, read from the stored labels, verdicts and flags."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import orjson
from django.db.models import Case, Exists, F, IntegerField, OuterRef, Q, QuerySet, When

from annotation.labelling.senses import surviving_senses
from annotation.models.corpus import Sentence, Usage
from annotation.models.labelling import Assignment, Item, Purpose, State, Verdict
from annotation.models.lexicon import Sense
from annotation.rules.consensus import YES, Vote
from annotation.rules.gate import Evidence
from slangq.accounts.models import Collection
from slangq.bulk import Joined

# A label's weight is its round's overlap if an expert gave it, and otherwise one of these.
NO_VOTE, CROWD = 0, -1
WEIGHT = Case(
    When(Q(state=State.LATE) | Q(item__purpose=Purpose.GOLD), then=NO_VOTE),
    When(annotator__is_volunteer=True, then=CROWD),
    default=F("item__round__overlap"),
    output_field=IntegerField(),
)


class Label(NamedTuple):
    annotator: int
    answer: int
    weight: int
    vote: Vote


class Known(NamedTuple):
    evidence: Evidence
    fingerprint: int
    is_redistributable: bool


def answered() -> QuerySet[Assignment]:
    return Assignment.objects.filter(state__in=[State.ANSWERED, State.LATE]).exclude(
        item__purpose=Purpose.PRACTICE
    )


def labelled(usages: QuerySet[Usage]) -> QuerySet[Usage]:
    has_label = Exists(answered().filter(item__usage=OuterRef("pk")))
    return usages.filter(has_label | Exists(Verdict.objects.filter(usage=OuterRef("pk"))))


def copies_of(collection: Collection, fingerprints: Iterable[int]) -> QuerySet[Usage]:
    """At most a batch of fingerprints. The look-up starts from their index, however large the collection."""
    sentences = Sentence.objects.filter(fingerprint__in=fingerprints).values_list("pk", "collection")
    return Usage.objects.filter(sentence__in=[pk for pk, owner in sentences if owner == collection.pk])


def one_vote_each(labels: Iterable[Label]) -> dict[int, Vote]:
    votes: dict[int, Vote] = {}
    for label in sorted(labels, key=attrgetter("answer")):
        earlier = votes.get(label.annotator)
        votes[label.annotator] = earlier.updated_by(label.vote) if earlier else label.vote
    return votes


def weigh(labels: list[Label]) -> Evidence:
    experts = [label for label in labels if label.weight > 0]
    return Evidence(
        experts=tuple(sorted(one_vote_each(experts).values())),
        needed=max([label.weight for label in experts], default=1),
        crowd=tuple(sorted(one_vote_each(label for label in labels if label.weight == CROWD).values())),
        has_objection=any(label.vote.harm == YES for label in labels if label.weight == NO_VOTE),
    )


class Record:
    """Of a whole collection, or of the sentences with at most a batch of `fingerprints`."""

    def __init__(self, collection: Collection, fingerprints: Iterable[int] | None = None) -> None:
        self.merges = surviving_senses(Sense.objects.all())
        self.parse = cache(lambda text: self.vote(orjson.loads(text)))
        if fingerprints is None:  # starting from the labels, as most usages have none
            given = answered().filter(annotator__in=collection.annotators.values("pk"))
            self.about = Q()
        else:
            self.about = Q(usage__in=copies_of(collection, fingerprints))
            given = answered().filter(item__in=Item.objects.filter(self.about))
        self.collection = collection
        self.rows = given.values_list(
            "item__usage",
            "item__usage__sentence__fingerprint",
            "item__usage__source__is_redistributable",
        ).annotate(
            who=Joined("annotator"), ids=Joined("newest"), weights=Joined(WEIGHT), said=Joined("values")
        )

    def vote(self, values: Mapping[str, str]) -> Vote:
        vote = Vote(**values)
        return vote._replace(sense=self.merges.get(vote.sense, vote.sense))

    def labels(self, who: str, ids: str, weights: str, said: str) -> list[Label]:
        numbers = (map(int, column.split()) for column in (who, ids, weights))
        return list(map(Label, *numbers, map(self.parse, said.split("\n"))))

    def labels_by_usage(self) -> Iterable[tuple[int, list[Label]]]:
        return ((usage, self.labels(*columns)) for usage, _, _, *columns in self.rows if usage)

    def known(self) -> dict[int, Known]:
        """Of each usage that has a label, a verdict or a flag."""
        sentence = ("usage__sentence__fingerprint", "usage__source__is_redistributable")
        ruled = Verdict.objects.filter(self.about).values_list(
            "usage", "usage__collection", "values", "seen", *sentence
        )
        verdicts = {usage: rest for usage, owner, *rest in ruled if owner == self.collection.pk}
        # Where each label is another person's and none is overruled, it does not matter whose it is.
        alike: dict[tuple[str, str], Evidence] = {}
        known = {}
        for usage, fingerprint, may_pass, who, ids, weights, said in self.rows:
            if not usage:
                continue
            people = who.split()
            if usage in verdicts or len(set(people)) < len(people):
                seen = verdicts[usage][1] if usage in verdicts else ()
                evidence = weigh(
                    [each for each in self.labels(who, ids, weights, said) if each.answer not in seen]
                )
            elif (weights, said) in alike:
                evidence = alike[weights, said]
            else:
                evidence = alike[weights, said] = weigh(self.labels(who, ids, weights, said))
            known[usage] = Known(evidence, fingerprint, may_pass)

        flagged = Item.objects.filter(self.about, is_flagged=True).values_list(
            "usage", "usage__collection", *sentence
        )

        def amend(usage: int, facts: Sequence[Any], **change: Any) -> None:
            earlier = known[usage].evidence if usage in known else Evidence()
            known[usage] = Known(earlier._replace(**change), *facts)

        for usage, (values, _, *facts) in verdicts.items():
            amend(usage, facts, verdict=self.vote(values))
        for usage, owner, *facts in flagged:
            if owner == self.collection.pk:
                amend(usage, facts, is_flagged=True)
        return known
