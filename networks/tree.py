"""Banks's problem tree: the shape of a series-parallel network, as flat arrays."""

from typing import NamedTuple

import numpy as np

from .arrays import Bools, Ints
from .formula import Formula, Gate, Operator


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


def build_tree(formula: Formula) -> tuple[Tree, list[int]]:
    """The tree of a read-once formula, and the formula's number for each of its switches."""
    count = len(formula.names)
    switches: list[int] = []
    series, first, end = [False] * count, list(range(count)), list(range(1, count + 1))
    child_start, children = [0] * (count + 1), list[int]()

    # A gate of one input, or of its parent's kind, hands its inputs to the parent.
    operator, members, inputs, leftmost = None, list[int](), iter((formula.root,)), 0
    suspended = []
    while True:
        for node in inputs:
            if node >= 0:
                members.append(len(switches))
                switches.append(node)
                continue
            gate = formula.gates[~node]
            suspended.append((operator, members, inputs, leftmost))
            inputs = iter(gate.inputs)
            if gate.operator is not operator and len(gate.inputs) > 1:
                operator, members, leftmost = gate.operator, [], len(switches)
            break
        else:
            if not suspended:
                break
            outer = suspended.pop()
            if outer[1] is not members:
                outer[1].append(len(series))
                series.append(operator is Operator.AND)
                first.append(leftmost)
                end.append(len(switches))
                children += members
                child_start.append(len(children))
            operator, members, inputs, leftmost = outer

    starts, below = np.array(child_start, np.int64), np.array(children, np.int64)
    parent = np.full(len(series), -1, np.int64)
    parent[below] = np.repeat(np.arange(len(series)), np.diff(starts))
    ranges = np.array(first, np.int64), np.array(end, np.int64)
    return Tree(parent, np.array(series), *ranges, starts, below), switches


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
