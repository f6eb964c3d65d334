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
from switchdiag.strategies.planning import plan
from switchdiag.strategies.plans import Plan
from switchdiag.strategies.search.budget import Budget

Maker = Callable[[str, int, int], dict[str, Any]]


def incident(family: str, size: int, seed: int) -> dict[str, Any]:
    """A `line` of parts over sites, redundant `racks` behind covers, or `votes` on one supply."""
    rng, stages = Random(f"{family} {size} {seed}"), list[str]()
    switches, tests, setups = dict[str, Any](), dict[str, Any](), dict[str, Any]()

    def part(is_spare: bool) -> str:
        name, q = f"p{len(switches)}", rng.uniform(0.01, 0.12) / (1 if is_spare else 15)
        row = switches[name] = {"q": q, "part_cost": round(rng.lognormvariate(3.8, 1.1)) + 1}
        row |= {"cost": rng.randint(3, 25)} if rng.random() < 0.8 else {"testable": False}
        if family == "line":
            row["site"] = f"site{len(switches) // 9}"
        elif family == "racks" and is_spare:
            setups.setdefault(cover := f"cover{len(stages)}", {"cost": rng.randint(4, 35)})
            row["needs"] = [cover]
        return name

    supply = part(True) if family == "votes" else ""
    while (room := size - len(switches)) > 0:
        width = min(1 if family == "line" else rng.randint(1, 6), room)
        names = [part(width > 1) for _ in range(width)]
        one, other = " ".join(names[: width // 2]), " ".join(names[width // 2 :])
        if width == 1:
            stages += names
        elif supply and width > 2:
            stages.append(f"(ATLEAST {width - 1} {one} {other})")
        else:
            stages.append(f"(OR (AND {supply} {one}) (AND {other}))")
        for checks in (f"(AND {' '.join(stages)})", *stages[-1:] * (width > 1)):
            if rng.random() < 0.45:
                tests[f"t{len(tests)}"] = {"checks": checks, "cost": rng.randint(3, 14)}
    ends = [(f"site{at}", f"site{at + 1}") for at in range(size // 9)]
    routes = [{"between": pair, "cost": rng.randint(15, 50)} for pair in ends]
    keys = {"switches": switches, "tests": tests, "setups": setups}
    keys |= {"sites": {"base": "site0", "routes": routes}} if family == "line" else {}
    network = f"(AND {' '.join(stages)})"
    if supply and f"{supply} " not in network:
        network = f"(AND (OR {supply} p1) {network})"
    return keys | {"network": network, "simulation": {"job": "restore"}}


def timed(problem: Problem, strategy: str, budget: Budget | None = None) -> tuple[Plan, float]:
    started = time.process_time()
    return plan(problem, strategy, budget), time.process_time() - started


def frontier(make: Maker, families: list[str], given: argparse.Namespace) -> None:
    """`auto` is set against the best bound, which is the optimum wherever that is proven."""
    print("| Family | Proven | Within 1% | Median gap | Median s | auto: mean, worst | auto s |")
    print("|---|---|---|---|---|---|---|")
    for size, family in ((size, family) for size in given.sizes for family in families):
        gaps, excess, seconds, quick = list[float](), list[float](), list[float](), list[float]()
        proven = 0
        for seed in range(given.first_seed, given.first_seed + given.seeds):
            problem = build_scenario(make(family, size, seed)).posed()
            auto, spent = best, _ = timed(problem, "auto")
            quick.append(spent)
            if not auto.proven_optimal and given.effort:
                best, spent = timed(problem, "optimal", Budget(given.effort))
            seconds.append(spent)
            gaps.append(best.gap)
            excess.append(auto.expected_cost / best.lower_bound - 1)
            proven += best.proven_optimal
        cells = (
            f"{family} {size}",
            f"{proven} of {len(gaps)}",
            sum(gap <= 0.01 for gap in gaps),
            f"{median(gaps):.2%}",
            f"{median(seconds):.2g}",
            f"{fmean(excess):.2%}, {max(excess):.2%}",
            f"{max(quick):.2g}",
        )
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def known(folder: Path, text: Callable[..., str]) -> None:
    """Against the optima in `expected.tsv`."""
    with (folder / "expected.tsv").open() as file:
        cases = list(csv.reader(file, delimiter="\t"))[1:]
    right = proven = 0
    for case, optimum in cases:
        family, *words = case.split()
        keys = tomllib.loads(text(family, *map(int, words[:2]), "bare" in words)) if words else None
        found = plan((build_scenario(keys) if keys else load(folder / case)).posed(), "optimal")
        right += isclose(found.expected_cost, float(optimum), rel_tol=1e-7)
        proven += found.proven_optimal
    print(f"Of {len(cases)} known optima, {right} are reproduced and {proven} proven.")


def against_table(folder: Path, text: Callable[..., str], given: argparse.Namespace) -> None:
    table, ratios = runpy.run_path(str(folder / "troubleshoot_table.py")), list[float]()
    for family in "chain", "exchange", "mesh":
        written = text(family, 16, given.first_seed, True)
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
    plan(build_scenario(incident("racks", 40, 0)).posed())
    if not given.baselines:
        frontier(incident, ["line", "racks", "votes"], given)
        return
    sys.path.append(str(given.baselines))
    text = runpy.run_path(str(given.baselines / "make_incident.py"))["make"]
    if given.known:
        known(given.known, text)
    if given.table:
        against_table(given.baselines, text, given)
    frontier(lambda *case: tomllib.loads(text(*case)), ["chain", "exchange", "mesh"], given)


if __name__ == "__main__":
    main()
