from pathlib import Path
from typing import Annotated

from django.db import transaction
from django.db.models import F
from django_typer.management import command
from typer import Option

from annotation.assistance import named
from annotation.lexicon import alternatives, checks, exporting, merging
from annotation.lexicon.jobs import import_lexicon
from annotation.lexicon.readers import Options
from annotation.lexicon.starters import install_starter
from annotation.management.reading import Columns, IsSynthetic, Licence, ModelName, SourceName, Threshold
from slangq.errors import InputError
from slangq.inference.profiles import profile_named
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, CollectionName, SlangqCommand
from slangq.tables.rows import chosen_columns


class Command(SlangqCommand):
    help = "Import, tidy and export a collection’s terms."

    @command(name="import")
    def import_file(
        self,
        file: Path,
        collection: CollectionName,
        source: SourceName = "",
        licence: Licence = "",
        synthetic: IsSynthetic = False,
        column: Columns = None,
        only_known: Annotated[
            bool, Option("--only-known", help="Skip terms that the lexicon lacks.")
        ] = False,
        tag: Annotated[
            list[str] | None, Option("--tag", "--category", help="Wiktextract: take senses with this label.")
        ] = None,
        branch: Annotated[
            list[str] | None, Option(help="Ontologies: take what lies under this class.")
        ] = None,
        language: Annotated[str, Option(help="Wiktextract and ontologies: a language code.")] = "en",
        as_json: AsJson = False,
    ) -> None:
        """Add a table, a list of terms, Wiktextract, Urban Dictionary or an ontology."""
        options = Options(
            source, licence, synthetic, chosen_columns(column), only_known, tag or [], language, branch or []
        )
        with transaction.atomic():  # a mistyped file leaves no collection behind
            job = import_lexicon(self.collection(collection, create=True), file, options, by=self.user)
        self.report(follow(job).result, as_json)

    @command()
    def starter(self, name: str, collection: CollectionName, as_json: AsJson = False) -> None:
        """Add a starter lexicon: queer-english, australian-english or indian-english."""
        with transaction.atomic():
            counts = install_starter(self.collection(collection, create=True), name, by=self.user)
        self.report(counts, as_json)

    @command()
    def export(
        self,
        collection: CollectionName,
        kind: Annotated[exporting.Format, Option("--format")] = exporting.Format.JSONL,
        as_json: AsJson = False,
    ) -> None:
        """Write the lexicon to stdout."""
        self.write_chunks(
            exporting.export(self.collection(collection), exporting.Format.JSONL if as_json else kind)
        )

    @command()
    def merge(
        self,
        collection: CollectionName,
        threshold: Threshold = merging.THRESHOLD,
        replace_gold: Annotated[bool, Option("--replace-gold", help="Always keep the longer one.")] = False,
        model: ModelName = "",
        as_json: AsJson = False,
    ) -> None:
        """Merge the definitions of each term that say the same."""
        found, encoder = self.collection(collection), named(model, self.user)
        job = merging.merge_similar(
            found, threshold=threshold, replace_gold=replace_gold, encoder=encoder, by=self.user
        )
        self.report(follow(job).result, as_json)

    @command()
    def merges(
        self,
        collection: CollectionName,
        undo: Annotated[int | None, Option(help="The id of a merge to undo.")] = None,
        as_json: AsJson = False,
    ) -> None:
        """List what was merged."""
        merges = merging.merges_in(self.collection(collection))
        if undo is not None:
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
    def draft(self, collection: CollectionName, model: ModelName, as_json: AsJson = False) -> None:
        """Have a model draft three alternatives for each definition, for a person to accept on the site."""
        job = alternatives.draft_alternatives(
            self.collection(collection), profile_named(model, self.user), by=self.user
        )
        self.report(follow(job).result, as_json)

    @command(name="length-check")
    def length_check(
        self, collection: CollectionName, model: ModelName = "", as_json: AsJson = False
    ) -> None:
        """Score the alternative definitions against the gold ones, from the longest to the shortest."""
        found = self.collection(collection)
        follow(alternatives.check_lengths(found, named(model, self.user), by=self.user))
        line = (
            "{place}: {count} senses, {words:.1f} words, ROUGE-L {rouge_l:.3f}, BERTScore {bertscore_f1:.3f}"
        )
        self.list_rows(map(vars, alternatives.length_check(found)), line, as_json)
