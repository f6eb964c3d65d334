import random

import numpy as np
import pytest
import sympy

from oracles import circuits
from switchdiag.networks import parse
from switchdiag.networks.matrix.dmatrix import DMatrix
from switchdiag.networks.matrix.rows import UNKNOWN
from switchdiag.strategies import plan
from switchdiag.strategies.cost_formula import cost_formula
from switchdiag.strategies.exact_cost import longest_path


@pytest.mark.parametrize("seed", range(15))
def test_the_formula_is_the_mean_cost_over_every_world(seed):
    rng = random.Random(seed)
    circuit, p, costs = circuits.random_case(rng, rng.randint(1, 6), extremes=True)
    found = plan(parse(circuits.polish(circuit), p=p, costs=costs), "cheapest")
    names = found.problem.names
    worlds = circuits.worlds(names)
    spent = found.walk(np.array([list(w.values()) for w in worlds], np.uint8)).total(
        found.problem.costs
    )
    mean = sum(circuits.chance(world, p) * int(c) for world, c in zip(worlds, spent, strict=True))
    figures = {f"p_{name}": p[name] for name in names} | {
        f"C_{name}": costs[name] for name in names
    }
    for keep in None, (), rng.sample(sorted(figures), 2):
        formula = cost_formula(found, keep)
        assert {symbol.name for symbol in formula.free_symbols} <= set(
            figures if keep is None else keep
        )
        assert formula.subs(figures) == mean


@pytest.mark.parametrize("seed", range(5))
def test_every_plan_may_have_to_test_every_switch(seed):
    """Banks's Theorem II."""
    circuit, p, costs = circuits.random_case(random.Random(seed), 9)
    found = plan(parse(circuits.polish(circuit), p=p, costs=costs), "cheapest")
    assert longest_path(found.diagram) == 9


def test_a_matrix_plan_costs_each_prior_times_its_path():
    cells = [[1, 1, 0], [1, 0, 0], [0, 0, 0], [0, 1, 1]]
    found = plan(DMatrix("abcd", ["T1", "T2", "T3"], cells, [0.1, 0.2, 0.3, 0.4]), "listed")
    expected = sympy.sympify("(p_a + p_b + p_c + p_d)*(C_T1 + C_T2)")
    assert (cost_formula(found) - expected).expand() == 0
    assert cost_formula(found, ()) == 2


@pytest.mark.parametrize("seed", range(10))
def test_a_matrix_formula_covers_unknown_and_many_valued_cells(seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice([0, 1, 2, UNKNOWN], (6, 5), p=[0.4, 0.3, 0.1, 0.2])
    outcomes = [["low", "fair", "high"]] * 5
    priors, costs = rng.integers(1, 9, 6), rng.integers(1, 9, 5)
    found = plan(DMatrix("abcdef", "vwxyz", cells, priors, costs, outcomes=outcomes), "listed")
    assert float(cost_formula(found, ())) == pytest.approx(found.expected_cost)
    formula = cost_formula(found, {"p_a", "C_v"})
    at_present = formula.subs({"p_a": priors[0] / priors.sum(), "C_v": costs[0]})
    assert float(at_present) == pytest.approx(found.expected_cost)
