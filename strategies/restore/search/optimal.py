"""The cheapest way to restore a circuit, or a good one with a lower bound.

An exact search has a head start. If it does not finish, wary searches find plans, and
the exact one then raises the bound with what is left of the budget.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from math import inf

from ...diagram import Diagram, assembled
from ...evaluate import affordable_flow
from ...generic import optimal as generic
from ...policy import Policy, Solution
from ...search.budget import Meter
from ...search.work import Weighed, work_of
from ...ties import TOLERANCE
from ..fallback import Fallback, with_fallback
from ..outage import State
from ..problem import RestoreProblem
from ..suspect import suspect
from .hunt import Ground, Hunt
from .plant import TooLargeError

HEAD_START, FINISHING, PROVING = 0.05, 0.3, 0.8
"""Shares of the budget that is left."""

GUESSES = (1.0, 0.1), (0.2, 0.4)
"""The wariness with which each search for a plan begins, and its share."""
TURNS, GROWTH, MOST_WARY = 8, 1.5, 2.0
"""A search grows warier after each turn, until its likely steps are settled."""
UNSURE, SLIGHT, REMOTE = 0.01, 1e-5, 1e-15
"""Chances of paths: the likely ones; those on which plans are compared; and all that matter."""
THRIFT = 0.03, 1.0
"""On the paths above SLIGHT, and below."""
RAGGED, MOST_LEFT = 0.03, 0.2
"""Shares of a plan's cost that the fallback may add: before finishing it comes ahead of the bound,
and if it is to replace the rule."""
FEW_SWITCHES, LONG_SEARCH = 16, 10
"""On more switches, the generic search finds nothing with less effort."""


def optimal(problem: RestoreProblem, meter: Meter) -> Iterator[Solution]:
    """Where the problem does not fit the tables, the generic search takes over."""
    plans = _Plans(problem)
    yield plans.best
    may_help = problem.size <= FEW_SWITCHES or meter.effort >= LONG_SEARCH
    try:
        exact = Hunt(ground := Ground(problem, meter), meter)
    except TooLargeError:
        yield from generic.optimal(problem, meter, plans.best) if may_help else ()
        return
    if ground.share < 1:
        exact.run(meter.share(FINISHING), SLIGHT)
        yield replace(plans.best, lower_bound=ground.share * exact.value)
        yield from generic.optimal(problem, meter, plans.best) if may_help else ()
        return
    yield from plans.raised(exact, meter.share(HEAD_START, most=2))
    if not (plans.is_settled(exact) or meter.stop):
        with suppress(TooLargeError):
            if ground.plant.moves["premium"].any():
                ground = Ground(problem, meter, is_for_guesses=True)
            yield from _guessed(plans, ground, meter)
        yield from plans.raised(exact, meter.share(PROVING))
    is_settled, is_full = plans.is_settled(exact), exact.is_full
    if not is_settled:
        _settle(exact, GUESSES[-1][0], meter.share(0.7))
    if plans.consider(exact, meter, SLIGHT) <= plans.likely_cost:
        plans.consider(exact, meter, REMOTE)
    limit = meter.stop or ("time limit" if meter.seconds < meter.effort else "budget")
    stop = "memory limit" if is_full else limit
    yield replace(plans.best, stopped_by=None if is_settled else stop)


def _guessed(plans: "_Plans", ground: Ground, meter: Meter) -> Iterator[Solution]:
    least, best = inf, None
    for wariness, share in GUESSES:
        if not meter.stop:
            _settle(hunt := Hunt(ground, meter, wariness), wariness, meter.share(share))
            if (cost := plans.consider(hunt, meter.share(share / 3), SLIGHT)) <= least:
                least, best = cost, hunt
            yield plans.best
    if best:
        is_ragged = not plans.likely_cost < least * (1 + RAGGED) < inf
        plans.consider(best, meter.share(0.95 if is_ragged else FINISHING), REMOTE)
        yield plans.best


def _settle(hunt: Hunt, wariness: float, meter: Meter) -> None:
    """Choices that are still in doubt when a search is frozen make a poor plan."""
    for turn in range(TURNS):
        hunt.grow_wary(wariness)
        hunt.run(meter.share(1 / (TURNS - turn)), SLIGHT)
        wariness = min(wariness * (GROWTH if hunt.heaviest > UNSURE else 1), MOST_WARY)


class _Plans:
    """The best plan so far, and the best bound."""

    def __init__(self, problem: RestoreProblem) -> None:
        self.problem, self.rule = problem, suspect(problem)
        self.bound, self.likely_cost, self._ceiling, self._best = 0.0, inf, inf, Solution(self.rule)
        self._errs = any(action.errs for action in problem.actions)
        ways, size = problem.approaches(problem.origin.place), problem.size
        longest, setups = float(ways.journeys[:, :, 0].max()), float(ways.setups[:, 0].sum())
        self._usual = Fallback(problem).cost
        """About what the fallback costs."""
        miss = max(action.miss for action in problem.actions)
        once = 2 * float(problem.costs.sum()) + longest * len(problem.actions) + setups
        self._worst = once * (size / max(1 - miss, 1e-9) if miss else 1)
        """More than it is expected to cost from any state."""

    @property
    def is_proven(self) -> bool:
        return self._ceiling <= self.bound * (1 + TOLERANCE)

    @property
    def best(self) -> Solution:
        return replace(self._best, lower_bound=self.bound, proven_optimal=self.is_proven)

    def is_settled(self, hunt: Hunt) -> bool:
        """Whether what is left open cannot change the cost."""
        is_slight = hunt.unknown * self._worst <= hunt.value * TOLERANCE / 100
        return hunt.is_done(REMOTE) or (is_slight and hunt.heaviest < REMOTE * 1000)

    def raised(self, exact: Hunt, meter: Meter) -> Iterator[Solution]:
        self.bound = max(self.bound, exact.value)
        yield self.best
        while not self.is_settled(exact) and exact.advance(meter, REMOTE):
            self.bound = max(self.bound, exact.value)
            meter.spend(0, self._best.cost, self.bound)
            yield self.best

    def consider(self, hunt: Hunt, meter: Meter, faintest: float) -> float:
        """Extend a search's choices to a plan, and keep that if it seems the best so far.

        Returns what it should cost once it is finished.
        """
        hunt.freeze(THRIFT[faintest < SLIGHT])
        hunt.run(meter, faintest)
        chart = hunt.chart()
        if chart.rest and faintest == REMOTE and not self._errs:
            hunt.run(meter.share(1, most=0.005), 0)  # which may spare it the fallback
            chart = min(chart, hunt.chart(), key=lambda each: each.rest > 0)
        likely, doubt = chart.cost + chart.rest * self._usual, chart.rest * self._worst
        is_exact = doubt <= 10 * TOLERANCE * chart.cost
        # An exact cost is worth more than a slight saving.
        rival = self.likely_cost * (1 - 1e-3 * (self._best.cost is not None and not is_exact))
        if len(chart.tests) and likely <= min(
            rival * (1 + TOLERANCE), chart.cost * (1 + MOST_LEFT)
        ):
            diagram = with_fallback(self.problem, chart.tests, chart.children)
            rows = diagram.tests.tolist(), diagram.children.tolist()
            ordered, _ = assembled(*rows, diagram.verdicts)  # good news leads to the next line
            diagram = replace(ordered, names=self.problem.names, is_unfolded=diagram.is_unfolded)
            policy = _following(diagram, self.problem, self.rule)
            self._best = Solution(policy, diagram=diagram, cost=chart.cost if is_exact else None)
            self.likely_cost, self._ceiling = likely, chart.cost + doubt
        return chart.cost if hunt.heaviest <= UNSURE / 10 else inf


def _following(diagram: Diagram, problem: RestoreProblem, rule: Policy) -> Policy:
    """The diagram's action in each of its likelier states, and the rule's in all others."""

    @cache
    def choices() -> dict[State, int]:
        flow = affordable_flow(diagram, problem)
        steps = zip(flow.states[::-1], flow.diagram.tests[::-1].tolist(), strict=True)
        return {problem.essence(state): action for state, action in steps}

    def choose(state: State) -> int:
        if state == problem.start:
            return int(diagram.tests[0])
        action = choices().get(problem.essence(state))
        return action if action is not None and problem.is_useful(state, action) else rule(state)

    return Weighed(choose, work_of(rule))
