import random

import pytest

from oracles.circuits import optimum, polish, random_case
from switchdiag.networks import parse
from switchdiag.strategies.planning import plan


@pytest.mark.parametrize("strategy", ["optimal", "exhaustive"])
def test_equals_brute_force(strategy):
    rng = random.Random(1)
    for _ in range(60):
        circuit, p, costs = random_case(rng, rng.randint(1, 8), extremes=True)
        found = plan(parse(polish(circuit), p=p, costs=costs), strategy)
        assert found.proven_optimal
        assert found.expected_cost == pytest.approx(float(optimum(circuit, p, costs)), rel=1e-12)
