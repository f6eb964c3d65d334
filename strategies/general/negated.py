"""A reduction: a series-parallel network with some switches negated is still series-parallel.

optimal.py tries this before its general methods. A negated switch is an ordinary one with p and q
exchanged, and with its two outcomes exchanged too. So the network that has no NOT and has those
chances exchanged, here called `plain`, has the same plans at the same costs. It goes to the
series-parallel search, and the plan is translated back.
"""

from dataclasses import replace

import numpy as np

from ...networks import Figures, SeriesParallel, build_network
from ...networks.arrays import Worlds
from ...networks.general import GeneralNetwork
from ...networks.general.logic import without_negations
from ...networks.paths import Paths
from ..core.driver import drive
from ..core.evaluate import expected_cost
from ..core.policy import Solution
from ..effort.budget import Meter
from ..series_parallel.optimal import optimal


def as_series_parallel(network: GeneralNetwork, meter: Meter) -> Solution | None:
    """The plan of the series-parallel search, or None if the network does not reduce to one."""
    reduced = without_negations(network.formula)
    if reduced is None:
        return None
    formula, negated = reduced  # the formula with no NOT, and the switches that were negated
    p, q = network.p.copy(), network.q.copy()
    p[negated], q[negated] = q[negated], p[negated]
    plain = build_network(formula, Figures(p, q, network.costs))
    assert isinstance(plain, SeriesParallel)
    solution = drive(optimal, plain, meter)

    # The diagram has the plain network's numbers and outcomes, so it is not handed on. Nor is the
    # gauge, its estimator of cost. If the plan is optimal, its exact cost is kept as the bound.
    diagram = solution.diagram
    lower_bound = solution.lower_bound
    if diagram is not None and solution.proven_optimal:
        lower_bound = expected_cost(diagram, plain)

    # The plain network numbers its switches in its own way, and its state is a bit set of those
    # that still matter. `original` and `is_negated` are indexed by those numbers.
    original = np.array([network.test_named(name) for name in plain.names], np.int32)
    plain_bit = {switch: 1 << number for number, switch in enumerate(original.tolist())}
    is_negated = np.isin(original, negated)
    plain_walk = solution.walk if diagram is None else diagram.walk

    def choose(state: object) -> int:
        plain_state = sum(plain_bit[switch] for switch in network.useful_tests(state))
        return int(original[solution(plain_state)])

    def walk(worlds: Worlds) -> Paths:
        """The tests made in each world, found by flipping its negated switches."""
        assert plain_walk
        paths = plain_walk(np.ascontiguousarray(worlds[:, original] ^ is_negated))
        return Paths(original[paths.tests], paths.starts)

    return replace(
        solution,
        policy=choose,
        lower_bound=lower_bound,
        diagram=None,
        walk=walk if plain_walk else None,
        gauge=None,
    )
