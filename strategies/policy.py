"""The second contract: a strategy turns a problem into a policy, which picks the next test."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from ..networks.arrays import Floats, Worlds
from ..networks.problem import Problem
from .budget import Stop
from .diagram import Diagram
from .paths import Paths, Walk

Policy: TypeAlias = Callable[[Any], int]
"""From a state with no verdict to a useful test. The answer depends on the state alone.

It must answer in every state that its own choices can reach from the problem's start. To start
elsewhere, apply the strategy to `problem.remainder(state)`.
"""

Strategy: TypeAlias = Callable[[Problem], Policy]

Gauge: TypeAlias = Callable[[Worlds], Floats]
"""A number for each world, whose expectation is a plan's expected cost."""


@dataclass(frozen=True)
class Solution:
    """A policy, with whatever else its strategy knows. All of that is optional."""

    policy: Policy
    lower_bound: float | None = None
    """Proven for every plan, not only this one."""
    proven_optimal: bool = False
    stopped_by: Stop | None = None
    diagram: Diagram | None = None
    """Saves unfolding the policy."""
    walk: Walk | None = None
    """A fast way to follow the policy where no diagram fits."""
    work: float = 0
    """Rough microseconds for one choice, where that is far more than a step of the problem."""
    walk_work: float = 1
    """Rough microseconds for one test of `walk`."""
    gauge: Gauge | None = None
    """Estimates the cost more precisely than adding up the tests of `walk`."""

    def __call__(self, state: Any) -> int:
        return self.policy(state)


def policy_of(diagram: Diagram, problem: Problem) -> Policy:
    """The policy that `diagram` follows."""

    @cache
    def choices() -> dict[Any, int]:
        return dict(zip(diagram.states(problem), diagram.tests.tolist(), strict=True))

    return lambda state: choices()[state]


def follow(problem: Problem, policy: Policy, worlds: Worlds) -> Paths:
    """Ask `policy` for one test at a time in each world. Slow, but it needs no diagram."""
    tests: list[int] = []
    starts = [0]
    for world in worlds:
        state = problem.start
        while problem.verdict(state) is None:
            tests.append(policy(state))
            state = problem.after(state, tests[-1], problem.observe(state, tests[-1], world))
        starts.append(len(tests))
    return Paths(np.array(tests, np.int32), np.array(starts, np.int64))
