"""Switches that matter only as witnesses of a repair's luck.

An unsure repair works on all its switches or on none. So a switch that was open before it shows
whether it worked, even if the circuit no longer depends on that switch. A test of it may then pay
before the repair is made, and its stage may not be forgotten.
"""

from .cells import can_help
from .tables import GONE, Graph, Plant, Shared, lean


@lean
def awaiting_repair(
    plant: Plant, store: Shared, graph: Graph, first: int, count: int, stage: int
) -> int:
    """The witnesses of a stage that may be open, under an untried repair that may still help.

    The belief is `count` terms from the row `first`. The switches are given as bits.
    """
    doubtful = 0
    for row in range(first, first + count):
        doubtful |= store.cells[graph.terms[row, stage] >> 1].maybe
    doubtful &= plant.stages[stage].witnesses
    if not doubtful:
        return 0
    awaiting = 0
    for number in range(plant.stages[stage].first, plant.stages[stage].last):
        move = plant.moves[number]
        is_unsure = move.is_usable and move.success < 1 and move.mask & doubtful != 0
        if is_unsure and _may_help(plant, store, graph, first, count, move.action):
            awaiting |= move.mask & doubtful
    return awaiting


@lean
def _may_help(
    plant: Plant, store: Shared, graph: Graph, first: int, count: int, repair: int
) -> bool:
    """Whether a repair is untried, and may change a stage or the reading of a section test."""
    for part in range(plant.actions[repair].first, plant.actions[repair].last):
        move = plant.parts[part]
        stage = plant.moves[move].stage
        for row in range(first, first + count):
            cell = graph.terms[row, stage] >> 1
            is_in_play = store.cells[cell].open > 0 or plant.stages[stage].is_odd
            if cell != GONE and is_in_play and can_help(plant, store, cell, move):
                return True
    return False
