"""P with all importances against relibmss, and how `inspect` grows with the network.

python -m benchmarks.networks
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import relibmss

from benchmarks.measure import best_time, run_command
from switchdiag.networks import Odds, SeriesParallel, parse
from switchdiag.networks.formula import Operator
from switchdiag.scenarios import random_network, scenario_text

SEED = 7001


def ours(text: str, network: SeriesParallel) -> Odds:
    return parse(text, p=network.p, costs=network.costs).odds


def theirs(network: SeriesParallel, chances: dict[str, float]) -> tuple[float, dict[str, float]]:
    """The peer starts from gates that are already parsed."""
    system = relibmss.BSS()
    switches = [system.defvar(name) for name in network.names]
    gates = []
    for gate in network.formula.gates:
        inputs = [switches[node] if node >= 0 else gates[~node] for node in gate.inputs]
        gates.append(system.And(inputs) if gate.operator is Operator.AND else system.Or(inputs))
    top = system.getbdd(gates[-1])
    return top.prob(chances), top.bmeas(chances)


def against_relibmss() -> None:
    print("P and all importances at 10,000 switches, building included")
    for family in "mixed", "binary", "reliable":
        network = random_network(family, 10_000, SEED)
        chances = dict(zip(network.names, network.p.tolist(), strict=True))
        closed, slopes = theirs(network, chances)
        assert np.isclose(closed, network.odds.p_closed)
        assert np.allclose([slopes[name] for name in network.names], network.odds.birnbaum)
        job = partial(ours, str(network), network)
        for _ in range(5):  # enough work for the kernels to be compiled
            job()
        mine, peer = best_time(job, 9), best_time(partial(theirs, network, chances), 9)
        print(
            f"  {family:9}{mine * 1e3:6.1f} ms; relibmss {peer * 1e3:6.1f} ms; {peer / mine:.1f}x"
        )


def growth() -> None:
    print("switchdiag inspect --json, from 10,000 to 100,000 switches")
    with tempfile.TemporaryDirectory() as name:
        for family in "mixed", "ladder":
            runs = []
            for size in 10_000, 100_000, 100_000:  # the last is sure of a warm cache
                path = Path(name, "network.toml")
                path.write_text(scenario_text(random_network(family, size, SEED)))
                runs.append(run_command(["inspect", path, "--json"], Path(name)))
            small, _, large = runs
            print(
                f"  {family:9}{small.seconds:.2f} s to {large.seconds:.2f} s "
                f"({large.seconds / small.seconds:.1f}x); {small.megabytes:.0f} MB to "
                f"{large.megabytes:.0f} MB ({large.megabytes / small.megabytes:.1f}x)"
            )


if __name__ == "__main__":
    against_relibmss()
    growth()
