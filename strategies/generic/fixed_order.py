"""A priority list: go down one fixed order of the actions, and skip those that no longer matter."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ...networks.arrays import Ints
from ...networks.problem import Problem
from ..core.policy import Solution


def stepwise(problem: Problem, order: Sequence[int] | Ints) -> Solution:
    """The policy that takes, in each state, the useful action that comes first in `order`.

    `order` lists every action once.
    """
    place_in_order = np.argsort(order).tolist()
    return Solution(partial(_earliest, problem, place_in_order))


def _earliest(problem: Problem, place_in_order: list[int], state: Any) -> int:
    return min(problem.useful_tests(state), key=place_in_order.__getitem__)
