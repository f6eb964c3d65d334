"""Whittle's retirement bound for bandit superprocesses, applied to the two parts of a join.

These are the lower bounds of the exact search, for `branching.py` and `screening.py`. A *node* is a
state: a verdict, a switch, or a *join* of two smaller nodes, its *parts*, in series or in parallel.
`number` is a node's row in `store.nodes`. A join's *deciding* outcome is open in series and closed
in parallel, and the other is the *passing* one. A *move* is a test that may be made first in a
node, and is *expanded* once the nodes after its outcomes have been made (`moves.py`).

Choose one outcome of a node, and a penalty y called the *stake*. Test as you like and quit when you
like, but pay y if you quit and that outcome is the true one. The node's *curve* M(y) is the least
expected total. Each plan's total is a straight line in y, so their minimum is concave. It rises
from 0 to the node's optimal cost. Its slope M′(y) falls from the outcome's chance to 0, and so can
be read as the chance that the node has the outcome at a random *price* above y.

One part is enough to prove a join's deciding outcome, so at best one pays the lesser of the two
parts' prices. With Qᵢ for the chance that part i passes, that gives

    M(y) ≥ Q₂·M₁(y) + Q₁·M₂(y) + ∫₀ʸ M₁′·M₂′.

The proof is by induction on the tests left. The right side is 0 at a verdict, is never above the
cost of quitting, and falls on average by no more than any test costs (docs/exact-search.md has the
steps). At y = ∞ it bounds the optimal cost, and V names the whole integral. `prices.py` bounds the
curve of the passing outcome.

A curve is stored as a row of `store.curves`, with its value at each of the outcome's
`store.stakes`. Every row is concave, and lies on or below the true curve. Such rows may stand in
for M₁ and M₂, because the right side can only fall when a part's curve does.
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

# The work counted for Whittle's curve, and for one move of an exact curve. Each stake adds
# half a unit to the first, and a third of a unit to the second.
WHITTLE_WORK = 48
EXACT_MOVE_WORK = 40


@kernel(allocates=False)
def whittle_curve(store: NodeStore, one: int, other: int, deciding: int, curve: Floats) -> float:
    """Write into `curve` Whittle's bound for the join of two nodes, and return its integral V.

    Both nodes must have their curves for the outcome `deciding`. The join need not have been made.
    Curves are straight between stakes, so each interval adds M₁'s slope times M₂'s rise to the
    integral. `curve[0]`, the value at a stake of 0, is not written: it is 0 in every row of
    `store.curves`.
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

    The bound is the better of Whittle's and of P·Q over the node's `merit`. That is the largest
    p·q·H/C of its switches, where H is the chance of being pivotal and C is the cost. If a plan
    tests each switch with chance δ, then Σ δ·p·q·H ≥ P·Q, by the inequality of O'Donnell, Saks,
    Schramm and Servedio. As every C is at least p·q·H/merit, the plan's cost Σ δ·C is at least
    P·Q/merit.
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

    The first term is for quitting. Moves that dominance has pruned are not missed, because to quit
    is like testing one more switch, whose outcome is certain and whose cost is y. Every move must
    be expanded, and the nodes after it must have their curves. The node's own bounds are updated
    too.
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
    """Whether a node has its curve for `outcome`. If not, the curve is stacked as wanted.

    An entry of the stack `wanted_curves` is 2·number + outcome.
    """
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

        # A node with few states gets the exact curve for its passing outcome. A switch has no
        # deciding outcome and only one state, so both its curves are exact.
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
        if counters.wanted_curves > height:  # something was requested, and comes first
            continue

        curve = store.curves[counters.curves]
        if is_exact:
            _exact_curve(store, number, outcome, curve)
        else:
            # This runs for either outcome, as it also raises the node's lower bound. For the
            # passing outcome, the curve that it writes is then overwritten.
            _bound_by_parts(store, number, curve)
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
