"""The posterior chance that each switch is open, and that mending it would close the circuit.

The restore job's rules and reports ask for these while the circuit is known to be open. A
`Knowledge` has two parts (`inference.py`). Its *evidence* says which switches may have been open
when work began. Its `values` hold, for each level, what the switch is now, if that is known.
"""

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
        return np.where(closed > 0, opened.clip(max=1), 1)  # rounding can give more than 1

    @cached_property
    def cures(self) -> Floats:
        """For each switch, the chance that closing it alone would close the circuit.

        As the circuit is open, that is 0 for a switch that is surely closed already.
        """
        cures = np.zeros(len(self.is_open))
        for switch in np.flatnonzero(self.is_open).tolist():
            cures[switch] = self.cured_by([switch])
        return cures

    def cured_by(self, switches: Iterable[int]) -> float:
        """The chance that closing all of these switches would close the circuit.

        Only their present `values` are set, and the evidence is left alone. So this supposes that
        they have been mended, and not that they have been found closed.
        """
        inference = self.prior.inference
        values = bytearray(self.known.values)
        for switch in switches:
            values[inference.levels[switch]] = CLOSED
        mended = self.known._replace(values=bytes(values))
        circuit_odds = self.prior.odds(mended, inference.circuit)[0]  # one row for each function
        return float(circuit_odds[CLOSED])
