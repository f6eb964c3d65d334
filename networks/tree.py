"""Banks's problem tree: the shape of a series-parallel network, as flat arrays."""

from typing import NamedTuple

import numpy as np

from .arrays import Bools, Ints
from .formula import Formula, Gate, Operator, Wiring
from .kernels import kernel


class Tree(NamedTuple):
    """Nodes 0 to n-1 are the switches from left to right, and gates follow their children.

    So the root is the last node, and the switches under any node are a contiguous range. Every
    gate has at least two children, and series and parallel gates alternate.
    """

    parent: Ints
    """-1 at the root."""
    series: Bools
    """True for an AND gate."""
    first: Ints
    end: Ints
    """The switches under a node are `range(first[node], end[node])`."""
    child_start: Ints
    children: Ints
    """A node's children are `children[child_start[node] : child_start[node + 1]]`."""


_NONE = -1


def build_tree(formula: Formula) -> tuple[Tree, Ints]:
    """The tree of a read-once formula, and the formula's number for each of its switches."""
    switch_count = len(formula.names)
    room = switch_count + len(formula.gates)
    tree = Tree(
        parent=np.full(room, _NONE),
        series=np.zeros(room, np.bool_),
        first=np.arange(room),
        end=np.arange(1, room + 1),
        child_start=np.zeros(room + 1, np.int64),
        children=np.zeros(room, np.int64),
    )
    switches = np.zeros(switch_count, np.int64)
    nodes = switch_count
    if formula.root < 0:
        nodes = _fill.sized(4 * room)(tree, switches, formula.wiring, ~formula.root)
    trimmed = Tree(
        parent=tree.parent[:nodes],
        series=tree.series[:nodes],
        first=tree.first[:nodes],
        end=tree.end[:nodes],
        child_start=tree.child_start[: nodes + 1],
        children=tree.children[: nodes - 1],
    )
    return trimmed, switches


@kernel
def _fill(tree: Tree, switches: Ints, wiring: Wiring, root: int) -> int:
    """Fill `tree` and `switches` by a depth-first walk from gate `root`. Returns the node count.

    A gate of one input, or of its parent's kind, *dissolves*: it hands its inputs to the parent.
    """
    gates = len(wiring.is_and)
    # For each gate of the formula that the walk has entered:
    above = np.empty(gates, np.int64)  # the gate from which it was entered
    next_input = np.empty(gates, np.int64)  # its place in `wiring.inputs`
    owner = np.empty(gates, np.int64)  # itself or, if it dissolves, the gate that gets its inputs
    first_orphan = np.empty(gates, np.int64)  # where its children begin in `orphans`
    # A stack of the finished nodes of the tree whose parents are not finished.
    orphans = np.empty(len(tree.parent), np.int64)
    orphan_count = 0
    switch_count = 0
    node_count = len(switches)

    gate = _NONE
    entering = root
    while gate >= 0 or entering >= 0:
        if entering >= 0:
            outer = owner[gate] if gate >= 0 else _NONE
            has_one_input = wiring.starts[entering + 1] - wiring.starts[entering] == 1
            is_like_outer = outer >= 0 and wiring.is_and[outer] == wiring.is_and[entering]
            owner[entering] = outer if has_one_input or is_like_outer else entering
            above[entering] = gate
            next_input[entering] = wiring.starts[entering]
            first_orphan[entering] = orphan_count
            gate = entering
            entering = _NONE
        elif next_input[gate] < wiring.starts[gate + 1]:
            node = wiring.inputs[next_input[gate]]
            next_input[gate] += 1
            if node >= 0:
                switches[switch_count] = node
                orphans[orphan_count] = switch_count
                orphan_count += 1
                switch_count += 1
            else:
                entering = ~node
        else:
            if owner[gate] == gate:  # it becomes a node, which takes its children's place
                start = first_orphan[gate]
                _adopt(tree, node_count, wiring.is_and[gate], orphans[start:orphan_count])
                orphans[start] = node_count
                orphan_count = start + 1
                node_count += 1
            gate = above[gate]
    return node_count


@kernel
def _adopt(tree: Tree, node: int, series: bool, children: Ints) -> None:
    """Make `node`, the next node of the tree, a gate over `children`."""
    tree.series[node] = series
    tree.first[node] = tree.first[children[0]]
    tree.end[node] = tree.end[children[-1]]
    tree.child_start[node + 1] = tree.child_start[node] + len(children)
    for at, child in enumerate(children):
        tree.children[tree.child_start[node] + at] = child
        tree.parent[child] = node


def tree_formula(tree: Tree, names: tuple[str, ...]) -> Formula:
    """The tree as a formula, with the same numbers for its switches."""
    count = len(names)
    inputs = np.where(tree.children < count, tree.children, ~(tree.children - count)).tolist()
    starts = tree.child_start[count:].tolist()
    gates = tuple(
        Gate(Operator.AND if series else Operator.OR, tuple(inputs[start:stop]))
        for series, start, stop in zip(tree.series[count:], starts, starts[1:], strict=False)
    )
    return Formula(names, gates, ~(len(gates) - 1) if gates else 0)


def children_of(tree: Tree, node: int) -> list[int]:
    return tree.children[tree.child_start[node] : tree.child_start[node + 1]].tolist()


def depths(tree: Tree) -> list[int]:
    """The number of gates above each node."""
    parent = tree.parent.tolist()
    depth = [0] * len(parent)
    for node in range(len(parent) - 2, -1, -1):
        depth[node] = depth[parent[node]] + 1
    return depth
