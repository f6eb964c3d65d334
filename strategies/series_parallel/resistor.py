"""Banks's electrical analogy: put a resistor in place of each switch, and one volt across all.

`resistor` is a strategy (`kind.py`). A switch that is likely to be closed gets a low resistance.
Kirchhoff's laws then give each switch a voltage, a current and a power, and the rule tests the
switch with the most for its cost. It is a heuristic, and proves nothing.

A switch's voltage is the product of its shares of the voltage in the series groups above it. Its
current is, up to a common factor, the product of its shares in the parallel groups. A `Tournament`
multiplies those shares, and keeps track of the best switch as outcomes come in.
"""

import numpy as np

from ...networks.arrays import Floats
from ...networks.errors import InputError, suggestion
from ...networks.series_parallel import SeriesParallel
from ..core.policy import Solution
from .tournament import CombiningLaw, Tournament

# A series divides the voltage, and a parallel group divides the current. Power is their product.
LAWS = {
    "power": CombiningLaw(electrical=True, divides_in_series=True, divides_in_parallel=True),
    "current": CombiningLaw(electrical=True, divides_in_parallel=True),
    "voltage": CombiningLaw(electrical=True, divides_in_series=True),
}

MOST_OHMS = 1e100
"""Resistances are kept between this and its inverse, so that every current is defined."""


def resistor(network: SeriesParallel, variant: str = "power") -> Solution:
    """Test the switch with the most power, current or voltage per unit cost."""
    if variant not in LAWS:
        raise InputError(f"resistor has no variant {variant!r}; {suggestion(variant, LAWS)}")
    log_ohms = np.log(resistances(network.p, network.q))
    # The tournament takes the logarithms of each switch's conductance, resistance and own weight.
    equal_weights = np.zeros(len(log_ohms))
    return Tournament(network, LAWS[variant], -log_ohms, log_ohms, equal_weights).solution()


def resistances(p: Floats, q: Floats) -> Floats:
    """R = √(ln p / ln q) for each switch.

    In series the chances p multiply, so −ln p adds up as a resistance does. In parallel the chances
    q multiply, so −1/ln q combines as a resistance does. Banks asks for some blend of the two. This
    is their geometric mean, which turns into its inverse if series and parallel, and p and q, are
    exchanged. Before it is clipped, it is 0 at p = 1 and infinite at p = 0.
    """
    with np.errstate(divide="ignore"):
        ohms = np.sqrt(np.abs(_log_chance(p, q) / _log_chance(q, p)))
    return ohms.clip(1 / MOST_OHMS, MOST_OHMS)


def _log_chance(chance: Floats, complement: Floats) -> Floats:
    """ln(chance). Near 1 it is taken from the complement, which has not lost its digits."""
    return np.where(chance < 0.5, np.log(chance), np.log1p(-complement))
