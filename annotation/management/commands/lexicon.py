from pathlib import Path
from typing import Annotated

from django_typer.management import command
from typer import Option

from annotation.lexicon import exporting
from annotation.lexicon.jobs import import_lexicon
from annotation.lexicon.readers import Options
from annotation.lexicon.starters import install_starter
from annotation.management.reading import Columns, IsSynthetic, Licence, SourceName, chosen_columns
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, CollectionName, SlangqCommand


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
        job = import_lexicon(self.collection(collection, create=True), file, options, by=self.user)
        self.report(follow(job).result, as_json)

    @command()
    def starter(self, name: str, collection: CollectionName, as_json: AsJson = False) -> None:
        """Add a starter lexicon: queer-english, australian-english or indian-english."""
        found = self.collection(collection, create=True)
        self.report(install_starter(found, name, by=self.user), as_json)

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
