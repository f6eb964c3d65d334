"""Trade-off curves for Whittle's integral: how fast work on a closed stage can show it closed.

`cure_costs.py` calls `compute_curves`, and `search_cost.py` builds its bound from the results.

- A *stage belief* (`cache.py`) is a probability distribution over which switches of one stage are
  open. Here its *odds* are the one number p_open / p_closed.
- A *move* (`tables.py`) is what one action does to one stage. Its two *branches* are the readings
  of a test, or a mend's working (0) and failing (1). It is *followed* if the stage beliefs after it
  have their own curves already.
- The *cure cost* (`cure_costs.py`) is the least expected price of closing a stage that is open. A
  move's *premium* is the part of its price that is charged only to an open stage.

Suppose that a stage is closed, but the crew does not know so. Work on it lowers its odds. A *curve*
is a lower bound on the price, here called *time*, of removing each share of those odds. It is
convex and made of straight *pieces*: piece i of curve k takes `belief.times[k, i]`, and removes the
fraction `belief.shares[k, i]`. The shares sum to 1, and an unused piece has the share 0. Any work
begins with some move, so a belief's curve is the lower convex hull, over its moves, of

    the move's price, and then the curve of the belief that the move leads to.

A curve that is lowered is still a lower bound, so each simplification here only lowers it. A
*best-case* curve takes whichever branch of each move is fastest. The *mean* curve takes the
expectation over the branches.

The *regret* of a move is what beginning with it adds to the cure cost, if the stage is open after
all. The fastest move may have a high regret, and the bound gains by knowing that the crew cannot
have both speed and no regret. So a stage has up to MAX_OPTIONS *options*, each a regret and a
best-case curve. For every move there is an option that has no more regret and is no slower. Option
0 is the fastest, and each later one has less regret.

The numbers added to `scratch.work` are the rough running times of the loops, in nanoseconds.
"""

import numpy as np

from ....networks.arrays import Floats
from .cache import (
    BEST_CASE_CURVE,
    CURVE_PIECES,
    FORGOTTEN,
    MAX_HULL_PIECES,
    MAX_OPTIONS,
    MEAN_CURVE,
    BeliefCache,
)
from .stage_beliefs import IMPOSSIBLE, after_relaxed_move, is_applicable, move_price
from .tables import NONE, StageTables, lean_kernel

SKIPPED = -1.0
"""In `scratch.move_costs`, for a move that is of no use."""

_TIME, _LEFT, _REGRET = range(3)
"""The columns of a point: the time spent, the share of the odds that is left, and the regret of
the move that the point's curve begins with."""

_SLOPE, _SHARE = range(2)
"""The columns of a piece of a hull: its time for each unit of share, and its share. While a move's
curve is being put together, a piece has its _TIME in place of its _SLOPE."""


@lean_kernel
def total_time(times: Floats, curve: int) -> float:
    """The time that one of a belief's curves takes to remove all the odds."""
    total = 0.0
    for piece in range(CURVE_PIECES):
        total += times[curve, piece]
    return total


@lean_kernel
def compute_curves(tables: StageTables, cache: BeliefCache, belief_id: int) -> None:
    """Fill in a stage belief's options and its mean curve, and choose which the bound will use.

    For each of the stage's moves, counted from its first, `scratch.move_costs` must hold a lower
    bound on the cure that begins with it, or SKIPPED. `scratch.is_followed` must be set likewise.

    Option 0 is the hull of all moves, and takes the regret r of the move at its first corner. So it
    stands for every move whose regret is r or more. The next option is made in the same way from
    the moves with less regret than r, and so on until an option has the regret 0.
    """
    scratch = cache.scratch[0]
    belief = cache.beliefs[belief_id]
    max_slope = tables.stages[belief.stage].price_ceiling

    point_count = _list_points(tables, cache, belief_id, False)
    regret = np.inf
    while regret:
        option = belief.option_count
        regret = _store_hull(cache, belief_id, option, point_count, regret, max_slope)
        # The last option must cover all the moves that are left. If one mend might cure this stage
        # along with others, the bound may leave out its cure cost, and so must leave out regrets.
        if option + 1 == MAX_OPTIONS or belief.shares_mend:
            regret = 0.0
        belief.regrets[option] = regret
        belief.option_count += 1

    point_count = _list_points(tables, cache, belief_id, True)
    _store_hull(cache, belief_id, MEAN_CURVE, point_count, np.inf, max_slope)

    # Either choice gives a valid bound. This guesses which gives the higher one.
    best_case_time = total_time(belief.times, BEST_CASE_CURVE)
    regret_worth = scratch.mean_curve_regret_share * belief.regrets[0]
    threshold = scratch.mean_curve_factor * best_case_time + regret_worth
    belief.uses_mean_curve = total_time(belief.times, MEAN_CURVE) > threshold


@lean_kernel
def _list_points(tables: StageTables, cache: BeliefCache, belief_id: int, is_mean: bool) -> int:
    """Put the corners of every move's curves in `scratch.points`. Returns their number.

    The curves are mean curves if `is_mean`, and otherwise best-case curves.
    """
    scratch = cache.scratch[0]
    belief = cache.beliefs[belief_id]
    stage = tables.stages[belief.stage]
    count = 0
    for move_id in range(stage.first_move, stage.end_move):
        cost = scratch.move_costs[move_id - stage.first_move]
        if cost != SKIPPED and is_applicable(tables, cache, belief_id, move_id, belief.surely_open):
            move = tables.moves[move_id]
            # To read a whole stage that is open does nothing for its cure, so the price is lost.
            regret = move.price if move.reads_whole_stage else max(cost - belief.cure_cost, 0.0)
            first = count
            count = _add_points(tables, cache, belief_id, move_id, is_mean, count)
            for point in range(first, count):
                scratch.points[point, _REGRET] = regret
    return count


@lean_kernel
def _add_points(
    tables: StageTables, cache: BeliefCache, belief_id: int, move_id: int, is_mean: bool, count: int
) -> int:
    """Append the corners of one move's curves to the `count` points. Returns the new count.

    In the best case, each outcome that a closed stage can give has a curve of its own. For the mean
    there is one curve, with the pieces of both outcomes, each scaled by its chance. A move that was
    not followed is taken to remove all the odds at once, which no real move can beat.
    """
    scratch = cache.scratch[0]
    belief = cache.beliefs[belief_id]
    move = tables.moves[move_id]
    action = tables.actions[move.action]
    pieces = scratch.pieces
    price = move_price(tables, cache, belief_id, move_id) - move.premium
    is_followed = scratch.is_followed[move_id - tables.stages[belief.stage].first_move]
    last_branch = 1 if is_followed else 0
    # The mean counts on stages having independent outcomes. An unsure repair of several stages has
    # one outcome for all of them, so even the mean curve takes its best case.
    is_shared_gamble = move.success < 1 and action.end_part - action.first_part > 1
    is_averaged = is_mean and not is_shared_gamble
    # The belief after a mend counts the worlds that it has cured as closed. Its mean curve would
    # average over those too, and might be too slow. After an alarm those worlds have been dropped.
    next_curve = MEAN_CURVE if is_mean and (move.is_test or tables.has_alarm) else BEST_CASE_CURVE

    piece_count = 0
    for branch in range(last_branch + 1):
        if is_followed:
            after, chance = after_relaxed_move(tables, cache, belief_id, move_id, branch)
        else:
            after, chance = FORGOTTEN, 1.0  # the belief of a stage that is surely closed
        is_possible = after != IMPOSSIBLE and cache.beliefs[after].p_closed > 0
        if is_possible:
            child = cache.beliefs[after]
            # The child's odds as a share of this belief's.
            odds_left = child.p_open / child.p_closed * belief.p_closed / belief.p_open
            weight = 1.0  # when averaging, the chance of this branch if the stage is closed
            if is_averaged and next_curve == MEAN_CURVE:
                weight = chance * child.p_closed / belief.p_closed
            elif is_averaged:
                weight = 1 - move.success if branch else move.success
            for piece in range(CURVE_PIECES):
                time = weight * child.times[next_curve, piece]
                share = child.shares[next_curve, piece] * weight * odds_left
                if share > 0:
                    _insert_piece(pieces, piece_count, time, share)
                    piece_count += 1
        is_curve_complete = branch == last_branch if is_averaged else is_possible
        if is_curve_complete:
            count = _add_corners(scratch.points, count, pieces, piece_count, price)
            piece_count = 0
    return count


@lean_kernel
def _insert_piece(pieces: Floats, count: int, time: float, share: float) -> None:
    """Insert a piece among the first `count`, which are in rising order of time / share."""
    place = count
    while place and pieces[place - 1, _TIME] * share > time * pieces[place - 1, _SHARE]:
        pieces[place, _TIME] = pieces[place - 1, _TIME]
        pieces[place, _SHARE] = pieces[place - 1, _SHARE]
        place -= 1
    pieces[place, _TIME] = time
    pieces[place, _SHARE] = share


@lean_kernel
def _add_corners(points: Floats, count: int, pieces: Floats, piece_count: int, price: float) -> int:
    """Append the corners of a curve to the `count` points. Returns the new count.

    Corner k has spent `price` and the times of the first k pieces, and has the others' shares left.
    """
    time = price
    points[count, _TIME] = time
    for piece in range(piece_count):
        time += pieces[piece, _TIME]
        points[count + piece + 1, _TIME] = time
    left = 0.0
    points[count + piece_count, _LEFT] = left
    for piece in range(piece_count - 1, -1, -1):
        left += pieces[piece, _SHARE]
        points[count + piece, _LEFT] = left
    return count + piece_count + 1


@lean_kernel
def _store_hull(
    cache: BeliefCache,
    belief_id: int,
    curve: int,
    point_count: int,
    regret_limit: float,
    max_slope: float,
) -> float:
    """Store as `curve` the lower convex hull of the points with less regret than `regret_limit`.

    The points are the first `point_count` of `scratch.points`. This is gift wrapping: from no time
    spent and all the odds left, go each time to the point that removes odds at the least slope.
    Slopes are capped at `max_slope`, which keeps them finite and can only lower the curve. Returns
    the regret of the hull's first corner, or 0 if it has none.
    """
    scratch = cache.scratch[0]
    belief = cache.beliefs[belief_id]
    points = scratch.points
    hull = scratch.pieces
    size = 0
    time = 0.0
    left = 1.0
    first_regret = 0.0
    while left:
        slope = max_slope
        corner = NONE
        for point in range(point_count):
            removed = left - points[point, _LEFT]
            taken = max(points[point, _TIME] - time, 0.0)
            if removed > 0 and points[point, _REGRET] < regret_limit and taken < slope * removed:
                slope = taken / removed
                corner = point
        # With no corner or no room for more pieces, this slope goes on to the end.
        next_left = 0.0
        if corner != NONE:
            time = points[corner, _TIME]
            if size == 0:
                first_regret = points[corner, _REGRET]
            if size + 1 < MAX_HULL_PIECES:
                next_left = points[corner, _LEFT]
        hull[size, _SLOPE] = slope
        hull[size, _SHARE] = left - next_left
        left = next_left
        size += 1
        scratch.work += 60 + 4 * point_count
    while size > CURVE_PIECES:
        _drop_piece(hull, size)
        size -= 1
    for piece in range(size):
        belief.times[curve, piece] = hull[piece, _SLOPE] * hull[piece, _SHARE]
        belief.shares[curve, piece] = hull[piece, _SHARE]
    return first_regret


@lean_kernel
def _drop_piece(hull: Floats, size: int) -> None:
    """Remove one of a hull's `size` pieces, so that the curve is lowered as little as possible.

    The piece's two neighbours are extended until they meet, which by convexity is below it. The
    curve falls most at that point: by the share that the earlier neighbour gains, times the
    difference of their slopes. The last piece has one neighbour, which gains all its share.
    """
    least_fall = np.inf
    dropped = 1
    share_to_earlier = 0.0
    for piece in range(1, size):
        gained = hull[piece, _SHARE]
        rise = hull[piece, _SLOPE] - hull[piece - 1, _SLOPE]
        if piece + 1 < size and hull[piece + 1, _SLOPE] > hull[piece, _SLOPE]:
            next_rise = hull[piece + 1, _SLOPE] - hull[piece, _SLOPE]
            # The share is divided between the neighbours so that the total time is unchanged.
            gained *= 1 - max(rise, 0.0) / (next_rise + max(rise, 0.0))
        if gained * rise < least_fall:
            least_fall = gained * rise
            dropped = piece
            share_to_earlier = gained
    hull[dropped - 1, _SHARE] += share_to_earlier
    hull[dropped + 1, _SHARE] += hull[dropped, _SHARE] - share_to_earlier
    for piece in range(dropped, size - 1):
        hull[piece, _SLOPE] = hull[piece + 1, _SLOPE]
        hull[piece, _SHARE] = hull[piece + 1, _SHARE]
