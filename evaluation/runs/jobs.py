"""The job that does a study: store the samples, go through the stages, and sum up."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from annotation.models.releases import Release
from evaluation.models.runs import Run, Study
from evaluation.runs import access, drafts, store, summaries
from evaluation.runs.context import RunContext
from evaluation.runs.files import Replies
from evaluation.runs.rounds import chunks_of, do_chunk
from evaluation.runs.stages import Stage
from evaluation.runs.training import train
from evaluation.runs.uploads import discard_files, files_of
from slangq.db.bulk import batched
from slangq.errors import InputError
from slangq.inference.backends import source_of
from slangq.jobs.kinds import JobKind, Step
from slangq.jobs.models import Job, Queue
from slangq.jobs.work import Pause, RetryLater, Work

RunStep = Callable[[Work, RunContext], None]


def runs_of(job: Job) -> QuerySet[Run]:
    runs = Run.objects.filter(pk__in=job.params["runs"], failure="")
    return runs.select_related("study", "profile", "collection", "release__collection")


def study_of(job: Job) -> Study:
    if study := Study.objects.filter(pk=job.params["study"]).first():
        return study
    raise InputError("This study has been deleted.")


def each_run(job: Job) -> list[dict[str, int]]:
    return [{"run": pk} for pk in runs_of(job).values_list("pk", flat=True)]


def on_its_run(step: RunStep) -> Callable[[Work], None]:
    """A run that fails, say for a model that cannot be loaded, does not hold up the rest of its study."""

    def run_step(work: Work) -> None:
        run = runs_of(work.job).filter(pk=work.payload["run"]).first()
        if run is None:
            return
        if run.study.job_id != work.job.pk:
            raise InputError("A newer job has taken this study over. Carry on from the study’s page.")
        try:
            access.require_data(work.job.created_by, run)
            step(work, drafts.context_in(work.job, run))
        except InputError as error:
            is_rescoring = work.job.params["is_rescoring"]
            if isinstance(error, access.AccessEnded) or is_rescoring or runs_of(work.job).count() == 1:
                raise
            with work.commit():
                Run.objects.filter(pk=run.pk).update(failure=str(error))
                work.tally(failed_runs=1)

    return run_step


def prepare(work: Work, setup: RunContext) -> None:
    if setup.is_draft:
        drafts.draft_samples(work, setup)
    elif not setup.run.data_hash:
        store_samples(work, setup)
    summaries.store_figures(setup)


def store_samples(work: Work, setup: RunContext) -> None:
    run, files = setup.run, files_of(setup.run.study)
    draw = setup.draw(
        setup.load(files.get("file")), Replies(files["replies"]) if "replies" in files else None
    )
    if run.is_imported or not setup.rounds:
        for sample in draw.samples:
            setup.read(sample)
    with work.checkpoint(None, 0):
        run.samples.all().delete()  # what an earlier attempt had stored
    for batch in batched(draw.samples):
        with work.checkpoint(None, 0.5):
            require_unchanged(run.release)
            store.insert(run, draw, batch)
    run.data_hash, run.tier, run.left_out = draw.hash, draw.tier, dict(draw.left_out)
    run.file_lexicon = [] if run.release else [vars(sense) for sense in draw.loaded.lexicon]
    if run.release:
        run.provenance |= {"release": {"revision": run.release.revision, "hash": run.release.content_hash}}
    with work.commit():
        run.save(update_fields=["data_hash", "tier", "left_out", "file_lexicon", "provenance"])
        access.log_reading(
            work.job.created_by, run, (draw.origin(each).tier for each in draw.samples), "used"
        )
        work.tally(samples=len(draw.samples))
    if not run.study.runs.filter(data_hash="").exists():
        discard_files(run.study)


def require_unchanged(release: Release | None) -> None:
    """A withdrawal cannot remove samples that are not stored yet, so they are drawn again after one."""
    same = (
        Release.objects.select_for_update(no_key=True).filter(pk=release.pk, revision=release.revision)
        if release
        else None
    )
    if same is not None and not same.exists():
        raise RetryLater("The release has just been revised.", 0)


def check_local_models(work: Work, setup: RunContext) -> None:
    """A model that cannot be had is found out before any reply is paid for."""
    for profile in setup.profiles.values():
        if profile.is_local:
            source_of(profile)


def plan_stage(stage: Stage, job: Job) -> list[dict[str, Any]]:
    chunks = []
    for run in runs_of(job).filter(pk__in=stage["runs"]):
        setup = drafts.context_in(job, run)
        round = setup.rounds[stage["round"]]
        for place, samples in chunks_of(setup, round):
            # Scoring goes through the terms once for all runs, whose replies and references then repeat.
            chunks.append(
                (
                    place if setup.is_scoring(round) else 0,
                    {"run": run.pk, "round": round.name, "samples": samples},
                )
            )
    return [payload for _, payload in sorted(chunks, key=itemgetter(0))]


def plan_training(stage: Stage, job: Job) -> list[dict[str, Any]]:
    return [{"run": run, "round": stage["round"]} for run in stage["runs"]]


def wait_for_check(work: Work) -> None:
    study = study_of(work.job)
    if not study.is_checked:
        with work.checkpoint(None, 0):
            work.record(is_to_check=True)
        raise Pause(
            f"Waiting for a person to check study {study.pk}, on its page or with `slangq eval check`."
        )


def finish(work: Work, setup: RunContext) -> None:
    run, samples = setup.run, store.load(setup.run.samples.all(), is_draft=setup.is_draft)
    revised = {sample.key for sample in setup.task.revise(list(samples.values()))}
    summaries.summarise_run(setup, list(samples.values()))
    with work.commit():
        if setup.is_draft:
            access.require_leave_to_change(work.job.created_by, Run.objects.filter(pk=run.pk))
            drafts.adopt_draft(run)
        store.update({pk: each for pk, each in samples.items() if setup.is_draft or each.key in revised})
        run.save(update_fields=summaries.RUN_FIELDS)


def report(work: Work) -> None:
    study = study_of(work.job)
    summaries.summarise_study(study)
    with work.commit():
        study.save(update_fields=["exhibits"])


def steps(job: Job) -> list[Step]:
    def of_stage(stage: Stage) -> Iterator[Step]:
        do, plan = (train, plan_training) if stage["is_training"] else (do_chunk, plan_stage)
        yield Step(stage["label"], on_its_run(do), partial(plan, stage), stage["queue"])
        if stage["is_check"]:
            yield Step("Waiting for the check", wait_for_check)

    check = Step("Checking the local models", on_its_run(check_local_models), each_run, Queue.MODELS)
    return [
        Step("Preparing the samples", on_its_run(prepare), each_run),
        *([check] if job.params.get("pays_before_scoring") else []),
        *(step for stage in job.params["stages"] for step in of_stage(stage)),
        Step("Working out the figures", on_its_run(finish), each_run),
        Step("Making the tables", report),
    ]


def sum_up_so_far(job: Job) -> None:
    for run in runs_of(job).filter(finished_at=None).exclude(data_hash=""):
        summaries.store_figures(RunContext(run))


def study_url(job: Job) -> str:
    study = Study.objects.filter(pk=job.params["study"]).first()
    return study.get_absolute_url() if study else ""


def uploads_of(job: Job) -> list[Path]:
    return [
        path for study in Study.objects.filter(pk=job.params["study"]) for path in files_of(study).values()
    ]


EVALUATION = JobKind(
    "evaluation.study",
    steps,
    result_url=study_url,
    is_watched_at_result=True,
    on_end=sum_up_so_far,
    uploads=uploads_of,
)
JOBS = [EVALUATION]
