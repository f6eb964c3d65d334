"""A floor under the cost of every plan, for networks of any size."""

from ...networks import SeriesParallel
from ..budget import Budget
from ..evaluate import expected_cost
from ..rules.depth_first import depth_first
from .driver import Search

DEFAULT_EFFORT = 2


def lower_bound(network: SeriesParallel, budget: Budget | None = None) -> float:
    """No plan is expected to cost less. It is the optimum if the budget is enough to prove that."""
    if network.depth <= 2 and (diagram := depth_first(network).diagram) is not None:
        return expected_cost(diagram, network)
    meter = (budget or Budget()).start(DEFAULT_EFFORT)
    search = Search(network)
    search.run(meter)
    return max(search.lower, network.cost_floor())
