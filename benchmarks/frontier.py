"""How far the exact search reaches: `python -m benchmarks.frontier --help`.

Times are CPU seconds for the whole of `plan`, with the kernels already compiled.
"""

import argparse
import csv
import json
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from math import isclose, isnan
from pathlib import Path
from statistics import fmean, geometric_mean, median

from switchdiag.networks import Network, SeriesParallel
from switchdiag.scenarios.generators import Family, random_network
from switchdiag.scenarios.loading import load
from switchdiag.strategies.effort.budget import Budget
from switchdiag.strategies.planning import plan
from switchdiag.strategies.plans import Plan
from switchdiag.strategies.search.bound import lower_bound

from .shapes import hard_shapes

FAMILIES: tuple[Family, ...] = "mixed", "binary", "reliable"

Maker = Callable[[Family, int, int], SeriesParallel]
"""Makes a network from its family, its number of switches and a seed."""

Group = tuple[str, list[SeriesParallel]]
"""The first cells of a row of a table, and the networks that the row sums up."""

LEAST_SECONDS = 1e-4
"""A baseline's time counts as at least this, because its clock may report 0."""


def timed_plan(network: Network, budget: Budget, strategy: str = "optimal") -> tuple[Plan, float]:
    started = time.process_time()
    found = plan(network, strategy, budget)
    return found, time.process_time() - started


def frontier(groups: Iterator[Group], budget: Budget) -> None:
    """Print how many networks of each group are proven, how fast, and what gap the rest keep."""
    print("| Family | Switches | Proven | Median s | Slowest proof s | Worst gap left |")
    print("|---|---|---|---|---|---|")
    for label, networks in groups:
        proof_seconds, seconds, gaps = [], [], []
        for network in networks:
            found, spent = timed_plan(network, budget)
            seconds.append(spent)
            gaps.append(found.gap)
            if found.proven_optimal:
                proof_seconds.append(spent)
        slowest = f"{max(proof_seconds):.2g}" if proof_seconds else ""
        worst = f"{max(gaps):.2%}" if len(proof_seconds) < len(networks) else ""
        proven = f"{len(proof_seconds)} of {len(networks)}"
        print(f"| {label} | {proven} | {median(seconds):.2g} | {slowest} | {worst} |", flush=True)


def shapes(budget: Budget) -> None:
    """Print how the search fares on regular networks, against enumeration on the small ones."""

    def outcome(network: Network, strategy: str) -> str:
        found, seconds = timed_plan(network, budget, strategy)
        return f"{seconds:.2g} s" + ("" if found.proven_optimal else f", gap {found.gap:.2g}")

    print("| Shape | Switches | optimal | exhaustive |")
    print("|---|---|---|---|")
    for label, network in hard_shapes():
        size = len(network.names)
        rival = outcome(network, "exhaustive") if size < 25 else ""
        print(f"| {label} | {size} | {outcome(network, 'optimal')} | {rival} |", flush=True)


def bounds(groups: Iterator[Group]) -> None:
    """Print how far `lower_bound`, and the simple `cost_floor`, lie below Berlekamp's cost."""
    print("| Family | Switches | Mean gap | Worst gap | Gap by cheapest proofs | Slowest s |")
    print("|---|---|---|---|---|---|")
    for label, networks in groups:
        gaps, floor_gaps, seconds = [], [], []
        for network in networks:
            started = time.process_time()
            lower = lower_bound(network)
            seconds.append(time.process_time() - started)
            cost = plan(network, "berlekamp").expected_cost
            gaps.append(1 - lower / cost)
            floor_gaps.append(1 - network.cost_floor() / cost)
        gap_cells = f"{fmean(gaps):.1%} | {max(gaps):.1%} | {fmean(floor_gaps):.0%}"
        print(f"| {label} | {gap_cells} | {max(seconds):.1f} |", flush=True)


def against_baseline(groups: Iterator[Group], budget: Budget, command: str) -> None:
    """Race another solver, and check that the optima agree wherever it finishes."""
    print("| Family | Switches | Baseline finished | Times as fast | Most seconds behind |")
    print("|---|---|---|---|---|")
    for label, networks in groups:
        ratios = []
        behind = [0.0]
        finished = 0
        for network in networks:
            found, seconds = timed_plan(network, budget)
            cost, their_seconds = run_baseline(command, network)
            if not isnan(cost):
                check_agreement(found, cost, label)
                finished += 1
            ratios.append(max(their_seconds, LEAST_SECONDS) / seconds)
            behind.append(seconds - their_seconds)
        figures = f"{geometric_mean(ratios):.0f} | {max(behind):.3f}"
        print(f"| {label} | {finished} of {len(networks)} | {figures} |", flush=True)


def against_known(table: Path, make: Maker, budget: Budget) -> None:
    """Check the search against a table of known optima."""
    with table.open(newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["optimum"]]
    for row in rows:
        network = make(row["family"], int(row["switches"]), int(row["seed"]))
        check_agreement(plan(network, "optimal", budget), float(row["optimum"]), str(row))
    print(f"All {len(rows)} known optima agree.")


def check_agreement(found: Plan, cost: float, label: str) -> None:
    if not (found.proven_optimal and isclose(found.expected_cost, cost, rel_tol=1e-9)):
        raise SystemExit(f"{label}: expected {cost}, but got {found!r}")


def run_baseline(command: str, network: SeriesParallel) -> tuple[float, float]:
    """The cost and the seconds that `command` reports. The cost is NaN if it did not finish."""
    rows = zip(network.names, network.p, network.costs, strict=True)
    lines = [f"network = {json.dumps(str(network))}", "[switches]"]
    lines += [f"{name} = {{ p = {p}, cost = {cost} }}" for name, p, cost in rows]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.toml")
        path.write_text("\n".join(lines))
        cost, seconds = subprocess.check_output([*shlex.split(command), path], text=True).split()
    return float(cost), float(seconds)


def outside_maker(command: str) -> Maker:
    """A maker that runs `command`, and reads the scenario that it prints."""

    def make(family: Family, size: int, seed: int) -> SeriesParallel:
        scenario = subprocess.check_output([*shlex.split(command), family, str(size), str(seed)])
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "network.toml")
            path.write_bytes(scenario)
            network = load(path).problem
        assert isinstance(network, SeriesParallel)
        return network

    return make


def parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--families", nargs="+", default=FAMILIES)
    add("--sizes", nargs="+", type=int, default=[30, 40, 50, 60, 80, 100])
    add("--seeds", type=int, default=10, help="networks of each family and size")
    add("--first-seed", type=int, default=1000)
    add("--effort", type=float, default=10, help="for each network, in units of about a second")
    add("--generator", help="a command that prints a scenario, given FAMILY SWITCHES SEED")
    add("--bounds", action="store_true", help="report how far lower_bound is below berlekamp")
    add("--shapes", action="store_true", help="try ladders, lamps and balanced trees instead")
    add("--baseline", help="race a command that prints COST SECONDS, given a scenario file")
    add("--known", type=Path, help="check a TSV file of family, switches, seed and optimum")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse_options(arguments)
    make = outside_maker(options.generator) if options.generator else random_network
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    groups = (
        (f"{family} | {size:,}", [make(family, size, seed) for seed in seeds])
        for size in options.sizes
        for family in options.families
    )
    budget = Budget(effort=options.effort)
    for size in 100, 3000:  # load every kernel before anything is timed
        plan(random_network("binary", size, 0), "optimal", Budget(effort=0.5))
    if options.known:
        against_known(options.known, make, budget)
    elif options.baseline:
        against_baseline(groups, budget, options.baseline)
    elif options.shapes:
        shapes(budget)
    elif options.bounds:
        bounds(groups)
    else:
        frontier(groups, budget)


if __name__ == "__main__":
    main()
