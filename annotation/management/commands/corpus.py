from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from django_typer.management import command
from typer import Option

from annotation.assistance.prompts import LONGEST, prompt_named, save_prompt
from annotation.corpus import breakdowns, duplicates, exporting, prefilter, scenarios, statistics
from annotation.corpus.jobs import mine_corpus, mine_examples
from annotation.corpus.vectors import unread_usages
from annotation.labelling.learning.estimates import set_recall
from annotation.labelling.learning.jobs import (
    AnyPrefilterOptions,
    SenseModelOptions,
    start_prefilter,
    start_sense_model,
)
from annotation.labelling.learning.report import learning_report
from annotation.labelling.learning.scores import import_scores
from annotation.labelling.learning.training import keep_trained
from annotation.labelling.meanings.comparison import ChangeOptions, compare
from annotation.labelling.meanings.groups import start_grouping
from annotation.labelling.meanings.shares import TrendOptions, trend
from annotation.labelling.rounds import losses
from annotation.releases import funnel
from slangq.accounts.archives import refuse_if_archived
from slangq.errors import InputError
from slangq.jobs.models import Job
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, CollectionName, SlangqCommand
from slangq.management.operations import job_command, operation_command, with_options
from slangq.tables.files import UserFile


def report_fields(command: SlangqCommand, result: Any, as_json: bool) -> None:
    command.report(asdict(result), as_json)


def report_sources(command: SlangqCommand, job: Job, as_json: bool) -> None:
    for source in follow(job).result["sources"]:
        command.report(source, as_json)


class Command(SlangqCommand):
    help = "Mine, filter and export a collection’s usages."

    mine = job_command("mine", mine_corpus, creates_collection=True)
    examples = job_command("examples", mine_examples)
    near_duplicates = job_command("duplicates", duplicates.group_near_duplicates)
    scores = operation_command("scores", import_scores, show=report_fields)
    recall = operation_command("recall", set_recall, show=report_fields)
    measure = operation_command("statistics", statistics.measure_sources, show=report_sources)
    senses = job_command("senses", start_grouping)
    write_scenarios = job_command("scenarios", scenarios.generate_scenarios)

    @command()
    def export(
        self,
        collection: CollectionName,
        short_list: Annotated[
            bool, Option("--short-list", help="Without duplicates and rejections.")
        ] = False,
        kind: Annotated[exporting.UsageFormat, Option("--format")] = exporting.UsageFormat.JSONL,
        as_json: AsJson = False,
    ) -> None:
        """Write the usages to stdout. They are unlabelled, internal text."""
        keep_trained(found := self.collection(collection))
        usages = found.usages
        chosen = usages.short_list() if short_list else usages.all()
        self.write_chunks(
            exporting.export(chosen, exporting.UsageFormat.JSONL if as_json else kind, by=self.user)
        )

    @command()
    def breakdown(
        self,
        collection: CollectionName,
        by: Annotated[str, Option("--by", help="year, month, community, source, or a kept column.")],
        as_json: AsJson = False,
    ) -> None:
        """Count the usages, and those on the short list, in each group."""
        groups = breakdowns.breakdown(self.collection(collection).usages.all(), by).groups
        if as_json:
            self.write_lines(map(vars, groups))
            return
        self.stdout.write(f"{'usages':>9}  short_list  {by}")
        for each in groups:
            self.stdout.write(f"{each.usages:>9,}  {each.short_list:>10,}  {each.value or '(none)'}")

    @command()
    def funnel(
        self,
        collection: CollectionName,
        by_term: Annotated[bool, Option("--by-term", help="A line for each term, not each source.")] = False,
        as_json: AsJson = False,
    ) -> None:
        """Count from documents read to items released."""
        report = asdict(funnel.report(self.collection(collection)))
        if as_json:
            self.report(report, as_json)
            return
        counts = funnel.COUNTS[2:] if by_term else funnel.COUNTS
        self.stdout.write("  ".join(f"{name:>9}" for name in counts))
        line = "".join(f"{{{name}:>{max(len(name), 9)},}}  " for name in counts) + "{name}"
        self.list_rows([*report["terms" if by_term else "sources"], report["total"]], line, as_json)

    @command()
    @with_options
    def prefilter(
        self,
        collection: CollectionName,
        options: AnyPrefilterOptions,
        estimate: Annotated[bool, Option("--estimate", help="Only count the calls and tokens.")] = False,
        as_json: AsJson = False,
    ) -> None:
        """Give each usage a probability with the sense model, or have a chat model rate it from 1 to 5."""
        found = self.collection(collection)
        if not options.profile:
            if estimate:
                self.report({"usages": unread_usages(found).count(), "calls": 0}, as_json)
            else:
                self.report(follow(start_prefilter(found, options, by=self.user)).result, as_json)
            return
        plan = prefilter.estimate(found, options, by=self.user)
        if estimate:
            self.report(asdict(plan), as_json)
            return
        job = start_prefilter(found, options, by=self.user)
        self.say(f"{plan.calls:,} calls, about {plan.prompt_tokens + plan.reply_tokens:,} tokens")
        self.report(follow(job).result, as_json)

    @command()
    def learning(self, collection: CollectionName, as_json: AsJson = False) -> None:
        """Show what the sense model has found, and how much slang is estimated to remain."""
        keep_trained(found := self.collection(collection))
        report = learning_report(found)
        report_fields(self, report if as_json else report.estimates, as_json)

    @command()
    @with_options
    def trends(
        self,
        collection: CollectionName,
        options: TrendOptions,
        senses: Annotated[bool, Option("--senses", help="Each sense’s share, in place of the rate.")] = False,
        as_json: AsJson = False,
    ) -> None:
        """Show a term's rate per million words by year or month, with 95% intervals."""
        keep_trained(found := self.collection(collection))
        report = trend(found, options, by=self.user)
        if report.outdated_files and not senses:
            self.say(
                "Files left out, as they were mined before the term was added, or before its forms or the "
                f"longer terms that hold it changed: {report.outdated_files:,}. Mine them again."
            )
        if not (report.shares if senses else report.rates):
            raise InputError(
                f"No text that was mined for this term has a {options.period}. Mine a file with dates. "
                "After changing a term’s forms, mine the files again."
            )
        self.table(asdict(report)["shares" if senses else "rates"], as_json)

    @command()
    @with_options
    def change(self, collection: CollectionName, options: ChangeOptions, as_json: AsJson = False) -> None:
        """List the terms that are new, rising, fading or changing in meaning. --json gives every term."""
        if unread_usages(found := self.collection(collection)).exists():
            follow(start_sense_model(found, SenseModelOptions(), by=self.user))
        changes = compare(found, options, by=self.user)
        findings = [each for each in changes.terms if each.findings]
        self.say(
            f"{len(findings):,} of {len(changes.terms):,} terms differ. "
            f"Usages on neither side: {changes.left_out:,}."
        )
        if changes.outdated:
            self.say(
                f"Terms whose rates leave out files mined before they changed: {changes.outdated:,}. "
                "Mine the files again."
            )
        if not changes.has_rates:
            self.say("Only meanings are compared, as words were not counted for both sides.")
        if as_json:
            self.write_lines(map(asdict, changes.terms))
        else:
            shown = ("term", "findings", "change", "q", "rate_before", "rate_after", "rate_q")
            self.table([{name: getattr(each, name) for name in shown} for each in findings], as_json)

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
    def prompt(
        self,
        name: str,
        collection: CollectionName,
        file: Annotated[Path | None, Option(help="Save this file’s text as the new wording.")] = None,
    ) -> None:
        """Show or reword a prefilter variant's prompt, or that of scenarios or alternatives."""
        found = self.collection(collection)
        if file:
            refuse_if_archived(found)
            save_prompt(found, name, UserFile(file).whole(LONGEST), by=self.user)
        self.stdout.write(prompt_named(found, name).template)
