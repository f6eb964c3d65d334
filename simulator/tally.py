"""The sums that one strategy runs up in one replication."""

from dataclasses import dataclass, field

import numpy as np

from ..networks.arrays import Floats, Ints
from .spread import Spread

CURVE_POINTS = 60


def _curve() -> Floats:
    return np.zeros(CURVE_POINTS)


@dataclass(slots=True)
class Tally:
    jobs: int = 0
    """Checks or incidents."""
    cost: float = 0
    tests: float = 0
    costs: Spread = field(default_factory=Spread)
    jobs_by_period: Floats = field(default_factory=_curve)
    cost_by_period: Floats = field(default_factory=_curve)

    span: float = 0
    """The length of the history."""
    down: float = 0
    """The time that circuits were open, summed over circuits."""

    queued: int = 0
    """The jobs that went through the crews."""
    waited: float = 0
    unfinished: int = 0
    busy: float = 0
    crew_span: float = 0
    """The time for which crews were simulated."""

    test_cost: float = 0
    parts: float = 0
    call_out: float = 0
    downtime: float = 0
    """The four shares of `cost` in the restore job."""
    inspection_by_period: Floats = field(default_factory=_curve)
    hidden: float = 0
    """The time that switches were open, summed over switches and circuits."""
    restoring: float = 0
    restoration_times: Spread = field(default_factory=Spread)

    def add_costs(self, periods: Ints, costs: Floats, spread: Spread) -> None:
        """Some jobs' costs, with the period of the curve in which each falls."""
        self.cost += float(costs.sum())
        self.costs = Spread.pooled([self.costs, spread])
        self.jobs_by_period += np.bincount(periods, minlength=CURVE_POINTS)
        self.cost_by_period += np.bincount(periods, costs, CURVE_POINTS)
