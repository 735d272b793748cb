"""Merging definitions that say the same. A merged sense keeps its row and its labels, so it can come back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, QuerySet

from annotation.assistance import SENTENCE_ENCODER, check_threshold, model_of, or_built_in
from annotation.lexicon import history
from annotation.lexicon.history import sense_name
from annotation.lexicon.importing import hold
from annotation.models.labelling import Answer, Verdict
from annotation.models.lexicon import Merge, Sense
from annotation.models.releases import ReleasedSense
from slangq.accounts.models import Collection, User
from slangq.bulk import batched
from slangq.errors import InputError
from slangq.inference.interface import Ability
from slangq.inference.models import Profile
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page, register
from slangq.jobs.models import Job, Queue
from slangq.jobs.work import Work

THRESHOLD = 0.7
TERMS_A_CHUNK = 50
INHERITED = ("tags", "synonyms")


def merges_in(collection: Collection) -> QuerySet[Merge]:
    merges = Merge.objects.filter(sense__term__collection=collection, is_undone=False)
    return merges.select_related("sense__term", "into")


@transaction.atomic
def merge(sense: Sense, into: Sense, similarity: float | None = None, *, by: User) -> Merge:
    hold(sense.term.collection)
    if sense.term.senses.slang().filter(pk__in=[sense.pk, into.pk]).exclude(definition="").count() != 2:
        raise InputError("A merge takes two different slang senses of one term, neither merged already.")
    gained = {}
    for name in INHERITED:
        theirs = getattr(into, name)
        gained[name] = list(getattr(sense, name).exclude(pk__in=theirs.all()).values_list("pk", flat=True))
        theirs.add(*gained[name])
    sense.merged_into = into
    sense.save(update_fields=["merged_into"])
    what = f"Merged {sense_name(sense)} into {sense_name(into)}"
    history.record(sense.term, what, sense.definition, into.definition, by=by)
    return Merge.objects.create(sense=sense, into=into, similarity=similarity, gained=gained)


@transaction.atomic
def undo(merged: Merge, *, by: User) -> None:
    if not Merge.objects.filter(pk=merged.pk, is_undone=False).update(is_undone=True):
        raise InputError("This merge has been undone already.")
    for name in INHERITED:
        getattr(merged.into, name).remove(*merged.gained[name])
    Sense.objects.filter(pk=merged.sense_id).update(merged_into=None)
    what = f"Undid the merge of {sense_name(merged.sense)} into {sense_name(merged.into)}"
    history.record(merged.sense.term, what, after=merged.sense.definition, by=by)


def merge_similar(
    collection: Collection,
    *,
    threshold: float = THRESHOLD,
    replace_gold: bool = False,
    encoder: Profile | None = None,
    by: User,
) -> Job:
    check_threshold(threshold)
    profile = or_built_in(encoder, SENTENCE_ENCODER, Ability.ENCODER)
    params = {"profile": profile, "threshold": threshold, "replace_gold": replace_gold}
    return launch(MERGING, "Merge redundant definitions", collection, by=by, **params)


def polysemous_terms(job: Job) -> list[list[int]]:
    senses = Sense.objects.slang().filter(term__collection=job.collection).order_by("term_id")
    terms = (
        senses.values("term").annotate(count=Count("pk")).filter(count__gt=1).values_list("term", flat=True)
    )
    return list(batched(terms, TERMS_A_CHUNK)) or [[]]


def settled(senses: Sequence[Sense]) -> set[int]:
    """Gold definitions, and those that paraphrases, labels or a release already rest on."""
    found = {sense.pk for sense in senses if sense.is_gold or sense.alternatives}
    for model in (Answer, Verdict, ReleasedSense):
        rows = model.objects.filter(sense__term__in={sense.term_id for sense in senses})
        found.update(rows.order_by().values_list("sense", flat=True).distinct())
    return found


def redundant(
    senses: list[Sense], vectors: dict[int, Any], gold: set[int], apart: set[frozenset[int]], threshold: float
) -> Iterator[tuple[Sense, Sense, float]]:
    """Each of a term's senses joins the nearest that is kept. A chain of likenesses merges nothing more."""
    kept: list[Sense] = []
    for sense in sorted(senses, key=lambda each: (each.pk not in gold, -len(each.definition), each.number)):
        others = [each for each in kept if frozenset([each.pk, sense.pk]) not in apart]
        cosines = [float(vectors[each.pk] @ vectors[sense.pk]) for each in others]
        if sense.pk not in gold and cosines and max(cosines) > threshold:
            yield sense, others[cosines.index(max(cosines))], max(cosines)
        else:
            kept.append(sense)


def merge_chunk(work: Work) -> None:
    params, current = (
        work.job.params,
        Sense.objects.slang().filter(term__in=work.payload).exclude(definition=""),
    )
    senses = list(current.select_related("term__collection"))
    rows = model_of(work, Ability.ENCODER).embed([sense.definition for sense in senses]) if senses else []
    vectors = {sense.pk: row for sense, row in zip(senses, rows, strict=True)}
    with work.commit():
        hold(work.collection)
        unchanged, by_term = set(current.values_list("pk", "definition")), defaultdict(list)
        for sense in senses:
            if (sense.pk, sense.definition) in unchanged:
                by_term[sense.term_id].append(sense)
        gold = set() if params["replace_gold"] else settled(senses)
        undone = Merge.objects.filter(sense__term__in=work.payload, is_undone=True)
        apart = set(map(frozenset, undone.values_list("sense", "into")))
        pairs = [
            pair
            for each in by_term.values()
            for pair in redundant(each, vectors, gold, apart, params["threshold"])
        ]
        for pair in pairs:
            merge(*pair, by=work.job.created_by)
        work.tally(compared=len(senses), merged=len(pairs))


MERGING = register(
    JobKind(
        "lexicon.merge",
        [Step("Comparing", merge_chunk, polysemous_terms, Queue.MODELS)],
        page("lexicon:merges"),
    )
)
