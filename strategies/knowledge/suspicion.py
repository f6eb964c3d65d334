"""The posterior chance that each switch is open, and that mending it would close the circuit."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...networks.arrays import Floats
from ...networks.network import CLOSED
from .inference import Knowledge
from .prior import Prior


@dataclass(frozen=True, eq=False)
class Suspicion:
    """Chances for each switch under the figures of `prior`, given all that is `known`."""

    prior: Prior
    known: Knowledge

    @cached_property
    def is_open(self) -> Floats:
        """The chance that each switch is open now. It is exactly 1 if it cannot be closed."""
        opened, closed = self.prior.marginals(self.known).switches.T
        return np.where(closed, opened.clip(max=1), 1)

    @cached_property
    def cures(self) -> Floats:
        """For each switch, the chance that closing it alone would close the circuit."""
        cures = np.zeros(len(self.is_open))
        for switch in np.flatnonzero(self.is_open).tolist():
            cures[switch] = self.cured_by([switch])
        return cures

    def cured_by(self, switches: Iterable[int]) -> float:
        """The chance that closing all of these switches would close the circuit."""
        inference = self.prior.inference
        values = bytearray(self.known.values)
        for switch in switches:
            values[inference.levels[switch]] = CLOSED
        mended = self.known._replace(values=bytes(values))
        return float(self.prior.odds(mended, inference.circuit)[0, CLOSED])
