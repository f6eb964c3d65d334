"""Move generation with dominance pruning, and Bellman's backup from a node's moves to the node.

The exact search (`branching.py`) and its bounds (`curves.py`, `screening.py`) call these kernels.

- A *node* is a state: a verdict, a switch, or a *join* of two smaller nodes, its *parts*, in series
  or in parallel. `number` is a node's row in `store.nodes`. Nodes 0 and 1 are the verdicts `OPEN`
  and `CLOSED`, so a verdict's node and its outcome are the same number.
- A join's *deciding* outcome is the one that either part can impose on it: open in series, and
  closed in parallel. The other is the *passing* one.
- A *move* is a test that may be made first in a node, and is a row of `store.moves`. A join
  inherits its moves from its parts. A move's *source* is the same test as a move of the part.
- A move is *expanded* once the nodes after both of its outcomes have been made. That is put off
  until a bound calls for them.

A join does not inherit a dominated move. Call a test a *sibling* if it can settle the join alone.
Let r be the chance that it does, and C its cost. The *dominant* test is the sibling with the least
C/r. It dominates the other siblings, by an exchange argument (Berlekamp's Theorem III). It also
dominates any test b that costs at least its C/r: to make it before b adds at most C, and with
chance r saves b's cost. A free test dominates all others, because a plan can ignore its outcome.
docs/exact-search.md proves that these rules hold together, even in ties.
"""

from math import inf

from ....networks import CLOSED, OPEN
from ....networks.arrays import Records
from ....networks.kernels import kernel
from .nodes import cost_per_chance, join, raise_lower
from .store import FIRST_SWITCH, NONE, NodeStore, must_pause

# The work counted for one move: to list it, to expand it, to read its bound, and to update that.
LIST_WORK = 15
EXPAND_WORK = 40
READ_WORK = 3
UPDATE_WORK = 15


@kernel(allocates=False)
def is_expanded(moves: Records, move: int) -> bool:
    """Whether the nodes after both outcomes of a move have been made."""
    return min(moves[move].after[OPEN], moves[move].after[CLOSED]) != NONE


@kernel(allocates=False)
def cost_range(nodes: Records, moves: Records, move: int) -> tuple[float, float]:
    """A lower and an upper bound on the cost of making an expanded move and going on optimally.

    Each is C + q·(that bound after OPEN) + p·(that bound after CLOSED).
    """
    row = moves[move]
    switch = nodes[row.switch]
    opened, closed = nodes[row.after[OPEN]], nodes[row.after[CLOSED]]
    cost = switch.upper  # a switch's bounds are both the cost of its test
    q, p = switch.chance[OPEN], switch.chance[CLOSED]
    return cost + q * opened.lower + p * closed.lower, cost + q * opened.upper + p * closed.upper


@kernel(allocates=False)
def tested_and_other_part(nodes: Records, number: int, source: int) -> tuple[int, int]:
    """The part of the join `number` that has the move `source`, and then its other part."""
    node = nodes[number]
    is_left = nodes[node.left].first_move <= source < nodes[node.left].end_move
    return (node.left, node.right) if is_left else (node.right, node.left)


@kernel(allocates=False)
def _dominant_move(nodes: Records, moves: Records, number: int) -> tuple[int, float]:
    """The dominant test of a join, as a move of one of its parts, and that test's C/r.

    A free test is returned at once, with a ratio of 0. Returns (NONE, inf) if no test is free and
    none can settle the join alone.
    """
    node = nodes[number]
    dominant = NONE
    least_ratio = inf
    for part in (node.left, node.right):
        for move in range(nodes[part].first_move, nodes[part].end_move):
            if nodes[moves[move].switch].upper == 0:
                return move, 0.0
            if moves[move].after[node.deciding] == node.deciding:
                ratio = cost_per_chance(nodes, moves[move].switch, node.deciding)
                if dominant == NONE or ratio < least_ratio:
                    dominant = move
                    least_ratio = ratio
    return dominant, least_ratio


@kernel(allocates=False)
def _inherit_moves(nodes: Records, moves: Records, counters: Records, number: int) -> None:
    """List the undominated moves of a join whose parts already have theirs.

    A move of part 1 with the lower bound X gets the lower bound V + Q₁·lower₂ + Q₂·X. Here Qᵢ is
    the chance that part i passes, and V is the join's `whittle_integral`. This follows from
    Whittle's bound on a join, V + Q₁·optimum₂ + Q₂·optimum₁ (`curves.py`), applied after each
    outcome of the test. On average V falls by at most (1 − Q₂)·C, so the test's cost C makes up for
    that and leaves the Q₂·C that is within Q₂·X. Most moves are dismissed by this bound, and are
    never expanded.
    """
    node = nodes[number]
    dominant, dominated_cost = _dominant_move(nodes, moves, number)
    passing = 1 - node.deciding
    node.first_move = counters.moves
    # Two equal parts have the same moves with the same results, so one part's are enough.
    distinct_parts = 1 if node.left == node.right else 2
    for side in range(distinct_parts):
        tested, other = (node.right, node.left) if side else (node.left, node.right)
        fixed_cost = node.whittle_integral + nodes[tested].chance[passing] * nodes[other].lower
        other_passes = nodes[other].chance[passing]
        for source in range(nodes[tested].first_move, nodes[tested].end_move):
            inherited = moves[source]
            is_sibling = inherited.after[node.deciding] == node.deciding
            is_dominated = is_sibling or nodes[inherited.switch].upper >= dominated_cost
            if is_dominated and source != dominant:
                continue
            row = moves[counters.moves]
            for outcome in range(2):
                rest = inherited.after[outcome]  # what the outcome leaves of the tested part
                if rest == node.deciding:  # the whole join is settled
                    row.after[outcome] = rest
                elif rest == passing:  # only the other part is left
                    row.after[outcome] = other
                else:  # a new join is needed, which `expand` makes
                    row.after[outcome] = NONE
            row.switch = inherited.switch
            row.source = source
            # V is known only once the join `is_bounded`.
            row.lower = fixed_cost + other_passes * inherited.lower if node.is_bounded else 0.0
            counters.moves += 1
    node.end_move = counters.moves
    counters.work += LIST_WORK * (node.end_move - node.first_move)


@kernel(allocates=False)
def list_moves(store: NodeStore, number: int) -> bool:
    """List a node's moves, after those of its parts. False if the table of moves is too full.

    This is a post-order walk with its own stack. A node's `end_move` is 0 until its moves are
    listed.
    """
    nodes, moves, stack = store.nodes, store.moves, store.scratch_stack
    counters = store.counters[0]
    stack[0] = number
    height = 1
    while not nodes[number].end_move:
        if counters.moves + counters.reserve >= len(moves):
            return False
        top = stack[height - 1]
        node = nodes[top]
        part = node.right if nodes[node.left].end_move else node.left
        if nodes[part].end_move:  # both parts have their moves
            _inherit_moves(nodes, moves, counters, top)
            height -= 1
        else:
            stack[height] = part
            height += 1
    return True


@kernel(allocates=False)
def expand(store: NodeStore, number: int, move: int) -> bool:
    """Make the nodes after both outcomes of a node's move. False if the search must pause first.

    The node after a move is the join of the untouched part with what the test leaves of the tested
    part. So this goes down the move's sources to one that is expanded, as a switch's own move
    always is, and joins on the way up. The stack holds a node and then its move for each level.
    """
    nodes, moves, stack = store.nodes, store.moves, store.scratch_stack
    if not is_expanded(moves, move) and must_pause(store):
        return False
    height = 0
    while not is_expanded(moves, move):
        stack[height], stack[height + 1] = number, move
        height += 2
        move = moves[move].source
        number = tested_and_other_part(nodes, number, move)[0]
    for at in range(height - 2, -1, -2):
        number = stack[at]
        row = moves[stack[at + 1]]
        other = tested_and_other_part(nodes, number, row.source)[1]
        for outcome in range(2):
            rest = moves[row.source].after[outcome]
            if rest >= FIRST_SWITCH:  # where it is a verdict, the listing has filled in the node
                row.after[outcome] = join(store, rest, other, nodes[number].deciding)
        store.counters[0].work += EXPAND_WORK
    return True


@kernel(allocates=False)
def back_up(store: NodeStore, number: int) -> None:
    """Bellman's backup: tighten each of a node's bounds to the least such bound of its moves.

    Some optimal plan starts with one of the moves, so the optimal cost is the least of their costs.
    A move that is not expanded has only the lower bound that is stored with it.
    """
    nodes, moves = store.nodes, store.moves
    node = nodes[number]
    least_lower = inf
    for move in range(node.first_move, node.end_move):
        row = moves[move]
        if row.lower < node.upper and is_expanded(moves, move):
            lower, upper = cost_range(nodes, moves, move)
            row.lower = max(row.lower, lower)
            if upper < node.upper:
                node.upper = upper
                node.best = move - node.first_move
            store.counters[0].work += UPDATE_WORK
        least_lower = min(least_lower, row.lower)
    raise_lower(nodes, number, least_lower)
    store.counters[0].work += READ_WORK * (node.end_move - node.first_move)
