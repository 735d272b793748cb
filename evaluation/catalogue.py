"""Finds the tasks and presets, and checks a task's settings."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from evaluation import presets, tasks
from evaluation.protocol.params import Params
from evaluation.protocol.preset import Preset
from evaluation.protocol.task import Task
from slangq.errors import InputError

Entry = TypeVar("Entry")
TaskClass = type[Task[Any]]


def listed_in(package: ModuleType, attribute: str) -> dict[str, Any]:
    modules = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    return {
        entry.name: entry for module in modules for entry in getattr(import_module(module.name), attribute)
    }


@cache
def all_tasks() -> dict[str, TaskClass]:
    return listed_in(tasks, "TASKS")


@cache
def all_presets() -> dict[str, Preset]:
    return listed_in(presets, "PRESETS")


def look_up(entries: Mapping[str, Entry], name: str, kind: str) -> Entry:
    if name not in entries:
        raise InputError(f"There is no {kind} called “{name}”. Choose from: {', '.join(entries)}.")
    return entries[name]


def task_named(name: str) -> TaskClass:
    return look_up(all_tasks(), name, "task")


def preset_named(name: str) -> Preset:
    return look_up(all_presets(), name, "preset")


def conditions_of(task: TaskClass) -> tuple[str, ...]:
    return get_args(task.params_class.model_fields[task.condition].annotation) if task.condition else ()


def params_for(task: TaskClass, settings: Mapping[str, Any]) -> Params:
    """Settings may be strings, as a command line gives them."""
    for name in settings:
        look_up(task.params_class.model_fields, name, f"setting of {task.name}")
    try:
        return task.params_class.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{part}: " for part in problem["loc"][:1])
        raise InputError(f"{where}{problem['msg'].removeprefix('Value error, ')}.") from None
