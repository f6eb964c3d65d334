import numpy as np
import pytest

from switchdiag.networks import CLOSED, OPEN
from switchdiag.scenarios.generators import random_network
from switchdiag.strategies.planning import plan
from switchdiag.strategies.series_parallel.remainders import Remainders


@pytest.mark.parametrize("size", [7, 60, 500])
def test_each_answer_starts_an_optimal_plan(size):
    network, rng = random_network("binary", size, 3), np.random.default_rng(0)
    remainders, checked = Remainders(network), 0

    def least(state):
        if network.verdict(state) is not None:
            return 0
        return plan(network.remainder(state), "exhaustive").expected_cost

    while checked < 25:
        state = network.start
        while network.verdict(state) is None and state.bit_count() > 14:
            test = int(rng.choice(network.useful_tests(state)))
            state = network.after(state, test, int(rng.integers(2)))
        if network.verdict(state) is None:
            checked += 1
            test = remainders.best_test(state)
            if_open, if_closed = (least(network.after(state, test, o)) for o in (OPEN, CLOSED))
            cost = network.costs[test] + network.q[test] * if_open + network.p[test] * if_closed
            assert cost == pytest.approx(least(state))
