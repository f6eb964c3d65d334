"""Rollout: try tests out, finish each with the depth-first plan, and keep the cheapest.

`bead_choice.py` makes one such choice. A test other than Berlekamp's is called a *detour*, and the
tuning lists several settings for which detours to try. This file picks among those policies: by
exact costs where their diagrams fit in the budget, and otherwise on common random numbers.
"""

from collections.abc import Iterator, Sequence
from itertools import count
from math import inf

import numpy as np

from ...networks.arrays import Worlds
from ...networks.series_parallel import Live, SeriesParallel
from ..core.diagram import Diagram, unfold
from ..core.policy import Policy, Solution
from ..core.sampling import cheapest_on_sample, sample
from ..effort.budget import Budget, Meter
from ..effort.work import MICROSECONDS_PER_EFFORT, Weighed, step_work, work_of
from .bead_choice import LINK_WORK, BeadChoice
from .berlekamp import berlekamp
from .blend import blend
from .optimal import optimal
from .remainders import Remainders
from .tuning import DEFAULT_TUNING, Detours, SeriesParallelTuning

REACH_WORK = 10
"""The microseconds that each unit of a detour's reach adds to one choice."""

DRAWS_PER_MICROSECOND = 100
"""How fast the outcomes of random worlds are drawn."""

PILOT_WORLDS = 2
"""The size of the sample that shows how many tests a world takes."""


def rollout(
    network: SeriesParallel,
    meter: Meter,
    rivals: Sequence[Diagram] = (),
    tuning: SeriesParallelTuning = DEFAULT_TUNING,
) -> Iterator[Solution]:
    """Improve on Berlekamp's rule, and on `rivals`, which are plans that the caller already has.

    Where diagrams fit, the last plan is never worse than any of those. Elsewhere it takes detours
    only if paired samples show that they pay.
    """
    if network.depth <= 2 or len(network.names) <= tuning.exact_switches:
        yield from optimal(network, Budget().start(inf), tuning)
        return
    rule = berlekamp(network)
    if not rivals:
        yield rule

    diagrams = list(rivals)
    rule_diagram = _unfold_within(network, rule.policy, meter, tuning.base_diagram_share)
    if rule_diagram is not None:
        diagrams.append(rule_diagram)
    if not diagrams:
        yield _best_sampled(network, meter, tuning)
        return

    remainders = Remainders(network, tuning)
    for detours in tuning.detours:
        policy = _detour_policy(network, detours, remainders, tuning.exact_switches)
        diagram = _unfold_within(network, policy, meter, tuning.detour_diagram_share)
        if diagram is not None:
            diagrams.append(diagram)
    blended = blend(network, diagrams)
    yield Solution(blended, diagram=unfold(network, blended))


def _detour_policy(
    network: SeriesParallel, detours: Detours, remainders: Remainders, exact_switches: int
) -> Policy:
    """The policy that takes `detours`, and is exact once only `exact_switches` switches live."""
    choice = BeadChoice(network, detours)

    def choose(state: Live) -> int:
        is_small = isinstance(state, int) and state.bit_count() <= exact_switches
        return remainders.best_test(state) if is_small else choice(state)

    return Weighed(choose, work_of(choice.solution().policy) + REACH_WORK * detours.reach)


def _unfold_within(
    network: SeriesParallel, policy: Policy, meter: Meter, share: float
) -> Diagram | None:
    """The policy's diagram, if to unfold and blend it fits in `share` of the effort left."""
    # A node takes one choice, and about three steps from state to state with the blending.
    node_effort = (3 * step_work(network) + work_of(policy)) / MICROSECONDS_PER_EFFORT
    most_nodes = share * meter.left / node_effort
    if meter.stop or most_nodes < len(network.names):  # a diagram has a node for every switch
        return None
    diagram = unfold(network, policy, most_nodes)
    meter.spend(node_effort * (most_nodes if diagram is None else len(diagram)))
    return diagram


def _best_sampled(network: SeriesParallel, meter: Meter, tuning: SeriesParallelTuning) -> Solution:
    """Berlekamp's policy, or one with detours that saves more than a standard error on a sample."""
    plain = BeadChoice(network, Detours())
    sample(network, plain.gauge, PILOT_WORLDS, seed=1)
    tests_per_world = plain.walked_tests / PILOT_WORLDS
    most_links = max((detours.most_links for detours in tuning.detours), default=0)
    most_world_effort = tests_per_world * most_links * LINK_WORK / MICROSECONDS_PER_EFFORT
    if most_world_effort * tuning.worlds_per_batch > meter.left:  # even one batch might not fit
        return plain.solution()

    choices = [plain, *(BeadChoice(network, detours) for detours in tuning.detours)]
    gauges = [choice.gauge for choice in choices]
    batches = _batches(network, choices, meter, tuning)
    return choices[cheapest_on_sample(gauges, batches, standard_errors=1)].solution()


def _batches(
    network: SeriesParallel, choices: list[BeadChoice], meter: Meter, tuning: SeriesParallelTuning
) -> Iterator[Worlds]:
    """Worlds until the budget is spent. What `choices` do in each batch is put on the meter."""
    for batch in count():
        seed = 2 + batch  # the plan is scored on the worlds of seed 0, and seed 1 is the pilot's
        worlds = network.draw(np.random.default_rng(seed), tuning.worlds_per_batch)
        work_before = sum(choice.walked_work for choice in choices)
        yield worlds
        walking_work = sum(choice.walked_work for choice in choices) - work_before
        drawing_work = worlds.size / DRAWS_PER_MICROSECOND
        meter.spend((walking_work + drawing_work) / MICROSECONDS_PER_EFFORT)
        if meter.stop or (batch + 1) * tuning.worlds_per_batch >= tuning.most_worlds:
            return
