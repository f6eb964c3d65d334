"""P with all importances against relibmss, and how `inspect` grows with the network.

python -m benchmarks.networks
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import best_time, run_command
from benchmarks.relibmss_peer import odds_by_relibmss, variable_orders
from switchdiag.networks import Odds, SeriesParallel, parse
from switchdiag.scenarios import random_network, scenario_text

SEED = 7001


def ours(text: str, network: SeriesParallel) -> Odds:
    return parse(text, p=network.p, costs=network.costs).odds


def against_relibmss() -> None:
    """The peer starts from gates that are already parsed, and runs in its fastest order."""
    print("P and all importances at 10,000 switches, building included")
    for family in "mixed", "binary", "reliable":
        network = random_network(family, 10_000, SEED)
        chances = dict(zip(network.names, network.p.tolist(), strict=True))
        theirs = partial(odds_by_relibmss, network.formula, chances)
        closed, slopes = theirs(network.names)
        assert np.isclose(closed, network.odds.p_closed)
        assert np.allclose([slopes[name] for name in network.names], network.odds.birnbaum)
        job = partial(ours, str(network), network)
        for _ in range(5):  # enough work for the kernels to be compiled
            job()
        mine = best_time(job, 9)
        orders = variable_orders(network.formula)
        peer = min(best_time(partial(theirs, order), 9) for order in orders)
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
