"""Importing a lexicon file, as a job."""

from pathlib import Path

import msgspec

from annotation.lexicon.entries import Entry
from annotation.lexicon.importing import add_entries
from annotation.lexicon.readers import LexiconOptions, open_lexicon
from annotation.lexicon.sources import file_key, import_into, source_named
from annotation.models.sources import Import
from annotation.rules.text import term_key
from slangq.accounts.models import Collection, User
from slangq.db.bulk import journals_in_memory
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page
from slangq.jobs.models import Job, JobStatus
from slangq.jobs.uploads import discard_upload, located, reference
from slangq.jobs.work import Work
from slangq.tables.files import UserFile

MAX_ENTRIES = 500_000


def import_lexicon(collection: Collection, path: Path, options: LexiconOptions, *, by: User) -> Job:
    """Add a table, a list of terms, Wiktextract, Urban Dictionary or an ontology."""
    title = f"Import {UserFile(path).name}"
    return launch(IMPORT, title, collection, by=by, file=reference(path), options=options.model_dump())


@journals_in_memory()
def read_and_add(work: Work) -> None:
    """The whole file is read before anything is stored, and then stored in one transaction."""
    collection, options = work.collection, LexiconOptions(**work.job.params["options"])
    reader = open_lexicon(located(work.job.params["file"]), options, collection.files_in)
    known = set(collection.terms.values_list("key", flat=True)) if options.only_known else None
    packed, skipped = [], 0
    for entry in reader.entries():
        if entry and (known is None or term_key(entry.term) in known):
            packed.append(msgspec.msgpack.encode(entry))  # which takes a tenth of the memory
        else:
            skipped += 1
        if len(packed) > MAX_ENTRIES:
            raise reader.file.error(
                f"it has over the limit of {MAX_ENTRIES:,} entries. Filter it, or take known terms only."
            )
        work.report(reader.file.share)
    with work.commit():
        name = options.source or reader.source or reader.file.name
        source = source_named(collection, name, options.licence or reader.licence, options.is_synthetic)
        given_by = import_into(source, Import.Kind.LEXICON, reader.file.name, file_key(reader.file))
        entries = map(msgspec.msgpack.Decoder(Entry).decode, packed)
        work.record(
            **add_entries(collection, entries, given_by, by=work.job.created_by, stated=options),
            rejected=reader.rejections.count,
            skipped=skipped,
            problems=reader.rejections.problems,
            **reader.account(),
        )


def discard_file(job: Job) -> None:
    if job.status == JobStatus.DONE:
        discard_upload(located(job.params["file"]))


IMPORT = JobKind(
    "lexicon.import",
    [Step("Reading", read_and_add)],
    result_url=page("lexicon:index"),
    on_end=discard_file,
)
JOBS = [IMPORT]
