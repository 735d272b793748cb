"""Timing a whole run, from its launch to its tables, on the example study's sentences."""

import csv
import json
from functools import cache
from pathlib import Path

import annotation
import evaluation
from benchmarks import SCRATCH
from benchmarks.frame import timed
from evaluation.runs import store
from evaluation.runs.launching import Request, launch
from slangq.accounts.credentials import command_line_user
from slangq.jobs.runner import wait_for

NO_SCORING_MODELS = {"bertscore_model": "", "embedder": ""}


@cache
def example_rows():
    """(term, definition, sentence), with the terms in turn so that any first few are varied."""
    lexicon = Path(annotation.__file__).parent / "lexicon" / "starter_files" / "queer-english.jsonl"
    entries = map(json.loads, lexicon.read_text(encoding="utf-8").splitlines())
    definitions = {entry["term"]: entry["senses"][0]["definition"] for entry in entries}
    with (Path(evaluation.__file__).parent / "example" / "sentences.csv").open(encoding="utf-8") as file:
        rows = [(row["term"], definitions[row["term"]], row["text"]) for row in csv.DictReader(file)]
    return [row for start in range(4) for row in rows[start::4]]


def table_file(rows, header=("term", "definition", "sentence")):
    with (SCRATCH / "data.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return SCRATCH / "data.csv"


def timed_run(task, model, file, **settings):
    """(seconds, run, samples in the file's order)."""

    def run():
        study = launch(
            Request(task=task, models=[model], file=file, settings=settings), by=command_line_user()
        )
        assert wait_for(study.job).status == "done", study.job.message
        return study.runs.get()

    seconds, found = timed(run)
    return seconds, found, list(store.load(found.samples.all()).values())
