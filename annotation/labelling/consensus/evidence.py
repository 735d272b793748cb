"""What people have said about each item: one vote a person, with any verdict and flag."""

from collections.abc import Collection as Many
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.labelling.consensus.labels import Label, LabelRole, LabelTable, Mask
from annotation.models.corpus import Usage
from annotation.models.labelling import Assignment, Item, Verdict
from annotation.rules.consensus import YES, Vote
from annotation.rules.gate import Evidence
from annotation.rules.ratings import Numbers, first_alike
from slangq.accounts.models import Collection


def labelled(usages: QuerySet[Usage]) -> QuerySet[Usage]:
    """Those that have a verdict, or a label that is no model's."""
    has_label = Exists(Assignment.objects.labels().without_suggestions().filter(item__usage=OuterRef("pk")))
    return usages.filter(has_label | Exists(Verdict.objects.filter(usage=OuterRef("pk"))))


def one_vote_each(labels: Iterable[Label]) -> dict[int, Vote]:
    """By annotator. `labels` are about one item, oldest first."""
    votes: dict[int, Vote] = {}
    for label in labels:
        earlier = votes.get(label.annotator.pk)
        votes[label.annotator.pk] = earlier.updated_by(label.vote) if earlier else label.vote
    return votes


def by_item(labels: Iterable[Label]) -> Iterator[tuple[int, list[Label]]]:
    return ((item, list(own)) for item, own in groupby(labels, attrgetter("item")))


def build_evidence(labels: list[Label]) -> Evidence:
    # A file may answer only a collection's own questions, which must not make up a usage's overlap.
    votes = [
        label
        for label in labels
        if label.is_vote and (label.vote.reaches_the_gate or label.round.questionnaire != "usages")
    ]
    experts = [label for label in votes if label.role == LabelRole.EXPERT]
    crowd = [label for label in votes if label.role == LabelRole.VOLUNTEER]
    return Evidence(
        experts=tuple(sorted(one_vote_each(experts).values())),
        needed=max((label.round.overlap for label in experts), default=1),
        crowd=tuple(sorted(one_vote_each(crowd).values())),
        has_objection=any(label.vote.harm == YES for label in labels if not label.is_vote),
    )


def evidence_in(table: LabelTable, overruled: Many[int] = ()) -> dict[int, Evidence]:
    """Of each item that has a vote or a "harmful". `overruled` are the ids of answers to leave out."""
    says_harmful = np.array([vote.harm == YES for vote in table.votes], dtype=bool)[table.code]
    counts = (table.is_vote | says_harmful) & ~table.is_suggestion & ~np.isin(table.answer, list(overruled))
    items, stand_ins = with_stand_ins(table, counts)
    built = table.labels(counts & np.isin(table.item, stand_ins))
    evidence = {item: build_evidence(labels) for item, labels in by_item(built)}
    return dict(zip(items.tolist(), map(evidence.__getitem__, stand_ins.tolist()), strict=True))


def with_stand_ins(table: LabelTable, among: Mask) -> tuple[Numbers, Numbers]:
    """The items, and for each the first with the same answers in the same roles and rounds."""
    code = (table.round * len(table.votes) + table.code) * 4 + table.is_vote * 2 + table.is_volunteer
    item, annotator = table.item[among], table.annotator[among]
    by_annotator = np.lexsort((annotator, item))
    is_repeat = (np.diff(item[by_annotator]) == 0) & (np.diff(annotator[by_annotator]) == 0)
    # Where someone has labelled an item twice, it also matters who said what, and when.
    stands_alone = np.isin(item, item[by_annotator][1:][is_repeat])
    own_code = code.max(initial=0) + 1 + item
    items, firsts = first_alike(item, np.where(stands_alone, own_code, code[among]))
    return items, items[firsts]


def about(collection: Collection, usages: QuerySet[Usage] | None = None) -> Q:
    """For verdicts and flags, which are far fewer than a collection's usages."""
    return Q(usage__collection=collection) if usages is None else Q(usage__in=usages)


def verdicts_in(collection: Collection, usages: QuerySet[Usage] | None = None) -> QuerySet[Verdict]:
    return Verdict.objects.filter(about(collection, usages))


def newest_verdicts(collection: Collection, usages: QuerySet[Usage] | None = None) -> dict[int, Verdict]:
    return {verdict.usage_id: verdict for verdict in verdicts_in(collection, usages)}


def load_evidence(
    collection: Collection, usages: QuerySet[Usage] | None = None, table: LabelTable | None = None
) -> dict[int, Evidence]:
    """Of each usage with a vote, a verdict or a flag: among `usages`, or in the whole collection."""
    table = table or LabelTable.of_usages(collection, usages)
    verdicts = newest_verdicts(collection, usages)
    evidence = evidence_in(table, {answer for verdict in verdicts.values() for answer in verdict.seen})
    for usage, verdict in verdicts.items():
        evidence[usage] = evidence.get(usage, Evidence())._replace(verdict=table.vote_of(verdict.values))
    flagged = Item.objects.filter(about(collection, usages), is_flagged=True)
    for usage in flagged.values_list("usage", flat=True):
        evidence[usage] = evidence.get(usage, Evidence())._replace(is_flagged=True)
    return evidence
