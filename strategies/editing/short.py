"""The best complete procedure of at most so many steps, by generate and test.

`scenarios/planning.py` and the printed report call `shortened`, to fit a plan on a card. A
procedure is *complete* if it finishes every incident, however unlikely. Each kind of problem has
its own way to cut a plan short (`Kind.short_charts`), which yields flowcharts, or *charts*, as it
finds them. Those that fit enter a `Contest`, which costs each in full and keeps the best.

A time limit or Ctrl-C sets the *cutoff* of `networks/stopping.py`. Work under `until_cutoff` may
then be broken off at any line, and `overtime` grants a stage a short time even so.
"""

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
from ..effort.budget import BY_THE_CLOCK, Budget, Meter, Stop
from ..kinds import kind_of
from ..objectives.rules import with_heavy_penalty
from ..plans import Plan
from ..scoring import OVERTIME
from ..search.contest import Contest
from .tuning import DEFAULT_SHORTENING_TUNING, ShorteningTuning

_STAGE_OVERTIME = OVERTIME / 2
"""The seconds for which each of the two stages, finding charts and costing them, may run even if a
time limit has already passed. Together they get what the scoring of one plan does."""


def shortened(
    plan: Plan,
    max_steps: int,
    budget: Budget | None = None,
    tuning: ShorteningTuning = DEFAULT_SHORTENING_TUNING,
) -> Plan:
    """`plan` if it is short enough, and else the best complete procedure found that is.

    It is found by a local search, so it is not proven the best of its length. It keeps the plan's
    lower bound, and has the plan as its `unlimited`. Raises `LimitError` if none is found.
    """
    if not isinstance(max_steps, int | np.integer) or max_steps < 1:
        raise InputError(f"max_steps = {max_steps!r}; give a whole number, 1 or more")
    if plan.diagram is not None and len(plan.diagram) <= max_steps:
        return plan
    budget = budget or Budget()
    with time_limit(budget.time_limit), deferred_interrupt():
        note_plan()  # so that Ctrl-C lets this wind up, and does not abort it
        with time_share(tuning.search_share):
            charts = _short_charts(plan, max_steps, budget.start(tuning.effort))
            stop = cutoff_cause()
        charts += plan.alternatives  # the user's written procedures, which a card must match
        best = _best_of([chart for chart in charts if len(chart) <= max_steps], plan)
        if is_interrupted():
            stop = "interrupt"
    if best is None:
        raise _none_found(plan, max_steps, charts, stop)
    if plan.stopped_by in BY_THE_CLOCK:  # a time limit or Ctrl-C had cut `plan` itself short
        stop = plan.stopped_by
    return best.stopped(stop).changed(seconds=plan.seconds, unlimited=plan)


def _short_charts(plan: Plan, max_steps: int, meter: Meter) -> list[Diagram]:
    """All the charts that the search finds in its time. Some may be longer than `max_steps`."""
    problem = plan.problem
    # The search knows only the mean cost, so a deadline is put to it as a penalty.
    is_for_deadline = plan.objective == "deadline"
    guide = with_heavy_penalty(problem, plan.expected_cost) if is_for_deadline else problem
    search = kind_of(problem).short_charts(guide, plan.policy, max_steps, meter)
    charts: list[Diagram] = []

    def gather() -> None:
        # One at a time, so that a cutoff keeps the charts so far.
        for chart in search:
            charts.append(chart)

    with overtime(_STAGE_OVERTIME), suppress(LimitError):
        until_cutoff(gather)
    return charts


def _best_of(charts: list[Diagram], plan: Plan) -> Plan | None:
    """The best of the charts by the objective of `plan`, of those that there is time to cost."""
    contest = Contest(plan.problem, plan.objective)
    with overtime(_STAGE_OVERTIME):
        for chart in reversed(charts):  # the later ones are the likelier to be the best
            if contest.best and cutoff_cause(WINDING_UP):
                break
            contest.enter(plan.strategy, partial(_as_solution, chart, plan))
    return contest.best


def _as_solution(chart: Diagram, plan: Plan) -> Solution:
    """The solution that follows `chart`, with the bounds of `plan`, which hold for every plan.

    A plan's lower bound includes the call-out, and a solution's does not.
    """
    return Solution(
        policy_of(chart, plan.problem),
        plan.lower_bound - plan.problem.agreement.call_out,
        diagram=chart,
        objective=plan.objective,
        objective_bound=plan.policy.objective_bound,
    )


def _none_found(plan: Plan, max_steps: int, charts: list[Diagram], stop: Stop | None) -> LimitError:
    """The refusal, with the fewest steps that are known to be enough."""
    lengths = [len(chart) for chart in charts]
    if plan.diagram:
        lengths.append(len(plan.diagram))
    fewest = min(lengths, default=0)
    advice = f"the shortest has {fewest:,}" if fewest else "allow more"
    if stop == "time limit":
        advice += "; a longer time limit may find one"
    return LimitError(f"no complete procedure of {max_steps:,} steps was found; {advice}")
