"""Dynamic programming on one stage alone: what its cure must cost, whatever goes on elsewhere.

The *cure cost* F of a stage belief b is the least expected price of closing the stage, given that
it is open. In the easier problem where no test errs and a failed repair is seen,

    F(b) = min over moves of  price + Σ over branches of  chance × p_open(b') / p_open(b) × F(b'),

where b' is the belief after the branch. To *evaluate* a belief is to compute F and its curves.
Until then it holds the cure cost of a crew that sees the world, which is a lower bound on F.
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
    """Evaluate a stage belief, and depth first the beliefs that its value depends on."""
    scratch = cache.scratch[0]
    scratch.stack[0] = belief_id
    depth = 0
    while depth >= 0:
        belief_id = scratch.stack[depth]
        belief = cache.beliefs[belief_id]
        stage = tables.stages[belief.stage]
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

    The cure costs what it would if the world were seen, plus the set-ups that every mend needs.
    Both curves are one piece, in which the cheapest move removes all the odds.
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
    if common_setups != ALL_BITS:
        belief.cure_cost += setups_price(tables, belief.stage, common_setups & ~belief.raised_flags)
    belief.option_count = 1
    belief.times[BEST_CASE_CURVE, 0] = least_price
    belief.shares[BEST_CASE_CURVE, 0] = 1.0
    belief.times[MEAN_CURVE, 0] = least_price
    belief.shares[MEAN_CURVE, 0] = 1.0


@lean_kernel
def _compute_cure_cost(tables: StageTables, cache: BeliefCache, belief_id: int) -> int:
    """Compute F for one belief and return NONE, or return a successor to be evaluated first.

    For `compute_curves`, it leaves in `scratch.move_costs` a lower bound on the cure that begins
    with each move, and in `scratch.is_followed` whether the move's successors are evaluated. A move
    need not be followed if it can neither give the cheapest cure nor speed up a curve.
    """
    scratch = cache.scratch[0]
    belief = cache.beliefs[belief_id]
    stage = tables.stages[belief.stage]
    best_cost = _NO_CURE_FACTOR * stage.price_ceiling
    # The least mean time, of the moves so far, to remove all the odds of a closed stage. A stage
    # that is surely open has no curves to speed up.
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
        # After a test, the cure still costs at least what it would if the world were seen.
        scratch.move_costs[at] = price + belief.cure_cost * move.is_test
        is_slow = price - move.premium >= clearing_time
        if move.reads_whole_stage or (is_slow and scratch.move_costs[at] >= best_cost):
            continue
        if move.is_test and is_uninformative(tables, cache, belief_id, move.twin):
            scratch.move_costs[at] = SKIPPED
            continue

        cost = price
        time_after = 0.0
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
