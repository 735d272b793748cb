"""From the arguments of `slangq.evaluate` to a finished study."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from evaluation.runs import launching, requests
from evaluation.runs.outcomes import require_figures
from evaluation.scripting.data import as_file
from evaluation.scripting.results import Evaluation, evaluation_of
from evaluation.scripting.subjects import labelled, profile_name
from slangq.accounts.collections import collection_named
from slangq.accounts.credentials import command_line_user
from slangq.jobs.terminal import follow


def listed(value: str | Sequence[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def run_study(
    task: str,
    data: Any,
    model: Any,
    *,
    condition: str | Sequence[str] = (),
    tokenizer: Any = None,
    public: bool = False,
    cap: float | None = None,
    collection: str | Sequence[str] = (),
    release: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> Evaluation:
    user = command_line_user()
    # None switches a scoring model off, as a blank does in the command.
    settings = {name: "" if value is None else value for name, value in settings.items()}
    if isinstance(settings.get("columns"), Mapping):
        pairs = (f"{name}={','.join(listed(headings))}" for name, headings in settings["columns"].items())
        settings["columns"] = " | ".join(pairs)
    with ExitStack() as stack:
        request = requests.request_for(
            task,
            [collection_named(name) for name in listed(collection)],
            release,
            user,
            models=[stack.enter_context(profile_name(*each, tokenizer)) for each in labelled(model)],
            conditions=listed(condition),
            settings=settings,
            file=stack.enter_context(as_file(data)),
            is_file_public=public,
            cap=cap,
        )
        study = launching.launch(request, by=user)
        sys.stderr.writelines(f"{note}\n" for note in study.notes)
        assert study.job
        follow(study.job, is_quiet=not progress)
    study.refresh_from_db()
    sys.stderr.writelines(f"{warning}\n" for warning in require_figures(study))
    return evaluation_of(study, user)
