"""The sums that one strategy runs up in one replication."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..networks.arrays import Floats, Ints
from .spread import Spread
from .statistics import Ratio, ratio

CURVE_POINTS = 60
"""A history is cut into this many equal periods, for the curve of its cost so far."""


def curve_points(end: float) -> Floats:
    """Where each period of a curve ends."""
    return np.linspace(0, end, CURVE_POINTS + 1)[1:]


def _curve() -> Floats:
    return np.zeros(CURVE_POINTS)


@dataclass(slots=True)
class Tally:
    """One strategy's sums in one replication."""

    jobs: int = 0
    """The number of checks or incidents."""
    cost: float = 0
    """Their total cost."""
    tests: float = 0
    """The number of tests that they took."""
    costs: Spread = field(default_factory=Spread)
    """The distribution of their costs."""
    jobs_by_period: Floats = field(default_factory=_curve)
    cost_by_period: Floats = field(default_factory=_curve)

    span: float = 0
    """The length of the history."""
    down: float = 0
    """The time that circuits were open, summed over circuits."""

    queued: int = 0
    """The jobs that went through the crews."""
    waited: float = 0
    """The time from each of those calls until a crew was on site, summed."""
    unfinished: int = 0
    """The jobs that ended after the horizon."""
    busy: float = 0
    """The time that crews were at work, summed over crews."""
    demand: float = 0
    """The crew time that the queued jobs needed, within the horizon or after it."""
    crew_span: float = 0
    """The time for which crews were simulated."""

    def add_costs(self, periods: Ints, costs: Floats, spread: Spread) -> None:
        """Add some jobs' costs. `periods` says where each falls, and `spread` is theirs."""
        self.cost += float(costs.sum())
        self.costs = Spread.pooled([self.costs, spread])
        self.jobs_by_period += np.bincount(periods, minlength=CURVE_POINTS)
        self.cost_by_period += np.bincount(periods, costs, CURVE_POINTS)


class Sums:
    """One strategy's tallies, one for each replication. `sums["cost"]` is a field of them all."""

    def __init__(self, tallies: Sequence[Tally]) -> None:
        self.tallies = tallies
        self._fields: dict[str, Floats] = {}

    def __getitem__(self, field: str) -> Floats:
        if field not in self._fields:
            self._fields[field] = np.array([getattr(each, field) for each in self.tallies], float)
        return self._fields[field]

    def ratio(self, field: str, per: str, times: float = 1) -> Ratio | None:
        """The estimate of `times` × `field` for each unit of the field `per`."""
        return ratio(self[field] * times, self[per])
