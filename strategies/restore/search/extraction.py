"""Extracts the plan of an AO* graph: its best edges, as a flowchart. `ao_star.py` calls this.

A node of the graph (`graph.py`) is a state, and an edge is an action. The edge's *connector* holds
its price, and the chance and the next node of each outcome. A *tip* is a node that has not been
expanded. Each tip leads to the *fallback* (`restore/fallback.py`), which is a fixed procedure that
restores the circuit from any state.

A depth-first walk makes each step after its children. Steps with the same action and the same
children are merged by hashing, as in a reduced decision diagram.
"""

from typing import NamedTuple

import numpy as np

from ....networks.arrays import Floats, Ints
from ....networks.network import CLOSED
from ...charts.tail import TO_TAIL
from ...core.diagram import RULED_OUT
from ..checklist import DONE
from .graph import SearchGraph
from .hashing import mixed, slot_for
from .tables import NONE, StageTables, lean_kernel

_UNVISITED = RULED_OUT
"""In place of a node's step. No node that is reached can be ruled out, so the code is free."""
_PYTHON_STEPS_PER_NODE = 50
"""Rough loop steps, from which the kernel tells whether it is worth compiling."""


class PartialPlan(NamedTuple):
    """A flowchart that begins at step 0. It has no steps if the root is a tip."""

    tests: Ints
    """The action of each step."""
    children: Ints
    """`[step, outcome]` is the next step, or a negative code: DONE if the circuit is restored,
    RULED_OUT if the outcome cannot occur, and TO_TAIL if the fallback takes over."""
    cost: float
    """The expected cost, with each tip's value in place of what the fallback costs from there."""
    fallback_chance: float
    """The chance that the plan comes to the fallback."""


class _Extraction(NamedTuple):
    """The arrays that `_collect_steps` fills in."""

    step_of: Ints
    costs: Floats
    fallback_chances: Floats
    """These three are by node: its step or TO_TAIL, and the expected cost and the chance of coming
    to the fallback from there."""
    actions: Ints
    children: Ints
    keys: Ints
    """These three are by step. A key is the hash of the step's action and children."""
    slots: Ints
    """With `keys`, the hash index of the steps. A slot holds a step plus 1, or 0 if it is empty.
    Their number is a power of two, and over twice that of the steps."""


def extract_plan(tables: StageTables, graph: SearchGraph, root: int) -> PartialPlan:
    node_count = int(graph.header["nodes_used"][0])
    max_steps = int(graph.header["expansions"][0]) + 1
    found = _Extraction(
        step_of=np.full(node_count, _UNVISITED, np.int64),
        costs=np.empty(node_count),
        fallback_chances=np.empty(node_count),
        actions=np.empty(max_steps, np.int64),
        children=np.empty((max_steps, 2), np.int64),
        keys=np.empty(max_steps, np.int64),
        slots=np.zeros(2 << max_steps.bit_length(), np.int32),
    )
    collect_steps = _collect_steps.sized(_PYTHON_STEPS_PER_NODE * max_steps)
    with np.errstate(over="ignore"):  # hashes wrap round
        count = collect_steps(tables, graph, root, found)
    # The root's step was made last, so the order is reversed.
    children = found.children[:count][::-1]
    return PartialPlan(
        tests=found.actions[:count][::-1],
        children=np.where(children >= 0, count - 1 - children, children),
        cost=float(found.costs[root]),
        fallback_chance=float(found.fallback_chances[root]),
    )


@lean_kernel
def _collect_steps(tables: StageTables, graph: SearchGraph, root: int, found: _Extraction) -> int:
    """Fill in `found` for the nodes under the best edges from `root`. Returns the step count.

    A node waits on the stack `path` until both its children are visited. Its cost is then its price
    plus the mean of their costs. A node too deep for the stack is treated as a tip.
    """
    path = graph.header[0].path
    path[0] = root
    depth = 0
    count = 0
    while depth >= 0:
        node_id = path[depth]
        node = graph.nodes[node_id]
        is_tip = node.best_edge == NONE or graph.edges[node.best_edge].connector == NONE
        if is_tip or depth + 1 == len(path):
            found.step_of[node_id] = TO_TAIL
            found.costs[node_id] = node.value
            found.fallback_chances[node_id] = 1.0
            depth -= 1
            continue

        # Draft the node's step in the next free row.
        edge = graph.edges[node.best_edge]
        connector = graph.connectors[edge.connector]
        found.actions[count] = edge.action
        cost = connector.price
        fallback_chance = 0.0
        unvisited_child = NONE
        for outcome in range(2):
            child = connector.nodes[outcome]
            chance = connector.chances[outcome]
            if not chance:
                is_restored = outcome == CLOSED and not tables.actions[edge.action].is_test
                found.children[count, outcome] = DONE if is_restored else RULED_OUT
            elif found.step_of[child] == _UNVISITED:
                unvisited_child = child
            else:
                found.children[count, outcome] = found.step_of[child]
                cost += chance * found.costs[child]
                fallback_chance += chance * found.fallback_chances[child]
        if unvisited_child != NONE:
            depth += 1
            path[depth] = unvisited_child
            continue

        # Keep the draft, unless an equal step exists.
        key = mixed(0, edge.action)
        for outcome in range(2):
            key = mixed(key, found.children[count, outcome])
        slot = slot_for(found.slots, len(found.slots), found.keys, key)
        if not found.slots[slot]:
            found.keys[count] = key
            found.slots[slot] = count + 1
            count += 1
        found.step_of[node_id] = found.slots[slot] - 1
        found.costs[node_id] = cost
        found.fallback_chances[node_id] = fallback_chance
        depth -= 1
    return count
