"""Finds the switches that matter only as evidence of whether a repair has worked.

An unsure repair works on all its switches or on none. So a switch that was open before the repair
shows afterwards whether it worked, even if the circuit no longer depends on that switch. Such a
switch is a *witness*. It is *live* while it may be open, and the repair is untried and may help.
`candidates.py` must then keep its test, and `beliefs.py` must not forget its stage.

- A *stage belief* (`cache.py`) is a probability distribution over which switches of one stage are
  open. Its `maybe_open` has a bit for each of those switches that may be open. FORGOTTEN stands for
  a stage that is closed and of no more use.
- The belief about the circuit is a mixture of *terms* (`beliefs.py`), which are rows of
  `graph.terms`. `terms[row, stage] >> 1` is the number of that term's belief about that stage.
- A *move* (`tables.py`) is what one action does to one stage. The numbers of an action's moves are
  `tables.parts[action.first_part : action.end_part]`.
"""

from .cache import FORGOTTEN, BeliefCache
from .graph import SearchGraph
from .stage_beliefs import can_help
from .tables import StageTables, lean_kernel


@lean_kernel
def live_witnesses(
    tables: StageTables,
    cache: BeliefCache,
    graph: SearchGraph,
    first_term: int,
    term_count: int,
    stage_id: int,
) -> int:
    """The bits of a stage's live witnesses.

    The belief is `term_count` rows of the graph's terms, from `first_term` on. `stage.witnesses`
    has the bits of the switches that some test reads and some unsure repair mends.
    """
    stage = tables.stages[stage_id]
    maybe_open = 0
    for row in range(first_term, first_term + term_count):
        maybe_open |= cache.beliefs[graph.terms[row, stage_id] >> 1].maybe_open
    candidates = maybe_open & stage.witnesses
    if not candidates:
        return 0
    live = 0
    for move_id in range(stage.first_move, stage.end_move):
        move = tables.moves[move_id]
        is_relevant = move.is_allowed and move.success < 1 and (move.switches & candidates) != 0
        if is_relevant and _may_help(tables, cache, graph, first_term, term_count, move.action):
            live |= move.switches & candidates
    return live


@lean_kernel
def _may_help(
    tables: StageTables,
    cache: BeliefCache,
    graph: SearchGraph,
    first_term: int,
    term_count: int,
    repair_id: int,
) -> bool:
    """Whether a repair is untried, and in some term may change a stage or a section's reading."""
    repair = tables.actions[repair_id]
    for part in range(repair.first_part, repair.end_part):
        move_id = tables.parts[part]
        stage_id = tables.moves[move_id].stage
        for row in range(first_term, first_term + term_count):
            belief_id = graph.terms[row, stage_id] >> 1
            matters = cache.beliefs[belief_id].p_open > 0 or tables.stages[stage_id].is_read_in_part
            if belief_id != FORGOTTEN and matters and can_help(tables, cache, belief_id, move_id):
                return True
    return False
