from slangq.celery import app
from slangq.jobs.models import Queue
from slangq.jobs.workers import present_on, this_process
from slangq.management.base import SlangqCommand
from slangq.serve import end_with_supervisor

# Threads and solo, because forking once torch has started breaks it.
POOLS = {Queue.DEFAULT: ["--pool=threads", "--concurrency=6"], Queue.MODELS: ["--pool=solo"]}


class Command(SlangqCommand):
    help = "Run one Celery worker. `slangq serve` starts one for each queue."

    def handle(self, queue: Queue) -> None:
        end_with_supervisor()
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        with present_on(queue):
            app.start(
                [
                    "--quiet",
                    "worker",
                    f"--queues={queue}",
                    f"--hostname={this_process()}",
                    *POOLS[queue],
                    *quiet,
                ]
            )
