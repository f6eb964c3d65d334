"""Refuse a column of bare numbers whose unit is put in doubt by something else in its table.

A bare number is taken in its heading's unit, or else in the scenario's. If a title says "all times
in years" and the heading "MTBF" has no unit, reading hours would be wrong by a factor of 8,760.
Such remarks are never trusted to set a unit. The user is asked to put it in the heading.
"""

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
"""A number with no unit, in any locale: "12", "1 234,5" or "1e-6"."""
_MENTIONS = {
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
    """Where it stands, for a message."""
    text: str
    units: list[str]
    """The units that it names."""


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
    remarks = [
        *_remarks_in_rows(table, skipped),
        *_remarks_in_columns(table, rows, unread, figures),
    ]
    for remark in remarks:
        keys = _keys_mentioned(remark.text, table, figures)
        # A remark with more units than subjects speaks of some column in words of its own.
        suspects = keys if len(keys) >= len(remark.units) else unitless
        for key in suspects:
            changing = [unit for unit in remark.units if _would_change(key, unit, measures)]
            if key in unitless and changing:
                heading = table.header.cells[unitless[key]]
                raise InputError(
                    f"{remark.place} says {changing[0]!r}, and {heading!r} has no unit; put the "
                    f"right one in its heading, as in '{heading} ({changing[0]})', or add "
                    f'--column "{key} (UNIT)={heading}"'
                )


def _remarks_in_rows(table: Table, skipped: Sequence[Row]) -> Iterator[_Remark]:
    """The rows that name a unit, among those above the header and those `skipped` below it."""
    for row in (*table.above, *skipped):
        if row is table.units_above or row.cells == table.header.cells:
            continue
        cells = [cell for cell in dict.fromkeys(row.cells) if cell]
        units = [unit for cell in cells for unit in _units_in_cell(cell)]
        if units:
            yield _Remark(table.place_of_row(row), ", ".join(cells).replace("_", " "), units)


def _remarks_in_columns(
    table: Table, rows: Sequence[Row], unread: Collection[int], figures: Mapping[str, Column]
) -> Iterator[_Remark]:
    """The cells that are a unit and no more, or that name both a unit and a column."""
    for at in unread:
        heading = table.header.cells[at]
        for cell, row in first_rows(rows, at).items():
            units = _units_in_cell(cell)
            text = f"{split_camel_case(heading)} {cell}".replace("_", " ")
            if units and (units == [cell] or _keys_mentioned(text, table, figures)):
                yield _Remark(f"{table.place(row, at)} ({heading})", text, units)


def _units_in_cell(cell: str) -> list[str]:
    """The units that a cell names. A few words are units alone, but not within a phrase."""
    return [cell] if cell in ("min", "year", "month", "kh") else units_within(cell)


def _keys_mentioned(text: str, table: Table, figures: Mapping[str, Column]) -> list[str]:
    """The keys of `figures` that `text` mentions, by key, heading or a word of `_MENTIONS`."""
    keys: list[str] = []
    for key, (at, _) in figures.items():
        own = [re.escape(name) for name in (key.replace("_", " "), table.header.cells[at])]
        others = rf"|\b({_MENTIONS[key]})" if key in _MENTIONS else ""
        if re.search(rf"(?i)\b({'|'.join(own)})s?(?!\w){others}", text):
            keys.append(key)
    return keys


def _would_change(key: str, text: str, measures: Measures) -> bool:
    """Whether bare numbers of `key` would have another value if they were in the unit `text`."""
    dimension = DIMENSIONS[key]
    if dimension == "length":
        return km_in(text) not in (None, 1)
    unit = read_unit(text)
    if unit is None:
        return False
    if unit.time:
        if key == "failure_rate" and unit.time == 1:  # "in years" would make it a rate per year
            return not isclose(measures.factor("mtbf", text), 1)
        applies = dimension == "time" if unit.time == 1 else key == "failure_rate"
        return applies and not unit.currency and not isclose(measures.factor(key, text), 1)
    if unit.is_share:
        return dimension == "chance" or key in ("afr", "failure_rate")
    # What is left is money, such as k€, or a plain multiplier, such as "thousands".
    scalable = ("cost",) if unit.currency else ("cost", "time", "rate")
    return dimension in scalable and unit.scale != 1


def _refuse_minimum(table: Table, column: int, key: str, unit: str, names: ColumnNames) -> None:
    """Refuse "MTTR min" beside "MTTR max", where min is more likely a minimum than minutes."""
    heading = table.header.cells[column]
    named = names.get(heading)
    if unit.casefold().strip(".") != "min" or (named and named.unit):
        return
    stem = [word for word in _words(heading) if word != "min"]
    siblings = [[*stem, word] for word in ("max", "maximum", "typ", "avg", "mean")]
    for other in table.header.cells:
        if _words(other) in siblings:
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
