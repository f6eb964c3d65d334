"""Find the columns that give the unit of another column row by row, such as "MTBF unit".

The subject of such a column is what remains of its heading without the word for "unit". It is a key
("MTBF unit"), a dimension ("Time unit", "Currency"), or nothing ("Unit"). A plain "Unit" often
names a piece of equipment, so its cells must be units too.
"""

import re
from collections.abc import Mapping

from .heading_words import split_camel_case
from .headings import Column, Vocabulary
from .lengths import km_in
from .measures import DIMENSIONS
from .table import BLANKS, Table
from .unit_names import read_unit

_UNIT_WORD = re.compile(r"\b(units? of measure(ment)?|units?( of)?|uom|currency|ccy)\b")
"""The words by which a heading speaks of a unit: "unit", "units of measure", "UoM" or "currency".
"""
_DIMENSION_SUBJECTS = "time", "cost", "rate"
"""The subjects that stand for every column of a dimension."""
_STARTS_WITH_AMOUNT = re.compile(r"\W*\d(?! ?/|0[\^⁻-])")
"""The start of "5" or "$12", but not of the units "1/h" and "10^-6/h"."""
_LETTERS_THAT_LABEL = {"A", "D", "M", "S", "W"}
"""These spell units (years, days, metres, seconds, weeks), but more often label equipment."""


def _subject(heading: str) -> str | None:
    """The subject of a column of units: "" if it names none, and None if it is no such column."""
    text = split_camel_case(heading).casefold().replace("_", " ")
    subject, count = _UNIT_WORD.subn("", text)
    if text and not count:
        return None
    subject = re.sub(r"\.\d+$", "", subject).strip(" .,-()[]")  # a data frame's "unit.1"
    return subject or ("cost" if re.search("currency|ccy", text) else "")


def _dimension(cell: str) -> str | None:
    """The dimension of the unit that `cell` spells, or None if it spells none."""
    if km_in(cell):
        return "length"
    unit = read_unit(cell)
    if unit is None:
        return None
    if unit.currency:
        return "cost"
    if unit.time == 1:
        return "time"
    if unit.time == -1:
        return "rate"
    return "chance" if unit.is_share else None


def _distinct_cells(table: Table, column: int) -> set[str]:
    cells = {row.cells[column] for row in table.rows if column < len(row.cells)}
    return {cell for cell in cells if cell.casefold() not in BLANKS} - {table.header.cells[column]}


def _dimensions(cells: set[str]) -> set[str]:
    """The dimensions of the units among `cells`. Empty unless the cells are surely units."""
    found = {cell: _dimension(cell) for cell in cells}
    is_sure = any(dimension and len(cell) > 1 for cell, dimension in found.items())
    is_sure |= all(found.values()) and not cells & _LETTERS_THAT_LABEL
    return {dimension for dimension in found.values() if dimension} if is_sure else set()


def find_unit_columns(table: Table, vocabulary: Vocabulary) -> list[int]:
    """The places of the columns whose heading and cells both say that they hold units."""
    found: list[int] = []
    for column, heading in enumerate(table.header.cells):
        subject = _subject(heading)
        if subject is None or vocabulary.names.get(heading):
            continue
        cells = _distinct_cells(table, column)
        named = vocabulary.read(subject)
        if named and named.key in DIMENSIONS:
            # "Unit cost" holds figures, and "Cost unit" holds words.
            holds_words = any(_dimension(cell) or not re.search(r"[\d#]", cell) for cell in cells)
            holds_amounts = any(map(_STARTS_WITH_AMOUNT.match, cells))
            if (holds_words or not cells) and not holds_amounts:
                found.append(column)
        elif subject in ("", *_DIMENSION_SUBJECTS) and _dimensions(cells):
            found.append(column)
    return found


def unit_column_of_keys(
    table: Table, vocabulary: Vocabulary, unit_columns: list[int], columns: Mapping[str, Column]
) -> dict[str, int]:
    """For each key of `columns` that has one, the place of the column that holds its unit."""
    places: dict[str, int] = {}
    for column in unit_columns:
        subject = _subject(table.header.cells[column]) or ""
        named = vocabulary.read(subject)
        if subject in _DIMENSION_SUBJECTS:
            keys = [key for key in columns if DIMENSIONS.get(key) == subject]
            keys = _preferring_unitless(keys, columns)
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
    """The one key, if any, whose dimension fits the cells of the plain "Unit" column at `column`.

    Keys between `start`, the previous column of units, and `column` are preferred.
    """
    dimensions = _dimensions(_distinct_cells(table, column))
    keys = [key for key in columns if DIMENSIONS.get(key) in dimensions]
    if not keys and "time" in dimensions:  # a cost may be a time
        keys = [key for key in columns if DIMENSIONS.get(key) == "cost"]
    keys = _preferring_unitless(keys, columns)
    just_before = [key for key in keys if start < columns[key][0] < column]
    keys = just_before or keys
    if len(keys) > 1:
        one, other = (table.header.cells[columns[key][0]] for key in keys[:2])
        cause = f"it could hold the unit of {one!r} or of {other!r}; head it like '{one} unit'"
        raise table.fault(table.header, column, cause)
    return keys


def _preferring_unitless(keys: list[str], columns: Mapping[str, Column]) -> list[str]:
    """The keys whose headings state no unit, or all of `keys` if every heading states one."""
    return [key for key in keys if not columns[key][1].unit] or keys
