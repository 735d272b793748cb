"""One size of the wide benchmark: `python -m benchmarks.wide_site SCALE FIGURES.json`.

The leak test knows how to visit every route. Its collection is grown to the study's size by the real
commands, and each visit is also made to the largest thing of its kind.
"""

import json
import logging
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import requests
from django.conf import settings
from django.core.management import get_commands
from django.db import connection, reset_queries, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotation.labelling.queue.annotators import accept_warning, annotator_for
from annotation.labelling.wordings import current_wording
from benchmarks import SCRATCH, SITE
from benchmarks.frame import MB, command, median_seconds, timed
from benchmarks.study import Study
from evaluation.models.runs import Run
from slangq.accounts.credentials import issue_token
from slangq.cli import collect_garbage_less_often
from slangq.jobs.models import Job
from tests.endpoint import MockEndpoint
from tests.leaks.walker import addresses, planted
from tests.processes import Site, eventually

SAMPLES = 1000  # in a run, at scale 1; Slang-Q has about as many
# Past this, one timing says enough.
LONG_SECONDS = 2
TRANSACTIONAL = ("BEGIN", "ROLLBACK", "SAVEPOINT", "RELEASE")


class Commands(dict):
    def run(self, words, *arguments, collection="queer"):
        done = command(*words.split(), *arguments, *(["--collection", collection] if collection else []))
        self[words] = [done.seconds, done.peak_mb]
        print(f"{words}: {done.seconds:.1f} s", file=sys.stderr)
        return done.stdout


def grow(study, commands):
    """Label, release and evaluate the study. Returns the largest ids, by the word before them in a URL."""
    run, collection = commands.run, study.collection
    run("labels preview", labels := study.write_labels(SCRATCH / "labels.csv"))
    run("labels import", labels)
    run("questions add", "offensiveness")
    run("groups", "--add", "Learner")
    run("round crowd", "Volunteers")
    run("round entries", "Entries")
    run("round open", "Everything else", "--overlap", 2)
    for _ in range(2):
        version = json.loads(run("release build", "--json"))["version"]
        run("release publish", "--licence", "CC0")
    with MockEndpoint() as endpoint:
        endpoint.answer = lambda body: study.chance.choice(study.terms[:5]).headword
        settings = ["--set", f"limit={round(SAMPLES * study.scale)}", "--set", "embedder="]
        for name in ("first", "second"):
            profile = endpoint.profile(name, concurrency=32)
            run("eval run cloze-predict", "--model", profile.name, *settings)
    newest, older = Run.objects.order_by("-pk")[:2]
    term = study.terms[0]
    return {
        "queer|releases|leaderboards?": [version],
        "rounds|work": [each.pk for each in collection.rounds.order_by("-size")[:2]],
        "terms": [term.pk],
        "senses": [term.senses.first().pk],
        "sources": [study.sources[0].pk],
        "runs": [newest.pk],
        "compare": [older.pk],
        "studies": [newest.study_id],
        "reports|models|profiles": [profile.pk],
    }


def run_other_commands(study, commands, largest):
    run, [version], [number] = commands.run, largest["queer|releases|leaderboards?"], largest["runs"]
    for words in ("lexicon checks", "corpus funnel", "round list", "agreement", "labels export"):
        run(words)
    for words in ("release preview", "release list", "eval leaderboard", "source list", "questions show"):
        run(words)
    run("corpus breakdown", "--by", "year")
    run("corpus losses")
    run("round items", min(largest["rounds|work"]))
    run("release dictionary", "--out", SCRATCH / "dictionary.html")
    run("release correct", "--notes", "Corrected.")
    run("release diff", version - 1, version)
    run("release export", "--out", SCRATCH / "export")
    for words in ("eval show", "eval samples"):
        run(words, number, collection=None)
    run("eval tables", *largest["studies"], collection=None)
    run("eval compare", number, *largest["compare"], collection=None)
    for words in ("jobs list", "profile list", "eval list", "eval tasks", "collection list", "account list"):
        run(words, collection=None)
    (SCRATCH / "lexicon.jsonl").write_text(run("lexicon export"))
    (SCRATCH / "corpus.jsonl").write_text(run("corpus export"))
    run("backup", SCRATCH / "backup.zip", collection=None)
    run("lexicon import", SCRATCH / "lexicon.jsonl", collection="copy")
    run("corpus mine", SCRATCH / "corpus.jsonl", collection="copy")
    run("corpus trends", "--term", study.terms[0].headword, collection="copy")
    run("source delete", "corpus.jsonl", "--yes", collection="copy")
    run("collection delete", "copy", "--yes", collection=None)
    run("lexicon discover", SCRATCH / "corpus.jsonl", collection="found")
    first = json.loads(run("lexicon candidates", "--json", collection="found").splitlines()[0])
    run("lexicon decide", first["term"], "accepted", collection="found")
    run("lexicon mine-kept", collection="found")
    exported = next((SCRATCH / "export").rglob("train.jsonl"))
    run("release import", exported, "--tier", "restricted", collection="adopted")
    run("release take-down", json.loads(exported.read_text().splitlines()[0])["sentence"])
    run("restore", SCRATCH / "backup.zip", "--overwrite", collection=None)


def variants(url, largest):
    urls = [url]
    for words, numbers in largest.items():
        urls = [
            re.sub(rf"/({words})/(v?)\d+\b", rf"/\1/\g<2>{number}", each)
            for each in urls
            for number in numbers
        ]
    return [url, *urls]


def visits(world, largest):
    every = [(name, each, data) for name, url, data in addresses(world) for each in variants(url, largest)]
    return {repr(visit): visit for visit in every}.values()


class Attempt(NamedTuple):
    seconds: float
    queries: int
    again: Callable


def time_routes(world, largest):
    """{kind: {route: its slowest visit}}, as the site administrator, who is shown the most."""
    user = world.users["administrator"]
    annotator, warning = annotator_for(user, world.collection), current_wording(world.collection, "warning")
    accept_warning(annotator, warning, blurs=False)
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {issue_token(user, 'bench')[1]}"})
    client.force_login(user)
    session, tried = client.cookies.output(attrs=[], header=""), defaultdict(list)

    def request(send, url, data):
        """Rolled back, so that no action changes what the next request finds."""
        client.cookies.load(session)
        with transaction.atomic():
            response = send(url, data)
            for _ in response:
                pass
            transaction.set_rollback(True)
        return response

    for name, url, data in visits(world, largest):
        for again in (partial(request, send, url, data) for send in (client.get, client.post)):
            reset_queries()  # once the log is full, every count would be 0
            with CaptureQueriesContext(connection) as queries:
                seconds, response = timed(again)
            count = sum(not query["sql"].startswith(TRANSACTIONAL) for query in queries)
            if kind := kind_of(name, response):
                tried[kind, name].append(Attempt(seconds, count, again))

    found = defaultdict(dict)
    for (kind, name), attempts in tried.items():
        slowest = sorted(attempts, key=lambda each: -each.seconds)[:2]
        found[kind][name] = {
            "seconds": max(
                each.seconds if each.seconds > LONG_SECONDS else median_seconds(each.again, 3)
                for each in slowest
            ),
            "first": slowest[0].seconds,
            "queries": max(each.queries for each in attempts),
        }
    return found


def kind_of(name, response):
    """None for a refusal, or for a form that came back unsent."""
    is_api, status = name.startswith("api:") and name != "api:reference", response.status_code
    if response.request["REQUEST_METHOD"] == "POST":
        return "actions" if status == 302 or (is_api and status < 300) else None
    if status != 200:
        return None
    if response.streaming or response.get("Content-Disposition", "").startswith("attachment"):
        return "downloads"
    return "API reads" if is_api else "pages"


def time_serving():
    def resident_mb():
        time.sleep(5)
        return sum(each.memory_info().rss for each in [SITE.server, *SITE.server.children()]) / MB

    ours = [name for name, app in get_commands().items() if not app.startswith("django")]
    with Site(SCRATCH / "empty") as empty:
        first_start = timed(empty.serve)[0]
    figures = {
        "Slowest `slangq COMMAND --help`, s": max(command(name, "--help").seconds for name in ours),
        "`slangq serve` ready on an empty directory, s": first_start,
        "`slangq serve` ready, s": timed(SITE.serve)[0],
        "Resident memory when idle, all processes, MB": resident_mb(),
    }
    assert eventually(lambda: all(requests.get(f"{SITE.url}/health/").json()["workers"].values()))
    SITE.stop()
    return figures


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    collect_garbage_less_often()
    settings.REGISTRIES["JOBS"].append("tests.jobs.kinds")  # the leak test's collection has such a job
    world, commands = planted(), Commands()
    study = Study(float(sys.argv[1]), slug=world.collection.slug)
    largest = grow(study, commands)
    routes = time_routes(world, largest)
    Job.objects.filter(kind__startswith="tests.").delete()  # a kind that the commands do not know
    run_other_commands(study, commands, largest)
    Path(sys.argv[2]).write_text(json.dumps(routes | {"commands": commands, "serving": time_serving()}))
