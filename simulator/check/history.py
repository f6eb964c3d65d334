"""Failure histories of the check job: each switch fails and is repaired on its own clock.

They are drawn apart from the strategies, so that every strategy meets the same ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools, Floats, Ints
from ..laws import Laws
from ..parts import Part


class Stretch(NamedTuple):
    """Some clocks over an interval: how they stood at its start, and each change in time order."""

    closed: Bools
    times: Floats
    clocks: Ints

    def at(self, moments: Floats) -> Bools:
        """Whether each clock is closed at each of some ascending moments."""
        flips = np.zeros((len(moments) + 1, len(self.closed)), np.uint8)
        flips[0] = self.closed
        cells = moments.searchsorted(self.times) * len(self.closed) + self.clocks
        np.add.at(flips.reshape(-1), cells, np.uint8(1))
        return (np.bitwise_xor.accumulate(flips[:-1]) & 1).view(np.bool_)


class Clocks:
    """The laws of things that alternate between a life and a repair."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.lives, self.repairs = Laws.of_lives(parts), Laws.of_repairs(parts)
        self.cycles = self.lives.means + self.repairs.means
        self.changes_per_time = float((2 / self.cycles).sum())


class History:
    """One history of some clocks. It starts in the steady state, and is drawn as time goes on."""

    def __init__(self, clocks: Clocks, rng: np.random.Generator, start: float) -> None:
        self.clocks, self.rng = clocks, rng
        self.closed = rng.random(len(clocks.cycles)) * clocks.cycles >= clocks.repairs.means
        remaining = clocks.lives.draw_remaining(rng), clocks.repairs.draw_remaining(rng)
        self.next_change = start + np.where(self.closed, *remaining)

    def advance(self, end: float) -> Stretch:
        """What happens from the end of the last stretch until `end`."""
        closed = self.closed.copy()
        batches: list[tuple[Floats, Ints]] = [(np.empty(0), np.empty(0, np.intp))]
        while len(due := (self.next_change < end).nonzero()[0]):
            batches.append(self._draw_changes(due, end))
        times, clocks = map(np.concatenate, zip(*batches, strict=True))
        order = times.argsort()
        return Stretch(closed, times[order], clocks[order])

    def _draw_changes(self, due: Ints, end: float) -> tuple[Floats, Ints]:
        """Draw about enough cycles for each due clock to reach `end`; keep the changes before."""
        expected = (end - self.next_change[due]) / self.clocks.cycles[due]
        cycles = (expected + 3 * np.sqrt(expected) + 2).astype(np.intp)
        owners = due.repeat(cycles)
        life = self.clocks.lives.draw(self.rng, owners)
        repair = self.clocks.repairs.draw(self.rng, owners)
        opens_first = self.closed[owners]
        periods = np.empty(2 * len(owners))
        periods[::2] = np.where(opens_first, repair, life)
        periods[1::2] = np.where(opens_first, life, repair)
        # No period need reach further than past the end, and a vast one would swamp the sum.
        capped = np.minimum(periods, 2 * (end - self.next_change[due].min()))

        counts = 2 * cycles
        firsts = counts.cumsum() - counts
        elapsed = np.concatenate(([0.0], capped[:-1].cumsum()))
        times = elapsed + (self.next_change[due] - elapsed[firsts]).repeat(counts)
        kept = times < end
        kept[firsts] = True
        taken = np.add.reduceat(kept, firsts, dtype=np.intp)
        last = firsts + taken - 1
        self.next_change[due] = times[last] + periods[last]
        self.closed[due] ^= taken % 2 == 1
        return times[kept], due.repeat(taken)
