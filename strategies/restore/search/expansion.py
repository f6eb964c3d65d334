"""The kernel of AO*, the best-first search of an AND/OR graph. `ao_star.py` calls `grow`.

- A *node* (`graph.py`) is a state: a belief, the crew's site, the shared set-ups that are made, and
  the number of erring tests so far. An *edge* is an action at a node, and its *connector* holds the
  action's price, and the chance and the next node of each outcome. A *tip* is a node that has no
  edges yet. `header` holds the graph's counters and settings.
- A *stage belief* (`cache.py`) is a probability distribution over which switches of one stage are
  open. A *move* (`tables.py`) is what one action does to one stage.
- A *belief* about the circuit (`beliefs.py`) is a weighted mixture of *terms*. A term has a stage
  belief for each stage, and a *conflict*: a set of stages of which at least one is open, or after
  an alarm exactly one. Apart from that, its stages are independent.
- A term is a row of `graph.terms`, with its weight in `graph.weights`. `terms[row, stage] >> 1` is
  the number of the stage belief, and the lowest bit, IN_CONFLICT, is set for a stage in the
  conflict. The first rows are the *work area*, where a new belief is built.
- A state's *error scale* (`lower_bound.py`) is a rough measure of how much its bound leaves out.

The search follows the best edges to the likeliest tip, expands it, and revises the values on the
way back. A tip starts at its heuristic value, and an expanded node has

    value = min over its edges of  price + Σ over outcomes of  chance × the next node's value.

A search is in one of three modes:

- *Exact.* A tip starts at its lower bound, so every value is a lower bound.
- *Weighted*, as in weighted A*. A tip starts at bound + heuristic_weight × error scale. Values are
  then estimates, which lead to a good plan much sooner.
- *Frozen.* Each node keeps the edge that it has chosen, so the search only extends its plan.

The last two try only a *beam* of promising actions (`candidates.py`). The numbers added to
`scratch.work` are the rough running times of the loops, in nanoseconds.
"""

from ....networks.arrays import Ints
from ....networks.network import OPEN
from .beliefs import apply_action, normalise
from .cache import BeliefCache
from .candidates import is_in_beam, is_useful, rank_stages
from .graph import IN_CONFLICT, MAX_TERMS, SearchGraph
from .hashing import add_to_index, mixed, slot_for
from .lower_bound import lower_bound
from .stage_beliefs import MENDED, after_move, setups_price
from .tables import KEEP_MOVE, NONE, RELATIVE_TIE, StageTables, lean_kernel


@lean_kernel
def grow(
    tables: StageTables,
    cache: BeliefCache,
    graph: SearchGraph,
    history: Ints,
    root: int,
    work_limit: int,
    min_chance: float,
) -> int:
    """Search until `scratch.work` reaches `work_limit`, memory is full, or `is_expanded_to` holds.

    If `root` is NONE, it is first made from the belief in the work area and the `history`, which
    has a row of an action and its outcome for each step already taken. Returns the root, which is
    NONE if it did not fit.

    `path[: depth + 1]` holds the nodes from the root to the present one. The loop goes down that
    path until it has expanded a tip, and then back up, revising each node as it passes.
    """
    scratch = cache.scratch[0]
    header = graph.header[0]
    scratch.deadline = work_limit + header.overtime
    if root == NONE:
        root = _make_root(tables, cache, graph, history)
    path = header.path
    depth = -1  # between two descents
    is_descending = False
    while not (header.is_full or scratch.is_full):
        if depth < 0:
            if scratch.work >= work_limit or is_expanded_to(graph, root, min_chance):
                break
            path[0] = root
            depth = 0
            is_descending = True
        node = graph.nodes[path[depth]]
        if node.best_edge == NONE:
            _expand(tables, cache, graph, path[depth], work_limit)
            is_descending = False
        child = NONE
        if node.best_edge != NONE:  # an expansion may have paused, or found no action
            child = _revise(tables, cache, graph, path[depth])
        is_descending &= child != NONE and depth + 1 < len(path)
        if is_descending:
            depth += 1
            path[depth] = child
        else:
            depth -= 1
    return root


@lean_kernel
def is_expanded_to(graph: SearchGraph, root: int, min_chance: float) -> bool:
    """Whether the best plan has no path left to expand that is likelier than `min_chance`.

    Where paths join again and again, very many unlikely ones may add up. So their total chance must
    be small too.
    """
    node = graph.nodes[root]
    if not node.likeliest_tip:
        return True
    max_total = graph.header[0].tip_chance_factor * min_chance
    return node.likeliest_tip <= min_chance and node.tip_chance <= max_total


@lean_kernel
def _make_root(tables: StageTables, cache: BeliefCache, graph: SearchGraph, history: Ints) -> int:
    """The node that the `history` leads to from the first belief, or NONE if it does not fit.

    The first belief stands in the work area. Its stage beliefs are *raw*, which is to say not yet
    normalised (`initial_belief.py`). KEEP_MOVE changes no switch, and so only normalises them.
    """
    header = graph.header[0]
    rows = header.start_term_count
    # Normalise the raw stage beliefs. The circuit is open, so all the stages are in the conflict.
    for row in range(rows):
        for stage in range(len(tables.stages)):
            raw_belief = graph.terms[row, stage] >> 1
            keep_move = tables.stages[stage].first_move + KEEP_MOVE
            belief_id, chance = after_move(tables, cache, raw_belief, keep_move, MENDED)
            graph.terms[row, stage] = 2 * belief_id + IN_CONFLICT
            graph.weights[row] *= chance

    site = header.start_site
    setups_made = 0
    node_id = NONE
    for step in range(len(history) + 1):
        node_id = _find_node(tables, cache, graph, rows, site, setups_made, 0, True)[0]
        if node_id == NONE or step == len(history):
            break
        if graph.nodes[node_id].term_count > MAX_TERMS:
            node_id = NONE
            break
        action_id = history[step, 0]
        action = tables.actions[action_id]
        if action.site != NONE:
            site = action.site
        setups_made |= action.shared_setups
        rows = apply_action(tables, cache, graph, node_id, action_id, history[step, 1])
    header.is_full |= node_id == NONE
    return node_id


@lean_kernel
def _find_node(
    tables: StageTables,
    cache: BeliefCache,
    graph: SearchGraph,
    rows: int,
    site: int,
    setups_made: int,
    erring_tests: int,
    may_add: bool,
) -> tuple[int, float, float, float]:
    """Look up the state whose belief is the first `rows` of the work area, or else value it anew.

    `site`, `setups_made` and `erring_tests` are the rest of the state. A new state gets a node only
    if `may_add`. Returns the node or NONE, the chance of the outcome that led here, the state's
    value, and its error scale. All three figures are 0 if the outcome is impossible.

    A state with too many terms or erring tests is a *dead end*, which is never expanded. The two
    penalties steer a search for a plan away from dead ends and new nodes. In an exact search both
    are 0, so that the value remains a lower bound.
    """
    header = graph.header[0]
    term_count, chance, key = normalise(tables, cache, graph, rows)
    if not term_count:
        return NONE, 0.0, 0.0, 0.0
    key = mixed(mixed(mixed(key, setups_made), site), erring_tests)
    # A slot holds a number plus 1, so an empty slot gives NONE.
    node_id = graph.slots[slot_for(graph.slots, header.index_size, graph.keys, key)] - 1
    cache.scratch[0].work += 100
    if node_id != NONE:
        return node_id, chance, graph.nodes[node_id].value, graph.nodes[node_id].error_scale

    bound, error_scale = lower_bound(tables, cache, graph, term_count, site, setups_made)
    value = bound + error_scale * header.heuristic_weight
    is_dead_end = term_count > MAX_TERMS or erring_tests >= header.max_erring_tests
    if is_dead_end:
        value *= 1 + header.dead_end_penalty * header.heuristic_weight
    value *= 1 + header.new_node_penalty

    header.is_full |= header.nodes_used == len(graph.nodes)
    header.is_full |= header.terms_used + term_count > len(graph.weights)
    if may_add and not header.is_full:
        node_id = header.nodes_used
        node = graph.nodes[node_id]
        node.value = value
        node.error_scale = error_scale
        node.likeliest_tip = 0.0 if is_dead_end else 1.0
        node.tip_chance = 1.0
        node.site = site
        node.setups_made = setups_made
        node.erring_tests = erring_tests
        node.first_term = header.terms_used
        node.term_count = term_count
        node.best_edge = NONE
        for row in range(term_count):
            graph.weights[header.terms_used + row] = graph.weights[row]
            for stage in range(len(tables.stages)):
                graph.terms[header.terms_used + row, stage] = graph.terms[row, stage]
        header.index_size = add_to_index(graph.slots, header.index_size, graph.keys, key, node_id)
        header.nodes_used += 1
        header.terms_used += term_count
        cache.scratch[0].work += 200
    return node_id, chance, value, error_scale


@lean_kernel
def _look_ahead(
    tables: StageTables,
    cache: BeliefCache,
    graph: SearchGraph,
    node_id: int,
    action_id: int,
    may_add: bool,
) -> float:
    """The value of an action at a node: its price, plus the mean value of the states after it.

    It fills in the first unused connector, which the caller may then keep. New states get nodes
    only if `may_add`.
    """
    action = tables.actions[action_id]
    node = graph.nodes[node_id]
    connector = graph.connectors[graph.header[0].connectors_used]
    site = node.site if action.site == NONE else action.site
    setups_made = int(node.setups_made) | int(action.shared_setups)
    can_err = action.miss + action.false_alarm > 0
    erring_tests = node.erring_tests + can_err  # True counts as 1

    # A set-up that only one stage needs is a flag in that stage's belief. Only an action with one
    # move can need such a set-up, and all terms agree on the flags, so the first of each is enough.
    move = tables.moves[tables.parts[action.first_part]]
    raised_flags = cache.beliefs[graph.terms[node.first_term, move.stage] >> 1].raised_flags
    shared_setups = action.shared_setups & ~node.setups_made
    connector.price = action.cost + tables.journeys[node.site, site]
    connector.price += setups_price(tables, len(tables.stages), shared_setups)
    connector.price += setups_price(tables, move.stage, move.setup_flags & ~raised_flags)

    value = connector.price
    connector.error_scale = 0.0
    for outcome in range(2):
        rows = 0  # a mend that closes the circuit leaves nothing to do
        if action.is_test or outcome == OPEN:
            rows = apply_action(tables, cache, graph, node_id, action_id, outcome)
        child, chance, child_value, error_scale = _find_node(
            tables, cache, graph, rows, site, setups_made, erring_tests, may_add
        )
        connector.nodes[outcome] = child
        connector.chances[outcome] = chance
        connector.error_scale += chance * error_scale
        value += chance * child_value
    return value


@lean_kernel
def _expand(
    tables: StageTables, cache: BeliefCache, graph: SearchGraph, node_id: int, work_limit: int
) -> None:
    """Give a tip an edge for each action worth trying, valued by looking one step ahead.

    If the work passes `work_limit` first, the node stays a tip, and the next call for it resumes.
    """
    header = graph.header[0]
    scratch = cache.scratch[0]
    node = graph.nodes[node_id]
    header.is_full |= header.edges_used + len(tables.actions) > len(graph.edges)
    header.is_full |= header.connectors_used + 1 >= len(graph.connectors)
    first_action = 0
    end_edge = header.edges_used
    if header.paused_node == node_id:
        first_action = header.paused_action
        end_edge = header.paused_edge
    header.paused_node = NONE

    threshold = 0.0  # no beam
    if header.heuristic_weight or header.is_frozen:
        beam_width = header.stages_tried_when_frozen if header.is_frozen else header.stages_tried
        threshold = rank_stages(tables, cache, graph, node_id, beam_width)
    min_blame = header.min_blame_share
    scratch.work += 30 * len(tables.actions)

    connector = graph.connectors[header.connectors_used]  # where `_look_ahead` leaves its figures
    end_action = 0 if header.is_full else len(tables.actions)
    for action_id in range(first_action, end_action):
        if scratch.work > work_limit and action_id > first_action:
            header.paused_node = node_id
            header.paused_action = action_id
            header.paused_edge = end_edge
            return
        if threshold and not is_in_beam(tables, cache, action_id, threshold, min_blame):
            continue
        if not is_useful(tables, cache, graph, node_id, action_id):
            continue
        value = _look_ahead(tables, cache, graph, node_id, action_id, False)
        action = tables.actions[action_id]
        if action.is_test and not (connector.chances[0] and connector.chances[1]):
            continue  # its reading is certain
        # A free test that never errs can do no harm, as the plan may ignore its reading. So it
        # becomes the node's only edge. The sum is 0 only if all three of its parts are.
        is_free = action.is_test and connector.price + action.miss + action.false_alarm == 0
        if is_free:
            end_edge = header.edges_used
        edge = graph.edges[end_edge]
        edge.value = value
        edge.error_scale = connector.error_scale
        edge.action = action_id
        edge.connector = NONE
        end_edge += 1
        if is_free:
            break

    if end_edge == header.edges_used:
        node.likeliest_tip = 0.0  # it has no edges, so no descent should come here again
    elif not scratch.is_full:
        node.first_edge = header.edges_used
        node.end_edge = end_edge
        node.best_edge = node.first_edge  # until `_revise` compares them
        header.edges_used = end_edge
        header.expansions += 1


@lean_kernel
def _revise(tables: StageTables, cache: BeliefCache, graph: SearchGraph, node_id: int) -> int:
    """Choose an expanded node's best edge, and update its figures from the nodes after that edge.

    Edges are revised lazily. In an exact search values only rise, so an edge's old value is still a
    lower bound. It is enough to refresh the edge that seems best, until a fresh one stays the best.

    Returns the child on the likeliest path to a tip, or NONE if there is nothing to expand below.
    """
    header = graph.header[0]
    node = graph.nodes[node_id]
    edges = graph.edges
    best = node.best_edge
    is_choice_fixed = header.is_frozen and edges[best].connector != NONE
    while True:
        edge = edges[best]
        if edge.connector != NONE:
            connector = graph.connectors[edge.connector]
            edge.value = connector.price
            edge.error_scale = 0.0
            for outcome in range(2):
                if connector.chances[outcome]:
                    child = graph.nodes[connector.nodes[outcome]]
                    edge.value += connector.chances[outcome] * child.value
                    edge.error_scale += connector.chances[outcome] * child.error_scale
        rival = best  # the edge of least value, if that beats this one by more than a tie
        if not is_choice_fixed:
            least = edge.value * (1 - RELATIVE_TIE)
            for other in range(node.first_edge, node.end_edge):
                if edges[other].value < least:
                    rival = other
                    least = edges[other].value
        cache.scratch[0].work += 60 + 2 * (node.end_edge - node.first_edge)
        if rival != best:
            best = rival
        elif edge.connector != NONE:
            break
        else:
            # The edge is the best for the first time, so the states after it now get nodes.
            header.is_full |= header.connectors_used + 1 >= len(graph.connectors)
            _look_ahead(tables, cache, graph, node_id, edge.action, True)
            if header.is_full or cache.scratch[0].is_full:
                # There was no room. Unless an earlier choice stands, the node is a tip again.
                if edges[node.best_edge].connector == NONE:
                    node.best_edge = NONE
                return NONE
            edge.connector = header.connectors_used
            header.connectors_used += 1

    node.best_edge = best
    node.error_scale = edges[best].error_scale
    if header.heuristic_weight:
        node.value = edges[best].value
    else:  # both are lower bounds, so the greater holds
        node.value = max(node.value, edges[best].value)

    # The chance of the likeliest path to a tip, and the chance of coming to any tip.
    connector = graph.connectors[edges[best].connector]
    node.likeliest_tip = 0.0
    node.tip_chance = 0.0
    next_on_path = NONE
    for outcome in range(2):
        chance = connector.chances[outcome]
        if chance:
            child = graph.nodes[connector.nodes[outcome]]
            node.tip_chance += chance * child.tip_chance
            if chance * child.likeliest_tip > node.likeliest_tip:
                node.likeliest_tip = chance * child.likeliest_tip
                next_on_path = connector.nodes[outcome]
    return next_on_path
