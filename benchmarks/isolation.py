"""Fault isolation against known optima, a baseline solver and pystreed, and at large sizes.

python -m benchmarks.isolation known FOLDER             # CSV files and their expected.tsv
python -m benchmarks.isolation baseline FOLDER SOLVER   # SOLVER.py has solve(path, seconds)
python -m benchmarks.isolation pystreed
python -m benchmarks.isolation large
"""

import csv
import runpy
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from math import ceil, isclose, isnan
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

from benchmarks.measure import best_time, run_command, run_python
from switchdiag.networks.matrix import DMatrix
from switchdiag.scenarios import load
from switchdiag.scenarios.matrix_generators import random_matrix
from switchdiag.strategies import Budget, Plan, plan

SLOW = 0.1
"""Only cases that take the peer longer than this many seconds count."""
PEER_LIMIT = 30


def listed_cases(folder: str) -> Iterator[tuple[Path, float | None]]:
    """Each file of the folder's expected.tsv, with its optimum if that is known."""
    with (Path(folder) / "expected.tsv").open() as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            yield Path(folder) / row["file"], float(row["optimum"]) if row["optimum"] else None


def write_csv(matrix: DMatrix, path: Path) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerows([["fault", "prior", *matrix.names], ["cost", "", *matrix.costs.tolist()]])
        for fault, prior, row in zip(matrix.faults, matrix.priors, matrix.cells, strict=True):
            writer.writerow([fault, f"{prior:.17e}", *row.tolist()])
    return path


def timed_optimum(matrix: DMatrix) -> tuple[Plan, float]:
    """The time covers the search, the diagram and its exact cost."""
    found = plan(matrix, "optimal")
    return found, best_time(lambda: plan(matrix, "optimal"), 2)


def known(folder: str) -> bool:
    """Whether `auto` finds and proves every known optimum."""
    agreed = []
    for path, optimum in listed_cases(folder):
        matrix = load(path).problem
        found = plan(matrix, "auto")
        others = ", ".join(
            f"{name} {plan(matrix, name).expected_cost:.4f}" for name in ("splitting", "rollout")
        )
        print(f"{path.stem:36} {found.expected_cost:10.6f} gap {found.gap:5.1%}  ({others})")
        if optimum is not None:
            agreed.append(found.proven_optimal and abs(found.expected_cost - optimum) < 1e-6)
    print(f"{sum(agreed)} of {len(agreed)} known optima are reproduced and proven")
    return all(agreed)


def baseline(folder: str, solver: str) -> bool:
    """Whether `optimal` is three times as fast as `solver`, on given and on random figures."""
    solve = runpy.run_path(solver)["solve"]
    rng = np.random.default_rng(2024)
    ratios: dict[str, list[float]] = {"given": [], "fresh": []}
    with tempfile.TemporaryDirectory() as scratch:
        for path, optimum in listed_cases(folder):
            given = load(path).problem
            assert isinstance(given, DMatrix)
            if optimum is None or given.cells.max() > 1:
                continue
            priors = rng.lognormal(0, 1, len(given.faults))
            costs = rng.integers(1, 11, len(given.names))
            fresh = DMatrix(given.faults, given.names, given.cells, priors, costs)
            for figures, matrix in ("given", given), ("fresh", fresh):
                cost, theirs = solve(write_csv(matrix, Path(scratch) / "case.csv"), PEER_LIMIT)
                if theirs > SLOW:
                    found, ours = timed_optimum(matrix)
                    assert isnan(cost) or isclose(cost, found.expected_cost, rel_tol=1e-9), path
                    ratios[figures].append(theirs / ours)
                    ends = "stopped" if isnan(cost) else "proven"
                    print(
                        f"{path.stem:34} {figures} {theirs:6.2f} s {ends:7} {ours:6.3f} s {found!r}"
                    )
    for figures, some in ratios.items():
        spread = f"{min(some):.1f} to {max(some):.0f}, {len(some)} cases"
        print(f"{figures} figures: {geometric_mean(some):.1f} times as fast ({spread})")
    return all(geometric_mean(some) >= 3 for some in ratios.values())


def _pystreed_at_its_fastest(
    matrix: DMatrix, copies: np.ndarray, depth: int
) -> tuple[float, float]:
    """pystreed's cost and seconds under its best settings. The cost is NaN if none finishes.

    It is tried under each order of features, with and without its solver for the last two levels.
    """
    best_cost = float("nan")
    best_seconds = float(PEER_LIMIT)
    for ordering, has_terminal_solver in product(("gini", "in-order"), (True, False)):
        cost, seconds = _pystreed(
            matrix,
            copies,
            max_depth=depth,
            time_limit=ceil(best_seconds),
            feature_ordering=ordering,
            use_terminal_solver=has_terminal_solver,
        )
        if not isnan(cost) and seconds < best_seconds:
            best_cost, best_seconds = cost, seconds
    return best_cost, best_seconds


def _pystreed(matrix: DMatrix, copies: np.ndarray, **settings: Any) -> tuple[float, float]:
    """The cost of pystreed's tree, or NaN if that is not proven optimal, and its seconds.

    Isolation is posed as cost-sensitive classification. Each fault's row is there `copies` times,
    in place of a prior, and a wrong leaf costs more than all tests.
    """
    from pystreed import CostSpecifier, FeatureCostSpecifier, STreeDCostSensitiveClassifier

    mistakes = (1 - np.eye(len(copies))) * matrix.costs.sum() * copies.sum()
    tests = [FeatureCostSpecifier(c, c, f"t{j}", j, j) for j, c in enumerate(matrix.costs)]
    model = STreeDCostSensitiveClassifier(**settings)
    faults = np.repeat(np.arange(len(copies)), copies)
    started = time.process_time()
    model.fit(matrix.cells[faults].astype(int), faults, CostSpecifier(mistakes.tolist(), tests))
    seconds = time.process_time() - started
    if not model.fit_result.is_optimal():
        return float("nan"), seconds
    total = 0.0
    for fault, count in enumerate(copies):
        node = model.get_tree()
        while not node.is_leaf_node():
            total += count * matrix.costs[node.feature]
            node = node.right_child if matrix.cells[fault, node.feature] else node.left_child
    return total / copies.sum(), seconds


def pystreed() -> bool:
    """Whether `optimal` is a hundred times as fast as pystreed.

    pystreed needs a cap on depth. It runs with a cap that allows any plan, which is the comparison
    that counts, and again with the depth of the optimal plan as a hint.
    """
    ratios: dict[str, list[float]] = {"no hint": [], "told the depth": []}
    shapes = [(10, 0.5), (14, 0.5), (16, 0.3), (18, 0.5), (20, 0.3), (25, 0.5)]
    for seed, (size, density) in enumerate(shapes):
        drawn = random_matrix(size, size, seed, density=density)
        copies = np.random.default_rng(seed).integers(1, 6, size)
        costs = np.sort(drawn.costs)  # of two equal columns it keeps the first, whatever they cost
        matrix = DMatrix(drawn.faults, drawn.names, drawn.cells, copies, costs)
        found, ours = timed_optimum(matrix)
        deepest = int(np.diff(found.walk(matrix.cells.copy()).starts).max())
        for hint, depth in zip(ratios, (min(size - 1, 20), deepest), strict=True):
            cost, theirs = _pystreed_at_its_fastest(matrix, copies, depth)
            print(
                f"{size} by {size}, depth {depth:2}: {cost:.6f} {theirs:.2f} s, ours {ours:.4f} s"
            )
            assert isnan(cost) or isclose(cost, found.expected_cost, rel_tol=1e-6)
            if theirs > SLOW and not isnan(cost):
                ratios[hint].append(theirs / ours)
    for hint, some in ratios.items():
        print(f"{hint}: {geometric_mean(some):.0f} times as fast, at least {min(some):.0f}")
    return geometric_mean(ratios["no hint"]) >= 100


def large() -> bool:
    """Whether two large cases each fit 1 GB and 30 times the time that the csv module takes.

    Whole processes are measured. The csv module only reads the cells of the larger case.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        path = write_csv(random_matrix(10_000, 1_000), folder / "large.csv")
        hard = (
            "from switchdiag.scenarios.matrix_generators import garey_graham;"
            "from switchdiag.strategies import plan;"
            "assert abs(plan(garey_graham(4, 12), 'splitting').expected_cost - 25.3125) < 1e-9"
        )
        reading = run_python(["-c", f"import csv; list(csv.reader(open({path.name!r})))"], folder)
        usages = {
            "P(4,12)": run_python(["-c", hard], folder),
            "10,000 by 1,000": run_command(["plan", path, "--strategy", "splitting"], folder),
        }
    for label, usage in {**usages, "csv module alone": reading}.items():
        print(f"{label:18} {usage.seconds:5.1f} s {usage.megabytes:5.0f} MB")
    return all(u.megabytes < 1024 and u.seconds < 30 * reading.seconds for u in usages.values())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (known, baseline, pystreed, large)}
    name, *arguments = sys.argv[1:] or ["large"]
    plan(random_matrix(150, 40), "optimal", Budget(effort=0.2))  # loads the compiled kernels
    sys.exit(0 if parts[name](*arguments) else "a target was missed")
