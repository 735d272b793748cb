"""A release's items, written side by side in the three formats and as the tasks' samples."""

from collections import Counter
from contextlib import ExitStack
from operator import methodcaller

import pyarrow as pa
import pyarrow.parquet

from annotation.models.releases import Release
from annotation.releases.answers import questions_of
from annotation.releases.export.descriptions import DATA, NEGATIVES
from annotation.releases.export.encoding import EncodedSplit, Encoder
from annotation.releases.export.files import ExportFiles
from annotation.releases.export.harnesses import samples_for
from annotation.releases.export.records import (
    TAG_FIELDS,
    fields_of,
    record_maker,
    row_batches,
    vote_fields_of,
)
from annotation.releases.statistics import negative_count
from annotation.rules.splits import SIDES
from slangq.accounts.roles import Visitor
from slangq.cores import Cores
from slangq.tables import csv_chunks
from slangq.tiers import Tier

# Fewer items than this are written before another process would have started.
ITEMS_PER_CORE = 15_000
MOST_CORES = 4  # more would only wait for the one that reads and writes
TYPES = {
    "spans": pa.list_(pa.list_(pa.int32())),
    "sense": pa.int32(),
    "synthetic": pa.bool_(),
} | dict.fromkeys(["alternatives", *TAG_FIELDS.values()], pa.list_(pa.string()))


def schema_of(release: Release) -> pa.Schema:
    types = TYPES | {"votes": pa.list_(pa.struct(dict.fromkeys(vote_fields_of(release), pa.string())))}
    for each in questions_of(release):
        types[each.counts_field] = pa.struct(dict.fromkeys(each.question.answers, pa.int32()))
    return pa.schema([(name, types.get(name, pa.string())) for name in fields_of(release)])


class SplitWriter:
    def __init__(self, files: ExportFiles, stem: str, schema: pa.Schema, closing: ExitStack) -> None:
        self.jsonl, self.csv = files[f"{stem}.jsonl"], files[f"{stem}.csv"]
        self.parquet = closing.enter_context(pyarrow.parquet.ParquetWriter(files[f"{stem}.parquet"], schema))
        self.csv.writelines(csv_chunks(schema.names, []))

    def write(self, encoded: EncodedSplit) -> None:
        self.jsonl.writelines(encoded.jsonl)
        self.csv.writelines(encoded.csv)
        self.parquet.write_table(encoded.table)


class ExportCores(Cores[Encoder]):
    tasks_per_process = 2  # each is long, and this process would end up waiting for the last few
    max_results_waiting = 8  # each is some 10 MB


def write_items(user: Visitor, release: Release, tier: str, files: ExportFiles) -> list[dict[str, int]]:
    """The size of each split, of the data and of the negatives. An empty one gets no files: loaders fail."""
    samples = samples_for(release, has_negatives=tier == Tier.PUBLIC and negative_count(release) > 0)
    encoder = Encoder(record_maker(release), schema_of(release), samples)

    def write_folder(folder: str, cores: ExportCores) -> dict[str, int]:
        counts, writers = Counter[str](), dict[str, SplitWriter]()
        batches = row_batches(user, release, tier, negatives=folder == NEGATIVES)
        with ExitStack() as closing:
            for batch in cores.results(methodcaller("encode", rows) for rows in batches):
                for split, encoded in batch.splits.items():
                    if split not in writers:
                        writers[split] = SplitWriter(files, f"{folder}/{split}", encoder.schema, closing)
                    writers[split].write(encoded)
                    counts[split] += len(encoded.table)
                for name, lines in batch.tasks.items():
                    files[f"tasks/{name}.jsonl"].writelines(lines)
        return {split: counts[split] for split in SIDES if counts[split]}

    worth_using = 1 + release.items.filter(tier=tier).count() // ITEMS_PER_CORE
    with ExportCores(encoder, min(worth_using, MOST_CORES)) as cores:
        return [write_folder(folder, cores) for folder in (DATA, NEGATIVES)]
