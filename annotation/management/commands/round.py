from typing import Annotated, Any

from django_typer.management import command
from typer import Argument, Option

from annotation.labelling import plans, rounds
from annotation.labelling.progress import progress_of
from annotation.labelling.sampling import Pool, Sample
from annotation.models.labelling import Round
from slangq.accounts.roles import account_named
from slangq.errors import InputError
from slangq.management.base import AsJson, CollectionName, SlangqCommand

People = Annotated[
    list[str] | None, Option("--person", help="An account to seat; by default everyone may label.")
]
Size = Annotated[int | None, Option(min=1, help="How many items to draw; by default all.")]
Overlap = Annotated[int, Option(help="How many people label each item.")]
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
    raise InputError(f"There is no round {number}.")


class Command(SlangqCommand):
    help = "Open and manage labelling rounds."

    @command(name="open")
    def open_round(
        self,
        name: str,
        collection: CollectionName,
        overlap: Overlap = 2,
        size: Size = None,
        pool: Annotated[str, Option(help=f"One of: {', '.join(Pool.values)}.")] = Pool.NEW.value,
        term: Annotated[list[str] | None, Option(help="Draw only this term.")] = None,
        source: Annotated[list[str] | None, Option(help="Draw only from this source.")] = None,
        person: People = None,
        seed: int = 0,
        as_json: AsJson = False,
    ) -> None:
        """Open a round on a seeded sample of usages."""
        round = Round(collection=self.collection(collection), name=name[:100], overlap=overlap)
        sample = Sample(pool, size, seed, term or (), source or ())
        self.report(
            described(rounds.open_usage_round(round, sample, [*map(account_named, person or [])])), as_json
        )

    @command()
    def crowd(self, name: str, collection: CollectionName, seed: int = 0, as_json: AsJson = False) -> None:
        """Open SLAyiNG's crowd round. Invite its volunteers on the site."""
        round = Round(
            collection=self.collection(collection),
            name=name[:100],
            overlap=plans.CROWD_OVERLAP,
            batch_size=plans.CROWD_BATCH,
        )
        self.report(described(plans.open_crowd_round(round, seed=seed)), as_json)

    @command(name="list")
    def list_rounds(self, collection: CollectionName, as_json: AsJson = False) -> None:
        """Show each round with its progress."""
        every = list(self.collection(collection).rounds.all())
        progress = progress_of(every)
        rows = [described(round) | vars(progress[round.pk]) for round in every]
        if as_json:
            self.write_lines(rows)
            return
        for row in rows:
            self.stdout.write("{id:>5}  {status:<7} {labels:>7,} of {needed:<7,} {name}".format_map(row))

    @command()
    def status(self, round: Number, status: Annotated[str, Argument(help="open, paused or closed")]) -> None:
        """Pause, close or reopen a round."""
        rounds.set_status(round_numbered(round), status)

    @command()
    def relabel(self, round: Number, as_json: AsJson = False) -> None:
        """Close a round, and open its items again under the newest guidelines."""
        self.report(described(rounds.relabel(round_numbered(round))), as_json)
