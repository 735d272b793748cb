"""Tables as a stream of bytes, for a file's `writelines` or a `StreamingHttpResponse`."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from typing import Any

import orjson

ROWS_PER_CHUNK = 1000
# A spreadsheet would run such a cell, so it gets an apostrophe in front, which the reader takes off again.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
SPLITS_A_LIST = re.compile(r'[|;,\n]|^\["')


def csv_chunks(header: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """UTF-8, with the byte-order mark without which Excel would misread it."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(as_cell, header))
    yield buffer.getvalue().encode("utf-8-sig")
    for chunk in batched(rows, ROWS_PER_CHUNK, strict=False):
        buffer.seek(0)
        buffer.truncate()
        columns = [as_cells([row.get(name) for row in chunk]) for name in header]
        writer.writerows(zip(*columns, strict=True))
        yield buffer.getvalue().encode()


def jsonl_chunks(rows: Iterable[Any]) -> Iterator[bytes]:
    for chunk in batched(rows, ROWS_PER_CHUNK, strict=False):
        # orjson gives each line a buffer of several kilobytes, so collecting them first is six times slower.
        buffer = io.BytesIO()
        buffer.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in chunk)
        yield buffer.getvalue()


def as_cells(column: list[Any]) -> Iterable[Any]:
    if set(map(type, column)) == {str} and not any(map(FORMULA.match, set(column))):
        return column
    # Rows often share one list, such as their sense's categories, which is then spelt out once.
    identities = list(map(id, column))
    cells = {key: as_cell(value) for key, value in dict(zip(identities, column, strict=True)).items()}
    return map(cells.__getitem__, identities)


def as_cell(value: Any) -> Any:
    if isinstance(value, (list, tuple)) and all(map(is_plain_item, value)):
        value = "|".join(value)
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) else value
    return orjson.dumps(value).decode() if isinstance(value, (list, tuple, dict, bool)) else value


def is_plain_item(item: Any) -> bool:
    return isinstance(item, str) and not SPLITS_A_LIST.search(item)
