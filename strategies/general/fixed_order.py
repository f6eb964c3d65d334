"""A fixed order of tests on a general network, with a compiled walk."""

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
        return by_rule(network, BY_RANK, ranks=np.argsort(order))
    walk = Weighed(partial(count_in_order, network, order), COUNTING_WORK)
    return replace(stepwise(network, order), walk=walk)
