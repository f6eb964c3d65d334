"""The lexicographic order among plans: the objective's own figure, and then the mean cost.

`best_so_far.py` and `search/contest.py` choose between plans by it, and `clocked_objectives.py`
between actions.
"""

from typing import TypeAlias

from ..core.policy import Criterion
from ..generic.objective import MEAN
from ..plans import Plan
from .tuning import DEFAULT_TUNING, ObjectiveTuning

Rank: TypeAlias = tuple[float, float]
"""The *figure*, and the mean cost. The figure is the worst case, or the chance of missing the
deadline, or 0 where the objective is the mean. Lower is better."""

_RELATIVE_ROUNDING = 1e-11
_ABSOLUTE_ROUNDING = 1e-15
"""Equal figures are summed in different orders, so they agree only this closely."""


def rank_of(plan: Plan, objective: Criterion, tuning: ObjectiveTuning = DEFAULT_TUNING) -> Rank:
    """The rank of `plan` under `objective`.

    If a plan's rarest incidents were too many to follow, its `worst_cost` is only the dearest that
    was found. It is marked up, so that a plan does not win merely by being less explored.
    """
    figure = 0.0
    if objective == "worst":
        figure = plan.worst_cost
        if not plan.service.worst_is_exact:
            figure *= tuning.unexplored_factor
    elif objective == "deadline" and plan.service.miss:
        figure = plan.service.miss.value
    return figure, plan.expected_cost


def ranks_before(rank: Rank, other: Rank, tolerance: float) -> bool:
    """Whether `rank` has the lower figure, or ties and is cheaper by more than `tolerance`.

    `tolerance` is a share of the other's cost. Figures tie if they differ only by rounding.
    """
    figure, cost = rank
    other_figure, other_cost = other
    if figure < other_figure * (1 - _RELATIVE_ROUNDING) - _ABSOLUTE_ROUNDING:
        return True
    if other_figure < figure * (1 - _RELATIVE_ROUNDING) - _ABSOLUTE_ROUNDING:
        return False
    return MEAN.is_below(cost, other_cost, tolerance)
