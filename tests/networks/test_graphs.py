import random
from itertools import product
from math import prod

import networkx as nx
import pytest

from oracles import circuits
from oracles.general import network_for, random_general_case
from switchdiag.networks import InputError, SeriesParallel, parse
from switchdiag.networks.graphs import from_circuit, from_problem_tree, to_circuit, to_problem_tree


def connection_chance(graph, source, sink):
    edges, total = list(graph.edges(data="p")), 0
    for world in product((0, 1), repeat=len(edges)):
        closed = nx.Graph(edge[:2] for edge, on in zip(edges, world, strict=True) if on)
        closed.add_nodes_from([source, sink])
        if nx.has_path(closed, source, sink):
            total += prod(p if on else 1 - p for (_, _, p), on in zip(edges, world, strict=True))
    return total


def importances(network):
    return dict(zip(network.names, network.odds.birnbaum, strict=True))


@pytest.mark.parametrize("seed", range(30))
def test_any_graph_has_its_chance_of_a_connection(seed):
    rng, graph = random.Random(seed), nx.MultiGraph(nx.path_graph(5))
    graph.add_edges_from((rng.randrange(6), rng.randrange(6)) for _ in range(4))
    for _, _, data in graph.edges(data=True):
        data.update(p=rng.random(), cost=1)
    assert from_circuit(graph, (0, 3)).odds.p_closed == pytest.approx(
        connection_chance(graph, 0, 3)
    )


@pytest.mark.parametrize("seed", range(15))
def test_a_series_parallel_network_survives_its_circuit(seed):
    network = network_for(*circuits.random_case(random.Random(seed), 7))
    graph = to_circuit(network)
    back = from_circuit(graph)
    assert connection_chance(graph, "in", "out") == pytest.approx(network.odds.p_closed)
    assert isinstance(back, SeriesParallel)
    assert importances(back) == pytest.approx(importances(network))
    assert nx.is_arborescence(to_problem_tree(network))


@pytest.mark.parametrize("seed", range(25))
def test_any_network_survives_its_problem_tree(seed):
    network = network_for(*random_general_case(random.Random(seed), 6))
    back = from_problem_tree(to_problem_tree(network))
    assert back.odds.p_closed == pytest.approx(network.odds.p_closed)
    assert importances(back) == pytest.approx(importances(network))


def test_a_tiny_q_survives_both_conversions():
    network = parse("(OR a b)", q=1e-20, costs=1)
    for back in from_circuit(to_circuit(network)), from_problem_tree(to_problem_tree(network)):
        assert back.odds.p_open == pytest.approx(1e-40, 1e-12, 0)


def test_a_self_dual_grid_is_closed_half_of_the_time():
    """Bond percolation across n rows and n + 1 columns."""
    rows = 5
    grid = nx.grid_2d_graph(rows, rows + 1)
    ends = {0: "left", rows: "right"}
    graph = nx.MultiGraph([tuple(ends.get(end[1], end) for end in edge) for edge in grid.edges])
    assert from_circuit(graph, ("left", "right"), p=0.5, costs=1).odds.p_closed == pytest.approx(
        0.5
    )


def test_a_list_of_figures_follows_the_edges():
    graph = nx.Graph([("b", "c"), ("a", "b")])
    network = from_circuit(graph, ("a", "c"), p=[0.1, 0.2], costs=[1, 2])
    assert [network.names[switch] for switch in network.listed] == ["b-c", "b-a"]
    assert network.p[network.test_named("b-c")] == 0.1


@pytest.mark.parametrize(
    ("graph", "terminals", "words"),
    [
        (nx.Graph([("in", "out")]), ("in", "otu"), "did you mean 'out'"),
        (nx.Graph([("in", "a"), ("b", "out")]), ("in", "out"), "no edges lead"),
        (nx.Graph([("in", "out")]), ("in", "in"), "both terminals"),
        (nx.DiGraph([("in", "out")]), ("in", "out"), "both ways"),
        (nx.Graph([("in", "out")]), ("in", "out"), "switch in-out has no probability"),
    ],
)
def test_a_faulty_circuit_is_named(graph, terminals, words):
    with pytest.raises(InputError, match=words):
        from_circuit(graph, terminals, costs=1)


def test_a_faulty_problem_tree_is_named():
    with pytest.raises(InputError, match="cycle: 0 → 1 → 0"):
        from_problem_tree(nx.DiGraph([(0, 1), (1, 0)]), p=0.5, costs=1)
    with pytest.raises(InputError, match="gate 0: it needs an operator"):
        from_problem_tree(nx.DiGraph([(0, "a"), (0, "b")]), p=0.5, costs=1)
