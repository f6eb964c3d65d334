"""General networks: the reach of `optimal`, what the fast rules lose, and the size limit.

python -m benchmarks.general
"""

import random
import resource
import subprocess
import sys
import time
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np

from benchmarks.measure import best_time
from switchdiag.networks import Network, parse, parse_formula
from switchdiag.networks.graphs import from_circuit
from switchdiag.strategies import plan

MEMORY_CAP = 2_000_000_000


def priced(expression: str, seed: int = 0) -> Network:
    """The network of `expression`, with random chances and costs."""
    rng = np.random.default_rng(seed)
    count = len(parse_formula(expression).names)
    return parse(expression, p=rng.uniform(0.1, 0.9, count), costs=rng.uniform(1, 10, count))


def random_paths(switches: int) -> str:
    """So many paths that the network has no twins and no modules to help a search."""
    rng = random.Random(0)
    paths = []
    for _ in range(120):
        names = " ".join(f"s{switch}" for switch in rng.sample(range(switches), 6))
        paths.append(f"(AND {names})")
    return f"(OR {' '.join(paths)})"


def random_mesh(seed: int, lowest_p: float) -> Network:
    """Eight sites with three links each, between the first site and the one furthest from it."""
    rng = np.random.default_rng(seed)
    graph = nx.random_regular_graph(3, 8, seed)
    graph = graph if nx.is_connected(graph) else nx.cubical_graph()
    far = max(graph, key=nx.single_source_shortest_path_length(graph, 0).__getitem__)
    p, costs = rng.uniform(lowest_p, 0.99, 12), rng.uniform(1, 10, 12)
    return from_circuit(graph, (0, far), p=p, costs=costs)


def reach() -> None:
    """Time the proofs of large cases, and P with all importances on grids."""
    vote = "(ATLEAST 10000 " + " ".join(f"s{at}" for at in range(20_000)) + ")"
    for label, expression in ("16 switches", random_paths(16)), ("10,000 of 20,000", vote):
        network = priced(expression)
        assert plan(network, "optimal").proven_optimal
        print(f"optimal, {label}: {best_time(partial(plan, network, 'optimal'), 1):.2f} s")
    for side in 6, 8, 10:
        corners = (0, 0), (side - 1, side - 1)
        build = partial(from_circuit, nx.grid_2d_graph(side, side), corners, p=0.9, costs=1)
        print(f"P and H, {side} by {side} grid: {best_time(lambda b=build: b().odds, 1):.2f} s")


def excess() -> None:
    """How much dearer than the optimum each other strategy is, on random meshes."""
    for lowest_p in 0.1, 0.9:
        networks = [random_mesh(seed, lowest_p) for seed in range(20)]
        least = np.array([plan(network, "optimal").expected_cost for network in networks])
        for name in "rollout", "test-at-a-time", "merit", "cheapest":
            over = [plan(network, name).expected_cost for network in networks] / least - 1
            print(f"p from {lowest_p}, {name}: mean {over.mean():.2%}, worst {over.max():.2%}")


def refusal() -> None:
    """A network whose diagram is too large must be refused before the memory runs out."""
    pairs = random.Random(0).sample(list(combinations(range(200), 2)), 600)
    expression = f"(AND {' '.join(f'(OR s{one} s{other})' for one, other in pairs)})"
    started = time.perf_counter()
    ended = subprocess.run(
        [sys.executable, "-m", "switchdiag.cli", "inspect", "--symbolic", expression],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
        capture_output=True,
        text=True,
    )
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert ended.returncode == 2, ended.stderr
    assert "passes the limit" in ended.stderr, ended.stderr
    print(
        f"refused under a cap of {MEMORY_CAP / 1e9} GB: {used.ru_utime + used.ru_stime:.1f} s of "
        f"CPU, {time.perf_counter() - started:.1f} s in all, {used.ru_maxrss / 1024:.0f} MB"
    )


if __name__ == "__main__":
    refusal()
    reach()
    excess()
