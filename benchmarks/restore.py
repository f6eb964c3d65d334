"""The restore job's search: `python -m benchmarks.restore --help`.

Times are CPU seconds for the whole of `plan`, with the kernels already compiled.
"""

import argparse
import csv
import runpy
import sys
import time
import tomllib
from collections.abc import Callable
from math import isclose
from pathlib import Path
from random import Random
from statistics import fmean, geometric_mean, median
from typing import Any

from switchdiag.networks.problem import Problem
from switchdiag.scenarios import build_scenario, load
from switchdiag.strategies.effort.budget import Budget
from switchdiag.strategies.planning import plan
from switchdiag.strategies.plans import Plan

Maker = Callable[[str, int, int], dict[str, Any]]
"""Gives the keys of a scenario, for a family, a number of switches and a seed."""

TextMaker = Callable[..., str]
"""The baselines' generator. It takes the same, and optionally `bare`, and gives TOML text."""

PARTS_PER_SITE = 9


class _IncidentBuilder:
    """Draws the stages of one random incident, with their parts and section tests."""

    def __init__(self, family: str, rng: Random) -> None:
        self.family = family
        self.rng = rng
        self.stages: list[str] = []
        self.switches: dict[str, Any] = {}
        self.tests: dict[str, Any] = {}
        self.setups: dict[str, Any] = {}
        self.supply = self._add_part(is_redundant=True) if family == "votes" else ""

    def add_stage(self, max_width: int) -> None:
        width = min(1 if self.family == "line" else self.rng.randint(1, 6), max_width)
        names = [self._add_part(is_redundant=width > 1) for _ in range(width)]
        first_half = " ".join(names[: width // 2])
        second_half = " ".join(names[width // 2 :])
        if width == 1:
            stage = names[0]
        elif self.supply and width > 2:
            stage = f"(ATLEAST {width - 1} {first_half} {second_half})"
        else:
            stage = f"(OR (AND {self.supply} {first_half}) (AND {second_half}))"
        self.stages.append(stage)
        self._maybe_add_test(self.series())  # a loop-back over the circuit so far
        if width > 1:
            self._maybe_add_test(stage)

    def series(self) -> str:
        return f"(AND {' '.join(self.stages)})"

    def _add_part(self, is_redundant: bool) -> str:
        """A redundant part is far likelier to be open, since its fault can stay hidden."""
        rng = self.rng
        name = f"p{len(self.switches)}"
        q = rng.uniform(0.01, 0.12) / (1 if is_redundant else 15)
        row: dict[str, Any] = {"q": q, "part_cost": round(rng.lognormvariate(3.8, 1.1)) + 1}
        self.switches[name] = row
        if rng.random() < 0.8:  # most parts have a test of their own
            row["cost"] = rng.randint(3, 25)
        else:
            row["testable"] = False
        if self.family == "line":
            row["site"] = f"site{len(self.switches) // PARTS_PER_SITE}"
        elif self.family == "racks" and is_redundant:
            cover = f"cover{len(self.stages)}"
            self.setups.setdefault(cover, {"cost": rng.randint(4, 35)})
            row["needs"] = [cover]
        return name

    def _maybe_add_test(self, checks: str) -> None:
        if self.rng.random() < 0.45:  # nearly half of the possible section tests exist
            self.tests[f"t{len(self.tests)}"] = {"checks": checks, "cost": self.rng.randint(3, 14)}


def incident(family: str, size: int, seed: int) -> dict[str, Any]:
    """A `line` of parts over sites, redundant `racks` behind covers, or `votes` on one supply."""
    rng = Random(f"{family} {size} {seed}")
    builder = _IncidentBuilder(family, rng)
    while len(builder.switches) < size:
        builder.add_stage(max_width=size - len(builder.switches))
    keys = {"switches": builder.switches, "tests": builder.tests, "setups": builder.setups}
    if family == "line":
        neighbours = [(f"site{at}", f"site{at + 1}") for at in range(size // PARTS_PER_SITE)]
        routes = [{"between": pair, "cost": rng.randint(15, 50)} for pair in neighbours]
        keys["sites"] = {"base": "site0", "routes": routes}
    network = builder.series()
    if builder.supply and f"{builder.supply} " not in network:  # every switch must be used
        network = f"(AND (OR {builder.supply} p1) {network})"
    return keys | {"network": network, "simulation": {"job": "restore"}}


def timed(problem: Problem, strategy: str, budget: Budget | None = None) -> tuple[Plan, float]:
    started = time.process_time()
    return plan(problem, strategy, budget), time.process_time() - started


def frontier(make: Maker, families: list[str], given: argparse.Namespace) -> None:
    """`auto` is set against the best bound, which is the optimum wherever that is proven."""
    print("| Family | Proven | Within 1% | Median gap | Median s | auto: mean, worst | auto s |")
    print("|---|---|---|---|---|---|---|")
    for size in given.sizes:
        for family in families:
            print("|", " | ".join(_frontier_row(make, family, size, given)), "|", flush=True)


def _frontier_row(make: Maker, family: str, size: int, given: argparse.Namespace) -> list[str]:
    """The cells for one family and size. `optimal` runs only where `auto` proves nothing."""
    gaps: list[float] = []
    seconds: list[float] = []
    auto_excess: list[float] = []
    auto_seconds: list[float] = []
    proven = 0
    for seed in range(given.first_seed, given.first_seed + given.seeds):
        problem = build_scenario(make(family, size, seed)).posed()
        auto, spent = timed(problem, "auto")
        auto_seconds.append(spent)
        best = auto
        if not auto.proven_optimal and given.effort:
            best, spent = timed(problem, "optimal", Budget(given.effort))
        seconds.append(spent)
        gaps.append(best.gap)
        auto_excess.append(auto.expected_cost / best.lower_bound - 1)
        proven += best.proven_optimal
    return [
        f"{family} {size}",
        f"{proven} of {len(gaps)}",
        str(sum(gap <= 0.01 for gap in gaps)),
        f"{median(gaps):.2%}",
        f"{median(seconds):.2g}",
        f"{fmean(auto_excess):.2%}, {max(auto_excess):.2%}",
        f"{max(auto_seconds):.2g}",
    ]


def known(folder: Path, make_text: TextMaker) -> None:
    """Compare with the optima in `expected.tsv`, whose cases are files or "family size seed"."""
    with (folder / "expected.tsv").open() as file:
        cases = list(csv.reader(file, delimiter="\t"))[1:]
    right = proven = 0
    for case, optimum in cases:
        family, *words = case.split()
        if words:
            size, seed = map(int, words[:2])
            scenario = build_scenario(tomllib.loads(make_text(family, size, seed, "bare" in words)))
        else:
            scenario = load(folder / case)
        found = plan(scenario.posed(), "optimal")
        right += isclose(found.expected_cost, float(optimum), rel_tol=1e-7)
        proven += found.proven_optimal
    print(f"Of {len(cases)} known optima, {right} are reproduced and {proven} proven.")


def against_table(folder: Path, make_text: TextMaker, given: argparse.Namespace) -> None:
    """Race the baselines' solver in `troubleshoot_table.py`, on incidents of 16 switches."""
    table = runpy.run_path(str(folder / "troubleshoot_table.py"))
    ratios: list[float] = []
    for family in "chain", "exchange", "mesh":
        written = make_text(family, 16, given.first_seed, True)
        optimum, theirs = table["solve"](table["Incident"](written))
        found, ours = timed(build_scenario(tomllib.loads(written)).posed(), "optimal")
        assert found.proven_optimal and isclose(found.expected_cost, optimum, rel_tol=1e-8)
        print(f"{family} 16: {ours:.3f} s, and {theirs:.1f} s by the table", flush=True)
        ratios.append(theirs / ours)
    print(f"{geometric_mean(ratios):.0f} times as fast as the table.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[20, 30, 80])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--effort", type=float, default=60, help="of optimal; 0 for auto alone")
    parser.add_argument("--baselines", type=Path, help="a folder with make_incident.py")
    parser.add_argument("--table", action="store_true", help="race its troubleshoot_table.py")
    parser.add_argument("--known", type=Path, help="a folder with expected.tsv, for its incidents")
    given = parser.parse_args()
    if (given.table or given.known) and not given.baselines:
        parser.error("--table and --known need --baselines")
    plan(build_scenario(incident("racks", 40, 0)).posed())  # to compile the kernels
    if not given.baselines:
        frontier(incident, ["line", "racks", "votes"], given)
        return
    sys.path.append(str(given.baselines))
    make_text = runpy.run_path(str(given.baselines / "make_incident.py"))["make"]
    if given.known:
        known(given.known, make_text)
    if given.table:
        against_table(given.baselines, make_text, given)
    frontier(lambda *case: tomllib.loads(make_text(*case)), ["chain", "exchange", "mesh"], given)


if __name__ == "__main__":
    main()
