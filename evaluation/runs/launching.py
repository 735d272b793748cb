"""Launching a study, and doing more to one that exists. Each returns with the study's job queued."""

from collections.abc import Mapping, Sequence
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

import orjson
from django.db import transaction

from evaluation.catalogue import params_for, preset_named
from evaluation.models.pretraining import Checkpoint
from evaluation.models.runs import Run, Study
from evaluation.protocol.params import Scoring
from evaluation.runs import access, checkpoints, drafts, provenance
from evaluation.runs.context import RunContext, settings_of
from evaluation.runs.jobs import EVALUATION
from evaluation.runs.planning import check_cap, helpers_for, plan, require_prices
from evaluation.runs.requests import Request
from evaluation.runs.stages import stages_of
from slangq.accounts.models import User
from slangq.errors import InputError
from slangq.jobs import control
from slangq.jobs.models import ACTIVE, JobStatus
from slangq.jobs.uploads import reference

__all__ = ["Request", "launch", "rescore", "retry", "set_cap"]


def launch(request: Request, *, by: User) -> Study:
    """If the very same study is still under way, as after a double click or a kill, that is it."""
    notes: list[str] = []
    runs = [planned.setup.run for planned in plan(request, by, notes.append, is_whole=False)]
    files = {name: path for name, path in [("file", request.file), ("replies", request.replies)] if path}
    signature = signature_of(request, runs, list(files.values()))
    with transaction.atomic():
        if same := Study.objects.filter(signature=signature, created_by=by, job__status__in=ACTIVE).first():
            return same
        study = Study.objects.create(
            title=(request.title or title_of(request, runs))[:200],
            preset=request.preset,
            collection=request.home,
            created_by=by,
            signature=signature,
            files={name: reference(path) for name, path in files.items()},
            cap=request.cap,
            notes=list(dict.fromkeys(notes)),
        )
        for run in runs:
            run.study = study
        to_train = checkpoints.save_profiles(runs)
        start(study, Run.objects.bulk_create(runs), by)
        Checkpoint.objects.bulk_create(to_train)
    return study


def title_of(request: Request, runs: Sequence[Run]) -> str:
    models = list(dict.fromkeys(run.model for run in runs if run.model and not checkpoints.is_planned(run)))
    what = preset_named(request.preset).title if request.preset else request.task
    return f"{what} on {models[0] if len(models) == 1 else f'{len(models)} models'}" if models else what


def signature_of(request: Request, runs: Sequence[Run], files: Sequence[Path]) -> str:
    content = [
        [run.task, run.params, run.model, run.profile_id, run.collection_id, run.release_id, run.tier]
        for run in runs
    ]
    signature = sha256(orjson.dumps([content, request.cap, request.title]))
    for path in files:
        with path.open("rb") as file:
            signature.update(file_digest(file, "sha256").digest())
    return signature.hexdigest()


def start(study: Study, runs: Sequence[Run], by: User, *, is_rescoring: bool = False) -> None:
    """A job does only what its runs still lack, so a new one can follow any other."""
    setups = [RunContext(run) for run in runs]
    stages = stages_of(setups, only_scoring=is_rescoring)
    are_local = {profile.is_local for setup in setups for profile in setup.profiles.values()}
    params = {
        "study": study.pk,
        "runs": [run.pk for run in runs],
        "stages": stages,
        "is_rescoring": is_rescoring,
        "pays_before_scoring": are_local == {True, False},
    }
    study.job = control.launch(EVALUATION, study.title, study.collection, by=by, **params)
    study.save(update_fields=["job"])


def take_over(study: Study, runs: Sequence[Run], by: User) -> None:
    """Call in a transaction, before `start` on a study that has had a job."""
    access.require_manager(by, study)
    job = Study.objects.select_for_update().get(pk=study.pk).job
    if job and job.is_active:
        raise InputError("This study is still running. Wait for it, or cancel it first.")
    for run in runs:
        access.require_data(by, run)
        for profile in RunContext(run).profiles.values():
            access.require_disclosure(profile, run)
    if job and job.status == JobStatus.PAUSED:
        control.cancel(job)


@transaction.atomic
def retry(study: Study, *, by: User) -> Study:
    """Ask again only where there was an error or no answer yet."""
    runs = [run for run in study.runs.all() if run.state != "done"]
    if not runs:
        raise InputError("Nothing failed in this study, so there is nothing to try again.")
    take_over(study, runs, by)
    for run in runs:
        provenance.require_same_endpoints(RunContext(run))
    study.runs.filter(pk__in=[run.pk for run in runs]).update(failure="", finished_at=None)
    start(study, runs, by)
    return study


@transaction.atomic
def rescore(study: Study, settings: Mapping[str, Any], *, by: User, only: Run | None = None) -> Study:
    """Score the stored replies again, under other scoring settings if given. No tested model is called."""
    everyone = list(study.runs.all())
    runs = [run for run in everyone if only in (None, run) and run.finished_at]
    if not runs:
        raise InputError("Only a finished run can be scored again.")
    if any(not (run.finished_at or run.failure) for run in everyone):
        raise InputError("This study has runs that are not finished. Resume it first.")
    known = {name for run in runs for name in run.task_class.params_class.marked(Scoring)}
    if fixed := sorted(set(settings) - known):
        allowed = ", ".join(sorted(known)) or "nothing"
        raise InputError(f"Changing {fixed[0]} takes a new run. Scoring again can change: {allowed}.")
    for run in runs:
        changes = {name: value for name, value in settings.items() if name in run.params}
        params = params_for(run.task_class, settings_of(run) | changes)
        run.params = params.model_dump(mode="json")
        run.helpers = {name: profile.pk for name, profile in helpers_for(params, by).items()}
        drafts.open_draft(run)
        if study.cap is not None:
            require_prices(RunContext(run))
    take_over(study, runs, by)
    access.require_leave_to_change(by, study.runs.filter(pk__in=[run.pk for run in runs]))
    start(study, runs, by, is_rescoring=True)
    return study


@transaction.atomic
def set_cap(study: Study, cap: float | None, *, by: User) -> Study:
    """A study that its cap had paused carries on."""
    access.require_manager(by, study)
    check_cap(cap)
    if cap is not None:
        for run in study.runs.all():
            require_prices(RunContext(run))
    study.cap = cap
    study.save(update_fields=["cap"])
    if study.job and study.job.status == JobStatus.PAUSED:
        control.resume(study.job)
        study.job.refresh_from_db()
    return study
