"""How fast work on a stage can lower the odds that it is open, if in truth it is closed.

A curve is convex. In turn, each piece takes `times[row, i]` and removes `shares[row, i]` of the
odds. In row 0 every outcome is the luckiest. A fast start may make the cure dearer, by its regret,
so each further option has less regret and a slower curve. In row MEAN outcomes come by chance.
"""

import numpy as np

from ....networks.arrays import Floats
from .cells import NOTHING, is_of_use, price_of, way_on
from .tables import GONE, LONGEST_HULL, MEAN, NONE, OPTIONS, PIECES, Plant, Shared, lean

TIME, LEFT, REGRET = range(3)
SKIPPED = -1.0
"""In place of the cost of a move."""


@lean
def find_curves(plant: Plant, store: Shared, cell: int) -> None:
    """From the costs of its moves, which are on the desk, and the curves where they lead."""
    desk, odds = store.desk[0], store.cells[cell]
    stage, limit = plant.stages[odds.stage], np.inf
    for is_mean in range(2):
        count = 0
        for number in range(stage.first, stage.last):
            move, cost = plant.moves[number], desk.costs[number - stage.first]
            if cost != SKIPPED and is_of_use(plant, store, cell, number, odds.surely):
                first, count = count, _add_points(plant, store, cell, number, is_mean, count)
                for point in range(first, count):
                    regret = move.price if move.is_whole else max(cost - odds.cure, 0.0)
                    desk.points[point, REGRET] = regret
        if is_mean:
            _hull(store, cell, MEAN, count, np.inf, stage.dear)
        while limit:
            limit = _hull(store, cell, odds.options, count, limit, stage.dear)
            limit = 0.0 if odds.options + 1 == OPTIONS or odds.is_sharing else limit
            odds.regrets[odds.options] = limit
            odds.options += 1
    lucky, mean = length(odds.times, 0), length(odds.times, MEAN)
    odds.is_chancy = mean > 1.02 * lucky + 0.3 * odds.regrets[0]


@lean
def length(times: Floats, row: int) -> float:
    total = 0.0
    for piece in range(PIECES):
        total += times[row, piece]
    return total


@lean
def _add_points(
    plant: Plant, store: Shared, cell: int, number: int, is_mean: int, count: int
) -> int:
    """The corners of the curves that begin with a move.

    Stages that share an unsure repair have the same luck, while mean curves count on independent
    outcomes. So even they take the luckier outcome of such a repair.
    """
    desk, odds, move = store.desk[0], store.cells[cell], plant.moves[number]
    pieces, held, price = desk.hull, 0, price_of(plant, store, cell, number) - move.premium
    is_followed = desk.is_followed[number - plant.stages[odds.stage].first]
    action = plant.actions[move.action]
    shares_luck = move.success < 1 and action.last - action.first > 1
    is_summed = is_mean and not shares_luck
    for way in range(1 + is_followed):
        after, chance = way_on(plant, store, cell, number, way) if is_followed else (GONE, 1.0)
        is_possible = after != NOTHING and store.cells[after].closed > 0
        if is_possible:
            child, row, weight = store.cells[after], 0, 1.0
            left = child.open / child.closed * odds.closed / odds.open
            # The worlds that a mend cures would count as closed, and slow the mean curve.
            if is_mean and (move.is_test or plant.is_alarm):
                row = MEAN
            if is_summed and row == MEAN:
                weight = chance * child.closed / odds.closed
            elif is_summed:
                weight = 1 - move.success if way else move.success
            for piece in range(PIECES):
                time, share = weight * child.times[row, piece], child.shares[row, piece]
                share, place = share * weight * left, held
                while (
                    share and place and pieces[place - 1, 0] * share > time * pieces[place - 1, 1]
                ):
                    pieces[place, 0], pieces[place, 1] = pieces[place - 1, 0], pieces[place - 1, 1]
                    place -= 1
                pieces[place, 0], pieces[place, 1], held = time, share, held + (share > 0)
        if way == is_followed if is_summed else is_possible:
            time, left = price, 0.0
            for piece in range(held + 1):
                desk.points[count + piece, TIME] = time
                desk.points[count + held - piece, LEFT] = left
                if piece < held:
                    time, left = time + pieces[piece, 0], left + pieces[held - piece - 1, 1]
            count, held = count + held + 1, 0
    return count


@lean
def _hull(store: Shared, cell: int, row: int, count: int, limit: float, dear: float) -> float:
    """A curve under the points of less regret than `limit`. Returns the regret of its first."""
    desk, odds = store.desk[0], store.cells[cell]
    points, hull, size, time, left, regret = desk.points, desk.hull, 0, 0.0, 1.0, 0.0
    while left:
        least, best = dear, NONE
        for point in range(count):
            fall, rise = left - points[point, LEFT], max(points[point, TIME] - time, 0.0)
            if fall > 0 and points[point, REGRET] < limit and rise < least * fall:
                least, best = rise / fall, point
        rest = 0.0 if best == NONE or size + 1 == LONGEST_HULL else points[best, LEFT]
        regret = points[best, REGRET] if best != NONE and not size else regret
        hull[size, 0], hull[size, 1] = least, left - rest
        time, left, size = points[best, TIME], rest, size + 1
        desk.work += 60 + 4 * count
    while size > PIECES:  # a piece goes, and its neighbours grow to meet below it
        least, best, lower = np.inf, 1, 0.0
        for piece in range(1, size):
            share, rise = hull[piece, 1], hull[piece, 0] - hull[piece - 1, 0]
            if piece + 1 < size and hull[piece + 1, 0] > hull[piece, 0]:
                share *= 1 - max(rise, 0.0) / (hull[piece + 1, 0] - hull[piece, 0] + max(rise, 0.0))
            if share * rise < least:
                least, best, lower = share * rise, piece, share
        hull[best - 1, 1] += lower
        hull[best + 1, 1] += hull[best, 1] - lower
        for piece in range(best, size - 1):
            hull[piece, 0], hull[piece, 1] = hull[piece + 1, 0], hull[piece + 1, 1]
        size -= 1
    for piece in range(size):
        odds.times[row, piece] = hull[piece, 0] * hull[piece, 1]
        odds.shares[row, piece] = hull[piece, 1]
    return regret
