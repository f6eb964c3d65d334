"""Find the column of each key in a table of entries, and read the values in those columns.

`headings.py` says what each heading means. This module chooses among several columns for one key,
settles the unit of each, and keeps account of what was read, for the notes to the user.
"""

import re
from collections.abc import Collection, Sequence
from typing import Any

from ..networks.errors import InputError
from .headings import NAMED_BY_USER, Column, Heading, Vocabulary
from .lookalikes import LIKE_A_FIGURE, PassedOver, suggested_key
from .measures import DIMENSIONS, RATE_KEYS, Measures, with_mtbf
from .table import BLANKS, Row, Table
from .unit_columns import find_unit_columns, unit_column_of_keys
from .unit_doubts import BARE_NUMBER, refuse_doubtful_units

_CHANCE_KEYS = {"p", "q", "mtbf", *RATE_KEYS}
_FLAGS: dict[str, bool] = {
    **dict.fromkeys(("yes", "y", "true", "1", "x", "✓"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}
_LISTED_NAME = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,;|\n]+))""")
"""One name of a list: in double quotes, in single quotes, or bare up to the next separator."""


class FigureColumns:
    """The columns of `table` that hold the keys of `vocabulary`.

    The columns at `reserved` are read by the caller. Call `check_units` first, then `figures` for
    each row, and last `taken`.
    """

    def __init__(
        self,
        table: Table,
        vocabulary: Vocabulary,
        measures: Measures,
        reserved: Collection[int] = (),
    ) -> None:
        self._table = table
        self._measures = measures
        self._names = vocabulary.names
        unit_columns = [at for at in find_unit_columns(table, vocabulary) if at not in reserved]
        self.columns = _surest_columns(table, vocabulary, {*reserved, *unit_columns})
        """The column and the heading of each key."""
        self._unit_places = unit_column_of_keys(table, vocabulary, unit_columns, self.columns)
        """For some keys, the column that gives their unit row by row."""
        self._ever_left_aside = set[str]()
        """Of p and q, those that some row did not use because it had a surer figure."""
        self._ever_read = set[str]()
        """Of p and q, those that some row did use."""
        self._ever_bare = set[str]()
        """The keys for which some cell was a number with no unit."""
        used = {*reserved, *unit_columns, *(at for at, _ in self.columns.values())}
        header = table.header.cells
        self.unread = [
            at for at, cell in enumerate(header) if at not in used and not self._names.get(cell)
        ]
        """The places of the columns that are neither read nor named by the user."""
        suggested = {at: suggested_key(header[at], vocabulary.keys) for at in self.unread}
        self._lookalikes = {at: key for at, key in suggested.items() if key}
        """The key that each unread column may hold, if its heading suggests one."""

    @property
    def places(self) -> list[int]:
        """The index of each column that is read."""
        return [at for at, _ in self.columns.values()]

    def check_units(self, under: Row | None) -> None:
        """Check the unit of each column. A row `under` the header may give them."""
        self.columns = columns_with_units(self._table, self.columns, under, self._measures)

    def refuse_doubtful_units(self, rows: Sequence[Row], skipped: Sequence[Row]) -> None:
        """Refuse bare numbers in `rows` if the table hints at another unit, as in `skipped`."""
        columns = {key: each for key, each in self.columns.items() if key not in self._unit_places}
        refuse_doubtful_units(
            self._table, columns, rows, skipped, self.unread, self._names, self._measures
        )

    def value(self, row: Row, key: str) -> Any:
        """The value of `key` in `row`, in the scenario's units. None for an empty cell."""
        table = self._table
        column, heading = self.columns[key]
        if key in self._unit_places:
            place = self._unit_places[key]
            unit = table.text(row, place)
            if unit.casefold() not in BLANKS:
                try:
                    unit = self._measures.one_unit(key, heading.unit, unit, "this cell")
                except InputError as error:
                    raise table.fault(row, place, error) from None
                heading = heading._replace(unit=unit)
        if key not in self._ever_bare and BARE_NUMBER.fullmatch(row.cells[column]):
            self._ever_bare.add(key)
        return cell_value(table, row, column, heading, self._measures)

    def figures(self, row: Row) -> dict[str, Any]:
        """The values that `row` gives, by key, with any failure rate turned into an mtbf."""
        values = {key: self.value(row, key) for key in self.columns}
        figures = {key: value for key, value in values.items() if value is not None}
        # An availability beside a failure rate, or beside its complement, was worked out from it.
        for key in "p", "q":
            if key in figures and self.columns[key][1].rank > 0:
                if len(figures.keys() & _CHANCE_KEYS) > 1:
                    del figures[key]
                    self._ever_left_aside.add(key)
                else:
                    self._ever_read.add(key)
        try:
            return with_mtbf(figures)
        except InputError as error:
            raise InputError(f"{self._table.place_of_row(row)}: {error}") from None

    def passed_over(self, row: Row) -> PassedOver:
        """The unread columns that may hold a key, and that have a number in `row`."""
        return {
            key: self._table.header.cells[at]
            for at, key in self._lookalikes.items()
            if LIKE_A_FIGURE.fullmatch(row.cells[at])
        }

    def taken(self) -> dict[int, tuple[str, str]]:
        """The key and the unit of each column that the rows read so far have used, by its place."""
        never_read = self._ever_left_aside - self._ever_read
        taken = {
            at: (key, self._unit_words(key, heading.unit))
            for key, (at, heading) in self.columns.items()
            if key not in never_read
        }
        for key, place in self._unit_places.items():
            keys = [other for other, at in self._unit_places.items() if at == place]
            taken[place] = "unit", f"of {' and '.join(keys)}"
            taken[self.columns[key][0]] = key, ""
        return taken

    def _unit_words(self, key: str, unit: str) -> str:
        """The scenario's own unit is not named for a column whose cells all give theirs."""
        return self._measures.unit_words(key, unit) if unit or key in self._ever_bare else ""


def _surest_columns(table: Table, vocabulary: Vocabulary, aside: set[int]) -> dict[str, Column]:
    """The column of each key, apart from those at `aside`. Of two for a key, the surer counts."""
    columns: dict[str, Column] = {}
    for column, heading in vocabulary.ranked(table.header.cells):
        if column in aside:
            continue
        if heading.key not in columns:
            columns[heading.key] = column, heading
        elif _conflict(columns[heading.key][1], heading):
            place = table.place(table.header, column)
            raise InputError(f"{place}: a second column gives the {heading.key}; keep one")
    return columns


def _conflict(surer: Heading, other: Heading) -> bool:
    """Whether two headings for one key must be refused, because neither clearly comes first.

    That is so if the user named both, if both are the key's own name, or if both are mere synonyms
    of a numeric key.
    """
    if surer.rank == NAMED_BY_USER:
        return other.rank == NAMED_BY_USER
    if surer.key == "length":  # often given both in kilometres and in miles
        return surer == other
    return other.rank == 0 or (surer.rank > 0 and other.key in DIMENSIONS)


def columns_with_units(
    table: Table, columns: dict[str, Column], under: Row | None, measures: Measures
) -> dict[str, Column]:
    """`columns` with their units checked. A row `under` the header may give them."""
    found = dict(columns)
    for key, (column, heading) in columns.items():
        if key in DIMENSIONS:
            below = table.text(under, column) if under else ""
            unit = table.unit(column, key, heading.unit, below, measures)
            found[key] = column, heading._replace(unit=unit)
    return found


def cell_value(table: Table, row: Row, column: int, heading: Heading, measures: Measures) -> Any:
    """The value of a cell, of the type that its heading's key has. None if the cell is blank."""
    key = heading.key
    cell = table.text(row, column)
    if cell.casefold() in BLANKS or (key, cell.casefold()) == ("length", "nan"):
        return None
    if key in DIMENSIONS:
        return table.figure(row, column, key, heading.unit, measures)
    if key in ("testable", "swap"):
        if cell.casefold() not in _FLAGS:
            raise InputError(f"{table.place(row, column)}: {cell!r} is not yes or no; write one")
        return _FLAGS[cell.casefold()]
    if key in ("needs", "mends"):
        return _listed_names(cell)
    if key != "on_failure":
        return cell
    # A column such as "Alarmed?" gives on_failure as yes or no.
    if cell.casefold() in _FLAGS and "alarm" in table.header.cells[column].casefold():
        return "alarm" if _FLAGS[cell.casefold()] else "hidden"
    return cell.casefold()


def _listed_names(cell: str) -> Sequence[str]:
    """The names in a cell such as `cover; power off`. One that holds a comma goes in quotes."""
    names = ["".join(groups).strip() for groups in _LISTED_NAME.findall(cell.strip("[]"))]
    return [name for name in names if name]
