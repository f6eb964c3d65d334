"""Banks's test-at-a-time method: a depth-limited expectimax search with forward pruning.

`look_ahead` is the strategy "test-at-a-time" (`kind.py`). It needs only a network's odds, so it
also serves networks that are not series-parallel.

In each state only the few tests of best merit are tried. A switch's *merit* is p·q·H/C, where C is
the cost of its test and H is its Birnbaum importance: the chance that it is *pivotal*, which means
that the verdict turns on it. At the horizon, the cost to go is estimated from the merits alone.
"""

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...networks.errors import InputError
from ...networks.network import Network
from ..core.policy import Solution
from ..effort.work import Weighed, step_work
from ..ties import best_first, first_best, per_cost
from .tuning import DEFAULT_TUNING, SeriesParallelTuning

USUAL_LOOK_AHEAD = 2
"""How many tests ahead it looks if the user does not say."""

MOST_LOOK_AHEAD = 4
"""The most tests ahead that a user may ask for."""

USUAL_BRANCHING = 5
"""About how many times as many states are evaluated for each further test ahead."""


class StaticEvaluation(NamedTuple):
    """What the merits say of a state, with no search."""

    cost_to_go: float
    """An estimate of the cost of reaching a verdict."""
    candidates: list[int]
    """The tests that are worth trying, best first. There are none at a verdict."""


def look_ahead(
    network: Network,
    variant: str = str(USUAL_LOOK_AHEAD),
    tuning: SeriesParallelTuning = DEFAULT_TUNING,
) -> Solution:
    """Choose each test by looking `variant` tests ahead. No tree is stored."""
    if variant not in map(str, range(1, MOST_LOOK_AHEAD + 1)):
        raise InputError(
            f"test-at-a-time looks 1 to {MOST_LOOK_AHEAD} tests ahead, not {variant!r}"
        )
    depth = int(variant)
    # One choice meets much the same states as the last, so the cache holds those of two choices.
    # Each test that is tried has 2 outcomes.
    states_per_choice = (2 * tuning.look_ahead_width) ** depth

    @lru_cache(maxsize=2 * states_per_choice)
    def evaluated(state: Hashable) -> StaticEvaluation:
        return _evaluate(network, state, tuning)

    def cost_if_first(state: Hashable, test: int, ahead: int) -> float:
        """The cost of making `test` and going on, where `ahead` counts this test too."""
        return network.costs[test] + sum(
            chance * cost_to_go(network.after(state, test, outcome), ahead - 1)
            for outcome, chance in enumerate(network.chances(state, test))
        )

    def cost_to_go(state: Hashable, ahead: int) -> float:
        """The least cost with `ahead` more tests searched, and an estimate beyond those."""
        estimate, candidates = evaluated(state)
        if not ahead or not candidates:
            return estimate
        return min(cost_if_first(state, test, ahead) for test in candidates)

    def choose(state: Hashable) -> int:
        tests = sorted(evaluated(state).candidates)  # so that a tie goes to the leftmost
        if len(tests) == 1:
            return tests[0]
        costs = np.array([cost_if_first(state, test, depth) for test in tests])
        return tests[first_best(-costs)]  # the first of least cost

    # The microseconds for one state: numpy's overhead, a part for each switch, and the step to it.
    evaluation_work = 40 + len(network.names) / 5 + step_work(network)
    return Solution(Weighed(choose, USUAL_BRANCHING**depth * evaluation_work))


def _evaluate(network: Network, state: Hashable, tuning: SeriesParallelTuning) -> StaticEvaluation:
    """Estimate the cost to go as a fractional knapsack, and pick the tests of best merit.

    Let δ be the chance that a plan tests a switch. A pivotal switch must be tested, so δ ≥ H. And
    Σ δ·p·q·H ≥ P·Q, by the inequality of O'Donnell, Saks, Schramm and Servedio. Call p·q·H a
    switch's *gain*. The estimate is the least Σ δ·C that meets both conditions: start at δ = H, and
    raise δ to 1 from the best merit down, until the gain that is missing from P·Q has been made up.
    """
    tests = np.array(network.useful_tests(state), np.intp)
    if not len(tests):
        return StaticEvaluation(0.0, [])
    closed, opened, birnbaum = network.odds_at(state)
    pivotal = np.abs(birnbaum[tests])  # a negated switch has a negative importance
    costs = network.costs[tests]
    gains = network.p[tests] * network.q[tests] * pivotal
    merits = per_cost(gains, costs)
    order = best_first(merits)

    missing_gain = closed * opened - gains @ pivotal
    extra_cost = 0
    if missing_gain > 0:
        extra_gains = (gains * (1 - pivotal))[order].cumsum()
        extra_costs = (costs * (1 - pivotal))[order].cumsum()
        # Interpolation takes just the needed fraction of the last switch.
        extra_cost = np.interp(missing_gain, np.append(0, extra_gains), np.append(0, extra_costs))

    best = order[: tuning.look_ahead_width]
    best = best[merits[best] >= tuning.look_ahead_least_merit * merits[best[0]]]
    return StaticEvaluation(float(costs @ pivotal + extra_cost), tests[best].tolist())
