"""A plan's cost at the alarms that it brings about itself, and a best-response iteration on that.

A plan decides which hidden faults get mended, and so what the next alarm is likely to be. The best
plan at one plan's alarms may thus be another. A search is therefore made again at the alarms that
its plan brings, for as long as that gives a plan which is cheaper at its own. The *first odds* are
those of the scenario's posed problem, at which the first search was made.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from ...networks.errors import InputError
from ...networks.problem import Problem
from ...networks.stopping import (
    cutoff_cause,
    deferred_interrupt,
    is_interrupted,
    note_plan,
    time_share,
    until_cutoff,
)
from ...strategies.core.policy import AnyStrategy, Solution, solution_of
from ...strategies.effort.budget import Budget
from ...strategies.jobs.outage.restoring import is_restore_job
from ...strategies.planning import plan
from ...strategies.plans import Plan
from ...strategies.registry import solve
from ...strategies.scoring import score
from ...strategies.search.lineup import rival_rules
from ...strategies.search.rivalry import has_rivals
from ...strategies.ties import TOLERANCE
from ..scenario_data import ScenarioData
from .incident import is_drawn_afresh
from .long_run import depends_on_crews, long_run
from .playbook import LARGE_NETWORK

_NEGLIGIBLE_CHANGE = 0.02
"""The odds of the long run are no closer than this, so a smaller change in cost is left aside."""

_HOPELESS_FACTOR = 1.5
"""A rule that is this many times as dear at the first odds is not priced at its own."""

_MOST_REPRICING_SEARCHES = 4
"""This counts the first search. The last of them only gives a lower bound."""

_FURTHER_SEARCH_SHARE = 0.6
"""The share of the time left under a limit that each further search may take."""

_ALARMS_WATCHED = 1500
_ALARMS_WATCHED_IF_LARGE = 300
"""The alarms in each round of `long_run`, to find the odds that a plan brings."""


def repriced(
    scenario: ScenarioData,
    found: Plan,
    strategy: AnyStrategy | None = None,
    budget: Budget | None = None,
) -> Plan:
    """The same steps at their own alarms, or cheaper ones that `strategy` finds at those alarms."""
    priced = [found]

    def gather() -> None:
        # A cutoff may break this off at any line. The last plan in the list then stands.
        for each in _improvements(scenario, found, strategy, budget):
            priced.append(each)

    with deferred_interrupt():
        note_plan()
        if not cutoff_cause():
            until_cutoff(gather)
        best = priced[-1].changed(alternatives=found.alternatives)
        return best.stopped("interrupt") if is_interrupted() else best


def _improvements(
    scenario: ScenarioData, found: Plan, strategy: AnyStrategy | None, budget: Budget | None
) -> Iterator[Plan]:
    """The best plan so far, at its own alarms, each time that it or its bound changes.

    A plan's `problem` holds the odds at which it is priced. Where those are not the odds of any
    search so far, nothing bounds its rivals there, so the search is made again.
    """
    best = _at_own_alarms(scenario, found)
    searches = [found]
    is_repriced = best.problem is not found.problem
    if is_repriced:
        yield _bounded(best, searches)
    plan_shapes_odds = is_repriced or _only_crews_clear_faults(scenario, found.problem)
    is_from_search = bool(found.policy.lower_bound)
    if plan_shapes_odds and not is_from_search:
        yield best.changed(lower_bound=_cheapest_cure(best.problem), proven_optimal=False)
    if strategy is None or found.objective != "mean" or not is_from_search:
        return
    must_match_rules = isinstance(strategy, str) and has_rivals(strategy) and not found.unlimited
    if plan_shapes_odds and must_match_rules:
        for rival in _rivals(scenario, found):
            if _is_cheaper(rival, best):
                best = rival
                yield _bounded(best, searches)
    while not _was_searched_at_own_odds(best, searches) and not cutoff_cause():
        with time_share(_FURTHER_SEARCH_SHARE):
            latest = plan(best.problem, strategy, budget)
        searches.append(latest)
        yield _bounded(best, searches)
        may_change = len(searches) < _MOST_REPRICING_SEARCHES and found.unlimited is None
        if may_change and latest.diagram and _is_cheaper(latest, best) and not cutoff_cause():
            rival = _at_own_alarms(scenario, _same_steps(latest, found.problem))
            if _is_cheaper(rival, best):
                best = rival
                yield _bounded(best, searches)


def _was_searched_at_own_odds(best: Plan, searches: list[Plan]) -> bool:
    return any(search.problem is best.problem for search in searches)


def _only_crews_clear_faults(scenario: ScenarioData, problem: Problem) -> bool:
    """Whether some faults stay hidden, with no inspection, until an incident's crew mends them."""
    if not is_restore_job(problem) or is_drawn_afresh(scenario):
        return False
    if scenario.settings.inspect_every:
        return False
    return bool(depends_on_crews(problem, scenario.parts).any())


def _cheapest_cure(problem: Problem) -> float:
    """A lower bound that holds at any odds: the call-out, and the cheapest action that mends."""
    actions = range(len(problem.names))
    mends = [action for action in actions if problem.actions[action].mends]
    return problem.agreement.call_out + min(
        problem.price(problem.start, action) for action in mends
    )


def _rivals(scenario: ScenarioData, found: Plan) -> Iterator[Plan]:
    """The rules and procedures that the search matched at the first odds, at their own alarms."""
    problem = found.problem
    if len(scenario.parts) > LARGE_NETWORK:
        return
    written = [solution_of(chart, problem) for chart in found.alternatives]
    rules = (solve(problem, name) for name in rival_rules(problem))
    for solution in chain(written, rules):
        with suppress(InputError):  # a rule may repeat an erring test for ever
            rival = score(problem, solution, found.strategy)
            if rival.expected_cost < _HOPELESS_FACTOR * found.expected_cost:
                yield _at_own_alarms(scenario, rival)


def _at_own_alarms(scenario: ScenarioData, found: Plan) -> Plan:
    """`found` priced at the alarms that it brings; or `found` itself, if that changes little."""
    problem, chart = found.problem, found.diagram
    if not is_restore_job(problem) or is_drawn_afresh(scenario) or not chart:
        return found
    alarms = _ALARMS_WATCHED_IF_LARGE if problem.model.size > LARGE_NETWORK else _ALARMS_WATCHED
    own = long_run(problem, scenario.parts, scenario.settings, chart, alarms).problem
    assert own.model.alarm and problem.model.alarm
    if (own.model.alarm.q == problem.model.alarm.q).all():
        return found
    priced = _same_steps(found, own)
    if abs(priced.expected_cost - found.expected_cost) <= _NEGLIGIBLE_CHANGE * found.expected_cost:
        return found
    # A short card carries the whole plan from which it was cut, and that is priced alike.
    whole = _at_own_alarms(scenario, found.unlimited) if found.unlimited else None
    return replace(priced, unlimited=whole)


def _same_steps(found: Plan, problem: Problem) -> Plan:
    """The steps of `found`, priced at the odds of `problem`."""
    same = Solution(found.policy.policy, diagram=found.diagram, objective=found.objective)
    return replace(score(problem, same, found.strategy), seconds=found.seconds)


def _bounded(best: Plan, searches: list[Plan]) -> Plan:
    """`best` with the least bound of these searches, as a rival may bring the odds of any."""
    bounds = [search.lower_bound for search in searches]
    if not _was_searched_at_own_odds(best, searches):
        bounds.append(best.lower_bound)  # the floor at its own alarms
    bound = min(best.expected_cost, *bounds)
    meets_bound = best.expected_cost <= bound * (1 + TOLERANCE)
    is_proven = best.exact and meets_bound and best.objective == "mean"
    return replace(
        best,
        policy=replace(best.policy, stopped_by=searches[-1].stopped_by),
        lower_bound=bound,
        proven_optimal=is_proven,
        seconds=sum(search.seconds for search in searches),
    )


def _is_cheaper(first: Plan, second: Plan) -> bool:
    return first.expected_cost < second.expected_cost * (1 - TOLERANCE)
