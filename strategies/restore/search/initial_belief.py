"""The prior: the belief about the circuit when work begins. `inputs.py` calls `initial_terms`.

- A *world* of a stage is one state of its switches, as an integer with a bit set for each switch
  that is open. A *stage belief* (`cache.py`) is a probability distribution over those worlds. Its
  *entries* are the possible worlds with their weights, and its *links* remember what each action
  makes of it.
- A *hub* (`stages.py`) is a switch that lies in several stages. The stages are independent once the
  states of the hubs are given. So the prior is a mixture with one *term* for each state of the
  hubs, and a term has a stage belief for each stage.
- Here a stage's *odds* are the total weight of its open worlds over that of its closed ones.

With no alarm, a world of a stage has the weight Π q over its open switches × Π p over the others.
After an alarm, an open stage was closed until one switch, the *trigger*, failed. So a world in
which the stage is open has the weight

    Σ over the switches whose closing would close the stage of
        the switch's rate of failure × the weight of the world with that switch closed.

The stage beliefs that are made here are *raw*: they are not normalised or indexed, and have links
only for a stage's first two moves (`tables.py`). `expansion.py` normalises them when it makes the
root, and gives each term the product of their total weights.
"""

from itertools import product

import numpy as np

from ....networks.arrays import Floats, Ints
from .cache import FORGOTTEN, BeliefCache
from .stage_tables import ProblemData
from .stages import Stage
from .tables import MIN_WEIGHT, TooLargeError

_TOTAL_ALARM_ODDS = 1e-3
"""After an alarm only the ratios of the stages' odds count. They are scaled to have this sum."""
_MIN_TOTAL_ODDS = MIN_WEIGHT**0.5
"""With lower odds of an outage, the floor on each weight could distort the belief."""
_RAW_LINKS = 4
"""Two outcomes each of READ_MOVE and KEEP_MOVE."""


def initial_terms(
    data: ProblemData, stages: list[Stage], hubs: list[int], cache: BeliefCache
) -> Ints:
    """Write the first stage beliefs into an empty cache, and return the terms that they make up.

    `terms[row, stage]` is twice the number of a stage belief, as in `SearchGraph.terms`. The lowest
    bit is left for `expansion.py` to set. Raises TooLargeError if the beliefs do not fit, or if an
    outage is too unlikely for floating point.
    """
    stage_weights = [_world_weights(data, stage) for stage in stages]
    total_odds = sum(
        weights[stage.is_open].sum() / weights[~stage.is_open].sum()
        for weights, stage in zip(stage_weights, stages, strict=True)
    )
    if not total_odds > _MIN_TOTAL_ODDS:
        raise TooLargeError
    # The first record is kept for FORGOTTEN, which stands for any stage that is surely closed.
    cache.beliefs["p_closed"][FORGOTTEN] = 1
    cache.beliefs["is_evaluated"][FORGOTTEN] = True
    cache.scratch["beliefs_used"] = FORGOTTEN + 1

    hub_states = list(product((False, True), repeat=len(hubs)))  # True for open
    terms = np.empty((len(hub_states), len(stages)), np.int32)
    counted_hubs: set[int] = set()
    for stage_id, (stage, weights) in enumerate(zip(stages, stage_weights, strict=True)):
        worlds = np.arange(len(weights))
        if data.has_alarm:
            # Just one stage is open, so every possible world gets this factor exactly once.
            weights = weights * np.where(stage.is_open, _TOTAL_ALARM_ODDS / total_odds, 1)
        hub_bits = {hub: 1 << stage.switches.index(hub) for hub in hubs if hub in stage.switches}
        for hub, bit in hub_bits.items():
            if hub in counted_hubs:  # a hub's own chance must be a factor of only one stage
                p, q = _floored_odds(data, [hub])
                weights = weights / np.where(worlds & bit, q, p)
        counted_hubs.update(hub_bits)

        hub_mask = sum(hub_bits.values())
        for row, states in enumerate(hub_states):
            is_open = dict(zip(hubs, states, strict=True))
            open_hubs = sum(bit for hub, bit in hub_bits.items() if is_open[hub])
            kept = np.flatnonzero(((worlds & hub_mask) == open_hubs) & (weights > 0))
            belief_id = _add_raw_belief(cache, stage_id, kept, weights[kept])
            terms[row, stage_id] = 2 * belief_id
    return terms


def _add_raw_belief(cache: BeliefCache, stage_id: int, worlds: Ints, weights: Floats) -> int:
    """Store a raw stage belief, and return its number."""
    scratch = cache.scratch[0]
    belief_id = int(scratch.beliefs_used)
    first_entry = int(scratch.entries_used)
    end_entry = first_entry + len(worlds)
    # Raw beliefs may take half the entries and a quarter of the records. Their normalised copies
    # must fit too, and leave some room for the search.
    if end_entry > len(cache.entries) // 2 or belief_id > len(cache.beliefs) // 4:
        raise TooLargeError
    cache.entries["world"][first_entry:end_entry] = worlds
    cache.entries["weight"][first_entry:end_entry] = weights
    belief = cache.beliefs[belief_id]
    belief.stage = stage_id
    belief.first_entry = first_entry
    belief.end_entry = end_entry
    belief.first_link = scratch.links_used
    scratch.beliefs_used += 1
    scratch.entries_used = end_entry
    scratch.links_used += _RAW_LINKS
    return belief_id


def _floored_odds(data: ProblemData, switches: list[int]) -> tuple[Floats, Floats]:
    """The p and the q of these switches, each raised to MIN_WEIGHT if it is less."""
    return np.maximum(data.p[switches], MIN_WEIGHT), np.maximum(data.q[switches], MIN_WEIGHT)


def _world_weights(data: ProblemData, stage: Stage) -> Floats:
    """The prior weight of each world of a stage, which is 0 only for an impossible one."""
    p, q = _floored_odds(data, stage.switches)
    # Arrays that combine `worlds` with `bits` have a row for each world, and a column for each
    # switch.
    worlds = np.arange(len(stage.is_open))[:, None]
    bits = 1 << np.arange(len(p))
    weights = np.where(worlds & bits, q, p).prod(axis=1)
    is_possible = np.ones(len(worlds), np.bool_)
    if data.alarm_rates is not None:
        # Multiplying by the booleans `is_trigger` keeps only the triggers in the sum.
        before_failure = worlds & ~bits
        is_trigger = stage.is_open[worlds] & ~stage.is_open[before_failure]
        just_opened = (is_trigger * weights[before_failure]) @ data.alarm_rates[stage.switches]
        weights = np.where(stage.is_open, just_opened, weights)
        is_possible = ~stage.is_open | is_trigger.any(axis=1)
    if data.recovers.any():
        # A crew has no work if the switches that come back by themselves keep the stage open.
        recovering = bits @ data.recovers[stage.switches]  # the mask of those switches
        is_possible &= ~stage.is_open[worlds[:, 0] & recovering]
    return np.where(is_possible, np.maximum(weights, MIN_WEIGHT), 0.0)
