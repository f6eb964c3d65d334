"""Try each test, finish with `splitting`, and keep the cheapest."""

from ...networks.matrix import DMatrix
from ..budget import Budget
from ..policy import Solution
from .draft import Draft

DEFAULT_EFFORT = 10.0
BOUND_EFFORT = 0.05


def rollout(problem: DMatrix, budget: Budget) -> Solution:
    """Never dearer than `splitting`, which takes over wherever the budget did not reach."""
    draft = Draft(problem, budget.start(DEFAULT_EFFORT))
    with draft.stoppable():
        draft.work_on(draft.roll_out())
    return draft.solution()
