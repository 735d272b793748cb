"""From files to spooled sentences and counts. Nothing here touches the database, so any process can do it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from annotation.corpus.cores import Cores, Task
from annotation.corpus.mining import Miner
from annotation.corpus.readers import open_corpus
from annotation.corpus.readers.base import Batch, Block
from annotation.corpus.scripts import check_language
from annotation.corpus.summaries import Counts, FileSummary, Tally
from slangq.errors import InputError
from slangq.tables.files import BLOCK


class GivenFile(NamedTuple):
    path: Path
    number: int  # which stands for its import in the spool
    folder: str  # or archive, if it came in one
    is_alone: bool


class MinedBlock(NamedTuple):
    finds: bytes  # a line of the spool
    counts: Counts
    rejected: list[tuple[str, str]]


Write = Callable[[bytes, float], None]  # takes lines of the spool, and the share of the reading that is done


def read_files(files: Sequence[GivenFile], cores: Cores, write: Write) -> list[FileSummary]:
    """A core takes a whole small file, or one block of a large file."""
    summaries: list[FileSummary] = []

    def write_part(finds: bytes, share: float) -> None:
        write(finds, (len(summaries) + share) / len(files))

    for is_small, run in groupby(files, lambda each: each.path.stat().st_size < BLOCK // 4):
        if is_small:
            for summary, finds in cores.results(partial(read_small_file, each) for each in run):
                write_part(finds, 1)
                summaries.append(summary)
        else:
            for each in run:
                summaries.append(read_file(each, cores.miner, cores.results, write_part))
    return summaries


def read_small_file(given: GivenFile, miner: Miner) -> tuple[FileSummary, bytes]:
    lines: list[bytes] = []
    summary = read_file(
        given, miner, lambda tasks: (task(miner) for task in tasks), lambda finds, _: lines.append(finds)
    )
    return summary, b"".join(lines)


def read_file(
    given: GivenFile,
    miner: Miner,
    results: Callable[[Iterable[Task[MinedBlock]]], Iterator[MinedBlock]],
    write: Write,
) -> FileSummary:
    options = miner.options
    try:
        reader = open_corpus(given.path, options, miner.matcher)
        blocks = reader.blocks()
    except InputError as error:
        return passed_over(error, given.is_alone)
    first = next(blocks, Batch)()
    try:
        notes = check_language(reader.file, first, miner.matcher.language)
    except InputError as error:
        return passed_over(error, given.is_alone)
    file = reader.file
    summary = FileSummary(
        source=options.source or reader.source or given.folder or file.name,
        name=file.name,
        tallies={} if options.subreddits else {"": Tally()},
    )
    others = results(partial(mine_block, block, given.number) for block in blocks)
    for mined in chain([mine_block(lambda: first, given.number, miner)], others):
        summary.add(mined.counts)
        for place, reason in mined.rejected:
            reader.rejections.add(place, reason)
        write(mined.finds, file.share)
    summary.rejected, summary.ignored = reader.rejections.count, reader.account()
    summary.problems = [*notes, *(f"{file.name}, {problem}" for problem in reader.rejections.problems)]
    summary.problems += [
        f"{file.name}: {fault} Documents with one: {count:,}." for fault, count in summary.date_faults.items()
    ]
    return summary


def passed_over(error: InputError, is_alone: bool) -> FileSummary:
    """Among a thousand subtitles there is always a picture or an empty file."""
    if is_alone:
        raise error
    return FileSummary(rejected=1, problems=[str(error)])


def mine_block(block: Block, file: int, miner: Miner) -> MinedBlock:
    batch = block()
    return MinedBlock(*miner.spool(batch, file), batch.rejected)
