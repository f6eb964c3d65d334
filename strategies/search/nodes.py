"""Kernels that make nodes, and list the tests worth trying in each."""

from math import inf

import numpy as np

from ...networks.arrays import Floats, Ints
from ...networks.kernels import kernel
from ...networks.network import CLOSED, OPEN
from .store import FIRST_SWITCH, NONE, TEST, WIDEST_GATE, Store

# These kernels allocate nothing, so they can do without numba's reference counts, which would
# take longer than the work itself. A `step` is inlined, as passing the store is slow too.
routine = kernel(_nrt=False)
step = kernel(_nrt=False, forceinline=True)

JOIN_WORK, MOVE_WORK = 100, 60


@step
def must_pause(store: Store) -> bool:
    """Whether to hand back to Python, to report or to get room. Nothing learnt is lost."""
    tally = store.tally[0]
    return (
        tally.work >= tally.pause_at
        or tally.nodes + tally.reserve >= len(store.nodes)
        or tally.moves + tally.reserve >= len(store.moves)
        or tally.curves + tally.reserve >= len(store.curves)
    )


@step
def _slot(store: Store, left: int, right: int) -> int:
    """Where the join of two nodes is filed, or else where it belongs."""
    mixed = np.int64(left) * 1_640_531_527 + np.int64(right) * 2_048_144_789
    last = len(store.slots) - 1
    slot = int((mixed ^ mixed >> 21) & last)
    while store.slots[slot]:
        node = store.nodes[store.slots[slot]]
        if node.left == left and node.right == right:
            break
        slot = (slot + 1) & last
    return slot


@routine
def file_joins(store: Store, first_join: int) -> None:
    for number in range(first_join, store.tally[0].nodes):
        node = store.nodes[number]
        store.slots[_slot(store, node.left, node.right)] = number


@step
def _price(store: Store, number: int, outcome: int) -> float:
    """Cost for each unit of chance of `outcome`: the inverse of Berlekamp's SMF or PMF."""
    node = store.nodes[number]
    if node.chance[outcome] == 0:
        return inf if node.depth_first else 0.0
    return node.depth_first / node.chance[outcome]


@step
def _order_branches(store: Store, number: int) -> None:
    """Work out the depth-first cost, which is optimal at a depth of two or less."""
    node, branches = store.nodes[number], store.branches
    branches[0], branches[1] = node.left, node.right
    count, placed, depth = 2, 0, 1
    while placed < count:
        branch = branches[placed]
        part = store.nodes[branch]
        if part.decider == node.decider and count < WIDEST_GATE:
            branches[placed], branches[count] = part.left, part.right
            count += 1
            continue
        depth = max(depth, 3 if part.decider == node.decider else part.depth + 1)
        price, at = _price(store, branch, node.decider), placed
        while at and _price(store, branches[at - 1], node.decider) > price:
            branches[at] = branches[at - 1]
            at -= 1
        branches[at] = branch
        placed += 1
    cost = 0.0
    for at in range(count - 1, -1, -1):
        part = store.nodes[branches[at]]
        cost = part.depth_first + part.chance[1 - node.decider] * cost
    node.depth = min(depth, 3)
    node.depth_first = node.upper = cost
    node.lower = cost if depth <= 2 else 0.0
    store.tally[0].work += JOIN_WORK + count * count


@routine
def _join(store: Store, left: int, right: int, decider: int) -> int:
    slot = _slot(store, left, right)
    if store.slots[slot]:
        return store.slots[slot]
    number = store.slots[slot] = store.tally[0].nodes
    store.tally[0].nodes += 1
    node, one, two = store.nodes[number], store.nodes[left], store.nodes[right]
    node.left, node.right, node.decider = left, right, decider
    node.curve[OPEN] = node.curve[CLOSED] = node.best = NONE
    node.chance[decider] = one.chance[decider] + one.chance[1 - decider] * two.chance[decider]
    node.chance[1 - decider] = one.chance[1 - decider] * two.chance[1 - decider]
    _order_branches(store, number)
    pairs = 0.0 if node.depth == 1 else float(one.states) * float(two.states)
    node.states = min(one.states + two.states + pairs, 1e18)
    return number


@routine
def plant(store: Store, chances: Floats, costs: Floats, joins: Ints) -> None:
    """Enter a network: its switches, then a node for each row of (left, right, decider)."""
    for switch in range(len(costs)):
        number = FIRST_SWITCH + switch
        node = store.nodes[number]
        node.chance[OPEN], node.chance[CLOSED] = chances[switch, OPEN], chances[switch, CLOSED]
        node.depth_first = node.lower = node.upper = costs[switch]
        node.curve[OPEN] = node.curve[CLOSED] = node.decider = node.best = NONE
        node.states, node.first_move, node.end_move = 1, switch, switch + 1
        store.moves[switch, OPEN], store.moves[switch, CLOSED] = OPEN, CLOSED
        store.moves[switch, TEST] = number
    store.tally[0].nodes, store.tally[0].moves = FIRST_SWITCH + len(costs), len(costs)
    for at in range(len(joins)):
        _join(store, joins[at, 0], joins[at, 1], np.int8(joins[at, 2]))


@step
def _inherit_moves(store: Store, number: int) -> None:
    """A join's moves are those of its parts, less the switches that Berlekamp's Theorem III bars.

    Of the switches that can settle it alone, only the best by merit need be tried.
    """
    node, moves, tally = store.nodes[number], store.moves, store.tally[0]
    decider = node.decider
    best_sibling, best_price = NONE, inf
    for part in (store.nodes[node.left], store.nodes[node.right]):
        for move in range(part.first_move, part.end_move):
            if moves[move, decider] == decider:
                price = _price(store, moves[move, TEST], decider)
                if best_sibling == NONE or price < best_price:
                    best_sibling, best_price = move, price

    node.first_move = tally.moves
    for tested, other in ((node.left, node.right), (node.right, node.left)):
        for move in range(store.nodes[tested].first_move, store.nodes[tested].end_move):
            if moves[move, decider] == decider and move != best_sibling:
                continue
            for outcome in range(2):
                rest = moves[move, outcome]
                if rest >= FIRST_SWITCH:
                    left, right = (rest, other) if tested == node.left else (other, rest)
                    moves[tally.moves, outcome] = _join(store, left, right, decider)
                else:
                    moves[tally.moves, outcome] = rest if rest == decider else other
            moves[tally.moves, TEST] = moves[move, TEST]
            tally.moves += 1
            tally.work += MOVE_WORK
    node.end_move = tally.moves


@routine
def list_moves(store: Store, number: int) -> bool:
    """Give a node its moves, after those of its parts. False if that must pause."""
    store.unlisted[0], height = number, 1
    while not store.nodes[number].end_move:
        if must_pause(store):
            return False
        node = store.nodes[store.unlisted[height - 1]]
        waiting = node.right if store.nodes[node.left].end_move else node.left
        if store.nodes[waiting].end_move:
            height -= 1
            _inherit_moves(store, store.unlisted[height])
        else:
            store.unlisted[height] = waiting
            height += 1
    return True
