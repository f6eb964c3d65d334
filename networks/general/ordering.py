"""Static variable-ordering heuristics for a decision diagram. No one of them suits every network.

Each returns the switches, as nodes of the logic, from the top level of the diagram down.
`logic.py` explains nodes and signals.
"""

import numpy as np

from .logic import Logic

MOST_INPUT_COMPARISONS = 2_000_000
"""Past this much work, `fewest_new_first` takes the shallowest input first instead."""

_SWITCHES_PER_COMPARISON = 500
"""Comparing bit sets of this many switches counts as one more comparison."""

FORCE_ROUNDS = 30


def fewest_new_first(logic: Logic) -> list[int]:
    """Depth first, next into the input that brings the fewest switches not yet placed."""
    comparisons = sum(len(inputs) ** 2 for inputs in logic.inputs)
    if comparisons * (1 + logic.first_gate // _SWITCHES_PER_COMPARISON) > MOST_INPUT_COMPARISONS:
        return _by_depth(logic, deepest=False)
    under = [1 << node for node in range(logic.first_gate)]  # each node's switches, as a bit set
    for inputs in logic.inputs[logic.first_gate :]:
        switches = 0
        for signal in inputs:
            switches |= under[signal >> 1]
        under.append(switches)

    order: list[int] = []
    unplaced = -1  # every bit is set
    path = [logic.root >> 1]
    while path:
        node = path[-1]
        if node < logic.first_gate:
            order.append(node)
            unplaced ^= 1 << node
        inputs = [signal >> 1 for signal in logic.inputs[node] if under[signal >> 1] & unplaced]
        if inputs:
            path.append(min(inputs, key=lambda child: (under[child] & unplaced).bit_count()))
        else:
            path.pop()
    return order


def by_force(logic: Logic) -> list[int]:
    """FORCE (Aloul, Markov and Sakallah), which draws connected nodes together on a line.

    A gate and its inputs form a group. In each round, every node moves to the mean of the centres
    of its groups, and the nodes are then spaced evenly again.
    """
    switches = np.array(deepest_first(logic))
    place = np.zeros(len(logic.inputs))
    place[switches] = np.arange(len(switches))
    groups = [[gate, *(signal >> 1 for signal in logic.inputs[gate])] for gate in logic.gates()]
    for gate, *inputs in groups:
        place[gate] = place[inputs].mean()

    members = np.concatenate(groups)
    sizes = np.array([len(group) for group in groups])
    group_of_member = np.repeat(np.arange(len(groups)), sizes)
    nodes, degrees = np.unique(members, return_counts=True)
    for _ in range(FORCE_ROUNDS):
        centres = np.bincount(group_of_member, place[members]) / sizes
        targets = np.bincount(members, centres[group_of_member])[nodes] / degrees
        place[nodes[np.argsort(targets, kind="stable")]] = np.arange(len(nodes))
    return switches[np.argsort(place[switches])].tolist()


def deepest_first(logic: Logic) -> list[int]:
    """Depth first, next into the input with the longest line of gates below it."""
    return _by_depth(logic, deepest=True)


def last_written_first(logic: Logic) -> list[int]:
    """The author's own order reversed, which tends to follow the layout of a circuit."""
    return list(range(logic.first_gate - 1, 0, -1))


def _by_depth(logic: Logic, deepest: bool) -> list[int]:
    """Depth first, next into the deepest input, or else the shallowest."""
    depth: list[int] = []
    for inputs in logic.inputs:
        depth.append(1 + max((depth[signal >> 1] for signal in inputs), default=0))
    seen: dict[int, None] = {}  # a set that keeps its order
    pending = [logic.root >> 1]
    while pending:
        node = pending.pop()
        if node not in seen:
            seen[node] = None
            inputs = [signal >> 1 for signal in reversed(logic.inputs[node])]
            pending += sorted(inputs, key=depth.__getitem__, reverse=not deepest)
    return [node for node in seen if node < logic.first_gate]
