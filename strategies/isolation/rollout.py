"""Rollout for a D-matrix: try each test, finish with `splitting`, and keep the cheapest.

`rollout` is a strategy (`kind.py`), and `splitting` is the greedy rule that makes the test of most
information per unit cost. The work is done by an `Incumbent`, which holds the best plan so far.
"""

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
    """Yield `splitting`, and then the rollout's plan with a lower bound.

    That plan is never dearer than `splitting`, whose own test is among those tried in each state.
    `splitting` also takes over in the states that the budget did not reach.
    """
    yield Solution(splitting(problem))
    incumbent = Incumbent(problem, meter, tuning)
    # The bound has an incumbent of its own, as the optima that it finds would change the plan.
    for_bound = Incumbent(problem, meter, tuning)
    plan_share = 1 - tuning.rollout_bound_share
    incumbent.work_on(incumbent.roll_out(plan_share), plan_share)
    for_bound.cost = incumbent.cost  # no lower bound above this need be tried
    for_bound.work_on(for_bound.raise_bound(), most_effort=tuning.rollout_bound_share * meter.spent)
    yield replace(incumbent.solution(), lower_bound=for_bound.lower_bound)
