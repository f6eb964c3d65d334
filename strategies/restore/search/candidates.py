"""Which actions a node tries: all that can be of use, or for a mere plan those of promise."""

import numpy as np

from ....networks.network import OPEN
from .beliefs import clause_chance
from .cells import can_help, is_idle, moved
from .tables import GONE, NONE, TIE, Graph, Plant, Shared, lean
from .witnesses import awaiting_repair

LOPSIDED = 0.08
"""A section test has no promise if it leaves less of the blame than this on one side."""


@lean
def is_useful(plant: Plant, store: Shared, graph: Graph, node: int, number: int) -> bool:
    """False only for an action that is not allowed, or that some optimal plan does without.

    docs/restore-search.md has the proof.
    """
    action = plant.actions[number]
    is_of_use = False
    for part in range(action.first, action.last if action.is_allowed else 0):
        if action.is_test:
            is_of_use = is_of_use or _may_tell(plant, store, graph, node, plant.parts[part])
        else:
            is_of_use = is_of_use or _may_mend(plant, store, graph, node, plant.parts[part])
    return is_of_use and (action.is_test or _is_proven(plant, store, graph, node, number))


@lean
def _may_tell(plant: Plant, store: Shared, graph: Graph, node: int, number: int) -> bool:
    """Whether a test tells of its own stage, of which term holds, or of a witness."""
    move, belief = plant.moves[number], graph.nodes[node]
    usual, unsure = NONE * 1.0, 0
    for row in range(belief.first, belief.first + belief.count):
        cell = graph.terms[row, move.stage] >> 1
        if cell == GONE:
            return False
        if not is_idle(plant, store, cell, move.twin):
            return True
        chance = moved(plant, store, cell, move.twin, OPEN)[1]
        if usual != NONE and abs(chance - usual) > TIE * chance:
            return True
        usual = chance
        unsure |= store.cells[cell].maybe & ~store.cells[cell].surely
    if not move.mask & unsure & plant.stages[move.stage].witnesses:
        return False
    awaiting = awaiting_repair(plant, store, graph, belief.first, belief.count, move.stage)
    return move.mask & awaiting != 0


@lean
def _may_mend(plant: Plant, store: Shared, graph: Graph, node: int, number: int) -> bool:
    belief, stage = graph.nodes[node], plant.moves[number].stage
    for row in range(belief.first, belief.first + belief.count):
        cell = graph.terms[row, stage] >> 1
        if cell != GONE and can_help(plant, store, cell, number):
            return True
    return False


@lean
def _is_proven(plant: Plant, store: Shared, graph: Graph, node: int, number: int) -> bool:
    """Whether a mend needs no proof, or its switch is surely open, or its own test has read so.

    A hub stands in several stages, and only the first of them records its readings.
    """
    action, belief = plant.actions[number], graph.nodes[node]
    for part in range(action.first, action.last):
        move = plant.moves[plant.parts[part]]
        is_proven = True
        for row in range(belief.first, belief.first + belief.count if move.proof else 0):
            odds = store.cells[graph.terms[row, move.stage] >> 1]
            is_proven &= move.mask & odds.surely != 0 or move.proof & odds.done != 0
        if is_proven:
            return True
    return False


@lean
def rank_stages(plant: Plant, store: Shared, graph: Graph, node: int, most: int) -> float:
    """Put each stage's blame and merit on the desk. Returns the least merit among the `most` best,
    or 0 if there are no others."""
    desk, belief, total = store.desk[0], graph.nodes[node], 0.0
    blame, merits = desk.blame, desk.merits
    for stage in range(len(plant.stages)):
        blame[stage] = merits[stage] = 0.0
    for row in range(belief.first, belief.first + belief.count):
        some = clause_chance(plant, store, graph, row)
        for stage in range(len(plant.stages)):
            odds = store.cells[graph.terms[row, stage] >> 1]
            chance = graph.weights[row] * odds.open / (some if graph.terms[row, stage] & 1 else 1)
            time = odds.times[0, 0] / odds.shares[0, 0] if odds.shares[0, 0] else 0.0
            merits[stage] += chance / (time + plant.reaches[belief.site, stage] / 4 + 1e-30)
            blame[stage], total = blame[stage] + chance, total + chance
    bar = np.inf
    for _ in range(most + 1):
        above, bar = bar, 0.0
        for stage in range(len(plant.stages)):
            bar = max(bar, merits[stage]) if merits[stage] < above else bar
    for stage in range(len(plant.stages)):
        blame[stage] /= total
    desk.work += (10 * belief.count + 2 * most) * len(plant.stages)
    return bar


@lean
def has_promise(plant: Plant, store: Shared, number: int, bar: float) -> bool:
    desk, action, blame = store.desk[0], plant.actions[number], 0.0
    is_section = action.is_test and action.last - action.first > 1
    for part in range(action.first, action.last):
        stage = plant.moves[plant.parts[part]].stage
        if not is_section and desk.merits[stage] > bar:
            return True
        blame += desk.blame[stage]
    return is_section and LOPSIDED < blame < 1 - LOPSIDED
