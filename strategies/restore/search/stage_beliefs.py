"""Bayes' rule on one stage: what each move makes of a stage belief.

The update of the whole circuit (`beliefs.py`) and the lower bound are both built on this file.

- A *world* of a stage is one state of its switches, as an integer with a bit set for each switch
  that is open. A *stage belief* (`cache.py`) is a probability distribution over those worlds. Its
  *entries* are the possible worlds with their weights. FORGOTTEN stands for any stage that is
  closed and of no more use.
- A *move* (`tables.py`) is what one action does to one stage. Its *twin* is the same test with no
  errors, or the same repair when it fails.
- A stage's *flags* (`tables.py`) are bits that record what has been done to it: which of its own
  set-ups are made, which unsure repairs were tried, and which erring tests have read open. They are
  part of the stage belief.

A test multiplies each world's weight by the likelihood of the reading. A mend maps each world to
the one with its switches closed. The result is normalised and interned by its hash, so that equal
stage beliefs have one number. Each stage belief has a *link* for each outcome of each move, which
remembers the result once it has been computed.

A name that ends in `_id` is the index of a record. The numbers added to `scratch.work` are the
rough running times of the loops, in nanoseconds.
"""

from ....networks.network import CLOSED, OPEN
from .cache import FORGOTTEN, BeliefCache
from .hashing import add_to_index, mixed, rounded, slot_for
from .tables import ALL_BITS, MIN_WEIGHT, NONE, READ_MOVE, StageTables, lean_kernel

MENDED, CURED = 0, 1
"""The two "outcomes" of a mend's move. MENDED keeps all worlds, and CURED keeps only those in which
the mend has just closed the stage. After an alarm a cure ends the work, so both drop those."""

IMPOSSIBLE = -1
"""In place of a stage belief, where no world is left."""


@lean_kernel
def after_move(
    tables: StageTables, cache: BeliefCache, belief_id: int, move_id: int, outcome: int
) -> tuple[int, float]:
    """The stage belief after a move has had an outcome, and the chance of that outcome.

    The outcome of a test is OPEN or CLOSED, and that of a mend is MENDED or CURED.
    """
    if belief_id == FORGOTTEN:
        sure_outcome = CLOSED if tables.moves[move_id].is_test else MENDED
        return (FORGOTTEN, 1.0) if outcome == sure_outcome else (IMPOSSIBLE, 0.0)
    first_link = cache.beliefs[belief_id].first_link
    link = cache.links[first_link + tables.moves[move_id].link_offset + outcome]
    if not link.belief:  # 0 marks a link that has not been computed
        link.belief, link.chance = _updated(tables, cache, belief_id, move_id, outcome)
    return link.belief, link.chance


@lean_kernel
def given_stage(
    tables: StageTables, cache: BeliefCache, belief_id: int, state: int
) -> tuple[int, float]:
    """The stage belief given that the stage's `state` is OPEN or CLOSED, and the chance of that."""
    belief = cache.beliefs[belief_id]
    p_opposite = belief.p_closed if state == OPEN else belief.p_open
    if not p_opposite:
        return belief_id, 1.0
    read_move = tables.stages[belief.stage].first_move + READ_MOVE
    return after_move(tables, cache, belief_id, read_move, state)


@lean_kernel
def _updated(
    tables: StageTables, cache: BeliefCache, belief_id: int, move_id: int, outcome: int
) -> tuple[int, float]:
    """Compute the result of `after_move`, for a link that is not yet known."""
    scratch = cache.scratch[0]
    old = cache.beliefs[belief_id]
    move = tables.moves[move_id]
    stage = tables.stages[old.stage]
    weights = scratch.world_weights
    seen = scratch.worlds_seen
    scratch.work += 150 + 12 * (old.end_entry - old.first_entry)

    # Weigh each world by the likelihood of the outcome, and add up the worlds that a mend merges.
    # `weights` is indexed by world, and is all 0 between calls. `seen[:count]` lists those in use.
    count = 0
    total = 0.0
    for entry in range(old.first_entry, old.end_entry):
        world = cache.entries[entry].world
        likelihood = 1.0
        if move.is_test:
            is_open = (world & move.switches) != 0
            if move.table != NONE:  # a section test, which has a truth table of its own
                is_open = tables.worlds[move.table + world].is_open
            error = move.miss if is_open else move.false_alarm
            likelihood = 1 - error if is_open == (outcome == OPEN) else error
        else:
            was_open = tables.worlds[stage.table + world].is_open
            world &= ~move.switches
            is_cured = was_open and not tables.worlds[stage.table + world].is_open
            # After an alarm no other stage is open, so a cure ends the incident.
            if (outcome == CURED and not is_cured) or (tables.has_alarm and is_cured):
                likelihood = 0.0
        if likelihood:
            if not weights[world]:
                seen[count] = world
                count += 1
            weight = cache.entries[entry].weight * likelihood
            weights[world] += weight
            total += weight
    if not count:
        return IMPOSSIBLE, 0.0

    flags = (old.raised_flags | move.setup_flags) & ~move.clears_flags
    if outcome == OPEN or not move.is_test:
        flags |= move.raises_flags

    # The key is a sum over the worlds, so that their order does not matter.
    key = mixed(mixed(0, old.stage), flags)
    for at in range(count):
        world = seen[at]
        weights[world] = max(weights[world] / total, MIN_WEIGHT)  # so that none underflows to 0
        key += mixed(mixed(1, world), rounded(weights[world]))
    # A slot holds a number plus 1, so an empty slot gives NONE.
    new_id = cache.slots[slot_for(cache.slots, scratch.index_size, cache.keys, key)] - 1
    if new_id == NONE:
        new_id = _add_belief(tables, cache, old.stage, flags, count, key)
    for at in range(count):
        weights[seen[at]] = 0.0
    return new_id, total


@lean_kernel
def _add_belief(
    tables: StageTables, cache: BeliefCache, stage_id: int, flags: int, count: int, key: int
) -> int:
    """Store the first `count` of `scratch.worlds_seen` as a new stage belief. Returns its number.

    If there is no room, the cache is marked as full and the number means nothing.
    """
    scratch = cache.scratch[0]
    stage = tables.stages[stage_id]
    end_entry = scratch.entries_used + count
    end_link = scratch.links_used + 2 * (stage.end_move - stage.first_move)  # two outcomes each
    scratch.is_full |= end_entry > len(cache.entries) or end_link > len(cache.links)
    scratch.is_full |= scratch.beliefs_used == len(cache.beliefs)
    if scratch.is_full:
        return FORGOTTEN

    belief_id = scratch.beliefs_used
    belief = cache.beliefs[belief_id]
    belief.stage = stage_id
    belief.raised_flags = flags
    belief.first_link = scratch.links_used
    belief.first_entry = scratch.entries_used
    belief.end_entry = end_entry
    belief.surely_open = ALL_BITS
    belief.open_with_stage = ALL_BITS
    for at in range(count):
        world = scratch.worlds_seen[at]
        entry = cache.entries[belief.first_entry + at]
        entry.world = world
        entry.weight = scratch.world_weights[world]
        belief.maybe_open |= world
        belief.surely_open &= world
        if tables.worlds[stage.table + world].is_open:
            belief.p_open += entry.weight
            belief.cure_cost += entry.weight * tables.worlds[stage.table + world].cure_cost
            belief.open_with_stage &= world
        else:
            belief.p_closed += entry.weight
    # The cure cost is the expected price of closing the stage, given that it is open. Until
    # `cure_costs.py` evaluates the belief, it is that of a crew that sees the world.
    belief.cure_cost = belief.cure_cost / belief.p_open if belief.p_open else 0.0
    belief.is_evaluated = not belief.p_open

    scratch.index_size = add_to_index(cache.slots, scratch.index_size, cache.keys, key, belief_id)
    scratch.beliefs_used += 1
    scratch.entries_used = end_entry
    scratch.links_used = end_link
    scratch.work += 500 + 8 * count
    return belief_id


@lean_kernel
def setups_price(tables: StageTables, row: int, setups: int) -> float:
    """The total price of the set-ups whose bits are set in `setups`.

    `row` is a stage for that stage's own set-ups, or the number of stages for the shared ones.
    """
    price = 0.0
    bit = 0
    while setups >> bit:
        price += tables.setup_prices[row, bit] * (setups >> bit & 1)
        bit += 1
    return price


@lean_kernel
def move_price(tables: StageTables, cache: BeliefCache, belief_id: int, move_id: int) -> float:
    """What the bound charges for a move, with the stage's own set-ups that are not yet made."""
    move = tables.moves[move_id]
    missing = move.setup_flags & ~cache.beliefs[belief_id].raised_flags
    return move.price + setups_price(tables, move.stage, missing)


@lean_kernel
def can_help(tables: StageTables, cache: BeliefCache, belief_id: int, move_id: int) -> bool:
    """Whether a mend is untried, and closes a switch that may be open and still matters.

    No mend opens a switch, so the worst world that can still occur is `maybe_open`, with every
    doubtful switch open. Its `relevant` bits are the switches on which the stage or a section test
    can still depend. The only flag that a mend raises is the one that says that it was tried.
    """
    belief = cache.beliefs[belief_id]
    move = tables.moves[move_id]
    relevant = tables.worlds[tables.stages[move.stage].table + belief.maybe_open].relevant
    closes_relevant = (move.switches & belief.maybe_open & relevant) != 0
    return closes_relevant and not belief.raised_flags & move.raises_flags


@lean_kernel
def is_uninformative(tables: StageTables, cache: BeliefCache, belief_id: int, move_id: int) -> bool:
    """Whether a test that never errs tells nothing of use about its stage.

    That is so if its reading is certain, or if it reads a switch that does not matter and is
    independent of the stage's other switches.
    """
    if_open = after_move(tables, cache, belief_id, move_id, OPEN)[0]
    if_closed = after_move(tables, cache, belief_id, move_id, CLOSED)[0]
    if if_open == IMPOSSIBLE or if_closed == IMPOSSIBLE:
        return True
    replacement = tables.moves[move_id].replacement
    if replacement == NONE or can_help(tables, cache, belief_id, replacement):
        return False
    # The switch is independent if finding it open and replacing it is like finding it closed.
    return after_move(tables, cache, if_open, replacement, MENDED)[0] == if_closed


@lean_kernel
def is_applicable(
    tables: StageTables, cache: BeliefCache, belief_id: int, move_id: int, known_open: int
) -> bool:
    """Whether a move is allowed, and may tell or change something in its stage.

    A section test always may, and the test of a switch may if that switch is uncertain. A mend with
    `proof_flags` is allowed only if one of those flags is raised, or if its switch is among the
    bits `known_open`, which the caller counts as proven open.
    """
    move = tables.moves[move_id]
    belief = cache.beliefs[belief_id]
    if not move.is_allowed:
        return False
    if move.is_test:
        uncertain = belief.maybe_open & ~belief.surely_open
        return move.table != NONE or (move.switches & uncertain) != 0
    is_proven = (
        not move.proof_flags
        or (move.switches & known_open) != 0
        or (belief.raised_flags & move.proof_flags) != 0
    )
    return is_proven and can_help(tables, cache, belief_id, move_id)


@lean_kernel
def after_relaxed_move(
    tables: StageTables, cache: BeliefCache, belief_id: int, move_id: int, branch: int
) -> tuple[int, float]:
    """Like `after_move`, in the bound's easier problem: no test errs, and a failed repair is seen.

    The `branch` of a test is its reading. That of a mend is 0 if it works and 1 if it fails.
    """
    move = tables.moves[move_id]
    if move.is_test:
        return after_move(tables, cache, belief_id, move.twin, branch)
    branch_chance = 1 - move.success if branch else move.success
    if not branch_chance:
        return IMPOSSIBLE, 0.0
    if branch:
        move_id = move.twin
    after, chance = after_move(tables, cache, belief_id, move_id, MENDED)
    return after, branch_chance * chance
