"""Each rule against its definition, worked out the slow way."""

import random
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

from oracles import circuits
from switchdiag.networks import InputError, merit_factors, parse
from switchdiag.scenarios import random_network
from switchdiag.strategies import Budget, find_strategy, plan
from switchdiag.strategies.core.sampling import estimate, sample
from switchdiag.strategies.series_parallel.bead_choice import LINK_WORK, BeadChoice
from switchdiag.strategies.series_parallel.resistor import resistances
from switchdiag.strategies.series_parallel.tuning import Detours

FAMILIES = "mixed", "binary", "reliable", "ladder"


def choices(network, strategy):
    """What is left at each step of the plan, and the name of the switch that it tests there."""
    diagram = plan(network, strategy).diagram
    for state, test in zip(diagram.states(network), diagram.tests, strict=True):
        yield network.remainder(state), network.names[test]


def nested(network):
    formula = network.formula

    def grow(node):
        if node >= 0:
            return formula.names[node]
        gate = formula.gates[~node]
        return (gate.operator.value, *map(grow, gate.inputs))

    return grow(formula.root)


def bead(circuit, p, costs):
    """Berlekamp's stand-in for a circuit: its P, its cost and its first test."""
    if isinstance(circuit, str):
        return p[circuit], costs[circuit], circuit
    series = circuit[0] == "AND"
    parts = [bead(part, p, costs) for part in circuit[1:]]
    parts.sort(key=lambda part: -(1 - part[0] if series else part[0]) / part[1])
    reached, cost = 1, 0
    for closed, own_cost, _ in parts:
        cost += reached * own_cost
        reached *= closed if series else 1 - closed
    return reached if series else 1 - reached, cost, parts[0][2]


def test_berlekamp_starts_over_on_beads_and_depth_first_does_not():
    rng = random.Random(3)
    for _ in range(30):
        circuit, p, costs = circuits.random_case(rng, 14)
        network = parse(circuits.polish(circuit), p=p, costs=costs)
        for left, chosen in choices(network, "berlekamp"):
            assert chosen == bead(nested(left), p, costs)[2]
        fixed = float(bead(nested(network), p, costs)[1])
        assert plan(network, "depth-first").expected_cost == pytest.approx(fixed)


def test_berlekamp_is_optimal_at_depth_two():
    rng = random.Random(4)
    circuit = ("AND", ("OR", "s0", "s1", "s2"), "s3", ("OR", "s4", "s5"))
    for _ in range(25):
        _, p, costs = circuits.random_case(rng, 6, extremes=True)
        found = plan(parse(circuits.polish(circuit), p=p, costs=costs), "berlekamp")
        assert found.proven_optimal
        assert found.expected_cost == pytest.approx(float(circuits.optimum(circuit, p, costs)))


@pytest.mark.parametrize("factor", ["f1", "f2", "f3", "f4", "f5"])
def test_merit_takes_the_largest_of_any_of_banks_factors(factor):
    for family in FAMILIES:
        for left, chosen in choices(random_network(family, 12, 0), "merit"):
            scores = getattr(merit_factors(left), factor)
            assert chosen == left.names[np.argmax(scores >= scores.max() * (1 - 1e-9))]


def test_merit_still_ranks_where_p_underflows():
    size = 3000
    costs = [2] * size
    costs[1234] = 1
    network = parse(f"(AND {' '.join(f's{i}' for i in range(size))})", p=0.5, costs=costs)
    assert network.odds.p_closed == 0
    assert find_strategy("merit", network)(network)(network.start) == 1234


@pytest.mark.parametrize("strategy", ["merit", "berlekamp", "resistor", "cheapest"])
def test_ties_go_to_the_first_switch_and_free_tests_come_first(strategy):
    circuit = "(OR (AND a b) (AND c d (OR e f)))"
    even = parse(
        "(OR (AND a (OR b c)) (AND d (OR e f)))", p=0.5, costs=[0.1 + 0.2, 9, 9, 0.3, 9, 9]
    )
    assert plan(even, strategy).first_test == "a"
    assert plan(parse(circuit, p=0.5, costs=[1, 0, 5, 5, 5, 5]), strategy).first_test == "b"


def kirchhoff(network):
    """Each switch's voltage and resistance, from the nodal equations."""
    graph = nx.MultiGraph()
    ohms = dict(zip(network.names, resistances(network.p, network.q), strict=True))
    ends = {}

    def wire(circuit, one, other):
        if isinstance(circuit, str):
            ends[circuit] = one, other
            graph.add_edge(one, other, weight=1 / ohms[circuit])
        elif circuit[0] == "OR":
            for part in circuit[1:]:
                wire(part, one, other)
        else:
            joints = [one, *(object() for _ in circuit[2:]), other]
            for at, part in enumerate(circuit[1:]):
                wire(part, joints[at], joints[at + 1])

    wire(nested(network), "in", "out")
    nodes = ["in", "out", *(node for node in graph if node not in ("in", "out"))]
    laplacian = nx.laplacian_matrix(graph, nodes).toarray()
    inner = np.linalg.solve(laplacian[2:, 2:], -laplacian[2:, 0])
    potential = dict(zip(nodes, [1, 0, *inner], strict=True))
    volts = [potential[ends[name][0]] - potential[ends[name][1]] for name in network.names]
    return np.array(volts), np.array(list(ohms.values()))


@pytest.mark.parametrize("variant", ["voltage", "current", "power"])
def test_resistor_follows_kirchhoffs_laws(variant):
    for seed in range(4):
        for left, chosen in choices(random_network("mixed", 10, seed), f"resistor:{variant}"):
            volts, ohms = kirchhoff(left)
            scores = {"voltage": volts, "current": volts / ohms, "power": volts**2 / ohms}[variant]
            scores = scores / left.costs
            assert scores[left.test_named(chosen)] == pytest.approx(scores.max())


def test_an_unknown_variant_is_refused():
    network = random_network("mixed", 4, 0)
    for strategy in "resistor:heat", "test-at-a-time:0", "merit:2":
        with pytest.raises(InputError, match=strategy.split(":")[1]):
            plan(network, strategy)


@pytest.mark.parametrize("family", FAMILIES[:3])
def test_look_ahead_beats_merit_and_rollout_beats_berlekamp(family):
    networks = [random_network(family, 20, seed) for seed in range(8)]
    merit, ahead, berlekamp, rollout = (
        np.array([plan(network, strategy).expected_cost for network in networks])
        for strategy in ("merit", "test-at-a-time", "berlekamp", "rollout")
    )
    assert (ahead / merit).mean() < 1
    assert (rollout <= berlekamp + 1e-9).all()
    assert rollout.sum() < berlekamp.sum()


def test_rollout_solves_a_small_network_exactly():
    for seed in range(10):
        network = random_network("binary", 12, seed)
        best = plan(network, "exhaustive").expected_cost
        assert plan(network, "rollout").expected_cost == pytest.approx(best)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("strategy", ["merit", "berlekamp", "resistor", "listed", "cheapest"])
def test_updating_along_one_path_chooses_as_starting_over_does(family, strategy):
    network = random_network(family, 400, 1)
    solve = find_strategy(strategy, network)
    worlds = network.draw(np.random.default_rng(0), 5)
    afresh = network.sampler.follow(lambda state: solve(network)(state), worlds).tests.tolist()
    assert network.sampler.follow(solve(network), worlds).tests.tolist() == afresh
    assert solve(network).walk(worlds).tests.tolist() == afresh


def test_garbage_from_a_wide_gate_is_collected_without_changing_a_choice():
    rng = np.random.default_rng(0)
    branches = (f"(AND (OR a{i} b{i}) (OR c{i} d{i}))" for i in range(200))
    text = f"(OR {' '.join(branches)})"
    network = parse(text, p=rng.uniform(0.01, 0.05, 800), costs=rng.uniform(1, 2, 800) ** 5)
    worlds = network.draw(rng, 3)
    choice = BeadChoice(network, Detours())
    afresh = network.sampler.follow(lambda state: BeadChoice(network, Detours())(state), worlds)
    assert choice.walk(worlds).tests.tolist() == afresh.tests.tolist()
    assert choice.walked_work / LINK_WORK > 3 * len(choice.pool.beads)  # more than fits at once


def test_the_gauge_is_unbiased_and_steadier_than_the_costs():
    network = random_network("binary", 7, 2)
    rows = np.array([list(w.values()) for w in circuits.worlds(network.names)], np.uint8)
    chances = np.where(rows, network.p, network.q).prod(axis=1)
    for detours in Detours(), Detours(2, 0.0):
        choice = BeadChoice(network, detours)
        assert chances @ choice.gauge(rows) == pytest.approx(
            plan(network, lambda _, c=choice: c).expected_cost
        )

    network = random_network("mixed", 300, 0)
    choice = BeadChoice(network, Detours())
    costs = sample(network, lambda worlds: choice.walk(worlds).total(network.costs), 500)
    assert sample(network, choice.gauge, 500).std() < costs.std() / 3


def test_auto_improves_on_berlekamp_where_nothing_is_proven():
    network = random_network("binary", 1000, 4)
    found, usual = plan(network, "auto", Budget(effort=1)), plan(network, "berlekamp")
    saving = sample(network, usual.policy.gauge, 400, 99) - sample(
        network, found.policy.gauge, 400, 99
    )
    assert estimate(saving).ci95[0] > 0
    assert (found.exact, found.proven_optimal, found.stopped_by) == (False, False, "budget")
    assert network.cost_floor() < found.lower_bound < found.ci95[0] < found.expected_cost


def test_depth_two_is_proven_at_any_size():
    text = f"(AND {' '.join(f'(OR a{i} b{i})' for i in range(10_000))})"
    found = plan(parse(text, p=0.5, costs=1), "auto")
    assert found.proven_optimal
    assert found.expected_cost == pytest.approx(float(Fraction(3, 2) / Fraction(1, 4)))
