"""The default for a series-parallel network: a proof if one comes quickly, else the best found."""

from dataclasses import replace

from ..networks.series_parallel import SeriesParallel
from .budget import Budget
from .policy import Solution
from .rules.rollout import DEFAULT_EFFORT as ROLLOUT_EFFORT
from .rules.rollout import rollout
from .search.optimal import optimal

DEFAULT_EFFORT = 5


def auto(network: SeriesParallel, budget: Budget | None = None) -> Solution:
    meter = (budget or Budget()).start(DEFAULT_EFFORT)
    for_rollout = min(0.4, ROLLOUT_EFFORT / meter.left) if meter.left else 0.4
    later = meter.share(for_rollout) if for_rollout else Budget(ROLLOUT_EFFORT)
    searched = optimal(network, meter.share(1 - for_rollout))
    if searched.proven_optimal or searched.stopped_by == "interrupt":
        return searched
    improved = rollout(network, later, [] if searched.diagram is None else [searched.diagram])
    stop = improved.stopped_by or searched.stopped_by
    return replace(improved, lower_bound=searched.lower_bound, stopped_by=stop)
