"""P, Q and every Birnbaum importance of a series-parallel network, in two passes over its tree.

A child *passes* if it leaves its gate undecided: closed in a series, or open in a parallel gate.
Otherwise it *decides* the gate. A gate is passed when all its children pass, and else decided by
the first that does not:

    all_pass    = Π passes[i]
    one_decides = Σ decides[i] × Π (passes[j] for j < i)

A child matters just when its gate matters and all its siblings pass, which gives the importances on
the way down. Nothing is subtracted, so a Q of 1e-24 keeps its digits.
"""

import numpy as np

from .arrays import Bools, Floats
from .kernels import kernel
from .tree import Tree


@kernel
def tree_odds(tree: Tree, p: Floats, q: Floats, live: Bools) -> tuple[Floats, Floats, Floats]:
    """P, Q and H for every node, where H is the slope of the root's P in the node's P.

    `live` marks the switches that still matter. A node with none of them under it always passes.
    """
    nodes, switches = len(tree.parent), len(p)
    closed, opened = np.empty(nodes), np.empty(nodes)
    alive = np.zeros(nodes, np.bool_)
    slope = np.zeros(nodes)
    for switch in range(switches):
        closed[switch], opened[switch] = p[switch], q[switch]
        alive[switch] = live[switch]

    for gate in range(switches, nodes):
        passes, decides = (closed, opened) if tree.series[gate] else (opened, closed)
        all_pass, one_decides = 1.0, 0.0
        for slot in range(tree.child_start[gate], tree.child_start[gate + 1]):
            child = tree.children[slot]
            if alive[child]:
                alive[gate] = True
                slope[child] = all_pass  # the earlier siblings; the way down adds the later
                one_decides += all_pass * decides[child]
                all_pass *= passes[child]
        passes[gate], decides[gate] = all_pass, min(one_decides, 1.0)

    slope[nodes - 1] = 1.0
    for gate in range(nodes - 1, switches - 1, -1):
        passes = closed if tree.series[gate] else opened
        gate_and_later_siblings = slope[gate]
        for slot in range(tree.child_start[gate + 1] - 1, tree.child_start[gate] - 1, -1):
            child = tree.children[slot]
            if alive[child]:
                slope[child] *= gate_and_later_siblings
                gate_and_later_siblings *= passes[child]
    return closed, opened, slope


@kernel
def cheapest_proofs(tree: Tree, costs: Floats) -> tuple[float, float]:
    """The cost of the cheapest path, which proves a closed circuit, and of the cheapest cut.

    A series needs a path through all its children and a cut of any one. A parallel gate is dual.
    """
    nodes, switches = len(tree.parent), len(costs)
    path, cut = np.empty(nodes), np.empty(nodes)
    for switch in range(switches):
        path[switch] = cut[switch] = costs[switch]
    for gate in range(switches, nodes):
        needs_all, needs_one = (path, cut) if tree.series[gate] else (cut, path)
        needs_all[gate], needs_one[gate] = 0.0, np.inf
        for slot in range(tree.child_start[gate], tree.child_start[gate + 1]):
            child = tree.children[slot]
            needs_all[gate] += needs_all[child]
            needs_one[gate] = min(needs_one[gate], needs_one[child])
    return path[nodes - 1], cut[nodes - 1]
