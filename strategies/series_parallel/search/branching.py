"""Depth-first branch and bound on an AND/OR graph, with thresholds as in iterative deepening.

This is the loop of the exact search. `proof.py` calls `pursue`, and `store.py` lays out the tables.

- A *node* is a state: a verdict, a switch, or a *join* of two smaller nodes, its *parts*, in series
  or in parallel. `number` is a node's row in `store.nodes`. A part *passes* if its outcome leaves
  the join unsettled: closed in series, or open in parallel. The other outcome is the *deciding*
  one.
- A node has a `lower` and an `upper` bound on its optimal cost, and its *gap* is their difference.
- A *move* is a test that may be made first in a node. It costs C, plus the mean cost of the nodes
  after its outcomes. It is *expanded* once those nodes have been made. To *back up* a node is to
  tighten its bounds to the least of its moves' bounds (`moves.py`).
- *Whittle's bound* on a join is V + Q₂·lower₁ + Q₁·lower₂, where Qᵢ is the chance that part i
  passes. V comes from a table for each part, its *curve*, which is computed on request
  (`curves.py`).

The search keeps its own stack, so that it can pause anywhere. Each frame of the stack makes one
*request* of one node: raise its lower bound to a *target*, or narrow its gap to a *slack*,
whichever comes first. A target of inf leaves only the slack. A visit to the top frame backs up the
node, and may push a frame for a part of the node or for a node after one of its moves. The frame is
popped once its request is met.

The choices made here affect only speed. Every bound in the store is valid at every moment.
"""

from math import inf

from ....networks import CLOSED, OPEN
from ....networks.arrays import Records
from ....networks.kernels import kernel
from ..tuning import BranchingTuning
from .curves import compute_wanted_curves, ensure_bounded
from .moves import back_up, cost_range, expand, list_moves
from .nodes import SOLVED_RATIO, apply_whittle_bound, raise_lower
from .screening import screen_moves
from .store import NONE, NodeStore, must_pause

PROVE = 0
"""The task of raising a node's lower bound to the target."""

IMPROVE = 1
"""The task of lowering a node's upper bound, by one pass along the most promising moves."""

ENUMERATE = 2
"""The task of solving a node by dynamic programming over all that can follow it."""

SLACK_HANDED_ON = 0.99
"""A frame hands on a little less slack than it has. Otherwise rounding could leave its own request
unmet when those of its children are met, and it would push them for ever."""

VISIT_WORK = 20
"""The work counted for a visit that starts afresh on a node."""


@kernel(allocates=False)
def pursue(
    store: NodeStore, tuning: BranchingTuning, task: int, root: int, target: float, slack: float
) -> bool:
    """Do `task` on the node `root`, until its lower bound reaches `target` or its gap `slack`.

    False if the search had to pause first. Call it again with the same arguments to resume.
    """
    counters = store.counters[0]
    if not counters.frames:
        _push(store.frames, counters, root, target, slack)
    while counters.frames:
        frame = store.frames[counters.frames - 1]
        if _is_met(store.nodes, frame):
            counters.frames -= 1
        elif must_pause(store):
            return False
        elif counters.wanted_curves:
            compute_wanted_curves(store)
        else:
            child, child_target = _visit(store, tuning, task, frame)
            if child != NONE:
                _push(store.frames, counters, child, child_target, frame.child_slack)
    return True


@kernel(allocates=False)
def _push(frames: Records, counters: Records, number: int, target: float, slack: float) -> None:
    """Put a frame for the node `number` on the stack."""
    frame = frames[counters.frames]
    frame.node = number
    frame.target = target
    frame.slack = slack
    frame.child_slack = 0.0
    frame.move = NONE
    frame.outcome = 0
    counters.frames += 1


@kernel(allocates=False)
def _required_bound(nodes: Records, frame: Records) -> float:
    """The lower bound at which a frame's request is met, by its target or by its slack."""
    return min(frame.target, nodes[frame.node].upper - frame.slack)


@kernel(allocates=False)
def _is_met(nodes: Records, frame: Records) -> bool:
    return nodes[frame.node].lower >= _required_bound(nodes, frame)


@kernel(allocates=False)
def _visit(
    store: NodeStore, tuning: BranchingTuning, task: int, frame: Records
) -> tuple[int, float]:
    """Work on the top frame. Returns the node to search next, and the target for that node.

    That node's slack is left in `frame.child_slack`. The node is NONE if there is nothing to push:
    the request is met, or a step has to wait for curves or for room. Every step may be repeated, so
    the next visit simply starts again. `frame.move` is NONE unless the frame is in the middle of a
    move.
    """
    nodes, moves = store.nodes, store.moves
    node = nodes[frame.node]
    starts_afresh = frame.move == NONE and task != ENUMERATE

    # The cheapest gains come first: Whittle's bound, and then a search of one part alone.
    if starts_afresh:
        if not ensure_bounded(store, frame.node):
            return NONE, inf
        apply_whittle_bound(nodes, frame.node)
        store.counters[0].work += VISIT_WORK
        if _is_met(nodes, frame):
            return NONE, inf
        if task == PROVE:
            part, part_target = _part_to_search(nodes, tuning, frame.node)
            if part != NONE:
                frame.child_slack = SLACK_HANDED_ON * tuning.part_gap * frame.slack
                return part, part_target

    # `end_move` is 0 until the node's moves are listed.
    if not node.end_move and not list_moves(store, frame.node):
        return NONE, inf

    # Then the moves that could still matter get their bounds, which may meet the request.
    nearly_free = NONE
    loss = 0.0
    if starts_afresh:
        cutoff = _required_bound(nodes, frame) if task == PROVE else node.upper
        if cutoff < node.upper:
            nearly_free, loss = _nearly_free_move(store, tuning, frame.node, cutoff)
        if nearly_free == NONE and not screen_moves(store, frame.node, cutoff):
            return NONE, inf
        back_up(store, frame.node)
        if _is_met(nodes, frame):
            return NONE, inf

    # Only then does the search go one test deeper.
    if task == PROVE:
        return _child_to_prove(nodes, moves, tuning, frame, nearly_free, loss)
    if task == IMPROVE:
        return _child_to_improve(nodes, moves, tuning, frame), inf
    return _child_to_enumerate(store, frame), inf


@kernel(allocates=False)
def _part_to_search(nodes: Records, tuning: BranchingTuning, number: int) -> tuple[int, float]:
    """The part whose own gap most weakens a join's bound, and its target. NONE if neither matters.

    Whittle's bound weights each part's lower bound by the chance that the other part passes. A
    part has far fewer states than its join, so its share of the gap is cheapest to close there.
    """
    node = nodes[number]
    left, right = nodes[node.left], nodes[node.right]
    passing = 1 - node.deciding
    left_gap = right.chance[passing] * (left.upper - left.lower)
    right_gap = left.chance[passing] * (right.upper - right.lower)
    if max(left_gap, right_gap) <= tuning.part_gap * (node.upper - node.lower):
        return NONE, inf
    part = node.left if left_gap > right_gap else node.right
    if nodes[part].states > tuning.small_part_states:
        return part, _target_for(nodes, tuning, part, 1.0, 0.0)  # too large to solve in one visit
    return part, inf


@kernel(allocates=False)
def _target_for(
    nodes: Records, tuning: BranchingTuning, number: int, share: float, slack: float
) -> float:
    """The target that closes `share` of what a node's gap has beyond `slack`.

    A share of 1 asks for the node to be solved. While the gap is wide, the target closes no more
    than the share `tuning.stride` of it, in case another move then proves cheaper.
    """
    node = nodes[number]
    gap = node.upper - node.lower
    step = share * (gap - slack) if share < 1 else inf
    if gap > tuning.narrow_gap * node.upper:
        step = min(step, tuning.stride * gap)
    # SOLVED_RATIO is just under 1. It adds a little, so that rounding cannot undo a step.
    return (node.lower + step) / SOLVED_RATIO


@kernel(allocates=False)
def _nearly_free_move(
    store: NodeStore, tuning: BranchingTuning, number: int, required: float
) -> tuple[int, float]:
    """A cheap move whose search alone could raise a node's lower bound to `required`, and its loss.

    Every plan tests a switch whenever it is pivotal, which it is with chance H. So to test it
    first, at its cost C, adds at most the *loss* C·(1 − H) to any plan. The node then costs at
    least what the move costs, less that loss. The node's bound is raised accordingly. If the move's
    upper bound less the loss is above `required`, a search of this move may be enough, and the
    others can wait.

    The first such move is taken, not the best, so that different paths meet in the same states.
    Returns (NONE, 0) if there is none.
    """
    nodes, moves = store.nodes, store.moves
    node = nodes[number]
    cost_limit = min(
        tuning.nearly_free_of_gap * (node.upper - node.lower),
        tuning.nearly_free_of_cost * node.upper,
    )
    for move in range(node.first_move, node.end_move):
        row = moves[move]
        cost = nodes[row.switch].upper  # a switch's bounds are both the cost of its test
        if cost < cost_limit and expand(store, number, move):
            lower, upper = cost_range(nodes, moves, move)
            opened, closed = nodes[row.after[OPEN]], nodes[row.after[CLOSED]]
            # 1 − H is the chance that the node is closed with the switch open, or the reverse.
            not_pivotal = opened.chance[CLOSED] + closed.chance[OPEN]
            loss = cost * not_pivotal
            raise_lower(nodes, number, lower - loss)
            if upper - loss > required:
                return move, loss
    return NONE, 0.0


@kernel(allocates=False)
def _most_promising_move(
    nodes: Records, moves: Records, number: int, cutoff: float, optimism: float
) -> int:
    """The move of a node that looks cheapest, among those whose lower bound is under `cutoff`.

    A move's cost is guessed as upper − optimism·(upper − lower), so an `optimism` of 0 picks the
    least upper bound. Those moves must be expanded. Returns NONE if there are none.
    """
    chosen = NONE
    least_guess = inf
    for move in range(nodes[number].first_move, nodes[number].end_move):
        if moves[move].lower < cutoff:
            lower, upper = cost_range(nodes, moves, move)
            guess = upper - optimism * (upper - lower)
            if guess < least_guess:
                chosen = move
                least_guess = guess
    return chosen


@kernel(allocates=False)
def _weighted_gap(nodes: Records, moves: Records, move: int, outcome: int, slack: float) -> float:
    """The chance of a move's outcome, times what the gap of the node after it has beyond `slack`.

    A search of that node can be asked to add no more than this to the move's lower bound.
    """
    child = nodes[moves[move].after[outcome]]
    chance = nodes[moves[move].switch].chance[outcome]
    return chance * max(child.upper - child.lower - slack, 0.0)


@kernel(allocates=False)
def _child_to_prove(
    nodes: Records,
    moves: Records,
    tuning: BranchingTuning,
    frame: Records,
    nearly_free: int,
    loss: float,
) -> tuple[int, float]:
    """The next node to search, and its target, to raise a move's lower bound to the frame's.

    The node's lower bound is the least of its moves', so each move that is below the required bound
    has to be raised to it. What a move lacks is its *shortfall*.

    A move takes two visits. The first picks the move. That is `nearly_free` unless this is NONE,
    and the move must then also make up for `loss` (see `_nearly_free_move`). The two outcomes share
    the shortfall in proportion to their weighted gaps, and the wider goes first. The second visit
    gives what is left of the shortfall to the other outcome, or returns NONE if that would be of no
    use.
    """
    is_first_visit = frame.move == NONE
    if is_first_visit:
        required = _required_bound(nodes, frame)
        if nearly_free == NONE:
            cutoff = min(required, nodes[frame.node].upper * SOLVED_RATIO)
            frame.move = _most_promising_move(nodes, moves, frame.node, cutoff, 0.0)
        else:
            frame.move = nearly_free
        frame.move_target = required + loss
        frame.child_slack = SLACK_HANDED_ON * max(frame.slack - loss, 0.0)

    move = frame.move
    shortfall = frame.move_target - cost_range(nodes, moves, move)[0]
    if is_first_visit:
        open_gap = _weighted_gap(nodes, moves, move, OPEN, frame.child_slack)
        closed_gap = _weighted_gap(nodes, moves, move, CLOSED, frame.child_slack)
        frame.outcome = OPEN if open_gap > closed_gap else CLOSED
        gap = open_gap + closed_gap
    else:
        frame.move = NONE
        frame.outcome = 1 - frame.outcome
        gap = _weighted_gap(nodes, moves, move, frame.outcome, frame.child_slack)
        # With no shortfall, the move is refuted. If the gap cannot cover the shortfall, the move
        # is cheaper than was thought. Either way, the next visit chooses afresh.
        if not 0 < shortfall <= gap:
            return NONE, inf
    child = moves[move].after[frame.outcome]
    share = shortfall / gap if gap > shortfall else 1.0
    return child, _target_for(nodes, tuning, child, share, frame.child_slack)


@kernel(allocates=False)
def _child_to_improve(
    nodes: Records, moves: Records, tuning: BranchingTuning, frame: Records
) -> int:
    """The next node to improve: the one after each outcome of the most promising move, in turn.

    Here `frame.outcome` is the outcome that comes next. The third visit finds no move and an
    outcome of 1, so it ends the frame and returns NONE. A child's slack is the frame's over its
    chance, because the child's gap counts in the frame's only with that chance.
    """
    if frame.move == NONE:
        if frame.outcome != 0:
            frame.slack = inf  # this meets the request
            return NONE
        cutoff = nodes[frame.node].upper
        frame.move = _most_promising_move(nodes, moves, frame.node, cutoff, tuning.optimism)
    move = frame.move
    outcome = frame.outcome
    if outcome == 0:
        frame.outcome = 1
    else:
        frame.move = NONE  # so the next visit backs up what the two children have found
    chance = nodes[moves[move].switch].chance[outcome]
    frame.child_slack = frame.slack / chance if chance else inf
    return moves[move].after[outcome]


@kernel(allocates=False)
def _child_to_enumerate(store: NodeStore, frame: Records) -> int:
    """The next unsolved node after a move that could beat the upper bound of the frame's node.

    `frame.move` is the move at which to resume. When none is left, every move that matters has its
    exact cost, so a backup solves the node. Returns NONE then, or if the search must pause.
    """
    nodes, moves = store.nodes, store.moves
    node = nodes[frame.node]
    for move in range(max(frame.move, node.first_move), node.end_move):
        frame.move = move
        if moves[move].lower >= node.upper:
            continue
        if not expand(store, frame.node, move):
            return NONE
        for outcome in range(2):
            child = moves[move].after[outcome]
            if nodes[child].lower < nodes[child].upper:
                return child
    back_up(store, frame.node)
    return NONE
