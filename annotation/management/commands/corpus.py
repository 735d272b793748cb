from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from django.db import transaction
from django_typer.management import command
from typer import Option

from annotation.assistance import named
from annotation.corpus import duplicates, exporting, funnel, losses, prefilter, scenarios, statistics
from annotation.corpus.jobs import mine_corpus, mine_examples
from annotation.corpus.options import Options
from annotation.management.reading import Columns, IsSynthetic, Licence, ModelName, SourceName, Threshold
from annotation.prompts import LONGEST, prompt_named, save_prompt
from annotation.rules.prefilter import DEFAULT_VARIANT, VARIANTS
from slangq.inference.profiles import profile_named
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, CollectionName, SlangqCommand
from slangq.tables.files import UserFile
from slangq.tables.rows import chosen_columns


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
        with transaction.atomic():  # a mistyped file leaves no collection behind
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
        self.write_chunks(exporting.export(chosen, exporting.Format.JSONL if as_json else kind, by=self.user))

    @command()
    def funnel(
        self,
        collection: CollectionName,
        by_term: Annotated[bool, Option("--by-term", help="A line for each term, not each source.")] = False,
        as_json: AsJson = False,
    ) -> None:
        """Count from documents read to items released."""
        report = funnel.report(self.collection(collection))
        if as_json:
            self.report(report, as_json)
            return
        counts = funnel.COUNTS[2:] if by_term else funnel.COUNTS
        self.stdout.write("  ".join(f"{name:>9}" for name in counts))
        line = "".join(f"{{{name}:>{max(len(name), 9)},}}  " for name in counts) + "{name}"
        self.list_rows([*report["terms" if by_term else "sources"], report["total"]], line, as_json)

    @command()
    def prefilter(
        self,
        collection: CollectionName,
        model: ModelName,
        variant: Annotated[str, Option(help=f"The prompt: {', '.join(VARIANTS)}.")] = DEFAULT_VARIANT,
        again: Annotated[bool, Option("--again", help="Also rate what has a rating.")] = False,
        clear: Annotated[bool, Option("--clear", help="Let a remote model receive unlabelled text.")] = False,
        estimate: Annotated[bool, Option("--estimate", help="Only count the calls and tokens.")] = False,
        as_json: AsJson = False,
    ) -> None:
        """Have a model rate the usages from 1 to 5, and keep each term's best."""
        found, profile = self.collection(collection), profile_named(model, self.user)
        plan = prefilter.estimate(found, profile, variant, again)
        if estimate:
            self.report(asdict(plan), as_json)
            return
        job = prefilter.prefilter(found, profile, variant, again, clear=clear, by=self.user)
        self.say(f"{plan.calls:,} calls, about {plan.prompt_tokens + plan.reply_tokens:,} tokens")
        self.report(follow(job).result, as_json)

    @command()
    def losses(self, collection: CollectionName, as_json: AsJson = False) -> None:
        """Estimate how much true slang the prefilter threw away, from a round of rejected usages."""
        found = losses.losses(self.collection(collection))
        if as_json:
            self.report(asdict(found), as_json)
        elif lost := found.lost:
            self.stdout.write(
                f"About {lost.value:,.0f} of the {found.rejected:,} rejected usages are slang "
                f"(95% interval: {lost.low:,.0f} to {lost.high:,.0f}), "
                f"as are {found.slang:,} of the {found.decided:,} labelled."
            )
        else:
            self.stdout.write(
                "No rejected usage has a label yet. `slangq round open --pool rejected` draws some."
            )

    @command()
    def duplicates(
        self,
        collection: CollectionName,
        threshold: Threshold = duplicates.THRESHOLD,
        model: ModelName = "",
        as_json: AsJson = False,
    ) -> None:
        """Set near duplicates on the short list aside."""
        found, encoder = self.collection(collection), named(model, self.user)
        job = duplicates.group_near_duplicates(found, threshold=threshold, encoder=encoder, by=self.user)
        self.report(follow(job).result, as_json)

    @command()
    def scenarios(
        self,
        collection: CollectionName,
        model: ModelName,
        count: Annotated[int, Option(help="Scenarios a term.")] = scenarios.SCENARIOS_A_TERM,
        term: Annotated[list[str] | None, Option(help="Only for these terms.")] = None,
        seed: int = 0,
        as_json: AsJson = False,
    ) -> None:
        """Have a model write scenarios for each term, and store those that pass the checks."""
        found, profile = self.collection(collection), profile_named(model, self.user)
        job = scenarios.generate_scenarios(found, profile, count=count, terms=term, seed=seed, by=self.user)
        self.report(follow(job).result, as_json)

    @command()
    def statistics(self, collection: CollectionName, as_json: AsJson = False) -> None:
        """Measure each source's lengths, perplexity and diversity."""
        for source in follow(statistics.measure_sources(self.collection(collection), by=self.user)).result[
            "sources"
        ]:
            self.report(source, as_json)

    @command()
    def prompt(
        self,
        name: str,
        collection: CollectionName,
        file: Annotated[Path | None, Option(help="Save this file’s text as the new wording.")] = None,
    ) -> None:
        """Show or reword a prefilter variant's prompt, or that of scenarios or alternatives."""
        found = self.collection(collection)
        if file:
            save_prompt(found, name, UserFile(file).whole(LONGEST), by=self.user)
        self.stdout.write(prompt_named(found, name).template)
