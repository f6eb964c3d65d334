"""Validates the arguments of a D-matrix, and states how large one may be."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Floats, read_only
from ..errors import InputError, LimitError
from ..labelled import in_order, labels_of, spread
from .rows import EVEN, HALF, UNKNOWN, Cells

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
    if isinstance(names, Set) or not isinstance(names, Iterable):
        raise InputError(f"the {what}s must be a list of names")
    names = list(map(str, names))
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"the {what} {name!r} is named {count} times; give each its own name")
    return tuple(names)


def checked_cells(
    cells: Any, fault_names: Sequence[str], test_names: Sequence[str]
) -> tuple[Cells, Floats | None]:
    """The outcomes by fault and test, and a table of detection chances if any cell is a chance."""
    faults, tests = len(fault_names), len(test_names)
    check_size(faults, tests)
    if not faults:
        raise InputError("the matrix has no faults; add one row for each")
    if hasattr(cells, "columns"):  # a data frame's items are its columns
        cells = cells.T
    rows = in_order(fault_names, "row of cells", cells)
    if isinstance(rows, list) and rows and labels_of(rows[0]) is not None:
        rows = [in_order(test_names, "cell", row) for row in rows]
    wrong = InputError(
        f"the cells must be {faults} rows of {tests} outcomes, "
        f"each a whole number below {MOST_OUTCOMES}, a chance of outcome 1, or UNKNOWN"
    )
    try:
        given, detection = _split_off_chances(np.asarray(rows))
        with np.errstate(invalid="ignore"):
            narrow = given.astype(np.uint8)
    except (ValueError, TypeError, OverflowError):
        raise wrong from None
    if given.shape != (faults, tests) or (narrow != given).any():
        raise wrong
    return read_only(narrow), detection


def _split_off_chances(cells: NDArray[Any]) -> tuple[NDArray[Any], Floats | None]:
    """The cells with UNKNOWN for each that is between 0 and 1, and a table of those chances."""
    if cells.dtype.kind != "f":
        return cells, None
    is_chance = (cells > 0) & (cells < 1)
    if not is_chance.any():
        return cells, None
    chances = np.where(cells == EVEN, HALF, cells.astype(float))
    return np.where(is_chance, UNKNOWN, cells), read_only(np.where(is_chance, chances, EVEN))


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
        if len(set(words)) < len(words) or not width <= len(words) <= MOST_OUTCOMES:
            raise InputError(
                f"the test {test} needs {width} to {MOST_OUTCOMES} outcomes with different names"
            )
    return tuple(map(tuple, outcomes))


def checked_figures(figures: ArrayLike | None, owners: Sequence[str], what: str) -> Floats:
    """One prior or cost for each of `owners`: 1, if none are given."""
    values = spread(owners, what, 1 if figures is None else figures)
    is_in_range = (values >= 0) & (values <= LARGEST_FIGURE)  # false for NaN too
    if not is_in_range.all():
        bad = int(np.argmin(is_in_range))
        raise InputError(
            f"the {what} of {owners[bad]} is {values[bad]:g}; "
            f"give a number from 0 to {LARGEST_FIGURE:g}"
        )
    return read_only(values)
