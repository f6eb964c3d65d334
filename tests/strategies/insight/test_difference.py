import random

import numpy as np
import pytest
import sympy

from oracles import circuits
from switchdiag.networks import InputError, parse
from switchdiag.scenarios import load
from switchdiag.scenarios.matrix_generators import random_matrix
from switchdiag.strategies import plan
from switchdiag.strategies.insight.difference import cost_difference


def test_swapping_two_in_series_gives_the_series_merit_factor():
    network = parse("(AND a b c)", p=0.5, costs=[1, 3, 2])
    found = cost_difference(plan(network, "listed"), plan(network, "cheapest"), with_q=True)
    assert found == sympy.sympify("p_a*(C_b*q_c - C_c*q_b)")


@pytest.mark.parametrize("seed", range(24))
def test_the_formula_is_the_difference_under_other_figures_too(seed):
    rng = random.Random(seed)
    circuit, p, costs = circuits.random_case(rng, 2 + seed % 9)
    network = parse(circuits.polish(circuit), p=p, costs=costs)
    plans = plan(network, "listed"), plan(network, "cheapest")
    figures = {f"p_{s}": p[s] for s in p} | {f"C_{s}": costs[s] for s in p}
    keep = None if seed % 2 else rng.sample(sorted(figures), rng.randint(0, 4))
    moved = {name: figures[name] / 2 for name in (figures if keep is None else keep)}
    figures |= moved
    other = parse(
        str(network), p={s: figures[f"p_{s}"] for s in p}, costs={s: figures[f"C_{s}"] for s in p}
    )
    worlds = circuits.worlds(network.names)
    chances = [float(circuits.chance(w, {s: figures[f"p_{s}"] for s in p})) for w in worlds]
    rows = np.array([list(world.values()) for world in worlds], np.uint8)
    more, less = (found.walk(rows).total(other.costs) @ chances for found in plans)
    assert float(cost_difference(*plans, keep).subs(moved)) == pytest.approx(more - less)


@pytest.mark.parametrize("keep", [None, ["p_F1"], ["p_F1", "C_T1", "C_T2"]])
def test_matrix_plans_have_a_difference(keep):
    matrix = random_matrix(7, 6, seed=1, unknown=0.1)
    one, other = plan(matrix, "listed"), plan(matrix, "splitting")
    figures = {f"p_{f}": p for f, p in zip(matrix.faults, matrix.priors, strict=True)}
    figures |= {f"C_{t}": c for t, c in zip(matrix.names, matrix.costs, strict=True)}
    gap = one.expected_cost - other.expected_cost
    assert gap > 0
    assert float(cost_difference(one, other, keep).subs(figures)) == pytest.approx(gap)


def test_plans_of_two_problems_are_refused():
    plans = (plan(load(name).problem, "listed") for name in ("banks", "failure-theorem"))
    with pytest.raises(InputError, match="different problems"):
        cost_difference(*plans)
