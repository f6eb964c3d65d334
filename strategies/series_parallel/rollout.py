"""Rollout: try tests out, finish each with the depth-first plan, and keep the cheapest.

`rollout` is a strategy (`kind.py`), and the second half of `auto.py`. The *depth-first* plan
finishes one series or parallel group before the next, in the best such order. *Berlekamp's rule*
makes that plan's first test, and works the plan out afresh after each outcome. A test other than
Berlekamp's is a *detour*, and its *reach* is how many better-ranked groups or switches it may skip.

`bead_choice.py` makes one choice among detours, and the tuning lists several settings for it. This
file picks among those policies. Where their diagrams fit in the budget, they are *blended*: each
state takes the best of the tests that any of them makes there (`blend.py`). Otherwise they are
compared on common random numbers, by their *gauges*, which estimate a policy's expected cost from
each sampled world with no bias and little variance.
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
"""The work, in microseconds, counted for each unit of a detour's reach in one choice."""

DRAWS_PER_MICROSECOND = 100
"""How many outcomes of switches are drawn in one microsecond of counted work."""

STEPS_PER_DIAGRAM_NODE = 3
"""About how many steps from state to state it takes to unfold and blend one node of a diagram."""

PILOT_SEED = 1
FIRST_BATCH_SEED = 2
"""The plan is later scored on the worlds of seed 0, so it must be chosen on others."""


def rollout(
    network: SeriesParallel,
    meter: Meter,
    rivals: Sequence[Diagram] = (),
    tuning: SeriesParallelTuning = DEFAULT_TUNING,
) -> Iterator[Solution]:
    """Improve on Berlekamp's rule, and on `rivals`, which are plans that the caller already has.

    The last plan is a blend of `rivals` and of each policy whose diagram fits the budget, and so is
    never worse than any of those. If there is no diagram at all, it takes detours only where paired
    samples show that they pay. A network that is shallow or small is quick to solve exactly, so it
    goes to `optimal` with no limit on the effort.
    """
    if network.depth <= 2 or len(network.names) <= tuning.exact_switches:
        yield from optimal(network, Budget().start(inf), tuning)
        return
    rule = berlekamp(network)
    if not rivals:  # so that there is some plan, however soon the search is stopped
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
    """The policy that takes `detours`, and is exact once only `exact_switches` switches can matter.

    A state that has no verdict yet is a bit set of the switches that can still matter, and
    `remainders` solves the small ones. The policy is labelled with the work of one choice.
    """
    choice = BeadChoice(network, detours)

    def choose(state: Live) -> int:
        is_small = isinstance(state, int) and state.bit_count() <= exact_switches
        return remainders.best_test(state) if is_small else choice(state)

    return Weighed(choose, work_of(choice.solution().policy) + REACH_WORK * detours.reach)


def _unfold_within(
    network: SeriesParallel, policy: Policy, meter: Meter, share: float
) -> Diagram | None:
    """The policy's diagram, if to unfold and blend it fits in `share` of the effort left."""
    node_work = STEPS_PER_DIAGRAM_NODE * step_work(network) + work_of(policy)
    node_effort = node_work / MICROSECONDS_PER_EFFORT
    most_nodes = share * meter.left / node_effort
    if meter.stop or most_nodes < len(network.names):  # a diagram has a node for every switch
        return None
    diagram = unfold(network, policy, most_nodes)
    meter.spend(node_effort * (most_nodes if diagram is None else len(diagram)))
    return diagram


def _best_sampled(network: SeriesParallel, meter: Meter, tuning: SeriesParallelTuning) -> Solution:
    """Berlekamp's policy, or one with detours whose saving on a sample stands out from the noise.

    A pilot sample first shows how many tests a world takes. If each of those choices could take the
    most work that a detour is allowed, one batch might overrun the budget, and nothing is compared.
    That work is counted in *links*: `bead_choice.py` keeps the inputs of each group in a linked
    list, and trying a detour links some of them anew.
    """
    plain = BeadChoice(network, Detours())  # with no detours, this is Berlekamp's rule
    sample(network, plain.gauge, tuning.pilot_worlds, seed=PILOT_SEED)
    tests_per_world = plain.walked_tests / tuning.pilot_worlds
    most_links = max((detours.most_links for detours in tuning.detours), default=0)
    most_world_effort = tests_per_world * most_links * LINK_WORK / MICROSECONDS_PER_EFFORT
    if most_world_effort * tuning.worlds_per_batch > meter.left:  # even one batch might not fit
        return plain.solution()

    choices = [plain, *(BeadChoice(network, detours) for detours in tuning.detours)]
    gauges = [choice.gauge for choice in choices]
    batches = _batches(network, choices, meter, tuning)
    winner = cheapest_on_sample(gauges, batches, tuning.least_standard_errors)
    return choices[winner].solution()


def _batches(
    network: SeriesParallel, choices: list[BeadChoice], meter: Meter, tuning: SeriesParallelTuning
) -> Iterator[Worlds]:
    """Yield batches of random worlds, until the budget is spent or there have been enough.

    The caller runs `choices` through each batch before it asks for the next. The work that they
    counted meanwhile is then charged to `meter`.
    """
    for batch in count():
        seed = FIRST_BATCH_SEED + batch
        worlds = network.draw(np.random.default_rng(seed), tuning.worlds_per_batch)
        work_before = sum(choice.walked_work for choice in choices)
        yield worlds
        walking_work = sum(choice.walked_work for choice in choices) - work_before
        drawing_work = worlds.size / DRAWS_PER_MICROSECOND
        meter.spend((walking_work + drawing_work) / MICROSECONDS_PER_EFFORT)
        if meter.stop or (batch + 1) * tuning.worlds_per_batch >= tuning.most_worlds:
            return
