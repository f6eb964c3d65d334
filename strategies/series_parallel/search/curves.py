"""Whittle's retirement bound for bandit superprocesses, applied to the two parts of a join.

Choose one outcome of a node, and a penalty y called the *stake*. Test as you like and quit when you
like, but pay y if you quit and that outcome is the true one. The node's *curve* M(y) is the least
expected total. It is concave, and rises from 0 to the node's optimal cost. Its slope M′(y) falls
from the outcome's chance to 0, and so can be read as the chance that the node has the outcome at a
random *price* above y.

For a join's deciding outcome, let Qᵢ be the chance that part i has the other one. Then

    M(y) ≥ Q₂·M₁(y) + Q₁·M₂(y) + ∫₀ʸ M₁′·M₂′,

which at y = ∞ bounds the optimal cost. V is the whole integral. `prices.py` bounds the curve of the
passing outcome, and docs/exact-search.md has the proofs.

The invariant: every row of `store.curves` is concave, and lies on or below the true curve.
"""

from ....networks import CLOSED, OPEN
from ....networks.arrays import Floats
from ....networks.kernels import kernel
from .moves import back_up, expand, list_moves
from .nodes import apply_whittle_bound, raise_lower
from .prices import bound_passing_curve
from .store import NONE, NodeStore, must_pause

UNDERFLOW = 1e-280
"""Products below this may have lost digits."""

# The work counted for Whittle's curve, and for one move of an exact curve, apart from the stakes.
WHITTLE_WORK = 48
EXACT_MOVE_WORK = 40


@kernel(allocates=False)
def whittle_curve(store: NodeStore, one: int, other: int, deciding: int, curve: Floats) -> float:
    """Write into `curve` Whittle's bound for the join of two nodes, and return its integral V.

    Both nodes must have their curves for the outcome `deciding`. The join need not have been made.
    """
    first, second = store.nodes[one], store.nodes[other]
    first_curve = store.curves[first.curve[deciding]]
    second_curve = store.curves[second.curve[deciding]]
    first_passes, second_passes = first.chance[1 - deciding], second.chance[1 - deciding]
    stakes = store.stakes[deciding]
    integral = 0.0
    for at in range(1, len(curve)):
        first_slope = (first_curve[at] - first_curve[at - 1]) / (stakes[at] - stakes[at - 1])
        integral += first_slope * (second_curve[at] - second_curve[at - 1])
        curve[at] = integral + second_passes * first_curve[at] + first_passes * second_curve[at]
    store.counters[0].work += WHITTLE_WORK + len(curve) // 2
    return integral


@kernel(allocates=False)
def _bound_by_parts(store: NodeStore, number: int, curve: Floats) -> None:
    """Raise a join's lower bound, and write its curve for the deciding outcome into `curve`.

    The bound is the better of Whittle's and of P·Q over the best merit, which equal merits attain.
    """
    node = store.nodes[number]
    node.whittle_integral = whittle_curve(store, node.left, node.right, node.deciding, curve)
    node.is_bounded = True
    apply_whittle_bound(store.nodes, number)
    variance = node.chance[OPEN] * node.chance[CLOSED]
    if min(variance, node.merit) > UNDERFLOW:
        raise_lower(store.nodes, number, variance / node.merit)


@kernel(allocates=False)
def _exact_curve(store: NodeStore, number: int, outcome: int, curve: Floats) -> None:
    """Write a node's curve for `outcome` into `curve`, by one step of dynamic programming:

        M(y) = min( y·chance of the outcome,  min over moves of C + q·M_open(y) + p·M_closed(y) ).

    Every move must be expanded, and the nodes after it must have their curves.
    """
    nodes = store.nodes
    node = nodes[number]
    for at in range(len(curve)):
        curve[at] = store.stakes[outcome, at] * node.chance[outcome]
    for move in range(node.first_move, node.end_move):
        row = store.moves[move]
        switch = nodes[row.switch]
        cost = switch.upper
        q, p = switch.chance[OPEN], switch.chance[CLOSED]
        opened = store.curves[nodes[row.after[OPEN]].curve[outcome]]
        closed = store.curves[nodes[row.after[CLOSED]].curve[outcome]]
        for at in range(len(curve)):
            curve[at] = min(curve[at], cost + q * opened[at] + p * closed[at])
    back_up(store, number)
    move_count = node.end_move - node.first_move
    store.counters[0].work += move_count * (EXACT_MOVE_WORK + len(curve) // 3)


@kernel(allocates=False)
def request_curve(store: NodeStore, number: int, outcome: int) -> bool:
    """Whether a node has its curve for `outcome`. If not, the curve is stacked as wanted."""
    if store.nodes[number].curve[outcome] != NONE:
        return True
    counters = store.counters[0]
    store.wanted_curves[counters.wanted_curves] = 2 * number + outcome
    counters.wanted_curves += 1
    return False


@kernel(allocates=False)
def compute_wanted_curves(store: NodeStore) -> None:
    """Compute the wanted curves, until none is left or the search must pause.

    The curve on top of the stack first requests the curves from which it is computed. If any of
    those is missing, it stays on the stack below them and has its turn again later.
    """
    counters = store.counters[0]
    while counters.wanted_curves and not must_pause(store):
        height = counters.wanted_curves
        number = int(store.wanted_curves[height - 1] // 2)
        outcome = int(store.wanted_curves[height - 1] % 2)
        node = store.nodes[number]
        if node.curve[outcome] != NONE:
            counters.wanted_curves -= 1
            continue

        # A switch has no deciding outcome and only one state, so both its curves are exact.
        is_exact = outcome != node.deciding and node.states <= counters.exact_curve_states
        if is_exact:
            if not list_moves(store, number):
                return
            for move in range(node.first_move, node.end_move):
                if not expand(store, number, move):
                    counters.wanted_curves = height  # or the retry would stack them twice
                    return
                request_curve(store, store.moves[move].after[OPEN], outcome)
                request_curve(store, store.moves[move].after[CLOSED], outcome)
        else:
            for part in (node.left, node.right):
                request_curve(store, part, outcome)
                request_curve(store, part, node.deciding)
        if counters.wanted_curves > height:
            continue

        curve = store.curves[counters.curves]
        if is_exact:
            _exact_curve(store, number, outcome, curve)
        else:
            _bound_by_parts(store, number, curve)  # it raises the lower bound, so it always runs
            if outcome != node.deciding:
                bound_passing_curve(store, number, curve)
        node.curve[outcome] = counters.curves
        counters.curves += 1


@kernel(allocates=False)
def ensure_bounded(store: NodeStore, number: int) -> bool:
    """Bound a node by the curves of its parts, unless it is already bounded or solved.

    False if a curve is missing. It has then been requested, and the caller must try again.
    """
    node = store.nodes[number]
    if node.lower < node.upper and not node.is_bounded:
        has_left = request_curve(store, node.left, node.deciding)
        has_right = request_curve(store, node.right, node.deciding)
        if not (has_left and has_right):
            return False
        _bound_by_parts(store, number, store.scratch_rows[0])
    return True
