"""CSV and spreadsheets: rows of cells, with a header somewhere near the top."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from slangq.errors import InputError
from slangq.tables.files import UserFile
from slangq.tables.rows import Column, Rejections, as_text, locate
from slangq.tables.writing import FORMULA

LONGEST_FIELD = 4_000_000
LARGEST_WORKBOOK = 500_000_000
HEADER_WITHIN = 30
SEPARATORS = ",\t;|"
NO_SEPARATOR = "\x1f"  # a table of one column may hold commas that nobody quoted
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
GUARDED_FORMULA = re.compile(f"'{FORMULA.pattern}")

csv.field_size_limit(LONGEST_FIELD)

Cells = Iterator[tuple[int, list[Any]]]


@dataclass
class Grid:
    """One way to read the file: with this separator, or from this sheet."""

    read: Callable[[Rejections], Cells]
    unit: str
    header_line: int
    header: list[str]
    merit: tuple[int, ...]
    is_one_column: bool

    def records(self, rejections: Rejections) -> Iterator[tuple[int, dict[str, Any]]]:
        header, width = self.header, len(self.header)
        for line, cells in self.read(rejections):
            if line <= self.header_line or cells == header:
                continue
            if len(cells) > width and any(map(as_text, cells[width:])):
                reason = "it has more fields than the header. Put quotes around text that holds a separator."
                rejections.add(f"{self.unit} {line:,}", reason)
            else:
                yield line, dict(zip(header, cells, strict=False))


def best_grid(file: UserFile, columns: Sequence[Column]) -> Grid:
    """The reading in which most of `columns` are found."""
    if file.first_bytes.startswith(WORKBOOK_STARTS):
        grids = [grid(read, "row", read(Rejections()), columns) for read in sheets(file)]
    else:
        head = file.head.split("\n")
        grids = [
            grid(
                partial(read_delimited, file, each),
                "line",
                delimited(file, head, each, Rejections()),
                columns,
            )
            for each in SEPARATORS
        ]
    best = max(grids, key=lambda each: each.merit)
    if best.unit == "line" and best.is_one_column:
        cells = delimited(file, head, NO_SEPARATOR, Rejections())
        return grid(partial(read_delimited, file, NO_SEPARATOR), "line", cells, columns)
    return best


def grid(read: Callable[[Rejections], Cells], unit: str, cells: Cells, columns: Sequence[Column]) -> Grid:
    top: list[tuple[int, list[str]]] = []
    with suppress(InputError):  # the wrong separator trips over quotes; the right one will say so later
        top.extend((line, [as_text(cell) for cell in row]) for line, row in islice(cells, HEADER_WITHIN))
    widths = Counter(len(row) for _, row in top)
    usual = max(widths, key=lambda width: (widths[width], -width), default=0)
    filled = [sum(map(bool, row)) for _, row in top]

    def merit(index: int) -> tuple[int, ...]:
        row = top[index][1]
        found = len(locate(columns, row))
        # A title may be padded to the table's width, but it fills few of its cells.
        is_full = len(row) >= usual and 2 * filled[index] > max(filled)
        return found, is_full, -index

    if not top:
        return Grid(read, unit, 0, [], (-1,), is_one_column=False)
    index = max(range(len(top)), key=merit)
    line, names = top[index]
    found = merit(index)[0]
    is_one_column = len(names) == 1 or (usual == 1 and not found)
    return Grid(read, unit, line, distinct(names), (found, min(usual, len(names))), is_one_column)


def distinct(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    header = []
    for number, name in enumerate(names, 1):
        seen[name] += 1
        header.append(name if name and seen[name] == 1 else f"{name} (column {number})".strip())
    return header


def read_delimited(file: UserFile, separator: str, rejections: Rejections) -> Cells:
    return delimited(file, file.lines(), separator, rejections)


def delimited(file: UserFile, lines: Iterable[str], separator: str, rejections: Rejections) -> Cells:
    latest = ""

    def remembered() -> Iterator[str]:
        nonlocal latest
        for latest in lines:
            yield latest + "\n"

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            if "limit" in str(error):
                raise file.error(
                    f"a field is over the limit of {LONGEST_FIELD:,} characters.", line
                ) from None
            if reader.line_num > line or "end of data" in str(error):
                raise file.error("a quotation mark opens a field and is not closed.", line) from None
            if separator not in ("\t", NO_SEPARATOR):
                rejections.add(f"line {line:,}", "a quotation mark inside a quoted field must be doubled.")
                continue
            cells = latest.split(separator)  # such files are seldom quoted, so the marks are part of the text
        if cells is None:
            return
        joined = "".join(cells).strip()
        if joined and not joined.startswith("```"):
            yield line, unguarded(cells) if "'" in joined else cells


def unguarded(cells: list[str]) -> list[str]:
    return [cell[1:] if GUARDED_FORMULA.match(cell) else cell for cell in cells]


def sheets(file: UserFile) -> list[Callable[[Rejections], Cells]]:
    try:
        if zipfile.is_zipfile(file.path):
            with zipfile.ZipFile(file.path) as archive:
                if sum(member.file_size for member in archive.infolist()) > LARGEST_WORKBOOK:
                    raise file.error(
                        f"it unpacks to over the limit of {LARGEST_WORKBOOK:,} bytes. Save it as CSV."
                    )
        with file.path.open("rb") as stored:
            book = CalamineWorkbook.from_filelike(stored)
        shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        return [
            partial(read_sheet, file, book.get_sheet_by_name(name, load_merged_cells=True))
            for name in shown or book.sheet_names
        ]
    except (CalamineError, zipfile.BadZipFile):
        raise file.error(
            "it is damaged, locked or an archive, not a workbook that can be read. Save it as XLSX or CSV."
        ) from None


def read_sheet(file: UserFile, sheet: Any, rejections: Rejections) -> Cells:
    rows = sheet.to_python(skip_empty_area=False)
    # A term is often merged down the rows of its senses.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for cells in rows[top + 1 : bottom + 1]:
            cells[left : left + 1] = rows[top][left : left + 1]
    for number, cells in enumerate(rows, 1):
        file.share = number / len(rows)
        if any(map(as_text, cells)):
            yield number, cells
