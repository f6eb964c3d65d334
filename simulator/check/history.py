"""Alternating renewal processes: each switch fails and is repaired on its own clock.

A *clock* is one such process, which is closed for a life and then open for a repair. Each failure
or repair is a *change*, and a *cycle* is one life and one repair. Checks mend nothing, so
`fleet.py` draws the clocks apart from the strategies, and every strategy meets the same failures.
Many are drawn at once: a *lane* is one circuit in one history, and has a clock for each switch with
an mtbf.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Ints
from ..laws import Laws
from ..parts import Part


class Changes(NamedTuple):
    """The failures and repairs of some lanes over an interval, in no order."""

    before: Bools
    after: Bools
    """These two have a row for each lane and a column for each clock. They say whether it is closed
    at the start of the interval, and at the end."""
    times: Floats
    lanes: Ints
    clocks: Ints
    """Change `i` flips the clock `clocks[i]` of the lane `lanes[i]`, at `times[i]`."""

    def beside(self, shared: "Changes") -> "Changes":
        """These changes together with those of further clocks, which several lanes share.

        A shock that strikes all the circuits of a history is such a clock. If there are k lanes
        here for each lane of `shared`, its lane i is copied to the lanes from k i to k i + k − 1.
        Its clocks are numbered after these.
        """
        copies = len(self.before) // len(shared.before)
        lanes = (shared.lanes[:, None] * copies + np.arange(copies)).ravel()
        return Changes(
            np.hstack((self.before, shared.before.repeat(copies, 0))),
            np.hstack((self.after, shared.after.repeat(copies, 0))),
            np.concatenate((self.times, shared.times.repeat(copies))),
            np.concatenate((self.lanes, lanes)),
            np.concatenate((self.clocks, shared.clocks.repeat(copies) + self.before.shape[1])),
        )


class LaneTimeline:
    """An interval of all lanes, laid end to end, so that one sorted array holds every change.

    A *place* on this line is lane × length + (time − start). A clock's state at a place is its
    state at the start of its lane, flipped once for each of its changes since.
    """

    def __init__(self, changes: Changes, start: float, end: float) -> None:
        self.start = start
        self.length = end - start
        self.before = changes.before
        places = self.place(changes.lanes, changes.times)
        order = places.argsort()
        self.places = places[order]
        """The place of each change, in ascending order."""
        self.clocks = changes.clocks[order]
        """The clock that each of those changes flips."""
        # `at` counts flips from the start of the whole line. So each lane's origin is its first
        # state, with the net flips (before ^ after) of all earlier lanes applied to cancel them.
        self._origins = np.bitwise_xor.accumulate(changes.before ^ changes.after) ^ changes.after

    def place(self, lanes: Ints, times: Floats) -> Floats:
        return np.asarray(lanes * self.length + np.maximum(times - self.start, 0), float)

    def at(self, places: Floats, lanes: Ints) -> Bools:
        """Whether each clock is closed (columns) at each of some ascending `places` (rows).

        `lanes` has the lane of each place. Each change is counted at the first place that is not
        before it. The lowest bit of a running XOR of those counts is then the parity of the flips
        so far. A count is one byte, and rows are padded so that the XOR takes eight clocks in one
        64-bit word.
        """
        count = self.before.shape[1]
        width = (count + 7) // 8 * 8  # `count`, rounded up to a multiple of 8
        flips = np.zeros((len(places) + 1, width), np.uint8)  # the last row takes unseen changes
        cells = places.searchsorted(self.places) * width + self.clocks
        np.add.at(flips.reshape(-1), cells, np.uint8(1))
        flipped = np.bitwise_xor.accumulate(flips[:-1].view(np.uint64)).view(np.uint8)
        return (flipped[:, :count] & 1).view(np.bool_) ^ self._origins.take(lanes, 0)

    def at_one(self, lane: int, time: float) -> Bools:
        """Whether each clock of one lane is closed at one time."""
        origin = lane * self.length
        first = self.places.searchsorted(origin)
        last = self.places.searchsorted(origin + max(time - self.start, 0), "right")
        flips = np.bincount(self.clocks[first:last], minlength=self.before.shape[1])
        return self.before[lane] ^ (flips % 2 == 1)


class Clocks:
    """The distributions of the lives and the repairs of some clocks, one for each of `parts`."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.lives = Laws.of_lives(parts)
        self.repairs = Laws.of_repairs(parts)
        self.cycles = self.lives.means + self.repairs.means
        """Each clock's mean time from one failure to the next."""
        self.changes_per_time = float((2 / self.cycles).sum())
        """The mean rate of changes over all the clocks. A cycle has a failure and a repair."""


class History:
    """Some lanes of clocks, whose changes are drawn as time goes on.

    At the time `start` they are in the steady state, or with `new` all at the start of a life.
    """

    def __init__(
        self, clocks: Clocks, lanes: int, rng: np.random.Generator, start: float, new: bool
    ) -> None:
        self.clocks = clocks
        self.rng = rng
        self.shape = lanes, len(clocks.cycles)
        # `laws`, `closed` and `next_change` are flat, with an entry for each clock of each lane.
        # They hold its index in `clocks`, its present state, and the time at which that ends.
        self.laws = np.tile(np.arange(len(clocks.cycles)), lanes)
        if new:
            self.closed = np.ones(len(self.laws), np.bool_)
            self.next_change = start + clocks.lives.draw(rng, self.laws)
            return
        # In the steady state, a clock is open with the chance mean repair / mean cycle.
        self.closed = (rng.random(self.shape) * clocks.cycles >= clocks.repairs.means).ravel()
        life = np.concatenate([clocks.lives.draw_remaining(rng) for _ in range(lanes)])
        repair = np.concatenate([clocks.repairs.draw_remaining(rng) for _ in range(lanes)])
        self.next_change = start + np.where(self.closed, life, repair)

    def advance(self, end: float) -> Changes:
        """Draw the changes from the end of the last interval until `end`."""
        before = self.closed.reshape(self.shape).copy()
        batches: list[tuple[Floats, Ints]] = [(np.empty(0), np.empty(0, np.intp))]
        due = np.flatnonzero(self.next_change < end)
        while len(due):
            batches.append(self._draw_changes(due, end))
            due = np.flatnonzero(self.next_change < end)
        times, owners = map(np.concatenate, zip(*batches, strict=True))
        after = self.closed.reshape(self.shape).copy()
        return Changes(before, after, times, owners // max(self.shape[1], 1), self.laws[owners])

    def _draw_changes(self, due: Ints, end: float) -> tuple[Floats, Ints]:
        """Draw about enough cycles for each `due` clock to reach `end`, and move it on.

        `due` has the flat indices of the clocks whose next change is before `end`. Returns the time
        and the flat index of each change before `end`. A clock that falls short is still due
        afterwards. Periods are independent, so those that would begin after `end` can be thrown
        away.
        """
        expected = (end - self.next_change[due]) / self.clocks.cycles[self.laws[due]]
        # Draw the expected number of cycles, about one standard deviation more, and two to spare.
        cycles = (expected + np.sqrt(expected) + 2).astype(np.intp)
        laws = self.laws[due].repeat(cycles)
        life = self.clocks.lives.draw(self.rng, laws)
        repair = self.clocks.repairs.draw(self.rng, laws)
        opens_first = self.closed[due].repeat(cycles)
        # `periods` has each due clock's lives and repairs in turn, one clock after another. Each
        # period begins with a change, and a clock's first begins at its `next_change`.
        periods = np.empty(2 * len(laws))
        periods[::2] = np.where(opens_first, repair, life)
        periods[1::2] = np.where(opens_first, life, repair)
        # A vast period would cost the running sum its precision. One that is capped at twice the
        # time left still reaches past `end`, so the changes before `end` are the same.
        capped = np.minimum(periods, 2 * (end - self.next_change[due].min()))

        # One running sum serves all clocks: each subtracts what had elapsed at its first period.
        counts = 2 * cycles
        firsts = counts.cumsum() - counts
        elapsed = np.concatenate(([0.0], capped[:-1].cumsum()))
        times = elapsed + (self.next_change[due] - elapsed[firsts]).repeat(counts)
        kept = times < end
        kept[firsts] = True  # it is due, whatever rounding says
        taken = np.add.reduceat(kept, firsts, dtype=np.intp)
        last = firsts + taken - 1
        self.next_change[due] = times[last] + periods[last]
        self.closed[due] ^= taken % 2 == 1  # an odd number of changes flips the state
        return times[kept], due.repeat(taken)
