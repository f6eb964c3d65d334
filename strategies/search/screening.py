"""Comparing two plans on the same incidents, where exact costs are dear or not to be had.

It is a sequential paired test with common random numbers. Both plans meet the same incidents, so
the luck of the draw largely cancels in the difference of their costs. The sample doubles until the
mean difference is several standard errors from zero, or the counted work is spent. `contest.py`
uses it to keep the best of several plans.

The tuning has three thresholds in standard errors, which are `likely`, `significant` and `sure` in
rising order. A plan's *own* sample is the one on which its `expected_cost` was estimated, if that
is not exact. A *walk* follows a plan through a batch of worlds.
"""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import numpy as np

from ...networks.stopping import seconds_left
from ..core.policy import Solution
from ..core.sampling import incident_costs, work_per_step
from ..effort.budget import timer
from ..plans import Plan
from .tuning import ScreeningTuning

SEED = 2
"""A plan's own sample has seed 0. This differs, so that luck which wins a plan a comparison does
not also lower its reported cost."""


class Difference(NamedTuple):
    """How much more the first of two plans cost on a sample."""

    mean: float
    error: float
    """The standard error of that mean."""
    first_cost: float
    """The mean cost of the first plan on that sample."""


def is_outclassed(rule: Solution, best: Plan, tuning: ScreeningTuning) -> bool:
    """Whether a paired sample shows `rule` to be dearer than `best`, so it need not be costed."""
    last = None
    for last in _differences(rule, best, tuning):
        # The sample may miss rare incidents in which `best` is dear. Its expected cost includes
        # them, so the rule must be dearer than that too.
        if last.mean > tuning.sure * last.error and last.first_cost > best.expected_cost:
            return True
    if last is None or best.exact:
        return False
    # Against a cost that is itself sampled, costing the rule would tell no more than this.
    return last.mean >= tuning.likely * last.error


def has_short_sample(plan: Plan, tuning: ScreeningTuning) -> bool:
    """Whether the clock may have cut its sample so short that it misses the rare incidents."""
    is_short = plan.sample_size is not None and plan.sample_size < tuning.long_sample
    return is_short and seconds_left() < inf


def is_cheaper(new: Plan, old: Plan, tuning: ScreeningTuning) -> bool:
    """Whether `new` should displace `old`, where the lower of their estimates may be mere luck.

    A short sample tends to miss rare, dear incidents. So where only one plan has a short sample,
    that one must be shown to be cheaper. Otherwise `new` must win on the paired sample, and by a
    margin unless its own estimate is the lower too. If no paired sample can be afforded, its whole
    interval must lie below the cost of `old`.
    """
    new_is_doubtful = has_short_sample(new, tuning)
    old_is_doubtful = has_short_sample(old, tuning)
    if new_is_doubtful and not old_is_doubtful:
        return _is_shown_cheaper(new, old, tuning)
    if old_is_doubtful and not new_is_doubtful:
        return not _is_shown_cheaper(old, new, tuning)
    paired = _final_difference(new, old, tuning)
    if paired is None:
        return _upper_end(new) < old.expected_cost
    if new.expected_cost < old.expected_cost:
        return paired.mean < 0
    return paired.mean < -tuning.likely * paired.error


def _is_shown_cheaper(doubtful: Plan, known: Plan, tuning: ScreeningTuning) -> bool:
    """Whether the plan `doubtful`, whose own sample is short, is shown to be the cheaper.

    If its own interval lies below the cost of `known`, it is enough that the paired sample does not
    contradict that. Otherwise the paired sample must show a significant saving.
    """
    own_sample_shows_saving = _upper_end(doubtful) < known.expected_cost
    paired = _final_difference(doubtful, known, tuning)
    if paired is None:
        return own_sample_shows_saving
    if own_sample_shows_saving:
        return paired.mean < tuning.likely * paired.error
    return paired.mean < -tuning.significant * paired.error


def _upper_end(plan: Plan) -> float:
    return plan.expected_cost if plan.ci95 is None else plan.ci95[1]


def _final_difference(first: Plan, second: Plan, tuning: ScreeningTuning) -> Difference | None:
    """The difference on the first sample that settles its sign, or else on the largest one.

    None if no sample can be afforded.
    """
    last = None
    for last in _differences(first.followed, second, tuning):
        if abs(last.mean) > tuning.sure * last.error:
            break
    return last


def _differences(first: Solution, second: Plan, tuning: ScreeningTuning) -> Iterator[Difference]:
    """The difference on ever larger samples, each of which holds the last.

    Yields nothing if even the first sample would take too long.
    """
    problem = second.problem
    rng = np.random.default_rng(SEED)
    meter = timer(max(tuning.time_share * seconds_left(), tuning.least_seconds))

    # One trial incident shows about how many steps an incident takes.
    trial = second.walk(problem.draw(rng, 1))
    usual_steps = max(len(trial.tests), 1)
    step_work = work_per_step(problem, first) + work_per_step(problem, second.followed)
    incident_work = usual_steps * step_work
    if tuning.first_sample * incident_work > tuning.most_first_work:
        return

    walks = first.walker(problem), second.walk
    costs = np.empty((2, 0))  # a row for each plan, and a column for each incident
    size = 0
    while True:
        worlds = problem.draw(rng, max(size, tuning.first_sample))
        batch = [incident_costs(problem, walk(worlds)) for walk in walks]
        costs = np.hstack((costs, batch))
        excess = costs[0] - costs[1]
        size = len(excess)
        error = excess.std(ddof=1) / np.sqrt(size)
        yield Difference(float(excess.mean()), float(error), float(costs[0].mean()))
        if size >= tuning.largest_sample or size * incident_work > tuning.usual_work or meter.stop:
            return
