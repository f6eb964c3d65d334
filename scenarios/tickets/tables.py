"""Open a log of tickets or a list of installed parts, from a file or a data frame."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ...networks.errors import InputError, located, some_of
from ...networks.text import folded
from ...simulator.column_use import ColumnUse
from ..column_names import ColumnNames
from ..heading_words import TOTAL_LABELS
from ..headings import Vocabulary
from ..table import Row, Table, frame_table, read_table_under
from .vocabulary import installed_vocabulary

_TOTALS = *TOTAL_LABELS, "grand total"


def part_key(name: str) -> str:
    """The form in which names of parts are compared: without case, spacing or a stray full stop."""
    return folded(normalize("NFKC", name).strip(" .,;\0"))


def title_of(source: Any) -> str:
    return "the data frame" if hasattr(source, "columns") else str(source)


def open_log(source: Any, vocabulary: Vocabulary) -> tuple[Table, list[str]]:
    """The table of a log, and the cell of each column in its row of units, or "" without one.

    Repeated headers, and totals and remarks at the end, are left out of the table.
    """
    table = _open(source, vocabulary, [["part"], ["opened"], ["closed", "duration"]])
    columns = {key: at for key, (at, _) in vocabulary.columns(table.header.cells).items()}
    rows = [row for row in table.rows if row.cells != table.header.cells]
    while rows and _is_closing_remark(rows, columns["part"]):
        rows.pop()
    units = [""] * len(table.header.cells)
    times = [columns[key] for key in ("opened", "closed", "duration", "work") if key in columns]
    has_no_times = rows and not any(re.search(r"\d", rows[0].cells[at]) for at in times)
    if has_no_times and table.gives_units(rows[0], columns["part"], times):
        units = [cell.strip("()[]") for cell in rows.pop(0).cells]
    return replace(table, rows=rows), units


def read_counts(source: Any, names: ColumnNames) -> tuple[dict[str, float], ColumnUse]:
    """How many of each part are installed, and how the columns of the table were taken."""
    with located(title_of(source)):
        vocabulary = installed_vocabulary(names)
        table = _open(source, vocabulary, [["part"], ["installed"]])
        columns = vocabulary.columns(table.header.cells)
        part, count = columns["part"][0], columns["installed"][0]
        counts: dict[str, float] = {}
        keys: set[str] = set()
        for row in table.rows:
            name = table.text(row, part)
            if row.cells[count] and row.cells != table.header.cells and folded(name) not in _TOTALS:
                if not name or part_key(name) in keys:
                    raise table.fault(row, part, "each row needs a name of its own; give one")
                keys.add(part_key(name))
                counts[name] = table.number(row, count)
    taken = {part: ("part", ""), count: ("installed", "")}
    return counts, column_use(source, table, taken, names)


def column_use(
    source: Any, table: Table, taken: Mapping[int, tuple[str, str]], names: ColumnNames
) -> ColumnUse:
    header = table.header.cells
    return ColumnUse.of(Path(title_of(source)).name, header, taken, names.ignored(header))


def _open(source: Any, vocabulary: Vocabulary, needs: Sequence[Sequence[str]]) -> Table:
    """The table, with its rows padded to full width.

    Each item of `needs` is some keys, and the table must have a column for at least one of them.
    """
    usual = [keys[0] for keys in needs]

    def lacking(cells: list[str]) -> str | None:
        found = vocabulary.columns(cells)
        missing = [keys[0] for keys in needs if not any(key in found for key in keys)]
        if not missing:
            return ""
        return (
            f"no column is headed {some_of(map(repr, missing))}; head one so, or name it with "
            f"--column {missing[0]}=HEADING, choosing from {some_of(map(repr, cells), 12)}"
        )

    if hasattr(source, "columns"):
        table = frame_table(source)
        if cause := lacking(table.header.cells):
            raise InputError(cause)
    elif isinstance(source, str | Path):
        table = read_table_under(Path(source), lacking, ",".join(usual))
    else:
        raise InputError("it is no table; give a path or a data frame")
    for row in table.rows:
        row.cells.extend([""] * (len(table.header.cells) - len(row.cells)))
    return table


def _is_closing_remark(rows: Sequence[Row], part: int) -> bool:
    """Whether the last of `rows` is a total, or a line of text that names no part."""
    first, *rest = rows[-1].cells
    if folded(first) in _TOTALS or folded(rows[-1].cells[part]) in _TOTALS:
        return True
    return not any(rest) and all(first != row.cells[part] for row in rows[:-1])
