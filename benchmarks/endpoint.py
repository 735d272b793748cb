"""How much of an endpoint's capacity a run uses: a mock on loopback, in a process of its own."""

import multiprocessing
import threading
import time

from benchmarks import SITE
from benchmarks.example_runs import NO_SCORING_MODELS, example_rows, table_file
from benchmarks.frame import table, timed
from evaluation.runs.launching import Request, launch
from slangq.accounts.credentials import command_line_user
from slangq.inference.profiles import add_profile
from slangq.jobs.runner import wait_for
from tests.endpoint import MockEndpoint, failure

LATENCY, AT_ONCE, REQUESTS = 0.2, 32, 4096


def serve(pipe):
    """Sends its address, and when asked, the time of each answer and how many requests it refused."""
    slots, answered = threading.Semaphore(AT_ONCE), []

    def answer(body):
        if not slots.acquire(blocking=False):
            return failure(429)
        time.sleep(LATENCY)
        slots.release()
        answered.append(time.monotonic())
        return "Gossip, or the private truth about someone."

    with MockEndpoint() as endpoint:
        endpoint.answer = answer
        pipe.send(endpoint.url)
        pipe.recv()
        pipe.send((answered, len(endpoint.requests) - len(answered)))


def main():
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("fork").Process(target=serve, args=[theirs], daemon=True).start()
    user, rows = command_line_user(), example_rows()
    add_profile(by=user, model="mock", base_url=ours.recv(), is_own=True, concurrency=AT_ONCE)
    numbered = ((*rows[n % len(rows)][:2], f"{rows[n % len(rows)][2]} ({n})") for n in range(REQUESTS))
    settings = {"condition": "context-slang"} | NO_SCORING_MODELS
    request = Request(task="definition", models=["mock"], file=table_file(numbered), settings=settings)
    SITE.serve()
    seconds, job = timed(lambda: wait_for(launch(request, by=user).job))
    ours.send(None)
    answered, refused = ours.recv()
    assert (job.status, len(answered)) == ("done", REQUESTS), job.message
    spans = {"First request to last reply": answered[-1] - answered[0] + LATENCY, "Launch to tables": seconds}
    table(
        f"{REQUESTS:,} definitions from an endpoint: {LATENCY * 1000:.0f} ms latency, {AT_ONCE} at once",
        ["Span", "Seconds", "Requests a second", "Of the possible", "Refused"],
        [
            [name, span, REQUESTS / span, f"{REQUESTS / span * LATENCY / AT_ONCE:.1%}", refused]
            for name, span in spans.items()
        ],
    )


if __name__ == "__main__":
    main()
