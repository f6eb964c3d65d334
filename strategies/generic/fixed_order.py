"""A non-adaptive rule: go down one list, and skip the tests that no longer matter."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ...networks.arrays import Ints
from ...networks.problem import Problem
from ..core.policy import Solution


def stepwise(problem: Problem, order: Sequence[int] | Ints) -> Solution:
    """In each state, the useful action that comes first in `order`."""
    ranks = np.argsort(order).tolist()
    return Solution(partial(_earliest, problem, ranks))


def _earliest(problem: Problem, ranks: list[int], state: Any) -> int:
    return min(problem.useful_tests(state), key=ranks.__getitem__)
