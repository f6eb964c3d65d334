"""A fixed order of tests on a series-parallel network: always test the first live switch in it.

A switch is *live* while it is untested and can still change the verdict, and is otherwise *dead*.
The policy is the generic one. This file adds a compiled *walk*, which follows the order through
many worlds in time that is linear in the network for each, at any depth. `kind.py` uses it for
every strategy that is a fixed order.

The walk reads the network's `Tree`. Its nodes are the switches from left to right, and then the
*gates*, which are the series and parallel groups. The root's parent is -1. The switches under a
node are `range(first[node], end[node])`, and `child_start` marks off each node's children.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...networks.arrays import Ints, Worlds
from ...networks.kernels import kernel
from ...networks.network import CLOSED
from ...networks.paths import Paths
from ...networks.series_parallel import SeriesParallel
from ...networks.tree import Tree
from ..core.policy import Solution
from ..effort.work import Weighed
from ..generic.fixed_order import stepwise

WALKED_TEST_WORK = 0.1
"""The microseconds that the walk takes for one test."""

SWITCHES_PER_MICROSECOND = 20
"""How fast the policy scans the order for a live switch."""

WALK_STEPS_PER_SWITCH = 3
"""About the walk's loop steps in one world, by which `sized` tells whether to compile it."""


def in_order(network: SeriesParallel, order: Sequence[int] | Ints) -> Solution:
    """The plan that follows `order`, which lists every switch once."""
    choice_work = len(order) / SWITCHES_PER_MICROSECOND
    policy = Weighed(stepwise(network, order).policy, choice_work)
    walk = partial(_walk_tree, network.tree, np.array(order, np.int64))
    return Solution(policy, walk=Weighed(walk, WALKED_TEST_WORK))


def _walk_tree(tree: Tree, order: Ints, worlds: Worlds) -> Paths:
    return Paths(*_walk.sized(WALK_STEPS_PER_SWITCH * worlds.size)(tree, order, worlds))


@kernel
def _walk(tree: Tree, order: Ints, worlds: Worlds) -> tuple[Ints, Ints]:
    """Follow `order` in each world. A world is a row with the outcome of each switch.

    Returns `tests` and `starts`, such that world i makes the tests
    `tests[starts[i] : starts[i + 1]]`.
    """
    tests = np.empty(worlds.size, np.int32)
    starts = np.zeros(len(worlds) + 1, np.int64)
    test_count = 0
    for world in range(len(worlds)):
        unsettled_inputs = tree.child_start[1:] - tree.child_start[:-1]
        # 0 for a live switch. For a dead one, a later switch such that all before it, from this
        # one on, are dead too. A run of dead switches is thus skipped in one step.
        dead_until = np.zeros(len(order), np.int64)
        for test in order:
            if dead_until[test]:
                continue
            tests[test_count] = test
            test_count += 1
            is_closed = worlds[world, test] == CLOSED

            # Climb to the highest node that the outcome settles. It stops at a gate that it does
            # not decide (closed in series, or open in parallel) and that has other inputs left.
            settled = test
            gate = tree.parent[settled]
            while gate >= 0:
                unsettled_inputs[gate] -= 1
                if unsettled_inputs[gate] and tree.series[gate] == is_closed:
                    break
                settled = gate
                gate = tree.parent[gate]
            if gate < 0:  # the root is settled
                break

            # No switch under that node matters any more.
            switch = tree.first[settled]
            while switch < tree.end[settled]:
                following = max(dead_until[switch], switch + 1)
                dead_until[switch] = tree.end[settled]
                switch = following
        starts[world + 1] = test_count
    return tests[:test_count], starts
