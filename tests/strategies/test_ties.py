"""The rules that bar tests leave an optimal one, even where they tie or a chance is 0 or 1."""

from fractions import Fraction
from random import Random

import pytest

from oracles import circuits, general
from switchdiag import plan

CHANCES = [Fraction(0), Fraction(1), Fraction(1, 2), Fraction(1, 2), Fraction(3, 4)]


@pytest.mark.parametrize("make", [circuits.random_case, general.random_general_case])
def test_networks_full_of_ties_and_certainties_are_proven_at_the_optimum(make):
    for seed in range(120):
        rng = Random(seed)
        circuit, names, _ = make(rng, 5)
        p = {name: rng.choice(CHANCES) for name in names}
        costs = {name: rng.choice([1, 1, 2]) for name in names}
        found = plan(general.network_for(circuit, p, costs), "optimal")
        assert found.proven_optimal, seed
        assert found.expected_cost == pytest.approx(circuits.optimum(circuit, p, costs)), seed
