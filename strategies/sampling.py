"""The expected cost of a plan whose diagram would be too large."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ..networks.arrays import Floats
from ..networks.errors import LimitError
from ..networks.problem import Problem
from ..networks.stopping import until_cutoff
from .policy import Gauge, Solution
from .search.budget import Meter
from .search.work import choice_work, work_of

USUAL_WORK, MOST_WORK = 1.5e6, 120e6
"""Counted microseconds: what a sample takes, and the most that even the smallest may."""

PILOT, HURRIED, FEWEST, MOST = 3, 10, 30, 200_000
"""Sizes of samples."""

SHORT_PATH = 10


class Estimate(NamedTuple):
    mean: float
    ci95: tuple[float, float]


class SampledCost(NamedTuple):
    mean: float
    ci95: tuple[float, float]
    size: int
    """The number of incidents in the sample."""


@cache
def student(size: int) -> float:
    """The standard errors to each side in a 95% interval from `size` samples."""
    from scipy.special import stdtrit

    return float(stdtrit(size - 1, 0.975))


def estimate(samples: Floats) -> Estimate:
    """The mean of independent samples, with Student's 95% interval."""
    mean = float(samples.mean())
    half = float(student(len(samples)) * samples.std(ddof=1) / np.sqrt(len(samples)))
    return Estimate(mean, (mean - half, mean + half))


def sample(
    problem: Problem, gauge: Gauge, size: int, seed: int = 0, meter: Meter | None = None
) -> Floats:
    """Gauge `size` incidents, a batch at a time, or fewer if `meter` stops it."""
    return np.concatenate(list(_batches(problem, gauge, size, seed, meter)))


def sample_in_time(problem: Problem, gauge: Gauge, size: int, meter: Meter) -> Floats | None:
    """The same, but broken off if it runs past the cutoff. None if too little was done by then."""
    batches: list[Floats] = []

    def gather() -> None:
        for batch in _batches(problem, gauge, size, 0, meter):
            batches.append(batch)

    until_cutoff(gather)
    return np.concatenate(batches) if batches else None


def _batches(
    problem: Problem, gauge: Gauge, size: int, seed: int, meter: Meter | None
) -> Iterator[Floats]:
    rng, largest = np.random.default_rng(seed), max(1, 4_000_000 // len(problem.names))
    done = 0
    while done < size and not (done >= HURRIED and meter and meter.stop):
        growing = max(min(done, size // 8), HURRIED) if meter else size
        batch = gauge(problem.draw(rng, min(largest, growing, size - done)))
        done += len(batch)
        yield batch


def sampled_cost(problem: Problem, solution: Solution, name: str, meter: Meter) -> SampledCost:
    """The sample is sized by counted work, so that it is the same on every machine.

    If the clock leaves no time for one, and no test can be made twice, the interval is from the
    problem's floor to the price of every test, and the estimate is its upper end.
    """
    walk, sizes = solution.walker(problem), list[int]()
    gauge = solution.gauge or (lambda worlds: walk(worlds).spent(problem.costs))
    if (
        solution.diagram is not None
        or not problem.repeats_outcomes
        or problem.fixed_chances() is None
    ):
        return _of_cost(
            sample(problem, gauge, _size(problem, solution, name), meter=meter), problem
        )
    until_cutoff(lambda: sizes.append(_size(problem, solution, name)))
    costs = sample_in_time(problem, gauge, sizes[0], meter) if sizes else None
    if costs is None or len(costs) < 2:
        ceiling = float(problem.costs.sum())
        return SampledCost(ceiling, (problem.cost_floor(), ceiling), 0)
    return _of_cost(costs, problem)


def _of_cost(costs: Floats, problem: Problem) -> SampledCost:
    """Incidents that all cost the same do not show that every one does.

    By the rule of three, up to 3 in n may be otherwise: free, or dearer by every action.
    """
    if costs.min() < costs.max():
        return SampledCost(*estimate(costs), len(costs))
    cost, unseen = float(costs[0]), min(3 / len(costs), 1)
    ci95 = cost * (1 - unseen), cost + float(problem.costs.sum()) * unseen
    return SampledCost(cost, ci95, len(costs))


def _size(problem: Problem, solution: Solution, name: str) -> int:
    """From the length of a few incidents. Refuses a strategy that is too slow to sample."""
    is_fast = solution.walk is not None or solution.diagram is not None
    test_work = work_of(solution.walk, 1) if is_fast else choice_work(problem, solution.policy)
    choices = count(1)

    def rationed(state: Any) -> int:
        if max(next(choices) / PILOT, SHORT_PATH) * test_work * FEWEST > MOST_WORK:
            raise LimitError(
                f"the strategy {name} would take many minutes to cost on a problem this large; "
                "use auto, or follow it one test at a time with diagnose"
            )
        return solution.policy(state)

    pilot = replace(solution, policy=rationed).walker(problem)
    tests = sample(problem, lambda worlds: pilot(worlds).lengths.astype(float), PILOT).mean()
    test_work = work_of(solution.gauge, test_work)
    return int(np.clip(USUAL_WORK // (len(problem.names) / 100 + tests * test_work), FEWEST, MOST))
