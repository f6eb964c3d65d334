"""The cheapest plan for a series-parallel network, by branch and bound, with the proof that it is.

`optimal` and `exhaustive` are strategies (`kind.py`). The search itself is `search/proof.py`. This
file turns what it finds into plans for the driver: first Berlekamp's rule, then the same with a
lower bound, and last the best plan that was found.

A *gate* is a series or parallel group, and a network's *depth* is its number of levels of gates.
The *depth-first* plan finishes one input of a gate before the next, taking them by their chance of
settling the gate over their cost. By Berlekamp's theorem it is optimal at a depth of two or less.
*Berlekamp's rule* works that order out afresh after each test. To *unfold* a policy is to lay it
out as a diagram, with a node for each state that it reaches.
"""

from collections.abc import Iterator
from dataclasses import replace

from ...networks import SeriesParallel
from ...networks.series_parallel import Live
from ..core.diagram import unfold
from ..core.evaluate import expected_cost
from ..core.policy import Policy, Solution, policy_of
from ..effort.budget import Meter, timer
from ..effort.work import MICROSECONDS_PER_EFFORT, Weighed
from .berlekamp import berlekamp
from .depth_first import depth_first
from .search.proof import Proof
from .tuning import DEFAULT_TUNING, SeriesParallelTuning


def optimal(
    network: SeriesParallel, meter: Meter, tuning: SeriesParallelTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """Branch and bound. A stop leaves a lower bound, and a plan no worse than `berlekamp`."""
    return _solve(network, meter, tuning, use_bounds=True)


def exhaustive(
    network: SeriesParallel, meter: Meter, tuning: SeriesParallelTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """The same search with no lower bounds: it solves every state that undominated tests reach."""
    return _solve(network, meter, tuning, use_bounds=False)


def best_found(search: Proof, rule: Policy) -> Policy:
    """The search's best plan as a policy. `rule` must be Berlekamp's.

    In a state where the search has found nothing better than the depth-first plan, `rule` chooses.
    It makes that plan's first test, and what follows costs no more than the rest of that plan. So
    the policy stays within the search's upper bound.
    """

    def choose(state: Live) -> int:
        test = search.best_test(state)
        return rule(state) if test is None else test

    return choose


def _solve(
    network: SeriesParallel, meter: Meter, tuning: SeriesParallelTuning, use_bounds: bool
) -> Iterator[Solution]:
    """Yield ever better solutions. A `stop` of None means that the search proved its plan."""
    if network.depth <= 2:  # depth-first order is then optimal
        yield depth_first(network)
        return
    rule = berlekamp(network)
    yield rule

    search = Proof(network, use_bounds, tuning)
    search_meter = meter.share(1)
    search_meter.seconds *= tuning.search_share  # the rest of a time limit is for unfolding
    stop = search.run(search_meter, improve=True)
    rule = replace(rule, lower_bound=search.lower, stopped_by=stop)
    yield rule

    found = best_found(search, rule)
    if stop is None:
        yield _proven_solution(network, found, search.lower, meter, tuning)
    elif search.best_test(network.start) is not None:
        # The longer the search ran, the more effort may go to laying out its plan.
        earned_nodes = tuning.unfolding_share * meter.spent / tuning.effort_per_diagram_node
        most_nodes = min(tuning.most_diagram_nodes, tuning.least_diagram_nodes + earned_nodes)
        yield _cheaper_solution(network, rule, found, most_nodes, timer(), tuning)


def _proven_solution(
    network: SeriesParallel, policy: Policy, cost: float, meter: Meter, tuning: SeriesParallelTuning
) -> Solution:
    """The optimal policy, as a diagram if one fits, so that the search's tables can be freed.

    `cost` is the optimal cost. A policy with no diagram is labelled with the work of one choice.
    """
    diagram = unfold(network, policy, tuning.most_diagram_nodes, meter)
    if diagram is not None:
        return Solution(policy_of(diagram, network), cost, proven_optimal=True, diagram=diagram)
    choice_microseconds = tuning.effort_per_diagram_node * MICROSECONDS_PER_EFFORT
    return Solution(Weighed(policy, choice_microseconds), cost, proven_optimal=True)


def _cheaper_solution(
    network: SeriesParallel,
    rule: Solution,
    found: Policy,
    most_nodes: float,
    meter: Meter,
    tuning: SeriesParallelTuning,
) -> Solution:
    """The policy `found` if its diagram shows that it beats `rule`, and otherwise `rule`.

    A stopped search knows only that `found` beats the depth-first plan, as the rule also may. So
    both are unfolded and priced. The rule's diagram may have `most_nodes` nodes.
    """
    rule_diagram = unfold(network, rule.policy, most_nodes, meter)
    if rule_diagram is None:
        return rule
    diagram = unfold(network, found, tuning.found_diagram_factor * most_nodes, meter)
    if diagram is None or expected_cost(diagram, network) >= expected_cost(rule_diagram, network):
        return replace(rule, diagram=rule_diagram)
    # The rule's lower bound and cause of stopping still hold, but its fast `walk` does not.
    return replace(rule, policy=policy_of(diagram, network), diagram=diagram, walk=None)
