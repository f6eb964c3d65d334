"""A plan's cost at the alarms that it brings about itself, and a best-response iteration on that.

A plan decides which hidden faults get mended, and so what the next alarm is likely to be. The odds
at an alarm when crews always follow one plan are that plan's *own* odds, or own alarms
(`long_run.py`). The *first odds* are those of the scenario's posed problem, at which the first
search was made.

The best plan at one plan's own odds may be another plan. A search is therefore made again at those
odds, for as long as that gives a plan which is cheaper at its own. `Scenario.priced` and the
simulation call `repriced`.

A search promises to do no worse than its *rivals*: the quick rules, and the user's written
procedures (`Plan.alternatives`). A *short card* is a plan that was cut to a limit on its steps, and
its `unlimited` is the plan from which it was cut.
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
from .tuning import DEFAULT_REPRICING_TUNING, LARGE_NETWORK, RepricingTuning


def repriced(
    scenario: ScenarioData,
    found: Plan,
    strategy: AnyStrategy | None = None,
    budget: Budget | None = None,
    tuning: RepricingTuning = DEFAULT_REPRICING_TUNING,
) -> Plan:
    """`found` priced at its own alarms, or a cheaper plan that `strategy` finds at those alarms.

    `budget` limits each further search. With no `strategy`, none is made. At a time limit or
    Ctrl-C, the best plan so far is returned.
    """
    priced = [found]

    def gather() -> None:
        # A cutoff may break this off at any line. The last plan in the list then stands.
        for each in _improvements(scenario, found, strategy, budget, tuning):
            priced.append(each)

    with deferred_interrupt():
        note_plan()  # with a plan in hand, Ctrl-C ends the work in good order
        if not cutoff_cause():
            until_cutoff(gather)
        best = priced[-1].changed(alternatives=found.alternatives)
        return best.stopped("interrupt") if is_interrupted() else best


def _improvements(
    scenario: ScenarioData,
    found: Plan,
    strategy: AnyStrategy | None,
    budget: Budget | None,
    tuning: RepricingTuning,
) -> Iterator[Plan]:
    """The best plan so far, at its own alarms, each time that it or its bound changes.

    A plan's `problem` holds the odds at which it is priced, and a lower bound holds only at the
    odds for which it was found. So the work goes in three steps:

    1. `found` is priced at its own odds. A rule's plan ends here. If plans can change the odds, it
       gets a bound that holds at any odds.
    2. A search's rivals are priced at their own odds, where they may turn out cheaper.
    3. The search is made again until one was made at the odds of the best plan. That comes about,
       because the best plan stays as it is once `most_searches` have been made.
    """
    best = _at_own_alarms(scenario, found, tuning)
    searches = [found]
    is_repriced = best.problem is not found.problem
    if is_repriced:
        yield _bounded(best, searches)
    plan_shapes_odds = is_repriced or _only_crews_clear_faults(scenario, found.problem)
    is_from_search = bool(found.policy.lower_bound)  # a rule gives no bound of its own
    if plan_shapes_odds and not is_from_search:
        yield best.changed(lower_bound=_cheapest_cure(best.problem), proven_optimal=False)
    if strategy is None or found.objective != "mean" or not is_from_search:
        return
    must_match_rules = isinstance(strategy, str) and has_rivals(strategy) and not found.unlimited
    if plan_shapes_odds and must_match_rules:
        for rival in _rivals(scenario, found, tuning):
            if _is_cheaper(rival, best):
                best = rival
                yield _bounded(best, searches)
    while not _was_searched_at_own_odds(best, searches) and not cutoff_cause():
        with time_share(tuning.search_share):
            latest = plan(best.problem, strategy, budget)
        searches.append(latest)
        yield _bounded(best, searches)
        # A short card is kept, since the search's new plan need not be short.
        may_change = len(searches) < tuning.most_searches and found.unlimited is None
        if may_change and latest.diagram and _is_cheaper(latest, best) and not cutoff_cause():
            rival = _at_own_alarms(scenario, _same_steps(latest, found.problem), tuning)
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
    """A lower bound that holds at any odds: the call-out, and the cheapest action that mends.

    No incident ends without a mend, or without the errand that its price at the start includes.
    """
    actions = range(len(problem.names))
    mends = [action for action in actions if problem.actions[action].mends]
    return problem.agreement.call_out + min(
        problem.price(problem.start, action) for action in mends
    )


def _rivals(scenario: ScenarioData, found: Plan, tuning: RepricingTuning) -> Iterator[Plan]:
    """The rivals of the search at their own alarms, but for those that are far dearer at first."""
    problem = found.problem
    if len(scenario.parts) > LARGE_NETWORK:
        return
    written = [solution_of(chart, problem) for chart in found.alternatives]
    rules = (solve(problem, name) for name in rival_rules(problem))
    for solution in chain(written, rules):
        with suppress(InputError):  # a rule may repeat an erring test for ever
            rival = score(problem, solution, found.strategy)
            if rival.expected_cost < tuning.hopeless_factor * found.expected_cost:
                yield _at_own_alarms(scenario, rival, tuning)


def _at_own_alarms(scenario: ScenarioData, found: Plan, tuning: RepricingTuning) -> Plan:
    """`found` priced at the alarms that it brings; or `found` itself, if that changes little.

    It is also returned as it is if it has no flowchart to follow, or if some part has no failure
    rate, so that there is no long run. Callers tell these cases by the identity of its `problem`.
    """
    problem, chart = found.problem, found.diagram
    if not is_restore_job(problem) or is_drawn_afresh(scenario) or not chart:
        return found
    watching = tuning.large_long_run if problem.model.size > LARGE_NETWORK else tuning.long_run
    own = long_run(problem, scenario.parts, scenario.settings, chart, watching).problem
    assert own.model.alarm and problem.model.alarm
    if (own.model.alarm.q == problem.model.alarm.q).all():
        return found
    priced = _same_steps(found, own)
    change = abs(priced.expected_cost - found.expected_cost)
    if change <= tuning.negligible_change * found.expected_cost:
        return found
    # The whole plan from which a short card was cut is priced at its own alarms too.
    whole = _at_own_alarms(scenario, found.unlimited, tuning) if found.unlimited else None
    return replace(priced, unlimited=whole)


def _same_steps(found: Plan, problem: Problem) -> Plan:
    """The steps of `found`, priced at the odds of `problem`."""
    same = Solution(found.policy.policy, diagram=found.diagram, objective=found.objective)
    return replace(score(problem, same, found.strategy), seconds=found.seconds)


def _bounded(best: Plan, searches: list[Plan]) -> Plan:
    """`best` with the least lower bound of these searches, and their time.

    Each search bounds the cost of every plan at one set of odds. Another plan may bring about the
    odds of any of them, so only the least bound can be claimed. It says nothing of a plan whose own
    odds are unlike them all.
    """
    bounds = [search.lower_bound for search in searches]
    if not _was_searched_at_own_odds(best, searches):
        bounds.append(best.lower_bound)  # no search has bounded the costs at its own odds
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
