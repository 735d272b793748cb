from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

from django_typer.management import command
from typer import Argument

from annotation.labelling.prolific import Matching, match_submissions
from annotation.labelling.rounds import opening, operations, upkeep
from annotation.labelling.rounds.progress import progress_of
from annotation.labelling.rounds.sampling import drawn_items
from annotation.models.labelling import Round
from slangq.errors import InputError
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, CollectionName, SlangqCommand
from slangq.management.operations import operation_command

Number = Annotated[int, Argument(help="The round’s id, as `slangq round list` shows it.")]


def described(round: Round) -> dict[str, Any]:
    return {
        "id": round.pk,
        "name": round.name,
        "kind": round.kind,
        "status": round.status,
        "items": round.size,
        "overlap": round.overlap,
    }


def round_numbered(number: int) -> Round:
    if found := Round.objects.filter(pk=number).first():
        return found
    raise InputError(f"There is no round {number}. `slangq round list` shows their numbers.")


def report_opened(command: SlangqCommand, opened: Round | list[Round], as_json: bool) -> None:
    for round in opened if isinstance(opened, list) else [opened]:
        if round.status == Round.Status.OPENING and round.job:
            follow(round.job)
            round.refresh_from_db()
        command.report(described(round), as_json)


def report_matching(command: SlangqCommand, matching: Matching, as_json: bool) -> None:
    lines = [
        f"{each.participant_id}  {each.outcome:<12} labels: {each.labels:<4} {each.problem}".rstrip()
        for each in matching.submissions
    ]
    command.report(asdict(matching) | ({} if as_json else {"submissions": lines}), as_json)


round_command = partial(operation_command, show=report_opened)


class Command(SlangqCommand):
    help = "Open and manage labelling rounds."

    open_round = round_command("open", operations.start_round)
    crowd = round_command("crowd", operations.start_crowd_round)
    plan = round_command("plan", operations.start_plan)
    entries = round_command("entries", operations.start_entry_round)
    prolific = operation_command("prolific", match_submissions, show=report_matching)

    @command(name="list")
    def list_rounds(self, collection: CollectionName, as_json: AsJson = False) -> None:
        """Show each round with its progress."""
        every = list(self.collection(collection).rounds.all())
        progress = progress_of(every)
        rows = [described(round) | vars(progress[round.pk]) for round in every]
        self.list_rows(rows, "{id:>5}  {status:<7} {labels:>7,} of {needed:<7,} {name}", as_json)

    @command()
    def items(self, round: Number, collection: CollectionName, as_json: AsJson = False) -> None:
        """List a round's usages, with how each was drawn. They are unlabelled, internal text."""
        if not (found := self.collection(collection).rounds.filter(pk=round).first()):
            raise InputError(f"The collection {collection} has no round {round}.")
        self.list_rows(list(drawn_items(found, self.user)), "{drawn:<12} {term}: {sentence}", as_json)

    @command()
    def status(self, round: Number, status: Annotated[str, Argument(help="open, paused or closed")]) -> None:
        """Pause, close or reopen a round."""
        upkeep.set_status(round_numbered(round), status)

    @command()
    def relabel(self, round: Number, as_json: AsJson = False) -> None:
        """Close a round, and open its items again under the newest guidelines."""
        report_opened(self, opening.relabel(round_numbered(round), by=self.user), as_json)

    @command()
    def rename(self, round: Number, name: str) -> None:
        """Give a round another name."""
        upkeep.rename(round_numbered(round), name)

    @command()
    def delete(self, round: Number) -> None:
        """Delete a round in which nobody has answered."""
        upkeep.delete_round(round_numbered(round), by=self.user)
