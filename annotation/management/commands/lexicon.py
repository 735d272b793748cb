from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from django.db import transaction
from django.db.models import F
from django_typer.management import command
from typer import Option

from annotation.corpus import term_forms
from annotation.discovery import decisions, drafting, kept_text, listing
from annotation.discovery.jobs import discover_terms
from annotation.discovery.options import DiscoveryOptions
from annotation.lexicon import alternatives, checks, exporting, merging
from annotation.lexicon.file_import import import_lexicon
from annotation.lexicon.spellings import terms_named
from annotation.lexicon.starters import install_starter
from annotation.rules.text import term_key
from slangq.accounts.archives import refuse_if_archived
from slangq.accounts.models import Collection
from slangq.errors import InputError
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, CollectionName, Confirmed, SlangqCommand
from slangq.management.operations import job_command, with_options


class Command(SlangqCommand):
    help = "Import, discover, tidy and export a collection’s terms."

    import_file = job_command("import", import_lexicon, creates_collection=True)
    merge = job_command("merge", merging.merge_similar)
    draft = job_command("draft", alternatives.draft_alternatives)
    define = job_command("define", drafting.draft_definitions)
    mine_kept = job_command("mine-kept", kept_text.mine_kept_text)

    @command()
    @with_options
    def discover(
        self,
        files: list[Path],
        collection: CollectionName,
        options: DiscoveryOptions,
        reference: Annotated[list[Path] | None, Option(help="Text from outside the community.")] = None,
        as_json: AsJson = False,
    ) -> None:
        """Rank the words, phrases, abbreviations and emoji in text that may be its slang."""
        with transaction.atomic():  # a mistyped file leaves no collection behind
            found = self.collection_to_change(collection, create=True)
            job = discover_terms(found, files, options, by=self.user, reference=reference or [])
        result = follow(job).result
        self.say(f"Documents: {result['documents']:,}. Words counted: {result['words']:,}.")
        for name in ("left_out_because", "files_ignored", "sheets_ignored", "columns_ignored"):
            if result[name]:
                self.say(f"{name.replace('_', ' ').capitalize()}: {', '.join(result[name])}")
        for line in [*result["problems"], *result["notes"]]:
            self.say(line)
        self.list_candidates(found, listing.ListOptions(), options.limit, as_json)
        self.say(
            "Each candidate has its number of documents. Accept terms under Lexicon › Discover, or import "
            "them with their definitions. `slangq lexicon mine-kept` then finds their sentences."
        )

    @command()
    @with_options
    def candidates(
        self,
        collection: CollectionName,
        options: listing.ListOptions,
        limit: Annotated[int | None, Option(min=1, help="Only the first so many.")] = None,
        as_json: AsJson = False,
    ) -> None:
        """List the discovered candidates, the likeliest first."""
        self.list_candidates(self.collection(collection), options, limit, as_json)

    def list_candidates(
        self, collection: Collection, options: listing.ListOptions, limit: int | None, as_json: bool
    ) -> None:
        chosen = listing.chosen(collection, options, by=self.user)[:limit]
        rows = map(asdict, listing.shown(collection, chosen, to=self.user))
        self.list_rows(rows, "{documents:>8,}  {kind:<12}  {term}", as_json)

    @command()
    @with_options
    def decide(
        self,
        term: str,
        collection: CollectionName,
        options: decisions.DecisionOptions,
        as_json: AsJson = False,
    ) -> None:
        """Accept a candidate, make it a variant, or reject it."""
        found = self.collection_to_change(collection)
        if not (candidate := found.candidates.filter(key=term_key(term)).first()):
            raise InputError(f"There is no candidate “{term}”. `slangq lexicon candidates` lists them.")
        decided = decisions.decide(candidate, options, by=self.user)
        self.report({"term": decided.term, "decision": decided.decision}, as_json)

    @command(name="delete-kept")
    def delete_kept(
        self, collection: CollectionName, yes: Confirmed = False, as_json: AsJson = False
    ) -> None:
        """Delete the text that discovery kept, and the undecided candidates. Decisions stay."""
        found = self.collection(collection)
        files = kept_text.kept_files(found).count()
        if yes:
            refuse_if_archived(found)
            kept_text.discard_text(found, by=self.user)
        self.report({"files": files, "deleted": yes}, as_json)

    @command()
    def starter(self, name: str, collection: CollectionName, as_json: AsJson = False) -> None:
        """Add a starter lexicon: queer-english, australian-english or indian-english."""
        with transaction.atomic():
            counts = install_starter(self.collection_to_change(collection, create=True), name, by=self.user)
        self.report(counts, as_json)

    @command()
    def export(
        self,
        collection: CollectionName,
        kind: Annotated[exporting.LexiconFormat, Option("--format")] = exporting.LexiconFormat.JSONL,
        as_json: AsJson = False,
    ) -> None:
        """Write the lexicon to stdout."""
        self.write_chunks(
            exporting.export(self.collection(collection), exporting.LexiconFormat.JSONL if as_json else kind)
        )

    @command()
    def merges(
        self,
        collection: CollectionName,
        undo: Annotated[int | None, Option(help="The id of a merge to undo.")] = None,
        as_json: AsJson = False,
    ) -> None:
        """List what was merged."""
        found = self.collection(collection)
        merges = merging.merges_in(found)
        if undo is not None:
            refuse_if_archived(found)
            if not (chosen := merges.filter(pk=undo).first()):
                raise InputError(f"There is no merge {undo} in this collection.")
            merging.undo(chosen, by=self.user)
        texts = {
            "term": F("sense__term__headword"),
            "kept": F("into__definition"),
            "merged": F("sense__definition"),
        }
        self.list_rows(
            merges.values("id", "similarity", **texts),
            "{id}  {term}\n  kept:   {kept}\n  merged: {merged}",
            as_json,
        )

    @command()
    def checks(self, collection: CollectionName, as_json: AsJson = False) -> None:
        """List circular definitions, and those that lean on another entry."""
        findings = map(vars, checks.weak_definitions(self.collection(collection)))
        self.list_rows(findings, "{kind:<9}  {term}: {definition}", as_json)

    @command()
    @with_options
    def forms(
        self, term: str, collection: CollectionName, options: term_forms.FormOptions, as_json: AsJson = False
    ) -> None:
        """List the forms of a term that matched, or rule some out."""
        found = self.collection(collection)
        chosen = found.terms.get(pk=terms_named(found, [term])[0])
        if options.rule_out or options.allow:
            refuse_if_archived(found)
            self.report(vars(term_forms.judge_forms(chosen, options, by=self.user)), as_json)
        else:
            self.list_rows(map(vars, term_forms.count_forms(chosen).counts), "{count:>8,}  {form}", as_json)

    @command(name="length-check")
    @with_options
    def length_check(
        self, collection: CollectionName, options: alternatives.LengthCheckOptions, as_json: AsJson = False
    ) -> None:
        """Score the alternative definitions against the gold ones, from the longest to the shortest."""
        found = self.collection_to_change(collection)
        follow(alternatives.check_lengths(found, options, by=self.user))
        line = (
            "{place}: {count} senses, {words:.1f} words, ROUGE-L {rouge_l:.3f}, BERTScore {bertscore_f1:.3f}"
        )
        self.list_rows(map(vars, alternatives.length_check(found)), line, as_json)
