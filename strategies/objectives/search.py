"""Plans for the worst case, for the deadline, or for a mean cost with a penalty in it.

Each starts from the plan of least mean cost, tries the generic exact search on states that recall
what is used up, and failing that improves on quick rules. Every candidate is scored as any plan is.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count, product
from math import inf
from typing import Any

from ...networks.errors import InputError, LimitError
from ...networks.problem import Problem
from ...networks.stopping import WINDING_UP, cutoff_cause
from ..core.entries import Search
from ..core.flow import DefeatError
from ..core.policy import Criterion, Policy, Solution
from ..effort.budget import Meter, timer
from ..effort.work import choice_work
from ..generic.graph import StateGraph, StoppedError
from ..generic.objective import MEAN, WORST
from ..generic.optimal import Bounds
from ..generic.rollout import BasePolicyValues, improvements
from ..kinds import kind_of
from ..plans import Plan
from ..scoring import score
from ..ticks import LAST_TICK, ticks
from ..ties import TOLERANCE
from .clocked import MISS, Capped, Clocked, Pair, Reading, Tabled, Timed, bare
from .layout import Choice, laid_out
from .rules import hurried_rule, wary_rules, with_heavy_penalty, without_deadline

HEAD_START, ROLLOUT_SHARE, LAST_SHARE = 0.2, 0.5, 0.8
LAYOUT_WORK, MOST_STEPS, MOST_GUIDED, MOST_EDITED = 4e6, 5000, 1500, 400
EDITED_LENGTHS = 4, 2, 1
"""In steps for each action."""

MOST_PROVABLE = 60
"""Actions past which the exact search, once its head start is spent, only wastes the budget."""

DOUBT = 1.1
"""A worst case that was not followed to the end is taken to be this much dearer."""

SLIGHT = 1e-4
"""Short of a proof, the least gain in the chance of being in time for which costs may double."""

HASTE = 30
"""How much dearer time is made than it usually is, where only the deadline counts."""


LEAST_ADDED_EFFORT = 10


def for_objective(usual: Search, objective: Criterion) -> Search:
    """`usual` is a problem's own search for the least mean cost, which knows of no penalty."""
    effort = usual.effort + max(usual.effort, LEAST_ADDED_EFFORT)
    return Search(partial(_seek, objective=objective, usual=usual), effort)


def _seek(
    problem: Problem, meter: Meter, objective: Criterion, usual: Search
) -> Iterator[Solution]:
    if objective == "deadline" and problem.agreement.deadline is None:
        raise InputError('there is no deadline; add one to [simulation], as deadline = "4 h"')
    thrifty, floor, own = None, 0.0, meter.share(0.5, usual.effort)
    for thrifty in usual.solver(problem.with_agreement(penalty=0), own):
        floor = max(floor, thrifty.lower_bound or 0)
        yield replace(thrifty, proven_optimal=False, stopped_by=None, objective=objective)
        if thrifty.proven_optimal:
            break
    assert thrifty is not None
    search = _Pursuit(problem, meter, objective, thrifty, floor)
    yield search.solution
    if not search.is_proven:
        for found in search.for_worst_case() if objective == "worst" else search.for_deadline():
            search.consider(found)
            yield search.solution
            if meter.stop in ("interrupt", "time limit"):
                break
        yield search.solution


def standing(plan: Plan, objective: Criterion) -> Pair:
    """What plans are ranked by: the objective's own figure, and then the mean cost."""
    if objective == "worst":
        return plan.worst_cost * (1 if plan.service.worst_is_exact else DOUBT), plan.expected_cost
    miss = plan.service.miss if objective == "deadline" else None
    return miss.value if miss else 0.0, plan.expected_cost


class _Pursuit:
    def __init__(
        self, problem: Problem, meter: Meter, objective: Criterion, thrifty: Solution, floor: float
    ) -> None:
        self.problem, self.meter = problem, meter
        self.objective: Criterion = objective
        cost = thrifty.cost or (thrifty.lower_bound if thrifty.proven_optimal else None)
        self.best = self._scored(replace(thrifty, cost=cost, proven_optimal=False, stopped_by=None))
        if thrifty.proven_optimal and self.best.exact:
            floor = (
                self.best.expected_cost - self.best.expected_penalty - problem.agreement.call_out
            )
        self.mean_floor = max(floor, problem.cost_floor())
        worst = (
            max(self.mean_floor, problem.worst_floor(problem.start)) + problem.agreement.call_out
        )
        self.bound = worst if objective == "worst" else 0.0
        """On the first figure of `standing`."""
        self.tie_floor = 0.0
        """On the mean cost of the plans that attain that bound, without the call-out."""
        searched = problem.for_worst_case() if objective == "worst" else problem
        self.table = table = Tabled(searched, meter)
        self.usual = kind_of(problem).fast_rule(without_deadline(problem)).policy
        self.rule = table.rule(self.usual)
        self.timed = Timed(
            table,
            problem.agreement.deadline or inf,
            problem.agreement.penalty,
            problem.agreement.call_out_time,
        )

    @property
    def is_proven(self) -> bool:
        return self._is_proven(self.best)

    def _is_proven(self, plan: Plan) -> bool:
        (figure, cost), miss = standing(plan, self.objective), plan.service.miss
        floor = max(self.mean_floor, self.tie_floor) + self.problem.agreement.call_out
        is_exact = plan.exact and not (self.objective == "deadline" and miss and miss.ci95)
        is_least = figure <= self.bound * (1 + 2 * TOLERANCE) + 1e-14
        return is_exact and is_least and cost <= floor * (1 + TOLERANCE)

    @property
    def solution(self) -> Solution:
        floor = max(self.mean_floor, self.tie_floor * (self.objective == "mean"))
        found = replace(self.best.policy, diagram=self.best.diagram, lower_bound=floor)
        return replace(
            found,
            proven_optimal=self.is_proven,
            objective=self.objective,
            objective_bound=self.bound,
        )

    def consider(self, solution: Solution) -> None:
        with suppress(DefeatError, LimitError):  # a rule may go round for ever, or be too slow
            old, new = self.best, self._scored(solution)
            (figure, cost), (former, former_cost) = (
                standing(x, self.objective) for x in (new, old)
            )
            if cutoff_cause(WINDING_UP) and not new.exact:
                return  # its sample was cut short, and may be lucky
            if self.objective == "deadline" and not self._is_proven(new):
                figure += SLIGHT * (cost / (former_cost or 1) - 1)
            if MISS.is_below((figure, cost), (former, former_cost), TOLERANCE):
                self.best = new

    def _overtime(self) -> Meter:
        """Only the clock cuts short the writing out and the scoring of a plan."""
        has_limit = self.meter.budget.time_limit is not None
        return timer(max(self.meter.left, 0.2) if has_limit else inf)

    def _scored(self, solution: Solution) -> Plan:
        found = score(self.problem, solution, self.objective, meter=self._overtime())
        self.meter.spend(0.5 if found.diagram is None else len(found.flow.diagram) * 5e-5)
        return found

    def _laid_out(self, clocked: Clocked, choice: Choice, rule: Policy, steps: int = 0) -> Solution:
        """`steps` of it are already worked out."""
        affordable = LAYOUT_WORK / choice_work(self.problem, self.usual)
        most = steps + min(affordable, MOST_STEPS)
        return laid_out(self.table, clocked, choice, rule, self.usual, most, self._overtime())

    def _stage(self, graph: StateGraph, share: float) -> StateGraph:
        graph.meter = self.table.meter = self.meter.share(share)
        return graph

    def for_deadline(self) -> Iterator[Solution]:
        problem, timed, is_strict = self.problem, self.timed, self.objective == "deadline"
        graph = StateGraph(timed, self.meter, MISS if is_strict else MEAN)
        bounds = Bounds(self._stage(graph, HEAD_START))

        def closes() -> bool:
            is_closed, lower = bounds.close(), bounds.proven[0]
            self.bound, self.tie_floor = lower if is_strict else (0.0, lower)
            return is_closed

        if not (is_closed := closes()):
            is_provable = len(problem.names) <= MOST_PROVABLE or self._can_roll_out
            has_little_to_save = not is_strict and self._is_near_its_floor
            is_too_large = not is_strict and len(problem.names) > MOST_EDITED
            if not is_provable and (has_little_to_save or is_too_large):
                return
            first, usual = self.best, self.best.expected_cost - self.best.expected_penalty
            worth = (usual or 1) / (self.best.mean_time or inf) or 1
            haste = HASTE * worth if is_strict else problem.agreement.penalty / timed.limit
            hurried = hurried_rule(problem, haste, worth)
            guide = with_heavy_penalty(problem, usual) if is_strict else problem
            yield from _edited(guide, (hurried, self.usual), self.meter.share(LAST_SHARE))
            in_time, choices = _while_in_time(self.table.rule(hurried)), dict[int, int]()
            if self._can_roll_out:
                rule = _or_else(in_time, self.rule)
                choices = improvements(self._stage(graph, ROLLOUT_SHARE), rule)
            self._stage(graph, LAST_SHARE)
            is_closed = is_provable and closes()
            if not is_closed and (choices or self.best is first):
                chosen = _chosen(bounds, choices)
                yield self._laid_out(timed, lambda at: chosen.get(at, in_time(at)), self.rule)
        if is_closed:
            chosen = _chosen(bounds)
            yield self._laid_out(timed, chosen.get, self.rule, len(chosen))

    @property
    def _is_near_its_floor(self) -> bool:
        floor = max(self.mean_floor, self.tie_floor) + self.problem.agreement.call_out
        return self.best.expected_cost <= floor * (1 + SLIGHT)

    @property
    def _can_roll_out(self) -> bool:
        """Whether the budget allows it more than a first step."""
        plans = len(self.problem.names) * len(self.best.flow.diagram)
        return 5 * plans * choice_work(self.problem, self.usual) / 1e6 < self.meter.left

    def for_worst_case(self) -> Iterator[Solution]:
        """First the least worst case; then the least mean cost of the plans that keep within it."""
        priced: Problem = self.timed if self.problem.agreement.penalty else self.table
        graph, paid = StateGraph(priced, self.meter, WORST), self.problem.agreement.call_out
        bounds = Bounds(self._stage(graph, HEAD_START))
        rule, choices = self.rule, dict[int, int]()
        if standing(self.best, "worst")[0] > self.bound * (1 + TOLERANCE) and not bounds.close():
            self._stage(graph, ROLLOUT_SHARE)
            rules = [*map(self.table.rule, wary_rules(self.table.whole)), self.rule]
            rule = min(rules, key=lambda each: _worst_of(BasePolicyValues(graph, _unclocked(each))))
            if self._can_roll_out:
                choices = improvements(self._stage(graph, HEAD_START), _unclocked(rule))
            self._stage(graph, HEAD_START)
            bounds.close()
        self.bound = max(self.bound, bounds.proven[0] + paid)
        chosen = _chosen(bounds, choices)
        safe = _or_else(chosen.get, rule)
        finish = BasePolicyValues(self._stage(graph, LAST_SHARE), safe)
        limit = self.best.worst_cost - paid if self.best.service.worst_is_exact else inf
        limit = min(limit, _worst_of(finish))
        capped = Clocked(priced, priced.worst_price, limit, inf)
        if limit == inf:
            return
        if limit + paid <= self.bound * (1 + TOLERANCE):

            def least_worst(state: Any) -> float:
                number = graph.numbers.get(state, inf)
                is_known = number < len(bounds.proven)
                return bounds.proven[int(number)] if is_known else priced.worst_floor(state)

            ties = Bounds(self._stage(StateGraph(capped, self.meter, Capped(least_worst)), 0.5))
            is_closed, self.tie_floor = ties.close(), ties.proven[0]
            if is_closed:
                within = _chosen(ties)
                yield self._laid_out(capped, within.get, safe, len(within))
                return
        self._stage(graph, LAST_SHARE)
        tries = count()

        def thrifty_if_safe(state: Reading) -> int | None:
            inner, used = state
            if used is not None and next(tries) < MOST_GUIDED:
                with suppress(StoppedError):
                    option = graph.option(graph.numbers[inner], test := self.rule(bare(inner)))
                    fits = used + ticks(finish.cost_with(option), limit) <= LAST_TICK
                    return test if fits else safe(inner)
            return None

        yield self._laid_out(capped, _if_met(graph, thrifty_if_safe), safe, 3 * MOST_STEPS)


def _edited(guide: Problem, rules: Sequence[Policy], meter: Meter) -> Iterator[Solution]:
    """The local search for a short card, which heeds a penalty in the restore job.

    Where it ends depends much on where it starts, so it starts in several ways.
    """
    for length, rule in product(EDITED_LENGTHS, rules):
        if not meter.stop and len(guide.names) <= MOST_EDITED:
            steps = min(length * len(guide.names), MOST_EDITED)
            charts = list(kind_of(guide).short_charts(guide, rule, steps, meter))
            meter.spend(steps * choice_work(guide, rule) / 1e6)
            yield from (Solution(rule, diagram=chart) for chart in charts[-1:])


def _chosen(bounds: Bounds, otherwise: dict[int, int] | None = None) -> dict[Any, int]:
    """The actions that are proven best, by state. With no others given, all that seem so."""
    nodes = bounds.best if otherwise is None else bounds.solved
    choices = (otherwise or {}) | {node: bounds.best[node].test for node in nodes}
    return {bounds.graph.states[node]: test for node, test in choices.items()}


def _worst_of(finish: BasePolicyValues) -> float:
    with suppress(StoppedError):
        return finish.cost_with(finish.option(0))
    return inf


def _if_met(graph: StateGraph, choice: Choice) -> Choice:
    return lambda state: choice(state) if state[0] in graph.numbers else None


def _while_in_time(rule: Policy) -> Choice:
    return lambda state: None if state[1] is None else rule(state[0])


def _unclocked(rule: Policy) -> Policy:
    return lambda state: rule(bare(state))


def _or_else(choice: Choice, rule: Policy) -> Policy:
    return lambda state: rule(bare(state)) if (test := choice(state)) is None else test
