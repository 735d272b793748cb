"""What a user asks for: a task or a preset, with its conditions, settings, models and data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from annotation import visibility
from annotation.models.releases import Release
from evaluation.catalogue import (
    all_presets,
    all_tasks,
    conditions_of,
    look_up,
    preset_named,
    task_named,
)
from evaluation.protocol.preset import Part
from evaluation.runs.checkpoints import TRAINING
from evaluation.runs.lexicons import file_named, stands_in_for_release
from slangq.accounts.models import Collection, User
from slangq.errors import InputError

EVERY_CONDITION = "all"


@dataclass
class Request:
    """A task or a preset, on each of `models`, under each of `conditions`, on each of `releases`."""

    task: str = ""
    preset: str = ""
    models: Sequence[str] = ()  # profiles' names; for the administrator also Hugging Face ids and folders
    conditions: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)  # by "name" or, in a preset, "task.name"
    releases: Sequence[Release] = ()
    collection: Collection | None = None  # where the study belongs, if not with its first release
    file: Path | None = None
    is_file_public: bool = False
    is_elsewhere: bool = False  # the one model, which `models` then only names, is not run here
    replies: Path | None = None  # that it made
    cap: float | None = None
    title: str = ""

    def __post_init__(self) -> None:
        self.is_elsewhere |= self.replies is not None
        if self.file:
            self.file, is_starter = file_named(self.file)
            self.is_file_public |= is_starter
        if self.task == TRAINING:  # its preset adds the tests before and after
            self.task, self.preset = "", TRAINING

    @property
    def home(self) -> Collection | None:
        return self.collection or next((release.collection for release in self.releases), None)


def release_of(collection: Collection, user: User, version: int | None = None) -> Release:
    """The newest that the user may see, unless a version is named."""
    releases = visibility.releases_for(user).filter(collection=collection).select_related("collection")
    if release := (releases.filter(version=version) if version else releases).first():
        return release
    which = f"no release {version}" if version else "no release yet. Build or import one first"
    raise InputError(f"{collection} has {which}.")


def request_for(
    name: str, collections: Sequence[Collection], version: int | None, user: User, **fields: Any
) -> Request:
    """`name` is a task's or a preset's."""
    look_up(all_tasks() | all_presets(), name, "task or preset")
    fields["preset" if name in all_presets() else "task"] = name
    request = Request(collection=next(iter(collections), None), **fields)
    return on_releases(request, [(each, version) for each in collections], user)


def takes_lexicon(request: Request) -> bool:
    is_wordless = any(task_named(part.task).condition_without_text for part in parts_of(request))
    return (
        is_wordless and not (request.releases or request.file) and stands_in_for_release(request.collection)
    )


def on_releases(request: Request, wanted: Sequence[tuple[Collection, int | None]], user: User) -> Request:
    """Add these collections' releases, unless the request reads none or has a file in their place."""
    reads = {task_named(part.task).reads for part in parts_of(request)}
    if reads.isdisjoint(("release", "audit")) or (request.file and "file" not in reads):
        return request
    if wanted == [(request.collection, None)] and takes_lexicon(request):
        return request
    return replace(
        request, releases=[release_of(collection, user, version) for collection, version in wanted]
    )


def parts_of(request: Request) -> list[Part]:
    if bool(request.task) == bool(request.preset):
        raise InputError("Choose either a task or a preset.")
    if request.preset:
        if request.conditions or request.is_elsewhere:
            raise InputError("A preset has its own conditions and asks its own questions. Choose a task.")
        return list(preset_named(request.preset).parts)
    task = task_named(request.task)
    known = conditions_of(task)
    if request.conditions and not known:
        raise InputError(f"{task.name} has no conditions, so leave the condition out.")
    chosen = known if EVERY_CONDITION in request.conditions else dict.fromkeys(request.conditions)
    return [Part(task.name, {task.condition: each}) for each in chosen] or [Part(task.name)]


def settings_for(part: Part, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The user's settings override a preset's, save for the condition that tells its parts apart."""
    task = task_named(part.task)
    names = task.params_class.model_fields
    chosen = {
        name: settings[key] for name in names for key in (name, f"{task.name}.{name}") if key in settings
    }
    fixed = {name: value for name, value in part.settings.items() if name == task.condition}
    return {**part.settings, **chosen, **fixed}


def check_settings(parts: Sequence[Part], settings: Mapping[str, Any]) -> None:
    names = {part.task: task_named(part.task).params_class.model_fields for part in parts}
    for key in settings:
        task, _, name = key.rpartition(".")
        known = (
            look_up(names, task, "task in this study")
            if task
            else {k: v for each in names.values() for k, v in each.items()}
        )
        look_up(known, name, "setting")


def with_model_as_setting(request: Request) -> Request:
    if not request.task or not request.models or not (name := task_named(request.task).model_setting):
        return request
    if len(request.models) > 1:
        raise InputError(f"{request.task} takes one model at a time.")
    return replace(request, models=(), settings={**request.settings, name: request.models[0]})


def default_settings(collections: Sequence[Collection | None]) -> dict[str, bool]:
    includes_synthetic = all(each and each.includes_synthetic for each in collections)
    return {"synthetic": True} if includes_synthetic else {}
