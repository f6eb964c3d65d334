"""The expected cost of a plan: exact from its diagram, or sampled where no diagram fits."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..networks.arrays import Floats, Ints
from ..networks.kernels import kernel
from ..networks.network import Network
from ..networks.problem import Problem
from .diagram import Diagram
from .paths import Walk


class Estimate(NamedTuple):
    mean: float
    ci95: tuple[float, float]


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


def sample_costs(problem: Problem, walk: Walk, count: int, seed: int = 0) -> Floats:
    """The costs of `count` incidents. Every plan meets the same ones under the same seed."""
    rng = np.random.default_rng(seed)
    batch = max(1, 2_000_000 // len(problem.names))
    return np.concatenate(
        [
            walk(problem.draw(rng, min(batch, count - done))).total(problem.costs)
            for done in range(0, count, batch)
        ]
    )


def estimate(samples: Floats) -> Estimate:
    """The mean of independent samples, with Student's 95% interval."""
    from scipy.special import stdtrit

    mean = float(samples.mean())
    half = float(stdtrit(len(samples) - 1, 0.975) * samples.std(ddof=1) / np.sqrt(len(samples)))
    return Estimate(mean, (mean - half, mean + half))
