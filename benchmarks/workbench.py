"""What the workbench itself costs: a study on a large release, with replies that are there already."""

import json
import sys

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks import SCRATCH
from benchmarks.frame import command, machine, median_seconds, table, timed
from benchmarks.study import Study, words
from evaluation.runs.forecasts import forecast
from evaluation.runs.launching import Request, launch
from slangq.jobs.runner import wait_for
from tests import factories


def main(items=20_000):
    data = Study(usages=items)
    release, replies = data.add_release(items), SCRATCH / "replies.jsonl"
    keys = release.items.values_list("key", flat=True)
    replies.write_text(
        "".join(json.dumps({"key": key, "reply": words(data.chance, 10, 40)}) + "\n" for key in keys)
    )
    settings = {"bertscore_model": "", "embedder": ""}
    request = Request(
        task="definition",
        conditions=["term", "context"],
        models=["X"],
        replies=replies,
        releases=[release],
        settings=settings,
    )
    models = [factories.profile(name).name for name in ("first", "second")]
    preset = Request(preset="slang-q", models=models, releases=[release])
    rows = [
        ["Forecast of Slang-Q on two models", timed(lambda: forecast(preset, by=data.curator))[0] * 1000, ""]
    ]
    seconds, study = timed(lambda: launch(request, by=data.curator))
    rows += [
        ["Launch", seconds * 1000, ""],
        ["Store, score and sum up", timed(lambda: wait_for(study.job))[0] * 1000, ""],
    ]
    first, second = study.runs.all()
    client = Client(SERVER_NAME="localhost")
    client.force_login(data.curator)

    def visit(url):
        response = client.get(url)
        assert response.status_code == 200, url
        response.getvalue()

    for name, url in {
        "Studies": "/c/study/evaluation/",
        "Launch form": "/c/study/evaluation/new/slang-q/",
        "Study": f"/studies/{study.pk}/",
        "Run": f"/runs/{first.pk}/",
        "Run, by term": f"/runs/{first.pk}/?by=term",
        "Samples": f"/runs/{first.pk}/samples/",
        "Samples, searched and sorted": f"/runs/{first.pk}/samples/?search=the&sort=-rouge_l&page=50",
        "Leaderboard": "/c/study/evaluation/leaderboard/",
        "Paired comparison": f"/runs/{first.pk}/compare/{second.pk}/",
        "API: a run": f"/api/v1/runs/{first.pk}/",
        "API: 100 samples": f"/api/v1/runs/{first.pk}/samples/",
        "All samples as CSV": f"/runs/{first.pk}/samples.csv",
    }.items():
        with CaptureQueriesContext(connection) as queries:
            visit(url)
        count = len(queries)
        rows.append([name, median_seconds(lambda url=url: visit(url)) * 1000, count])
    rows += [
        [f"`slangq eval {name}`", command("eval", name, first.pk).seconds * 1000, ""]
        for name in ("show", "samples")
    ]
    table(f"Two runs of {first.size:,} samples ({machine()})", ["What", "Milliseconds", "Queries"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
