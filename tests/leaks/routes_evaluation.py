from django.conf import settings

from annotation.models.releases import ReleaseItem
from evaluation.runs.launching import Request, launch
from slangq.jobs.runner import wait_for
from tests.endpoint import MockEndpoint
from tests.leaks.world import HARMFUL, UNLABELLED, at

PLAIN = {"bertscore_model": "", "embedder": ""}


def studies_of(world):
    """The model repeats its prompt, so every reply and answer holds the sentence too."""
    file = settings.DATA_DIR / "leaks.csv"
    file.write_text(f"term,definition,sentence\ntea,Gossip.,The tea is {UNLABELLED} in a file.\n")
    requests = [
        Request(
            task="definition",
            conditions=["context", "context-slang"],
            releases=[world.release],
            settings=PLAIN | {"restricted": True},
        ),
        Request(task="definition", releases=[world.draft], settings=PLAIN),
        Request(task="definition", collection=world.collection, file=file, settings=PLAIN),
        Request(
            task="contamination", releases=[world.release], settings={"restricted": True, "review": True}
        ),
    ]
    # This one is held back only after the runs have used it.
    held = ReleaseItem.objects.filter(pk=world.items[HARMFUL].pk)
    held.update(tier="public")
    with MockEndpoint() as endpoint:
        endpoint.answer = lambda body: (
            "1. " + " ".join(body["messages"][-1]["content"].split()[-7:]) + " again" * ("slang" in str(body))
        )
        endpoint.profile("echo", is_own=True)
        studies = []
        for request in requests:
            request.models = ["echo"]
            by = world.users["grantee"] if request.releases == [world.release] else world.curator
            studies.append(launch(request, by=by))
            wait_for(studies[-1].job)
    held.update(tier="internal")
    return studies


def plant(world):
    world.studies = studies_of(world)
    world.release.runs.update(is_on_public_page=True)
    first, second = world.studies[0].runs.all()
    studies = [at(pk=study.pk) for study in world.studies]
    runs = [at(pk=study.runs.first().pk) for study in world.studies]
    versions = [at(version=release.version) for release in (world.release, world.draft)]
    pair = at(pk=first.pk, other=second.pk)
    launching = {
        "models": "echo",
        "releases": world.release.pk,
        "restricted": "on",
        "prompts": "",
        "seed": 0,
        "split": "all",
    }
    launching |= {
        f"cloze-predict.{name}": value
        for name, value in {
            "temperature": 0,
            "max_tokens": 9,
            "occurrences": "all",
            "prompt": "{sentence}",
        }.items()
    }
    asking = {
        "task": "cloze-predict",
        "models": "echo",
        "releases": f"queer@{world.release.version}",
        "settings": '{"restricted": true}',
    }

    def tables(visits):
        return [at(index=0, ending="csv", **visit.arguments) for visit in visits]

    def exports():
        return [at(ending=ending, **run.arguments) for run in runs for ending in ("csv", "jsonl")]

    pages = {
        **{name: [at()] for name in ("index", "choose", "newest-leaderboard")},
        **{
            name: [at(launching | {"like": first.pk}, name="cloze-predict")]
            for name in ("launch", "forecast")
        },
        **dict.fromkeys(["leaderboard", "publish", "unpublish"], versions),
        **dict.fromkeys(["study", "check", "review"], studies),
        **dict.fromkeys(["retry", "rescore-study", "cap", "delete"], studies[:1]),
        **dict.fromkeys(["run", "samples"], runs),
        **dict.fromkeys(["rescore", "choose-other"], runs[:1]),
        "export": exports(),
        "compare": [pair],
        "leaderboard-table": tables(versions),
        "study-table": tables(studies),
        "run-table": tables(runs),
        "review-table": tables(studies[:1]),
        "comparison-table": tables([pair]),
    }
    api = {
        **{name: [at()] for name in ("tasks", "run-list")},
        **{f"collection-study-{name}": [at(asking)] for name in ("list", "forecast", "prompts")},
        **{f"leaderboard-{name}": versions for name in ("detail", "tables", "publish", "unpublish")},
        **{f"study-{name}": studies for name in ("detail", "tables", "check")},
        **{f"study-{name}": studies[:1] for name in ("retry", "rescore", "cap")},
        **{f"run-{name}": runs for name in ("detail", "tables", "samples")},
        "run-export": exports(),
        **{f"review-{name}": studies[:1] for name in ("detail", "tables")},
        "review-open": [at({"kind": "verdicts"}, pk=world.studies[0].pk)],
        "review-table": tables(studies[:1]),
        "run-compare": [pair],
        "leaderboard-table": tables(versions),
        "study-table": tables(studies[:1]),
        "run-table": tables(runs[:1]),
    }
    return {f"evaluation:{name}": visits for name, visits in pages.items()} | {
        f"api:{name}": visits for name, visits in api.items()
    }
