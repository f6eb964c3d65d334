import json
import pickle
import random
from fractions import Fraction
from itertools import product

import networkx as nx
import numpy as np
import pytest

from oracles import circuits
from oracles.general import random_circuit, random_mesh
from switchdiag.networks import Figures, InputError, build_network, parse
from switchdiag.networks.general import BddNetwork
from switchdiag.networks.general.circuit import circuit_formula
from switchdiag.networks.graphs import from_circuit
from switchdiag.scenarios import load_plan, save_plan
from switchdiag.strategies import Budget, expected_cost, plan, scoring, unfold
from switchdiag.strategies.core import sampling
from switchdiag.strategies.general.best_first import BestFirst
from switchdiag.strategies.general.choice import BY_MERIT, BY_PROOF
from switchdiag.strategies.general.expansion import _tests_and_charges
from switchdiag.strategies.general.fingerprints import (
    fingerprints_after,
    node_fingerprints,
    random_points,
)
from switchdiag.strategies.general.lower_bounds import lower_bounds_after
from switchdiag.strategies.general.rules import by_rule, proving_rule
from switchdiag.strategies.general.tuning import GeneralTuning
from switchdiag.strategies.registry import solve

TINY = Fraction(1, 10**14)
EXTREME_CHANCES = 0, 1, TINY, 1 - TINY, TINY**2, Fraction(999, 1000)
EXTREME_COSTS = 0, TINY, 1, 1, 10**12


def cases(count, size=6):
    """Every other one has NOTs, and two in three have extreme figures."""
    for seed in range(count):
        rng = random.Random(seed)
        circuit, odd = random_circuit(rng, size, seed % 2), seed % 3 * 0.35
        p, costs = {}, {}
        for name in (f"s{number}" for number in range(size)):
            usual = Fraction(rng.randint(1, 99), 100), rng.randint(1, 20)
            p[name] = Fraction(rng.choice(EXTREME_CHANCES) if rng.random() < odd else usual[0])
            costs[name] = Fraction(rng.choice(EXTREME_COSTS) if rng.random() < odd else usual[1])
        network = parse(circuits.polish(circuit), p=p, costs=costs)
        if isinstance(network, BddNetwork) and network.node_count:
            q = np.array([1 - p[name] for name in network.names], float)
            yield network.with_figures(Figures(network.p, q, network.costs)), circuit, p, costs


def fixed(circuit, name, outcome):
    """The circuit with one switch made a constant: an empty AND is closed, an empty OR open."""
    if isinstance(circuit, tuple):
        return (circuit[0], *(fixed(part, name, outcome) for part in circuit[1:]))
    return ("AND" if outcome else "OR",) if circuit == name else circuit


def grid(side, q):
    corners = (0, 0), (side - 1, side - 1)
    costs = np.random.default_rng(0).uniform(1, 10, 2 * side * (side - 1))
    return from_circuit(nx.grid_2d_graph(side, side), corners, q=q, costs=costs)


def test_no_lower_bound_after_a_test_passes_the_optimum():
    met = 0
    for network, circuit, p, costs in cases(200, size=5):
        nodes = network.start.nodes
        inputs = BestFirst(network)._inputs
        after = fingerprints_after(nodes, inputs.points)
        sides = []
        for verdict in 0, 1:
            tests, charges = _tests_and_charges(nodes, inputs._replace(verdict=verdict), after)
            sides.append(
                lower_bounds_after(nodes, inputs.chances, charges, verdict, inputs.most_detours)
            )
        for test, outcome in product(tests, (0, 1)):
            least = circuits.optimum(fixed(circuit, network.names[test], outcome), p, costs)
            bound = max(side[2 * test + outcome] for side in sides)
            assert 0 <= bound <= least * (1 + 1e-14)
            met += bound > 0.999 * least > 0
    assert met > 30


def test_fingerprints_are_equal_just_where_states_are():
    for network, *_ in cases(40):
        points, found = random_points(len(network.names)), set()
        after = fingerprints_after(network.start.nodes, points)
        for test in network.useful_tests(network.start):
            for outcome in 0, 1:
                state = network.after(network.start, test, outcome)
                found.add((state, tuple(after[2 * test + outcome])))
                if network.verdict(state) is None:
                    assert (
                        node_fingerprints(state.nodes, points)[-1] == after[2 * test + outcome]
                    ).all()
        assert len(found) == len(dict(found))


def test_the_bound_rises_to_the_optimum_of_brute_force():
    for network, circuit, p, costs in cases(120):
        least, search = circuits.optimum(circuit, p, costs), BestFirst(network)
        for effort in 1e-6, 1e-5, 3e-5, 1:
            found = search.run(Budget(effort).start(0))
            assert found.lower_bound <= least * (1 + 1e-12)
        assert found.proven_optimal
        cost = expected_cost(unfold(network, found), network)
        assert [cost, found.lower_bound] == pytest.approx([least] * 2, rel=1e-11, abs=0)


@pytest.mark.parametrize("lowest", [0.02, 0.3, 0.8])
def test_the_search_and_the_table_agree_on_meshes(lowest):
    for seed in range(12):
        edges, failing = random_mesh(random.Random(seed), 6, 11, seed % 3)
        circuit, rng = circuit_formula(edges, (0, 1), failing), np.random.default_rng(seed)
        count = len(circuit.names)
        p = rng.uniform(lowest, min(lowest + 0.4, 1), count)
        network = build_network(circuit, Figures(p, 1 - p, rng.integers(1, 2 + seed, count)))
        if isinstance(network, BddNetwork):
            found = BestFirst(network).run(Budget().start(5))
            assert found.proven_optimal
            assert found.lower_bound == pytest.approx(plan(network, "exhaustive").expected_cost)


def test_a_mesh_too_large_for_the_table_is_proven():
    network = grid(4, 0.1)
    found = plan(network)
    assert found.proven_optimal
    assert found.policy.lower_bound == pytest.approx(expected_cost(found.diagram, network), 1e-11)
    assert found.expected_cost < plan(network, "merit").expected_cost


def test_with_very_reliable_links_the_unlikely_states_need_no_search():
    network = grid(5, 1e-9)
    found = solve(network, "optimal", Budget(1))
    assert found.proven_optimal
    assert found.lower_bound == pytest.approx(network.cost_floor(), rel=1e-7)


@pytest.fixture(scope="module")
def stopped():
    """A search that is close enough for its book to be followed, with much left to the rule."""
    network = grid(4, 0.1)
    found = BestFirst(network).run(Budget(0.04).start(0))
    assert (found.proven_optimal, found.stopped_by) == (False, "budget")
    assert found.gauge
    return network, found


def test_a_stopped_search_has_a_plan_that_its_walk_follows():
    network = grid(4, 0.1)
    search = BestFirst(network, tuning=GeneralTuning(nodes_per_call=500))
    found = pickle.loads(pickle.dumps(search.run(Budget(0.04).start(0))))
    assert found.gauge
    worlds = network.draw(np.random.default_rng(0), 100)
    assert found.walk(worlds).tests.tolist() == network.sampler.follow(found, worlds).tests.tolist()
    assert network.cost_floor() < found.lower_bound < plan(network, "merit").expected_cost


def test_sampling_only_beyond_the_book_finds_the_exact_cost_more_closely(stopped):
    network, found = stopped
    exact = expected_cost(unfold(network, found), network)
    worlds = network.draw(np.random.default_rng(0), 2000)
    gauged, walked = found.gauge(worlds), found.walk(worlds).total(network.costs)
    assert abs(gauged.mean() - exact) < 4 * gauged.std() / np.sqrt(len(worlds))
    assert gauged.std() < walked.std() / 3


def test_a_search_that_is_far_from_done_follows_the_fast_rule():
    network = grid(4, 0.5)
    found = BestFirst(network).run(Budget(0.01).start(0))
    worlds, rule = network.draw(np.random.default_rng(0), 50), proving_rule(network)
    assert np.array_equal(found.walk(worlds).tests, by_rule(network, rule).walk(worlds).tests)


def test_a_saved_plan_reopens_with_no_search(stopped, tmp_path, monkeypatch):
    monkeypatch.setattr(scoring, "DIAGRAM_WORK", 0)
    monkeypatch.setattr(sampling, "MOST_INCIDENTS", 100)
    monkeypatch.delattr(BestFirst, "run")
    network, found = stopped
    path = tmp_path / "plan.json"
    made = scoring.score(network, found, "optimal")
    save_plan(made, path)
    loaded, worlds = load_plan(path), network.draw(np.random.default_rng(0), 300)
    assert (loaded.ci95, loaded.lower_bound) == (made.ci95, made.lower_bound)
    assert np.array_equal(loaded.walk(worlds).tests, made.walk(worlds).tests)
    assert loaded.problem.circuit.terminals == ("(0, 0)", "(3, 3)")

    data = json.loads(path.read_text())
    data["network"]["costs"] = [cost / 2 for cost in data["network"]["costs"]]
    path.write_text(json.dumps(data))
    edited = load_plan(path)
    assert edited.lower_bound < edited.expected_cost == pytest.approx(made.expected_cost / 2, 0.02)
    for opening in "3 99", "9 -1", "3", "3 -1 -1", "3 x":
        path.write_text(json.dumps(data | {"opening": opening}))
        with pytest.raises(InputError, match="make the plan again"):
            load_plan(path)


def test_the_floor_of_any_network_is_under_the_optimum():
    for network, circuit, p, costs in cases(90, size=5):
        assert network.cost_floor() <= circuits.optimum(circuit, p, costs) * (1 + 1e-13)


def test_on_a_long_mesh_detours_beat_the_other_fast_rules():
    rng, graph = np.random.default_rng(0), nx.grid_2d_graph(3, 20)
    p, costs = rng.uniform(0.8, 0.99, 97), rng.uniform(1, 10, 97)
    network = from_circuit(graph, ((0, 0), (2, 19)), p=p, costs=costs)
    worlds = network.draw(rng, 300)
    rules = proving_rule(network), BY_PROOF, BY_MERIT
    own, *others = (by_rule(network, rule).walk(worlds).total(network.costs) for rule in rules)
    assert own.mean() < 0.98 * min(each.mean() for each in others)
