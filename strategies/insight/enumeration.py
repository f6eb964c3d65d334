"""Banks's "Exhaustive enumeration revisited": how few trees can be optimal, whatever the figures.

As in the memo, the switches under each gate stand in the order of their merit factors.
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
from ...networks.problem import Verdict
from ...networks.series_parallel import SeriesParallel
from ...networks.tree import children_of
from ..cost_formula import cost_formula
from ..plans import Plan
from ..scoring import score

MAX_SWITCHES = 5
DRAWS = 200_000

MEMO_CANDIDATES = 8
MEMO_TRIALS = {4: (3,), 5: (7, 5, 5, 5, 8)}
"""The memo's counts. Its figures are lost, so which five-switch network has which is not known."""

Ranking: TypeAlias = frozenset[tuple[tuple[bool, int], tuple[bool, int]]]
"""Pairs of a better and a worse merit factor, each as (is it an SMF, the switch)."""


class Census(NamedTuple):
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
    """X_n = n(X_{n-1} + 1)²: every tree with no repeated test, complete or not."""
    trees = 0
    for n in range(1, switches + 1):
        trees = n * (trees + 1) ** 2
    return trees


def deep_networks(switches: int) -> list[SeriesParallel]:
    """Every shape of depth three or more, one of each dual pair."""
    if not 1 <= switches <= MAX_SWITCHES:
        raise InputError(f"the enumeration takes 1 to {MAX_SWITCHES} switches, not {switches}")
    shapes = (shape.format(*ascii_lowercase) for shape in _shapes(switches, "AND"))
    networks = (parse(shape, p=0.5, costs=1) for shape in shapes)
    deep = [n for n in networks if isinstance(n, SeriesParallel) and n.depth > 2]
    return sorted(deep, key=lambda network: network.depth)


def census(network: SeriesParallel, seed: int = 0) -> Census:
    """Count the trees of a small network, pruning by pruning."""
    if len(network.names) > MAX_SWITCHES:
        raise InputError(f"the enumeration takes at most {MAX_SWITCHES} switches; give fewer")
    trees = _Trees(network)
    candidates = [score(network, tree.__getitem__, "candidate") for tree in trees.grow(True)]
    return Census(
        network,
        trees.complete(network.start),
        sum(1 for _ in trees.grow(False)),
        candidates,
        _ever_optimal(network, trees.given_order, candidates, seed),
        trees.trials(network.start),
    )


@cache
def _shapes(size: int, operator: str) -> list[str]:
    if size == 1:
        return ["{}"]
    other = "OR" if operator == "AND" else "AND"
    branches = [(n, shape) for n in range(1, size) for shape in _shapes(n, other)]
    return [
        f"({operator} {' '.join(shape for _, shape in chosen)})"
        for count in range(2, size + 1)
        for chosen in combinations_with_replacement(branches, count)
        if sum(n for n, _ in chosen) == size
    ]


class _Trees:
    """The trees of one network. Recursion is no deeper than its few states."""

    def __init__(self, network: SeriesParallel) -> None:
        self.network = network
        self.rest = cache(network.remainder)
        self.given_order: Ranking = frozenset(
            (better, worse)
            for switch in range(len(network.names))
            for better, worse in self._outranks(network.start, switch, False)
            if better < worse
        )

    def following(self, state: Any, switch: int) -> list[Any]:
        states = (self.network.after(state, switch, outcome) for outcome in (OPEN, CLOSED))
        return [after for after in states if not isinstance(after, Verdict)]

    def complete(self, state: Any) -> int:
        switches = self.network.useful_tests(state)
        return sum(prod(map(self.complete, self.following(state, s))) for s in switches)

    def trials(self, state: Any) -> int:
        """For the best switch of each gate: one, or the trials of the deep networks it leaves."""
        firsts = {self._gate_of(state, s)[1]: s for s in self.network.useful_tests(state)}
        return sum(
            sum(self.trials(a) for a in self.following(state, switch) if self.rest(a).depth > 2)
            or 1
            for switch in firsts.values()
        )

    def grow(self, in_full: bool) -> Iterator[dict[Any, int]]:
        """Each choice of a test for every state reached that some merit order allows."""
        pending: list[tuple[dict[Any, int], Ranking]] = [({}, self.given_order)]
        while pending:
            tree, ranking = pending.pop()
            reached = [self.network.start, *(a for s in tree for a in self.following(s, tree[s]))]
            state = next((state for state in reached if state not in tree), None)
            if state is None:
                if not in_full or not any(self._is_ruled_out(tree, state) for state in tree):
                    yield tree
                continue
            for switch in reversed(self.network.useful_tests(state)):
                if _is_possible(wider := ranking | self._outranks(state, switch, in_full)):
                    pending.append((tree | {state: switch}, wider))

    def _gate_of(self, state: Any, switch: int) -> tuple[SeriesParallel, int]:
        rest = self.rest(state)
        return rest, int(rest.tree.parent[rest.test_named(self.network.names[switch])])

    def _switches_of(self, rest: SeriesParallel, gate: int) -> list[int]:
        lone = (child for child in children_of(rest.tree, gate) if child < len(rest.names))
        return [self.network.test_named(rest.names[child]) for child in lone]

    def _outranks(self, state: Any, switch: int, by_method: bool) -> Ranking:
        """What testing `switch` first says of the merit factors.

        By Theorem III it is the best of its siblings. By Berlekamp's method its bead is the best
        too, and a switch alone settles the circuit's gate more cheaply than its whole bead does.
        """
        rest, gate = self._gate_of(state, switch)
        gates = {gate, len(rest.tree.parent) - 1} if by_method and rest.depth == 2 else {gate}
        return frozenset(
            ((bool(rest.tree.series[gate]), switch), (bool(rest.tree.series[gate]), other))
            for gate in gates - {-1}
            for other in self._switches_of(rest, gate)
            if other != switch
        )

    def _is_ruled_out(self, tree: dict[Any, int], state: Any) -> bool:
        switch = tree[state]
        following = self.following(state, switch)
        rest, gate = self._gate_of(state, switch)
        if rest.depth == 2 and gate != len(rest.tree.parent) - 1:  # the method finishes a bead
            bead = self._switches_of(rest, gate)
            for after in following:
                if set(bead) & set(self.network.useful_tests(after)) and tree[after] not in bead:
                    return True
        if len(following) < 2 or tree[following[0]] != (second := tree[following[1]]):
            return False
        # Both outcomes lead to one test, which may as well go first. If it can spare this one
        # that is better; if not, the trees are equivalent and one of them is enough.
        exchanged = self.following(state, second)
        spared = sum(self.network.is_useful(after, switch) for after in exchanged) < 2
        return spared or second < switch


def _is_possible(ranking: Ranking) -> bool:
    sorter: TopologicalSorter[tuple[bool, int]] = TopologicalSorter()
    for better, worse in ranking:
        sorter.add(worse, better)
    try:
        sorter.prepare()
    except CycleError:
        return False
    return True


def _ever_optimal(network: SeriesParallel, order: Ranking, plans: list[Plan], seed: int) -> int:
    rng, shape = np.random.default_rng(seed), (len(network.names), DRAWS)
    p, costs = rng.random(shape), 10 ** rng.uniform(0, 2, shape)
    for (series, better), (_, worse) in sorted(order):  # a selection sort of each gate's switches
        decides = 1 - p if series else p
        swap = decides[better] * costs[worse] < decides[worse] * costs[better]
        for column in p, costs:
            column[better, swap], column[worse, swap] = column[worse, swap], column[better, swap]
    symbols = [sympy.Symbol(f"{letter}_{name}") for letter, name in product("pC", network.names)]
    expected = sympy.lambdify(symbols, [cost_formula(plan) for plan in plans], "math", cse=True)
    return len(np.unique(np.argmin(expected(*p, *costs), axis=0)))
