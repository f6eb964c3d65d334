"""The one reader of tables, in CSV or a workbook, as people save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ..networks.errors import InputError, LimitError
from .files import MAX_FILE_BYTES, read_bytes, read_text
from .numbers import decimal_marks, read_number

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
"""Rows that may stand above the header."""
MAX_CELLS = 50_000_000


class Row(NamedTuple):
    number: int
    """As the user's editor or spreadsheet counts."""
    cells: list[str]
    """Trimmed. A row of a CSV file may be shorter than the header."""


@dataclass(frozen=True)
class Table:
    header: Row
    rows: list[Row]
    """Those below the header that are not empty."""
    separator: str | None
    """None in a workbook."""

    @staticmethod
    def place(row: Row, column: int) -> str:
        letters, rest = "", column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"row {row.number}, cell {letters}{row.number}"

    def number(self, row: Row, column: int) -> float:
        try:
            return read_number(row.cells[column], lambda: self._decimal_mark(row.cells[column]))
        except InputError as error:
            heading = self.header.cells[column]
            raise InputError(f"{self.place(row, column)} ({heading}): {error}") from None

    def _decimal_mark(self, cell: str) -> str | None:
        if self.separator is None and "." in cell:  # a workbook's own numbers arrive with points
            return "."
        if len(self._marks) == 1:
            return next(iter(self._marks))
        return "." if not self._marks and "." in cell and self.separator != ";" else None

    @cached_property
    def _marks(self) -> set[str]:
        marks = decimal_marks(chain.from_iterable(row.cells for row in self.rows))
        return marks - {"."} if self.separator is None else marks


def heading_key(heading: str) -> str:
    """A heading without its case, spacing or unit: "Test cost (EUR)" is "test_cost"."""
    return "_".join(re.split(r"[\s_-]+", re.sub(r"\s*[(\[].*[)\]]$", "", heading).casefold()))


def read_table(path: Path, is_header: Callable[[list[str]], bool], example: str) -> Table:
    """The table under the first row whose heading keys `is_header` accepts.

    `example` shows a right header if there is none. Errors leave the path to the caller.
    """
    in_workbook = path.suffix.casefold() in WORKBOOK_SUFFIXES
    found: list[tuple[str | None, str, Row, Iterator[Row]]] = []
    for separator, sheet, lines in _sheets(path) if in_workbook else _readings(path):
        rows = _filled_rows(lines)
        for row in islice(rows, HEADER_WITHIN):
            keys = [heading_key(cell) for cell in row.cells]
            if sum(map(bool, keys)) > 1 and is_header(keys):
                found.append((separator, sheet, row, rows))
                break
    if not found:
        raise InputError(f"no header row was found; start the table with one like {example}")
    if in_workbook and len(found) > 1:
        sheets = " and ".join(repr(sheet) for _, sheet, _, _ in found)
        raise InputError(f"the sheets {sheets} each hold such a table; keep one")

    separator, _, header, rest = max(found, key=lambda reading: len(reading[2].cells))
    table = Table(header, list(rest), separator)
    for row in table.rows:
        if any(row.cells[len(header.cells) :]):
            mend = "; put a decimal comma in quotes" if separator == "," else ""
            raise InputError(
                f"{table.place(row, len(header.cells))}: the row of {row.cells[0]!r} has "
                f"{len(row.cells)} cells and the header {len(header.cells)}{mend}"
            )
    return table


def _filled_rows(lines: Iterable[Sequence[str]]) -> Iterator[Row]:
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            if any(cells := [cell.strip() for cell in line]):
                yield Row(number, cells)
    except csv.Error as error:
        raise InputError(f"row {number + 1}: {error}; look for an unclosed quote") from None


def _readings(path: Path) -> Iterator[tuple[str | None, str, Iterable[Sequence[str]]]]:
    text = read_text(path)
    for separator in SEPARATORS:
        # The top of the file holds the header, so a separator that is absent there is not it.
        if separator in text[:100_000]:
            lines = io.StringIO(text, newline=None)
            yield separator, "", csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _sheets(path: Path) -> Iterator[tuple[str | None, str, Iterable[Sequence[str]]]]:
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook

    data = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(data):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(data).infolist())
            if unpacked > 10 * MAX_FILE_BYTES:
                raise LimitError("it unpacks to over the limit of 1 GB; save the table as CSV")
        data.seek(0)
        workbook = CalamineWorkbook.from_filelike(data)
        names = workbook.sheet_names
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"it is not a workbook ({error}); save it again as .xlsx") from None
    for sheet in sheets:
        if sheet.total_height * sheet.total_width > MAX_CELLS:
            raise LimitError(f"the sheet {sheet.name!r} is over the limit of {MAX_CELLS:,} cells")
        lines = sheet.to_python(skip_empty_area=False)
        yield None, sheet.name, ([_as_text(cell) for cell in line] for line in lines)


def _as_text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
