"""The totals that a simulation keeps for one strategy, from which its means are estimated.

A `Tally` holds the totals of one replication, and `Sums` holds one strategy's tallies from all
replications. Each `Experiment` fills tallies, and `summary.py` reads them. A *job* is here one
check or one incident. To plot the cost as a history goes on, each history is cut into equal
*periods*, and the jobs and their cost are also totalled for each period.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..networks.arrays import Floats, Ints
from .spread import Spread
from .statistics import Ratio, ratio

CURVE_POINTS = 60
"""The number of periods in a history, and so of points on a curve of the cost so far."""


def curve_points(end: float) -> Floats:
    """Where each period ends, in a history that runs from 0 to `end`."""
    return np.linspace(0, end, CURVE_POINTS + 1)[1:]


def _curve() -> Floats:
    return np.zeros(CURVE_POINTS)


@dataclass(slots=True)
class Tally:
    """One strategy's totals in one replication."""

    jobs: int = 0
    """The number of checks or incidents."""
    cost: float = 0
    """Their total cost."""
    tests: float = 0
    """The number of tests that they took."""
    costs: Spread = field(default_factory=Spread)
    """The distribution of their costs."""
    jobs_by_period: Floats = field(default_factory=_curve)
    """The number of jobs in each period."""
    cost_by_period: Floats = field(default_factory=_curve)
    """The cost of the jobs in each period."""

    span: float = 0
    """The length of the history."""
    down: float = 0
    """The time that circuits were open, summed over circuits."""

    queued: int = 0
    """The number of jobs for which the wait for a crew was simulated."""
    waited: float = 0
    """The time from the call for each of those jobs until a crew was on site, summed."""
    unfinished: int = 0
    """The number of jobs that ended after the horizon, which is the end of the history."""
    busy: float = 0
    """The time that crews were at work, summed over crews."""
    demand: float = 0
    """The crew time that the queued jobs needed, within the horizon or after it."""
    crew_span: float = 0
    """The time for which crews were simulated."""

    def add_costs(self, periods: Ints, costs: Floats, spread: Spread) -> None:
        """Add the costs of some jobs. The caller adds their number to `jobs`.

        Job `i` costs `costs[i]` and falls in the period `periods[i]`. `spread` is the histogram of
        `costs`.
        """
        self.cost += float(costs.sum())
        self.costs = Spread.pooled([self.costs, spread])
        self.jobs_by_period += np.bincount(periods, minlength=CURVE_POINTS)
        self.cost_by_period += np.bincount(periods, costs, CURVE_POINTS)


class Sums:
    """One strategy's tallies, one for each replication.

    `sums["cost"]` is an array of that field of `Tally`, with a row for each replication.
    """

    def __init__(self, tallies: Sequence[Tally]) -> None:
        self.tallies = tallies
        self._fields: dict[str, Floats] = {}

    def __getitem__(self, field: str) -> Floats:
        if field not in self._fields:
            self._fields[field] = np.array([getattr(each, field) for each in self.tallies], float)
        return self._fields[field]

    def ratio(self, field: str, per: str, times: float = 1) -> Ratio | None:
        """Estimate `times` × Σ `field` / Σ `per` over the replications. None if Σ `per` is 0."""
        return ratio(self[field] * times, self[per])
