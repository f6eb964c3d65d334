"""Berlekamp's method (1966, as Banks reports it): a ratio rule, applied afresh after each test.

`berlekamp` is a strategy (`kind.py`), and is the plan that the searches start from. A *gate* is a
series or parallel group, and a network's *depth* is its number of levels of gates.

Each gate is replaced by one switch with the gate's chances and expected cost C. The method goes
down from the root to the input with the largest q/C in series, or the largest p/C in parallel, and
tests the switch that it reaches. That input has the best chance, for its cost, of settling its gate
alone. The papers call those ratios the series and parallel merit factors, SMF and PMF.
"""

from ...networks.series_parallel import SeriesParallel
from ..core.policy import Solution
from .bead_choice import BeadChoice
from .depth_first import depth_first
from .tuning import Detours


def berlekamp(network: SeriesParallel) -> Solution:
    """Berlekamp's policy. By his theorem, it is optimal at a depth of two or less."""
    # At that depth an inner gate's ratio only rises as it is tested, so the order never changes.
    # The policy is then the depth-first plan, which sorts each gate once.
    if network.depth <= 2:
        return depth_first(network)
    # `BeadChoice` keeps the ratios up to date. With the default `Detours`, it tries no other test.
    return BeadChoice(network, Detours()).solution()
