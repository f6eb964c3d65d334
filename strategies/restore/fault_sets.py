"""The odds after an alarm on any small network, by listing the sets of faults."""

from functools import cached_property

import numpy as np

from ...networks.arrays import Bools, Floats, Ints
from .alarm import Alarm, Suspicion
from .wiring import Known, Wiring

MOST_ENUMERATED = 14
"""Switches."""


class FaultSets:
    """Every set of open switches that can stand behind an alarm, for a small network."""

    def __init__(self, wiring: Wiring) -> None:
        self.bits = 1 << np.arange(wiring.size)
        every = np.arange(1 << wiring.size)
        worlds = (every[:, None] & self.bits == 0).view(np.uint8)
        self.closes = wiring.network.is_closed(worlds)
        """Whether the circuit is closed, for each mask of open switches."""
        opening = every[~self.closes]
        self.masks = opening[self.closes[opening[:, None] & ~self.bits].any(axis=1)]

    @cached_property
    def _members(self) -> tuple[Bools, Bools]:
        """Which switches are open in each set, and which of them may be its trigger."""
        return self.masks[:, None] & self.bits > 0, self.closes[self.masks[:, None] & ~self.bits]

    def weights(self, alarm: Alarm) -> Floats:
        """For each set and each trigger."""
        is_open, may_trigger = self._members
        whole = np.where(is_open, alarm.q, alarm.p).prod(axis=1)
        return whole[:, None] * may_trigger * (alarm.rates * alarm.p / alarm.q)

    def fitting(self, good: int, replaced: int, among: Ints) -> Ints:
        """The sets, of those numbered `among`, that agree with what is known."""
        masks = self.masks[among]
        return among[(masks & (good | replaced) == replaced) & ~self.closes[masks & ~replaced]]

    def suspicion(self, alarm: Alarm, known: Known) -> Suspicion:
        fitting = self.fitting(known.good, known.replaced, np.arange(len(self.masks)))
        weights = self.weights(alarm)[fitting]
        weights /= weights.sum() or 1
        chances, left = weights.sum(axis=1), self.masks[fitting, None] & ~known.replaced
        is_open, cures = left & self.bits > 0, self.closes[left & ~self.bits]
        return Suspicion(chances @ is_open, chances @ cures, weights.sum(axis=0))


def fault_sets(wiring: Wiring) -> FaultSets:
    if FaultSets not in wiring.memo:
        wiring.memo[FaultSets] = FaultSets(wiring)
    return wiring.memo[FaultSets]
