"""What mining would make of the start of a file, before anything is stored."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from annotation.corpus.mining import Miner
from annotation.corpus.options import MiningOptions
from annotation.corpus.readers import CorpusReader, open_corpus
from annotation.corpus.readers.folders import is_archive, unpack
from annotation.corpus.scripts import check_language
from annotation.lexicon.preview import ROWS_SHOWN, FilePreview
from annotation.lexicon.spellings import matcher_for
from annotation.rules.matching import Matcher
from slangq.accounts.models import Collection, User
from slangq.errors import InputError

BLOCKS_READ, MEMBERS_TRIED = 3, 5


def first_readable(paths: Sequence[Path], options: MiningOptions, matcher: Matcher[str]) -> Path:
    """Mining passes over the others. If none can be read, the first one's fault is the one to show."""
    for path in paths:
        with suppress(InputError):
            open_corpus(path, options, matcher).blocks()
            return path
    return paths[0]


def preview_corpus(
    collection: Collection, paths: Sequence[Path], options: MiningOptions, *, by: User
) -> FilePreview:
    """The format, the guessed columns and the first usages of the first readable file. Nothing is stored."""
    miner = Miner(matcher_for(collection), options.model_copy(update={"cap": None}))
    with TemporaryDirectory() as scratch:
        archive = paths[0].stem if is_archive(paths[0]) else ""
        files = unpack(paths[0], Path(scratch), MEMBERS_TRIED)[0] if archive else paths
        reader = open_corpus(first_readable(files, options, miner.matcher), options, miner.matcher)
        source = reader.source or archive or reader.file.name
        preview = FilePreview(reader.format, source, reader.takes, reader.headings, reader.found)
        try:
            add_rows(preview, reader, miner)
        except InputError as error:
            preview.error = str(error)
    preview.problems = [*reader.rejections.problems, *preview.problems]
    preview.account = reader.account()
    return preview


def add_rows(preview: FilePreview, reader: CorpusReader, miner: Miner) -> None:
    batches = [block() for block in islice(reader.blocks(), BLOCKS_READ)]
    if batches:
        preview.problems += check_language(reader.file, batches[0], miner.matcher.language)
    finds = (find for batch in batches for find in miner.mine(batch)[0])
    preview.rows = [
        {
            "term": term,
            "sentence": find.text,
            "spans": spans,
            "date": find.month or None,
            "community": find.community,
        }
        for find in islice(finds, ROWS_SHOWN)
        for term, spans in find.spans.items()
    ]
    for place, reason in (each for batch in batches for each in batch.rejected):
        reader.rejections.add(place, reason)
    preview.problems += sorted(
        {f"{reader.file.name}: {fault}" for batch in batches for fault in batch.date_faults}
    )
