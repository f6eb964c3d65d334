"""The columns of a table that hold the keys of its entries, and the values of their cells."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from ..networks.errors import InputError
from .headings import NAMED_BY_USER, Column, Heading, Vocabulary
from .lookalikes import LIKE_A_FIGURE, PassedOver, suggested_key
from .measures import DIMENSIONS, RATE_KEYS, Measures, with_mtbf
from .table import BLANKS, Row, Table
from .unit_columns import find_unit_columns, governed
from .unit_doubts import BARE_NUMBER, refuse_doubtful_units

_CHANCES = {"p", "q", "mtbf", *RATE_KEYS}
_FLAGS: dict[str, bool] = {
    **dict.fromkeys(("yes", "y", "true", "1", "x", "✓"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}


class FigureColumns:
    """Which column holds each key of `vocabulary`. Those at `reserved` are read elsewhere."""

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
        of_units = [at for at in find_unit_columns(table, vocabulary) if at not in reserved]
        self.columns = _surest_columns(table, vocabulary, {*reserved, *of_units})
        self._unit_places = governed(table, vocabulary, of_units, self.columns)
        self._left_aside = set[str]()
        self._ever_read = set[str]()
        self._ever_bare = set[str]()
        used = {*reserved, *of_units, *(at for at, _ in self.columns.values())}
        header = table.header.cells
        self.unread = [
            at for at, cell in enumerate(header) if at not in used and not self._names.get(cell)
        ]
        """The places of the columns that are neither read nor named by the user."""
        self._lookalikes = {
            at: key for at in self.unread if (key := suggested_key(header[at], vocabulary.keys))
        }

    @property
    def places(self) -> list[int]:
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
        """None for an empty cell."""
        table, (column, heading) = self._table, self.columns[key]
        if key in self._unit_places:
            place = self._unit_places[key]
            if (unit := table.text(row, place)).casefold() not in BLANKS:
                try:
                    unit = self._measures.one_unit(key, heading.unit, unit, "this cell")
                except InputError as error:
                    raise table.fault(row, place, error) from None
                heading = heading._replace(unit=unit)
        if key not in self._ever_bare and BARE_NUMBER.fullmatch(row.cells[column]):
            self._ever_bare.add(key)
        return cell_value(table, row, column, heading, self._measures)

    def figures(self, row: Row) -> dict[str, Any]:
        values = {key: self.value(row, key) for key in self.columns}
        figures = {key: value for key, value in values.items() if value is not None}
        # An availability beside a failure rate, or beside its complement, was worked out from it.
        for key in "p", "q":
            if key in figures and self.columns[key][1].rank > 0:
                if len(figures.keys() & _CHANCES) > 1:
                    del figures[key]
                    self._left_aside.add(key)
                else:
                    self._ever_read.add(key)
        try:
            return with_mtbf(figures)
        except InputError as error:
            raise InputError(f"{self._table.place_of_row(row)}: {error}") from None

    def passed_over(self, row: Row) -> PassedOver:
        return {
            key: self._table.header.cells[at]
            for at, key in self._lookalikes.items()
            if LIKE_A_FIGURE.fullmatch(row.cells[at])
        }

    def taken(self) -> dict[int, tuple[str, str]]:
        """The key and the unit of each column that the rows read so far have used, by its place."""
        never_read = self._left_aside - self._ever_read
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
    """Of two columns for one key, the surer counts. Two that are as sure are refused."""
    columns: dict[str, Column] = {}
    for column, heading in vocabulary.ranked(table.header.cells):
        if column in aside:
            continue
        if heading.key not in columns:
            columns[heading.key] = column, heading
        elif _are_rivals(columns[heading.key][1], heading):
            place = table.place(table.header, column)
            raise InputError(f"{place}: a second column gives the {heading.key}; keep one")
    return columns


def _are_rivals(surer: Heading, other: Heading) -> bool:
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
    key, cell = heading.key, table.text(row, column)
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
    if cell.casefold() in _FLAGS and "alarm" in table.header.cells[column].casefold():
        return "alarm" if _FLAGS[cell.casefold()] else "hidden"
    return cell.casefold()


def _listed_names(cell: str) -> Sequence[str]:
    """The names in a cell such as `cover; power off`. One that holds a comma goes in quotes."""
    names = re.findall(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,;|\n]+))""", cell.strip("[]"))
    return [name for found in names if (name := "".join(found).strip())]
