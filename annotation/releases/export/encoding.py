"""A batch of items in every format. It is most of an export's work, and other processes share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from annotation.releases.export.items import ItemRow, Record, RecordMaker
from annotation.releases.export.samples import Samples
from slangq.tables import csv_chunks, jsonl_chunks


class EncodedSplit(NamedTuple):
    jsonl: list[bytes]
    csv: list[bytes]  # without the header
    table: pa.Table


class EncodedBatch(NamedTuple):
    splits: dict[str, EncodedSplit]
    tasks: dict[str, list[bytes]]  # JSON Lines, for each that has a sample


@dataclass(frozen=True)
class Encoder:
    maker: RecordMaker
    schema: pa.Schema
    samples: Samples

    def encode(self, rows: Sequence[ItemRow]) -> EncodedBatch:
        records = self.maker.records(rows)
        splits = {
            split: self.encode_split([record for record in records if record["split"] == split])
            for split in {record["split"] for record in records}
        }
        tasks = {name: list(jsonl_chunks(samples)) for name, samples in self.samples.of(records).items()}
        return EncodedBatch(splits, {name: lines for name, lines in tasks.items() if lines})

    def encode_split(self, records: list[Record]) -> EncodedSplit:
        return EncodedSplit(
            list(jsonl_chunks(records)),
            list(islice(csv_chunks(self.schema.names, records), 1, None)),
            pa.Table.from_struct_array(pa.array(records, pa.struct(self.schema))),
        )
