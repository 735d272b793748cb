from slangq.celery import app
from slangq.management.base import SlangqCommand
from slangq.serve import settle_in


class Command(SlangqCommand):
    help = "Run Celery beat alone. Its sweep revives interrupted jobs."

    def handle(self) -> None:
        settle_in()
        app.start(["--quiet", "beat"])
