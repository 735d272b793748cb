"""Opening a round that the sense model draws, when the model first has usages or definitions to read."""

from collections.abc import Sequence

from django.db import transaction

from annotation.corpus import vectors
from annotation.labelling.learning.jobs import READING_STEPS, SenseModelOptions, launch_reading
from annotation.labelling.rounds import filling, opening
from annotation.labelling.rounds.sampling import BY_MODEL, Sampling, narrowed
from annotation.models.labelling import Round
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.jobs.kinds import JobKind, Step
from slangq.jobs.work import Work


def has_to_read(collection: Collection, sample: Sampling) -> bool:
    return sample.pool in BY_MODEL and (
        narrowed(vectors.unread_usages(collection), collection, sample).exists()
        or bool(vectors.unread_definitions(collection))
    )


@transaction.atomic
def open_after_reading(round: Round, sample: Sampling, people: Sequence[User], *, by: User) -> Round:
    """The round comes back still opening, and its job draws the items."""
    collection = round.collection
    lock_collection(collection)
    opening.require_all_filled(collection.rounds.all())
    opening.check_settings(round, people)
    round.status, round.sample = Round.Status.OPENING, sample.model_dump(mode="json")
    round.save()
    params = {"round": round.pk, "people": [each.pk for each in people]}
    round.job = launch_reading(OPENING, f"Open “{round}”", collection, SenseModelOptions(), by, **params)
    round.save(update_fields=["job"])
    return round


def draw(work: Work) -> None:
    """After a crash the round may be open already."""
    waiting = work.collection.rounds.filter(pk=work.job.params["round"], status=Round.Status.OPENING)
    people = list(User.objects.filter(pk__in=work.job.params["people"]))

    def drafts_of(usages: list[int]) -> list[opening.Draft]:
        if not (round := waiting.first()):  # read afresh for each draw, as it may have been deleted
            return []
        round.status = Round.Status.OPEN
        return [opening.with_references(round, usages, round.sample["seed"], people)]

    if unopened := waiting.first():
        opening.open_drawn(work.collection, Sampling.stored(unopened.sample), drafts_of, in_job=work.job)
    with work.commit():
        work.record(items=sum(work.job.rounds.values_list("size", flat=True)))


OPENING = JobKind(
    "rounds.open-after-reading", [*READING_STEPS, Step("Drawing the items", draw)], filling.first_round_url
)
JOBS = [OPENING]
