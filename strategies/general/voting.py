"""The optimal rule for k-of-n (Salloum and Breuer; Ben-Dov), and its exact cost.

The strategies of this package use it for a vote, which is closed if at least k (`quorum`) of its n
switches (`voters`) are. C is the cost of a switch's test.

Suppose that the verdict were known, and only had to be shown. The cheapest way to show k closed
switches is to test by falling p/C, and so the first k of that order are tested for sure. To show an
open circuit, the first n − k + 1 by q/C are tested for sure. These two *sure sets* have n + 1
members between them, so they overlap. The rule tests the first switch that is in both, and starts
again on the smaller vote that is left. Whatever the verdict turns out to be, it has then made only
tests that the best order for that verdict makes, and so no plan is cheaper.

Below, `orders` has those two orders as rows, and `needed` the sizes of the two sets. Both are
indexed by the verdict, which is 0 for open and 1 for closed. A *walk* gives the tests that a plan
makes in each of many worlds. As `Paths`, those of world i are `tests[starts[i] : starts[i + 1]]`.
"""

import heapq
from collections.abc import Sequence
from functools import partial

import numpy as np

from ...networks.arrays import Ints, Worlds
from ...networks.general import KOutOfN
from ...networks.general.general_network import bits
from ...networks.general.k_out_of_n import KOutOfNState, deciding_chances
from ...networks.kernels import kernel
from ...networks.paths import Paths
from ..core.policy import Solution
from ..ties import per_cost


def voting_rule(network: KOutOfN) -> Solution:
    """The optimal plan, with its expected cost as the lower bound.

    Whatever the verdict, the rule makes just the tests that the best order for that verdict would.
    So its cost is the sum, over both orders and each place in them, of the chance that the verdict
    is first shown there times the cost of the tests up to it.
    """
    voters = network.voters
    costs = network.costs
    chances = network.q, network.p
    needed = np.array([len(voters) - network.quorum + 1, network.quorum])
    merits = [per_cost(chance, costs)[voters] for chance in chances]
    orders = np.array([voters[np.argsort(-merit, kind="stable")] for merit in merits])
    cost = 0.0
    for verdict, order in enumerate(orders):
        run = deciding_chances.sized(network.node_count)
        completing = run(chances[verdict][order], chances[1 - verdict][order], int(needed[verdict]))
        cost += float(completing @ costs[order].cumsum())
    choose = partial(_first_in_both_sets, orders, len(costs))
    return Solution(choose, cost, proven_optimal=True, walk=partial(_walk, orders, needed))


def count_in_order(network: KOutOfN, order: Sequence[int] | Ints, worlds: Worlds) -> Paths:
    """The walk down one list, until enough switches are closed or too many are open."""
    order = np.array(order, np.int32)[np.isin(order, network.voters)]
    # For each world and each place in the order, how many earlier switches are closed and open.
    closed_before = worlds[:, order].cumsum(axis=1, dtype=np.int32) - worlds[:, order]
    open_before = np.arange(len(order), dtype=np.int32) - closed_before
    is_made = (closed_before < network.quorum) & (open_before <= len(order) - network.quorum)
    tests = np.broadcast_to(order, is_made.shape)[is_made]
    starts = np.append(0, is_made.sum(axis=1).cumsum())
    return Paths(tests, starts)


def _first_in_both_sets(orders: Ints, switches: int, state: KOutOfNState) -> int:
    """The rule's test: the lowest switch that is in both sure sets of the vote that is left.

    `state.live` has a bit for each untested switch, and `state.needed` of those must be closed.
    """
    is_untested = bits(state.live, switches)
    open_order, closed_order = (order[is_untested[order]] for order in orders)
    is_in_open_set = np.zeros(switches, np.bool_)
    is_in_open_set[open_order[: len(open_order) - state.needed + 1]] = True
    closed_set = closed_order[: state.needed]
    return int(closed_set[is_in_open_set[closed_set]].min())


def _walk(orders: Ints, needed: Ints, worlds: Worlds) -> Paths:
    run = _follow.sized(4 * worlds.size)  # about four loop steps for each switch of each world
    tests, starts = run(orders, needed, np.ascontiguousarray(worlds))
    return Paths(tests, starts)


@kernel
def _follow(orders: Ints, needed: Ints, worlds: Worlds) -> tuple[Ints, Ints]:
    """The rule's tests in each world, and where each world's tests start, as `Paths` holds them.

    The sure sets are updated in place. A tested switch counts toward the verdict that it agrees
    with. The set of the opposite verdict loses it, and takes the next switch of its order. If that
    order has none left, the opposite verdict is impossible, and the incident is over.
    """
    tests = np.empty(worlds.size, np.int32)
    starts = np.zeros(len(worlds) + 1, np.int64)
    first_memberships = np.zeros(worlds.shape[1], np.int64)
    for verdict in range(2):
        for switch in orders[verdict, : needed[verdict]]:
            first_memberships[switch] += 1
    end = 0
    for incident in range(len(worlds)):
        memberships = first_memberships.copy()  # how many of the two sets each switch has joined
        taken = needed.copy()  # how many switches of each order have joined its set
        # A list in rising order is already a heap.
        in_both = [switch for switch in range(len(memberships)) if memberships[switch] == 2]
        while True:
            test = heapq.heappop(in_both)
            tests[end] = test
            end += 1
            opposite = 0 if worlds[incident, test] else 1
            if taken[opposite] == orders.shape[1]:
                break
            switch = int(orders[opposite, taken[opposite]])
            taken[opposite] += 1
            memberships[switch] += 1
            if memberships[switch] == 2:
                heapq.heappush(in_both, switch)
        starts[incident + 1] = end
    return tests[:end], starts
