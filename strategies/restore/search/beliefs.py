"""Beliefs: the exact odds on a whole plant, as a sum of a few terms.

A term is a row with a cell for each stage. Its stages are independent, but for its clause: at
least one of the accused stages is open now, or after an alarm just one. A row holds twice the
cell's number, plus 1 if the stage is accused.

A node's terms are weighed by their chances. In the work area, at the top of the same arrays, they
are weighed as before their clauses, until `settle` has been over them.
"""

import numpy as np

from ....networks.network import CLOSED, OPEN
from .cells import CURED, MENDED, NOTHING, moved, read
from .tables import FAINT, GONE, READ, Graph, Plant, Shared, lean, mixed, rounded
from .witnesses import awaiting_repair


@lean
def clause_chance(plant: Plant, store: Shared, graph: Graph, row: int) -> float:
    some, none = 0.0, 1.0
    for stage in range(len(plant.stages)):
        if graph.terms[row, stage] & 1:
            odds = store.cells[graph.terms[row, stage] >> 1]
            some = (some * odds.closed if plant.is_alarm else some) + none * odds.open
            none *= odds.closed
    return some


@lean
def follow(plant: Plant, store: Shared, graph: Graph, node: int, number: int, outcome: int) -> int:
    """Put the terms in which an action has this outcome in the work area. Returns their count."""
    action, belief, count = plant.actions[number], graph.nodes[node], 0
    is_local = action.is_test and action.last - action.first == 1
    for term in range(belief.first, belief.first + belief.count):
        weight = graph.weights[term] / clause_chance(plant, store, graph, term)
        for truth in range(1 if is_local else 2):
            if is_local:
                chance = 1.0
            elif action.is_test:
                error = action.miss if truth == OPEN else action.false_alarm
                chance = 1 - error if truth == outcome else error
            else:
                chance = 1 - action.success if truth else action.success
            if not chance:
                continue
            _copy(graph, term, count, weight * chance)
            if not action.is_test:
                count = _mend(plant, store, graph, count, number, truth)
            elif truth == OPEN and not is_local:
                count = _read_open(plant, store, graph, count, number)
            else:
                for part in range(action.first, action.last):
                    way = outcome if is_local else truth
                    _apply(plant, store, graph, count, plant.parts[part], way)
                count += 1
    return count


@lean
def _copy(graph: Graph, source: int, row: int, weight: float) -> None:
    for stage in range(graph.terms.shape[1]):
        graph.terms[row, stage] = graph.terms[source, stage]
    graph.weights[row] = weight


@lean
def _put(graph: Graph, row: int, stage: int, cell: int, chance: float) -> None:
    if cell == NOTHING:
        graph.weights[row] = 0.0
    else:
        graph.terms[row, stage] = 2 * cell + (graph.terms[row, stage] & 1)
        graph.weights[row] *= chance


@lean
def _apply(plant: Plant, store: Shared, graph: Graph, row: int, move: int, way: int) -> None:
    stage = plant.moves[move].stage
    cell, chance = moved(plant, store, graph.terms[row, stage] >> 1, move, way)
    _put(graph, row, stage, cell, chance)


@lean
def _suppose(plant: Plant, store: Shared, graph: Graph, row: int, stage: int, reading: int) -> None:
    cell, chance = read(plant, store, graph.terms[row, stage] >> 1, reading)
    _put(graph, row, stage, cell, chance)


@lean
def _mend(plant: Plant, store: Shared, graph: Graph, first: int, number: int, fails: int) -> int:
    """Where a mend meets a clause, the fault that keeps the circuit open must lie outside it."""
    action, terms, count = plant.actions[number], graph.terms, first + 1
    for part in range(action.first, action.last):
        move = plant.moves[plant.parts[part]].twin if fails else plant.parts[part]
        here, has_others = plant.moves[move].stage, False
        for stage in range(len(plant.stages) if terms[first, here] & 1 else 0):
            if not terms[first, stage] & 1 and store.cells[terms[first, stage] >> 1].open:
                has_others = True
        for row in range(first, count):
            if row == first and has_others:
                _copy(graph, first, count, graph.weights[first])
                _apply(plant, store, graph, count, move, CURED)
                for stage in range(len(plant.stages) if graph.weights[count] else 0):
                    if terms[count, stage] & 1:
                        _suppose(plant, store, graph, count, stage, CLOSED)
                    terms[count, stage] ^= 1
                count += 1
            _apply(plant, store, graph, row, move, MENDED)
    return count


@lean
def _read_open(plant: Plant, store: Shared, graph: Graph, row: int, number: int) -> int:
    """A section is open: in a first part of a stage, or else in some stage that it reads whole."""
    action, terms, is_read = plant.actions[number], graph.terms, store.desk[0].marks
    for stage in range(len(plant.stages)):
        is_read[stage] = 0
    for part in range(action.first, action.last):
        move = plant.parts[part]
        if plant.moves[move].slot == 2 * READ:
            is_read[plant.moves[move].stage] = 1
        else:
            _copy(graph, row, row + 1, graph.weights[row])
            _apply(plant, store, graph, row, move, OPEN)
            _apply(plant, store, graph, row + 1, move, CLOSED)
            row += 1
    is_implied = True
    for stage in range(len(plant.stages)):
        if terms[row, stage] & 1 and not is_read[stage]:
            is_implied = False
    if is_implied:
        return row + 1
    # Either an accused stage in the section is open, or none is, and a first other one is.
    _copy(graph, row, row + 1, graph.weights[row])
    for stage in range(len(plant.stages)):
        if terms[row, stage] & 1 and is_read[stage]:
            _suppose(plant, store, graph, row + 1, stage, CLOSED)
        elif terms[row, stage] & 1:
            terms[row, stage] ^= 1
            if plant.is_alarm:
                _suppose(plant, store, graph, row, stage, CLOSED)
    row += 1
    for stage in range(len(plant.stages)):
        if is_read[stage] and store.cells[terms[row, stage] >> 1].open and graph.weights[row]:
            _copy(graph, row, row + 1, graph.weights[row])
            _suppose(plant, store, graph, row, stage, OPEN)
            _suppose(plant, store, graph, row + 1, stage, CLOSED)
            row += 1
    return row


@lean
def settle(plant: Plant, store: Shared, graph: Graph, rows: int) -> tuple[int, float, int]:
    """Put the work area in its one plainest form. Returns its count, its chance and its key."""
    terms, weights, count, total = graph.terms, graph.weights, 0, 0.0
    store.desk[0].work += 60 + 14 * rows * len(plant.stages)
    for row in range(rows):
        chance = clause_chance(plant, store, graph, row) if weights[row] else 0.0
        if chance:
            weight = max(weights[row] * chance, FAINT * FAINT)
            _copy(graph, row, count, weight)
            _plain_clause(plant, store, graph, count)
            weights[count], count, total = weight, count + 1, total + weight
    _forget(plant, store, graph, count)
    rows, count, key = count, 0, 0
    for row in range(rows):
        own, same = np.int64(0), 0
        for stage in range(len(plant.stages)):
            own = (own ^ own >> 31) * 0x2545F4914F6CDD1D + terms[row, stage]
        while same < count and graph.term_keys[same] != own:
            same += 1
        if same < count:
            weights[same] += weights[row]
        else:
            _copy(graph, row, count, weights[row])
            graph.term_keys[count], count = own, count + 1
    for row in range(count):
        weights[row] = max(weights[row] / total, FAINT)
        key += mixed(mixed(0, graph.term_keys[row]), rounded(weights[row]))
    return count, total, key


@lean
def _plain_clause(plant: Plant, store: Shared, graph: Graph, row: int) -> None:
    """Only what may be open is accused. A clause that is surely met accuses all of that."""
    terms, accused, culprit, is_met = graph.terms, 0, 0, False
    for stage in range(len(plant.stages)):
        odds = store.cells[terms[row, stage] >> 1]
        if not odds.open:
            terms[row, stage] &= ~1
        elif terms[row, stage] & 1 and not is_met:
            accused, culprit, is_met = accused + 1, stage, not odds.closed
    if accused == 1 or is_met:
        for stage in range(len(plant.stages)):
            if stage == culprit or plant.is_alarm:
                _suppose(plant, store, graph, row, stage, OPEN if stage == culprit else CLOSED)
            is_accused = store.cells[terms[row, stage] >> 1].open > 0
            terms[row, stage] = terms[row, stage] & ~1 | is_accused


@lean
def _forget(plant: Plant, store: Shared, graph: Graph, count: int) -> None:
    """Drop each stage that is closed in every term, unless it can still tell of another stage.

    It can if it tells apart terms that differ, if a section test reads a part of it beside other
    stages, or if it has a witness of a repair that is yet to be tried.
    """
    terms, is_spent, do_others_agree = graph.terms, store.desk[0].marks, True
    for stage in range(len(plant.stages)):
        is_closed, agrees = not plant.stages[stage].is_watched, True
        for row in range(count):
            is_closed &= not store.cells[terms[row, stage] >> 1].open
            agrees &= terms[row, stage] == terms[0, stage]
        if is_closed and plant.stages[stage].witnesses:
            is_closed = not awaiting_repair(plant, store, graph, 0, count, stage)
        is_spent[stage] = is_closed * (1 + agrees)
        do_others_agree &= is_closed or agrees
    for stage in range(len(plant.stages)):
        for row in range(count if is_spent[stage] + do_others_agree > 1 else 0):
            terms[row, stage] = 2 * GONE
