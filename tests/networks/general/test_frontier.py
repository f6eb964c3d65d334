import pickle
import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from oracles.general import conducts, random_mesh
from switchdiag.networks import Figures, InputError, LimitError, SeriesParallel, build_network
from switchdiag.networks.general import DiagramTuning
from switchdiag.networks.general.circuit import circuit_formula


def figures(count, q=0.1):
    q = np.broadcast_to(q, count)
    return Figures(1 - q, q, np.ones(count))


def built(edges, terminals=(0, 1), failing=None):
    circuit = circuit_formula(edges, terminals, failing)
    return build_network(circuit, figures(len(circuit.names)))


def named(pairs):
    return [(one, other, f"{one}-{other}") for one, other in pairs]


def test_the_diagram_and_the_gates_both_tell_if_the_terminals_are_joined():
    meshes = 0
    for seed in range(80):
        rng = random.Random(seed)
        edges, failing = random_mesh(rng, size := rng.randint(4, 9), 2 * size, seed % 5)
        network = pickle.loads(pickle.dumps(built(edges, failing=failing)))
        assert (network.circuit.edges, network.circuit.failing) == (edges, failing)
        meshes += not isinstance(network, SeriesParallel)
        names = network.circuit.names
        worlds = [{name: rng.random() < 0.6 for name in names} for _ in range(40)]
        gated = build_network(network.formula, network.figures)
        assert type(gated) is type(network)
        assert gated.odds.birnbaum == pytest.approx(network.odds.birnbaum)
        for each in network, gated:
            table = np.array([[world[name] for name in each.names] for world in worlds], np.uint8)
            assert each.is_closed(table).tolist() == [conducts(edges, failing, w) for w in worlds]
    assert 30 < meshes < 80


def test_importances_in_a_mesh_keep_their_digits():
    for seed in range(20):
        rng = random.Random(seed)
        edges, failing = random_mesh(rng, 7, 14, 2)
        if (circuit := circuit_formula(edges, (0, 1), failing)).mesh:
            q = np.array([Fraction(1, 10 ** rng.choice([1, 12, 24])) for _ in circuit.names])
            network = build_network(circuit, figures(len(q), q.astype(float)))
            for switch, found in enumerate(network.odds.birnbaum):
                ends = [np.where(np.arange(len(q)) == switch, fixed, q) for fixed in (0, 1)]
                high, low = (network.closed_under(1 - each, each) for each in ends)
                assert found == pytest.approx(float(high - low), rel=1e-9, abs=0)


def test_a_grid_has_its_published_count_of_joining_sets():
    """Of the 4,096 sets of links of a 3 by 3 grid, 1,135 join opposite corners."""
    pairs = [(a, b) for a, b in combinations(range(9), 2) if b - a == 3 or (b - a == 1 and b % 3)]
    half = np.full(12, Fraction(1, 2))
    assert built(named(pairs), (0, 8)).closed_under(half, half) == Fraction(1135, 4096)


def test_a_dense_mesh_that_hangs_by_one_junction_costs_nothing():
    bridge = [(0, "a"), (0, "b"), ("a", "b"), ("a", 1), ("b", 1)]
    network = built(named([*bridge, *combinations(["a", *range(2, 30)], 2)]))
    assert len(network.useful_tests(network.start)) == 5


def test_two_edges_of_a_mesh_may_share_a_switch():
    edges = [(0, 2, "x"), (0, 3, "y"), (2, 3, "z"), (2, 1, "y"), (3, 1, "x")]
    assert built(edges).odds.p_closed == pytest.approx(0.81 + 0.18 * 0.9)


def test_a_mesh_past_the_limit_is_refused():
    circuit = circuit_formula(named(combinations(range(7), 2)), (0, 1))
    tuning = DiagramTuning(most_states=50, most_nodes=50)
    with pytest.raises(LimitError, match="limit"):
        build_network(circuit, figures(len(circuit.names)), tuning=tuning)


def test_a_failing_junction_must_exist():
    with pytest.raises(InputError, match="no edge touches the junction 'hbu'"):
        circuit_formula(named([(0, "hub"), ("hub", 1)]), (0, 1), {"hbu": "power"})
