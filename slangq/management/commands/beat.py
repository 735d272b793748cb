from slangq.celery import app
from slangq.management.base import SlangqCommand
from slangq.serve import end_with_supervisor


class Command(SlangqCommand):
    help = "Run Celery beat, whose sweep revives interrupted jobs. `slangq serve` starts it."

    def handle(self) -> None:
        end_with_supervisor()
        # The in-memory scheduler leaves no schedule file to be damaged by a kill.
        app.start(["--quiet", "beat", "--scheduler=celery.beat:Scheduler"])
