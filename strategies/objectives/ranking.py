"""The lexicographic order among plans: the objective's own figure, and then the mean cost."""

from typing import TypeAlias

from ..core.policy import Criterion
from ..generic.objective import MEAN
from ..plans import Plan
from .tuning import OBJECTIVES, ObjectiveTuning

Rank: TypeAlias = tuple[float, float]
"""The *figure*, and the mean cost. The figure is the worst case, or the chance of missing the
deadline, or 0 where the objective is the mean. Lower is better."""

_RELATIVE_ROUNDING = 1e-11
_ABSOLUTE_ROUNDING = 1e-15
"""Equal figures are summed in different orders, so they agree only this closely."""


def rank_of(plan: Plan, objective: Criterion, tuning: ObjectiveTuning = OBJECTIVES) -> Rank:
    figure = 0.0
    if objective == "worst":
        figure = plan.worst_cost
        if not plan.service.worst_is_exact:
            figure *= tuning.unexplored_factor
    elif objective == "deadline" and plan.service.miss:
        figure = plan.service.miss.value
    return figure, plan.expected_cost


def ranks_before(rank: Rank, other: Rank, tolerance: float) -> bool:
    """Whether `rank` has the lower figure, or ties and is cheaper by the share `tolerance`."""
    figure, cost = rank
    other_figure, other_cost = other
    if figure < other_figure * (1 - _RELATIVE_ROUNDING) - _ABSOLUTE_ROUNDING:
        return True
    if other_figure < figure * (1 - _RELATIVE_ROUNDING) - _ABSOLUTE_ROUNDING:
        return False
    return MEAN.is_below(cost, other_cost, tolerance)
