from typing import Annotated

from django_typer.management import command
from typer import Argument

from annotation.lexicon.sources import described_sources
from annotation.models.sources import Import, Source
from annotation.workflows.sources import SourceChanges, save_source
from annotation.workflows.undoing import Undoing, UndoOptions, delete_source
from slangq.accounts.models import Collection
from slangq.errors import InputError
from slangq.jobs.terminal import follow
from slangq.management.base import AsJson, CollectionName, Confirmed, SlangqCommand
from slangq.management.operations import with_options

LISTED = "{name}: {definitions:,} definitions, {sentences:,} sentences, licence {licence}"


def source_named(collection: Collection, name: str) -> Source:
    if found := collection.sources.filter(name=name).first():
        return found
    known = ", ".join(f"“{each}”" for each in collection.sources.all()[:20]) or "none yet"
    raise InputError(f"{collection} has no source called “{name}”. Its sources: {known}.")


def meant_by(collection: Collection, name: str, options: UndoOptions) -> tuple[Source, UndoOptions]:
    """A source, or else the one import of a file of that name."""
    files = list(Import.objects.filter(source__collection=collection, name=name).select_related("source"))
    if options.imports or not files or collection.sources.filter(name=name).exists():
        return source_named(collection, name), options
    if len(files) > 1:
        choices = "; ".join(f"“{each.source}” --import {each.pk}" for each in files)
        raise InputError(f"Several imports came from a file called “{name}”. Name one: {choices}.")
    return files[0].source, options.model_copy(update={"imports": [files[0].pk]})


class Command(SlangqCommand):
    help = "List, change and delete a collection’s sources."

    @command(name="list")
    def list_sources(self, collection: CollectionName, as_json: AsJson = False) -> None:
        """Show each source, with the files that were imported into it."""
        for source in described_sources(self.collection(collection).sources.all()):
            if as_json:
                self.write_lines([source])
            else:
                self.stdout.write(LISTED.format_map(source | {"licence": source["licence"] or "not stated"}))
                self.list_rows(source["imports"], "  import {id}: {name} ({kind})", as_json)

    @command()
    @with_options
    def edit(
        self,
        source: Annotated[str, Argument(help="The source’s name.")],
        collection: CollectionName,
        options: SourceChanges,
    ) -> None:
        """Change what is named, and leave the rest."""
        found = source_named(self.collection(collection), source)
        for name, value in options.model_dump(exclude_none=True).items():
            setattr(found, name, value)
        save_source(found, by=self.user)

    @command()
    @with_options
    def delete(
        self,
        name: Annotated[str, Argument(help="A source’s name, or that of one imported file.")],
        collection: CollectionName,
        options: UndoOptions,
        yes: Confirmed = False,
        as_json: AsJson = False,
    ) -> None:
        """Take back what only this source, or this file, gave."""
        source, options = meant_by(self.collection_to_change(collection), name, options)
        undone = Undoing(source, options).preview()
        if not yes:
            self.report(undone.counts() | vars(undone.lexicon), as_json)
            raise InputError("Nothing was deleted. Add --yes to delete the above.")
        self.report(undone.counts() | follow(delete_source(source, options, by=self.user)).result, as_json)
