"""Importing a lexicon file, as a job."""

from dataclasses import asdict
from pathlib import Path

from annotation.lexicon.importing import add_entries
from annotation.lexicon.readers import Options, open_lexicon
from annotation.lexicon.sources import source_named
from annotation.rules.text import term_key
from slangq.accounts.models import Collection, User
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page, register
from slangq.jobs.models import Job, Status
from slangq.jobs.work import Work
from slangq.tables.files import UserFile
from slangq.uploads import discard_upload, located, reference

MOST_ENTRIES = 500_000


def import_lexicon(collection: Collection, path: Path, options: Options, *, by: User) -> Job:
    title = f"Import {UserFile(path).name}"
    return launch(IMPORT, title, collection, by=by, file=reference(path), options=asdict(options))


def read_and_add(work: Work) -> None:
    """The whole file is read before anything is stored, and then stored in one transaction."""
    collection, options = work.collection, Options(**work.job.params["options"])
    reader = open_lexicon(located(work.job.params["file"]), options)
    known = set(collection.terms.values_list("key", flat=True)) if options.only_known else None
    entries, skipped = [], 0
    for entry in reader.entries():
        if entry and (known is None or term_key(entry.term) in known):
            entries.append(entry)
        else:
            skipped += 1
        if len(entries) > MOST_ENTRIES:
            raise reader.file.error(
                f"it has over the limit of {MOST_ENTRIES:,} entries. Filter it, or take known terms only."
            )
        work.report(reader.file.share)
    with work.commit():
        name = options.source or reader.source or reader.file.name
        source = source_named(collection, name, options.licence or reader.licence, options.is_synthetic)
        work.record(
            **add_entries(collection, entries, source, by=work.job.created_by),
            rejected=reader.rejections.count,
            skipped=skipped,
            problems=reader.rejections.problems,
        )


def discard_file(job: Job) -> None:
    if job.status == Status.DONE:
        discard_upload(located(job.params["file"]))


IMPORT = register(
    JobKind(
        "lexicon.import",
        [Step("Reading", read_and_add)],
        result_url=page("lexicon:index"),
        on_end=discard_file,
    )
)
