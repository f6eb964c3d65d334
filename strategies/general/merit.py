"""Banks's greedy merit rule, beyond series-parallel networks. It is the strategy `merit`.

The rule tests the switch of largest p·q·|H|/C. Here C is the cost of its test, and H its Birnbaum
importance, the slope of P in its p. A test raises P by q·H with chance p, and lowers it by p·H with
chance q, so the score is half the mean change in P per unit cost. Under a NOT, closing a switch can
open the circuit, and H is negative. The test tells just as much then, so the rule goes by |H|.
"""

from functools import partial
from typing import Any

import numpy as np

from ...networks.general import BddNetwork, GeneralNetwork
from ..core.policy import Solution
from ..ties import first_best, per_cost
from .choice import BY_MERIT
from .rules import by_rule


def merit(network: GeneralNetwork) -> Solution:
    """The largest pq|H|/C, worked out again after each test."""
    if isinstance(network, BddNetwork):
        return by_rule(network, BY_MERIT)
    return Solution(partial(_largest_merit, network))


def _largest_merit(network: GeneralNetwork, state: Any) -> int:
    """The rule for a k-of-n, in which no H is negative."""
    useful = np.array(network.useful_tests(state))
    gains = network.p * network.q * network.odds_at(state).birnbaum
    return int(useful[first_best(per_cost(gains[useful], network.costs[useful]))])
