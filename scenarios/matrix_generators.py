"""Make D-matrices to order: Garey and Graham's hard cases for splitting, and random ones."""

import numpy as np

from ..networks.errors import InputError, LimitError
from ..networks.matrix import UNKNOWN, DMatrix
from ..networks.matrix.checks import check_size

MOST_DIGITS = 12
"""The largest n of P(m, n), whose matrix has 2ⁿ rows and about three times as many columns."""


def garey_graham(m: int, n: int) -> DMatrix:
    """P(m, n): 2ⁿ equally likely strings of n bits, on which `splitting` can do badly.

    A test "A" + bits asks whether the string starts with those bits, which come in whole blocks of
    m. A test "B" + bits asks whether it ends with them, and they are more than m. As in the paper,
    the test "A" is useless, and each test for a single string is there as both kinds.
    """
    if not 0 < m < n:
        raise InputError(f"P({m}, {n}) does not exist; give whole numbers with 0 < m < n")
    if n > MOST_DIGITS:
        raise LimitError(f"P({m}, {n}) is past the limit of the matrix; keep n to {MOST_DIGITS}")
    strings = np.arange(2**n)
    # Each family of tests is a letter, a number of bits, and those bits of each string.
    families = [("A", length, strings >> (n - length)) for length in [*range(0, n, m), n]]
    families += [("B", length, strings % 2**length) for length in range(n, m, -1)]
    names: list[str] = []
    cells = np.zeros((2**n, sum(2**length for _, length, _ in families)), np.uint8)
    for kind, length, bits in families:
        cells[strings, len(names) + bits] = 1  # in a family, test v is positive if the bits are v
        names += [kind + _digits(value, length) for value in range(2**length)]
    return DMatrix([_digits(value, n) for value in range(2**n)], names, cells)


def _digits(value: int, length: int) -> str:
    return f"{value:0{length}b}" if length else ""


def random_matrix(
    faults: int,
    tests: int,
    seed: int = 0,
    *,
    density: float = 0.5,
    outcomes: int = 2,
    unknown: float = 0.0,
    units: int | None = None,
    skew: float = 1.0,
    dearest: int = 10,
) -> DMatrix:
    """A matrix in which a share `density` of the known cells are not 0, and `unknown` are unknown.

    Priors are log-normal with a deviation of `skew`, and costs are whole numbers from 1 to
    `dearest`. With `units`, each fault belongs to one of that many.
    """
    check_size(faults, tests)
    rng = np.random.default_rng(seed)
    cells = rng.integers(1, outcomes, (faults, tests), np.uint8)
    cells[rng.random(cells.shape, np.float32) >= density] = 0
    cells[rng.random(cells.shape, np.float32) < unknown] = UNKNOWN
    return DMatrix(
        [f"F{fault + 1}" for fault in range(faults)],
        [f"T{test + 1}" for test in range(tests)],
        cells,
        rng.lognormal(0, skew, faults),
        rng.integers(1, dearest + 1, tests),
        None if units is None else [f"U{unit + 1}" for unit in rng.integers(units, size=faults)],
        [[str(outcome) for outcome in range(outcomes)]] * tests,
    )
