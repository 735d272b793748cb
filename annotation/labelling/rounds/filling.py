"""Giving new rounds their items. A job fills large ones in batches, so that nobody waits for the database."""

import time
from array import array
from collections.abc import Mapping, Sequence
from uuid import uuid4

from annotation.labelling.consensus.decisions import fingerprints_of
from annotation.labelling.learning.picks import Pick
from annotation.labelling.queue import slots
from annotation.labelling.rounds.crowd import protect_volunteers
from annotation.models.corpus import Usage
from annotation.models.labelling import Assignment, Drawn, Item, Purpose, Round
from slangq.accounts.models import User
from slangq.db.bulk import BATCH, batched, insert_rows, update_rows, widen_cache
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step
from slangq.jobs.models import Job, JobStatus
from slangq.jobs.uploads import discard_upload, incoming, located, reference
from slangq.jobs.work import Work

MAX_WITHOUT_JOB = 2 * BATCH
# Items come in shuffled order, so each transaction rewrites pages all over their indexes.
ITEMS_PER_TRANSACTION = 20_000
# A writer that finds SQLite locked looks again after at most this long, so it gets in between two batches.
REST_SECONDS = 0.1


def fill(subjects: Mapping[Round, Sequence[int]], by: User | None) -> None:
    """Call it in the transaction that saves the rounds. Without `by`, any size is filled at once."""
    if by and sum(map(len, subjects.values())) > MAX_WITHOUT_JOB:
        start_filling(subjects, by)
        return
    for round, own in subjects.items():
        add_items(round, own)
        close_repeated(round)


def add_items(round: Round, subjects: Sequence[int]) -> None:
    is_about_usages = round.questionnaire == "usages"
    rows = ((subject, subject if is_about_usages else None) for subject in subjects)
    widen_cache()
    how = {"drawn": Drawn.LISTED, "chance": 1} if round.repeats_id else {"chance": round.sample.get("chance")}
    insert_rows(Item, ["subject", "usage"], rows, round=round, open_slots=round.overlap, **how)
    if round.kind == Round.Kind.CROWD:
        protect_volunteers(set(fingerprints_of(subjects).values()))


def record_picks(round: Round, picks: Mapping[int, Pick]) -> None:
    """For items that were not all drawn alike."""
    items = round.items.filter(purpose=Purpose.WORK).values_list("usage", "pk")
    update_rows(Item, ["drawn", "chance"], [(*picks[usage], pk) for usage, pk in items if usage in picks])


def close_repeated(round: Round) -> None:
    if earlier := round.repeats:
        earlier.status = Round.Status.CLOSED
        earlier.save(update_fields=["status"])
        slots.end_leases(Assignment.objects.filter(item__round=earlier))


def start_filling(subjects: Mapping[Round, Sequence[int]], by: User) -> None:
    path = incoming() / f"sample-{uuid4().hex}" / "subjects"
    path.parent.mkdir(parents=True)
    path.write_bytes(b"".join(array("q", own).tobytes() for own in subjects.values()))
    first = next(iter(subjects))
    rounds = [{"id": round.pk, "size": len(own), "status": round.status} for round, own in subjects.items()]
    job = launch(FILLING, f"Open “{first}”", first.collection, by=by, path=reference(path), rounds=rounds)
    for round in subjects:
        round.status, round.job = Round.Status.OPENING, job
        round.save(update_fields=["status", "job"])


def add_batches(work: Work) -> None:
    """In one chunk, as items are dealt in the order of their ids."""
    path = located(work.job.params["path"])
    rounds = work.job.rounds.in_bulk()
    if not path.exists() or len(rounds) < len(work.job.params["rounds"]):
        raise InputError("This sample is no longer kept. Delete the round, and open it again.")
    subjects, start = array("q", path.read_bytes()), 0
    for planned in work.job.params["rounds"]:
        round, end = rounds[planned["id"]], start + planned["size"]
        done = max(start, work.state or 0)
        for batch in batched(subjects[done:end], ITEMS_PER_TRANSACTION):
            done += len(batch)
            with work.checkpoint(done, done / len(subjects)):
                add_items(round, still_there(round, batch))
            time.sleep(REST_SECONDS)
        start = end


def still_there(round: Round, subjects: list[int]) -> list[int]:
    """A takedown may have come since the draw."""
    if round.questionnaire != "usages":
        return subjects
    ids = Usage.objects.values_list("pk", flat=True)
    found = {pk for batch in batched(subjects) for pk in ids.filter(pk__in=batch)}
    return [subject for subject in subjects if subject in found]


def take_effect(work: Work) -> None:
    statuses = {planned["id"]: planned["status"] for planned in work.job.params["rounds"]}
    sizes = {round: round.items.filter(purpose=Purpose.WORK).count() for round in work.job.rounds.all()}
    with work.commit():
        for round, size in sizes.items():
            round.status, round.size = statuses[round.pk], size
            round.save(update_fields=["status", "size"])
            close_repeated(round)
        work.record(rounds=len(sizes), items=sum(sizes.values()))


def first_round_url(job: Job) -> str:
    round = job.rounds.first()
    return round.get_absolute_url() if round else ""


def discard_sample(job: Job) -> None:
    if job.status == JobStatus.DONE:
        discard_upload(located(job.params["path"]))


FILLING = JobKind(
    "rounds.fill",
    [Step("Adding the items", add_batches), Step("Opening", take_effect)],
    result_url=first_round_url,
    on_end=discard_sample,
)
JOBS = [FILLING]
