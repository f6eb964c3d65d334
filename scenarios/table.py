"""The one reader of tables, in CSV or a workbook, as people save them."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ..networks.errors import InputError
from .files import read_text
from .lengths import km_in
from .measures import Measures
from .numbers import decimal_marks, read_number
from .unit_names import is_unit
from .workbooks.markup import NO_VALUE
from .workbooks.number_formats import ODD_FORMAT
from .workbooks.sheets import WORKBOOK_SUFFIXES, as_text, read_sheets, without_sheet

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
SEPARATORS = ",;\t|"
BLANKS = "", "-", "–", "—", "n/a", "none"
"""The cells that give no figure, in lower case."""
_ERROR_CELL = re.compile(r"#(N/A|[A-Z]+(/0)?[!?])|Err:\d+")
_UNREADABLE = {
    NO_VALUE: "the cell holds a formula with no stored value; open the workbook in a spreadsheet "
    "program, recalculate it and save it as .xlsx",
    ODD_FORMAT: "the cell's number format shows another number than the one stored; give it a "
    "plain format, and put any unit in the heading",
}
_PADDING = " \0\u200b\ufeff"
"""Fixed-width exports pad with NUL, and text pasted from the web with spaces of no width."""
HEADER_WITHIN = 50
"""Rows that may stand above the header."""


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
    above: tuple[Row, ...] = field(default=(), kw_only=True)
    """The rows above the header that are not empty."""

    @cached_property
    def units_above(self) -> Row | None:
        """The row just above the header, if it holds units and nothing else."""
        if not self.above:
            return None
        row = self.above[-1]
        first, *rest = (cell.strip("()[]-–—: ") for cell in row.cells)
        cells = [cell for cell in rest if cell]
        # Capitals such as A and D letter the columns, and are no years or days.
        are_units = all(
            (is_unit(cell) or km_in(cell)) and not re.fullmatch("[A-Z]", cell) for cell in cells
        )
        return row if cells and are_units and first.casefold() in ("", "unit", "units") else None

    def place_of_row(self, row: Row) -> str:
        return f"row {row.number}"

    def place(self, row: Row, column: int) -> str:
        letters, rest = "", column + 1
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"row {row.number}, cell {letters}{row.number}"

    def text(self, row: Row, column: int) -> str:
        """The cell, unless it holds an error, a formula with no value or a misleading format."""
        cell = row.cells[column]
        if not cell.startswith(("#", "Err:")):
            return cell
        if cell in _UNREADABLE:
            raise self.fault(row, column, _UNREADABLE[cell])
        if _ERROR_CELL.fullmatch(cell):
            raise self.fault(row, column, f"the cell holds the error {cell}; mend its formula")
        return cell

    def check_cells(self, rows: Iterable[Row], columns: Collection[int]) -> None:
        """Refuse the first cell of `rows` and `columns` that `text` would refuse."""
        in_order = sorted(columns)
        for row in rows:
            for column in in_order:
                if column < len(row.cells):
                    self.text(row, column)

    def number(self, row: Row, column: int) -> float:
        cell = self.text(row, column)
        try:
            return self.read_number(cell)
        except InputError as error:
            raise self.fault(row, column, error) from None

    def figure(self, row: Row, column: int, key: str, unit: str, measures: Measures) -> float:
        """The cell as a value of the scenario key `key`. A bare number is in `unit`."""
        if self.text(row, column).startswith("#"):  # as a spreadsheet writes its errors
            raise self.fault(row, column, f"{row.cells[column]!r} is not a number; mend it")
        try:
            return measures.figure(key, row.cells[column], unit, self.read_number)
        except InputError as error:
            raise self.fault(row, column, error) from None

    def fault(self, row: Row, column: int, cause: object) -> InputError:
        return InputError(f"{self.place(row, column)} ({self.header.cells[column]}): {cause}")

    def gives_units(self, row: Row, name_column: int, figures: Iterable[int]) -> bool:
        """Whether `row`, just under the header, holds the units of the columns `figures`."""
        name = row.cells[name_column]
        cells = [cell for column in figures if (cell := row.cells[column])]
        is_bare = heading_key(name.strip("()[]-–")) in ("", "unit", "units")
        is_bare = is_bare or name == self.header.cells[name_column]
        units = [cell for cell in cells if cell != "1" and not _is_amount(cell)]
        return is_bare and bool(units) and all(cell in units or cell == "1" for cell in cells)

    def unit(self, column: int, key: str, above: str, below: str, measures: Measures) -> str:
        """The unit of a column, from its heading, the row under it or a row of units over it."""
        below = "" if below == self.header.cells[column] else below.strip("()[]-–— ")
        over = self.units_above.cells if self.units_above else []
        over = over[column].strip("()[]-–—: ") if 0 < column < len(over) else ""
        try:
            unit = measures.one_unit(key, above, below, "the row of units")
            return measures.one_unit(key, unit, over, "the row above it")
        except InputError as error:
            raise self.fault(self.header, column, error) from None

    def read_number(self, cell: str) -> float:
        return read_number(cell, lambda: self._decimal_mark(cell))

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


def _is_amount(cell: str) -> bool:
    """Whether `cell` is a figure such as "5 min", and not a unit such as "1/h" or "1000 h"."""
    if re.fullmatch(r"[(\[]?(1 ?/.*|10[\^⁻³⁶⁹*-].*|1e.*[a-z].*|0 ?[-–.]+ ?1)[)\]]?", cell):
        return cell == "0.1"
    return bool(re.match(r"[-+$€£¥ ]*[.,]?\d", cell))


def heading_key(heading: str) -> str:
    """A heading without its case, spacing or unit: "Test cost (EUR)" is "test_cost"."""
    return "_".join(re.split(r"[\s_-]+", re.sub(r"\s*[(\[].*[)\]]$", "", heading).casefold()))


def file_suffix(path: Path) -> str:
    """The suffix in lower case, without the sheet that may follow it."""
    return without_sheet(path)[0].suffix.casefold()


def first_rows(rows: Sequence[Row], column: int) -> dict[str, Row]:
    """Each distinct cell of a column, with the first of these rows that holds it."""
    return {row.cells[column]: row for row in reversed(rows)}


def read_table_under(path: Path, lacking: Callable[[list[str]], str | None], example: str) -> Table:
    """The table under the first row that lacks nothing as a header.

    `lacking` gives "" for a header, None for a row that is nothing like one, or else the cause.
    """
    in_workbook = file_suffix(path) in WORKBOOK_SUFFIXES
    found: list[tuple[str | None, str, list[Row], Iterator[Row]]] = []
    nearest = 0, f"start the table with one like {example}"
    for separator, sheet, lines in read_sheets(path) if in_workbook else _readings(path):
        rows = _filled_rows(lines)
        top: list[Row] = []
        for row in islice(rows, HEADER_WITHIN):
            top.append(row)
            width = len(set(row.cells) - {""})
            if (cause := lacking(row.cells) if width > 1 else None) == "":
                # A heading that is merged over several columns only groups those under it.
                if any(one == other != "" for one, other in pairwise(row.cells)):
                    below = list(islice(rows, 1))
                    if below and lacking(below[0].cells) == "":
                        top.append(below.pop())
                    rows = chain(below, rows)
                found.append((separator, sheet, top, rows))
                break
            if cause and width > nearest[0]:
                nearest = width, f"in row {row.number}, {cause}"
    if not found:
        raise InputError(f"no header row was found; {nearest[1]}")
    if in_workbook and len(found) > 1:
        sheets = " and ".join(repr(sheet) for _, sheet, _, _ in found)
        mend = f"name one, as {path.name}:{found[0][1]}"
        raise InputError(f"the sheets {sheets} each hold such a table; {mend}")

    separator, _, top, rest = max(found, key=lambda reading: len(reading[2][-1].cells))
    *above, header = top
    table = Table(header, list(rest), separator, above=tuple(above))
    if NO_VALUE in header.cells:
        table.text(header, header.cells.index(NO_VALUE))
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
            if any(cells := [cell.strip(_PADDING).strip() for cell in line]):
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


def frame_table(frame: Any) -> Table:
    """A pandas or polars data frame. Names may stand in the index."""
    if hasattr(frame, "index") and (frame.index.name or frame.index.dtype.kind not in "iu"):
        frame = frame.reset_index(names=frame.index.name or "name", allow_duplicates=True)
    if len(set(frame.columns)) < len(frame.columns):
        raise InputError("two columns, or a column and the index, have one name; keep one")
    lines = zip(*(frame[name].to_list() for name in frame.columns), strict=True)
    header = Row(0, [str(name).strip() for name in frame.columns])
    return Table(
        header, list(_filled_rows([as_text(cell) for cell in line] for line in lines)), None
    )
