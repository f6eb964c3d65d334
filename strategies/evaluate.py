"""The exact expected cost of a diagram, in one pass from its verdicts back to its start."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..networks.arrays import Floats, Ints
from ..networks.kernels import kernel
from ..networks.network import Network
from ..networks.problem import Problem
from .diagram import Diagram


def costs_to_go(diagram: Diagram, costs: NDArray[Any], chances: NDArray[Any]) -> NDArray[Any]:
    """The expected cost from each node on, given each test's cost and each branch's chance.

    Arrays of objects may hold fractions or symbols.
    """
    to_go = costs[diagram.tests]
    run = _add_branches if to_go.dtype == object else _add_branches.sized(chances.size)
    run(diagram.children, chances, to_go)
    return to_go


@kernel
def _add_branches(children: Ints, chances: NDArray[Any], to_go: NDArray[Any]) -> None:
    for node in range(len(children) - 1, -1, -1):
        for outcome in range(children.shape[1]):
            if children[node, outcome] >= 0:
                to_go[node] += chances[node, outcome] * to_go[children[node, outcome]]


def branch_chances(diagram: Diagram, problem: Problem) -> Floats:
    """The chance of each outcome at each node, under the figures of `problem`."""
    if isinstance(problem, Network):  # independent switches: the state does not matter
        return np.column_stack((problem.q, problem.p))[diagram.tests]
    chances = np.zeros(diagram.children.shape)
    for node, state in enumerate(diagram.states(problem)):
        row = problem.chances(state, int(diagram.tests[node]))
        chances[node, : len(row)] = row
    return chances


def expected_cost(diagram: Diagram, problem: Problem) -> float:
    """The exact expected cost of `diagram` under the figures of `problem`."""
    if not len(diagram):
        return 0.0
    return float(costs_to_go(diagram, problem.costs, branch_chances(diagram, problem))[0])
