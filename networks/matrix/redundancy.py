"""Finds the tests that isolation could do without: duplicates, and others by greedy elimination."""

import numpy as np

from ..arrays import Bools
from .dmatrix import DMatrix
from .rows import UNKNOWN, Cells, surely_differ

MOST_CELL_COMPARISONS = 2e9
"""With unknown cells, every pair of rows is compared under every test."""

_FEWEST_TESTS_COUNTED = 20
"""The table of pairs needs its memory however few the tests are, so they count as this many."""


def duplicate_tests(matrix: DMatrix) -> dict[int, int]:
    """Each test that splits the faults just as one that is no dearer does, with that test."""
    kept: dict[bytes, int] = {}
    twins: dict[int, int] = {}
    for test in np.argsort(matrix.costs, kind="stable").tolist():
        column = matrix.rows.columns[test]
        outcomes, first_rows = np.unique(column, return_index=True)
        if len(outcomes) > 1 and UNKNOWN not in outcomes:  # an unknown cell is a draw of its own
            # Number the outcomes in the order of their first rows, so that equal splits look alike.
            renumbered = np.zeros(UNKNOWN, np.uint8)
            renumbered[outcomes] = np.argsort(np.argsort(first_rows))
            twins[test] = kept.setdefault(renumbered[column].tobytes(), test)
    return {test: twin for test, twin in sorted(twins.items()) if test != twin}


def redundant_tests(matrix: DMatrix) -> list[int] | None:
    """Drop each test, dearest first, if those that are left surely part every pair that it does.

    None if the matrix has unknown cells and is too large for that.
    """
    columns = matrix.rows.columns
    order = np.argsort(matrix.costs, kind="stable")[::-1].tolist()
    if not matrix.has_unknowns:
        return sorted(_drop_while_rows_differ(columns, order))
    if max(len(columns), _FEWEST_TESTS_COUNTED) * columns.shape[1] ** 2 > MOST_CELL_COMPARISONS:
        return None
    return sorted(_drop_while_pairs_are_parted(columns, order))


def _drop_while_rows_differ(columns: Cells, order: list[int]) -> list[int]:
    """Drop each test in `order` without which all rows still differ. Returns those dropped.

    A row's checksum is Σ cell × salt over the tests that are left, modulo 2 ** 64. Rows with
    different checksums differ, so a collision could only keep a test too many.
    """
    salts = np.random.default_rng(0).integers(2**64, size=len(columns), dtype=np.uint64) | 1
    checksums = np.zeros(columns.shape[1], np.uint64)
    for test in order:
        checksums += columns[test] * salts[test]
    dropped: list[int] = []
    for test in order:
        without = checksums - columns[test] * salts[test]
        if np.diff(np.sort(without)).all():
            checksums = without
            dropped.append(test)
    return dropped


def _drop_while_pairs_are_parted(columns: Cells, order: list[int]) -> list[int]:
    """Drop each test in `order` that is not the last to surely part some pair of rows."""

    def parted_by(test: int) -> Bools:
        return surely_differ(columns[test, :, None], columns[test])

    rows = columns.shape[1]
    parting = np.zeros((rows, rows), np.int32)  # how many of the tests left part each pair
    for test in order:
        parting += parted_by(test)
    dropped: list[int] = []
    for test in order:
        parted = parted_by(test)
        if not (parted & (parting == 1)).any():
            parting -= parted
            dropped.append(test)
    return dropped
