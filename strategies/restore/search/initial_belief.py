"""The prior: the belief about the circuit when work begins, with one term for each state of hubs.

With no alarm, a world of a stage has the weight Π q over its open switches × Π p over the others.
After an alarm, a world in which the stage is open has the weight that `Alarm` defines.

The stage beliefs that are made here are *raw*: they are not normalised or indexed, and allow only a
stage's first two moves. `expansion.py` turns them into ordinary ones when it makes the root.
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

    The terms are in the form of `SearchGraph.terms`, with no conflict yet.
    """
    stage_weights = [_world_weights(data, stage) for stage in stages]
    total_odds = sum(
        weights[stage.is_open].sum() / weights[~stage.is_open].sum()
        for weights, stage in zip(stage_weights, stages, strict=True)
    )
    if not total_odds > _MIN_TOTAL_ODDS:
        raise TooLargeError
    cache.beliefs["p_closed"][FORGOTTEN] = 1
    cache.beliefs["is_evaluated"][FORGOTTEN] = True
    cache.scratch["beliefs_used"] = FORGOTTEN + 1

    hub_states = list(product((False, True), repeat=len(hubs)))  # True for open
    terms = np.empty((len(hub_states), len(stages)), np.int32)
    counted_hubs: set[int] = set()
    for stage_id, (stage, weights) in enumerate(zip(stages, stage_weights, strict=True)):
        worlds = np.arange(len(weights))
        if data.has_alarm:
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
            terms[row, stage_id] = 2 * _add_raw_belief(cache, stage_id, kept, weights[kept])
    return terms


def _add_raw_belief(cache: BeliefCache, stage_id: int, worlds: Ints, weights: Floats) -> int:
    """Store a raw stage belief, and return its number."""
    scratch = cache.scratch[0]
    belief_id = int(scratch.beliefs_used)
    first_entry = int(scratch.entries_used)
    end_entry = first_entry + len(worlds)
    # The normalised copies must fit too, and leave some room for the search.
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
    return np.maximum(data.p[switches], MIN_WEIGHT), np.maximum(data.q[switches], MIN_WEIGHT)


def _world_weights(data: ProblemData, stage: Stage) -> Floats:
    """The prior weight of each world of a stage, which is 0 only for an impossible one."""
    p, q = _floored_odds(data, stage.switches)
    worlds = np.arange(len(stage.is_open))[:, None]
    bits = 1 << np.arange(len(p))
    weights = np.where(worlds & bits, q, p).prod(axis=1)
    is_possible = np.ones(len(worlds), np.bool_)
    if data.alarm_rates is not None:
        # An open stage was closed until one switch failed. Sum over the switches that it could be.
        before_failure = worlds & ~bits
        is_trigger = stage.is_open[worlds] & ~stage.is_open[before_failure]
        just_opened = (is_trigger * weights[before_failure]) @ data.alarm_rates[stage.switches]
        weights = np.where(stage.is_open, just_opened, weights)
        is_possible = ~stage.is_open | is_trigger.any(axis=1)
    if data.recovers.any():
        # A crew has no work if the switches that come back by themselves keep the stage open.
        recovering = bits @ data.recovers[stage.switches]
        is_possible &= ~stage.is_open[worlds[:, 0] & recovering]
    return np.maximum(weights, MIN_WEIGHT) * is_possible
