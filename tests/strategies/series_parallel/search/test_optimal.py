import random
import subprocess
import sys

import numpy as np
import pytest

from oracles.circuits import optimum, polish, random_case
from switchdiag.networks import Figures, parse
from switchdiag.scenarios.generators import random_network
from switchdiag.strategies.effort.budget import Budget
from switchdiag.strategies.planning import plan
from switchdiag.strategies.registry import solve
from switchdiag.strategies.series_parallel.optimal import exhaustive, optimal
from switchdiag.strategies.series_parallel.search.proof import Proof


def assert_proven_at(found, cost):
    assert found.proven_optimal
    assert found.expected_cost == pytest.approx(float(cost), rel=1e-9, abs=0)


def test_both_searches_equal_brute_force_with_certain_switches_and_free_tests(
    bounds_everywhere, tuned_plan
):
    rng, deep = random.Random(1), 0
    while deep < 200:
        circuit, p, costs = random_case(rng, rng.randint(4, 7), extremes=rng.random() < 0.7)
        network = parse(polish(circuit), p=p, costs=costs)
        if network.depth > 2:
            deep += 1
            least = optimum(circuit, p, costs)
            assert_proven_at(tuned_plan(network, optimal, bounds_everywhere), least)
            assert_proven_at(tuned_plan(network, exhaustive, bounds_everywhere), least)


def test_optimal_equals_brute_force_on_wild_figures(
    bounds_everywhere, tuned_plan, wild_network, in_fractions
):
    for seed in range(120):
        network = wild_network(6, seed)
        found = tuned_plan(network, optimal, bounds_everywhere)
        assert_proven_at(found, optimum(*in_fractions(network)))


def test_optimal_equals_exhaustive_on_wild_figures(wild_network):
    for seed in range(120):
        network = wild_network(12 + seed % 7, seed)
        assert_proven_at(plan(network, "optimal"), plan(network, "exhaustive").expected_cost)


@pytest.mark.parametrize(("third", "first", "cost"), [(1.99, "s2", 4.995), (2.01, "s1", 5.0025)])
def test_failure_theorem(third, first, cost):
    found = plan(parse("(AND s1 (OR s2 s3))", p=0.5, costs=[4, 1, third]), "optimal")
    assert_proven_at(found, cost)
    assert found.first_test == first


@pytest.mark.parametrize("family", ["mixed", "binary", "reliable"])
def test_fifty_switches_are_proven_and_the_dual_costs_the_same(family):
    network = random_network(family, 50, 1)
    found = plan(network, "optimal", Budget(effort=2))
    assert_proven_at(found, found.policy.lower_bound)
    assert_proven_at(plan(network.dual(), "optimal", Budget(effort=2)), found.expected_cost)


def balanced(depth):
    level = [f"s{number}" for number in range(2**depth)]
    for operator in ("AND", "OR", "AND", "OR", "AND", "OR", "AND")[:depth]:
        level = [f"({operator} {a} {b})" for a, b in zip(level[::2], level[1::2], strict=True)]
    return level[0]


@pytest.mark.parametrize("p", [0.01, 0.5, 0.62])
def test_equal_merits_prove_a_balanced_tree_at_once(p):
    network = parse(balanced(7), p=p, costs=3)
    least = plan(network, "depth-first").expected_cost
    assert_proven_at(plan(network, "optimal", Budget(effort=0.01)), least)


def test_equal_branches_are_searched_once():
    network = parse(balanced(5), p=0.6, costs=1)
    # Depth-first order is optimal on a uniform tree with equal figures (Tarsi, 1983).
    least = plan(network, "depth-first").expected_cost
    assert_proven_at(plan(network, "exhaustive", Budget(effort=0.5)), least)


def ladder(size):
    gates = "".join(f"({'OR' if rung % 2 else 'AND'} s{rung} " for rung in range(size - 1))
    return gates + "last" + ")" * (size - 1)


@pytest.mark.parametrize("odds", [0.9, 0.99, 0.999])
def test_a_ladder_of_equal_tests_is_proven_at_once(odds):
    network = parse(ladder(40), p=[odds, 1 - odds] * 20, costs=1)
    found = plan(network, "optimal", Budget(effort=0.1))
    assert_proven_at(found, found.policy.lower_bound)


def test_where_plans_tie_bounds_cost_little_more_than_enumeration():
    network = parse(ladder(17), p=0.5, costs=2.0 ** np.arange(17)[::-1])
    meter, search = Budget().start(10), Proof(network, use_bounds=False)
    assert search.run(meter) is None
    assert_proven_at(plan(network, "optimal", Budget(effort=1.5 * meter.spent)), search.upper)


def test_nearly_free_tests_leave_only_a_slight_gap():
    network = random_network("binary", 36, 0)
    free, cheap = (np.where(np.arange(36) % 2, network.costs, lamp) for lamp in (0, 1e-6))
    least = plan(network.with_costs(free), "optimal").expected_cost
    search = Proof(network.with_costs(cheap))
    search.run(Budget().start(0.3), improve=True)
    assert least * (1 - 1e-4) < search.lower <= search.upper < least * (1 + 1e-4)


def test_a_gate_wider_than_the_merit_order_holds():
    wide = " ".join(f"w{number}" for number in range(40))
    rng = np.random.default_rng(0)
    figures = {"p": rng.uniform(0.9, 0.99, 44), "costs": rng.uniform(1, 9, 44)}
    network = parse(f"(OR a (AND {wide} (OR b (AND c d))))", **figures)
    found = plan(network, "optimal")
    assert_proven_at(found, found.policy.lower_bound)
    assert_proven_at(plan(network, "exhaustive"), found.expected_cost)


@pytest.mark.parametrize("search", ["optimal", "exhaustive"])
def test_depth_two_is_proven_with_no_search_at_any_size(search):
    beads = " ".join(f"(OR a{number} b{number})" for number in range(2000))
    assert solve(parse(f"(AND {beads})", p=0.99, costs=1), search, Budget(effort=0)).proven_optimal


def test_free_tests_throughout_cost_nothing():
    network = random_network("binary", 40, 0)
    assert_proven_at(plan(network.with_costs(np.zeros(40)), "optimal"), 0)


def test_certain_switches_throughout_cost_the_cheapest_path():
    network = random_network("binary", 40, 0)
    certain = network.with_figures(Figures(np.ones(40), np.zeros(40), network.costs))
    assert_proven_at(plan(certain, "optimal"), certain.cost_floor())


def test_a_tiny_network_compiles_nothing():
    program = """
import sys
from switchdiag.networks import parse
from switchdiag.strategies.planning import plan
found = plan(parse("(AND (OR (AND a b) c) (OR d e))", p=0.7, costs=[1, 2, 3, 4, 5]), "optimal")
print(found.proven_optimal, "numba" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True False\n"


def test_free_tests_are_not_tried_in_every_order():
    network = random_network("binary", 40, 0)
    costs = np.where(np.arange(40) % 3, network.costs, 0)
    found = plan(network.with_costs(costs), "optimal", Budget(effort=0.5))
    assert_proven_at(found, found.policy.lower_bound)
