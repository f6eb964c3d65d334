"""Rollout: try tests out, finish each with the depth-first plan, and keep the cheapest."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from ...networks.series_parallel import Live, SeriesParallel
from ..budget import Budget, Meter
from ..diagram import Diagram, unfold
from ..policy import Policy, Solution
from ..sampling import sample
from ..search.optimal import optimal
from ..search.remainders import Remainders
from .bead_choice import LINK_WORK, MOST_LINKS, BeadChoice, Detours
from .berlekamp import berlekamp
from .blend import blend

DEFAULT_EFFORT = 3

SMALL = 14
"""The most switches in a remainder that is solved exactly."""

# Depth-first costs flatter a detour, the more so in a large network, so the margin that pays best
# differs from one network to the next.
DETOURS = Detours(2, 0.1), Detours(2, 0.3), Detours(3, 0.0), Detours(1, 1.0)

FEWEST_WORLDS, MOST_WORLDS = 20, 20_000


def rollout(
    network: SeriesParallel, budget: Budget | None = None, rivals: Sequence[Diagram] = ()
) -> Solution:
    """Where diagrams fit, it is never worse than `berlekamp` or any of `rivals`.

    Elsewhere it takes detours only if paired samples show that they pay.
    """
    if network.depth <= 2 or len(network.names) <= SMALL:
        return optimal(network)
    meter = (budget or Budget()).start(DEFAULT_EFFORT)
    diagrams = list(rivals)
    try:
        usual = _unfolded(network, berlekamp(network), meter, 0.1)
        if usual is None and not rivals:
            return _best_sampled(network, meter)
        diagrams += [] if usual is None else [usual]
        remainders = Remainders(network)
        for detours in DETOURS:
            choice = BeadChoice(network, detours)
            policy = _finishing_exactly(choice, remainders)
            work = choice.solution().work + 10 * detours.reach
            if diagram := _unfolded(network, Solution(policy, work=work), meter, 0.2):
                diagrams.append(diagram)
        stop = None
    except KeyboardInterrupt:
        stop = "interrupt"
    if not diagrams:
        return replace(berlekamp(network), stopped_by=stop)
    policy = blend(network, diagrams)
    return Solution(policy, diagram=unfold(network, policy), stopped_by=stop)


def _finishing_exactly(choice: BeadChoice, remainders: Remainders) -> Policy:
    def choose(state: Live) -> int:
        is_small = isinstance(state, int) and state.bit_count() <= SMALL
        return remainders.best_test(state) if is_small else choice(state)

    return choose


def _unfolded(
    network: SeriesParallel, solution: Solution, meter: Meter, share: float
) -> Diagram | None:
    """The diagram, if unfolding and blending it fit in that share of the budget."""
    node_effort = (3 * network.step_work + solution.work) / 1e6
    most_nodes = share * meter.left / node_effort
    if most_nodes < len(network.names):
        return None
    diagram = unfold(network, solution.policy, most_nodes)
    meter.spend(node_effort * (most_nodes if diagram is None else len(diagram)))
    return diagram


def _best_sampled(network: SeriesParallel, meter: Meter) -> Solution:
    plain = BeadChoice(network, Detours())
    sample(network, plain.gauge, 2, seed=1)
    dearest_world = plain.walked_tests / 2 * MOST_LINKS * LINK_WORK / 1e6
    if dearest_world * FEWEST_WORLDS > meter.left:
        return plain.solution()

    choices = [plain, *(BeadChoice(network, detours) for detours in DETOURS)]
    rounds = []
    for seed in count(2):  # not the worlds that the plan is scored on
        worlds = network.draw(np.random.default_rng(seed), FEWEST_WORLDS)
        before = sum(choice.walked_work for choice in choices)
        rounds.append([choice.gauge(worlds) for choice in choices])
        work = sum(choice.walked_work for choice in choices) - before + worlds.size / 100
        meter.spend(work / 1e6)
        if meter.stop or len(rounds) * FEWEST_WORLDS >= MOST_WORLDS:
            break
    costs = np.concatenate(rounds, axis=1)
    excess = costs - costs[0]
    doubt = excess.std(axis=1, ddof=1) / np.sqrt(excess.shape[1])
    return choices[int(np.argmin(excess.mean(axis=1) + doubt))].solution()
