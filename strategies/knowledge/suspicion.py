"""How likely each switch is to be open, and to be the cure."""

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
    """Chances for each switch, given all that is known."""

    prior: Prior
    known: Knowledge

    @cached_property
    def is_open(self) -> Floats:
        opened, closed = self.prior.survey(self.known).switches.T
        return np.where(closed, opened.clip(max=1), 1)

    @cached_property
    def cures(self) -> Floats:
        """That closing it alone would close the circuit."""
        return np.array([q and self.cured_by([switch]) for switch, q in enumerate(self.is_open)])

    def cured_by(self, switches: Iterable[int]) -> float:
        """The chance that closing all of these would close the circuit."""
        inference, values = self.prior.inference, bytearray(self.known.values)
        for switch in switches:
            values[inference.levels[switch]] = CLOSED
        mended = self.known._replace(values=bytes(values))
        return float(self.prior.odds(mended, inference.circuit)[0, CLOSED])
