"""The cheapest plan for a series-parallel network, with the proof that it is."""

from dataclasses import replace

from ...networks import SeriesParallel
from ..budget import Budget
from ..diagram import unfold
from ..evaluate import expected_cost
from ..policy import Policy, Solution
from ..rules.berlekamp import berlekamp
from ..rules.depth_first import depth_first
from .driver import Search

DEFAULT_EFFORT = 60

MOST_NODES = 50_000
"""The largest diagram of Berlekamp's that an unfinished search compares its plan with."""


def optimal(network: SeriesParallel, budget: Budget | None = None) -> Solution:
    """Branch and bound. If stopped: a lower bound, and a plan no worse than `berlekamp`."""
    return _solve(network, budget or Budget(), use_bounds=True)


def exhaustive(network: SeriesParallel, budget: Budget | None = None) -> Solution:
    """The same search with Banks's prunings alone: it solves every state that they leave."""
    return _solve(network, budget or Budget(), use_bounds=False)


def _solve(network: SeriesParallel, budget: Budget, use_bounds: bool) -> Solution:
    if network.depth <= 2:
        return depth_first(network)
    meter = budget.start(DEFAULT_EFFORT)
    search = Search(network, use_bounds)
    stop = search.run(meter)
    choices, lower = search.choices(), max(search.lower, network.cost_floor())
    rule = berlekamp(network)

    # Berlekamp's method costs no more than depth-first order, which the search counted on.
    def policy(state: int) -> int:
        return choices[state] if state in choices else rule(state)

    if search.lower == search.upper:
        return Solution(policy, search.lower, proven_optimal=True, work=rule.work)
    found = Solution(policy, work=rule.work) if choices else None
    return replace(_cheaper(network, rule, found), lower_bound=lower, stopped_by=stop)


def _cheaper(network: SeriesParallel, rule: Solution, found: Policy | None) -> Solution:
    """The search's plan if that can be shown to beat the rule, and else the rule."""
    if found is None or (usual := unfold(network, rule, MOST_NODES)) is None:
        return rule
    better = unfold(network, found, 4 * MOST_NODES)
    if better is None or expected_cost(better, network) >= expected_cost(usual, network):
        return replace(rule, diagram=usual)
    return Solution(found, diagram=better)
