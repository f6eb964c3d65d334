"""A network as a small tree of blocks. In a large one, the parts of least weight are folded up.

The tree is grown best-first from the root of the formula: the gate over the heaviest switch is
opened next, until the leaves run out. A gate that is never opened becomes one folded block. In a
formula, node n ≥ 0 is switch n, and node ~n is gate n.
"""

from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from ...networks import Network
from ...networks.formula import Operator
from ..wording import counted, shortened
from .emphasis import Emphasis, by_merit

MOST_BLOCKS = 48
_DEEPEST = 12
"""The most levels of gates in a summary."""

_MANY_MENTIONS = 10**9
"""Counts of leaves stop here, as shared gates can make them grow exponentially."""


@dataclass
class Block:
    """A switch, a folded group of switches, or a gate over `children`."""

    name: str = ""
    """For a gate: "AND", "OR", or such as "2 of 3"."""
    detail: str = ""
    """The small line under the name."""
    weight: float = 0.0
    """Of the heaviest switch inside, by the drawing's `Emphasis`."""
    folded: bool = False
    is_series: bool = False
    children: list["Block"] = field(default_factory=list)

    def leaves(self) -> list["Block"]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self]


def outline(network: Network, most: int = MOST_BLOCKS, emphasis: Emphasis | None = None) -> Block:
    """Every switch if `most` leaves hold them all, else a summary of half that size.

    It is small, so work on it may recurse. A part that is used twice stands twice.
    """
    return _Outliner(network, emphasis or by_merit(network)).grown(max(most, 2))


class _Waiting(NamedTuple):
    """A block that is still to be filled with its node, as an entry of a heap."""

    priority: float
    """The node's weight, negated so that the heaviest comes first."""
    arrival: int
    """Breaks ties."""
    depth: int
    block: Block
    node: int
    negated: bool


class _Outliner:
    """Inputs are (node, negated) pairs: NOT is pushed down to the switches by De Morgan's laws."""

    def __init__(self, network: Network, emphasis: Emphasis) -> None:
        self.network = network
        self.formula = network.formula
        self.detail = emphasis.detail
        # For each node: the greatest weight under it, and its leaves if it were drawn in full.
        self.heaviest = dict(enumerate(emphasis.weights.tolist()))
        self.mentions = dict.fromkeys(self.heaviest, 1)
        for index, gate in enumerate(self.formula.gates):
            self.heaviest[~index] = max((self.heaviest[node] for node in gate.inputs), default=0.0)
            mentions = sum(self.mentions[node] for node in gate.inputs)
            self.mentions[~index] = min(mentions, _MANY_MENTIONS)

    def grown(self, most: int) -> Block:
        root = Block()
        fits = self.mentions[self.formula.root] <= most
        spare_leaves = most - 1 if fits else most // 2
        arrivals = count()
        waiting = [_Waiting(0.0, next(arrivals), 0, root, *self._bare(self.formula.root, False))]
        while waiting:
            _, _, depth, block, node, negated = heappop(waiting)
            inputs = () if node >= 0 else self.formula.gates[~node].inputs
            may_open = fits or (spare_leaves >= 1 and depth < _DEEPEST)
            if not inputs or not may_open:
                self._fill(block, [node], negated)
                continue

            # Opening a gate turns one leaf into its inputs. If they are too many, the heaviest
            # take half of the spare leaves, and the rest are folded into one.
            room = len(inputs) if len(inputs) <= spare_leaves + 1 else spare_leaves // 2 + 1
            ranked = sorted(range(len(inputs)), key=lambda slot: -self.heaviest[inputs[slot]])
            for slot in sorted(ranked[:room]):
                child = Block()
                block.children.append(child)
                priority = -self.heaviest[inputs[slot]]
                bare_input = self._bare(inputs[slot], negated)
                heappush(waiting, _Waiting(priority, next(arrivals), depth + 1, child, *bare_input))
            if rest := [inputs[slot] for slot in ranked[room:]]:
                others = Block()
                block.children.append(others)
                self._fill(others, rest, negated)
            spare_leaves -= len(block.children) - 1
            self._set_gate(block, node, negated)
        return root

    def _bare(self, node: int, negated: bool) -> tuple[int, bool]:
        """Look through NOT, and through gates that only pass their one input on."""
        while node < 0:
            gate = self.formula.gates[~node]
            if len(gate.inputs) != 1 or (gate.operator is Operator.ATLEAST and gate.needed != 1):
                break
            node = gate.inputs[0]
            if gate.operator is Operator.NOT:
                negated = not negated
        return node, negated

    def _set_gate(self, block: Block, node: int, negated: bool) -> None:
        gate = self.formula.gates[~node]
        total = len(gate.inputs)
        needed = {Operator.AND: total, Operator.OR: 1}.get(gate.operator, gate.needed)
        if negated:  # fewer than k of n are closed when at least n + 1 - k are open
            needed = total + 1 - needed
        block.weight = self.heaviest[node]
        if needed == total:
            block.name = "AND"
            block.is_series = True
        else:
            block.name = "OR" if needed == 1 else f"{needed} of {total}"

    def _fill(self, block: Block, nodes: list[int], negated: bool) -> None:
        """Make `block` the leaf that stands for all of `nodes`."""
        network = self.network
        switches = self._switches_under(nodes)
        if not switches:  # an AND of nothing is closed, and an OR of nothing is open
            closed = (self.formula.gates[~nodes[0]].operator is Operator.AND) != negated
            block.name = "always closed" if closed else "always open"
            return
        best = max(switches, key=self.heaviest.__getitem__)
        block.weight = self.heaviest[best]
        if nodes == [best]:
            block.name = f"NOT {network.names[best]}" if negated else network.names[best]
            block.detail = self.detail(best)
        else:
            block.name = counted(len(switches), "switch")
            block.folded = True
            block.detail = f"first: {shortened(network.names[best], 18)}"

    def _switches_under(self, nodes: list[int]) -> list[int]:
        seen = set(nodes)
        waiting = list(nodes)
        while waiting:
            node = waiting.pop()
            if node < 0:
                fresh = set(self.formula.gates[~node].inputs) - seen
                seen |= fresh
                waiting += fresh
        return sorted(node for node in seen if node >= 0)
