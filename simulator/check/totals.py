"""The sums of one strategy's checks in a block of histories, which become its tallies.

Sums are kept by *slot*: one period of the curve in one history.
"""

from functools import cached_property

import numpy as np

from ...networks.arrays import Floats, Ints
from ..spread import Spread
from ..tally import CURVE_POINTS, Tally
from .arrivals import Arrivals
from .depot import QueuedChecks

_CREW_SUMS = "queued", "waited", "unfinished", "busy", "demand"
"""The fields of a `Tally` that are about the crews."""


class Periods:
    """Where some checks fall: in which history, and in which period of its curve."""

    def __init__(self, arrivals: Arrivals, histories: int, horizon: float) -> None:
        periods = (arrivals.times * (CURVE_POINTS / horizon)).astype(np.intp)
        self.slots = np.minimum(periods, CURVE_POINTS - 1, out=periods)
        """The slot of each check. They ascend, as arrivals are in order of history and time."""
        if histories > 1:
            self.slots += arrivals.histories * CURVE_POINTS
        self.size = histories * CURVE_POINTS

    @cached_property
    def counts(self) -> Ints:
        """The number of checks in each slot."""
        return np.diff(self.slots.searchsorted(np.arange(self.size + 1)))

    def totals(self, figures: Floats) -> Floats:
        """The sum of each row of figures in each period of each history."""
        totals = np.zeros((len(figures), self.size))
        used = self.counts > 0
        firsts = self.counts.cumsum() - self.counts
        totals[:, used] = np.add.reduceat(figures, firsts[used], axis=1)
        return totals


class CheckTotals:
    """One strategy's sums in every history of a block."""

    def __init__(self, histories: int, horizon: float, followed: float, travel: float) -> None:
        """Crews are followed from time 0 until `followed`."""
        self.histories = histories
        self.horizon = horizon
        self.followed = followed
        self.travel = travel
        self.jobs = np.zeros(histories * CURVE_POINTS)
        """The number of checks in each slot."""
        self.figures = np.zeros((2, histories * CURVE_POINTS))
        """The cost and the number of tests, in each slot."""
        self.crews = {key: np.zeros(histories) for key in _CREW_SUMS}
        self.costs = Spread()

    def add(self, periods: Periods, figures: Floats, costs: Spread) -> None:
        """Add some checks: where they fall, their figures, and the spread of their costs."""
        self.jobs += periods.counts
        self.figures += periods.totals(figures[:2])
        self.costs = Spread.pooled([self.costs, costs])

    def add_queued(self, checks: QueuedChecks) -> None:
        """Add checks that went through the crews.

        A check counts where it arrives, and its crew's time where that is spent. So a check of the
        warm-up adds only the work that runs on past time 0.
        """
        arrivals = checks.window.arrivals
        set_out = np.array(checks.set_out)
        lengths = self.travel + checks.figures[2]
        done = set_out + lengths
        sums = {"busy": done.clip(0, self.followed) - set_out.clip(0, self.followed)}
        if arrivals.start >= 0:
            periods = Periods(arrivals, self.histories, self.horizon)
            self.add(periods, checks.figures, Spread.of(checks.figures[0]))
            sums |= {
                "queued": np.ones(len(done)),
                "waited": set_out - arrivals.times + self.travel,
                "unfinished": done > self.followed * (1 + 1e-12),  # beyond mere rounding
                "demand": lengths,
            }
        for key, values in sums.items():
            self.crews[key] += np.bincount(arrivals.histories, values, self.histories)

    def add_to_each(self, extras: Floats) -> None:
        """Add to every check a cost and a number of tests, which differ by history."""
        self.figures += self.jobs * extras.repeat(CURVE_POINTS, 1)

    def tallies(self, span: float, down: Floats) -> list[Tally]:
        """A tally for each history, of length `span` and with the downtime in `down`.

        The first holds the spread of the costs of them all.
        """
        jobs = self.jobs.reshape(-1, CURVE_POINTS)
        costs, tests = self.figures.reshape(2, -1, CURVE_POINTS)
        sums = {"jobs": jobs.sum(1), "cost": costs.sum(1), "tests": tests.sum(1), "down": down}
        sums |= self.crews
        rows = zip(*(values.tolist() for values in sums.values()), strict=True)
        empty = Spread()
        return [
            Tally(
                **dict(zip(sums, row, strict=True)),
                costs=empty if at else self.costs,
                jobs_by_period=jobs[at],
                cost_by_period=costs[at],
                span=span,
                crew_span=self.followed,
            )
            for at, row in enumerate(rows)
        ]
