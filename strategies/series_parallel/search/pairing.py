"""The network as a binary tree, which maps its states to the store's nodes and moves to switches.

`proof.py` uses this to translate between the network and the exact search's tables (`store.py`).
The network is a tree of *gates*, its series and parallel groups, and its state is the set of *live*
switches, which are untested and can still matter. The store holds a state as a *node*: a verdict, a
switch, or a *join* of two smaller nodes. A *move* is a test that may be made first in a node. A
join's move has a *source*, which is the same test as a move of one of the two smaller nodes.

Since a join has only two parts, each gate is split into nested pairs. The store also knows a switch
only by its *kind*, the triple (q, p, cost), so the tree is needed to say which switch a move tests.
"""

import heapq
from typing import NamedTuple

import numpy as np

from ....networks import CLOSED, OPEN, SeriesParallel
from ....networks.arrays import Bools, Floats, Ints
from ....networks.kernels import kernel
from .nodes import join, slot_of
from .store import FIRST_SWITCH, NONE, NodeStore

DEAD = 0
"""In place of a node, for a part with no live switch."""

MOVES_FREED = -2
"""In place of a switch, for a state whose moves were freed and must be listed again."""


class PairedTree(NamedTuple):
    """A network with its gates split into pairs.

    Its parts are numbered with the switches first, then the pairs, and the whole network last.
    """

    switch_nodes: Ints
    """Each switch's node. Switches of one kind share one."""
    pairs: Ints
    """For each pair, a row with the numbers of its two parts."""
    deciding: Ints
    """For each pair, OPEN if it is in series and CLOSED if it is in parallel."""
    part_nodes: Ints
    """Each part's node, or `DEAD`, in the state that was last given to `locate`."""


class _Branch(NamedTuple):
    """A part that waits to be paired. The fields are in the order by which parts are sorted."""

    switch_count: int
    signature: int
    """The sum of its switches' nodes. It breaks ties, so that equal gates are paired alike."""
    part: int


def pair_up(network: SeriesParallel) -> tuple[PairedTree, Floats]:
    """The network's binary tree, and a row of (q, p, cost) for each distinct kind of switch.

    As in Huffman's algorithm, the two smallest branches of a gate are paired first. The search's
    lower bounds are tightest for small parts, and this puts as many switches as it can into those.
    """
    tree = network.tree
    switch_count = len(network.names)
    node_of_kind: dict[tuple[float, float, float], int] = {}
    kinds = zip(network.q.tolist(), network.p.tolist(), network.costs.tolist(), strict=True)
    switch_nodes: list[int] = []
    for kind in kinds:
        next_node = FIRST_SWITCH + len(node_of_kind)
        switch_nodes.append(node_of_kind.setdefault(kind, next_node))

    starts = tree.child_start.tolist()
    children = tree.children.tolist()
    # `branches` is indexed as `tree` is: the switches, and then each gate after its children.
    branches = [_Branch(1, node, switch) for switch, node in enumerate(switch_nodes)]
    pairs: list[tuple[int, int]] = []
    deciding: list[int] = []
    for gate, is_series in enumerate(tree.series[switch_count:].tolist(), switch_count):
        inputs = children[starts[gate] : starts[gate + 1]]
        queue = sorted([branches[child] for child in inputs])  # a sorted list is a heap
        while len(queue) > 1:
            one = heapq.heappop(queue)
            other = heapq.heappop(queue)
            pair = _Branch(
                one.switch_count + other.switch_count,
                one.signature + other.signature,
                switch_count + len(pairs),
            )
            heapq.heappush(queue, pair)
            pairs.append((one.part, other.part))
            deciding.append(OPEN if is_series else CLOSED)
        branches.append(queue[0])
    paired = PairedTree(
        switch_nodes=np.array(switch_nodes, np.int32),
        pairs=np.array(pairs, np.int32).reshape(-1, 2),
        deciding=np.array(deciding, np.int32),
        part_nodes=np.zeros(2 * switch_count - 1, np.int32),
    )
    return paired, np.array(list(node_of_kind))


@kernel(allocates=False)
def locate(store: NodeStore, tree: PairedTree, live: Bools, may_make: bool) -> int:
    """The node of the state in which the `live` switches are left. Fills in `tree.part_nodes`.

    If the store has no such node, it is made if `may_make`, and otherwise NONE is returned.
    """
    part_nodes = tree.part_nodes
    for switch in range(len(live)):
        part_nodes[switch] = tree.switch_nodes[switch] if live[switch] else DEAD
    for pair in range(len(tree.pairs)):
        one = int(part_nodes[tree.pairs[pair, 0]])
        other = int(part_nodes[tree.pairs[pair, 1]])
        deciding = tree.deciding[pair]
        if one == DEAD or other == DEAD:
            part_nodes[len(live) + pair] = max(one, other)  # the one that lives, if either does
        elif may_make or store.slots[slot_of(store.nodes, store.slots, one, other, deciding)]:
            part_nodes[len(live) + pair] = join(store, one, other, deciding)
        else:
            return NONE
    return part_nodes[len(part_nodes) - 1]


@kernel(allocates=False)
def best_switch(store: NodeStore, tree: PairedTree, live: Bools) -> int:
    """The first test of the best plan found for the state with these `live` switches.

    Returns NONE if the search has found nothing better than the node's first plan, which finishes
    one gate at a time. Returns `MOVES_FREED` if the node's moves must be listed again. The switch
    is found by going down the tree, at each pair into the part from which the best move was
    inherited.
    """
    nodes, moves, part_nodes = store.nodes, store.moves, tree.part_nodes
    number = locate(store, tree, live, False)
    if number == NONE or nodes[number].best == NONE:
        return NONE
    if not nodes[number].end_move:
        return MOVES_FREED
    move = nodes[number].first_move + nodes[number].best
    part = len(part_nodes) - 1
    while part >= len(live):
        pair = part - len(live)
        one, other = tree.pairs[pair, 0], tree.pairs[pair, 1]
        if part_nodes[one] == DEAD:
            part = other
        elif part_nodes[other] == DEAD:
            part = one
        else:
            move = moves[move].source
            node = nodes[part_nodes[one]]
            part = one if node.first_move <= move < node.end_move else other
    return part
