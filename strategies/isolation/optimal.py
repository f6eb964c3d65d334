"""The cheapest plan for a D-matrix, or else the best that the budget finds, with a lower bound."""

from itertools import chain

from ...networks.matrix import DMatrix
from ..budget import Budget
from ..policy import Solution
from .draft import Draft

DEFAULT_EFFORT = 60.0
HEAD_START = 0.5
"""The effort of a first attempt at the optimum, which spares most matrices all the rest."""

ROLLOUT_SHARE = 0.7


def optimal(problem: DMatrix, budget: Budget, default_effort: float = DEFAULT_EFFORT) -> Solution:
    """Branch and bound, with the pair bound and Huffman's."""
    draft = Draft(problem, budget.start(default_effort))
    with draft.stoppable():
        draft.work_on(draft.solve(), share=0.1, most_effort=HEAD_START)
        draft.work_on(draft.roll_out(ROLLOUT_SHARE), ROLLOUT_SHARE)
        upwards, bound = draft.solve_upwards(), draft.raise_bound()
        draft.work_on(bound, share=0.1, most_effort=HEAD_START)
        draft.work_on(chain.from_iterable(zip(bound, upwards, upwards, upwards, strict=False)))
    return draft.solution()


def exhaustive(problem: DMatrix, budget: Budget) -> Solution:
    """The same search with no lower bounds: it drops an option only once it has cost too much."""
    draft = Draft(problem, budget.start(DEFAULT_EFFORT), bounded=False)
    with draft.stoppable():
        draft.work_on(draft.solve_upwards())
    return draft.solution()
