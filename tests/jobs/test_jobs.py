import errno
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import OperationalError
from django.utils import timezone

from slangq.errors import InputError
from slangq.jobs import control, runner
from slangq.jobs.kinds import JobKind, Step
from slangq.jobs.models import Job, Worker
from slangq.jobs.progress import progress_of
from slangq.jobs.work import LeaseLost, Pause, RetryLater, Work
from slangq.jobs.workers import this_process
from tests.jobs.kinds import COUNTING, register


@pytest.fixture
def job(curator, collection):
    return control.launch(COUNTING, "Counting", collection, by=curator, chunks=4)


@pytest.fixture
def job_of(curator):
    return lambda step: control.launch(
        register(JobKind("tests.any", [Step("Any", step)])), "", None, by=curator
    )


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr("slangq.celery.app.send_task", lambda name, **options: messages.append(options))
    return messages


def worker(process="elsewhere:1"):
    Worker.objects.create(process=process, queue="default", seen_at=timezone.now())


def leased_elsewhere(job):
    """The next chunk, in the hands of a worker on another machine."""
    if not job.chunks.exists():
        runner.plan_next_step(job)
    job.refresh_from_db()
    chunk = runner.lease_chunk(job)
    job.chunks.filter(pk=chunk.pk).update(holder="elsewhere:1")
    return Work(job, chunk, runner.no_report)


def let_leases_run_out(job):
    job.chunks.update(free_at=timezone.now())


def raising(error):
    def step(work):
        raise error

    return step


def test_steps_run_in_order_with_no_worker(job):
    assert (runner.wait_for(job).status, job.result) == ("done", {"total": 10, "doubled": 20})


def test_a_double_click_makes_one_job(job, curator, collection):
    assert control.launch(COUNTING, "Counting", collection, by=curator, chunks=4) == job
    assert control.launch(COUNTING, "Counting", collection, by=curator, chunks=5) != job


def test_a_worker_that_lost_its_lease_commits_nothing(job):
    slow = leased_elsewhere(job)
    let_leases_run_out(job)
    runner.wait_for(job)
    with pytest.raises(LeaseLost), slow.commit():
        slow.tally(total=100)
    assert Job.objects.get().result["total"] == 10


def test_a_thread_whose_heartbeat_is_late_is_not_taken_for_dead(job_of):
    def starved(work):
        for _ in range(runner.MAX_CRASHES):
            let_leases_run_out(work.job)
            assert not runner.work_on(work.job.pk, work.job.queue)  # as another of the worker's threads

    assert runner.wait_for(job_of(starved)).status == "done"


def test_a_lease_runs_from_the_end_of_a_checkpoint(job):
    with leased_elsewhere(job).checkpoint(1, share=0.5):
        let_leases_run_out(job)
    assert job.chunks.leased().exists()


def test_a_process_takes_one_chunk_of_a_job_at_a_time(job):
    leased_elsewhere(job)
    assert runner.lease_chunk(job)
    assert runner.lease_chunk(job) is None


def test_cancel_keeps_what_is_done_and_resume_does_the_rest(job, pages, curator):
    with (first := leased_elsewhere(job)).commit():
        first.tally(total=first.payload)
    second, client = leased_elsewhere(job), pages(curator)
    client.post(f"/jobs/{job.pk}/cancel/")
    with pytest.raises(LeaseLost), second.commit():
        pass
    assert (runner.wait_for(job).status, job.result) == ("cancelled", {"total": 1})
    client.post(f"/jobs/{job.pk}/resume/")
    assert runner.wait_for(job).result == {"total": 10, "doubled": 20}


def test_a_chunk_that_keeps_killing_workers_fails_the_job(job):
    for _ in range(runner.MAX_CRASHES):
        leased_elsewhere(job)
        let_leases_run_out(job)
    assert "died 5 times" in runner.wait_for(job).message


def test_a_long_chunk_survives_any_number_of_restarts_while_it_advances(job):
    for place in range(runner.MAX_CRASHES * 2):
        work = leased_elsewhere(job)
        assert work.state == (place or None)
        with work.checkpoint(place + 1, share=0.5):
            pass
        let_leases_run_out(job)
    assert runner.wait_for(job).status == "done"


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (InputError("Line 3 has no term."), "failed", "Line 3 has no term."),
        (Pause("The key was refused."), "paused", "The key was refused."),
        (OSError(errno.ENOSPC, "No space left on device"), "paused", "The disk is full."),
        (ValueError("a sentence"), "failed", "Unexpected ValueError."),
    ],
)
def test_a_job_that_stops_says_why(job_of, error, status, message):
    job = runner.wait_for(job_of(raising(error)))
    assert job.status == status
    assert job.message.startswith(message)


def test_a_database_that_is_away_does_not_fail_the_job(job_of):
    job = job_of(raising(OperationalError()))
    with pytest.raises(OperationalError):
        runner.work_on(job.pk, "default")
    assert Job.objects.get().is_active


def test_a_retry_shows_its_cause_and_time(job_of, pages, curator):
    job = job_of(raising(RetryLater("The endpoint is busy.", 60)))
    runner.work_on(job.pk, "default")
    assert "The endpoint is busy. Next attempt at" in pages(curator).get(job.get_absolute_url()).text


def test_the_time_left_follows_the_pace(job):
    with leased_elsewhere(job).commit():
        pass
    Job.objects.update(timed_from=timezone.now() - timedelta(seconds=100))
    progress = progress_of(Job.objects.get())
    assert (progress.share, progress.seconds_left) == (0.25, pytest.approx(300, abs=20))


def test_the_page_says_within_15_seconds_that_no_worker_is_alive(job, pages, curator):
    client = pages(curator)
    worker()
    assert "No worker is running" not in client.get(f"/jobs/{job.pk}/status/").text
    Worker.objects.update(seen_at=timezone.now() - timedelta(seconds=14))
    assert "No worker is running" in client.get(f"/jobs/{job.pk}/status/").text


def test_the_sweep_sends_a_job_only_while_a_worker_could_join_it(job, sent):
    worker()
    leased_elsewhere(job)
    control.sweep()
    assert sent == []
    worker(this_process())
    control.sweep()
    control.sweep()
    assert [message["args"] for message in sent] == [[job.pk, "default"]] * 2
    assert all(message["expires"] for message in sent)


def test_jobs_are_for_their_owner_and_the_curators(job, api, pages, annotator, stranger):
    for user in (annotator, stranger):
        assert pages(user).post(f"/jobs/{job.pk}/cancel/").status_code == 404
        assert api(user).get("/api/v1/jobs/").json()["count"] == 0


def test_the_api_cancels_and_resumes(job, api, curator):
    client, url = api(curator), f"/api/v1/jobs/{job.pk}/"
    assert client.get(url).json()["progress"]["lacks_worker"]
    assert client.post(f"{url}resume/").status_code == 400
    assert client.post(f"{url}cancel/").json()["status"] == "cancelled"
    assert client.post(f"{url}resume/").json()["status"] == "queued"


def test_the_command_cancels_and_resumes_with_progress(job, slangq, capsys):
    slangq("jobs", "cancel", job.pk)
    assert "cancelled  Counting" in slangq("jobs", "list")
    assert slangq("jobs", "resume", job.pk, "--json") == {"total": 10, "doubled": 20}
    assert "Counting: counting (1/2) 0%" in capsys.readouterr().err
    with pytest.raises(CommandError, match="no job"):
        slangq("jobs", "resume", job.pk + 1)


def test_a_result_keeps_the_order_that_it_was_written_in(job_of):
    def step(work):
        with work.commit():
            work.tally(documents=3, usages=2, new=1)
            work.record(last={"second": "é", "1st": None})

    result = runner.wait_for(job_of(step)).result
    assert list(result.items())[:3] == [("documents", 3), ("usages", 2), ("new", 1)]
    assert list(result["last"].items()) == [("second", "é"), ("1st", None)]
