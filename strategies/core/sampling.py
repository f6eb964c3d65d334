"""Monte Carlo estimates: of the cost of a plan that has no diagram, and of which plan is cheapest.

A *walk* follows one plan through a batch of worlds, and returns the actions taken in each. A
*gauge* gives a number for each world, such as the price of that walk, and its mean over independent
worlds is the estimate. Scoring, the rollouts and guided diagnosis draw their samples here. The size
of a sample follows from counted work, and not from the clock, so that it is the same on every
machine.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from ...networks.arrays import Floats, Worlds
from ...networks.errors import LimitError
from ...networks.paths import Paths, Walk
from ...networks.problem import Problem
from ...networks.stopping import until_cutoff
from ..effort.budget import Meter
from ..effort.work import choice_work, work_of
from .policy import Gauge, Policy, Solution

USUAL_WORK = 1.5e6
"""The work that a sample is sized to take: a second or two, which a user will wait for."""

MOST_WORK = 120e6
"""A strategy is refused if even the smallest sample would take more work: about two minutes."""

FEWEST_INCIDENTS = 30
"""The least size of a sample. Student's interval needs a mean that is about normal."""

MOST_INCIDENTS = 200_000
"""The greatest size. The standard error is then about 0.2% of one incident's standard deviation."""

PILOT_INCIDENTS = 3
"""The incidents whose lengths set the size. They are few, as they only estimate work."""

HURRIED_INCIDENTS = 10
"""The incidents that are gauged even if the meter has stopped, so that there is an interval."""

SHORT_PATH = 10
"""An incident is taken to have at least this many steps, so that a very slow strategy is refused at
its first choice."""

MOST_BATCH_CELLS = 4_000_000
"""The most worlds times actions in one batch, which bounds the memory for its worlds and paths."""

FEWEST_BATCHES = 8
"""Under a meter, a large sample comes in at least this many batches, so that it can stop early."""

FIRST_INCIDENT_SHARE = 0.3
"""`sample_within_steps` gives up if its first incident takes more than this share of the steps, as
there would be room for too few incidents."""

MOST_OVERRUN = 2
"""It also gives up once it has taken this many times its steps, so that a long incident cannot keep
the caller waiting."""

_ACTIONS_DRAWN_PER_WORK = 100
"""Drawing a world takes one unit of work for each so many actions."""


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
    """The half-width of a 95% interval for the mean of `size` samples, in standard errors.

    It is the 97.5% point of Student's t with `size` − 1 degrees of freedom.
    """
    from scipy.special import stdtrit

    return float(stdtrit(size - 1, 0.975))


def estimate(samples: Floats) -> Estimate:
    """The mean of independent samples, with Student's 95% interval."""
    mean = float(samples.mean())
    half = float(student(len(samples)) * samples.std(ddof=1) / np.sqrt(len(samples)))
    return Estimate(mean, (mean - half, mean + half))


# Gauges


def gauge_of(problem: Problem, solution: Solution) -> Gauge:
    """The plan's own gauge if it has one, and else the price of its steps in each world."""
    walk = solution.walker(problem)
    return solution.gauge or (lambda worlds: walk(worlds).spent(problem.costs))


def costs_and_times(problem: Problem, walk: Walk, worlds: Worlds) -> Floats:
    """A row for each world: the price of its steps, and the time from the alarm to their end."""
    paths = walk(worlds)
    times = problem.agreement.call_out_time + _durations_of(problem, paths)
    return np.column_stack((paths.spent(problem.costs), times))


def incident_costs(problem: Problem, paths: Paths) -> Floats:
    """What each incident costs in all: its call-out, its steps, and any penalty for being late."""
    agreement = problem.agreement
    costs = agreement.call_out + paths.spent(problem.costs)
    if not agreement.penalty:
        return costs
    return costs + agreement.penalty_after(_durations_of(problem, paths))


def _durations_of(problem: Problem, paths: Paths) -> Floats:
    """How long the steps of each path take in all."""
    durations = paths.durations
    if durations is None:  # then they are the same in every state
        durations = np.array(
            [problem.duration(problem.start, at) for at in range(len(problem.names))]
        )
    return paths.elapsed(durations)


def work_per_step(problem: Problem, solution: Solution, fast_step: float = 1) -> float:
    """The work of one step of the plan's walk.

    A diagram or a walk of the plan's own is fast: it takes the work that the walk is labelled with,
    or else `fast_step`. With neither, the policy must be asked at each step.
    """
    is_fast = solution.walk is not None or solution.diagram is not None
    return work_of(solution.walk, fast_step) if is_fast else choice_work(problem, solution.policy)


# Samples


def sample(
    problem: Problem, gauge: Gauge, size: int, seed: int = 0, meter: Meter | None = None
) -> Floats:
    """Gauge `size` incidents, a batch at a time, or fewer if `meter` stops it."""
    return np.concatenate([gauge(worlds) for worlds in _batches(problem, size, seed, meter)])


def sample_in_time(problem: Problem, gauge: Gauge, size: int, meter: Meter) -> Floats | None:
    """As `sample`, but a batch may be broken off at the cutoff. None if no batch was done."""
    done: list[Floats] = []

    def gather() -> None:
        for worlds in _batches(problem, size, 0, meter):
            done.append(gauge(worlds))

    until_cutoff(gather)
    return np.concatenate(done) if done else None


class _OutOfStepsError(Exception):
    """A sample has run too far past its allowance of steps."""


def sample_within_steps(
    problem: Problem, policy: Policy, steps: float, most_incidents: int
) -> Floats | None:
    """The costs of as many incidents as `policy` gets through in about `steps` steps.

    An incident that was begun is finished, since dropping it would bias the sample against long
    ones. If that takes too many steps, the whole sample is given up and the result is None.
    """
    steps_taken = 0
    step_limit = FIRST_INCIDENT_SHARE * steps

    def rationed(state: Any) -> int:
        nonlocal steps_taken
        steps_taken += 1
        if steps_taken > step_limit:
            raise _OutOfStepsError
        return policy(state)

    rng = np.random.default_rng(0)
    costs: list[float] = []
    batch = 1
    while steps_taken < steps and len(costs) < most_incidents:
        try:
            paths = problem.sampler.follow(rationed, problem.draw(rng, batch))
        except _OutOfStepsError:
            return None
        costs += paths.spent(problem.costs).tolist()
        step_limit = MOST_OVERRUN * steps
        # A batch at most doubles the sample, and takes about half of the steps that are left.
        affordable = int(len(costs) * (steps - steps_taken) / max(steps_taken, 1))
        batch = max(1, min(len(costs), affordable // 2, most_incidents - len(costs)))
    return np.array(costs)


def _batches(problem: Problem, size: int, seed: int, meter: Meter | None) -> Iterator[Worlds]:
    """Draw `size` worlds in batches, or fewer if `meter` stops.

    The meter is read only between batches. So under a meter they start small and double.
    """
    rng = np.random.default_rng(seed)
    largest = max(1, MOST_BATCH_CELLS // len(problem.names))
    drawn = 0
    while drawn < size and not (drawn >= HURRIED_INCIDENTS and meter and meter.stop):
        wanted = max(min(drawn, size // FEWEST_BATCHES), HURRIED_INCIDENTS) if meter else size
        batch = min(largest, wanted, size - drawn)
        yield problem.draw(rng, batch)
        drawn += batch


def cheapest_on_sample(
    gauges: Sequence[Gauge], batches: Iterable[Worlds], standard_errors: float = 0
) -> int:
    """The index of the gauge with the least mean on common worlds. With no worlds, 0.

    Any but the first must beat the first by so many `standard_errors` of their paired difference.
    The worlds should not be those of seed 0. The winner's cost is later estimated on those, and
    would seem too low on the sample that chose it.
    """
    by_batch = [[gauge(worlds) for gauge in gauges] for worlds in batches]
    if not by_batch:
        return 0
    costs = np.concatenate(by_batch, axis=1)
    excess = costs - costs[0]  # a row for each gauge, and a column for each world
    scores = excess.mean(axis=1)
    if standard_errors:
        scores += standard_errors * excess.std(axis=1, ddof=1) / np.sqrt(excess.shape[1])
    return int(scores.argmin())


# The cost of one plan


def sampled_cost(problem: Problem, solution: Solution, name: str, meter: Meter) -> SampledCost:
    """Estimate the expected price of the steps of `solution`. `name` is for an error message.

    A policy for a plain network makes no test twice, so the price of all tests is a ceiling on its
    cost. Its sample may therefore be given up if the clock leaves no time for it: the interval then
    runs from the problem's floor to that ceiling, and the estimate is its upper end. For any other
    plan, at least a few incidents are always sampled.
    """
    gauge = gauge_of(problem, solution)
    is_plain = problem.repeats_outcomes and problem.fixed_chances() is not None
    if solution.diagram is not None or not is_plain:
        size = _affordable_size(problem, solution, name)
        return _cost_from(sample(problem, gauge, size, meter=meter), problem)

    sizes: list[int] = []  # which stays empty if the cutoff breaks the pilot off
    until_cutoff(lambda: sizes.append(_affordable_size(problem, solution, name)))
    costs = sample_in_time(problem, gauge, sizes[0], meter) if sizes else None
    if costs is None or len(costs) < 2:
        ceiling = float(problem.costs.sum())
        return SampledCost(ceiling, (problem.cost_floor(), ceiling), 0)
    return _cost_from(costs, problem)


def _cost_from(costs: Floats, problem: Problem) -> SampledCost:
    """The mean of `costs` with a 95% interval, which is Student's unless they are all equal.

    Student's interval would then have no width, though rarer incidents may differ. By the rule of
    three, what is not seen in n samples has a chance of at most 3 / n, with 95% confidence. The
    interval lets that share of incidents be free, or dearer by the price of every action.
    """
    if costs.min() < costs.max():
        return SampledCost(*estimate(costs), len(costs))
    cost = float(costs[0])
    unseen = min(3 / len(costs), 1)
    ci95 = cost * (1 - unseen), cost + float(problem.costs.sum()) * unseen
    return SampledCost(cost, ci95, len(costs))


def _affordable_size(problem: Problem, solution: Solution, name: str) -> int:
    """The number of incidents that `USUAL_WORK` pays for, judged by a pilot sample's mean length.

    Raises `LimitError` as soon as the pilot shows that even the smallest sample would take more
    than `MOST_WORK`.
    """
    step_work = work_per_step(problem, solution)
    choices = count(1)

    def rationed(state: Any) -> int:
        # The choices so far, shared among the pilot's incidents, bound their mean length below.
        steps_each = max(next(choices) / PILOT_INCIDENTS, SHORT_PATH)
        if steps_each * step_work * FEWEST_INCIDENTS > MOST_WORK:
            raise LimitError(
                f"the strategy {name} would take many minutes to cost on a problem this large; "
                "use auto, or follow it one test at a time with diagnose"
            )
        return solution.policy(state)

    pilot = replace(solution, policy=rationed).walker(problem)
    steps = sample(
        problem, lambda worlds: pilot(worlds).lengths.astype(float), PILOT_INCIDENTS
    ).mean()
    drawing_work = len(problem.names) / _ACTIONS_DRAWN_PER_WORK
    incident_work = drawing_work + steps * work_of(solution.gauge, step_work)
    return int(np.clip(USUAL_WORK // incident_work, FEWEST_INCIDENTS, MOST_INCIDENTS))
