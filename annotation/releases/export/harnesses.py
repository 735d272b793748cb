"""Task files for lm-evaluation-harness and inspect_ai. Both read the same JSON Lines."""

from importlib.resources import files
from typing import Any

import yaml

from annotation.models.releases import Release
from annotation.releases.export.files import ExportFiles
from annotation.releases.export.samples import Samples
from annotation.rules.sense_choices import SenseChoices

# Each with its solver and scorer in inspect_ai.
TASKS = {
    "cloze": ("generate", "exact"),
    "definition": ("generate", "f1"),
    "detection": ("multiple_choice", "choice"),
    "sense_choice": ("multiple_choice", "choice"),
}
INSPECT_TASK = """

@task
def {name}():
    return Task(dataset=json_dataset(str(FOLDER / "{name}.jsonl")), solver={solver}(), scorer={scorer}())
"""


def samples_for(release: Release, *, has_negatives: bool) -> Samples:
    slang = release.senses.public().filter(is_ordinary=False)
    senses = ((each.term, each.definition, [term for term, _ in each.synonyms]) for each in slang)
    return Samples(SenseChoices(senses), has_negatives)


def task_prefix(release: Release) -> str:
    return f"slangq_{release.collection.slug.replace('-', '_')}"


def tasks_in(export: ExportFiles) -> list[str]:
    """A task with no samples is left out, as the harnesses fail on one."""
    asked = [name for name in TASKS if f"tasks/{name}.jsonl" in export.by_path]
    return [*asked, "bits_per_byte"] if "cloze" in asked else asked


def write_task_files(export: ExportFiles, release: Release, splits: list[str], cache_version: str) -> None:
    """lm-evaluation-harness resolves these paths from its working directory, which the card tells users."""

    def asking(name: str) -> dict[str, Any]:
        return {
            "dataset_path": "json",
            "dataset_kwargs": {"data_files": {"test": f"tasks/{name}.jsonl"}, "version": cache_version},
            "doc_to_text": "{{input}}\n\nAnswer:",
        }

    def choosing(name: str, *metrics: str) -> dict[str, Any]:
        return asking(name) | {
            "output_type": "multiple_choice",
            "doc_to_choice": "choices",
            "doc_to_target": "label",
            "metric_list": [
                {"metric": each, "aggregation": "mean", "higher_is_better": True} for each in metrics
            ],
        }

    def generation(name: str, tokens: int, metric: dict[str, Any]) -> dict[str, Any]:
        return asking(name) | {
            "output_type": "generate_until",
            "doc_to_target": "{{target}}",
            "generation_kwargs": {"until": ["\n\n"], "max_gen_toks": tokens, "do_sample": False},
            "metric_list": [metric],
        }

    exact = {"ignore_case": True, "ignore_punctuation": True, "regexes_to_ignore": [r"^\s+", r"\s+$"]}
    tasks = {
        "cloze": generation(
            "cloze", 12, {"metric": "exact_match", "aggregation": "mean", "higher_is_better": True} | exact
        ),
        "definition": generation(
            "definition", 96, {"metric": "chrf", "aggregation": "chrf", "higher_is_better": True}
        ),
        "detection": choosing("detection", "acc"),
        "sense_choice": choosing("sense_choice", "acc", "acc_norm"),
        "bits_per_byte": {
            "dataset_path": "parquet",
            "dataset_kwargs": {
                "data_files": {"test": [f"data/{split}.parquet" for split in splits]},
                "version": cache_version,
            },
            "output_type": "loglikelihood_rolling",
            "doc_to_text": "",
            "doc_to_target": "{{sentence}}",
            "metric_list": [
                {"metric": "bits_per_byte", "aggregation": "bits_per_byte", "higher_is_better": False}
            ],
        },
    }
    for name, task in tasks.items():
        if name not in tasks_in(export):
            continue
        named = {"task": f"{task_prefix(release)}_{name}", "test_split": "test"}
        text = yaml.safe_dump(named | task | {"metadata": {"version": release.version}}, sort_keys=False)
        export[f"tasks/{name}.yaml"].write(text.encode())
    export["tasks/inspect_tasks.py"].write(inspect_module(tasks_in(export)).encode())


def inspect_module(tasks: list[str]) -> str:
    """inspect_ai finds tasks by reading the file, so each has to stand at its top level."""
    defined = (
        INSPECT_TASK.format(name=name, solver=solver, scorer=scorer)
        for name, (solver, scorer) in TASKS.items()
        if name in tasks
    )
    return (files(__package__) / "inspect_tasks.txt").read_text() + "".join(defined)
