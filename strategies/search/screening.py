"""Comparing two plans on the same incidents, where exact costs are dear or not to be had.

It is a sequential paired test. The sample doubles until the mean difference is several standard
errors from zero, or the counted work is spent.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Worlds
from ...networks.paths import Walk
from ...networks.problem import Problem
from ...networks.stopping import seconds_left
from ..core.policy import Solution
from ..core.sampling import costs_and_times, work_per_step
from ..effort.budget import timer
from ..plans import Plan

FIRST_SAMPLE, LARGEST_SAMPLE = 10, 20_000

SURE, SIGNIFICANT, LIKELY = 3.5, 2.0, 1.0
"""In standard errors."""

LONG_SAMPLE = 1000
"""So many incidents are 95% sure to include any kind that has a chance of 0.3% or more."""

FIRST_WORK, USUAL_WORK = 3e6, 3e5
"""Counted microseconds: the most that the first sample may take, and after which none is added."""

SHARE, MOMENT = 0.2, 0.1
"""Under a time limit, a comparison has this share of what is left, or this many seconds."""

SEED = 2
"""Not that of the sample which costs a plan, so that luck here does not flatter a plan there."""


class Difference(NamedTuple):
    """How much more the first of two plans cost on a sample."""

    mean: float
    error: float
    """The standard error of that mean."""
    first_cost: float
    """What the first plan cost there."""


def is_outclassed(rule: Solution, best: Plan) -> bool:
    """Whether a quick look shows that the rule is dearer, which spares costing it in full."""
    last = None
    for last in _differences(rule, best):
        # A sample may miss the rare incidents in which `best` is dear. Its expected cost cannot.
        if last.mean > SURE * last.error and last.first_cost > best.expected_cost:
            return True
    # Against a cost that is itself sampled, costing the rule would tell no more than this.
    return last is not None and not best.exact and last.mean >= LIKELY * last.error


def has_short_sample(plan: Plan) -> bool:
    """Whether the clock may have cut its sample so short that it misses the rare incidents."""
    is_short = plan.sample_size is not None and plan.sample_size < LONG_SAMPLE
    return is_short and seconds_left() < inf


def is_cheaper(new: Plan, old: Plan) -> bool:
    """For two plans whose costs are in doubt. The lower estimate alone may be luck.

    Where only one of them has a short sample, the burden of proof lies on that one.
    """
    if has_short_sample(new) and not has_short_sample(old):
        return _is_shown_cheaper(new, old)
    if has_short_sample(old) and not has_short_sample(new):
        return not _is_shown_cheaper(old, new)
    paired = _difference(new, old)
    if paired is None:
        return _upper_end(new) < old.expected_cost
    looks_cheaper = new.expected_cost < old.expected_cost
    return paired.mean < (0 if looks_cheaper else -LIKELY * paired.error)


def _is_shown_cheaper(doubtful: Plan, known: Plan) -> bool:
    """Either the paired sample shows a saving, or the plan's own does and is not contradicted."""
    is_clear = _upper_end(doubtful) < known.expected_cost
    paired = _difference(doubtful, known)
    if paired is None:
        return is_clear
    return paired.mean < (LIKELY if is_clear else -SIGNIFICANT) * paired.error


def _upper_end(plan: Plan) -> float:
    return plan.expected_cost if plan.ci95 is None else plan.ci95[1]


def _difference(first: Plan, second: Plan) -> Difference | None:
    """On the first sample that settles it, or else on the largest that there is time for."""
    last = None
    for last in _differences(_followed(first), second):
        if abs(last.mean) > SURE * last.error:
            break
    return last


def _followed(plan: Plan) -> Solution:
    return replace(plan.policy, diagram=plan.diagram)


def _differences(one: Solution, other: Plan) -> Iterator[Difference]:
    """On ever larger samples, each of which holds the last. None if even the first is too slow."""
    problem, rng = other.problem, np.random.default_rng(SEED)
    meter = timer(max(SHARE * seconds_left(), MOMENT))
    usual_steps = max(len(other.walk(problem.draw(rng, 1)).tests), 1)
    work = usual_steps * (work_per_step(problem, one) + work_per_step(problem, _followed(other)))
    walks, costs = (one.walker(problem), other.walk), np.empty((2, 0))
    while FIRST_SAMPLE * work <= FIRST_WORK:
        worlds = problem.draw(rng, max(costs.shape[1], FIRST_SAMPLE))
        batch = [_incident_costs(problem, walk, worlds) for walk in walks]
        costs = np.hstack((costs, batch))
        excess = costs[0] - costs[1]
        error = excess.std(ddof=1) / np.sqrt(len(excess))
        yield Difference(float(excess.mean()), float(error), float(costs[0].mean()))
        if len(excess) >= LARGEST_SAMPLE or len(excess) * work > USUAL_WORK or meter.stop:
            return


def _incident_costs(problem: Problem, walk: Walk, worlds: Worlds) -> Floats:
    """What each incident costs in all: its call-out, its steps, and any penalty."""
    agreement = problem.agreement
    if not agreement.penalty or agreement.deadline is None:
        return agreement.call_out + walk(worlds).spent(problem.costs)
    costs, times = costs_and_times(problem, walk, worlds).T
    return agreement.call_out + costs + agreement.penalty * (times > agreement.deadline)
