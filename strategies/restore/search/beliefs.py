"""Exact Bayesian updates of the belief about the whole circuit, which is a mixture of terms.

`expansion.py` calls `apply_action` and then `normalise` to find the state after an outcome.

- A *stage belief* (`cache.py`) is a probability distribution over which switches of one stage are
  open. IMPOSSIBLE stands in its place after an outcome that cannot occur.
- A *move* (`tables.py`) is what one action does to one stage. The numbers of an action's moves are
  `tables.parts[action.first_part : action.end_part]`. A test's move has the outcome OPEN or CLOSED.
  A mend's move has MENDED, which keeps the worlds that the mend leaves, or CURED, which keeps only
  those in which it has just closed the stage.
- A *term* has a stage belief for each stage. Its stages are independent, but for its *conflict*: a
  set of stages of which at least one is open now, or after an alarm exactly one.
- A term is a row of `graph.terms`, with its weight in `graph.weights`. `terms[row, stage] >> 1` is
  the number of the stage belief, and the lowest bit, IN_CONFLICT, is set for a stage in the
  conflict. The first rows are the *work area*, where a new belief is built.

With C for the event that the conflict is met, a term gives a world w the chance

    P(w | term) = [w is in C] × Π over stages of belief(w's part in that stage) / P(C).

An outcome that no single term can describe splits a term into several disjoint ones.

The terms of a search node have weights that are their chances. In the work area a weight is kept
divided by P(C), so that an update need only multiply it by the chances that single stages give.
`normalise` multiplies it by the new P(C), and drops the rows whose weight is 0.

The numbers added to `scratch.work` are the rough running times of the loops, in nanoseconds.
"""

import numpy as np

from ....networks.network import CLOSED, OPEN
from .cache import FORGOTTEN, BeliefCache
from .graph import IN_CONFLICT, SearchGraph
from .hashing import HASH_MULTIPLIER, mixed, rounded
from .stage_beliefs import CURED, IMPOSSIBLE, MENDED, after_move, given_stage
from .tables import MIN_WEIGHT, READ_MOVE, StageTables, lean_kernel
from .witnesses import live_witnesses

_STILL_NEEDED, _CLOSED_BUT_VARIES, _CLOSED_AND_SAME = range(3)
"""What a stage is like across the terms of a belief."""


@lean_kernel
def conflict_chance(tables: StageTables, cache: BeliefCache, graph: SearchGraph, row: int) -> float:
    """P(C) for the term in `row`: the chance that independent stages would meet its conflict.

    It is the sum, over the conflict's stages, of the chance that this one is the first to be open,
    or after an alarm the only one.
    """
    p_met = 0.0
    p_all_closed = 1.0
    for stage in range(len(tables.stages)):
        if graph.terms[row, stage] & IN_CONFLICT:
            belief = cache.beliefs[graph.terms[row, stage] >> 1]
            if tables.has_alarm:  # a second open stage would break the conflict
                p_met *= belief.p_closed
            p_met += p_all_closed * belief.p_open
            p_all_closed *= belief.p_closed
    return p_met


@lean_kernel
def apply_action(
    tables: StageTables,
    cache: BeliefCache,
    graph: SearchGraph,
    node_id: int,
    action_id: int,
    outcome: int,
) -> int:
    """Put a node's belief after an action and its outcome in the work area. Returns the row count.

    For a mend the outcome is always that the circuit is still open. Each term is split by what the
    crew cannot see: whether a mend has worked, or what a test of several stages should have read.
    """
    action = tables.actions[action_id]
    node = graph.nodes[node_id]
    # The move of a test that reads only one stage allows for the test's errors by itself.
    is_local_test = action.is_test and action.end_part - action.first_part == 1
    count = 0
    for term in range(node.first_term, node.first_term + node.term_count):
        weight = graph.weights[term] / conflict_chance(tables, cache, graph, term)
        # A test's truth is OPEN or CLOSED. A mend's is 0 if it works and 1 if it fails.
        for truth in range(1 if is_local_test else 2):
            if is_local_test:
                likelihood = 1.0
            elif action.is_test:
                error = action.miss if truth == OPEN else action.false_alarm
                likelihood = 1 - error if truth == outcome else error
            else:
                likelihood = 1 - action.success if truth else action.success
            if not likelihood:
                continue
            _copy_term(graph, term, count, weight * likelihood)
            if not action.is_test:
                count = _apply_mend(tables, cache, graph, count, action_id, truth)
            elif truth == OPEN and not is_local_test:
                count = _apply_open_section(tables, cache, graph, count, action_id)
            else:
                reading = outcome if is_local_test else CLOSED
                for part in range(action.first_part, action.end_part):
                    _apply_move(tables, cache, graph, count, tables.parts[part], reading)
                count += 1
    return count


@lean_kernel
def _copy_term(graph: SearchGraph, source: int, target: int, weight: float) -> None:
    for stage in range(graph.terms.shape[1]):
        graph.terms[target, stage] = graph.terms[source, stage]
    graph.weights[target] = weight


@lean_kernel
def _set_stage(graph: SearchGraph, row: int, stage: int, belief_id: int, chance: float) -> None:
    """Give a term a new belief about one stage, and multiply its weight by `chance`."""
    if belief_id == IMPOSSIBLE:
        graph.weights[row] = 0.0
    else:
        graph.terms[row, stage] = 2 * belief_id + (graph.terms[row, stage] & IN_CONFLICT)
        graph.weights[row] *= chance


@lean_kernel
def _apply_move(
    tables: StageTables,
    cache: BeliefCache,
    graph: SearchGraph,
    row: int,
    move_id: int,
    outcome: int,
) -> None:
    """Update the term in `row` by one move and its outcome."""
    stage = tables.moves[move_id].stage
    belief_id, chance = after_move(tables, cache, graph.terms[row, stage] >> 1, move_id, outcome)
    _set_stage(graph, row, stage, belief_id, chance)


@lean_kernel
def _condition(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, row: int, stage: int, state: int
) -> None:
    """Restrict the term in `row` to the worlds in which a stage's `state` is OPEN or CLOSED."""
    belief_id, chance = given_stage(tables, cache, graph.terms[row, stage] >> 1, state)
    _set_stage(graph, row, stage, belief_id, chance)


@lean_kernel
def _apply_mend(
    tables: StageTables,
    cache: BeliefCache,
    graph: SearchGraph,
    first: int,
    action_id: int,
    fails: int,
) -> int:
    """Update the term in row `first` by a mend that leaves the circuit open.

    If `fails` is 1, each move is replaced by its `twin`, which closes nothing. The term keeps the
    worlds in which its conflict is still met. But a move may close the last open stage of the
    conflict, while a stage outside it is open. Those worlds get a new term, whose conflict is all
    the other stages. Returns the row after the last one that was written.
    """
    action = tables.actions[action_id]
    terms = graph.terms
    end = first + 1
    for part in range(action.first_part, action.end_part):
        move_id = tables.parts[part]
        if fails:
            move_id = tables.moves[move_id].twin
        must_split = False
        if terms[first, tables.moves[move_id].stage] & IN_CONFLICT:
            for stage in range(len(tables.stages)):
                is_outside = not terms[first, stage] & IN_CONFLICT
                if is_outside and cache.beliefs[terms[first, stage] >> 1].p_open:
                    must_split = True
        if must_split:
            # In the new term this move has cured its stage, and the whole conflict is closed.
            _copy_term(graph, first, end, graph.weights[first])
            _apply_move(tables, cache, graph, end, move_id, CURED)
            if graph.weights[end]:
                for stage in range(len(tables.stages)):
                    if terms[end, stage] & IN_CONFLICT:
                        _condition(tables, cache, graph, end, stage, CLOSED)
                    terms[end, stage] ^= IN_CONFLICT
        for row in range(first, end):
            _apply_move(tables, cache, graph, row, move_id, MENDED)
        if must_split:
            end += 1
    return end


@lean_kernel
def _apply_open_section(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, row: int, action_id: int
) -> int:
    """Update the term in `row` by the fact that a section of several stages is open.

    The section is open if any of its parts is, so the term splits by which is the first open part.
    Returns the row after the last one that was written.
    """
    action = tables.actions[action_id]
    terms = graph.terms
    is_read_whole = cache.scratch[0].stage_marks
    for stage in range(len(tables.stages)):
        is_read_whole[stage] = 0

    # Each part that is less than a whole stage gets a term in which it is the first to be open.
    for part in range(action.first_part, action.end_part):
        move_id = tables.parts[part]
        # A move's `link_offset` is twice its place in its stage. READ_MOVE reads the whole stage.
        if tables.moves[move_id].link_offset == 2 * READ_MOVE:
            is_read_whole[tables.moves[move_id].stage] = 1
        else:
            _copy_term(graph, row, row + 1, graph.weights[row])
            _apply_move(tables, cache, graph, row, move_id, OPEN)
            _apply_move(tables, cache, graph, row + 1, move_id, CLOSED)
            row += 1

    # Otherwise a whole stage of the section is open. That is no news if the conflict lies inside.
    is_conflict_inside = True
    for stage in range(len(tables.stages)):
        if terms[row, stage] & IN_CONFLICT and not is_read_whole[stage]:
            is_conflict_inside = False
    if is_conflict_inside:
        return row + 1

    # In `row`, the conflict narrows to its stages in the section. In the next, those are closed.
    _copy_term(graph, row, row + 1, graph.weights[row])
    for stage in range(len(tables.stages)):
        if terms[row, stage] & IN_CONFLICT and is_read_whole[stage]:
            _condition(tables, cache, graph, row + 1, stage, CLOSED)
        elif terms[row, stage] & IN_CONFLICT:
            terms[row, stage] ^= IN_CONFLICT
            if tables.has_alarm:
                _condition(tables, cache, graph, row, stage, CLOSED)
    row += 1

    # Then another stage of the section is the first to be open. The row that is left over at the
    # end has the whole section closed, and is dropped.
    for stage in range(len(tables.stages)):
        may_be_first = is_read_whole[stage] and cache.beliefs[terms[row, stage] >> 1].p_open > 0
        if may_be_first and graph.weights[row]:
            _copy_term(graph, row, row + 1, graph.weights[row])
            _condition(tables, cache, graph, row, stage, OPEN)
            _condition(tables, cache, graph, row + 1, stage, CLOSED)
            row += 1
    return row


@lean_kernel
def normalise(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, rows: int
) -> tuple[int, float, int]:
    """Put the first `rows` of the work area in canonical form, so that equal beliefs hash alike.

    Returns the number of terms that are left, their total weight before it was scaled to 1, which
    is the chance of the outcome that led here, and the belief's hash.
    """
    weights = graph.weights
    cache.scratch[0].work += 60 + 14 * rows * len(tables.stages)
    count = 0
    total = 0.0
    for row in range(rows):
        p_met = conflict_chance(tables, cache, graph, row) if weights[row] else 0.0
        if p_met:
            # The floor keeps a possible term from underflowing to 0.
            weight = max(weights[row] * p_met, MIN_WEIGHT * MIN_WEIGHT)
            _copy_term(graph, row, count, weight)
            _simplify_conflict(tables, cache, graph, count)
            weights[count] = weight  # simplifying leaves the term's chance as it was
            count += 1
            total += weight
    _forget_closed_stages(tables, cache, graph, count)
    count = _merge_equal_terms(graph, count)

    # The key is a sum over the terms, so that their order does not matter.
    key = 0
    for row in range(count):
        weights[row] = max(weights[row] / total, MIN_WEIGHT)
        key += mixed(mixed(0, graph.term_keys[row]), rounded(weights[row]))
    return count, total, key


@lean_kernel
def _merge_equal_terms(graph: SearchGraph, rows: int) -> int:
    """Add up equal rows of the work area, and fill in `term_keys`. Returns how many are left."""
    count = 0
    for row in range(rows):
        key = np.int64(0)
        for stage in range(graph.terms.shape[1]):
            # A quick hash: fold the high bits down, multiply, and add the next element.
            key = (key ^ key >> 31) * HASH_MULTIPLIER + graph.terms[row, stage]
        match = 0
        while match < count and graph.term_keys[match] != key:
            match += 1
        if match < count:
            graph.weights[match] += graph.weights[row]
        else:
            _copy_term(graph, row, count, graph.weights[row])
            graph.term_keys[count] = key
            count += 1
    return count


@lean_kernel
def _simplify_conflict(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, row: int
) -> None:
    """Write a term's conflict in canonical form, without changing the distribution.

    A stage that is surely closed leaves the conflict. If only one stage remains, or one is surely
    open, that stage's own belief can say that it is open. Any conflict that includes the stage then
    adds nothing, so the canonical one is taken: all the stages that may be open.
    """
    terms = graph.terms
    members = 0
    open_stage = 0
    is_surely_met = False
    for stage in range(len(tables.stages)):
        belief = cache.beliefs[terms[row, stage] >> 1]
        if not belief.p_open:
            terms[row, stage] &= ~IN_CONFLICT
        elif terms[row, stage] & IN_CONFLICT and not is_surely_met:
            members += 1
            open_stage = stage
            is_surely_met = not belief.p_closed
    if members == 1 or is_surely_met:
        for stage in range(len(tables.stages)):
            if stage == open_stage or tables.has_alarm:
                state = OPEN if stage == open_stage else CLOSED
                _condition(tables, cache, graph, row, stage, state)
            may_be_open = cache.beliefs[terms[row, stage] >> 1].p_open > 0
            # As a number, True is the bit IN_CONFLICT.
            terms[row, stage] = (terms[row, stage] & ~IN_CONFLICT) | may_be_open


@lean_kernel
def _forget_closed_stages(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, count: int
) -> None:
    """Forget each stage that is closed in all `count` terms, and can tell nothing of the others.

    Its stage belief becomes FORGOTTEN, so that states which differ only there are merged. That
    loses nothing, as no action on the stage can then change the others or tell of them.

    A stage can tell of the others in three ways. A section test may read a part of it beside other
    stages. It may have a live *witness* (`witnesses.py`): a switch that can show whether a repair
    has worked. Or it may vary between the terms while a stage that is still needed does too.
    """
    terms = graph.terms
    kinds = cache.scratch[0].stage_marks
    is_rest_same = True
    for stage in range(len(tables.stages)):
        is_done = not tables.stages[stage].is_read_with_others
        is_same = True
        for row in range(count):
            is_done &= not cache.beliefs[terms[row, stage] >> 1].p_open
            is_same &= terms[row, stage] == terms[0, stage]
        if is_done and tables.stages[stage].witnesses:
            is_done = not live_witnesses(tables, cache, graph, 0, count, stage)
        if is_done:
            kinds[stage] = _CLOSED_AND_SAME if is_same else _CLOSED_BUT_VARIES
        else:
            kinds[stage] = _STILL_NEEDED
            is_rest_same &= is_same
    for stage in range(len(tables.stages)):
        kind = kinds[stage]
        if kind == _CLOSED_AND_SAME or (kind == _CLOSED_BUT_VARIES and is_rest_same):
            for row in range(count):
                terms[row, stage] = 2 * FORGOTTEN
