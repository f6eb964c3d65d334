"""Try each test, finish with `splitting`, and keep the cheapest."""

from dataclasses import replace

from ...networks.matrix import DMatrix
from ..budget import Budget
from ..policy import Solution
from .draft import Draft

DEFAULT_EFFORT = 6.0
BOUND_SHARE = 0.1
"""The effort for the lower bound, next to that for the plan."""


def rollout(problem: DMatrix, budget: Budget) -> Solution:
    """Never dearer than `splitting`, which takes over wherever the budget did not reach."""
    meter = budget.start(DEFAULT_EFFORT)
    draft, bound = Draft(problem, meter), Draft(problem, meter)  # apart, to keep the plan rollout's
    with draft.stoppable():
        draft.work_on(draft.roll_out(1 - BOUND_SHARE), 1 - BOUND_SHARE)
        bound.cost = draft.cost
        bound.work_on(bound.raise_bound(), most_effort=BOUND_SHARE * meter.spent)
    return replace(draft.solution(), lower_bound=bound.lower_bound)
