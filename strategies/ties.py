"""The one rule for ties: scores within a relative 1e-9 are equal, and the first test wins.

The first test is the leftmost switch of the expression, or the leftmost column of the D-matrix.
Without a tolerance, rounding errors would choose between equally good tests. The rules rank their
tests with these functions.
"""

from math import floor, inf, log

import numpy as np

from ..networks.arrays import Floats, Ints
from ..networks.kernels import kernel

TOLERANCE = 1e-9
"""Two scores that differ by less than this share are tied."""

ROUNDING_TOLERANCE = TOLERANCE / 1000
"""Two exact costs that differ by less than this share are the same sum, rounded differently."""


def first_best(scores: Floats) -> int:
    """The first index whose score ties with the largest."""
    best = scores.max()
    slack = abs(best) * TOLERANCE if np.isfinite(best) else 0
    is_tied = scores >= best - slack
    return int(np.argmax(is_tied))


def best_first(scores: Floats) -> Ints:
    """The indices from the largest score down, for scores of 0 or more.

    A sort needs ties to be transitive, which "within a tolerance" is not. So scores are compared by
    their logarithms, rounded to whole multiples of the tolerance. Those that round alike keep their
    order.
    """
    with np.errstate(divide="ignore"):
        ranks = np.round(np.log(scores) / TOLERANCE)
    return np.argsort(-ranks, kind="stable")


def per_cost(gains: Floats, costs: Floats) -> Floats:
    """Gain per unit cost. A free test never does harm, so it scores infinity."""
    with np.errstate(over="ignore"):
        return np.divide(gains, costs, out=np.full(len(gains), np.inf), where=costs > 0)


@kernel
def rank_per_cost(gain: float, cost: float) -> float:
    """A key that sorts as `per_cost` does: log(gain / cost) in whole units of the tolerance."""
    if cost == 0:
        return inf
    if gain == 0:
        return -inf
    return float(floor((log(gain) - log(cost)) / TOLERANCE + 0.5))
