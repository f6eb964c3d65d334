"""The restore job's fast rule: make good the cheapest path, likeliest cure first.

The circuit closes once any one path through it works, so the rule tests along one path only. It
takes the switches by their chance of being the cure, for their price. One of them need never be
tested, as it is left over by elimination: the rule keeps back the one that saves most that way.
On switches in series this is optimal.
"""

from functools import cached_property

import numpy as np

from ...networks.arrays import Bools, Floats, Ints
from ...networks.kernels import kernel
from ...networks.network import OPEN, Network
from ...networks.series_parallel import SeriesParallel
from ...networks.tree import Tree
from ..policy import Policy
from ..ties import TOLERANCE, per_cost
from .alarm import Suspicion
from .problem import RestoreProblem
from .wiring import Known, members


def suspect(problem: RestoreProblem) -> Policy:
    return _Suspect(problem)


class _Suspect:
    def __init__(self, problem: RestoreProblem) -> None:
        self.problem, self.size = problem, problem.wiring.size
        self.costs = np.array(problem.costs)

    def __call__(self, state: Known) -> int:
        steps = self.problem.useful_tests(state)
        if len(steps) == 1 or steps[0] >= self.size:
            return min(steps, key=self.costs.__getitem__)
        is_start = state == self.problem.start
        is_open, cures, _ = self.at_start if is_start else self.problem.suspicion(state)
        # Finding a fault that is not the cure holds the circuit up for a repair.
        prices = self.costs[: self.size] + (is_open - cures) * self.costs[self.size :]
        tests = self.problem.wiring.useful_among(state.rest, self.path)
        ranked = tests[(-per_cost(cures[tests], prices[tests])).argsort(kind="stable")]
        return int(_first_to_test.sized(2 * len(ranked))(ranked, cures, prices))

    @cached_property
    def at_start(self) -> Suspicion:
        assert isinstance(self.problem.start, Known)
        return self.problem.suspicion(self.problem.start)

    @cached_property
    def path(self) -> Bools:
        """The path that is cheapest to test and mend, as the odds stand at the start."""
        network, start = self.problem.network, self.problem.start
        assert isinstance(start, Known)
        prices = self.costs[: self.size] + self.at_start.is_open * self.costs[self.size :]
        if isinstance(network, SeriesParallel):
            prices[members(start.good | start.replaced)] = 0
            return _cheapest_path.sized(4 * self.size)(network.tree, prices)
        return _cheap_path(network, start, prices)


def _cheap_path(network: Network, known: Known, prices: Floats) -> Bools:
    """Do without each switch in turn, the dearest first, as long as a path is left."""
    path, state = np.zeros(len(prices), np.bool_), known.rest
    for switch in np.argsort(-prices, kind="stable").tolist():
        without = network.after(state, switch, OPEN)
        path[switch] = network.verdict(without) is not None
        state = state if path[switch] else without
    return path


@kernel
def _cheapest_path(tree: Tree, prices: Floats) -> Bools:
    nodes, switches = len(tree.parent), len(prices)
    price, branch = np.zeros(nodes), np.zeros(nodes, np.int64)
    for node in range(nodes):
        if node < switches:
            price[node] = prices[node]
        for slot in range(tree.child_start[node], tree.child_start[node + 1]):
            child = tree.children[slot]
            if tree.series[node]:
                price[node] += price[child]
            elif slot == tree.child_start[node] or price[child] < price[node] * (1 - TOLERANCE):
                price[node], branch[node] = price[child], child
    taken = np.ones(nodes, np.bool_)
    for node in range(nodes - 2, -1, -1):
        gate = tree.parent[node]
        taken[node] = taken[gate] and (tree.series[gate] or branch[gate] == node)
    return taken[:switches]


@kernel
def _first_to_test(ranked: Ints, cures: Floats, prices: Floats) -> int:
    """The first of `ranked`, unless that is the one to keep back. Then the second.

    Keeping a switch back spares its test whenever the search gets that far, but its own fault then
    waits for all the tests behind it.
    """
    chance_left = price_behind = 0.0
    kept, most_saved = ranked[-1], -1.0
    for at in range(len(ranked) - 1, -1, -1):
        test = ranked[at]
        chance_left += cures[test]
        saved = chance_left * prices[test] - cures[test] * price_behind
        if saved > most_saved + abs(most_saved) * TOLERANCE:
            kept, most_saved = test, saved
        price_behind += prices[test]
    return ranked[1] if kept == ranked[0] and len(ranked) > 1 else ranked[0]
