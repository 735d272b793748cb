from dataclasses import asdict

from django_typer.management import command

from annotation.labelling.files.exporting import LabelExportOptions, export_labels
from annotation.labelling.files.importing import import_files
from annotation.labelling.files.preview import LabelPreview, OfferedQuestion, preview_labels
from slangq.management.base import AsJson, CollectionName, SlangqCommand
from slangq.management.operations import job_command, operation_command, with_options


def offer_line(offer: OfferedQuestion) -> str:
    options = f" ({', '.join(offer.options)})" if offer.options else ""
    return f"{offer.heading}={offer.kind}{options}"


def report_preview(command: SlangqCommand, found: LabelPreview, as_json: bool) -> None:
    """As lines, the mappings are spelt as the options that would choose them."""
    lines = {
        "columns": [f"{name}={heading}" for name, heading in found.columns.items() if heading],
        "answers": [
            each.chosen or f"{each.theirs}, under {each.column}, is not mapped" for each in found.answers
        ],
        "offered": list(map(offer_line, found.offered)),
    }
    command.report(asdict(found) | ({} if as_json else lines), as_json)


class Command(SlangqCommand):
    help = "Import and export labels."

    import_file = job_command("import", import_files, creates_collection=True)
    preview = operation_command("preview", preview_labels, show=report_preview)

    @command()
    @with_options
    def export(
        self, collection: CollectionName, options: LabelExportOptions, as_json: AsJson = False
    ) -> None:
        """Write every label to stdout, with its sentence, whatever its tier."""
        options = options.model_copy(update={"format": "jsonl"}) if as_json else options
        self.write_chunks(export_labels(self.collection(collection), options, by=self.user))
