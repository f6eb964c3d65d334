"""The branch and bound kernel: raise a node's lower bound to a target, or solve it."""

from math import inf

from .curves import bound
from .nodes import list_moves, must_pause, routine, step
from .store import NONE, TEST, Store

SOLVED = 1 - 1e-13
"""Bounds in this ratio differ only by rounding."""

OVERSHOOT = 0.1
"""The share of its gap that a node closes beyond what is asked, as it is likely to be asked again."""


@step
def _cost_range(store: Store, move: int) -> tuple[float, float]:
    """Bounds on the cost of making a move and going on optimally."""
    switch = store.nodes[store.moves[move, TEST]]
    opened, closed = store.nodes[store.moves[move, 0]], store.nodes[store.moves[move, 1]]
    cost, q, p = switch.upper, switch.chance[0], switch.chance[1]
    return cost + q * opened.lower + p * closed.lower, cost + q * opened.upper + p * closed.upper


@step
def _review(store: Store, number: int, target: float) -> int:
    """Tighten a node's bounds from its moves. Returns the most promising that is below `target`."""
    node = store.nodes[number]
    least, chosen, chosen_upper = inf, NONE, inf
    for move in range(node.first_move, node.end_move):
        lower, upper = _cost_range(store, move)
        least = min(least, lower)
        if upper < node.upper:
            node.upper, node.best = upper, store.moves[move, TEST]
        if lower < min(target, upper, node.upper * SOLVED) and upper < chosen_upper:
            chosen, chosen_upper = move, upper
    node.lower = node.upper if least >= node.upper * SOLVED else max(node.lower, least)
    store.tally[0].work += 20 * (node.end_move - node.first_move)
    return chosen if node.lower < min(target, node.upper) else NONE


@step
def _gap(store: Store, move: int, outcome: int) -> float:
    """How much of the doubt about a move's cost is due to one outcome."""
    after = store.nodes[store.moves[move, outcome]]
    return store.nodes[store.moves[move, TEST]].chance[outcome] * (after.upper - after.lower)


@step
def _set_goal(store: Store, number: int, target: float) -> None:
    goal = store.goals[store.tally[0].goals]
    goal.node, goal.target, goal.move = number, target, NONE
    store.tally[0].goals += 1


@step
def _delegate(store: Store, move: int, outcome: int, share: float) -> None:
    """Ask the node after `outcome` to close that share of its gap."""
    after = store.nodes[store.moves[move, outcome]]
    target = after.lower + (share + OVERSHOOT) * (after.upper - after.lower)
    _set_goal(store, store.moves[move, outcome], target / SOLVED if share + OVERSHOOT < 1 else inf)


@routine
def prove(store: Store, root: int, target: float, use_bounds: bool) -> bool:
    """Raise the root's lower bound to `target`, or solve it. False if it must pause: call again.

    A move that looks cheaper than the target must be shown not to be. Its two outcomes share that
    burden by their gaps, so that neither is solved exactly when a rough bound will do.
    """
    tally = store.tally[0]
    if not tally.goals:
        _set_goal(store, root, target)
    while tally.goals:
        goal = store.goals[tally.goals - 1]
        node = store.nodes[goal.node]
        if node.lower >= min(goal.target, node.upper):
            tally.goals -= 1
            continue
        if must_pause(store):
            return False
        if goal.move != NONE:
            move, goal.move = goal.move, NONE
            shortfall = min(goal.target, node.upper) - _cost_range(store, move)[0]
            if 0 < shortfall <= _gap(store, move, goal.outcome):
                _delegate(store, move, goal.outcome, shortfall / _gap(store, move, goal.outcome))
            continue
        if use_bounds and not node.bounded:
            if not bound(store, goal.node):
                return False
            continue

        if not list_moves(store, goal.node):
            return False
        unsolved = NONE
        for move in range(node.first_move, node.end_move):
            for outcome in range(2):
                number = store.moves[move, outcome]
                after = store.nodes[number]
                if after.lower < after.upper:
                    unsolved = number
                    if use_bounds and not after.bounded and not bound(store, number):
                        return False
        move = _review(store, goal.node, goal.target)
        if not use_bounds and unsolved != NONE:
            _set_goal(store, unsolved, inf)
        elif move != NONE:
            shortfall = min(goal.target, node.upper) - _cost_range(store, move)[0]
            if_open, if_closed = _gap(store, move, 0), _gap(store, move, 1)
            first = 0 if if_open > if_closed else 1
            goal.move, goal.outcome = move, 1 - first
            _delegate(store, move, first, shortfall / (if_open + if_closed))
    return True
