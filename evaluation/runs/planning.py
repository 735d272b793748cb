"""From a request to the runs that it means, with everything checked that can be beforehand."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import product
from typing import Any

from evaluation.catalogue import (
    TaskClass,
    params_for,
    task_named,
)
from evaluation.models.runs import Run
from evaluation.protocol.params import Helper, Params, Scoring
from evaluation.protocol.preset import Part
from evaluation.runs import access
from evaluation.runs.checkpoints import TRAINING, with_checkpoints
from evaluation.runs.context import RunContext, SampleSet
from evaluation.runs.drawing import Drawer, notes_on
from evaluation.runs.files import Replies
from evaluation.runs.labels import own_wording
from evaluation.runs.languages import in_languages, require_readable
from evaluation.runs.lexicons import tier_of_lexicon
from evaluation.runs.requests import (
    EVERY_CONDITION,
    Request,
    check_settings,
    default_settings,
    parts_of,
    settings_for,
    takes_lexicon,
    with_model_as_setting,
)
from slangq.accounts.models import User
from slangq.errors import InputError
from slangq.inference import profiles
from slangq.inference.interface import Ability
from slangq.inference.models import Profile
from slangq.inference.similarity import require_reader
from slangq.tiers import Tier

MAX_RUNS = 500
LIBRARIES = ["slangq", "numpy", "rouge-score"]

OnNote = Callable[[str], object]  # told what a study skips, or does not use


def unheard(note: str) -> None:
    pass


@dataclass
class Planned:
    """A run that is not saved yet."""

    setup: RunContext
    draw: SampleSet


def helpers_for(params: Params, by: User) -> dict[str, Profile]:
    found = {}
    for name, helper in params.marked(Helper).items():
        if wanted := getattr(params, name):
            is_builtin = wanted in helper.builtin
            found[name] = profiles.builtin(wanted) if is_builtin else profiles.profile_named(wanted, by)
            profiles.require(found[name], helper.ability, work=f"the work of “{name}”")
            if name in params.marked(Scoring):
                require_reader(found[name].model, params.scored_in)
    return found


def bodies_of_data(request: Request, task: TaskClass, is_file_taken: bool) -> Iterator[dict[str, Any]]:
    """The fields of a run that say what it reads. `is_file_taken` by a task that reads nothing else."""
    if task.reads == "labels" and not request.file:
        collections = dict.fromkeys([request.home, *(each.collection for each in request.releases)])
        for each in filter(None, collections):
            yield {"source": Run.Source.LABELS, "collection": each, "data": f"{each} labels"}
        return
    if task.condition_without_text and request.collection and takes_lexicon(request):
        yield {
            "source": Run.Source.LEXICON,
            "collection": request.collection,
            "data": f"{request.collection} lexicon",
            "tier": tier_of_lexicon(request.collection),
        }
    if task.reads in ("release", "audit"):
        for release in dict.fromkeys(request.releases):
            yield {
                "source": Run.Source.RELEASE,
                "collection": release.collection,
                "release": release,
                "data": str(release),
            }
    if request.file and (task.reads == "file" or not (is_file_taken and request.releases)):
        tier = Tier.PUBLIC if request.is_file_public else Tier.INTERNAL
        yield {
            "source": Run.Source.FILE,
            "collection": request.home,
            "data": request.file.name[-200:],
            "tier": tier,
        }
    elif task.reads == "file" and task.example_file:
        yield {
            "source": Run.Source.EXAMPLE,
            "collection": request.home,
            "data": "slangq’s example",
            "tier": Tier.PUBLIC,
        }


def subjects(
    request: Request, task: TaskClass, params: Params, models: Sequence[Profile]
) -> list[dict[str, Any]]:
    """The fields of a run that say what it tests. A preset gives each model the parts that it can do."""
    needs = task.needs_under(params)
    if request.is_elsewhere:
        if len(request.models) != 1 or not request.models[0].strip():
            raise InputError("Give the name of the one model that wrote the replies.")
        if Ability.CHAT not in needs:
            raise InputError(f"{task.name} does not score replies.")
        return [{"model": request.models[0][:200], "ability": Ability.CHAT}]
    if not needs:
        return [{}]
    if not models:
        raise InputError("Choose a model.")
    able = [each for each in models if not request.preset or any(map(each.can, needs))]
    work = f"the task {task.name}"
    return [
        {"profile": each, "model": str(each), "ability": profiles.require(each, *needs, work=work)}
        for each in able
    ]


def assign_peers(run: Run, params: Params, models: Sequence[Profile]) -> None:
    for name, helper in params.marked(Helper).items():
        if helper.is_peer and run.profile and not getattr(params, name):
            others = (each for each in models if each.model != run.profile.model and each.can(helper.ability))
            if peer := next(others, None):
                run.params[name], run.helpers = peer.name, run.helpers | {name: peer.pk}


def runs_of(request: Request, by: User, on_note: OnNote) -> list[Run]:
    parts, request = parts_of(request), with_model_as_setting(request)
    check_settings(parts, request.settings)
    defaults = default_settings([each.collection for each in request.releases] or [None])
    names = [] if request.is_elsewhere else request.models
    models = list(dict.fromkeys(profiles.profile_named(name, by) for name in names))
    is_file_taken = any(task_named(part.task).reads == "file" for part in parts)
    provenance = {"libraries": {name: version(name) for name in LIBRARIES}}
    runs = []
    for part in parts:
        task = task_named(part.task)
        given = params_for(task, defaults | settings_for(part, request.settings))
        data = list(bodies_of_data(request, task, is_file_taken))
        if not data and takes_lexicon(request):
            on_note(f"{task.name} is skipped. It needs sentences, and {request.collection} has no release.")
            continue
        if not data:
            wanted = {"file": "a file", "labels": "a collection"}.get(task.reads, "a release or a file")
            raise InputError(f"{task.name} needs {wanted} to run on. Name one.")
        fitted = [in_languages(given, part, body["collection"], on_note) for body in data]
        found = [{name: each.pk for name, each in helpers_for(own, by).items()} for own in fitted]
        bodies = zip(data, fitted, found, strict=True)
        for subject, (body, params, helpers) in product(subjects(request, task, given, models), bodies):
            run = Run(task=task.name, task_version=task.version, helpers=helpers, **subject, **body)
            run.params, run.provenance = params.model_dump(mode="json"), provenance
            run.condition = getattr(params, task.condition) if task.condition else ""
            assign_peers(run, params, models)
            if run.profile and run.release and run.profile.trained_on == run.collection:
                run.params["split"] = "test"
            if run.source == Run.Source.LABELS and run.collection:
                run.params |= own_wording(run.collection, run.params)
            runs.append(run)
    if idle := [each for each in models if each not in {run.profile for run in runs}]:
        needs = [ability for part in parts for ability in task_named(part.task).needs]
        work = f"any part of {request.preset or request.task}"
        raise InputError(
            profiles.refusal(idle[0], work, needs) if needs else f"{request.task} takes no model."
        )
    runs = with_checkpoints(runs, is_optional=request.preset != TRAINING)
    if len(runs) > MAX_RUNS:
        raise InputError(
            f"That makes {len(runs):,} runs, and a study may have {MAX_RUNS}. "
            "Share the models among several studies."
        )
    return runs


def plan(
    request: Request, by: User, on_note: OnNote = unheard, *, is_whole: bool = True
) -> Iterator[Planned]:
    """Raises an InputError for whatever would stop a run later, so far as that can be known now.

    Unless `is_whole`, a run draws only the samples that these checks need.
    """
    check_cap(request.cap)
    drawer = Drawer(request.file, Replies(request.replies) if request.replies else None, is_whole=is_whole)
    runs, refusals = runs_of(request, by, on_note), []
    for run in runs:
        access.require_data(by, run)
        try:
            planned = drawn_for(run, request, drawer)
        except InputError as error:
            if not (isinstance(error, Skipped) or is_optional(run, request)):
                raise
            refusals.append(error)
            on_note(f"{run} is skipped. {error}")
            continue
        for note in notes_on(planned.setup, planned.draw.loaded):
            on_note(note)
        for profile in planned.setup.profiles.values():
            access.require_disclosure(profile, run)
        if request.cap is not None:
            require_prices(planned.setup)
        yield planned
    if refusals and len(refusals) == len(runs):
        raise refusals[0]


class Skipped(InputError):
    """A task's own reason for a preset to leave it out."""


def is_optional(run: Run, request: Request) -> bool:
    """A file or a lexicon need not suit every part of a preset, or every condition."""
    is_one_of_many = bool(request.preset) or EVERY_CONDITION in request.conditions
    return (
        is_one_of_many
        and run.source in (Run.Source.FILE, Run.Source.LEXICON)
        and run.task_class.reads != "file"
    )


def drawn_for(run: Run, request: Request, drawer: Drawer) -> Planned:
    is_set = run.task_class.condition in settings_for(Part(run.task), request.settings)
    drawer.fit(run, request.preset, is_condition_open=not (request.preset or request.conditions or is_set))
    setup = RunContext(run)
    draw = drawer.draw(setup)
    if request.preset and (reason := setup.task.reason_to_skip(draw.samples)):
        raise Skipped(reason)
    if request.replies or not request.is_elsewhere:  # prompts alone are not scored
        require_readable(setup.task, draw.loaded)
    run.tier = draw.tier
    return Planned(setup, draw)


def check_cap(cap: float | None) -> None:
    if cap is not None and not (math.isfinite(cap) and cap >= 0):
        raise InputError("A spending cap is a number, 0 or more.")


def require_prices(setup: RunContext) -> None:
    for round in setup.rounds.values():
        profile = setup.profiles.get(round.model)
        if profile and profile.is_remote and not profile.has_prices:
            raise InputError(
                f"{profile.name} has no prices, so a cap could not hold. Add them, or set no cap."
            )
