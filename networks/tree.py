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


def build_tree(formula: Formula) -> tuple[Tree, Ints]:
    """The tree of a read-once formula, and the formula's number for each of its switches."""
    count, most = len(formula.names), len(formula.names) + len(formula.gates)
    first, starts = np.arange(most), np.zeros(most + 1, np.int64)
    tree = Tree(np.full(most, -1), np.zeros(most, np.bool_), first, first + 1, starts, first * 0)
    switches = np.zeros(count, np.int64)
    nodes = count
    if formula.root < 0:
        nodes = _fill.sized(4 * most)(tree, switches, formula.wiring, ~formula.root)
    per_node = tree.parent[:nodes], tree.series[:nodes], first[:nodes], tree.end[:nodes]
    return Tree(*per_node, starts[: nodes + 1], tree.children[: nodes - 1]), switches


@kernel
def _fill(tree: Tree, switches: Ints, wiring: Wiring, root: int) -> int:
    """Walk the gates depth first, and return the number of nodes.

    A gate of one input, or of its parent's kind, hands its inputs to the parent.
    """
    gates, nodes = len(wiring.is_and), len(switches)
    above, cursor = np.empty(gates, np.int64), np.empty(gates, np.int64)
    owner, mark = np.empty(gates, np.int64), np.empty(gates, np.int64)
    finished = np.empty(len(tree.parent), np.int64)  # nodes that wait for their parent
    waiting = found = 0
    gate, entered = -1, root
    while gate >= 0 or entered >= 0:
        if entered >= 0:
            outer = owner[gate] if gate >= 0 else -1
            dissolves = wiring.starts[entered + 1] - wiring.starts[entered] == 1 or (
                outer >= 0 and wiring.is_and[outer] == wiring.is_and[entered]
            )
            owner[entered] = outer if dissolves else entered
            above[entered], cursor[entered], mark[entered] = gate, wiring.starts[entered], waiting
            gate, entered = entered, -1
        elif cursor[gate] < wiring.starts[gate + 1]:
            node = wiring.inputs[cursor[gate]]
            cursor[gate] += 1
            if node >= 0:
                switches[found], finished[waiting] = node, found
                waiting, found = waiting + 1, found + 1
            else:
                entered = ~node
        else:
            if owner[gate] == gate:
                _adopt(tree, nodes, wiring.is_and[gate], finished[mark[gate] : waiting])
                finished[mark[gate]], waiting, nodes = nodes, mark[gate] + 1, nodes + 1
            gate = above[gate]
    return nodes


@kernel
def _adopt(tree: Tree, node: int, series: bool, children: Ints) -> None:
    tree.series[node] = series
    tree.first[node], tree.end[node] = tree.first[children[0]], tree.end[children[-1]]
    tree.child_start[node + 1] = tree.child_start[node] + len(children)
    for at, child in enumerate(children):
        tree.children[tree.child_start[node] + at], tree.parent[child] = child, node


def tree_formula(tree: Tree, names: tuple[str, ...]) -> Formula:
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
