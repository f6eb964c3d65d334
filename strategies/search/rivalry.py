"""A search held against the bundled rules and the user's procedure, so that it is never worse.

A search that proves its plan needs no rivals. But on a large problem it may be stopped at any
moment, so the rivals that are cheap to cost come first, and the others follow the search. Each is
costed just as it would be on its own, unless a small sample already shows that it is dearer.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...networks.kernels import clock
from ...networks.problem import Problem
from ...networks.stopping import (
    WINDING_UP,
    cutoff_cause,
    is_interrupted,
    overtime,
    seconds_left,
    time_share,
)
from ..core.diagram import Diagram
from ..core.policy import Ready, Solution
from ..effort.budget import Budget
from ..kinds import kind_of
from ..plans import Plan
from ..registry import find_strategy, name_and_variant, objective_of, solve
from ..scoring import OVERTIME, score
from ..ties import TOLERANCE
from .contest import Contest
from .lineup import FILE_ORDER, first_rivals, rival_rules

SEARCHES = "auto", "optimal"

MOST_COSTED_AFTER = 40
"""With up to so many actions, every rule can still be costed after the search has been stopped."""

FIRST_SHARE, SEARCH_SHARE, SCORING_SHARE = 0.15, 0.75, 0.6
"""Of the time that is left under a limit: for each stage of the first rivals, for the search, and
for costing its plan. The other rivals have the rest."""

BRIEF_SEARCH = 0.8
"""Seconds in which a search mostly beats every rule. It has them even where loading has taken most
of a short limit, as long as that ends it no more than `WINDING_UP` late."""


def has_rivals(strategy: str) -> bool:
    return name_and_variant(strategy)[0] in SEARCHES


def best_plan(problem: Problem, name: str, budget: Budget | None, rivals: Sequence[Ready]) -> Plan:
    """The plan of the search `name`, or that of a rival if it is better, with the best bound."""
    find_strategy(name, problem)  # which refuses a wrong variant before any work
    started = clock()
    contest = Contest(problem, objective_of(name))
    first_plan = partial(kind_of(problem).first_plan, problem)
    is_small = len(problem.names) <= MOST_COSTED_AFTER
    first = [] if is_small else first_rivals(problem)
    waiting = rival_rules(problem)

    if first:
        with time_share(2 * FIRST_SHARE), overtime(OVERTIME):
            contest.enter(FILE_ORDER, first_plan)
    written = _enter_procedures(contest, rivals)
    with time_share(FIRST_SHARE):
        _enter_rules(contest, first, waiting)

    searched = _search(problem, name, budget)
    with time_share(SCORING_SHARE), overtime(OVERTIME):
        contest.enter(name, lambda: searched, screened=False, is_rival=False)
    if not searched.proven_optimal:
        with overtime(OVERTIME if is_small else 0):
            _enter_rules(contest, list(waiting), waiting)

    with overtime(OVERTIME):
        best = contest.best or score(problem, first_plan(), FILE_ORDER)
    is_rule = best.diagram is None and best.strategy != name
    return _credited(best, searched).changed(
        strategy=name,
        seconds=clock() - started,
        rule=best.strategy if is_rule else None,
        alternatives=written,
    )


def _search(problem: Problem, name: str, budget: Budget | None) -> Solution:
    """Under a time limit it has its share of what is left, or else `BRIEF_SEARCH`."""
    least = 0.0
    if seconds_left() < 2 * BRIEF_SEARCH and not is_interrupted():
        searching = min(BRIEF_SEARCH, seconds_left() + WINDING_UP)
        least = searching + WINDING_UP
    with time_share(SEARCH_SHARE), overtime(least):
        return solve(problem, name, budget)


def _enter_procedures(contest: Contest, procedures: Sequence[Ready]) -> tuple[Diagram, ...]:
    """Returns the flowcharts of those that fit the problem."""
    charts: list[Diagram] = []
    for procedure in procedures:
        solution = partial(solve, contest.problem, procedure)
        with time_share(FIRST_SHARE), overtime(OVERTIME):
            costed = contest.enter(procedure.name, solution, screened=False)
        if costed and costed.diagram:
            charts.append(costed.diagram)
    return tuple(charts)


def _enter_rules(contest: Contest, names: list[str], waiting: list[str]) -> None:
    """Each rule that has its full turn leaves `waiting`. One that is cut short goes to its end."""
    for name in names:
        is_settled = contest.best and contest.best.proven_optimal and contest.objective == "mean"
        if is_settled or cutoff_cause(WINDING_UP):
            break
        contest.enter(name, partial(solve, contest.problem, name))
        waiting.remove(name)
        if cutoff_cause():
            waiting.append(name)


def _credited(best: Plan, searched: Solution) -> Plan:
    """`best`, with what the search has proven and what stopped it."""
    problem = best.problem
    bound = max(best.lower_bound, (searched.lower_bound or 0) + problem.agreement.call_out)
    if best.exact and best.expected_cost < bound * (1 - 2 * TOLERANCE):
        # A written procedure may take a step that the search's own rules do not allow.
        return best
    is_for_mean = searched.objective == "mean"
    is_least = best.exact and best.expected_cost <= bound * (1 + TOLERANCE / 1000)
    is_proven = best.proven_optimal if best.objective == searched.objective else False
    is_proven = is_proven or (is_for_mean and is_least)
    policy = replace(
        best.policy,
        lower_bound=searched.lower_bound,
        stopped_by=searched.stopped_by or (None if is_proven else cutoff_cause()),
        objective=searched.objective,
        objective_bound=searched.objective_bound,
    )
    bound = best.expected_cost if is_proven and is_for_mean and best.exact else bound
    return best.changed(policy=policy, lower_bound=bound, proven_optimal=is_proven).above_bound()
