from pathlib import Path
from typing import Annotated

from django_typer.management import command
from typer import Option

from annotation.corpus import exporting
from annotation.corpus.jobs import mine_corpus, mine_examples
from annotation.corpus.options import Options
from annotation.management.reading import Columns, IsSynthetic, Licence, SourceName, chosen_columns
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, CollectionName, SlangqCommand
from slangq.tables.files import UserFile


def subreddit_names(given: list[str]) -> list[str]:
    lines = [
        line for each in given for line in (UserFile(Path(each[1:])).lines() if each[:1] == "@" else [each])
    ]
    return " ".join(lines).replace(",", " ").split()


class Command(SlangqCommand):
    help = "Mine, filter and export a collection’s usages."

    @command()
    def mine(
        self,
        files: list[Path],
        collection: CollectionName,
        source: SourceName = "",
        licence: Licence = "",
        synthetic: IsSynthetic = False,
        column: Columns = None,
        subreddit: Annotated[
            list[str] | None, Option(help="Keep only these: names, or @FILE with a list.")
        ] = None,
        whole: Annotated[bool, Option("--whole", help="Do not cut documents into sentences.")] = False,
        shortest: Annotated[int, Option(help="The fewest words in a sentence.")] = Options.shortest,
        longest: Annotated[int, Option(help="The most words in a sentence.")] = Options.longest,
        cap: Annotated[int | None, Option(help="Keep a random sample of this many usages a term.")] = None,
        seed: int = 0,
        as_json: AsJson = False,
    ) -> None:
        """Find the lexicon's terms in files or folders of text, tables, dumps, subtitles or transcripts."""
        columns, subreddits = chosen_columns(column), subreddit_names(subreddit or [])
        options = Options(
            source, licence, synthetic, columns, subreddits, whole, shortest, longest, cap, seed
        )
        job = mine_corpus(self.collection(collection, create=True), files, options, by=self.user)
        self.report(follow(job).result, as_json)

    @command()
    def examples(self, collection: CollectionName, as_json: AsJson = False) -> None:
        """Mine the lexicon's own examples."""
        self.report(follow(mine_examples(self.collection(collection), by=self.user)).result, as_json)

    @command()
    def export(
        self,
        collection: CollectionName,
        short_list: Annotated[
            bool, Option("--short-list", help="Without duplicates and rejections.")
        ] = False,
        kind: Annotated[exporting.Format, Option("--format")] = exporting.Format.JSONL,
        as_json: AsJson = False,
    ) -> None:
        """Write the usages to stdout. They are unlabelled, internal text."""
        usages = self.collection(collection).usages
        chosen = usages.short_list() if short_list else usages.all()
        self.write_chunks(exporting.export(chosen, exporting.Format.JSONL if as_json else kind))
