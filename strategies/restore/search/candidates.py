"""Pruning of actions: which of them a node of the AO* graph tries. `expansion.py` asks.

Every search drops the dominated actions. If a crew could skip an action and still know, or draw by
lot, all that it would have shown, then the crew could follow the same plan for less. So some
optimal plan does without that action. docs/restore-search.md has the proof, under "What the search
leaves out".

A search that looks only for a good plan also keeps to a *beam*: the actions on the most promising
stages, and the section tests that split the blame well. A stage's *blame* is roughly its chance of
being open, scaled so that all sum to 1.

- A *stage belief* (`cache.py`) is a probability distribution over which switches of one stage are
  open. Its masks `maybe_open` and `surely_open` have a bit for each switch. FORGOTTEN stands for a
  stage that is closed and of no more use.
- A *belief* about the circuit (`beliefs.py`) is a weighted mixture of *terms*. A term has a stage
  belief for each stage, and a *conflict*: a set of stages of which at least one is open, or after
  an alarm exactly one. Apart from that, its stages are independent.
- A term is a row of `graph.terms`, with its weight in `graph.weights`. `terms[row, stage] >> 1` is
  the number of the stage belief, and the lowest bit, IN_CONFLICT, is set for a stage in the
  conflict.
- A *move* (`tables.py`) is what one action does to one stage. The numbers of an action's moves are
  `tables.parts[action.first_part : action.end_part]`. A test's `twin` is the same move with no
  errors.
- A live *witness* (`witnesses.py`) is a switch that can show whether an unsure repair has worked.

The numbers added to `scratch.work` are the rough running times of the loops, in nanoseconds.
"""

import numpy as np

from ....networks.network import OPEN
from .beliefs import conflict_chance
from .cache import BEST_CASE_CURVE, FORGOTTEN, BeliefCache
from .graph import IN_CONFLICT, SearchGraph
from .stage_beliefs import after_move, can_help, is_uninformative
from .tables import RELATIVE_TIE, StageTables, lean_kernel
from .witnesses import live_witnesses

_TINY_PRICE = 1e-30
"""Keeps the merit of a free stage finite."""


@lean_kernel
def is_useful(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, node_id: int, action_id: int
) -> bool:
    """False only for an action that is not allowed, or that some optimal plan does without.

    A test is kept if any of its moves may tell something. A mend is kept if any of its moves may
    close a switch that matters, and it has the proof that it needs.
    """
    action = tables.actions[action_id]
    if not action.is_allowed:
        return False
    for part in range(action.first_part, action.end_part):
        if action.is_test:
            if _may_tell(tables, cache, graph, node_id, tables.parts[part]):
                return True
        elif _may_mend(tables, cache, graph, node_id, tables.parts[part]):
            return _is_proven(tables, cache, graph, node_id, action_id)
    return False


@lean_kernel
def _may_tell(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, node_id: int, move_id: int
) -> bool:
    """Whether a test's move tells of its own stage, of which term holds, or of a live witness."""
    move = tables.moves[move_id]
    node = graph.nodes[node_id]
    previous_chance = 0.0
    uncertain = 0
    for row in range(node.first_term, node.first_term + node.term_count):
        belief_id = graph.terms[row, move.stage] >> 1
        if belief_id == FORGOTTEN:
            return False
        if not is_uninformative(tables, cache, belief_id, move.twin):
            return True
        # The reading is evidence of which term holds if its chance differs between the terms.
        chance = after_move(tables, cache, belief_id, move.twin, OPEN)[1]
        if row > node.first_term and abs(chance - previous_chance) > RELATIVE_TIE * chance:
            return True
        previous_chance = chance
        uncertain |= cache.beliefs[belief_id].maybe_open & ~cache.beliefs[belief_id].surely_open
    # Otherwise the test is of use only if it reads an uncertain switch that is a live witness.
    if not move.switches & uncertain & tables.stages[move.stage].witnesses:
        return False
    witnesses = live_witnesses(tables, cache, graph, node.first_term, node.term_count, move.stage)
    return (move.switches & witnesses) != 0


@lean_kernel
def _may_mend(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, node_id: int, move_id: int
) -> bool:
    """Whether a mend's move can help its stage in some term."""
    node = graph.nodes[node_id]
    stage = tables.moves[move_id].stage
    for row in range(node.first_term, node.first_term + node.term_count):
        belief_id = graph.terms[row, stage] >> 1
        if belief_id != FORGOTTEN and can_help(tables, cache, belief_id, move_id):
            return True
    return False


@lean_kernel
def _is_proven(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, node_id: int, action_id: int
) -> bool:
    """Whether a mend needs no proof, or its switch is surely open, or its own test has read open.

    `proof_flags` is 0 if the mend needs no proof. Otherwise it is the bit of `raised_flags` that
    records an open reading. One move is enough: of the stages that share a switch, only the first
    records its readings.
    """
    action = tables.actions[action_id]
    node = graph.nodes[node_id]
    for part in range(action.first_part, action.end_part):
        move = tables.moves[tables.parts[part]]
        if not move.proof_flags:
            return True
        holds_in_all_terms = True
        for row in range(node.first_term, node.first_term + node.term_count):
            belief = cache.beliefs[graph.terms[row, move.stage] >> 1]
            is_sure = (move.switches & belief.surely_open) != 0
            has_read_open = (move.proof_flags & belief.raised_flags) != 0
            holds_in_all_terms &= is_sure or has_read_open
        if holds_in_all_terms:
            return True
    return False


@lean_kernel
def rank_stages(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, node_id: int, beam_width: int
) -> float:
    """Fill in `scratch.blame` and `scratch.merits` for a node, and return the beam's threshold.

    As in Smith's rule, a stage's merit is its chance of being open over a price. That price is a
    share of the journey, plus the least price for each unit of suspicion that work on the stage
    removes, which is the first slope of its best-case curve (`curves.py`).

    The `beam_width` best distinct merits are above the threshold. It is 0 if there are no others.
    """
    scratch = cache.scratch[0]
    node = graph.nodes[node_id]
    journey_share = graph.header[0].journey_share
    blame = scratch.blame
    merits = scratch.merits
    stage_count = len(tables.stages)
    for stage in range(stage_count):
        blame[stage] = 0.0
        merits[stage] = 0.0
    total = 0.0
    for row in range(node.first_term, node.first_term + node.term_count):
        p_met = conflict_chance(tables, cache, graph, row)
        for stage in range(stage_count):
            belief = cache.beliefs[graph.terms[row, stage] >> 1]
            chance = graph.weights[row] * belief.p_open
            if graph.terms[row, stage] & IN_CONFLICT:
                chance /= p_met
            first_share = belief.shares[BEST_CASE_CURVE, 0]
            slope = belief.times[BEST_CASE_CURVE, 0] / first_share if first_share else 0.0
            journey = tables.journeys_to_mend[node.site, stage] * journey_share
            merits[stage] += chance / (slope + journey + _TINY_PRICE)
            blame[stage] += chance
            total += chance
    for stage in range(stage_count):
        blame[stage] /= total

    # Each pass finds the greatest merit below that of the pass before.
    threshold = np.inf
    for _ in range(beam_width + 1):
        previous = threshold
        threshold = 0.0
        for stage in range(stage_count):
            if merits[stage] < previous:
                threshold = max(threshold, merits[stage])
    scratch.work += (10 * node.term_count + 2 * beam_width) * stage_count
    return threshold


@lean_kernel
def is_in_beam(
    tables: StageTables, cache: BeliefCache, action_id: int, threshold: float, min_blame: float
) -> bool:
    """Whether an action is promising, by the figures that `rank_stages` has left.

    A test of several stages must have more than `min_blame` both inside and outside its section.
    Any other action must touch a stage whose merit is above `threshold`.
    """
    scratch = cache.scratch[0]
    action = tables.actions[action_id]
    tests_several = action.is_test and action.end_part - action.first_part > 1
    blame = 0.0
    for part in range(action.first_part, action.end_part):
        stage = tables.moves[tables.parts[part]].stage
        if not tests_several and scratch.merits[stage] > threshold:
            return True
        blame += scratch.blame[stage]
    return tests_several and min_blame < blame < 1 - min_blame
