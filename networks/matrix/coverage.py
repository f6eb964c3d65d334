"""Testability analysis: how well a D-matrix's tests detect and isolate its faults, in any order.

A test *surely* tells two rows apart if their cells differ and neither is unknown.
"""

import re
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..outcomes import TWO_WAY
from .dmatrix import DMatrix
from .floors import entropy
from .redundancy import duplicate_tests, redundant_tests
from .rows import indices_of, lookalikes, surely_differ

FAULT_FREE = re.compile(
    r"(fault|failure)[ _-]?free|no[ _-]?(fault|failure)s?([ _-]?found)?|nff"
    r"|(system[ _-]?)?ok|none|good|healthy|normal|nominal",
    re.IGNORECASE,
)
"""The names of a row that stands for no fault at all."""

MOST_SUSPECT_UNITS = 3
"""Isolation is reported to one unit, to two, and so on up to this many."""


@dataclass(frozen=True)
class Coverage:
    """Shares are of the faults' prior weight, the fault-free state apart. None is undefined."""

    fault_free: str | None
    """The row whose name says that nothing is wrong."""
    detection_coverage: float | None
    """The share that some test tells from the fault-free row, or else from all passes."""
    undetected: list[str]
    isolation_coverage: float | None
    """The share that the tests surely tell from every other row."""
    unit_isolation_coverage: float | None
    """The share that they surely tell from every row of another unit."""
    isolation_to_units: list[float] | None
    """The shares that they surely narrow to one unit, to two at most, and to three at most."""
    useless_tests: list[str]
    """Those whose column is the same under every fault."""
    duplicate_tests: dict[str, str]
    """Each test that splits the faults just as a test that is no dearer does, with that test."""
    redundant_tests: list[str] | None
    """Tests that can all go and leave any two faults as surely parted. None if too large."""
    entropy: float
    """Bits that every plan must learn."""
    entropy_bound: float
    """No plan makes fewer tests on average."""


def coverage(matrix: DMatrix) -> Coverage:
    fault_free = next((name for name in matrix.faults if FAULT_FREE.fullmatch(name)), None)
    is_fault = np.array([name != fault_free for name in matrix.faults])

    def share(flags: Bools | Floats | None) -> float | None:
        total = matrix.priors[is_fault].sum()
        if flags is None or not total:
            return None
        return float((matrix.priors * flags)[is_fault].sum() / total)

    detected = _detection(matrix, fault_free)
    undetected = [] if detected is None else np.flatnonzero(is_fault & (detected == 0))

    isolated, suspect_units = _isolated(matrix)
    to_units = [share(suspect_units <= most) for most in range(1, MOST_SUSPECT_UNITS + 1)]

    rows, names = matrix.rows, matrix.names
    is_constant = rows.columns.min(axis=1) == rows.columns.max(axis=1)
    duplicates = duplicate_tests(matrix)
    redundant = redundant_tests(matrix)

    answer_weights = np.bincount(rows.answers, rows.weights * rows.distinct).astype(float)
    bits = float(entropy(answer_weights))
    most_bits_per_test = float(np.log2(rows.widths[~is_constant].max(initial=2)))
    return Coverage(
        fault_free=fault_free,
        detection_coverage=share(detected),
        undetected=[matrix.faults[fault] for fault in undetected],
        isolation_coverage=share(isolated),
        unit_isolation_coverage=to_units[0] if matrix.units else None,
        isolation_to_units=None if to_units[0] is None else [each or 0.0 for each in to_units],
        useless_tests=[names[test] for test in np.flatnonzero(is_constant)],
        duplicate_tests={names[test]: names[kept] for test, kept in duplicates.items()},
        redundant_tests=None if redundant is None else [names[test] for test in redundant],
        entropy=bits,
        entropy_bound=bits / most_bits_per_test,
    )


def _detection(matrix: DMatrix, fault_free: str | None) -> Floats | None:
    """For each fault, the chance that some test reads otherwise than with no fault.

    An unknown cell notices nothing. None if it is not known how the tests read with no fault.
    """
    if fault_free is not None:
        healthy = matrix.cells[matrix.faults.index(fault_free)]
    elif all(matrix.outcomes(test) in TWO_WAY for test in matrix.listed):
        healthy = np.zeros(len(matrix.names), np.uint8)
    else:
        return None
    missed = np.where(surely_differ(matrix.cells, healthy).any(axis=1), 0.0, 1.0)
    for fault, test, chance in matrix.detection_chances:
        if healthy[test] == 1:
            missed[fault] *= chance
        elif healthy[test] == 0:
            missed[fault] *= 1 - chance
    return 1 - missed


def _isolated(matrix: DMatrix) -> tuple[Bools, Ints]:
    """For each fault: whether it is surely told from all others, and how many units stay suspect.

    The count stops once it has passed `MOST_SUSPECT_UNITS`.
    """
    alone = np.zeros(len(matrix.faults), np.bool_)
    suspects = np.zeros(len(matrix.faults), np.int64)
    units = matrix.units or matrix.faults
    units_of = [{units[fault] for fault in faults} for faults in matrix.row_faults]
    alike_rows = lookalikes(matrix.rows.columns) if matrix.has_unknowns else None
    for row, faults in enumerate(matrix.row_faults):
        alike = indices_of(next(alike_rows)).tolist() if alike_rows else [row]
        alone[faults] = len(alike) == len(faults) == 1
        blamed = set[str]()
        for other in alike:
            blamed |= units_of[other]
            if len(blamed) > MOST_SUSPECT_UNITS:
                break
        suspects[faults] = len(blamed)
    return alone, suspects
