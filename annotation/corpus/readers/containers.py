"""What holds records: JSON Lines, one JSON value, a table, or Parquet and Arrow."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, Protocol

import ijson

from annotation.corpus.readers.base import BATCH, Batch, Block, in_batches
from annotation.corpus.readers.paths import DEEPEST_PATH, Record, paths_in
from slangq.tables import Rejections, TableFile
from slangq.tables.files import BLOCK, LONGEST_LINE, UserFile
from slangq.tables.reading import RECORDS_SAMPLED
from slangq.tables.records import Document, json_lines

PARQUET, ARROW_STREAM = b"PAR1\x15", b"\xff\xff\xff\xff"
COLUMNAR_STARTS = (PARQUET, ARROW_STREAM, b"ARROW1\0")
# X's archive holds each list as a script: window.YTD.tweets.part0 = [...]
X_SCRIPT = re.compile(r"\s*window\.YTD\.(\w+)\.part\d+\s*=")
MAX_HELD = 20_000


class Parser(Protocol):
    """It can be pickled."""

    def parse(self, records: list[Record]) -> Batch: ...

    def parse_lines(self, lines: str, first: int) -> Batch: ...


class Container:
    """`keys` are the outermost fields that will be read. The others may be passed over."""

    paths: list[str]  # of the fields in the first records

    def __init__(self, file: UserFile) -> None:
        self.file = file
        self._rejections = Rejections()

    @property
    def rejections(self) -> Rejections:
        return self._rejections

    def records(self, keys: set[str]) -> Iterator[Record]:
        raise NotImplementedError

    def blocks(self, parser: Parser, keys: set[str]) -> Iterator[Block]:
        return (partial(parser.parse, batch) for batch in in_batches(self.records(keys), text_size))


def text_size(record: Record) -> int:
    return sum([len(value) for value in record.values() if type(value) is str])


def paths_of(records: Iterator[Record]) -> list[str]:
    return list({path: None for record in islice(records, RECORDS_SAMPLED) for path in paths_in(record)})


class JsonLines(Container):
    def __init__(self, file: UserFile) -> None:
        super().__init__(file)
        self.paths = paths_of(record for _, record in json_lines(file.lines(), Rejections()))

    def records(self, keys: set[str]) -> Iterator[Record]:
        return (record for _, record in json_lines(self.file.lines(), self.rejections))

    def blocks(self, parser: Parser, keys: set[str]) -> Iterator[Block]:
        rest, piece = "", ""
        for piece in self.file.pieces():
            end, line = piece.rfind("\n") + 1, self.file.line
            if len(rest) + (piece.find("\n") if end else len(piece)) > LONGEST_LINE:
                raise self.file.error(f"the line is over the limit of {LONGEST_LINE:,} characters.", line)
            if end:
                yield partial(parser.parse_lines, rest + piece[:end], line)
                rest = ""
            rest += piece[end:]
        yield partial(parser.parse_lines, rest, self.file.line + piece.count("\n"))


class NotedRejections(Rejections):
    """For a block, whose rejections are added to the file's in the order of the blocks."""

    def __init__(self) -> None:
        super().__init__()
        self.noted: list[tuple[str, str]] = []

    def add(self, place: str, reason: str, column: str = "") -> None:
        self.noted.append((place, reason))


def records_on(lines: str, first: int, rejections: Rejections) -> Iterator[tuple[int, Record]]:
    # Some of Pushshift's files have runs of NUL between lines.
    return json_lines((line.lstrip("\0") for line in lines.split("\n")), rejections, first)


class JsonValue(Container):
    """A list of records, or an object around them, as an API gives it."""

    def __init__(self, file: UserFile) -> None:
        super().__init__(file)
        script = X_SCRIPT.match(file.head)
        self.start = script.end() if script else 0
        self.paths = list(dict.fromkeys(outline(file.head[self.start :])))

    def records(self, keys: set[str]) -> Iterator[Record]:
        return Envelopes(self.file, self.start, keys).objects()


def outline(head: str) -> Iterator[str]:
    """The path of each plain value, up to where the text is cut off."""
    keys: list[str] = []
    with suppress(ijson.JSONError, UnicodeError):
        for event, value in ijson.basic_parse(head.encode(), multiple_values=True):
            if event == "start_map":
                keys.append("")
            elif event == "map_key":
                keys[-1] = value
            elif event == "end_map":
                keys.pop()
            elif event in ("string", "number", "boolean", "null") and 0 < len(keys) <= DEEPEST_PATH:
                yield ".".join(keys)


class Envelopes(Document):
    """An object's lists under `keys` are streamed: it is given once for each element, with only that one."""

    def __init__(self, file: UserFile, start: int, keys: set[str]) -> None:
        super().__init__(file, [])
        self.keys = keys
        pieces = self._pieces
        self._pieces = (piece[0 if number else start :] for number, piece in enumerate(pieces))

    def objects(self) -> Iterator[Record]:
        try:
            for event, _ in self._events:
                values = self._items() if event == "start_array" else self._envelopes(event)
                for value in values:
                    self.count, self._unyielded = self.count + 1, 0
                    yield value if type(value) is dict else {}
        except ijson.JSONError, UnicodeDecodeError:
            raise self.file.error(f"the JSON is broken or cut short after record {self.count:,}.") from None

    def _envelopes(self, opener: str) -> Iterator[Record]:
        # Elements are held back for the fields that follow their list, one of which may say it is private.
        outer, held, is_streamed = dict[str, Any](), list[Record](), False
        for event, key in self._events if opener == "start_map" else []:
            if event == "end_map":
                break
            event, value = next(self._events)
            if key not in self.keys or event != "start_array":
                outer[key] = self._value(event, value)
                continue
            is_streamed = True
            for each in self._items():
                held.append({key: each})
                self._unyielded = 0
                if len(held) == MAX_HELD:
                    yield from (outer | element for element in held)
                    held = []
        yield from (outer | element for element in held) if is_streamed else [outer]


class Table(Container):
    def __init__(self, table: TableFile, is_nested: bool) -> None:
        super().__init__(table.file)
        self.table = table
        self.paths = paths_of(self.records(set())) if is_nested else table.header

    @property
    def rejections(self) -> Rejections:
        return self.table.rejections

    def records(self, keys: set[str]) -> Iterator[Record]:
        return (row.cells if type(row.cells) is dict else dict(row.cells) for row in self.table)


class Columnar(Container):
    """Parquet, and the Arrow files that Hugging Face's `save_to_disk` writes."""

    def __init__(self, file: UserFile) -> None:
        super().__init__(file)
        self.is_parquet = file.first_bytes.startswith(PARQUET)
        with self.opened() as reader:
            schema = reader.schema_arrow if self.is_parquet else reader.schema
        self.names: list[str] = schema.names
        self.paths = [path for field in schema for path in field_paths(field.name, field.type)]

    @contextmanager
    def opened(self) -> Iterator[Any]:
        import pyarrow
        from pyarrow import ipc, parquet

        is_stream = self.file.first_bytes.startswith(ARROW_STREAM)
        opener = parquet.ParquetFile if self.is_parquet else ipc.open_stream if is_stream else ipc.open_file
        try:
            with pyarrow.OSFile(str(self.file.path)) as self.stored:
                yield opener(self.stored)
        except (pyarrow.ArrowException, OSError) as error:
            if getattr(error, "errno", None):
                raise
            raise self.file.error(
                "it is damaged, cut short or packed. Fetch it again, or unpack it."
            ) from None

    def batches(self, keys: set[str]) -> Iterator[Any]:
        names = [name for name in self.names if name in keys or name.partition(".")[0] in keys]
        with self.opened() as reader:
            if self.is_parquet:
                done, rows = 0, reader.metadata.num_rows
                size = min(max(BLOCK * rows // (2 * self.file.size), 1), BATCH)
                for batch in reader.iter_batches(size, columns=names, use_threads=False):
                    done += len(batch)
                    self.file.share = done / rows
                    yield batch
                return
            is_file = hasattr(reader, "get_batch")
            for batch in map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader:
                self.file.share = self.stored.tell() / self.file.size
                yield batch.select(names)

    def records(self, keys: set[str]) -> Iterator[Record]:
        return (record for batch in self.batches(keys) for record in as_records(batch))

    def blocks(self, parser: Parser, keys: set[str]) -> Iterator[Block]:
        return (partial(parse_columns, parser, batch) for batch in self.batches(keys))


def field_paths(path: str, kind: Any) -> Iterator[str]:
    from pyarrow import types

    if types.is_struct(kind):
        for field in kind:
            yield from field_paths(f"{path}.{field.name}", field.type)
    elif types.is_list(kind) or types.is_large_list(kind):
        yield from field_paths(path, kind.value_type)
    else:
        yield path


def as_records(batch: Any) -> list[Record]:
    import pyarrow

    # Python's own times cannot hold nanoseconds.
    fields = [
        each.with_type(pyarrow.timestamp("ms")) if pyarrow.types.is_timestamp(each.type) else each
        for each in batch.schema
    ]
    return batch.cast(pyarrow.schema(fields), safe=False).to_pylist()


def parse_columns(parser: Parser, batch: Any) -> Batch:
    return parser.parse(as_records(batch))
