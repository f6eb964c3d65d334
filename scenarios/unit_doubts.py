"""Columns of bare numbers whose unit is put in doubt by something else in their table."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import isclose
from typing import NamedTuple

from ..networks.errors import InputError
from .column_names import ColumnNames
from .heading_words import split_camel_case
from .headings import Column
from .lengths import km_in
from .measures import DIMENSIONS, Measures
from .table import Row, Table, first_rows
from .unit_names import read_unit
from .unit_phrases import units_within

BARE_NUMBER = re.compile(r"[-+'\s.,]*\d[-+'’\s\d.,eE]*")
_CALLED = {
    "mtbf": "mttf|life|between|times",
    "mttr": "repair|restor|times",
    "duration": "time",
    "failure_rate": "rate|failures|lambda|λ",
    "cost": "price",
    "part_cost": "cost|price",
    "length": "distance",
}
"""The words by which a remark may speak of a column, besides its key and its heading."""


class _Remark(NamedTuple):
    """Text of the table that is not read as a figure."""

    place: str
    text: str
    units: list[str]


def refuse_doubtful_units(
    table: Table,
    columns: Mapping[str, Column],
    rows: Sequence[Row],
    skipped: Sequence[Row],
    unread: Collection[int],
    names: ColumnNames,
    measures: Measures,
) -> None:
    """Refuse a column of `columns` whose bare numbers in `rows` may be in another unit.

    The rows `skipped`, those above the header and the columns `unread` may each name a unit.
    """
    figures = {key: column for key, column in columns.items() if key in DIMENSIONS}
    unitless: dict[str, int] = {}
    for key, (at, heading) in figures.items():
        bare = [row for row in rows if BARE_NUMBER.fullmatch(row.cells[at])]
        if bare and heading.unit:
            _refuse_minimum(table, at, key, heading.unit, names)
            _refuse_fractions_as_per_cent(table, at, key, heading.unit, bare)
        elif bare:
            unitless[key] = at
    if not unitless:
        return
    remarks = [*_in_rows(table, skipped), *_in_columns(table, rows, unread, figures)]
    for remark in remarks:
        keys = _spoken_of(remark.text, table, figures)
        # A remark with more units than subjects speaks of some column in words of its own.
        for key in keys if len(keys) >= len(remark.units) else unitless:
            changing = [unit for unit in remark.units if _would_change(key, unit, measures)]
            if key in unitless and changing:
                heading = table.header.cells[unitless[key]]
                raise InputError(
                    f"{remark.place} says {changing[0]!r}, and {heading!r} has no unit; put the "
                    f"right one in its heading, as in '{heading} ({changing[0]})', or add "
                    f'--column "{key} (UNIT)={heading}"'
                )


def _in_rows(table: Table, skipped: Sequence[Row]) -> Iterator[_Remark]:
    rows = [row for row in (*table.above, *skipped) if row is not table.units_above]
    for row in (row for row in rows if row.cells != table.header.cells):
        cells = [cell for cell in dict.fromkeys(row.cells) if cell]
        text = ", ".join(cells).replace("_", " ")
        if units := [unit for cell in cells for unit in _units_in_cell(cell)]:
            yield _Remark(table.place_of_row(row), text, units)


def _in_columns(
    table: Table, rows: Sequence[Row], unread: Collection[int], figures: Mapping[str, Column]
) -> Iterator[_Remark]:
    """The cells that are a unit and no more, or that name both a unit and a column."""
    for at in unread:
        heading = table.header.cells[at]
        for cell, row in first_rows(rows, at).items():
            units = _units_in_cell(cell)
            text = f"{split_camel_case(heading)} {cell}".replace("_", " ")
            if units and (units == [cell] or _spoken_of(text, table, figures)):
                yield _Remark(f"{table.place(row, at)} ({heading})", text, units)


def _units_in_cell(cell: str) -> list[str]:
    return [cell] if cell in ("min", "year", "month", "kh") else units_within(cell)


def _spoken_of(text: str, table: Table, figures: Mapping[str, Column]) -> list[str]:
    keys: list[str] = []
    for key, (at, _) in figures.items():
        own = [re.escape(name) for name in (key.replace("_", " "), table.header.cells[at])]
        others = rf"|\b({_CALLED[key]})" if key in _CALLED else ""
        if re.search(rf"(?i)\b({'|'.join(own)})s?(?!\w){others}", text):
            keys.append(key)
    return keys


def _would_change(key: str, text: str, measures: Measures) -> bool:
    """Whether bare numbers of `key` would have another value if they were in the unit `text`."""
    dimension, unit = DIMENSIONS[key], read_unit(text)
    if dimension == "length" or unit is None:
        return dimension == "length" and km_in(text) not in (None, 1)
    if unit.time:
        if key == "failure_rate" and unit.time == 1:
            return not isclose(measures.factor("mtbf", text), 1)
        fits = dimension == "time" if unit.time == 1 else key == "failure_rate"
        return fits and not unit.currency and not isclose(measures.factor(key, text), 1)
    if unit.is_share:
        return dimension == "chance" or key in ("afr", "failure_rate")
    scaled = ("cost",) if unit.currency else ("cost", "time", "rate")
    return dimension in scaled and unit.scale != 1


def _refuse_minimum(table: Table, column: int, key: str, unit: str, names: ColumnNames) -> None:
    """Beside "MTTR max", the min of "MTTR min" is no unit."""
    heading = table.header.cells[column]
    named = names.get(heading)
    if unit.casefold().strip(".") != "min" or (named and named.unit):
        return
    stem = [word for word in _words(heading) if word != "min"]
    for other in table.header.cells:
        if _words(other) in ([*stem, word] for word in ("max", "maximum", "typ", "avg", "mean")):
            raise table.fault(
                table.header,
                column,
                f"beside {other!r}, min may be a minimum and not minutes; name the column to use "
                f'with its unit, as in --column "{key} (h)={other}"',
            )


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", split_camel_case(heading).casefold())


def _refuse_fractions_as_per_cent(
    table: Table, column: int, key: str, unit: str, bare: Sequence[Row]
) -> None:
    """Under "Availability %", 0.999 is more likely 99.9% than under one per cent."""
    share = read_unit(unit)
    if key not in ("p", "success") or share is None or not share.is_share:
        return
    values = [table.number(row, column) for row in bare]
    if 0 < max(values) <= 1:
        cause = f"no figure is above 1, so they may be fractions and not in {unit}"
        mend = f"take {unit} out of the heading, or write it in each cell"
        raise table.fault(table.header, column, f"{cause}; {mend}")
