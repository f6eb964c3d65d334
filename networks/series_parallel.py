"""Banks's problem: a series-parallel (read-once) network, in which each switch stands once.

A switch is *live* while it is untested and can still change the verdict. An outcome removes its
switch, and the whole of each gate that it decides. What is left is the tree over the live switches.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from .arrays import Bools, Worlds
from .errors import InputError
from .formula import Formula, Gate
from .network import CLOSED, VERDICTS, Figures, Network, Odds
from .tree import Tree, build_tree, children_of, depths, tree_formula
from .tree_odds import cheapest_proofs, tree_odds
from .verdict import Verdict

Live: TypeAlias = int | Verdict
"""A state: a bit for each live switch, or else the verdict."""


class SeriesParallel(Network[Live]):
    """A network whose switches are numbered from left to right in its `tree`."""

    kind = "a series-parallel network"

    is_evasive = True

    def __init__(
        self,
        tree: Tree,
        names: tuple[str, ...],
        figures: Figures,
        listed: Sequence[int] | None = None,
    ) -> None:
        super().__init__(names, figures, listed)
        self.tree = tree
        self.start = (1 << len(names)) - 1

    @classmethod
    def from_formula(
        cls, formula: Formula, figures: Figures, listed: Sequence[int] | None = None
    ) -> Self:
        """Build from a read-once formula. `figures` and `listed` use the formula's numbers."""
        tree, switches = build_tree(formula)
        if np.array_equal(switches, np.arange(len(switches))):
            return cls(tree, formula.names, figures, listed)
        renumbered = np.argsort(switches)
        order = renumbered if listed is None else renumbered[np.asarray(listed)]
        names = tuple(formula.names[switch] for switch in switches.tolist())
        return cls(tree, names, figures.take(switches), order.tolist())

    @cached_property
    def formula(self) -> Formula:
        return tree_formula(self.tree, self.names)

    @cached_property
    def depth(self) -> int:
        """The number of levels of gates: 1 for a pure series, 2 for beads on a string."""
        return max(depths(self.tree))

    @property
    def shape(self) -> str:
        return f"depth {self.depth}"

    def dual(self) -> "SeriesParallel":
        """Series and parallel swapped, and closed and open. The same plans solve it."""
        is_gate = np.arange(len(self.tree.parent)) >= len(self.names)
        tree = self.tree._replace(series=self.tree.series ^ is_gate)
        return SeriesParallel(tree, self.names, Figures(self.q, self.p, self.costs), self.listed)

    def live(self, state: Live) -> Bools:
        """Which switches still matter."""
        count = len(self.names)
        mask = 0 if isinstance(state, Verdict) else state
        packed = mask.to_bytes((count + 7) // 8, "little")
        bits = np.unpackbits(np.frombuffer(packed, np.uint8), count=count, bitorder="little")
        return bits.view(np.bool_)

    def useful_tests(self, state: Live) -> Sequence[int]:
        return np.flatnonzero(self.live(state)).tolist()

    def is_useful(self, state: Live, test: int) -> bool:
        test = self.test_named(test) if isinstance(test, str) else int(test)
        return not isinstance(state, Verdict) and test >= 0 and bool(state >> test & 1)

    def verdict(self, state: Live) -> Verdict | None:
        return state if isinstance(state, Verdict) else None

    def after(self, state: Live, test: int | str, outcome: int | str) -> Live:
        test, outcome = self._numbered(test, outcome)
        if isinstance(state, Verdict) or not state >> test & 1:
            return state
        state ^= 1 << test
        series, first, end = self._spans
        node = test
        # The outcome settles `node`. It settles the next gate that has other live switches too,
        # if it is open in a series or closed in a parallel gate.
        while state:
            node = self._gate_with_other_live(state, node)
            if series[node] == (outcome == CLOSED):
                return state
            state &= ~((1 << end[node]) - (1 << first[node]))  # clear the switches under it
        return VERDICTS[outcome]

    def _gate_with_other_live(self, state: int, node: int) -> int:
        """The lowest gate above `node` that has a live switch, in O(log depth) hops.

        `node` has none. So this is the first gate whose range of switches takes in the nearest live
        switch on the left, or the nearest on the right.
        """
        _, first, end = self._spans
        parent, jump = self._ancestors
        left = (state & ((1 << first[node]) - 1)).bit_length() - 1  # -1 if there is none
        beyond = state >> end[node]
        right = end[node] + (beyond & -beyond).bit_length() - 1 if beyond else len(self.names)
        while left < first[node] and end[node] <= right:
            far = jump[node]
            node = far if left < first[far] and end[far] <= right else parent[node]
        return node

    @cached_property
    def _spans(self) -> tuple[list[bool], list[int], list[int]]:
        """The tree's `series`, `first` and `end` as lists, which Python indexes faster."""
        return self.tree.series.tolist(), self.tree.first.tolist(), self.tree.end.tolist()

    @cached_property
    def _ancestors(self) -> tuple[list[int], list[int]]:
        """Each node's parent, and its skew-binary jump pointer.

        If the parent's jump is as long as the jump after it, a node jumps over both. Otherwise it
        jumps to its parent. Any ancestor is then O(log depth) hops away.
        """
        parent = self.tree.parent.tolist()
        depth = depths(self.tree)
        root = len(parent) - 1
        jump = [root] * len(parent)
        for node in reversed(range(root)):
            up = parent[node]
            once = jump[up]
            twice = jump[once]
            jump[node] = twice if depth[up] - depth[once] == depth[once] - depth[twice] else up
        return parent, jump

    def odds_at(self, state: Live) -> Odds:
        state = self.guidance.state_given(state) if isinstance(state, dict) else state
        count = len(self.names)
        if isinstance(state, Verdict):
            closed = state == VERDICTS[CLOSED]
            return Odds(float(closed), float(not closed), np.zeros(count))
        run = tree_odds.sized(6 * count)
        closed, opened, slope = run(self.tree, self.p, self.q, self.live(state))
        return Odds(float(closed[-1]), float(opened[-1]), slope[:count])

    def cost_floor(self) -> float:
        """Any plan pays for a proof of its verdict: P × cheapest path + Q × cheapest cut."""
        path, cut = cheapest_proofs.sized(4 * len(self.names))(self.tree, self.costs)
        return float(self.odds.p_closed * path + self.odds.p_open * cut)

    def is_closed(self, worlds: Worlds) -> Bools:
        worlds = self._as_worlds(worlds)
        count = len(self.names)
        closed = np.empty((len(self.tree.parent), len(worlds)), np.bool_)
        closed[:count] = worlds.T
        for gate in range(count, len(closed)):
            join = np.logical_and if self.tree.series[gate] else np.logical_or
            join.reduce(closed.take(children_of(self.tree, gate), 0), out=closed[gate])
        return closed[-1].copy()

    def remainder(self, state: Live) -> "SeriesParallel":
        kept = self.useful_tests(state)
        if not kept:
            raise InputError(f"the circuit is known to be {state}: no network is left")
        # The new number of each live switch, and of each gate that has one under it.
        new_node = {switch: number for number, switch in enumerate(kept)}
        gates: list[Gate] = []
        for index, gate in enumerate(self.formula.gates):
            inputs = tuple(new_node[node] for node in gate.inputs if node in new_node)
            if inputs:
                new_node[~index] = ~len(gates)
                gates.append(Gate(gate.operator, inputs))
        names = tuple(self.names[switch] for switch in kept)
        formula = Formula(names, tuple(gates), new_node[self.formula.root])
        listed = [new_node[switch] for switch in self.listed if switch in new_node]
        return SeriesParallel.from_formula(formula, self.figures.take(kept), listed)
