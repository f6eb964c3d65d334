"""The cheapest plan for a series-parallel network, with the proof that it is."""

from collections.abc import Iterator
from dataclasses import replace

from ...networks import SeriesParallel
from ...networks.series_parallel import Live
from ..diagram import unfold
from ..evaluate import expected_cost
from ..policy import Policy, Solution, policy_of
from ..search.budget import Meter, timer
from ..search.work import Weighed
from .berlekamp import berlekamp
from .depth_first import depth_first
from .search.rounds import Proof

MOST_NODES = 100_000
"""The largest diagram that is unfolded here."""

NODE_EFFORT = 5e-5
"""To unfold one node of a diagram."""

SEARCH_SHARE = 0.9
"""The share of a time limit that is spent searching."""


def optimal(network: SeriesParallel, meter: Meter) -> Iterator[Solution]:
    """Branch and bound. If it is stopped: a lower bound, and a plan no worse than `berlekamp`."""
    return _solve(network, meter, use_bounds=True)


def exhaustive(network: SeriesParallel, meter: Meter) -> Iterator[Solution]:
    """The same search with Banks's prunings alone: it solves every state that they leave."""
    return _solve(network, meter, use_bounds=False)


def best_found(search: Proof, rule: Policy) -> Policy:
    """Where the search counted on depth-first order, Berlekamp's `rule` does at least as well."""

    def choose(state: Live) -> int:
        test = search.best_test(state)
        return rule(state) if test is None else test

    return choose


def _solve(network: SeriesParallel, meter: Meter, use_bounds: bool) -> Iterator[Solution]:
    if network.depth <= 2:
        yield depth_first(network)
        return
    yield (rule := berlekamp(network))
    search = Proof(network, use_bounds)
    searching = meter.share(1)
    searching.seconds *= SEARCH_SHARE
    stop = search.run(searching, improve=True)
    yield (rule := replace(rule, lower_bound=search.lower, stopped_by=stop))
    found = best_found(search, rule)
    if stop is None:
        yield _proven(network, found, search.lower, meter)
    elif search.best_test(network.start) is not None:
        most_nodes = min(MOST_NODES, 5000 + 0.25 * meter.spent / NODE_EFFORT)
        yield _cheaper(network, rule, found, most_nodes, timer())


def _proven(network: SeriesParallel, policy: Policy, cost: float, meter: Meter) -> Solution:
    """With a diagram if one fits, so that the search's tables can be freed."""
    if (diagram := unfold(network, policy, MOST_NODES, meter)) is not None:
        return Solution(policy_of(diagram, network), cost, proven_optimal=True, diagram=diagram)
    return Solution(Weighed(policy, NODE_EFFORT * 1e6), cost, proven_optimal=True)


def _cheaper(
    network: SeriesParallel, rule: Solution, found: Policy, most_nodes: float, meter: Meter
) -> Solution:
    """The plan that was found, if it can be shown to beat the rule; and else the rule."""
    if (usual := unfold(network, rule.policy, most_nodes, meter)) is None:
        return rule
    better = unfold(network, found, 2 * most_nodes, meter)
    if better is None or expected_cost(better, network) >= expected_cost(usual, network):
        return replace(rule, diagram=usual)
    return replace(rule, policy=policy_of(better, network), diagram=better, walk=None)
