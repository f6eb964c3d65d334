"""Kernels for the lower bound, which docs/exact-search.md states and proves.

Put a stake y on one outcome of a node. Test as you like and quit when you like, but pay y if you
quit and that outcome is the true one. The node's *curve* M(y) is the least expected total. It is
concave, and rises from 0 to the node's optimal cost. Its slope at y is read as the chance that the
node has that outcome at a *price* above y.

The invariant: every row of `store.curves` is concave and lies on or below the true curve.
"""

from math import inf

from .nodes import list_moves, must_pause, routine, step
from .store import NONE, TEST, Store


@step
def _either(store: Store, number: int, row: int) -> None:
    """Whittle's bound, for the outcome that either part can settle: the lesser price is paid.

    Raises the node's lower bound, and draws its curve unless `row` is NONE.
    """
    node, curves = store.nodes[number], store.curves
    outcome = node.decider
    one, two = store.nodes[node.left], store.nodes[node.right]
    first, second = one.curve[outcome], two.curve[outcome]
    one_fails, two_fails = one.chance[1 - outcome], two.chance[1 - outcome]
    both = 0.0
    for at in range(1, curves.shape[1]):
        width = store.stakes[outcome, at] - store.stakes[outcome, at - 1]
        slope = (curves[first, at] - curves[first, at - 1]) / width
        both += slope * (curves[second, at] - curves[second, at - 1])
        if row != NONE:
            curves[row, at] = both + two_fails * curves[first, at] + one_fails * curves[second, at]
    node.lower = min(
        max(node.lower, both + two_fails * one.lower + one_fails * two.lower), node.upper
    )
    node.bounded = True
    store.tally[0].work += 2 * curves.shape[1]


@step
def _both(store: Store, number: int, row: int) -> None:
    """For the outcome that needs both parts, the two prices add."""
    node, curves, masses = store.nodes[number], store.curves, store.masses
    outcome = 1 - node.decider
    stakes, last = store.stakes[outcome], curves.shape[1] - 1
    one, two = store.nodes[node.left], store.nodes[node.right]
    for side, part in ((0, one), (1, two)):
        above, source = part.chance[outcome], part.curve[outcome]
        for at in range(last):
            slope = (curves[source, at + 1] - curves[source, at]) / (stakes[at + 1] - stakes[at])
            masses[side, at], above = above - slope, slope
        masses[side, last] = above

    # Gather the chance of each sum, and its excess over the stake below it.
    for at in range(last + 1):
        masses[2, at] = curves[row, at] = 0.0
    pairs = 0
    for first in range(last + 1):
        if masses[0, first] > 0:
            for second in range(last + 1):
                mass, below = (
                    masses[0, first] * masses[1, second],
                    store.sums[outcome, first, second],
                )
                masses[2, below] += mass
                curves[row, below] += mass * (stakes[first] + stakes[second] - stakes[below])
            pairs += last
    above = 0.0
    for at in range(last, 0, -1):
        above += masses[2, at]
        curves[row, at] = curves[row, at - 1] + above * (stakes[at] - stakes[at - 1])
    curves[row, 0] = 0.0
    for at in range(last):
        curves[row, at + 1] += curves[row, at]
    store.tally[0].work += 2 * pairs + 6 * last


@step
def _best_move(store: Store, number: int, outcome: int, row: int) -> None:
    """One step of dynamic programming, at every stake: quit, or make the best test."""
    node, curve = store.nodes[number], store.curves[row]
    for at in range(len(curve)):
        curve[at] = store.stakes[outcome, at] * node.chance[outcome]
    lower = inf
    for move in range(node.first_move, node.end_move):
        switch = store.nodes[store.moves[move, TEST]]
        cost, q, p = switch.upper, switch.chance[0], switch.chance[1]
        opened, closed = store.nodes[store.moves[move, 0]], store.nodes[store.moves[move, 1]]
        if_open, if_closed = (
            store.curves[opened.curve[outcome]],
            store.curves[closed.curve[outcome]],
        )
        for at in range(len(curve)):
            curve[at] = min(curve[at], cost + q * if_open[at] + p * if_closed[at])
        lower = min(lower, cost + q * opened.lower + p * closed.lower)
    node.lower = min(max(node.lower, lower), node.upper)
    store.tally[0].work += (node.end_move - node.first_move) * (40 + len(curve))


@step
def _ask(store: Store, number: int, outcome: int, height: int) -> int:
    """Stack a curve if it is missing. Returns the stack's height."""
    if store.nodes[number].curve[outcome] != NONE:
        return height
    store.undrawn[height, 0], store.undrawn[height, 1] = number, outcome
    return height + 1


@routine
def bound(store: Store, number: int) -> bool:
    """Bound a node by the curves of its parts, drawing all that takes. False if it must pause."""
    root, tally = store.nodes[number], store.tally[0]
    height = _ask(store, root.left, root.decider, 0)
    height = _ask(store, root.right, root.decider, height)
    while height:
        if must_pause(store):
            return False
        top, outcome = store.undrawn[height - 1, 0], store.undrawn[height - 1, 1]
        node, before = store.nodes[top], height
        if node.curve[outcome] != NONE:
            height -= 1
            continue
        tabled = outcome != node.decider and node.states <= max(tally.table_states, 1)
        if tabled:
            if not list_moves(store, top):
                return False
            for move in range(node.first_move, node.end_move):
                for result in range(2):
                    height = _ask(store, store.moves[move, result], outcome, height)
        else:
            for part in (node.left, node.right):
                height = _ask(store, part, outcome, height)
                height = _ask(store, part, node.decider, height)
        if height > before:
            continue

        row = node.curve[outcome] = tally.curves
        tally.curves += 1
        if tabled:
            _best_move(store, top, outcome, row)
        else:
            _either(store, top, row if outcome == node.decider else NONE)
            if outcome != node.decider:
                _both(store, top, row)
    _either(store, number, NONE)
    return True
