"""A reduced ordered binary decision diagram (BDD), in which a module is asked like a switch.

A diagram is an array with a row for each node, and three columns:

    ASKS    the node that decides which way to go: a switch's leaf, or the root of a module
    LOW     the node to go on to if that is open
    HIGH    the node to go on to if that is closed

Nodes 0 and 1 are the verdicts open and closed. Each switch `i` has one *leaf*, whose ASKS is `~i`.
Every node follows those that it refers to, and the root is last. The node that is asked shares no
switch with LOW and HIGH, so it is independent of them, and Shannon's expansion gives the chance
that a node is closed:

    P(node) = P(ASKS) × P(HIGH) + Q(ASKS) × P(LOW)
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints, Worlds
from ..kernels import kernel

ASKS, LOW, HIGH = 0, 1, 2
FIRST_NODE = 2
"""The first node that is no verdict."""
UNKNOWN = -1
"""The outcome of a switch that has not been tested."""


def nothing_known(switches: int) -> Ints:
    return np.full(switches, UNKNOWN, np.int8)


@kernel
def cofactor(nodes: Ints, known: Ints) -> tuple[Ints, int]:
    """The diagram that is left given `known`, each switch's outcome or UNKNOWN, and its root.

    The root is 0 or 1 if there is a verdict. The result is reduced: equal nodes are merged and
    needless ones dropped, so a switch keeps its leaf only if it still matters.
    """
    reduced = nodes.copy()
    replacement = np.arange(len(nodes), dtype=np.int32)
    # The unique table is a hash table of nodes, with linear probing, and at most half full.
    mask = 15
    while mask < 2 * len(nodes):
        mask = 2 * mask + 1
    table = np.zeros(mask + 1, np.int32)
    for node in range(FIRST_NODE, len(nodes)):
        if nodes[node, ASKS] < 0:
            outcome = known[~nodes[node, ASKS]]
            replacement[node] = node if outcome == UNKNOWN else outcome
            continue
        asks = replacement[nodes[node, ASKS]]
        low = replacement[nodes[node, LOW]]
        high = replacement[nodes[node, HIGH]]
        if asks < FIRST_NODE or low == high:  # the answer is known, or makes no difference
            replacement[node] = high if asks == 1 else low
            continue
        reduced[node, ASKS], reduced[node, LOW], reduced[node, HIGH] = asks, low, high
        # A multiplicative hash, less its lowest bits, which are the least mixed.
        slot = (int(asks) * 741_457_031 + int(low) * 425_624_927 + int(high) * 1_258_291_709) >> 7
        equal = table[slot & mask]
        while equal and (
            reduced[equal, LOW] != low
            or reduced[equal, HIGH] != high
            or reduced[equal, ASKS] != asks
        ):
            slot += 1
            equal = table[slot & mask]
        table[slot & mask] = replacement[node] = equal if equal else node
    left = _renumbered(reduced, replacement[-1])
    root = len(left) - 1 if len(left) > FIRST_NODE else int(replacement[-1])
    return left, root


@kernel
def _renumbered(nodes: Ints, root: int) -> Ints:
    """The nodes under `root` in depth-first postorder, so that equal diagrams are equal arrays."""
    kept = np.zeros_like(nodes)
    number = np.full(len(nodes), -1, np.int32)  # each node's new number, once it has one
    number[0], number[1] = 0, 1
    count = FIRST_NODE
    path = np.empty(len(nodes), np.int32)
    path[0] = root
    depth = 0 if root >= FIRST_NODE else -1
    while depth >= 0:
        node = path[depth]
        asks, low, high = nodes[node, ASKS], nodes[node, LOW], nodes[node, HIGH]
        if number[low] < 0:
            depth += 1
            path[depth] = low
        elif number[high] < 0:
            depth += 1
            path[depth] = high
        elif asks >= 0 and number[asks] < 0:
            depth += 1
            path[depth] = asks
        else:
            kept[count, ASKS] = asks if asks < 0 else number[asks]
            kept[count, LOW], kept[count, HIGH] = number[low], number[high]
            number[node] = count
            count += 1
            depth -= 1
    return kept[:count].copy()


@kernel
def node_chances(nodes: Ints, p: NDArray[Any], q: NDArray[Any]) -> tuple[Any, Any]:
    """P and Q at each node, by Shannon's expansion, from each switch's `p` and `q`.

    Both are sums of products, so a small one keeps its digits. Arrays of objects may hold symbols.
    """
    closed, opened = np.zeros(len(nodes), p.dtype), np.zeros(len(nodes), p.dtype)
    opened[0] = closed[1] = 1
    for node in range(FIRST_NODE, len(nodes)):
        asks, low, high = nodes[node, ASKS], nodes[node, LOW], nodes[node, HIGH]
        if asks < 0:
            closed[node], opened[node] = p[~asks], q[~asks]
        else:
            closed[node] = closed[asks] * closed[high] + opened[asks] * closed[low]
            opened[node] = closed[asks] * opened[high] + opened[asks] * opened[low]
    return closed, opened


@kernel
def verdicts(nodes: Ints, worlds: Worlds) -> Bools:
    """Whether the circuit is closed in each world. Each follows one path through each module."""
    closed = np.empty(len(worlds), np.bool_)
    waiting = np.empty(len(nodes), np.int32)  # a stack of the nodes that await what they ask
    for world in range(len(worlds)):
        node = len(nodes) - 1
        depth = 0
        while node >= FIRST_NODE or depth:
            if node < FIRST_NODE:  # an answer, 0 or 1, for the node that has waited least
                depth -= 1
                node = int(nodes[waiting[depth], LOW + node])
            elif nodes[node, ASKS] < 0:
                node = 1 if worlds[world, ~nodes[node, ASKS]] else 0
            else:
                waiting[depth] = node
                depth += 1
                node = int(nodes[node, ASKS])
        closed[world] = node == 1
    return closed


@kernel
def cheapest_flips(nodes: Ints, costs: Floats, rest: int) -> tuple[float, float]:
    """The least cost of switches to flip for the verdict open, and for the verdict closed.

    All switches start with the outcome `rest`. This is a shortest path through the diagram, in
    which `least[node, verdict]` is the cost of giving a node that verdict. Without NOT, the results
    are the cheapest cut (if `rest` is closed) and the cheapest path (if `rest` is open).
    """
    least = np.zeros((len(nodes), 2))
    least[0, 1] = least[1, 0] = np.inf
    for node in range(FIRST_NODE, len(nodes)):
        asks, low, high = nodes[node, ASKS], nodes[node, LOW], nodes[node, HIGH]
        if asks < 0:
            least[node, 1 - rest] = costs[~asks]
            continue
        for verdict in range(2):
            least[node, verdict] = min(
                least[asks, 0] + least[low, verdict], least[asks, 1] + least[high, verdict]
            )
    return least[-1, 0], least[-1, 1]
