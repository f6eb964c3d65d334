"""Banks's "Exhaustive enumeration revisited": how few trees can be optimal, whatever the figures.

`switchdiag explain enumeration` sets these counts beside those of that section of Banks's memo. A
*tree* is a decision tree for a small series-parallel network, and the *figures* are the chances and
the costs C. A network's *depth* is the number of its layers of gates. A switch has a series *merit
factor*, SMF = q/C, and a parallel one, PMF = p/C, and its gate says which counts. As in the memo,
the switches under each gate stand in the order of their merit factors. Three rules prune the trees:

- Berlekamp's Theorem III: of the switches under one gate, the best is tested first.
- Berlekamp's method, which is optimal at depth two or less. It takes the branches of the top gate,
  called *beads*, in the order of their merit, and finishes each before it starts the next. A bead's
  merit is its chance to settle the top gate, over its expected cost.
- Exchange: where both outcomes of a test lead to the same next test, the two can change places.

No figures are given, so each choice of a test only implies some inequalities between merit factors.
A tree survives if the inequalities of all its choices have no cycle.

The memo also counts *trials*, the cases that must be compared to find the best tree. It does not
define them, and `count_trials` states the reading that gives its numbers.
"""

from collections.abc import Iterator
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import combinations_with_replacement, product
from math import prod
from string import ascii_lowercase
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import sympy

from ...networks.build import parse
from ...networks.errors import InputError
from ...networks.network import CLOSED, OPEN
from ...networks.series_parallel import SeriesParallel
from ...networks.tree import children_of
from ...networks.verdict import Verdict
from ..cost_formula import cost_formula
from ..plans import Plan
from ..scoring import score

MAX_SWITCHES = 5
"""The largest network whose trees are listed. It is also the largest that the memo counts."""

DRAWS = 200_000
"""How many random sets of figures are tried, to see which candidates are ever the cheapest."""

MEMO_CANDIDATES = 8
"""The memo's count of the trees to consider on four switches."""

MEMO_TRIALS = {4: (3,), 5: (7, 5, 5, 5, 8)}
"""The memo's counts of trials, by the number of switches. Its drawings are lost, so which
five-switch network has which count is not known."""


class _MeritFactor(NamedTuple):
    """The SMF or the PMF of one switch."""

    is_series: bool
    switch: int


_Ranking: TypeAlias = frozenset[tuple[_MeritFactor, _MeritFactor]]
"""Inequalities, each as a better merit factor and a worse one."""

_Tree: TypeAlias = dict[Any, int]
"""The switch to test in each state."""


class Census(NamedTuple):
    """The counts of one network's trees."""

    network: SeriesParallel
    complete: int
    """Trees that reach every verdict and make no useless test."""
    best_sibling: int
    """Those that keep Berlekamp's Theorem III, with one merit order throughout."""
    candidates: list[Plan]
    """Those left by Berlekamp's method at depth two, and by exchanging equivalent trees."""
    ever_optimal: int
    """The candidates that were cheapest in at least one of `DRAWS` draws of the figures."""
    trials: int
    """Cases to compare when Berlekamp's method solves whatever has depth two or less."""


def possible_trees(switches: int) -> int:
    """The memo's count of all trees with no repeated test, whether they reach a verdict or not.

    X_n = n(X_{n-1} + 1)², since any of n switches may come first, and after each of its two
    outcomes the tree either stops or goes on with a tree of the other switches.
    """
    trees = 0
    for n in range(1, switches + 1):
        trees = n * (trees + 1) ** 2
    return trees


def deep_networks(switches: int) -> list[SeriesParallel]:
    """Every network of that many switches whose depth is three or more, the shallowest first.

    To exchange AND with OR, and p with q, changes no count. So only those with AND on top are made.
    """
    if not 1 <= switches <= MAX_SWITCHES:
        raise InputError(f"the enumeration takes 1 to {MAX_SWITCHES} switches, not {switches}")
    deep = []
    for shape in _shapes(switches, "AND"):
        network = parse(shape.format(*ascii_lowercase), p=0.5, costs=1)
        if isinstance(network, SeriesParallel) and network.depth > 2:
            deep.append(network)
    return sorted(deep, key=lambda network: network.depth)


def census(network: SeriesParallel, seed: int = 0) -> Census:
    """Count the trees of a small network after each rule of pruning."""
    if len(network.names) > MAX_SWITCHES:
        raise InputError(f"the enumeration takes at most {MAX_SWITCHES} switches; give fewer")
    trees = _TreeEnumerator(network)
    candidates = [
        score(network, tree.__getitem__, "candidate") for tree in trees.surviving(all_rules=True)
    ]
    return Census(
        network,
        complete=trees.count_complete(network.start),
        best_sibling=sum(1 for _ in trees.surviving(all_rules=False)),
        candidates=candidates,
        ever_optimal=_ever_optimal(network, trees.given_order, candidates, seed),
        trials=trees.count_trials(network.start),
    )


@cache
def _shapes(size: int, operator: str) -> list[str]:
    """Every expression of `size` switches with `operator` on top, with {} for each switch.

    AND and OR alternate, and expressions that differ only in the order of branches count as one.
    """
    if size == 1:
        return ["{}"]
    other = "OR" if operator == "AND" else "AND"
    branches = [(n, shape) for n in range(1, size) for shape in _shapes(n, other)]
    shapes = []
    for count in range(2, size + 1):
        for chosen in combinations_with_replacement(branches, count):
            sizes, expressions = zip(*chosen, strict=True)
            if sum(sizes) == size:
                shapes.append(f"({operator} {' '.join(expressions)})")
    return shapes


class _TreeEnumerator:
    """Counts and lists the trees of one network. It recurses once a switch at most."""

    def __init__(self, network: SeriesParallel) -> None:
        self._network = network
        self._remainder = cache(network.remainder)
        self.given_order: _Ranking = frozenset(
            (better, worse)
            for switch in range(len(network.names))
            for better, worse in self._implied_by(network.start, switch, by_method=False)
            if better.switch < worse.switch
        )
        """The memo's premise, that under each gate an earlier switch is the better."""

    def count_complete(self, state: Any) -> int:
        """The trees from `state` on: over each first test, the product of those after it."""
        return sum(
            prod(map(self.count_complete, self._next_states(state, switch)))
            for switch in self._network.useful_tests(state)
        )

    def count_trials(self, state: Any) -> int:
        """The trials from `state` on.

        Theorem III allows one first test for each gate. That counts as one trial, or, if it can
        leave networks deeper than two, as all of their trials.
        """
        # The switches of one gate leave networks of the same shape, so any can stand for the best.
        switch_of_gate = {}
        for switch in self._network.useful_tests(state):
            _, gate = self._gate_of(state, switch)
            switch_of_gate[gate] = switch
        trials = 0
        for switch in switch_of_gate.values():
            following = self._next_states(state, switch)
            deep = [after for after in following if self._remainder(after).depth > 2]
            trials += sum(map(self.count_trials, deep)) if deep else 1
        return trials

    def surviving(self, all_rules: bool) -> Iterator[_Tree]:
        """The trees that survive Theorem III, or all three rules if `all_rules`.

        They are found by backtracking. An item of the stack is an unfinished tree, with the
        inequalities that its choices imply.
        """
        pending: list[tuple[_Tree, _Ranking]] = [({}, self.given_order)]
        while pending:
            tree, ranking = pending.pop()
            state = self._first_state_without_test(tree)
            if state is None:
                if not all_rules or self._keeps_method_and_exchange(tree):
                    yield tree
                continue
            for switch in reversed(self._network.useful_tests(state)):
                extended = ranking | self._implied_by(state, switch, by_method=all_rules)
                if _is_acyclic(extended):
                    pending.append((tree | {state: switch}, extended))

    def _next_states(self, state: Any, switch: int) -> list[Any]:
        """The states with no verdict that a test of `switch` can lead to."""
        states = (self._network.after(state, switch, outcome) for outcome in (OPEN, CLOSED))
        return [after for after in states if not isinstance(after, Verdict)]

    def _first_state_without_test(self, tree: _Tree) -> Any:
        """The first state that an unfinished tree reaches and has no test for, or else None."""
        reached = [self._network.start]
        for state, switch in tree.items():
            reached += self._next_states(state, switch)
        return next((state for state in reached if state not in tree), None)

    def _gate_of(self, state: Any, switch: int) -> tuple[SeriesParallel, int]:
        """The network left in `state`, and the gate of `switch` in it: -1 if it is all alone."""
        rest = self._remainder(state)
        return rest, int(rest.tree.parent[rest.test_named(self._network.names[switch])])

    def _switches_under(self, rest: SeriesParallel, gate: int) -> list[int]:
        """The switches directly under a gate of `rest`, by their numbers in the whole network."""
        children = children_of(rest.tree, gate)
        names = [rest.names[child] for child in children if child < len(rest.names)]
        return [self._network.test_named(name) for name in names]

    def _implied_by(self, state: Any, switch: int, by_method: bool) -> _Ranking:
        """The inequalities that must hold if `switch` is the right test in `state`.

        By Theorem III it is the best under its gate. With `by_method` and at depth two, its bead
        also beats each lone switch of the top gate. Then so does the switch itself, by the top
        gate's merit factor. That is because the bead settles the top gate only if this switch has
        the same outcome, so the bead has no greater a chance, and it has no lower a cost.
        """
        rest, own_gate = self._gate_of(state, switch)
        if own_gate < 0:
            return frozenset()
        gates = {own_gate}
        if by_method and rest.depth == 2:
            gates.add(_top_gate(rest))
        inequalities = set()
        for gate in gates:
            is_series = bool(rest.tree.series[gate])
            better = _MeritFactor(is_series, switch)
            for other in self._switches_under(rest, gate):
                if other != switch:
                    inequalities.add((better, _MeritFactor(is_series, other)))
        return frozenset(inequalities)

    def _keeps_method_and_exchange(self, tree: _Tree) -> bool:
        return not any(
            self._abandons_bead(tree, state) or self._loses_by_exchange(tree, state)
            for state in tree
        )

    def _abandons_bead(self, tree: _Tree, state: Any) -> bool:
        """Whether, at depth two, the tree tests a switch of a bead and leaves it unfinished."""
        switch = tree[state]
        rest, gate = self._gate_of(state, switch)
        if rest.depth != 2 or gate == _top_gate(rest):
            return False
        bead = set(self._switches_under(rest, gate))
        for after in self._next_states(state, switch):
            is_unfinished = not bead.isdisjoint(self._network.useful_tests(after))
            if is_unfinished and tree[after] not in bead:
                return True
        return False

    def _loses_by_exchange(self, tree: _Tree, state: Any) -> bool:
        """Whether both outcomes in `state` lead to one test, which should go first instead.

        If an outcome of the second test would spare the first, the exchange is better. If not, the
        two trees cost the same, and the one that starts with the lower number is kept.
        """
        first = tree[state]
        next_tests = [tree[after] for after in self._next_states(state, first)]
        if len(next_tests) < 2 or next_tests[0] != next_tests[1]:
            return False
        second = next_tests[0]
        exchanged = self._next_states(state, second)
        still_needed = [after for after in exchanged if self._network.is_useful(after, first)]
        spares_first = len(still_needed) < 2
        return spares_first or second < first


def _top_gate(network: SeriesParallel) -> int:
    """The root of the network's tree of gates, which is its last node."""
    return len(network.tree.parent) - 1


def _is_acyclic(ranking: _Ranking) -> bool:
    """Whether some order of the merit factors meets all of these inequalities."""
    sorter: TopologicalSorter[_MeritFactor] = TopologicalSorter()
    for better, worse in ranking:
        sorter.add(worse, better)
    try:
        sorter.prepare()
    except CycleError:
        return False
    return True


def _ever_optimal(network: SeriesParallel, order: _Ranking, plans: list[Plan], seed: int) -> int:
    """How many of `plans` are the cheapest for at least one of `DRAWS` random sets of figures.

    Chances are uniform, and costs are log-uniform from 1 to 100. Each set is then rearranged to
    meet the inequalities of `order`. The arrays have a row for each switch and a column a draw.
    """
    rng = np.random.default_rng(seed)
    shape = len(network.names), DRAWS
    p = rng.random(shape)
    costs = 10 ** rng.uniform(0, 2, shape)
    # `order` has every pair of switches under one gate. To take those pairs in sorted order, and
    # swap the figures wherever a pair is the wrong way round, is a selection sort by merit.
    for (is_series, better), (_, worse) in sorted(order):
        decides = 1 - p if is_series else p
        swap = decides[better] * costs[worse] < decides[worse] * costs[better]
        for figure in p, costs:
            figure[better, swap], figure[worse, swap] = figure[worse, swap], figure[better, swap]
    symbols = [sympy.Symbol(f"{letter}_{name}") for letter, name in product("pC", network.names)]
    formulas = [cost_formula(plan) for plan in plans]
    expected_costs = sympy.lambdify(symbols, formulas, "math", cse=True)
    winners = np.argmin(expected_costs(*p, *costs), axis=0)
    return len(np.unique(winners))
