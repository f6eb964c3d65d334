"""The best edges of a graph as a flowchart, with one step for all that have the same sequel."""

from typing import NamedTuple

import numpy as np

from ....networks.arrays import Floats, Ints
from ....networks.network import CLOSED
from ...diagram import RULED_OUT
from ..checklist import DONE
from ..fallback import FALLBACK
from .tables import NONE, Graph, Plant, lean, mixed, slot_for

_UNSEEN = RULED_OUT


class Choices(NamedTuple):
    tests: Ints
    children: Ints
    cost: float
    """With the value of each node that is left to the fallback, in place of what that costs."""
    rest: float
    """The chance of coming to the fallback."""


def chart_of(plant: Plant, graph: Graph, root: int) -> Choices:
    nodes, most = int(graph.head["nodes"][0]), int(graph.head["expanded"][0]) + 1
    steps, figures = np.full(nodes, _UNSEEN, np.int64), np.empty((nodes, 2))
    rows, slots = np.empty((most, 3), np.int64), np.zeros(2 << most.bit_length(), np.int32)
    with np.errstate(over="ignore"):
        gather, keys = _gather.sized(50 * most), np.empty(most, np.int64)
        count = gather(plant, graph, root, steps, figures, rows, slots, keys)
    rows = rows[:count][::-1]
    children = np.where(rows[:, 1:] >= 0, count - 1 - rows[:, 1:], rows[:, 1:])
    return Choices(rows[:, 0], children, *figures[root].tolist())


@lean
def _gather(
    plant: Plant, graph: Graph, root: int, steps: Ints, figures: Floats, rows: Ints, slots: Ints,
    keys: Ints,
) -> int:  # fmt: skip
    """Each row is an action and its two children, and follows their rows."""
    path, depth, count = graph.head[0].path, 0, 0
    path[0] = root
    while depth >= 0:
        number = path[depth]
        node = graph.nodes[number]
        if node.best == NONE or graph.edges[node.best].fork == NONE or depth + 1 == len(path):
            steps[number], figures[number, 0], figures[number, 1] = FALLBACK, node.value, 1.0
            depth -= 1
            continue
        action, fork = graph.edges[node.best].action, graph.forks[graph.edges[node.best].fork]
        cost, rest, key = fork.price, 0.0, mixed(0, action)
        rows[count, 0], path[depth + 1] = action, NONE
        for way in range(2):
            child = fork.nodes[way]
            if not fork.chances[way]:
                is_done = way == CLOSED and not plant.actions[action].is_test
                rows[count, 1 + way] = DONE if is_done else RULED_OUT
            elif steps[child] == _UNSEEN:
                path[depth + 1] = child
            else:
                rows[count, 1 + way] = steps[child]
                cost += fork.chances[way] * figures[child, 0]
                rest += fork.chances[way] * figures[child, 1]
            key = mixed(key, rows[count, 1 + way])
        if path[depth + 1] != NONE:
            depth += 1
            continue
        slot = slot_for(slots, len(slots), keys, key)
        if not slots[slot]:
            keys[count], slots[slot], count = key, count + 1, count + 1
        steps[number], figures[number, 0], figures[number, 1] = slots[slot] - 1, cost, rest
        depth -= 1
    return count
