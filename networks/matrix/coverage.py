"""How well the tests of a D-matrix detect and isolate its faults, whatever their order."""

import re
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools
from .dmatrix import DMatrix
from .floors import entropy
from .outcomes import TWO_WAY
from .redundancy import duplicate_tests, redundant_tests
from .rows import indices_of, lookalikes, surely_differ

FAULT_FREE = re.compile(
    r"(fault|failure)[ _-]?free|no[ _-]?(fault|failure)s?([ _-]?found)?|nff"
    r"|(system[ _-]?)?ok|none|good|healthy|normal|nominal",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Coverage:
    """Shares are of the faults' prior weight, the fault-free state apart. None is undefined."""

    fault_free: str | None
    """The row whose name says that nothing is wrong."""
    detection_coverage: float | None
    """The share that some test surely tells from the fault-free row, or else from all passes."""
    undetected: list[str]
    isolation_coverage: float | None
    """The share that the tests surely tell from every other row."""
    unit_isolation_coverage: float | None
    """The share that they surely tell from every row of another unit."""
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
    faulty = np.array([name != fault_free for name in matrix.faults])

    def share(flags: Bools | None) -> float | None:
        total = matrix.priors[faulty].sum()
        if flags is None or not total:
            return None
        return float(matrix.priors[faulty & flags].sum() / total)

    rows, names = matrix.rows, matrix.names
    detected = _detected(matrix, fault_free)
    missed = [] if detected is None else np.flatnonzero(faulty & ~detected)
    isolated, unit_isolated = _isolated(matrix)
    constant = rows.columns.min(axis=1) == rows.columns.max(axis=1)
    redundant = redundant_tests(matrix)
    answer_weights = np.bincount(rows.answers, rows.weights * rows.distinct).astype(float)
    bits = float(entropy(answer_weights))
    return Coverage(
        fault_free,
        share(detected),
        [matrix.faults[fault] for fault in missed],
        share(isolated),
        share(unit_isolated) if matrix.units else None,
        [names[test] for test in np.flatnonzero(constant)],
        {names[test]: names[kept] for test, kept in duplicate_tests(matrix).items()},
        None if redundant is None else [names[test] for test in redundant],
        bits,
        bits / float(np.log2(rows.widths[~constant].max(initial=2))),
    )


def _detected(matrix: DMatrix, fault_free: str | None) -> Bools | None:
    if fault_free is not None:
        healthy = matrix.cells[matrix.faults.index(fault_free)]
    elif all(matrix.outcomes(test) in TWO_WAY for test in matrix.listed):
        healthy = np.zeros(len(matrix.names), np.uint8)
    else:
        return None
    return np.count_nonzero(surely_differ(matrix.cells, healthy), axis=1) > 0


def _isolated(matrix: DMatrix) -> tuple[Bools, Bools]:
    """Whether each fault is surely told from all others, and from those of all other units."""
    alone, unit_alone = np.zeros((2, len(matrix.faults)), np.bool_)
    units = matrix.units or matrix.faults
    sizes = np.array([len(faults) for faults in matrix.row_faults])
    alike_rows = lookalikes(matrix.rows.columns) if matrix.has_unknowns else None
    for row, faults in enumerate(matrix.row_faults):
        alike = indices_of(next(alike_rows)) if alike_rows else [row]
        alone[faults] = sizes[alike].sum() == 1
        one_answer = (matrix.rows.answers[alike] == matrix.rows.answers[row]).all()
        unit_alone[faults] = one_answer and len({units[fault] for fault in faults}) == 1
    return alone, unit_alone
