"""A fixed order of tests on a general network, for strategies such as `cheapest` and `listed`.

kind.py calls it. The plan comes with a fast *walk*, which gives the tests that the plan makes in
each of many worlds, so that its cost can be sampled.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...networks.arrays import Ints
from ...networks.general import BddNetwork, KOutOfN
from ..core.policy import Solution
from ..effort.work import Weighed
from ..generic.fixed_order import stepwise
from .choice import BY_RANK
from .rules import by_rule
from .voting import count_in_order

COUNTING_WORK = 0.05
"""The work of one test in the walk down a list for a k-of-n."""


def in_order(network: BddNetwork | KOutOfN, order: Sequence[int] | Ints) -> Solution:
    """The plan that always tests the first switch of `order` that still matters."""
    if isinstance(network, BddNetwork):
        # The rule takes each switch's place in the order, which is the inverse permutation.
        return by_rule(network, BY_RANK, ranks=np.argsort(order))
    walk = Weighed(partial(count_in_order, network, order), COUNTING_WORK)
    return replace(stepwise(network, order), walk=walk)
