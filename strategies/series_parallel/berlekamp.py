"""Berlekamp's method (1966, as Banks reports it): a ratio rule, applied afresh after each test.

Each gate is replaced by one switch with the gate's chances and expected cost. The method goes down
from the root to the input with the largest q/C in series, or the largest p/C in parallel, and tests
the switch that it reaches. The papers call those ratios SMF and PMF.
"""

from ...networks.series_parallel import SeriesParallel
from ..core.policy import Solution
from .bead_choice import BeadChoice
from .depth_first import depth_first
from .tuning import Detours


def berlekamp(network: SeriesParallel) -> Solution:
    """Berlekamp's policy. It is optimal at a depth of two or less."""
    # At that depth an inner gate's ratio only rises as it is tested, so the order never changes.
    if network.depth <= 2:
        return depth_first(network)
    return BeadChoice(network, Detours()).solution()
