"""Following the tests' writing job from outside."""

from tests.processes import eventually


def written(site):
    """(chunk, process id) for each row that the job has committed."""
    return site.rows("SELECT subject, detail FROM accounts_auditentry WHERE action = 'row' ORDER BY id")


def has_written(site, count):
    eventually(lambda: len(written(site)) >= count)


def finishes_like_a_clean_run(site, chunks, *queues, job=1):
    state = f"SELECT status, message FROM jobs_job WHERE id = {job}"
    eventually(lambda: site.value(state) not in {"queued", "running"}, seconds=90)
    assert site.rows(state) == [("done", "")]
    clean = [f"{job}:{queue}-{chunk}" for queue in queues for chunk in range(chunks)]
    assert sorted(chunk for chunk, _ in written(site) if chunk.startswith(f"{job}:")) == sorted(clean)
