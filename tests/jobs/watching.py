"""Following the tests' writing job from outside."""

from tests.processes import eventually


def written(site):
    """(chunk, process id) for each row that the job has committed."""
    return site.rows("SELECT subject, detail FROM accounts_auditentry WHERE action = 'row' ORDER BY id")


def has_written(site, count):
    eventually(lambda: len(written(site)) >= count)


def finishes_like_a_clean_run(site, chunks, *queues):
    job = "SELECT id, status, message FROM jobs_job WHERE kind = 'tests.writing'"
    eventually(lambda: site.rows(job)[0][1] not in {"queued", "running"}, seconds=90)
    [(number, status, message)] = site.rows(job)
    assert (status, message) == ("done", "")
    clean = [f"{number}:{queue}-{chunk}" for queue in queues for chunk in range(chunks)]
    assert sorted(chunk for chunk, _ in written(site)) == sorted(clean)
