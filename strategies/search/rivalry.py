"""A search held against the bundled rules and the user's procedure, so that it is never worse.

This is an algorithm portfolio, which `plan` runs for `auto` and `optimal`. The rules and procedures
are the search's *rivals*. All their plans enter one `Contest` (`contest.py`), which costs each and
keeps the best. A search that proves its plan needs no rivals. But on a large problem it may be
stopped at any moment, so the rivals that are cheap to cost come first, and the others follow the
search. Each is costed just as it would be on its own, unless it is *screened* out: a small sample
shows that it is dearer.

All share any time limit, by the means of `networks/stopping.py`. Work stops at the *cutoff*, and
has `WINDING_UP` seconds more to write out its result. Inside `time_share(f)`, the cutoff comes
after the share f of the time that is left. Inside `overtime(s)`, work has at least s seconds with
its winding up, even if the cutoff has passed.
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
from ..ties import ROUNDING_TOLERANCE, TOLERANCE
from .contest import Contest
from .lineup import FILE_ORDER, first_rivals, rival_rules
from .tuning import DEFAULT_TUNING, RivalryTuning

SEARCHES = "auto", "optimal"
"""The strategies that are held against rivals."""


def has_rivals(strategy: str) -> bool:
    name, _ = name_and_variant(strategy)
    return name in SEARCHES


def best_plan(
    problem: Problem,
    name: str,
    budget: Budget | None,
    rivals: Sequence[Ready],
    tuning: RivalryTuning = DEFAULT_TUNING,
) -> Plan:
    """The plan of the search `name`, or that of a rival if it is better, with the best bound.

    `rivals` are the user's procedures. The bundled rules that serve the problem are added to them.
    """
    find_strategy(name, problem)  # which refuses a wrong variant before any work
    started = clock()
    contest = Contest(problem, objective_of(name), tuning.screening)
    first_plan = partial(kind_of(problem).first_plan, problem)
    is_small = len(problem.names) <= tuning.small_problem
    first_rules = [] if is_small else first_rivals(problem)
    waiting = rival_rules(problem)  # those that have not yet had a full turn

    # Before the search: plans to have in hand if it is stopped.
    if first_rules:
        with time_share(tuning.first_plan_share), overtime(OVERTIME):
            contest.enter(FILE_ORDER, first_plan)
    written = _enter_procedures(contest, rivals, tuning)
    with time_share(tuning.first_rules_share):
        _enter_rules(contest, first_rules, waiting)

    searched = _search(problem, name, budget, tuning)
    with time_share(tuning.scoring_share), overtime(OVERTIME):
        contest.enter(name, lambda: searched, screened=False, is_rival=False)

    # After the search: the rules that have not had a full turn.
    if not searched.proven_optimal:
        with overtime(OVERTIME if is_small else 0):
            _enter_rules(contest, list(waiting), waiting)

    with overtime(OVERTIME):
        best = contest.best or score(problem, first_plan(), FILE_ORDER)
    # With no diagram to show its steps, a rival's plan is known only by the name of its rule.
    is_rule = best.diagram is None and best.strategy != name
    return _with_claims_of(best, searched).changed(
        strategy=name,
        seconds=clock() - started,
        rule=best.strategy if is_rule else None,
        alternatives=written,
    )


def _search(problem: Problem, name: str, budget: Budget | None, tuning: RivalryTuning) -> Solution:
    """Run the search on its share of any time limit, and for a brief while even if that is less."""
    least_seconds = 0.0
    if seconds_left() < tuning.short_limit and not is_interrupted():
        searching = min(tuning.brief_search, seconds_left() + WINDING_UP)
        least_seconds = searching + WINDING_UP  # overtime includes the winding up
    with time_share(tuning.search_share), overtime(least_seconds):
        return solve(problem, name, budget)


def _enter_procedures(
    contest: Contest, procedures: Sequence[Ready], tuning: RivalryTuning
) -> tuple[Diagram, ...]:
    """Enter each procedure, and return the flowcharts of those that fit the problem."""
    charts: list[Diagram] = []
    for procedure in procedures:
        solution = partial(solve, contest.problem, procedure)
        with time_share(tuning.procedure_share), overtime(OVERTIME):
            costed = contest.enter(procedure.name, solution, screened=False)
        if costed and costed.diagram:
            charts.append(costed.diagram)
    return tuple(charts)


def _enter_rules(contest: Contest, names: list[str], waiting: list[str]) -> None:
    """Enter the rules `names` in turn, until time runs out or the best plan is proven cheapest.

    Each rule that has its full turn leaves the queue `waiting`. One that is cut short goes to the
    back of it.
    """
    for name in names:
        is_settled = contest.best and contest.best.proven_optimal and contest.objective == "mean"
        if is_settled or cutoff_cause(WINDING_UP):
            break
        contest.enter(name, partial(solve, contest.problem, name))
        waiting.remove(name)
        if cutoff_cause():
            waiting.append(name)


def _with_claims_of(best: Plan, searched: Solution) -> Plan:
    """`best`, which may be a rival's plan, with what the search has proven and what stopped it.

    The search's lower bound holds for every plan, so a rival whose exact cost meets it is optimal.
    """
    search_bound = (searched.lower_bound or 0) + best.problem.agreement.call_out
    bound = max(best.lower_bound, search_bound)
    if best.exact and best.expected_cost < bound * (1 - 2 * TOLERANCE):
        # The bound is void: a written procedure may take a step that the search may not. A proof
        # holds only to within TOLERANCE, so the margin above is wider than that.
        return best

    is_exact_mean = searched.objective == "mean" and best.exact
    meets_bound = is_exact_mean and best.expected_cost <= bound * (1 + ROUNDING_TOLERANCE)
    has_own_proof = best.proven_optimal and best.objective == searched.objective
    is_proven = has_own_proof or meets_bound
    if is_proven and is_exact_mean:
        bound = best.expected_cost

    # Even if the search ran to its end, the cutoff may have kept a better rival out.
    stopped_by = searched.stopped_by or (None if is_proven else cutoff_cause())
    policy = replace(
        best.policy,
        lower_bound=searched.lower_bound,
        stopped_by=stopped_by,
        objective=searched.objective,
        objective_bound=searched.objective_bound,
    )
    return best.changed(policy=policy, lower_bound=bound, proven_optimal=is_proven).above_bound()
