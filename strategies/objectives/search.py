"""The anytime search for an objective other than the plain mean cost.

`registry.py` calls `for_objective`. The objective is the worst case, the chance of missing the
deadline, or the mean cost with a penalty for a miss. A `Search` is a solver with its default
effort.

The problem's own search runs first, for the mean cost without any penalty. That gives a plan to
fall back on, and a lower bound. Unless this plan is already proven best for the objective too,
`deadline.py` or `worst_case.py` then offers candidates, and the best so far is yielded after each.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...networks.errors import InputError
from ...networks.problem import Problem
from ..core.entries import Search
from ..core.policy import Criterion, Solution
from ..effort.budget import BY_THE_CLOCK, Meter
from .best_so_far import BestSoFar
from .deadline import DeadlineSearch
from .tuning import DEFAULT_TUNING, ObjectiveTuning
from .workspace import Workspace
from .worst_case import WorstCaseSearch


def for_objective(
    usual: Search, objective: Criterion, tuning: ObjectiveTuning = DEFAULT_TUNING
) -> Search:
    """The search for `objective`, where "mean" is the mean cost with its penalty.

    `usual` is the problem's own search for the least mean cost, which knows of no penalty.
    """
    effort = usual.effort + max(usual.effort, tuning.least_added_effort)
    return Search(partial(_solutions, objective=objective, usual=usual, tuning=tuning), effort)


def _solutions(
    problem: Problem, meter: Meter, objective: Criterion, usual: Search, tuning: ObjectiveTuning
) -> Iterator[Solution]:
    """The solver: it yields the best plan so far with its bounds, so it may be stopped at any time.

    A proof by `usual` is for the mean cost alone, so its plans are passed on as unproven. A spent
    effort does not end the loop over candidates, as each phase has its own share and must still
    hand over its plan. Only a time limit or Ctrl-C does.
    """
    if objective == "deadline" and problem.agreement.deadline is None:
        raise InputError('there is no deadline; add one to [simulation], as deadline = "4 h"')

    cheapest = None
    mean_floor = 0.0
    mean_meter = meter.share(tuning.mean_share, most=usual.effort)
    for cheapest in usual.solver(problem.with_agreement(penalty=0), mean_meter):
        mean_floor = max(mean_floor, cheapest.lower_bound or 0)
        yield replace(cheapest, proven_optimal=False, stopped_by=None, objective=objective)
        if cheapest.proven_optimal:
            break
    assert cheapest is not None

    best = BestSoFar(problem, objective, cheapest, mean_floor, meter, tuning)
    yield best.solution
    if best.is_proven:
        return
    space = Workspace(problem, best, meter, tuning)
    search = WorstCaseSearch(space) if objective == "worst" else DeadlineSearch(space)
    for candidate in search.candidates():
        best.consider(candidate)
        yield best.solution
        if meter.stop in BY_THE_CLOCK:
            break
    yield best.solution  # the bounds may have risen since the last candidate
