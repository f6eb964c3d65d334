import random
from functools import partial

import numpy as np
import pytest

from oracles import circuits
from oracles.general import network_for, random_general_case
from switchdiag import worth
from switchdiag.networks import UnfitError, parse
from switchdiag.networks.general import GeneralNetwork
from switchdiag.strategies import Budget, expected_cost, plan, strategies_for, unfold
from switchdiag.strategies.core.driver import drive
from switchdiag.strategies.general.choice import BY_DETOUR, BY_MERIT, BY_PROOF, BY_RANK
from switchdiag.strategies.general.rollout import rollout
from switchdiag.strategies.general.rules import by_rule
from switchdiag.strategies.general.tuning import GeneralTuning
from switchdiag.strategies.general.twins import twin_groups
from switchdiag.strategies.general.voting import count_in_order, voting_rule
from switchdiag.strategies.scoring import score


def general_cases(count, largest=7):
    for seed in range(count):
        rng = random.Random(seed)
        size = rng.randint(3, largest)
        circuit, p, costs = random_general_case(rng, size, seed % 2, extremes=seed % 3 == 0)
        network = network_for(circuit, p, costs)
        if isinstance(network, GeneralNetwork):
            yield network, circuit, p, costs


def random_vote(seed, count):
    rng = random.Random(seed)
    _, p, costs = random_general_case(rng, count, extremes=seed % 2)
    circuit = ("ATLEAST", rng.randint(2, count - 1), *p)
    return network_for(circuit, p, costs), circuit, p, costs


def every_world(network):
    return np.array([list(world.values()) for world in circuits.worlds(network.names)], np.uint8)


def same_paths(one, other):
    return all(np.array_equal(*pair) for pair in zip(one, other, strict=True))


def test_optimal_equals_brute_force():
    with_twins = 0
    for network, circuit, p, costs in general_cases(130):
        found = plan(network, "optimal")
        assert found.proven_optimal
        assert found.expected_cost == pytest.approx(circuits.optimum(circuit, p, costs), 1e-9)
        assert network.cost_floor() <= found.expected_cost + 1e-9
        with_twins += any(len(group) > 1 for group in twin_groups(network))
    assert with_twins > 15


@pytest.mark.parametrize("seed", range(12))
def test_twins_in_a_vote_lose_nothing_by_their_fixed_order(seed):
    _, p, costs = random_general_case(random.Random(seed), 8)
    parts = ("AND", "s0", "s1", "s2"), ("OR", "s3", ("NOT", "s4"), "s5"), ("AND", "s6", "s7")
    circuit = ("ATLEAST", 2, *parts)
    network = network_for(circuit, p, costs)
    assert sorted(map(len, twin_groups(network))) == [2, 3, 3]
    assert plan(network).expected_cost == pytest.approx(circuits.optimum(circuit, p, costs))


def test_every_strategy_reaches_the_right_verdict_in_every_world():
    for network, circuit, p, _ in general_cases(30, largest=5):
        for name in strategies_for(network):
            policy = plan(network, name).policy
            for world in circuits.worlds(list(p)):
                state = network.start
                while network.verdict(state) is None:
                    test = policy(state)
                    assert test in network.useful_tests(state)
                    state = network.after(state, test, world[network.names[test]])
                assert (str(state) == "closed") == circuits.is_closed(circuit, world)


def test_merit_starts_with_the_largest_factor_by_size():
    for network, circuit, p, costs in general_cases(60, largest=6):
        useful = [network.names[test] for test in network.useful_tests(network.start)]
        if useful and all(costs.values()):
            factors = {
                name: p[name]
                * (1 - p[name])
                * abs(circuits.birnbaum(circuit, p, name))
                / costs[name]
                for name in useful
            }
            assert factors[plan(network, "merit").first_test] == max(factors.values())


def test_rollout_is_no_worse_than_merit_under_any_budget():
    gains = 0
    for network, *_ in general_cases(60):
        usual = plan(network, "merit").expected_cost
        for effort in 0.005, 1:
            cost = plan(network, "rollout", Budget(effort)).expected_cost
            assert cost <= usual + 1e-9
        gains += cost < usual - 1e-9
    assert gains > 3


def test_compiled_walks_make_the_tests_of_their_policies():
    for network, *_ in general_cases(60):
        if network.useful_tests(network.start) and hasattr(network.start, "nodes"):
            order = np.argsort(network.costs)
            for rule in (
                by_rule(network, BY_RANK, order),
                by_rule(network, BY_MERIT),
                by_rule(network, BY_PROOF),
                by_rule(network, BY_DETOUR),
            ):
                worlds = every_world(network)
                assert same_paths(rule.walk(worlds), unfold(network, rule).walk(worlds))


def test_on_a_huge_diagram_the_plan_is_right_and_its_walk_follows_it():
    solver = partial(rollout, tuning=GeneralTuning(most_search_nodes=0))
    for network, circuit, *_ in general_cases(60, largest=6):
        found = score(network, drive(solver, network, Budget(0).start(0)), "rollout")
        if found.policy.walk and found.diagram:
            worlds = every_world(network)
            paths = found.policy.walk(worlds)
            assert same_paths(paths, found.diagram.walk(worlds))
            for world, tests in zip(worlds, np.split(paths.tests, paths.starts[1:-1]), strict=True):
                alike = worlds[(worlds[:, tests] == world[tests]).all(axis=1)]
                each = (dict(zip(network.names, other, strict=True)) for other in alike)
                assert len({circuits.is_closed(circuit, other) for other in each}) == 1


@pytest.mark.parametrize("seed", range(25))
def test_the_k_of_n_rule_is_optimal_and_knows_its_cost(seed):
    network, circuit, p, costs = random_vote(seed, 3 + seed % 5)
    rule, least = voting_rule(network), circuits.optimum(circuit, p, costs)
    diagram, worlds = unfold(network, rule), every_world(network)
    assert rule.lower_bound == pytest.approx(least)
    assert expected_cost(diagram, network) == pytest.approx(least)
    assert plan(network, "exhaustive").expected_cost == pytest.approx(least)
    assert same_paths(rule.walk(worlds), diagram.walk(worlds))
    cheapest, order = plan(network, "cheapest"), np.argsort(network.costs, kind="stable")
    assert same_paths(count_in_order(network, order, worlds), cheapest.diagram.walk(worlds))


def test_a_vote_tells_what_each_test_is_worth():
    network = parse("(ATLEAST 2 a b c)", p=0.5, costs=1)
    assert all(row.needed for row in worth(network))


def test_a_large_vote_has_an_exact_cost_that_its_walks_bear_out():
    network, *_ = random_vote(2, 600)
    rule = voting_rule(network)
    costs = rule.walk(network.draw(np.random.default_rng(0), 2000)).total(network.costs)
    assert abs(costs.mean() - rule.lower_bound) < 4 * costs.std() / np.sqrt(len(costs))


def test_a_table_that_does_not_fit_gives_a_plan_and_claims_no_proof():
    network = parse("(ATLEAST 2 (OR a b) (OR b c) (AND c d) e)", p=0.6, costs=[1, 2, 3, 4, 5])
    found = plan(network, "optimal", Budget(memory=100))
    assert (found.proven_optimal, found.stopped_by) == (False, "memory limit")
    assert plan(network, "rollout", Budget(memory=100)).stopped_by == "memory limit"
    assert found.lower_bound <= plan(network, "optimal").expected_cost <= found.expected_cost


@pytest.mark.parametrize("strategy", ["auto", "optimal", "rollout", "merit", "listed"])
def test_a_constant_circuit_needs_no_test(strategy):
    found = plan(parse("(AND a (NOT a))", p=0.5, costs=1), strategy)
    assert (found.expected_cost, found.first_test, found.proven_optimal) == (0, None, True)


def test_a_series_parallel_strategy_names_those_that_fit():
    with pytest.raises(UnfitError, match=r"needs a series-parallel network.*use auto"):
        plan(parse("(ATLEAST 2 a b c)", p=0.5, costs=1), "berlekamp")


def test_a_walk_is_right_when_its_memory_is_full():
    network = parse("(ATLEAST 2 (OR a b) (OR b c) (AND c d) e)", p=0.6, costs=[1, 2, 3, 4, 5])
    rule = by_rule(network, BY_MERIT, tuning=GeneralTuning(most_cached_choices=6))
    worlds = every_world(network)
    for _ in range(2):
        assert same_paths(rule.walk(worlds), unfold(network, rule).walk(worlds))


@pytest.mark.parametrize("size", [6, 16])
def test_negated_switches_leave_a_network_its_series_parallel_proof(size):
    circuit, p, costs = circuits.random_case(random.Random(size), size)
    flipped = list(p)[::3]

    def negated(part):
        if isinstance(part, str):
            return ("NOT", part) if part in flipped else part
        return (part[0], *map(negated, part[1:]))

    swapped = p | {name: 1 - p[name] for name in flipped}
    found = plan(network_for(("NOT", negated(circuit)), swapped, costs), "optimal")
    assert found.proven_optimal
    if found.policy.walk:
        worlds = found.problem.draw(np.random.default_rng(0), 50)
        assert same_paths(found.policy.walk(worlds), found.diagram.walk(worlds))
    assert found.expected_cost == pytest.approx(plan(network_for(circuit, p, costs)).expected_cost)
