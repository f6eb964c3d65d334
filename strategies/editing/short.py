"""The best complete procedure of at most so many steps."""

from contextlib import suppress
from functools import partial

import numpy as np

from ...networks.errors import InputError, LimitError
from ...networks.stopping import (
    WINDING_UP,
    cutoff_cause,
    deferred_interrupt,
    is_interrupted,
    note_plan,
    overtime,
    time_limit,
    time_share,
    until_cutoff,
)
from ..core.diagram import Diagram
from ..core.policy import Solution, policy_of
from ..effort.budget import BY_THE_CLOCK, Budget, Stop
from ..kinds import kind_of
from ..objectives.rules import with_heavy_penalty
from ..plans import Plan
from ..scoring import OVERTIME
from ..search.contest import Contest

DEFAULT_EFFORT = 12

EDITING_SHARE = 0.75
"""Of the time that is left under a limit. The rest is for costing what was found."""


def shortened(plan: Plan, max_steps: int, budget: Budget | None = None) -> Plan:
    """`plan` if it is short enough, and else the cheapest complete procedure found that is.

    It is found by a local search, so it is not proven the best of its length. It keeps the plan's
    lower bound, and has the plan as its `unlimited`.
    """
    if not isinstance(max_steps, int | np.integer) or max_steps < 1:
        raise InputError(f"max_steps = {max_steps!r}; give a whole number, 1 or more")
    if plan.diagram is not None and len(plan.diagram) <= max_steps:
        return plan
    with time_limit(budget and budget.time_limit), deferred_interrupt():
        note_plan()
        with time_share(EDITING_SHARE):
            charts, stop = _short_charts(plan, max_steps, budget or Budget())
        charts += plan.alternatives
        contest = Contest(plan.problem, plan.objective)
        with overtime(OVERTIME / 2):
            for chart in reversed(charts):  # the later ones are the likelier to be the best
                if len(chart) <= max_steps and not (contest.best and cutoff_cause(WINDING_UP)):
                    contest.enter(plan.strategy, partial(_following, chart, plan))
        stop = "interrupt" if is_interrupted() else stop
    if contest.best is None:
        fewest = min(map(len, [*charts, *filter(None, [plan.diagram])]), default=None)
        mend = f"the shortest has {fewest:,}" if fewest else "allow more"
        mend += "; a longer time limit may find one" * (stop == "time limit")
        raise LimitError(f"no complete procedure of {max_steps:,} steps was found; {mend}")
    stop = plan.stopped_by if plan.stopped_by in BY_THE_CLOCK else stop
    return contest.best.stopped(stop).changed(seconds=plan.seconds, unlimited=plan)


def _short_charts(plan: Plan, max_steps: int, budget: Budget) -> tuple[list[Diagram], Stop | None]:
    """All that the local search finds in the time, with the cause if that cut it short."""
    problem, meter = plan.problem, budget.start(DEFAULT_EFFORT)
    is_hurried = plan.objective == "deadline"
    guide = with_heavy_penalty(problem, plan.expected_cost) if is_hurried else problem
    found = kind_of(problem).short_charts(guide, plan.policy, max_steps, meter)
    charts: list[Diagram] = []

    def gather() -> None:
        for chart in found:
            charts.append(chart)

    with overtime(OVERTIME / 2), suppress(LimitError):
        until_cutoff(gather)
    return charts, cutoff_cause()


def _following(chart: Diagram, plan: Plan) -> Solution:
    """It keeps the bounds of the plan that it was cut from."""
    return Solution(
        policy_of(chart, plan.problem),
        plan.lower_bound - plan.problem.agreement.call_out,
        diagram=chart,
        objective=plan.objective,
        objective_bound=plan.policy.objective_bound,
    )
