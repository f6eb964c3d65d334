"""Rollout for a D-matrix: try each test, finish with `splitting`, and keep the cheapest."""

from collections.abc import Iterator
from dataclasses import replace

from ...networks.matrix import DMatrix
from ..core.policy import Solution
from ..effort.budget import Meter
from .incumbent import Incumbent
from .splitting import splitting
from .tuning import DEFAULT_TUNING, IsolationTuning


def rollout(
    problem: DMatrix, meter: Meter, tuning: IsolationTuning = DEFAULT_TUNING
) -> Iterator[Solution]:
    """The plan is never dearer than `splitting`, which takes over where the budget ran out."""
    yield Solution(splitting(problem))
    incumbent = Incumbent(problem, meter, tuning)
    # The bound has an incumbent of its own, as the optima that it finds would change the plan.
    for_bound = Incumbent(problem, meter, tuning)
    plan_share = 1 - tuning.rollout_bound_share
    incumbent.work_on(incumbent.roll_out(plan_share), plan_share)
    for_bound.cost = incumbent.cost
    for_bound.work_on(for_bound.raise_bound(), most_effort=tuning.rollout_bound_share * meter.spent)
    yield replace(incumbent.solution(), lower_bound=for_bound.lower_bound)
