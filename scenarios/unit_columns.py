"""Columns that hold the unit of another column, row by row: "Unit", "MTBF unit" or "Currency"."""

import re
from collections.abc import Mapping

from .heading_words import split_camel_case
from .headings import Column, Vocabulary
from .lengths import km_in
from .measures import DIMENSIONS
from .table import BLANKS, Table
from .unit_names import read_unit

_UNIT_WORD = re.compile(r"\b(units? of measure(ment)?|units?( of)?|uom|currency|ccy)\b")
_SUBJECTS = {"time": "time", "cost": "cost", "rate": "rate"}
"""The headings, less the word unit, that speak for every column of a dimension."""


def _subject(heading: str) -> str | None:
    """What a heading says that it gives the unit of: "" if it does not say, None if no unit."""
    text = split_camel_case(heading).casefold().replace("_", " ")
    subject, count = _UNIT_WORD.subn("", text)
    if text and not count:
        return None
    subject = re.sub(r"\.\d+$", "", subject).strip(" .,-()[]")  # a data frame's "unit.1"
    return subject or ("cost" if re.search("currency|ccy", text) else "")


def _dimension(cell: str) -> str | None:
    if km_in(cell):
        return "length"
    unit = read_unit(cell)
    if unit is None:
        return None
    if unit.currency:
        return "cost"
    return {1: "time", -1: "rate"}.get(unit.time) or ("chance" if unit.is_share else None)


def _cells(table: Table, column: int) -> set[str]:
    cells = {row.cells[column] for row in table.rows if column < len(row.cells)}
    return {cell for cell in cells if cell.casefold() not in BLANKS} - {table.header.cells[column]}


def _dimensions(cells: set[str]) -> set[str]:
    """Those of the units among `cells`. Single letters, as in units A to D, prove nothing."""
    found = {cell: _dimension(cell) for cell in cells}
    is_sure = any(dimension and len(cell) > 1 for cell, dimension in found.items())
    is_sure |= all(found.values()) and not cells & {"A", "D", "M", "S", "W"}
    return {dimension for dimension in found.values() if dimension} if is_sure else set()


def find_unit_columns(table: Table, vocabulary: Vocabulary) -> list[int]:
    """The places of the columns whose heading and cells both say that they hold units."""
    found: list[int] = []
    for column, heading in enumerate(table.header.cells):
        subject = _subject(heading)
        if subject is None or vocabulary.names.get(heading):
            continue
        cells = _cells(table, column)
        named = vocabulary.read(subject)
        if named and named.key in DIMENSIONS:
            # "Unit cost" holds figures, and "Cost unit" holds words.
            holds_words = any(_dimension(cell) or not re.search(r"[\d#]", cell) for cell in cells)
            if (holds_words or not cells) and not any(
                re.match(r"\W*\d(?! ?/|0[\^⁻-])", cell) for cell in cells
            ):
                found.append(column)
        elif subject in ("", *_SUBJECTS) and _dimensions(cells):
            found.append(column)
    return found


def governed(
    table: Table, vocabulary: Vocabulary, unit_columns: list[int], columns: Mapping[str, Column]
) -> dict[str, int]:
    """For each key of `columns` that has one, the place of the column that holds its unit."""
    places: dict[str, int] = {}
    for column in unit_columns:
        subject = _subject(table.header.cells[column]) or ""
        named = vocabulary.read(subject)
        if subject in _SUBJECTS:
            keys = [key for key in columns if DIMENSIONS.get(key) == _SUBJECTS[subject]]
            keys = [key for key in keys if not columns[key][1].unit] or keys
            places = dict.fromkeys(keys, column) | places
        elif named and named.key in columns:
            places[named.key] = column
        elif not named:
            start = max((other for other in unit_columns if other < column), default=-1)
            places |= dict.fromkeys(_fitting_keys(table, column, start, columns), column)
    return places


def _fitting_keys(
    table: Table, column: int, start: int, columns: Mapping[str, Column]
) -> list[str]:
    """The one key, if any, that a plain "Unit" column fits. Those just before it come first."""
    dimensions = _dimensions(_cells(table, column))
    keys = [key for key in columns if DIMENSIONS.get(key) in dimensions]
    if not keys and "time" in dimensions:  # a cost may be a time
        keys = [key for key in columns if DIMENSIONS.get(key) == "cost"]
    keys = [key for key in keys if not columns[key][1].unit] or keys
    keys = [key for key in keys if start < columns[key][0] < column] or keys
    if len(keys) > 1:
        one, other = (table.header.cells[columns[key][0]] for key in keys[:2])
        cause = f"it could hold the unit of {one!r} or of {other!r}; head it like '{one} unit'"
        raise table.fault(table.header, column, cause)
    return keys
