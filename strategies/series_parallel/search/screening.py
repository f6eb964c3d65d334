"""Lazy expansion: a node's moves meet ever dearer lower bounds, and only survivors are expanded.

`branching.py` screens a node's moves before it searches any of them.

- A *node* is a state: a verdict, a switch, or a *join* of two smaller nodes, its *parts*, in series
  or in parallel. A join's *deciding* outcome is open in series and closed in parallel, and the
  other is the *passing* one. `number` is a node's row in `store.nodes`.
- A *move* is a test that may be made first in a node. Its *source* is the same test as a move of
  the part that holds the switch. To *expand* it is to make the nodes after its outcomes
  (`moves.py`).
- *Whittle's bound* on a join's optimal cost is V + Q₂·lower₁ + Q₁·lower₂, where Qᵢ is the chance
  that part i passes and lowerᵢ bounds its own cost. V comes from a table for each part, its *curve*
  (`curves.py`). A missing curve is *requested*: the search computes it, and then calls again.

A move is dismissed as soon as its lower bound reaches a cutoff, because the caller wants only plans
that cost less. The first bound is inherited from the source, and takes no work. The second is
Whittle's bound after each outcome, which needs curves but no new join of the whole node. Only a
move that survives both is expanded.
"""

from ....networks.kernels import kernel
from .curves import ensure_bounded, request_curve, whittle_curve
from .moves import cost_range, expand, is_expanded, tested_and_other_part
from .store import NodeStore


@kernel(allocates=False)
def screen_moves(store: NodeStore, number: int, cutoff: float) -> bool:
    """Expand each move of a node that may cost less than `cutoff`, and bound the nodes after it.

    False if that is unfinished, because the search must pause or because curves were requested.
    """
    moves = store.moves
    node = store.nodes[number]
    is_finished = True
    for move in range(node.first_move, node.end_move):
        row = moves[move]
        if row.lower >= cutoff:
            continue
        if not is_expanded(moves, move) and not _bound_unexpanded(store, number, move):
            is_finished = False  # go on, so that the other moves request their curves too
        elif row.lower < cutoff:
            if not is_expanded(moves, move) and not expand(store, number, move):
                return False
            for outcome in range(2):
                is_finished &= ensure_bounded(store, row.after[outcome])
    return is_finished


@kernel(allocates=False)
def _bound_unexpanded(store: NodeStore, number: int, move: int) -> bool:
    """Raise the lower bound of a node's move, without making the nodes after it.

    Each outcome would leave a join of the other part with the rest of the tested part. The bound
    is the test's cost, plus the mean of Whittle's bounds on those two joins. False if the search
    must pause, or if curves were requested.
    """
    nodes, moves = store.nodes, store.moves
    row = moves[move]
    source = row.source
    tested, other = tested_and_other_part(nodes, number, source)
    deciding = nodes[number].deciding
    passing = 1 - deciding
    if not is_expanded(moves, source) and not expand(store, tested, source):
        return False
    has_curves = request_curve(store, other, deciding)
    for outcome in range(2):
        has_curves &= request_curve(store, moves[source].after[outcome], deciding)
    if not has_curves:
        return False

    switch = nodes[row.switch]
    move_lower = switch.upper  # the cost of the test
    for outcome in range(2):
        rest = moves[source].after[outcome]
        first, second = nodes[rest], nodes[other]
        lower = second.chance[passing] * first.lower + first.chance[passing] * second.lower
        # This adds V. The join's own curve is not needed, so it goes to scratch space.
        lower += whittle_curve(store, rest, other, deciding, store.scratch_rows[0])
        move_lower += switch.chance[outcome] * lower
    row.lower = max(row.lower, move_lower)

    # Update the bounds of the same test in the parts below, from which other joins will inherit.
    # The loop ends at the switch's own move at the latest, because that bound is exact.
    while cost_range(nodes, moves, source)[0] > moves[source].lower:
        moves[source].lower = cost_range(nodes, moves, source)[0]
        source = moves[source].source
    return True
