"""A table of switches: one row each, with its name and its figures."""

from math import isclose
from pathlib import Path
from typing import NamedTuple

from ..networks.errors import InputError, located, some_of
from ..simulator.parts import Part
from .records import validated
from .table import Row, Table, heading_key, read_table

_FIGURES = Part.__struct_fields__
_TOTALS = "", "sum", "total", "totals"
_SYNONYMS = {"switch": "name", "switch_name": "name", "test_cost": "cost", "costs": "cost"}


class SwitchTable(NamedTuple):
    parts: dict[str, Part]
    """In the file's order."""
    notes: tuple[str, ...] = ()


def read_switch_table(path: Path) -> SwitchTable:
    with located(path):
        table = read_table(path, _is_header, "name,p,cost")
        columns = _columns(table)
        name_column = columns.pop("name")
        parts: dict[str, Part] = {}
        for row in _switch_rows(table, name_column, columns):
            name = row.cells[name_column]
            try:
                if not name or name in parts:
                    cause = "is used twice; keep one row" if name else "is missing; add it"
                    raise InputError(f"{table.place(row, name_column)}: the name {cause}")
                parts[name] = _part(table, row, columns)
            except InputError as error:
                raise InputError(f"switch {name or '?'}: {error}") from None
    used = {name_column, *columns.values()}
    spare = [repr(cell) for at, cell in enumerate(table.header.cells) if cell and at not in used]
    notes = (f"{path.name}: these columns are not used: {some_of(spare)}.",) if spare else ()
    return SwitchTable(parts, notes)


def _part(table: Table, row: Row, columns: dict[str, int]) -> Part:
    figures = {
        key: table.number(row, column) for key, column in columns.items() if row.cells[column]
    }
    try:
        return validated(figures, Part)
    except InputError as error:
        raise InputError(f"row {row.number}: {error}") from None


def _switch_rows(table: Table, name_column: int, columns: dict[str, int]) -> list[Row]:
    """Whole rows, less repeated headers, notes, a row of units and a last row of totals."""
    rows: list[Row] = []
    for number, cells in table.rows:
        padded = cells + [""] * (len(table.header.cells) - len(cells))
        figures = "".join(padded[column] for column in columns.values())
        is_units = not padded[name_column] and not any(map(str.isdigit, figures))
        if figures and not is_units and padded != table.header.cells:
            rows.append(Row(number, padded))
    if len(rows) > 2 and rows[-1].cells[name_column].casefold() in _TOTALS and "cost" in columns:
        *costs, total = (table.number(row, columns["cost"]) for row in rows)
        return rows[:-1] if isclose(sum(costs), total, rel_tol=1e-3) else rows
    return rows


def _is_header(keys: list[str]) -> bool:
    meanings = {_SYNONYMS.get(key, key) for key in keys}
    return "name" in meanings and not meanings.isdisjoint(_FIGURES)


def _columns(table: Table) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column, heading in enumerate(table.header.cells):
        key = _SYNONYMS.get(heading_key(heading), heading_key(heading))
        if key in columns:
            place = table.place(table.header, column)
            raise InputError(f"{place}: a second column gives the {key}; keep one")
        if key == "name" or key in _FIGURES:
            columns[key] = column
    return columns
