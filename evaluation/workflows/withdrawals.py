"""When a sentence is withdrawn, its samples go with it, and the runs that used it say so."""

from collections.abc import Collection

from django.db.models import Count, F, Q, QuerySet

from annotation.labelling.rounds.opening import drop_subjects
from annotation.releases.prose import Place
from evaluation.models.runs import Run, StoredSample, Study
from evaluation.review.questionnaires import REVIEWS
from evaluation.runs import checkpoints
from slangq.db.bulk import batched


def remove_samples(sentence_ids: Collection[int], fingerprints: Collection[int]) -> None:
    """The rows of files belong to no collection's sentences, so they are found by their text."""
    of_sentences = [Q(sentence__in=batch) for batch in batched(sentence_ids)]
    of_files = [Q(sentence=None, fingerprint__in=batch) for batch in batched(fingerprints)]
    for withdrawn in of_sentences + of_files:
        withdraw(StoredSample.objects.filter(withdrawn))


def withdraw(samples: QuerySet[StoredSample]) -> None:
    for run, count in samples.values_list("run").annotate(Count("pk")):
        Run.objects.filter(pk=run).update(withdrawn=F("withdrawn") + count)
    for questionnaire in REVIEWS:
        drop_subjects(questionnaire, list(samples.values_list("pk", flat=True)))
    samples.delete()


def hold_back_checkpoints(sentence_ids: Collection[int], fingerprints: Collection[int]) -> None:
    checkpoints.hold_back(sentence_ids)


WITHDRAWAL_LISTENERS = [remove_samples, hold_back_checkpoints]
QUOTING_PLACES = [
    Place(Study, ["exhibits", "notes"], json_texts=["exhibits"]),
    Place(Run, ["exhibits", "params", "draft", "file_lexicon", "causes", "failure"], json_texts=["exhibits"]),
    Place(
        StoredSample,
        ["text", "answer", "groups", "record", "draft"],
        "run__collection",
        json_texts=["groups", "record", "draft"],
        delete=withdraw,
    ),
]
