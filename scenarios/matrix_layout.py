"""Work out which rows and columns of a D-matrix's table are faults, tests and figures.

A D-matrix has a row for each fault and a column for each test. Other rows give a figure of each
test, and other columns a figure of each fault:

    fault,prior,T1,T2,mttr
    cost,,1,2,
    psu,0.7,1,0,30 min

A test may have any name, so a column with a heading such as "Time" is judged by its cells too.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..networks.errors import InputError
from ..networks.outcomes import PASS_FAIL
from .column_names import IGNORE, ColumnNames
from .heading_words import MATRIX_HEADINGS, PRIOR_OR_TEST, TOTAL_LABELS, bare_heading, headings_of
from .headings import NAMED_BY_USER, Column, Heading, Vocabulary
from .lookalikes import suggested_key
from .matrix_cells import is_two_way, word_of
from .table import Row, Table, read_table_under
from .unit_names import read_unit

_ROLES = {
    heading: role for role in MATRIX_HEADINGS for heading in headings_of(role, MATRIX_HEADINGS)
}
"""The role that each heading gives its column: "fault", "prior", "unit" or "remark"."""

_PRIOR_KEYS = "failure_rate", "fit", "afr", "mtbf"
"""The figures from which the priors follow if no column states them, the preferred first."""
_KEYS_OF_BOTH = "cost", "part_cost", "duration", "mttr", "needs", "site", "setup_cost", "setup_time"
_FAULT_KEYS = *_KEYS_OF_BOTH, *_PRIOR_KEYS, "swap"
MATRIX_KEYS = "fault", "prior", "unit", "test", *_FAULT_KEYS
_TEST_VOCABULARY = Vocabulary((*_KEYS_OF_BOTH, "false_alarm", "miss", "instructions"))
_MEANING_IN_A_COLUMN = {"cost": "part_cost", "duration": "mttr"}
"""A column holds figures of faults, so its cost or time is that of the replacement."""
_MEANING_IN_A_ROW = {"part_cost": "cost"}
"""A row holds figures of tests, so its price is the cost of the test."""
_NEVER_TESTS = "mttr", "failure_rate", "mtbf", "swap"
"""A column that is headed by one of these very keys holds that figure, whatever its cells."""
_STARTS_WITH_DIGIT = re.compile(r"\W*\d")
_AMOUNT_OR_BLANK = re.compile(r"[$€£]?[\d.,]|[-–]?$")
"""The start of "$5" or "10 min", or the whole of a cell that is empty or a dash."""
_LETTERS = re.compile(r"[^\W\d]+")


class MatrixLayout(NamedTuple):
    """Where each thing stands in the table of a D-matrix. Columns are given by their index."""

    table: Table
    roles: dict[str, int]
    """The columns "fault" and, if they are there, "prior" and "unit"."""
    tests: list[int]
    """The column of each test."""
    faults: list[Row]
    """The row of each fault."""
    of_tests: dict[str, tuple[Row, Heading]]
    """The row of each figure of a test, by its key."""
    of_faults: dict[str, Column]
    """The column of each figure of a fault, by its key."""
    priors: Column | None
    """The column from which the priors come: their own, or one of failure rates or mtbfs."""
    unit_row: Row | None
    """The row of units under the header, if there is one."""
    skipped: list[str]
    """The names of the rows that are not used."""


def read_layout(path: Path, names: ColumnNames) -> MatrixLayout:
    """The layout of the table at `path`. `names` says what the user's own headings mean."""
    table = read_table_under(path, partial(_header_lacks, names), "fault,prior,T1,T2")
    fault_vocabulary = Vocabulary(_FAULT_KEYS, names=names)
    roles, candidates = _roles(table, names)
    table.check_cells(table.rows, [roles["fault"]])
    width = max(*roles.values(), *candidates) + 1
    rows, figure_rows, skipped = _sort_rows(table, fault_vocabulary, roles, width)
    columns = _figure_columns(table, fault_vocabulary, candidates, rows, figure_rows)
    tests = _tests(table, candidates, columns)

    sources_of_priors = [(roles["prior"], Heading("prior", "", 0))] if "prior" in roles else []
    sources_of_priors += [columns.pop(key) for key in _PRIOR_KEYS if key in columns]
    priors = sources_of_priors[0] if sources_of_priors else None
    numeric_columns = [column for column, _ in columns.values()]
    if priors is None:
        _refuse_unread_priors(table, tests, rows, figure_rows, names)
    else:
        numeric_columns.append(priors[0])

    has_unit_row = rows and table.gives_units(rows[0], roles["fault"], numeric_columns)
    unit_row = rows.pop(0) if has_unit_row else None
    if not rows:
        raise InputError("there are no faults below the header; add one row for each")
    return MatrixLayout(table, roles, tests, rows, figure_rows, columns, priors, unit_row, skipped)


def _role(heading: str, names: ColumnNames) -> str | None:
    """The role of a column, as in `_ROLES`. None for one that holds a test or a figure."""
    named = names.get(heading)
    if named is None:
        return _ROLES.get(bare_heading(heading))
    if named.key == IGNORE:
        return "remark"
    return named.key if named.key in MATRIX_HEADINGS else None


def _header_lacks(names: ColumnNames, cells: list[str]) -> str | None:
    if any(_role(cell, names) == "fault" or bare_heading(cell) == "prior" for cell in cells):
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
            raise InputError(_second_column_message(table, column, role))
        if role is None and (header.cells[column] or any(_filled(table.rows, column))):
            tests.append(column)
        elif role not in (None, "remark"):
            roles[role] = column
    if "fault" not in roles:
        # The header has "prior", then. The first column before that one names the faults.
        if not tests or tests[0] > roles["prior"]:
            raise InputError(f"row {header.number}: no column names the faults; head it 'fault'")
        roles["fault"] = tests.pop(0)
    if not header.cells[0] and tests[:1] == [0]:  # the row numbers that a data frame writes
        tests.pop(0)
    if not tests:
        raise InputError(f"row {header.number}: there are no tests; add one column for each")
    return roles, tests


def _second_column_message(table: Table, column: int, role: str | None) -> str:
    place = table.place(table.header, column)
    return f"{place}: a second column gives the {role}; remove it, or rename it if it is a test"


def _figure_columns(
    table: Table,
    fault_vocabulary: Vocabulary,
    candidates: list[int],
    rows: list[Row],
    figure_rows: dict[str, tuple[Row, Heading]],
) -> dict[str, Column]:
    """The columns among `candidates` that hold a figure of each fault, by their keys.

    A column with a heading such as "Time" is still a test if it has a test's cost or duration, or
    if its cells are the two outcomes of a test.
    """
    columns: dict[str, Column] = {}
    price_rows = [figure_rows[key][0] for key in ("cost", "duration") if key in figure_rows]
    for column in candidates:
        heading = fault_vocabulary.read(table.header.cells[column])
        if heading is None:
            continue
        is_sure = heading.rank == NAMED_BY_USER or (
            heading.rank == 0 and heading.key in _NEVER_TESTS
        )
        has_price = any(cell.strip("0.,-–") for cell in _filled(price_rows, column))
        cells = set(_filled(rows, column))
        if not is_sure and (has_price or (len(cells) > 1 and is_two_way(cells))):
            continue
        key = _MEANING_IN_A_COLUMN.get(heading.key, heading.key)
        if key in columns:
            raise InputError(_second_column_message(table, column, key))
        columns[key] = column, heading._replace(key=key)
    return columns


def _tests(table: Table, candidates: list[int], figures: dict[str, Column]) -> list[int]:
    """The columns among `candidates` that do not hold `figures`."""
    taken = {column for column, _ in figures.values()}
    tests = [column for column in candidates if column not in taken]
    if not tests:
        raise InputError(f"row {table.header.number}: there are no tests; add one column for each")
    return tests


def _refuse_unread_priors(
    table: Table,
    tests: list[int],
    rows: list[Row],
    figure_rows: dict[str, tuple[Row, Heading]],
    names: ColumnNames,
) -> None:
    """Refuse to take the faults as equally likely beside numbers headed like "Vendor MTBF"."""
    of_tests = [row for row, _ in figure_rows.values()]
    for column in tests:
        heading = table.header.cells[column]
        if names.get(heading):
            continue
        is_priced = any(_filled(of_tests, column))
        is_first_and_vague = column == tests[0] and bare_heading(heading) in PRIOR_OR_TEST
        if is_first_and_vague or (not is_priced and suggested_key(heading, ("mtbf", "p"))):
            cells = set(_filled(rows, column))
            if not is_two_way(cells) and any(_STARTS_WITH_DIGIT.match(cell) for cell in cells):
                raise InputError(
                    f"{table.place(table.header, column)}: {heading!r} could be the priors or a "
                    f"test; head it 'prior' or 'MTBF', or add --column \"test={heading}\""
                )


def _filled(rows: Iterable[Row], column: int) -> Iterator[str]:
    """The cells of `column` in `rows` that are not empty."""
    return (row.cells[column] for row in rows if column < len(row.cells) and row.cells[column])


def _sort_rows(
    table: Table, fault_vocabulary: Vocabulary, roles: dict[str, int], width: int
) -> tuple[list[Row], dict[str, tuple[Row, Heading]], list[str]]:
    """The rows of the faults, those of the tests' figures by key, and the names of unused rows.

    `width` is the number of cells that a row needs, to reach the last column that is read.
    """
    faults: list[Row] = []
    figures: dict[str, tuple[Row, Heading]] = {}
    skipped: list[str] = []
    prior_columns = _prior_columns(table, fault_vocabulary, roles)
    for row in table.rows:
        is_comment = row.cells[0].startswith("# ") and not any(row.cells[width - 1 : width])
        if row.cells == table.header.cells or is_comment or _is_title(row, width):
            continue
        name = next(_filled([row], roles["fault"]), row.cells[0])
        heading = _TEST_VOCABULARY.read(name)
        if bare_heading(name) in TOTAL_LABELS or (heading and heading.key == "mttr"):
            skipped.append(name)
        elif len(row.cells) < width:
            raise InputError(
                f"{table.place(row, len(row.cells))}: the row of {name!r} has {len(row.cells)} "
                f"cells and the header {width}; fill it in or remove it"
            )
        elif heading is None or _is_fault_despite_name(row, heading, prior_columns):
            faults.append(row)
        else:
            key = _row_key(row, heading, roles)
            if key in figures:
                earlier, _ = figures[key]
                place = table.place(row, roles["fault"])
                raise InputError(f"{place}: row {earlier.number} gives the {key}s too; keep one")
            unit = heading.unit or _unit_beside_name(row, roles, prior_columns)
            figures[key] = row, Heading(key, unit, heading.rank)
    return faults, figures, skipped


def _prior_columns(table: Table, fault_vocabulary: Vocabulary, roles: dict[str, int]) -> list[int]:
    """The columns whose headings say that they hold priors, failure rates or mtbfs."""
    headings = enumerate(map(fault_vocabulary.read, table.header.cells))
    columns = [column for column, heading in headings if heading and heading.key in _PRIOR_KEYS]
    if "prior" in roles:
        columns.append(roles["prior"])
    return columns


def _unit_beside_name(row: Row, roles: dict[str, int], prior_columns: list[int]) -> str:
    """The unit that a row of the tests' figures gives in a spare cell, as in "cost,EUR,1,2"."""
    for column in (*roles.values(), *prior_columns):
        if column != roles["fault"] and _is_time_or_money(row.cells[column]):
            return row.cells[column]
    return ""


def _is_fault_despite_name(row: Row, heading: Heading, prior_columns: list[int]) -> bool:
    """Whether a row named like a figure, such as "Time", holds a prior above 0 or outcomes."""
    if heading.key == "cost":
        return False
    priors = [cell for column in prior_columns for cell in _filled([row], column)]
    if any(re.search("[1-9]", cell) for cell in priors):
        return True
    words = {word_of(cell) for cell in row.cells}
    return not words.isdisjoint(PASS_FAIL) or (heading.key == "site" and {"0", "1"} <= words)


def _is_title(row: Row, width: int) -> bool:
    """Whether `row` is a title merged across the table: one long text in three or more cells.

    The text must be over five characters, so that a row of "pass" or "false" is no title.
    """
    filled = [cell for cell in row.cells if cell]
    return width > 2 and len(filled) > 2 and len(set(filled)) == 1 and len(filled[0]) > 5


def _is_time_or_money(cell: str) -> bool:
    unit = read_unit(cell)
    return bool(unit and (unit.time or unit.currency))


def _row_key(row: Row, heading: Heading, roles: dict[str, int]) -> str:
    """The key of a row of the tests' figures. A row "set-up" may hold names, times or prices."""
    cells = [cell for column, cell in enumerate(row.cells) if column not in roles.values()]
    if heading.key == "needs" and all(map(_AMOUNT_OR_BLANK.match, cells)):
        units = [read_unit(word) for cell in row.cells for word in _LETTERS.findall(cell)]
        return "setup_time" if any(unit and unit.time for unit in units) else "setup_cost"
    return _MEANING_IN_A_ROW.get(heading.key, heading.key)
