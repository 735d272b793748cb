"""A term's usages, grouped by meaning."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count

from annotation.corpus.vectors import vectors_by_term
from annotation.labelling.learning.jobs import READING_STEPS, SenseModelOptions, launch_reading
from annotation.labelling.learning.so_far import labels_so_far
from annotation.labelling.learning.training import Lexicon
from annotation.lexicon import editing
from annotation.models.corpus import Usage
from annotation.models.lexicon import Sense, Term
from annotation.models.predictions import GroupedUsage, SenseGroup
from annotation.rules import sense_groups as rules
from annotation.visibility import log_shown, usages_for
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.db.bulk import batched, insert_rows
from slangq.jobs.kinds import JobKind, Step, page
from slangq.jobs.models import Job
from slangq.jobs.work import Work

TERMS_PER_CHUNK = 100
MIN_LABELS = 3  # that can overrule the definitions
TYPICAL_SHOWN = 4


def start_grouping(collection: Collection, options: SenseModelOptions, *, by: User) -> Job:
    """Group each term's usages by meaning, and match the groups to its senses."""
    return launch_reading(GROUPING, "Group usages by meaning", collection, options, by)


def chunks_of_terms(job: Job) -> list[list[int]]:
    return list(
        batched(Term.objects.filter(collection=job.collection).values_list("pk", flat=True), TERMS_PER_CHUNK)
    )


def sense_of(fitting: list[int], labels: list[int | None], ordinary: set[int]) -> int | None:
    """What most labels say stands before the definitions."""
    said, count = Counter(labels).most_common(1)[0] if labels else (None, 0)
    if count < MIN_LABELS or 2 * count <= len(labels):
        return next(iter(fitting), None)
    return said or next((each for each in fitting if each in ordinary), None)


def group_terms(work: Work) -> None:
    collection, usages = work.collection, Usage.objects.filter(term__in=work.payload)
    lexicon, decided = Lexicon(collection, work.payload), labels_so_far(collection, usages).senses
    for term, (ids, vectors) in vectors_by_term(usages).items():
        groups, typicality = rules.group_usages(vectors)
        defined = {pk: each for pk, each in (lexicon.slang[term] | lexicon.ordinary[term]).items() if each}
        fitting = rules.fitting_definitions(
            vectors, groups, lexicon.rows(list(defined.values()), vectors.shape[1])
        )
        sense_ids, usage_ids, ordinary = list(defined), np.array(ids), set(lexicon.ordinary[term])
        senses = [
            sense_of(
                [sense_ids[at] for at in own],
                [decided[pk] for pk in usage_ids[groups == group].tolist() if pk in decided],
                ordinary,
            )
            for group, own in enumerate(fitting)
        ]
        store_groups(
            collection, term, senses, list(zip(ids, groups.tolist(), typicality.tolist(), strict=True))
        )
    stored = SenseGroup.objects.filter(term__in=work.payload)
    with work.commit():
        work.tally(
            terms=stored.filter(number=1).count(),
            groups=stored.count(),
            fitting_no_sense=stored.filter(sense=None).count(),
        )


@transaction.atomic
def store_groups(
    collection: Collection, term: int, senses: list[int | None], members: list[tuple[int, int, float]]
) -> None:
    """What was deleted while the groups were worked out is left out."""
    lock_collection(collection)
    GroupedUsage.objects.filter(usage__term=term).delete()
    SenseGroup.objects.filter(term=term).delete()
    if not (left := set(Usage.objects.filter(term=term).values_list("pk", flat=True))):
        return
    known = set(Sense.objects.filter(term=term).values_list("pk", flat=True))
    groups = SenseGroup.objects.bulk_create(
        SenseGroup(term_id=term, number=number, sense_id=sense if sense in known else None)
        for number, sense in enumerate(senses, 1)
    )
    rows = [(pk, groups[group].pk, typicality) for pk, group, typicality in members if pk in left]
    insert_rows(GroupedUsage, ["usage", "group", "typicality"], rows)


@dataclass(frozen=True)
class ShownUsage:
    id: int
    sentence: str
    spans: list[list[int]]
    date: str


@dataclass(frozen=True)
class DescribedGroup:
    id: int
    number: int
    usages: int
    sense: int | None  # None where it fits no known sense
    definition: str
    is_ordinary: bool
    typical: list[ShownUsage]


def shown_usages(ids: list[int], by: User, where: str) -> dict[int, ShownUsage]:
    rows: list[Any] = [
        row
        for batch in batched(ids)
        for row in usages_for(by)
        .filter(pk__in=batch)
        .values_list("sentence", "pk", "sentence__text", "spans", "sentence__month")
    ]
    log_shown(by, [row[0] for row in rows], where)
    return {row[1]: ShownUsage(*row[1:]) for row in rows}


def most_typical(group: SenseGroup, count: int) -> list[int]:
    members = group.members.filter(usage__duplicate_of=None).order_by("-typicality")
    return list(members.values_list("usage", flat=True)[:count])


def groups_of(term: Term, by: User) -> list[DescribedGroup]:
    groups = list(
        term.sense_groups.select_related("sense__merged_into")
        .annotate(size=Count("members"))
        .order_by("number")
    )
    typical = {group.pk: most_typical(group, TYPICAL_SHOWN) for group in groups}
    shown = shown_usages([pk for own in typical.values() for pk in own], by, "a term’s groups")
    described = []
    for group in groups:
        sense = group.sense and (group.sense.merged_into or group.sense)
        sense_id, definition, is_ordinary = (
            (sense.pk, sense.definition, sense.is_ordinary) if sense else (None, "", False)
        )
        described.append(
            DescribedGroup(
                group.pk,
                group.number,
                group.size,
                sense_id,
                definition,
                is_ordinary,
                [shown[pk] for pk in typical[group.pk]],
            )
        )
    return [each for each in described if each.usages]


@transaction.atomic
def make_sense(group: SenseGroup, *, by: User) -> Sense:
    """A slang sense that still needs its definition. Asking again gives the same one."""
    lock_collection(group.term.collection)
    group.refresh_from_db()
    if not group.sense or group.sense.definition:
        group.sense = editing.add_undefined_sense(group.term, by=by)
        group.save(update_fields=["sense"])
    return group.sense


GROUPING = JobKind(
    "corpus.sense-groups",
    [*READING_STEPS, Step("Grouping", group_terms, chunks_of_terms)],
    page("corpus:meanings"),
)
JOBS = [GROUPING]
