from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from django_typer.management import command
from typer import Argument, Option

from evaluation import catalogue
from evaluation.management.base import (
    Encoding,
    EvaluationCommand,
    Folder,
    LanguageTag,
    Settings,
    parsed_settings,
    run_numbered,
    study_numbered,
)
from evaluation.models.runs import Run
from evaluation.protocol.tables import Table
from evaluation.results import comparisons, leaderboards
from evaluation.results import samples as sample_results
from evaluation.results.overviews import listed, run_tables, study_tables
from evaluation.review.findings import review_tables
from evaluation.review.opening import MAX_REPLIES, open_review
from evaluation.runs import checks, forecasts, launching, requests
from evaluation.runs.outcomes import summary_of
from evaluation.workflows.deleting import delete_study
from slangq.management.base import AsJson, CollectionName

Collections = Annotated[
    list[str] | None, Option("--collection", help="Its newest release is used. Repeat for several.")
]
Version = Annotated[
    int | None, Option("--release", min=1, help="A release’s version, in place of the newest.")
]
DataFile = Annotated[Path | None, Option(help="A table to use as the data, or a starter lexicon’s name.")]
Conditions = Annotated[list[str] | None, Option("--condition", help="Repeat for several, or give “all”.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME=HEADING", help="A heading of the file that is not recognised."),
]
Gap = Annotated[str, Option(help="What stands in the term’s place in the file, if not ____ or [MASK].")]
Community = Annotated[str, Option(help="Whose slang it is, as prompts should name it.")]


def with_shorthands(changes: list[str] | None, columns: list[str] | None, **named: str) -> dict[str, str]:
    named["columns"] = " | ".join(columns or [])
    return parsed_settings(changes) | {name: value for name, value in named.items() if value}


class Command(EvaluationCommand):
    help = "Run evaluations and read their results."

    def wanted(
        self, name: str, collections: list[str] | None, version: int | None, **fields: Any
    ) -> requests.Request:
        found = [self.collection(each) for each in collections or []]
        return requests.request_for(name, found, version, self.user, **fields)

    @command()
    def run(
        self,
        task: Annotated[str, Argument(help="A task or a preset; `slangq eval tasks` lists them.")],
        model: Annotated[
            list[str] | None, Option(help="A profile, Hugging Face id or folder. Repeat for several.")
        ] = None,
        collection: Collections = None,
        release: Version = None,
        file: DataFile = None,
        columns: Columns = None,
        gap: Gap = "",
        community: Community = "",
        language: LanguageTag = "",
        encoding: Encoding = "",
        public: Annotated[
            bool, Option("--public", help="The file is public, so a remote model may receive it.")
        ] = False,
        condition: Conditions = None,
        changes: Settings = None,
        replies: Annotated[
            Path | None, Option(help="Score these replies, made elsewhere by the model named.")
        ] = None,
        cap: Annotated[float | None, Option(help="Pause rather than spend more than this.")] = None,
        dry_run: Annotated[
            bool, Option("--dry-run", help="Only count the samples, calls, tokens and cost.")
        ] = False,
        out: Folder = None,
        as_json: AsJson = False,
    ) -> None:
        """Run a task, or all the tasks of a paper's preset, and wait for the figures."""
        request = self.wanted(
            task,
            collection,
            release,
            models=model or [],
            conditions=condition or [],
            settings=with_shorthands(
                changes, columns, gap=gap, community=community, language=language, encoding=encoding
            ),
            file=file,
            is_file_public=public,
            replies=replies,
            cap=cap,
        )
        if dry_run:
            found = asdict(forecasts.forecast(request, by=self.user))
            self.report(found if as_json else found | {"runs": len(found["runs"])}, as_json)
        else:
            study = launching.launch(request, by=self.user)
            for note in study.notes:
                self.say(note)
            self.conclude(study, as_json, out)

    @command()
    def prompts(
        self,
        task: str,
        collection: Collections = None,
        release: Version = None,
        file: DataFile = None,
        columns: Columns = None,
        gap: Gap = "",
        community: Community = "",
        language: LanguageTag = "",
        encoding: Encoding = "",
        changes: Settings = None,
    ) -> None:
        """Write a task's prompts as JSON Lines, for a model that runs elsewhere."""
        settings = with_shorthands(
            changes, columns, gap=gap, community=community, language=language, encoding=encoding
        )
        request = self.wanted(task, collection, release, file=file, settings=settings)
        self.write_lines(sample_results.prompts_for_elsewhere(request, by=self.user, on_note=self.say))

    @command()
    def tasks(self, task: Annotated[str, Argument()] = "", as_json: AsJson = False) -> None:
        """List the tasks and presets, or one task's settings."""
        described = catalogue.described()
        if as_json:
            self.write_lines(
                [
                    catalogue.look_up({each["name"]: each for each in described["tasks"]}, task, "task")
                    if task
                    else described
                ]
            )
        elif task:
            fields = catalogue.task_named(task).params_class.model_json_schema()["properties"]
            for name, each in fields.items():
                about = " ".join(filter(None, [each.get("description"), " | ".join(each.get("enum", []))]))
                self.stdout.write(f"{name}={each['default']!r}\n    {about or each['title']}")
        else:
            for kind, entries in described.items():
                self.stdout.write(
                    "\n".join(
                        [
                            kind.capitalize(),
                            *("  {name:<20} {description}".format_map(each) for each in entries),
                        ]
                    )
                )

    @command(name="list")
    def list_runs(self, as_json: AsJson = False) -> None:
        """Show the newest hundred runs."""
        runs = listed(Run.objects.order_by("-pk"))[:100]
        if as_json:
            self.write_lines(map(summary_of, runs))
        else:
            rows: dict[str, list[Any]] = {
                str(run.pk): [run.study_id, str(run), run.data, run.state] for run in runs
            }
            self.print_tables(
                [Table(title="Runs", corner="Run", columns=["Study", "What", "Data", "State"], rows=rows)]
            )

    @command()
    def show(self, run: int, out: Folder = None, as_json: AsJson = False) -> None:
        """Show a run's figures, breakdowns and record."""
        found = run_numbered(run)
        record = comparisons.record_of(found)
        self.save_tables(run_tables(found), out)
        if as_json:
            self.write_lines([summary_of(found) | {"params": found.params, "record": record}])
        else:
            self.print_run(found, is_brief=False)
            self.stdout.write("")
            self.report(record, as_json=False)

    @command()
    def tables(self, study: int, out: Folder = None, as_json: AsJson = False) -> None:
        """Show a study's tables."""
        self.show_tables(study_tables(study_numbered(study)), as_json, out)

    @command()
    def samples(
        self,
        run: int,
        search: str = "",
        status: str = "",
        term: str = "",
        group: Annotated[str, Option(help="Such as “category: Slang”.")] = "",
        sort: Annotated[str, Option(help="“term” or a score; -score for the highest first.")] = "",
        wrong: Annotated[bool, Option("--wrong", help="Only the wrong answers.")] = False,
        csv: Annotated[bool, Option("--csv", help="Write CSV in place of JSON Lines.")] = False,
        as_json: Annotated[bool, Option("--json", hidden=True)] = False,
    ) -> None:
        """Write a run's samples as JSON Lines: prompts, replies, answer, status and scores."""
        wanted = sample_results.Filter(search, status, term, group, sort, wrong)
        self.write_chunks(
            sample_results.export(self.user, run_numbered(run), wanted, "csv" if csv else "jsonl")
        )

    @command()
    def compare(self, first: int, second: int, out: Folder = None, as_json: AsJson = False) -> None:
        """Give the paired differences between two runs, and say how they were unlike."""
        found = comparisons.compare(run_numbered(first), run_numbered(second))
        rows: dict[str, list[Any]] = {each.what: [each.first, each.second] for each in found.differences}
        self.show_tables(
            [found.table, Table(title="How the runs differ", columns=["First", "Second"], rows=rows)],
            as_json,
            out,
        )

    @command()
    def leaderboard(
        self,
        collection: CollectionName,
        release: Version = None,
        publish: Annotated[
            bool | None, Option("--publish/--unpublish", help="On the release’s public page.")
        ] = None,
        out: Folder = None,
        as_json: AsJson = False,
    ) -> None:
        """Rank a release's finished runs."""
        found = requests.release_of(self.collection(collection), self.user, release)
        if publish is not None:
            self.say(f"Runs on the public page: {leaderboards.publish(found, publish, by=self.user)}")
        self.show_tables(leaderboards.leaderboard(self.user, found), as_json, out)

    @command()
    def retry(self, study: int, as_json: AsJson = False) -> None:
        """Ask again only where there was an error or no answer yet."""
        self.conclude(launching.retry(study_numbered(study), by=self.user), as_json)

    @command()
    def rescore(
        self,
        study: int,
        run: Annotated[int | None, Option(help="Only this run of the study.")] = None,
        changes: Settings = None,
        as_json: AsJson = False,
    ) -> None:
        """Score a study's stored replies again, with no new call to a tested model."""
        only = run_numbered(run) if run else None
        self.conclude(
            launching.rescore(study_numbered(study), parsed_settings(changes), by=self.user, only=only),
            as_json,
        )

    @command()
    def cap(self, study: int, amount: float, as_json: AsJson = False) -> None:
        """Change a study's spending cap, and carry on with it."""
        self.conclude(launching.set_cap(study_numbered(study), amount, by=self.user), as_json)

    @command(name="check")
    def check_rewordings(
        self,
        study: int,
        file: Annotated[Path | None, Option(help="The list again, with your corrections.")] = None,
        approve: Annotated[bool, Option("--approve", help="Go on with the study.")] = False,
        as_json: AsJson = False,
    ) -> None:
        """Write the rewordings that a study is waiting on as JSON Lines, or correct and approve them."""
        found = study_numbered(study)
        if not file and not approve:
            self.write_lines(
                {"id": each.id, "text": each.text, "lines": each.lines}
                for each in checks.drafts_of(found, self.user)
            )
            return
        checks.correct(found, checks.corrections_in(file) if file else {}, by=self.user, approve=approve)
        if approve:
            self.conclude(found, as_json)

    @command()
    def review(
        self,
        study: int,
        kind: Annotated[str, Option("--open", help="Open a round: “verdicts” or “errors”.")] = "",
        run: Annotated[
            list[int] | None, Option(help="The runs to review; by default the paper’s choice.")
        ] = None,
        size: Annotated[int | None, Option(min=1, max=MAX_REPLIES, help="Replies from each run.")] = None,
        overlap: int = 1,
        out: Folder = None,
        as_json: AsJson = False,
    ) -> None:
        """Show what people found in a study's replies, or open a labelling round on them."""
        found = study_numbered(study)
        if kind:
            opened = open_review(found, kind, by=self.user, runs=run or [], size=size, overlap=overlap)
            self.report(
                {"rounds": [each.pk for each in opened], "items": sum(each.size for each in opened)}, as_json
            )
        elif tables := review_tables(found):
            self.show_tables(tables, as_json, out)
        else:
            self.say("No reply of this study has all its answers yet. --open starts a review.")

    @command()
    def delete(self, study: int) -> None:
        """Delete a study with its runs and samples."""
        delete_study(study_numbered(study), by=self.user)
