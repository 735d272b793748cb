from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from evaluation.reports.files import WRITERS
from evaluation.reports.gathering import report_on, reported_model
from slangq.errors import InputError
from slangq.management.base import AsJson, SlangqCommand


class Command(SlangqCommand):
    help = "Gather a model’s results from every task on one page."

    def handle(
        self,
        model: Annotated[str, Argument(help="As results name it.")],
        out: Annotated[
            Path | None, Option(help="A .pdf, .md or .json file. Markdown is printed without.")
        ] = None,
        as_json: AsJson = False,
    ) -> None:
        ending = out.suffix.lower().lstrip(".") if out else "json" if as_json else "md"
        if ending not in WRITERS:
            raise InputError(f"--out takes a file whose name ends in one of: {', '.join(WRITERS)}.")
        content = WRITERS[ending][1](report_on(reported_model(model, self.user), self.user))
        if out:
            out.write_bytes(content)
        else:
            self.stdout.write(content.decode())
