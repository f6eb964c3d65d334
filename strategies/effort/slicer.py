"""Time slicing: a compiled search runs in slices, and the budget is checked between them.

A kernel cannot see the clock or Ctrl-C, so it is given an allowance of work and returns when that
is used up. The first slice is short, so that an easy problem is solved before anything needs to be
compiled. Each slice is longer than the last by a fixed factor, up to about a tenth of a second.

    slicer = Slicer(tuning.slices)
    while not meter.stop and not is_solved():
        work = search_for(slicer.allowance(meter))
        slicer.charge(meter, work)
"""

from typing import NamedTuple

from .budget import Meter


class SliceSizes(NamedTuple):
    """The lengths of one solver's slices, in the units in which its kernel counts work."""

    first: float
    longest: float
    growth: float
    """Each slice is this many times as long as the one before."""
    work_per_effort: float
    """The work that counts as one unit of a budget's effort, which is about a second."""


class Slicer:
    """Hands out the slices of one search."""

    def __init__(self, sizes: SliceSizes) -> None:
        self._sizes = sizes
        self._next_size = sizes.first

    def allowance(self, meter: Meter) -> float:
        """The work that the next slice may do. It is at least 1, so that every slice advances."""
        work_left = (meter.effort - meter.spent) * self._sizes.work_per_effort
        allowed = min(self._next_size, work_left)
        self._next_size = min(self._next_size * self._sizes.growth, self._sizes.longest)
        return max(allowed, 1.0)

    def charge(
        self,
        meter: Meter,
        work: float,
        best_cost: float | None = None,
        lower_bound: float | None = None,
    ) -> None:
        """Count the work that a slice did, and report the search's progress."""
        meter.spend(work / self._sizes.work_per_effort, best_cost, lower_bound)
