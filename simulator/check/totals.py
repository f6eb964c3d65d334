"""The running totals of one strategy's checks, in some histories that are simulated together.

`experiment.py` adds checks to a `CheckTotals`, and at the end takes a `Tally` from it for each
history (`simulator/tally.py`). The *figures* of some checks are an array with a column for each
check. Row 0 has its cost, row 1 its number of tests, and row 2, if there is one, its duration.

To plot the cost over time, the *horizon*, which is the length of a history, is cut into
`CURVE_POINTS` equal *periods*. Totals are kept by *slot*, which is one period of one history and
has the number history × `CURVE_POINTS` + period. Times before 0 are a warm-up, and do not count.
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

_ROUNDING = 1e-12
"""A check that ends within this share of a time counts as finished by then."""


class Periods:
    """The slots in which some checks arrive."""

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
        """Sum the checks' `figures` by slot. The result has their rows, and a column a slot."""
        totals = np.zeros((len(figures), self.size))
        # The checks of one slot are neighbours. `reduceat` cannot sum an empty run, so skip those.
        used = self.counts > 0
        firsts = self.counts.cumsum() - self.counts
        totals[:, used] = np.add.reduceat(figures, firsts[used], axis=1)
        return totals


class CheckTotals:
    """One strategy's totals in each of some histories."""

    def __init__(self, histories: int, horizon: float, followed: float, travel: float) -> None:
        """Crews are simulated from time 0 until `followed`, and take `travel` to reach a check."""
        self.histories = histories
        self.horizon = horizon
        self.followed = followed
        self.travel = travel
        self.jobs = np.zeros(histories * CURVE_POINTS)
        """The number of checks in each slot."""
        self.figures = np.zeros((2, histories * CURVE_POINTS))
        """Row 0 has the total cost in each slot, and row 1 the total number of tests."""
        self.crews = {key: np.zeros(histories) for key in _CREW_SUMS}
        """Each of the crews' totals, with an entry for each history."""
        self.costs = Spread()
        """The histogram of the costs of single checks, in all the histories together."""

    def add(self, periods: Periods, figures: Floats, costs: Spread) -> None:
        """Add some checks, given their slots, their figures and the histogram of their costs."""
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
                "unfinished": done > self.followed * (1 + _ROUNDING),
                "demand": lengths,
            }
        for key, values in sums.items():
            self.crews[key] += np.bincount(arrivals.histories, values, self.histories)

    def add_to_each(self, extras: Floats) -> None:
        """Add to every check of history h the cost `extras[0, h]` and the tests `extras[1, h]`."""
        self.figures += self.jobs * extras.repeat(CURVE_POINTS, 1)

    def tallies(self, span: float, down: Floats) -> list[Tally]:
        """A tally for each history, of length `span` and with the downtime in `down`.

        Histograms of cost are only ever read pooled, so the first tally holds that of all
        histories.
        """
        jobs = self.jobs.reshape(-1, CURVE_POINTS)
        costs, tests = self.figures.reshape(2, -1, CURVE_POINTS)
        sums = {"jobs": jobs.sum(1), "cost": costs.sum(1), "tests": tests.sum(1), "down": down}
        sums |= self.crews
        # `sums` has a column of values for each field of a tally. Turn it into a row a history.
        columns = [values.tolist() for values in sums.values()]
        rows = zip(*columns, strict=True)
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
