"""Real topologies: P and all importances beside Graphillion's P, and the reach of `optimal`.

python -m benchmarks.meshes FOLDER [EFFORT]

FOLDER has an expected.tsv with the columns file, from, to and p_closed (every link at 0.9).
A gap runs from the proven bound to the top of the cost's 95% interval.
"""

import csv
import os
import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from benchmarks.measure import best_time, within
from switchdiag.networks.graphs import from_circuit
from switchdiag.strategies import Budget, plan

SEEDS = 1, 2, 3

PEER_SECONDS = 1.5
"""For all the runs of the peer in one order. A bad order would not end."""


class Topology(NamedTuple):
    name: str
    graph: nx.MultiGraph
    terminals: tuple[Any, Any]
    p_closed: float
    """The known P, with every link at 0.9."""


def topologies(folder: Path) -> Iterator[Topology]:
    for row in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        text = (folder / row["file"]).read_text()
        terminals = row["from"], row["to"]
        if row["file"].endswith(".csv"):
            links = [(link["from"], link["to"]) for link in csv.DictReader(text.splitlines())]
        else:
            whole = nx.parse_gml(text.replace("graph [", "graph [ multigraph 1", 1), label="id")
            numbers = {label: node for node, label in whole.nodes(data="label")}
            links = list(whole.edges())
            terminals = numbers[row["from"]], numbers[row["to"]]
        yield Topology(row["file"], nx.MultiGraph(links), terminals, float(row["p_closed"]))


def against_peer(topology: Topology) -> float:
    """Graphillion's time divided by ours. Both start from a graph in memory.

    The peer is given parallel links as one. Its time is that of its fastest order of edges: any of
    its traversals, from its own choice of a source or from either terminal.
    """
    from graphillion import GraphSet  # pyright: ignore[reportMissingImports]

    name, graph, terminals, p_closed = topology
    chances = {link: 1 - 0.1 ** graph.number_of_edges(*link) for link in graph.edges()}

    def peer(traversal: str = "greedy", source: Any = None) -> float:
        GraphSet.set_universe(list(chances), traversal, source)
        return GraphSet.reliability(chances, list(terminals))

    def ours() -> float:
        return from_circuit(graph, terminals, p=0.9, costs=1).odds.p_closed

    assert np.allclose([ours(), peer()], p_closed, rtol=1e-11, atol=0)
    own = best_time(ours)
    orders = product(("greedy", "bfs", "dfs", "as-is"), (None, *terminals))
    times = [within(PEER_SECONDS, partial(best_time, partial(peer, *order))) for order in orders]
    theirs = min(filter(None, times))
    print(f"{name:18} {1e3 * own:7.2f} ms, Graphillion {1e3 * theirs:7.2f} ms")
    return theirs / own


def reach(topology: Topology, effort: float) -> None:
    """Print the proof or the gap that `optimal` reaches, for each seed of random figures."""
    links = topology.graph.number_of_edges()
    results = []
    for rng in map(np.random.default_rng, SEEDS):
        p, costs = rng.uniform(0.8, 0.99, links), rng.uniform(1, 10, links)
        network = from_circuit(topology.graph, topology.terminals, p=p, costs=costs)
        started = time.process_time()
        found = plan(network, "optimal", Budget(effort))
        most = found.ci95[1] if found.ci95 else found.expected_cost
        claim = "proven" if found.proven_optimal else f"{1 - found.lower_bound / most:6.2%}"
        results.append(f"{claim} in {time.process_time() - started:4.1f} s")
    print(f"{topology.name:18} {links:4} links:", ", ".join(results), flush=True)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = "1"
    cases = list(topologies(Path(sys.argv[1])))
    large = from_circuit(nx.grid_2d_graph(9, 9), ((0, 0), (8, 8)), p=0.9, costs=1)
    print(f"kernels loaded by a 9 by 9 grid, with P = {large.odds.p_closed:.6f}")
    print(f"{geometric_mean(map(against_peer, cases)):.1f} times as fast, in geometric mean")
    for case in cases:
        reach(case, float(sys.argv[2]) if sys.argv[2:] else 2)
