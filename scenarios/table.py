"""Read a table from a CSV file, a workbook or a data frame, as people save them.

The header need not be the first row, and the separator and the decimal mark are worked out from the
file. Cells stay text until a reader asks for a number, so that each error can name its cell.
"""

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
from .heading_words import UNIT_LABELS, bare_heading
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
"""A spreadsheet's error, such as "#N/A", "#DIV/0!", "#NAME?" or LibreOffice's "Err:502"."""
_UNREADABLE = {
    NO_VALUE: "the cell holds a formula with no stored value; open the workbook in a spreadsheet "
    "program, recalculate it and save it as .xlsx",
    ODD_FORMAT: "the cell's number format shows another number than the one stored; give it a "
    "plain format, and put any unit in the heading",
}
"""The message for each marker that the readers of workbooks leave in a cell that they distrust."""
_PADDING = " \0\u200b\ufeff"
"""Fixed-width exports pad with NUL, and text pasted from the web with spaces of no width."""
HEADER_WITHIN = 50
"""The header must be among this many rows from the top, not counting empty ones."""
_SEPARATOR_WITHIN = 100_000
"""The header is taken to be within this many characters, so its separator must be too."""
_AROUND_A_UNIT = "()[]-–—: "
_UNIT_WITH_DIGITS = re.compile(r"[(\[]?(1 ?/.*|10[\^⁻³⁶⁹*-].*|1e.*[a-z].*|0 ?[-–.]+ ?1)[)\]]?")
"""A unit that starts like a number: "1/h", "10^-6/h", "1e6 h" or the range "(0..1)"."""
_STARTS_WITH_NUMBER = re.compile(r"[-+$€£¥ ]*[.,]?\d")
"""The start of "5 min", "$5" or "-.5"."""


class Row(NamedTuple):
    number: int
    """The number of the row, as the user's editor or spreadsheet counts."""
    cells: list[str]
    """The text of each cell, trimmed. A row of a CSV file may be shorter than the header."""


@dataclass(frozen=True)
class Table:
    """A header and its rows, with the means to read a cell and to say where it is."""

    header: Row
    rows: list[Row]
    """The rows below the header that are not empty."""
    separator: str | None
    """The character between the cells of a CSV file. None in a workbook or a data frame."""
    above: tuple[Row, ...] = field(default=(), kw_only=True)
    """The rows above the header that are not empty."""

    @cached_property
    def units_above(self) -> Row | None:
        """The row just above the header, if it holds units and nothing else."""
        if not self.above:
            return None
        row = self.above[-1]
        first, *rest = (cell.strip(_AROUND_A_UNIT) for cell in row.cells)
        cells = [cell for cell in rest if cell]
        # Capitals such as A and D letter the columns, and are no years or days.
        are_units = all(
            (is_unit(cell) or km_in(cell)) and not re.fullmatch("[A-Z]", cell) for cell in cells
        )
        return row if cells and are_units and first.casefold() in UNIT_LABELS else None

    def padded(self, row: Row) -> Row:
        """`row` with empty cells added, so that it is as wide as the header."""
        return Row(row.number, row.cells + [""] * (len(self.header.cells) - len(row.cells)))

    def place_of_row(self, row: Row) -> str:
        return f"row {row.number}"

    def place(self, row: Row, column: int) -> str:
        """Where a cell is, in a spreadsheet's terms: "row 3, cell AB3"."""
        letters = ""
        rest = column + 1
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
        """The error to raise about one cell. It names the cell, its heading and the `cause`."""
        return InputError(f"{self.place(row, column)} ({self.header.cells[column]}): {cause}")

    def gives_units(self, row: Row, name_column: int, figures: Iterable[int]) -> bool:
        """Whether `row`, just under the header, holds the units of the columns `figures`.

        It must name no entry, and hold no amount. A "1" may be either, as the unit of a ratio.
        """
        name = row.cells[name_column]
        is_labelled = bare_heading(name.strip("()[]-–")) in UNIT_LABELS
        repeats_heading = name == self.header.cells[name_column]
        cells = {row.cells[column] for column in figures} - {"", "1"}
        return (is_labelled or repeats_heading) and bool(cells) and not any(map(_is_amount, cells))

    def unit(self, column: int, key: str, in_heading: str, below: str, measures: Measures) -> str:
        """The unit of the column of `key`, which may be stated in three places that must agree.

        They are its heading, the cell `below` that in a row of units, and a row of units above.
        """
        is_merged_with_heading = below == self.header.cells[column]
        below = "" if is_merged_with_heading else below.strip("()[]-–— ")
        row_above = self.units_above.cells if self.units_above else []
        above = row_above[column].strip(_AROUND_A_UNIT) if 0 < column < len(row_above) else ""
        try:
            unit = measures.one_unit(key, in_heading, below, "the row of units")
            return measures.one_unit(key, unit, above, "the row above it")
        except InputError as error:
            raise self.fault(self.header, column, error) from None

    def read_number(self, cell: str) -> float:
        return read_number(cell, lambda: self._decimal_mark(cell))

    def _decimal_mark(self, cell: str) -> str | None:
        """The decimal mark of a cell such as "1,234", from the other cells. None if in doubt."""
        if self.separator is None and "." in cell:  # a workbook's own numbers arrive with points
            return "."
        if len(self._marks) == 1:
            return next(iter(self._marks))
        # With no evidence a point is a decimal point, but semicolons hint at decimal commas.
        return "." if not self._marks and "." in cell and self.separator != ";" else None

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the user has typed beyond doubt anywhere in the table."""
        marks = decimal_marks(chain.from_iterable(row.cells for row in self.rows))
        return marks - {"."} if self.separator is None else marks


def _is_amount(cell: str) -> bool:
    """Whether `cell` is a figure such as "5 min", and not a unit such as "1/h" or "10^6 h"."""
    if _UNIT_WITH_DIGITS.fullmatch(cell):
        return cell == "0.1"  # it also matches as the range from 0 to 1
    return bool(_STARTS_WITH_NUMBER.match(cell))


def file_suffix(path: Path) -> str:
    """The suffix in lower case, without the sheet that may follow it."""
    return without_sheet(path)[0].suffix.casefold()


def first_rows(rows: Sequence[Row], column: int) -> dict[str, Row]:
    """Each distinct cell of a column, with the first of these rows that holds it."""
    return {row.cells[column]: row for row in reversed(rows)}


class _Candidate(NamedTuple):
    """One way to read a file in which a header was found: by one separator, or in one sheet."""

    separator: str | None
    sheet: str
    above: list[Row]
    header: Row
    below: Iterator[Row]
    """The rows under the header. They are parsed only if this candidate is chosen."""


def read_table_under(path: Path, lacking: Callable[[list[str]], str | None], example: str) -> Table:
    """The table under the first row that lacks nothing as a header.

    `lacking` takes the cells of a row. It gives "" for a header, None for a row that is nothing
    like one, or else what is wrong. `example` is a valid header, for the message if none is found.
    """
    in_workbook = file_suffix(path) in WORKBOOK_SUFFIXES
    readings = read_sheets(path) if in_workbook else _csv_readings(path)
    candidates = _candidates(readings, lacking, example)
    if in_workbook and len(candidates) > 1:
        sheets = " and ".join(repr(candidate.sheet) for candidate in candidates)
        mend = f"name one, as {path.name}:{candidates[0].sheet}"
        raise InputError(f"the sheets {sheets} each hold such a table; {mend}")
    # The right separator is the one that splits the header into the most cells.
    best = max(candidates, key=lambda candidate: len(candidate.header.cells))
    table = Table(best.header, list(best.below), best.separator, above=tuple(best.above))
    if NO_VALUE in table.header.cells:
        raise table.fault(table.header, table.header.cells.index(NO_VALUE), _UNREADABLE[NO_VALUE])
    _refuse_long_rows(table)
    return table


def _candidates(
    readings: Iterable[tuple[str | None, str, Iterable[Sequence[str]]]],
    lacking: Callable[[list[str]], str | None],
    example: str,
) -> list[_Candidate]:
    """The readings that have a header. Each reading is a separator, a sheet's name and lines.

    If there is none, the error tells what the widest of the nearly valid headers lacks.
    """
    candidates: list[_Candidate] = []
    advice = f"start the table with one like {example}"
    widest = 0
    for separator, sheet, lines in readings:
        rows = _filled_rows(lines)
        above: list[Row] = []
        for row in islice(rows, HEADER_WITHIN):
            width = len(set(row.cells) - {""})
            cause = lacking(row.cells) if width > 1 else None
            if cause == "":
                candidate = _Candidate(separator, sheet, above, row, rows)
                candidates.append(_past_group_headings(candidate, lacking))
                break
            if cause and width > widest:
                widest = width
                advice = f"in row {row.number}, {cause}"
            above.append(row)
    if not candidates:
        raise InputError(f"no header row was found; {advice}")
    return candidates


def _past_group_headings(
    candidate: _Candidate, lacking: Callable[[list[str]], str | None]
) -> _Candidate:
    """Take the next row as the header, if it is one and this row only groups its columns.

    A heading that is merged over several columns arrives as the same text in adjacent cells.
    """
    if not any(one == other != "" for one, other in pairwise(candidate.header.cells)):
        return candidate
    following = next(candidate.below, None)
    if following is None:
        return candidate
    if lacking(following.cells) == "":
        return candidate._replace(above=[*candidate.above, candidate.header], header=following)
    return candidate._replace(below=chain([following], candidate.below))


def _refuse_long_rows(table: Table) -> None:
    width = len(table.header.cells)
    for row in table.rows:
        if any(row.cells[width:]):
            mend = "; put a decimal comma in quotes" if table.separator == "," else ""
            raise InputError(
                f"{table.place(row, width)}: the row of {row.cells[0]!r} has "
                f"{len(row.cells)} cells and the header {width}{mend}"
            )


def _filled_rows(lines: Iterable[Sequence[str]]) -> Iterator[Row]:
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            cells = [cell.strip(_PADDING).strip() for cell in line]
            if any(cells):
                yield Row(number, cells)
    except csv.Error as error:
        raise InputError(f"row {number + 1}: {error}; look for an unclosed quote") from None


def _csv_readings(path: Path) -> Iterator[tuple[str | None, str, Iterable[Sequence[str]]]]:
    """The file split by each separator that it may use, in the form that `read_sheets` gives."""
    text = read_text(path)
    for separator in SEPARATORS:
        if separator in text[:_SEPARATOR_WITHIN]:
            lines = io.StringIO(text, newline=None)
            yield separator, "", csv.reader(lines, delimiter=separator, skipinitialspace=True)


def frame_table(frame: Any) -> Table:
    """A pandas or polars data frame. Names may stand in the index."""
    # An unnamed index of integers (kind "i" or "u") only numbers the rows.
    if hasattr(frame, "index") and (frame.index.name or frame.index.dtype.kind not in "iu"):
        frame = frame.reset_index(names=frame.index.name or "name", allow_duplicates=True)
    if len(set(frame.columns)) < len(frame.columns):
        raise InputError("two columns, or a column and the index, have one name; keep one")
    lines = zip(*(frame[name].to_list() for name in frame.columns), strict=True)
    header = Row(0, [str(name).strip() for name in frame.columns])
    rows = _filled_rows([as_text(cell) for cell in line] for line in lines)
    return Table(header, list(rows), None)
