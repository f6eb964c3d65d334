"""Read a D-matrix (dependency matrix) from a table with a row per fault and a column per test.

`matrix_layout.py` finds where each thing stands, and `matrix_cells.py` reads the outcomes of a
test. This module reads the names, the priors and the figures, and puts the matrix together.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..networks.errors import InputError, located, some_of
from ..networks.matrix import DMatrix
from ..networks.matrix.checks import LARGEST_FIGURE, check_size
from ..networks.matrix.rows import UNKNOWN
from ..simulator.column_use import ColumnUse
from .column_names import ColumnNames
from .figure_columns import cell_value, columns_with_units
from .headings import Column, Heading
from .matrix_cells import (
    CellError,
    detection_chances,
    read_column,
    spells_out_passes,
)
from .matrix_layout import MatrixLayout, read_layout
from .matrix_work import MatrixWork
from .measures import DIMENSIONS, Measures
from .table import Row, Table
from .unit_doubts import refuse_doubtful_units

_HAS_UNIT = re.compile("[a-df-z/]", re.IGNORECASE)
"""A stroke or a letter, as in "2/y" or "5 FIT". An "e" may be the exponent of "1e-6"."""
_ENDS_IN_PERCENT = re.compile(r"[(\[]%[)\]]$")
"""The end of a heading such as "BIT (%)"."""

UNKNOWN_MODEL = (
    "An unknown cell is taken to be any of its test's outcomes, each as likely, independently of "
    "other cells, and the same if the test is repeated."
)
CHANCE_MODEL = (
    "A cell between 0 and 1 is taken to be the chance that its test detects the fault, "
    "independently of other cells. With wrong_verdict_cost, or in the restore job, the test may be "
    "made again, with that chance each time."
)


def read_matrix(path: Path, measures: Measures, own_names: ColumnNames | None = None) -> MatrixWork:
    """The D-matrix in a CSV file or a workbook. `own_names` are the user's names for columns."""
    own_names = own_names or ColumnNames()
    with located(path):
        layout = read_layout(path, own_names)
        table = layout.table
        matrix = _matrix(layout, measures)
        of_tests = _test_figures(table, layout.tests, layout.of_tests, measures)
        columns = columns_with_units(table, layout.of_faults, layout.unit_row, measures)
        unused = _unused_rows(layout)
        refuse_doubtful_units(table, columns, layout.faults, unused, (), own_names, measures)
        of_faults = [_fault_figures(table, row, columns, measures) for row in layout.faults]
    notes = list(_notes(matrix, layout.priors is None, layout.skipped))
    time_unit = layout.of_tests["duration"][1].unit if "duration" in layout.of_tests else ""
    header = table.header.cells
    taken = _taken(layout, columns, measures)
    use = ColumnUse.of(path.name, header, taken, own_names.ignored(header))
    by_test = dict(zip(matrix.names, of_tests, strict=True))
    return MatrixWork(matrix, by_test, of_faults, notes, use, time_unit)


def _matrix(layout: MatrixLayout, measures: Measures) -> DMatrix:
    """The faults, tests, priors, units and outcomes, without the costs of the tests."""
    table = layout.table
    check_size(len(layout.faults), len(layout.tests))
    faults = _names(table, [(row, layout.roles["fault"]) for row in layout.faults], "fault")
    tests = _names(table, [(table.header, column) for column in layout.tests], "test")
    priors = _priors(layout, *layout.priors, measures) if layout.priors else None
    units = _units(layout, faults) if "unit" in layout.roles else None
    cells, outcomes = _cells(table, layout.faults, layout.tests)
    return DMatrix(faults, tests, cells, priors, None, units, outcomes)


def _unused_rows(layout: MatrixLayout) -> list[Row]:
    figure_rows = [row for row, _ in layout.of_tests.values()]
    used = {row.number for row in (*layout.faults, *figure_rows, layout.unit_row) if row}
    return [row for row in layout.table.rows if row.number not in used]


def _taken(
    layout: MatrixLayout, columns: dict[str, Column], measures: Measures
) -> dict[int, tuple[str, str]]:
    """The key of each column that was read, and words on its unit, as `ColumnUse.of` takes them."""
    taken: dict[int, tuple[str, str]] = dict.fromkeys(layout.tests, ("test", ""))
    taken |= {column: (role, "") for role, column in layout.roles.items()}
    for key, (column, heading) in columns.items():
        taken[column] = key, measures.unit_words(key, heading.unit)
    if layout.priors:
        column, heading = layout.priors
        taken[column] = "prior", "" if heading.key == "prior" else f"from its {heading.key}"
    return taken


def _test_figures(
    table: Table, tests: list[int], rows: dict[str, tuple[Row, Heading]], measures: Measures
) -> list[dict[str, Any]]:
    """The figures of each test, from the `rows` that give one key each."""
    figures: list[dict[str, Any]] = [{} for _ in tests]
    for key, (row, heading) in rows.items():
        for own, column in zip(figures, tests, strict=True):
            value = _figure(table, row, column, heading, measures)
            if value is not None:
                own[key] = value
            elif key == "cost":
                raise table.fault(row, column, "the cost is missing; add it")
    return figures


def _fault_figures(
    table: Table, row: Row, columns: dict[str, Column], measures: Measures
) -> dict[str, Any]:
    values = {key: _figure(table, row, *column, measures) for key, column in columns.items()}
    return {key: value for key, value in values.items() if value is not None}


def _name(table: Table, row: Row, column: int) -> str:
    return " ".join(
        unicodedata.normalize("NFC", table.text(row, column)).replace("\0", " ").split()
    )


def _names(table: Table, places: list[tuple[Row, int]], what: str) -> list[str]:
    """The names in the cells at `places`, which must be filled and distinct."""
    seen: dict[str, tuple[Row, int]] = {}
    for row, column in places:
        name = _name(table, row, column)
        if not name:
            raise InputError(f"{table.place(row, column)}: the {what} has no name; add one")
        if name in seen:
            raise InputError(
                f"{table.place(row, column)}: the name {name!r} is used twice, first in "
                f"{table.place(*seen[name])}; give each {what} its own name"
            )
        seen[name] = row, column
    return list(seen)


def _figure(table: Table, row: Row, column: int, heading: Heading, measures: Measures) -> Any:
    value = cell_value(table, row, column, heading, measures)
    if heading.key in DIMENSIONS and value is not None:
        _check_range(table, row, column, heading.key, value)
    return value


def _check_range(table: Table, row: Row, column: int, what: str, figure: float) -> None:
    if figure < 0:
        cause = f"is negative ({row.cells[column]}); give a number of 0 or more"
        raise table.fault(row, column, f"the {what} {cause}")
    if figure > LARGEST_FIGURE:
        raise table.fault(row, column, f"the {what} is over {LARGEST_FIGURE:g}; scale them down")


def _priors(layout: MatrixLayout, column: int, heading: Heading, measures: Measures) -> list[float]:
    """The weight of each fault, from a column of priors, of failure rates or of mtbfs.

    Weights may be on any scale, so the column's unit matters only if some cell has its own.
    """
    table = layout.table
    rows = layout.faults
    unit_below = layout.unit_row.cells[column] if layout.unit_row else ""
    in_percent = "%" in table.header.cells[column] + unit_below
    read = table.number
    if heading.key != "prior" and any(_HAS_UNIT.search(row.cells[column]) for row in rows):
        unit = heading.unit or unit_below
        read = partial(table.figure, key=heading.key, unit=unit, measures=measures)
        in_percent = False  # the unit holds it
    priors: list[float] = []
    for row in rows:
        if not row.cells[column]:
            mend = "add it, or name the row 'cost' if it holds the costs"
            raise table.fault(row, column, f"the prior is missing; {mend}")
        figure = read(row, column)
        _check_range(table, row, column, "prior", figure)
        if in_percent and "%" not in row.cells[column]:
            figure /= 100
        if heading.key == "mtbf" and not figure:
            raise table.fault(row, column, "the mtbf is 0; give a time above 0")
        priors.append(1 / figure if heading.key == "mtbf" else figure)
    return priors


def _units(layout: MatrixLayout, faults: list[str]) -> list[str]:
    """The replaceable unit of each fault, or the fault itself if it names none. Case is ignored."""
    spellings: dict[str, str] = {}
    units = [_name(layout.table, row, layout.roles["unit"]) for row in layout.faults]
    return [
        spellings.setdefault(unit.casefold(), unit) or fault
        for fault, unit in zip(faults, units, strict=True)
    ]


def _cells(
    table: Table, rows: list[Row], tests: list[int]
) -> tuple[NDArray[Any], list[tuple[str, ...]]]:
    """The matrix of faults by tests, and the names of each test's outcomes.

    A cell is the number of an outcome, or `UNKNOWN`. If any cell gives a chance of detection, the
    matrix is of floats and that cell holds the chance.
    """
    columns = list(zip(*(row.cells for row in rows), strict=False))
    distinct = {column: set(columns[column]) for column in tests}
    maybe_errors = [column for column in tests if any(cell[:1] == "#" for cell in distinct[column])]
    table.check_cells(rows, maybe_errors)
    blank_is_pass = not spells_out_passes(set[str]().union(*distinct.values()))
    cells: NDArray[Any] = np.empty((len(tests), len(rows)), np.uint8)
    outcomes: list[tuple[str, ...]] = []
    for test, column in enumerate(tests):
        in_percent = _ENDS_IN_PERCENT.search(table.header.cells[column]) is not None
        chances = detection_chances(distinct[column], in_percent)
        words = columns[column]
        if chances:  # they are read as unknown outcomes at first, and filled in below
            words = ["?" if cell in chances else cell for cell in words]
        try:
            numbers, names = read_column(words, blank_is_pass)
        except CellError as error:
            raise table.fault(rows[error.fault], column, error) from None
        cells[test] = np.frombuffer(numbers, np.uint8)
        if chances:
            cells = cells.astype(float, copy=False)
            # Each cell gets its chance if it has one, and else keeps the number of its outcome.
            cells[test] = list(map(chances.get, columns[column], numbers))
        outcomes.append(names)
    return np.ascontiguousarray(cells.T), outcomes


def _notes(matrix: DMatrix, no_priors: bool, skipped: list[str]) -> Iterator[str]:
    """What was assumed in reading the matrix, in sentences for the user."""
    if no_priors:
        yield "There is no prior column, so all faults are equally likely."
    if (matrix.cells == UNKNOWN).sum() > len(matrix.detection_chances):
        yield UNKNOWN_MODEL
    if matrix.detection_chances:
        yield CHANCE_MODEL
    many_way = [
        f"{name} ({some_of(matrix.outcomes(test), 4)})"
        for test, name in enumerate(matrix.names)
        if len(matrix.outcomes(test)) > 2
    ]
    if many_way:
        yield f"These tests have more than two outcomes: {some_of(many_way)}."
    if skipped:
        yield f"These rows are not used: {some_of(map(repr, skipped))}."
