"""Dynamic programming on one stage alone: what its cure must cost, whatever goes on elsewhere.

`lower_bound.py` calls `evaluate` on each stage belief that it has not met before.

- A *world* of a stage is one state of its switches, as an integer with a bit set for each switch
  that is open. A *stage belief* (`cache.py`) is a probability distribution over those worlds. Its
  masks `maybe_open`, `surely_open` and `open_with_stage` have the switches that are open in some
  world, in every world, and in every world in which the stage is open.
- A *move* (`tables.py`) is what one action does to one stage. Its two *branches* are the readings
  of a test, or a mend's working and failing. Its *premium* is the part of its price that is charged
  only to an open stage.
- A *curve* (`curves.py`) is a lower bound on the price, called *time*, of *clearing* a stage that
  is in fact closed: of working on it until it cannot be open. The best-case curve supposes the most
  helpful branches, and the mean curve averages over them.

The *cure cost* F of a stage belief b is the least expected price of closing the stage, given that
it is open. It is computed for an easier problem, in which no test errs and a failed repair is seen.
Free information never raises a cost, so F is a lower bound for the real problem. Bellman's equation
is

    F(b) = min over moves of  price + Σ over branches of  chance × p_open(b') / p_open(b) × F(b'),

where b' is the belief after the branch. The factor of F(b') is the chance of taking that branch
with the stage still open, given that it was open. To *evaluate* a belief is to compute F and its
curves. Until then its `cure_cost` is that of a crew that sees the world, a lower bound on F.

The numbers added to `scratch.work` are the rough running times of the loops, in nanoseconds.
"""

import numpy as np

from .cache import BEST_CASE_CURVE, MEAN_CURVE, BeliefCache
from .curves import SKIPPED, compute_curves, total_time
from .stage_beliefs import (
    IMPOSSIBLE,
    after_relaxed_move,
    can_help,
    is_applicable,
    is_uninformative,
    move_price,
    setups_price,
)
from .tables import ALL_BITS, NONE, StageTables, lean_kernel

_CHEAP_WIDTH = 2
"""A belief with this few uncertain switches is evaluated even when time or room is short."""
_NO_CURE_FACTOR = 1e3
"""A stage that no move can cure costs this many times its price ceiling, which is still finite."""


@lean_kernel
def evaluate(tables: StageTables, cache: BeliefCache, belief_id: int) -> None:
    """Evaluate a stage belief, and depth first the beliefs that its value depends on.

    A belief waits on `scratch.stack` while a successor is evaluated, and is then tried again. It
    gets only rough bounds if it has too many uncertain switches, if the stack is full, or if the
    cache or the time is running out.
    """
    scratch = cache.scratch[0]
    scratch.stack[0] = belief_id
    depth = 0
    while depth >= 0:
        belief_id = scratch.stack[depth]
        belief = cache.beliefs[belief_id]
        stage = tables.stages[belief.stage]
        # Open stages that share a mend must not all pay its premium, so the bound has to know of
        # them. After an alarm only one stage is open.
        for move_id in range(stage.first_move, stage.end_move):
            if tables.moves[move_id].premium and not tables.has_alarm:
                belief.shares_mend |= can_help(tables, cache, belief_id, move_id)

        width = _bit_count(belief.maybe_open & ~belief.surely_open)
        is_half_full = 2 * scratch.beliefs_used > len(cache.beliefs)
        is_half_full |= 2 * scratch.links_used > len(cache.links)
        must_hurry = is_half_full or scratch.work > scratch.deadline
        is_too_wide = width > scratch.exact_width or (must_hurry and width > _CHEAP_WIDTH)
        if is_too_wide or depth + 1 == len(scratch.stack):
            _evaluate_roughly(tables, cache, belief_id)
        else:
            needed = _compute_cure_cost(tables, cache, belief_id)
            if needed != NONE:
                depth += 1
                scratch.stack[depth] = needed
                continue
            if belief.p_closed:
                compute_curves(tables, cache, belief_id)
        belief.is_evaluated = True
        depth -= 1


@lean_kernel
def _bit_count(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@lean_kernel
def _evaluate_roughly(tables: StageTables, cache: BeliefCache, belief_id: int) -> None:
    """Give a stage belief lower bounds that need no look ahead.

    The cure costs what it would if the world were seen, plus the stage's own set-ups that every
    mend needs and that are not yet made. (Each such set-up is a bit of `setup_flags` and of
    `raised_flags`.) Clearing takes at least one move. So both curves are one straight piece, which
    clears the stage for the price of the cheapest move.
    """
    belief = cache.beliefs[belief_id]
    stage = tables.stages[belief.stage]
    least_price = stage.price_ceiling
    common_setups = ALL_BITS
    for move_id in range(stage.first_move, stage.end_move):
        move = tables.moves[move_id]
        if move.is_allowed and not move.is_test:
            common_setups &= move.setup_flags
        if is_applicable(tables, cache, belief_id, move_id, belief.surely_open):
            price = move_price(tables, cache, belief_id, move_id) - move.premium
            least_price = min(least_price, price)
    if common_setups != ALL_BITS:  # which would mean that the stage has no mend
        belief.cure_cost += setups_price(tables, belief.stage, common_setups & ~belief.raised_flags)
    belief.option_count = 1
    belief.times[BEST_CASE_CURVE, 0] = least_price
    belief.shares[BEST_CASE_CURVE, 0] = 1.0
    belief.times[MEAN_CURVE, 0] = least_price
    belief.shares[MEAN_CURVE, 0] = 1.0


@lean_kernel
def _compute_cure_cost(tables: StageTables, cache: BeliefCache, belief_id: int) -> int:
    """Compute F for one belief and return NONE, or return a successor to be evaluated first.

    A move is *followed* if its successors are evaluated. It need not be if lower bounds show that
    it can neither give the cheapest cure nor speed up a curve. Nor need a test of the whole stage,
    which tells nothing once the stage is taken to be open.

    For `compute_curves`, this leaves in `scratch.move_costs` a lower bound on the cure that begins
    with each move, or SKIPPED for a useless one. It also fills in `scratch.is_followed`.
    """
    scratch = cache.scratch[0]
    belief = cache.beliefs[belief_id]
    stage = tables.stages[belief.stage]
    best_cost = _NO_CURE_FACTOR * stage.price_ceiling
    # The least mean time, of the moves so far, to clear the stage if it is closed. A stage that is
    # surely open has no curves to speed up.
    clearing_time = np.inf if belief.p_closed else 0.0
    for move_id in range(stage.first_move, stage.end_move):
        move = tables.moves[move_id]
        at = move_id - stage.first_move
        scratch.move_costs[at] = SKIPPED
        scratch.is_followed[at] = False
        scratch.work += 30
        if not is_applicable(tables, cache, belief_id, move_id, belief.open_with_stage):
            continue

        price = move_price(tables, cache, belief_id, move_id)
        # After a test, the cure still costs at least what it would if the world were seen. After a
        # mend it may cost nothing more, and multiplying by `is_test` gives that 0.
        scratch.move_costs[at] = price + belief.cure_cost * move.is_test
        is_slow = price - move.premium >= clearing_time
        if move.reads_whole_stage or (is_slow and scratch.move_costs[at] >= best_cost):
            continue
        if move.is_test and is_uninformative(tables, cache, belief_id, move.twin):
            scratch.move_costs[at] = SKIPPED
            continue

        cost = price
        time_after = 0.0  # the mean time to clear the successors, times `belief.p_closed`
        unevaluated = NONE
        for branch in range(2):
            after, chance = after_relaxed_move(tables, cache, belief_id, move_id, branch)
            if after == IMPOSSIBLE:
                continue
            child = cache.beliefs[after]
            cost += chance * child.p_open / belief.p_open * child.cure_cost
            if child.is_evaluated:
                time_after += chance * child.p_closed * total_time(child.times, MEAN_CURVE)
            else:
                unevaluated = after
        # With an unevaluated successor `cost` is only a lower bound, which may rule the move out.
        is_followed = unevaluated == NONE
        if not is_followed and not (is_slow and cost >= best_cost):
            return unevaluated

        # A curve is for a stage that may be closed, so it cannot take the stage to be open.
        may_clear = is_followed and belief.p_closed > 0
        if may_clear and is_applicable(tables, cache, belief_id, move_id, belief.surely_open):
            clearing_time = min(clearing_time, price + time_after / belief.p_closed)
        best_cost = min(best_cost, cost)
        scratch.move_costs[at] = cost
        scratch.is_followed[at] = is_followed
    belief.cure_cost = best_cost
    return NONE
