"""The odds on each switch, given that the alarm has just rung.

Switches fail independently. Until the alarm the circuit was closed, with whatever hidden faults.
Then one switch failed, the trigger, and opened it. So a set of open switches has the weight

    sum, over its members i whose repair alone closes the circuit, of
    (rate_i p_i) × (q_j for its other members) × (p_j for the switches outside it).

Tests, and each repair that leaves the circuit open, then rule sets out.
"""

from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats


class Alarm(NamedTuple):
    """Each switch's figures at the moment of the alarm, before the alarm is taken into account."""

    p: Floats
    q: Floats
    """The chance that it has failed since it was last seen good."""
    rates: Floats
    """Its rate of failure now."""

    @classmethod
    def after(cls, hazards: Floats, rates: Floats) -> "Alarm":
        """From each switch's cumulative hazard since it was last seen good: rate × time, if the
        rate is constant. Nothing is quite certain, so that every alarm has an explanation."""
        hazards, rates = hazards.clip(1e-12, 30), rates.clip(1e-300, 1e300)
        return cls(np.exp(-hazards), -np.expm1(-hazards), np.maximum(rates / rates.max(), 1e-30))


class Suspicion(NamedTuple):
    """Chances for each switch that is neither tested nor replaced."""

    is_open: Floats
    cures: Floats
    """That replacing it closes the circuit."""
    triggered: Floats
    """That its failure rang the alarm."""
