from slangq.jobs.kinds import JobKind, Step, register


def count(work):
    with work.commit():
        work.tally(total=work.payload)


def double(work):
    with work.commit():
        work.record(doubled=work.job.result["total"] * 2)


COUNTING = register(
    JobKind(
        "tests.counting",
        steps=[
            Step("Counting", count, plan=lambda job: range(1, job.params["chunks"] + 1)),
            Step("Doubling", double),
        ],
    )
)
