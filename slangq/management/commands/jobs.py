from django_typer.management import command

from slangq.errors import InputError
from slangq.jobs import control
from slangq.jobs.models import Job
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, SlangqCommand


def job_numbered(number: int) -> Job:
    if job := Job.objects.filter(pk=number).first():
        return job
    raise InputError(f"There is no job {number}. `slangq jobs list` shows them.")


class Command(SlangqCommand):
    help = "List, cancel and resume background jobs."

    @command(name="list")
    def list_jobs(self, as_json: AsJson = False) -> None:
        """Show the newest hundred jobs."""
        jobs = Job.objects.values("id", "status", "title", "message", "result")[:100]
        self.list_rows(jobs, "{id:>5}  {status:<10} {title}  {message}", as_json)

    @command()
    def cancel(self, job: int) -> None:
        """Stop a job. What it has committed stays."""
        control.cancel(job_numbered(job))

    @command()
    def resume(self, job: int, as_json: AsJson = False) -> None:
        """Carry on with a job from where it stopped, and wait for it."""
        found = job_numbered(job)
        if not found.is_active:
            control.resume(found)
        self.report(follow(found).result, as_json)
