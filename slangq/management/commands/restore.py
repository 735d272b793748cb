from pathlib import Path
from typing import Annotated

from typer import Option

from slangq.backup.archive import restore
from slangq.management.base import AsJson, SlangqCommand


class Command(SlangqCommand):
    help = "Load a backup into this site, whichever database it was made from."

    def handle(
        self,
        file: Path,
        overwrite: Annotated[bool, Option("--overwrite", help="Replace what the site holds.")] = False,
        as_json: AsJson = False,
    ) -> None:
        self.report(restore(file, self.say, overwrite=overwrite), as_json)
