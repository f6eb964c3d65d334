import random
from fractions import Fraction

import numpy as np
import pytest

from oracles import circuits
from switchdiag.networks import Figures, parse
from switchdiag.scenarios import load
from switchdiag.strategies import plan
from switchdiag.strategies.insight.consecutive import consecutive_losses


@pytest.mark.parametrize("dual", [False, True])
def test_theorem_four_as_printed_fails_on_three_switches(dual):
    network = parse("(OR a b c)", p=[0.1, 0.1, 0.6], costs=[1, 2, 10])
    pairs = {
        (p.first, p.second): p for p in consecutive_losses(network.dual() if dual else network)
    }
    assert pairs["a", "b"].optimum == pytest.approx(1 + 0.9 * (10 + 0.4 * 2))
    assert pairs["a", "b"].consecutive == pytest.approx(1 + 0.9 * (2 + 0.9 * 10))
    assert pairs["a", "b"].bound == pytest.approx((0.1 / 1 - 0.1 / 2) * 1 * (1 + 0.9 * 2))
    assert [pair.holds for pair in pairs.values()] == [True, False, True]


@pytest.mark.parametrize("seed", range(30))
def test_the_corollary_equal_merits_combine_with_no_loss(seed):
    rng = random.Random(seed)
    circuit, p, costs = circuits.random_case(rng, 7)
    pair = consecutive_losses(parse(circuits.polish(circuit), p=p, costs=costs))[0]
    a, b = (abs(pair.series - p[name]) for name in pair[:2])
    costs[pair.second] = costs[pair.first] * b / a
    pairs = consecutive_losses(parse(circuits.polish(circuit), p=p, costs=costs))
    [tied] = [other for other in pairs if set(other[:2]) == set(pair[:2])]
    assert tied.loss == 0
    assert tied.bound == pytest.approx(0)


def test_free_and_certain_switches_have_a_finite_bound():
    network = parse("(OR a b c d)", p=[0, 1, Fraction(1, 2), 0], costs=[0, 0, 2, 3])
    assert all(pair.holds and np.isfinite(pair.bound) for pair in consecutive_losses(network))


def test_the_counterexample_beats_berlekamps_method_with_no_tie():
    network = load("berlekamp-counterexample").problem
    method, best = plan(network, "berlekamp"), plan(network, "optimal")
    assert (method.expected_cost, best.expected_cost) == pytest.approx((12.16, 9.8))
    rng = np.random.default_rng(0)
    for _ in range(30):
        p, costs = (x * rng.uniform(0.99, 1.01, 4) for x in (network.p, network.costs))
        nearby = network.with_figures(Figures(p, 1 - p, costs))
        for usual in method, best:
            tests = plan(nearby, usual.strategy).diagram.tests
            assert tests.tolist() == usual.diagram.tests.tolist()
