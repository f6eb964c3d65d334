"""What a D-matrix must be, and how large it may be."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, read_only
from ..errors import InputError, LimitError
from .rows import UNKNOWN, Cells

MOST_FAULTS = 50_000
MOST_CELLS = 100_000_000
MOST_OUTCOMES = UNKNOWN - 1
LARGEST_FIGURE = 1e100
"""Sums of priors and costs below this cannot overflow."""


def check_size(faults: int, tests: int) -> None:
    if faults > MOST_FAULTS or faults * tests > MOST_CELLS:
        raise LimitError(
            f"{faults:,} faults by {tests:,} tests is past the limit of {MOST_FAULTS:,} faults "
            f"and {MOST_CELLS:,} cells; split the matrix by subsystem"
        )


def checked_names(names: Sequence[str], what: str) -> tuple[str, ...]:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"the {what} {name!r} is named {count} times; give each its own name")
    return tuple(names)


def checked_cells(cells: ArrayLike, faults: int, tests: int) -> Cells:
    check_size(faults, tests)
    if not faults:
        raise InputError("the matrix has no faults; add one row for each")
    wrong = InputError(
        f"the cells must be {faults} rows of {tests} outcomes, "
        f"each a whole number below {MOST_OUTCOMES} or UNKNOWN"
    )
    try:
        given = np.asarray(cells)
        with np.errstate(invalid="ignore"):
            narrow = given.astype(np.uint8)
    except (ValueError, TypeError, OverflowError):
        raise wrong from None
    if given.shape != (faults, tests) or (narrow != given).any():
        raise wrong
    return read_only(narrow)


def checked_outcomes(
    outcomes: Sequence[Sequence[str]] | None, cells: Cells, tests: Sequence[str]
) -> tuple[tuple[str, ...], ...]:
    """The names of each test's outcomes: their numbers, if none are given."""
    widths = np.maximum((cells + np.uint8(1)).max(axis=0), 2).tolist()  # UNKNOWN wraps round to 0
    if outcomes is None:
        outcomes = [[str(outcome) for outcome in range(width)] for width in widths]
    if len(outcomes) != len(tests):
        raise InputError(f"there are {len(tests)} tests but {len(outcomes)} lists of outcomes")
    for test, words, width in zip(tests, outcomes, widths, strict=True):
        if not width <= len(set(words)) == len(words) <= MOST_OUTCOMES:
            raise InputError(
                f"the test {test} needs {width} to {MOST_OUTCOMES} outcomes with different names"
            )
    return tuple(map(tuple, outcomes))


def checked_figures(figures: ArrayLike | None, owners: Sequence[str], what: str) -> Floats:
    """One prior or cost for each of `owners`: 1, if none are given."""
    values = np.ones(len(owners)) if figures is None else np.array(figures, np.float64)
    if values.shape != (len(owners),):
        raise InputError(f"there are {values.size} {what}s; give {len(owners)}")
    for bad in np.flatnonzero(~((values >= 0) & (values <= LARGEST_FIGURE))).tolist():
        raise InputError(
            f"the {what} of {owners[bad]} is {values[bad]:g}; "
            f"give a number from 0 to {LARGEST_FIGURE:g}"
        )
    return read_only(values)
