"""A whole network as one binary decision diagram, in which a module is asked like a switch.

A diagram is an array with a row for each node: what it ASKS, where it leads if that is open (LOW)
and if it is closed (HIGH). Nodes 0 and 1 are the verdicts open and closed, every node follows
those that it refers to, and the root is last. A node asks another node, which shares no switch
with its LOW and HIGH. Only the one leaf of a switch `i` asks `~i`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Bools, Floats, Ints, Worlds
from ..kernels import kernel

ASKS, LOW, HIGH = 0, 1, 2
FIRST_NODE = 2
UNKNOWN = -1


def nothing_known(switches: int) -> Ints:
    return np.full(switches, UNKNOWN, np.int8)


@kernel
def cofactor(nodes: Ints, known: Ints) -> tuple[Ints, int]:
    """What is left, given each switch's outcome or UNKNOWN, and its root: 0 or 1 for a verdict.

    Equal nodes are merged and idle ones dropped, so a switch keeps its leaf only if it matters.
    """
    merged, moved = nodes.copy(), np.arange(len(nodes), dtype=np.int32)
    mask = 15
    while mask < 2 * len(nodes):
        mask = 2 * mask + 1
    table = np.zeros(mask + 1, np.int32)
    for node in range(FIRST_NODE, len(nodes)):
        if nodes[node, ASKS] < 0:
            outcome = known[~nodes[node, ASKS]]
            moved[node] = node if outcome == UNKNOWN else outcome
            continue
        asks, low, high = (
            moved[nodes[node, ASKS]],
            moved[nodes[node, LOW]],
            moved[nodes[node, HIGH]],
        )
        if asks < FIRST_NODE or low == high:
            moved[node] = high if asks == 1 else low
            continue
        slot = (int(asks) * 741_457_031 + int(low) * 425_624_927 + int(high) * 1_258_291_709) >> 7
        merged[node, ASKS], merged[node, LOW], merged[node, HIGH] = asks, low, high
        twin = table[slot & mask]
        while twin and (
            merged[twin, LOW] != low or merged[twin, HIGH] != high or merged[twin, ASKS] != asks
        ):
            slot += 1
            twin = table[slot & mask]
        table[slot & mask] = moved[node] = twin if twin else node
    left = _renumbered(merged, moved[-1])
    return left, len(left) - 1 if len(left) > FIRST_NODE else int(moved[-1])


@kernel
def _renumbered(nodes: Ints, root: int) -> Ints:
    """The nodes under `root` in depth-first order, so that equal diagrams are equal arrays."""
    kept, number = np.zeros_like(nodes), np.full(len(nodes), -1, np.int32)
    number[0], number[1] = 0, 1
    path = np.empty(len(nodes), np.int32)
    path[0], depth, count = root, 0 if root >= FIRST_NODE else -1, FIRST_NODE
    while depth >= 0:
        node = path[depth]
        asks, low, high = nodes[node, ASKS], nodes[node, LOW], nodes[node, HIGH]
        if number[low] < 0 or number[high] < 0 or (asks >= 0 and number[asks] < 0):
            depth += 1
            path[depth] = low if number[low] < 0 else high if number[high] < 0 else asks
        else:
            kept[count, ASKS] = asks if asks < 0 else number[asks]
            kept[count, LOW], kept[count, HIGH] = number[low], number[high]
            number[node] = count
            count += 1
            depth -= 1
    return kept[:count].copy()


@kernel
def node_chances(nodes: Ints, p: NDArray[Any], q: NDArray[Any]) -> tuple[Any, Any]:
    """P and Q at each node, as sums of products. Arrays of objects may hold symbols."""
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
    closed, waiting = np.empty(len(worlds), np.bool_), np.empty(len(nodes), np.int32)
    for world in range(len(worlds)):
        node, depth = len(nodes) - 1, 0
        while node >= FIRST_NODE or depth:
            if node < FIRST_NODE:
                depth -= 1
                node = int(nodes[waiting[depth], LOW + node])
            elif nodes[node, ASKS] < 0:
                node = 1 if worlds[world, ~nodes[node, ASKS]] else 0
            else:
                waiting[depth] = node
                node, depth = int(nodes[node, ASKS]), depth + 1
        closed[world] = node == 1
    return closed


@kernel
def cheapest_flips(nodes: Ints, costs: Floats, rest: int) -> tuple[float, float]:
    """The least cost of switches to flip, from all being `rest`, for the verdicts open and closed.

    Without NOT these are the cheapest cut (`rest` closed) and the cheapest path (`rest` open).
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
