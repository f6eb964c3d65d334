"""A table of switches: one row each, with its name and its figures."""

from pathlib import Path
from typing import NamedTuple

import msgspec

from ..networks.errors import InputError, located, some_of
from ..simulator.parts import Part
from .records import validated
from .table import Table, heading_key, read_table

_IS_TEXT = {
    field.encode_name: field.type not in (float, int, float | None, int | None)
    for field in msgspec.structs.fields(Part)
}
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
        for row in table.rows:
            cells = row.cells + [""] * (len(table.header.cells) - len(row.cells))
            name = cells[name_column]
            filled = {key: column for key, column in columns.items() if cells[column]}
            if cells == table.header.cells or not filled:  # a repeated header, a heading or a note
                continue
            try:
                figures = {
                    key: cells[column] if _IS_TEXT[key] else table.number(row, column)
                    for key, column in filled.items()
                }
                if not name or name in parts:
                    cause = "is used twice; keep one row" if name else "is missing; add it"
                    raise InputError(f"{table.place(row, name_column)}: the name {cause}")
                parts[name] = validated(figures, Part)
            except InputError as error:
                place = "" if str(error).startswith("row ") else f"row {row.number}: "
                raise InputError(f"switch {name or '?'}: {place}{error}") from None
    used = {name_column, *columns.values()}
    spare = [repr(cell) for at, cell in enumerate(table.header.cells) if cell and at not in used]
    notes = (f"{path.name}: these columns are not used: {some_of(spare)}.",) if spare else ()
    return SwitchTable(parts, notes)


def _is_header(keys: list[str]) -> bool:
    meanings = {_SYNONYMS.get(key, key) for key in keys}
    return "name" in meanings and not meanings.isdisjoint(_IS_TEXT)


def _columns(table: Table) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column, heading in enumerate(table.header.cells):
        key = _SYNONYMS.get(heading_key(heading), heading_key(heading))
        if key in columns:
            place = table.place(table.header, column)
            raise InputError(f"{place}: a second column gives the {key}; keep one")
        if key == "name" or key in _IS_TEXT:
            columns[key] = column
    return columns
