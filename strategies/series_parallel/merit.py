"""Banks's greedy rule: test the switch with the largest merit factor, afresh after each test.

`merit` is a strategy (`kind.py`). The merit factor is p·q·H/C, where C is the cost of the switch's
test and H is its Birnbaum importance: the chance that the verdict turns on it. A test moves the
circuit's P, up or down, by 2·p·q·H on average, so the rule buys the most change in P for its cost.
Banks's memo calls this factor F5, or pΔP/C. By its Theorem I, its factors F1 to F4 choose the same
test.
"""

import numpy as np

from ...networks.series_parallel import SeriesParallel
from ..core.policy import Solution
from .tournament import CombiningLaw, Tournament


def merit(network: SeriesParallel) -> Solution:
    """The rule as a `Tournament`, which keeps track of the switch of best score, in logarithms.

    H is a product over the groups above the switch, of the chance that the rest of each group lets
    it matter. The tournament multiplies those in and divides by C, so a switch's own weight is just
    p·q.
    """
    with np.errstate(divide="ignore"):
        log_p, log_q = np.log(network.p), np.log(network.q)
    law = CombiningLaw(electrical=False)  # groups combine as probabilities, not as resistances
    return Tournament(network, law, log_p, log_q, weights=log_p + log_q).solution()
