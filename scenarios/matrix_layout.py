"""Which rows and columns of a D-matrix are faults, tests and figures."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..networks.errors import InputError
from ..networks.outcomes import PASS_FAIL
from .column_names import IGNORE, ColumnNames
from .headings import NAMED_BY_USER, Column, Heading, Vocabulary
from .lookalikes import suggested_key
from .matrix_cells import (
    is_two_way,
    word_of,
)
from .table import Row, Table, heading_key, read_table_under
from .unit_names import read_unit

_HEADINGS = {
    "fault": "fault faults fault_name fault_id failure failure_mode object",
    "prior": "prior priors prior_probability probability",
    "unit": "unit units replaceable_unit lru fru",
    "remark": "description note notes comment comments remark remarks",
}
_ROLES = {key: role for role, keys in _HEADINGS.items() for key in keys.split()}
_PRIOR_OR_TEST = {"p", "prob", "weight", "rate", "frequency", "likelihood"}
_SUM_ROWS = {"total", "totals", "sum"}

_PRIOR_KEYS = "failure_rate", "fit", "afr", "mtbf"
_SHARED = "cost", "part_cost", "duration", "mttr", "needs", "site", "setup_cost", "setup_time"
_FAULT_KEYS = *_SHARED, *_PRIOR_KEYS, "swap"
MATRIX_KEYS = "fault", "prior", "unit", "test", *_FAULT_KEYS
_OF_TESTS = Vocabulary((*_SHARED, "false_alarm", "miss", "instructions"))
_IN_A_COLUMN = {"cost": "part_cost", "duration": "mttr"}
_IN_A_ROW = {"part_cost": "cost"}


class MatrixLayout(NamedTuple):
    table: Table
    roles: dict[str, int]
    """The columns "fault" and, if they are there, "prior" and "unit"."""
    tests: list[int]
    faults: list[Row]
    of_tests: dict[str, tuple[Row, Heading]]
    """The row of each figure of a test, by its key."""
    of_faults: dict[str, Column]
    priors: Column | None
    under: Row | None
    """A row of units."""
    skipped: list[str]
    """The names of the rows that are not used."""


def read_layout(path: Path, names: ColumnNames) -> MatrixLayout:
    table = read_table_under(path, partial(_lacking, names), "fault,prior,T1,T2")
    of_faults = Vocabulary(_FAULT_KEYS, names=names)
    roles, tests = _roles(table, names)
    table.check_cells(table.rows, [roles["fault"]])
    width = max(*roles.values(), *tests) + 1
    rows, figure_rows, skipped = _sort_rows(table, of_faults, roles, width)
    columns = _figure_columns(table, of_faults, tests, rows, figure_rows)
    tests = _tests(table, tests, columns)
    weights = [(roles["prior"], Heading("prior", "", 0))] if "prior" in roles else []
    weights += [columns.pop(key) for key in _PRIOR_KEYS if key in columns]
    if not weights:
        _refuse_unread_priors(table, tests, rows, figure_rows, names)
    figured = [column for column, _ in (*columns.values(), *weights[:1])]
    under = rows.pop(0) if rows and table.gives_units(rows[0], roles["fault"], figured) else None
    if not rows:
        raise InputError("there are no faults below the header; add one row for each")
    priors = next(iter(weights), None)
    return MatrixLayout(table, roles, tests, rows, figure_rows, columns, priors, under, skipped)


def _role(heading: str, names: ColumnNames) -> str | None:
    """None for a column that holds a test or a figure."""
    if named := names.get(heading):
        return "remark" if named.key == IGNORE else named.key if named.key in _HEADINGS else None
    return _ROLES.get(heading_key(heading))


def _lacking(names: ColumnNames, cells: list[str]) -> str | None:
    if any(_role(cell, names) == "fault" or heading_key(cell) == "prior" for cell in cells):
        return ""
    return "no column names the faults; head it 'fault', as in fault,prior,T1,T2"


def _roles(table: Table, names: ColumnNames) -> tuple[dict[str, int], list[int]]:
    """The columns of the faults, the priors and the units, and those that may be tests."""
    header = table.header
    roles: dict[str, int] = {}
    tests: list[int] = []
    named = {_role(cell, names) for cell in header.cells if names.get(cell)} - {None}
    for column, cell in enumerate(header.cells):
        role = _role(cell, names)
        if role in named and not names.get(cell):  # the user has named another column for it
            continue
        if role in roles:
            raise InputError(_second(table, column, role))
        if role is None and (header.cells[column] or any(_filled(table.rows, column))):
            tests.append(column)
        elif role not in (None, "remark"):
            roles[role] = column
    if "fault" not in roles:
        if not tests or tests[0] > roles["prior"]:
            raise InputError(f"row {header.number}: no column names the faults; head it 'fault'")
        roles["fault"] = tests.pop(0)
    if not header.cells[0] and tests[:1] == [0]:  # the row numbers that a data frame writes
        tests.pop(0)
    if not tests:
        raise InputError(f"row {header.number}: there are no tests; add one column for each")
    return roles, tests


def _second(table: Table, column: int, role: str | None) -> str:
    place = table.place(table.header, column)
    return f"{place}: a second column gives the {role}; remove it, or rename it if it is a test"


def _figure_columns(
    table: Table,
    of_faults: Vocabulary,
    candidates: list[int],
    rows: list[Row],
    figure_rows: dict[str, tuple[Row, Heading]],
) -> dict[str, Column]:
    """Those that hold a figure of each fault. A test called "Time" has a cost, or two outcomes."""
    columns: dict[str, Column] = {}
    priced = [figure_rows[key][0] for key in ("cost", "duration") if key in figure_rows]
    for column in candidates:
        if heading := of_faults.read(table.header.cells[column]):
            cells = set(_filled(rows, column))
            is_sure = heading.rank == 0 and heading.key in ("mttr", "failure_rate", "mtbf", "swap")
            is_sure |= heading.rank == NAMED_BY_USER
            has_cost = any(cell.strip("0.,-–") for cell in _filled(priced, column))
            if not is_sure and (has_cost or (len(cells) > 1 and is_two_way(cells))):
                continue
            key = _IN_A_COLUMN.get(heading.key, heading.key)
            if key in columns:
                raise InputError(_second(table, column, key))
            columns[key] = column, heading._replace(key=key)
    return columns


def _tests(table: Table, candidates: list[int], columns: dict[str, Column]) -> list[int]:
    figured = {column for column, _ in columns.values()}
    if not (tests := [column for column in candidates if column not in figured]):
        raise InputError(f"row {table.header.number}: there are no tests; add one column for each")
    return tests


def _refuse_unread_priors(
    table: Table,
    tests: list[int],
    rows: list[Row],
    figure_rows: dict[str, tuple[Row, Heading]],
    names: ColumnNames,
) -> None:
    """Faults are not taken as equally likely beside a column of numbers such as "Vendor MTBF"."""
    of_tests = [row for row, _ in figure_rows.values()]
    for column in tests:
        heading = table.header.cells[column]
        if names.get(heading):
            continue
        is_priced = any(_filled(of_tests, column))
        is_first_and_vague = column == tests[0] and heading_key(heading) in _PRIOR_OR_TEST
        if is_first_and_vague or (not is_priced and suggested_key(heading, ("mtbf", "p"))):
            cells = set(_filled(rows, column))
            if not is_two_way(cells) and any(re.match(r"\W*\d", cell) for cell in cells):
                raise InputError(
                    f"{table.place(table.header, column)}: {heading!r} could be the priors or a "
                    f"test; head it 'prior' or 'MTBF', or add --column \"test={heading}\""
                )


def _filled(rows: Iterable[Row], column: int) -> Iterator[str]:
    return (row.cells[column] for row in rows if column < len(row.cells) and row.cells[column])


def _sort_rows(
    table: Table, of_faults: Vocabulary, roles: dict[str, int], width: int
) -> tuple[list[Row], dict[str, tuple[Row, Heading]], list[str]]:
    """The rows of the faults, those of the tests' figures, and the names of rows of no use."""
    faults: list[Row] = []
    figures: dict[str, tuple[Row, Heading]] = {}
    skipped: list[str] = []
    headings = map(of_faults.read, table.header.cells)
    weights = [at for at, each in enumerate(headings) if each and each.key in _PRIOR_KEYS]
    weights += [roles["prior"]] if "prior" in roles else []
    for row in table.rows:
        is_comment = row.cells[0].startswith("# ") and not any(row.cells[width - 1 : width])
        if row.cells == table.header.cells or is_comment or _is_banner(row, width):
            continue
        name = next(_filled([row], roles["fault"]), row.cells[0])
        heading = _OF_TESTS.read(name)
        has_prior = any(re.search("[1-9]", cell) for at in weights for cell in _filled([row], at))
        if heading_key(name) in _SUM_ROWS or (heading and heading.key == "mttr"):
            skipped.append(name)
        elif len(row.cells) < width:
            raise InputError(
                f"{table.place(row, len(row.cells))}: the row of {name!r} has {len(row.cells)} "
                f"cells and the header {width}; fill it in or remove it"
            )
        elif not heading or (heading.key != "cost" and (has_prior or _has_outcomes(row, heading))):
            faults.append(row)
        else:
            key = _row_key(row, heading, roles)
            if key in figures:
                place, other = table.place(row, roles["fault"]), figures[key][0].number
                raise InputError(f"{place}: row {other} gives the {key}s too; keep one")
            beside = (row.cells[at] for at in (*roles.values(), *weights) if at != roles["fault"])
            unit = next((cell for cell in beside if _is_measure(cell)), "")
            figures[key] = row, Heading(key, heading.unit or unit, heading.rank)
    return faults, figures, skipped


def _has_outcomes(row: Row, heading: Heading) -> bool:
    """Whether a row that is named like a figure holds what only a fault's row could."""
    words = {word_of(cell) for cell in row.cells}
    return not words.isdisjoint(PASS_FAIL) or (heading.key == "site" and {"0", "1"} <= words)


def _is_banner(row: Row, width: int) -> bool:
    """A title that is merged across the whole table."""
    filled = [cell for cell in row.cells if cell]
    return width > 2 and len(filled) > 2 and len(set(filled)) == 1 and len(filled[0]) > 5


def _is_measure(cell: str) -> bool:
    unit = read_unit(cell)
    return bool(unit and (unit.time or unit.currency))


def _row_key(row: Row, heading: Heading, roles: dict[str, int]) -> str:
    """A row "set-up" holds names, or else times or prices."""
    cells = [cell for at, cell in enumerate(row.cells) if at not in roles.values()]
    if heading.key == "needs" and all(re.match(r"[$€£]?[\d.,]|[-–]?$", cell) for cell in cells):
        units = (read_unit(word) for cell in row.cells for word in re.findall(r"[^\W\d]+", cell))
        return "setup_time" if any(unit and unit.time for unit in units) else "setup_cost"
    return _IN_A_ROW.get(heading.key, heading.key)
