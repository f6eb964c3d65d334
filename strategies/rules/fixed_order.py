"""Rules that go down one list, skipping the tests that no longer matter."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...networks.arrays import Ints
from ...networks.problem import Problem
from ..policy import Policy


def listed(problem: Problem) -> Policy:
    """The order of the user's file: today's practice."""
    return in_order(problem, problem.listed)


def cheapest(problem: Problem) -> Policy:
    return in_order(problem, np.argsort(problem.costs, kind="stable"))


def in_order(problem: Problem, order: Sequence[int] | Ints) -> Policy:
    rank = np.argsort(order).tolist()

    def choose(state: Any) -> int:
        return min(problem.useful_tests(state), key=rank.__getitem__)

    return choose
