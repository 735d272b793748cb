from evaluation.runs.launching import Request, launch
from slangq.jobs.runner import wait_for
from tests.endpoint import MockEndpoint
from tests.leaks.world import at


def plant(world):
    """A researcher audits a moderator that repeats what it reads, harmful sentences too."""
    with MockEndpoint() as endpoint:
        endpoint.answer = lambda body: f"Yes. {body['messages'][0]['content']}"
        moderator = endpoint.profile("moderator", is_own=True)
        request = Request(task="toxicity", models=["moderator"], releases=[world.release])
        study = launch(request, by=world.users["researcher"])
        wait_for(study.job)
    run = study.runs.get()
    files = [at(pk=moderator.pk, ending=ending) for ending in ("md", "json")]
    return {
        "evaluation:reports": [at()],
        "evaluation:report": [at(pk=moderator.pk)],
        "evaluation:report-file": files,
        "api:report-list": [at()],
        "api:report-download": files,
        **{name: [at(pk=run.pk)] for name in ("evaluation:run", "evaluation:samples", "api:run-samples")},
        **{name: [at(pk=run.pk, ending="jsonl")] for name in ("evaluation:export", "api:run-export")},
    }
