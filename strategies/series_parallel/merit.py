"""Banks's greedy rule: test the switch with the largest merit factor, afresh after each test.

The merit factor is p·q·H/C, where H is the switch's Birnbaum importance and C is the cost of its
test. The memo calls it F5, or pΔP/C. By its Theorem I, F1 to F4 choose the same test.
"""

import numpy as np

from ...networks.series_parallel import SeriesParallel
from ..core.policy import Solution
from .tournament import CombiningLaw, Tournament


def merit(network: SeriesParallel) -> Solution:
    """A switch's weight is p·q. The tournament multiplies in H, gate by gate, and divides by C."""
    with np.errstate(divide="ignore"):
        log_p, log_q = np.log(network.p), np.log(network.q)
    law = CombiningLaw(electrical=False)
    return Tournament(network, law, log_p, log_q, weights=log_p + log_q).solution()
