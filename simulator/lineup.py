"""Which strategies take part in a comparison, and their plans.

A `Roster` is what the user asked for. `lineup` turns it into `Entrant`s, each of which makes its
plan once, and can be pickled to walk that plan in another process.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple

from ..networks.arrays import Worlds
from ..networks.paths import Paths
from ..networks.problem import Problem
from ..strategies.core.diagram import Diagram
from ..strategies.core.policy import AnyStrategy, Ready, Solution
from ..strategies.planning import plan
from ..strategies.plans import Plan
from ..strategies.registry import find_strategy, is_rule, name_of, solve
from ..strategies.scoring import diagram_of, score
from ..strategies.search.lineup import DEFAULT, FILE_ORDER, RATES, Rates, usual_strategies
from ..strategies.search.rivalry import has_rivals
from .scenario_data import ScenarioData


class Roster(NamedTuple):
    """Who is asked to take part."""

    strategies: Mapping[str, AnyStrategy] | None = None
    """By name. None asks for the usual ones."""
    procedure: tuple[str, AnyStrategy] | None = None
    """Today's practice. It joins them, unless one of them has its name."""


def can_travel(strategies: Iterable[AnyStrategy]) -> bool:
    """A function from the caller's own program may not survive the journey to another process."""
    return not any(map(callable, strategies))


class Entrant:
    """A strategy in a comparison. Its plan stays behind when it travels, but not its diagram."""

    def __init__(
        self,
        name: str,
        strategy: AnyStrategy,
        problem: Problem,
        search: Callable[[], Plan] | None = None,
    ) -> None:
        """`search` is given if the strategy is a search. It makes the plan, priced for the job."""
        self.name = name
        self.strategy = strategy
        self.problem = problem
        self.search = search
        self.rates: Rates = RATES.get(strategy, "stated") if isinstance(strategy, str) else "stated"
        """The failure rates on which it plans: the stated, those it has learnt, or the true."""
        self.is_baseline = False
        """Whether savings are reckoned against it."""
        self.diagram: Diagram | None = None
        """Its flowchart, once it is planned. None if the plan is too large to lay out."""
        self._solution: Solution | None = None
        """Its policy, where that was found without pricing it."""
        self._rule: str | None = None
        """The rule that its plan follows, if any, from which another process can make it again."""
        self._is_unpickled = False

    @property
    def is_yardstick(self) -> bool:
        """It knows the true failure rates, so nobody can follow it and it cannot win."""
        return self.rates == "true"

    @property
    def is_default(self) -> bool:
        """Whether it follows the plan that `plan` prints, or a short card of that."""
        made_by = self.strategy.strategy if isinstance(self.strategy, Plan) else self.strategy
        return made_by == DEFAULT

    def check_fit(self) -> None:
        """Refuse a mistyped or unfit name before any strategy has spent time on a plan."""
        if isinstance(self.strategy, str) and ".py:" not in self.strategy:
            find_strategy(self.strategy, self.problem)

    @cached_property
    def plan(self) -> Plan:
        if self._solution:
            return score(self.problem, self._solution, name_of(self.strategy))
        found = self.search() if self.search else plan(self.problem, self.strategy)
        self.diagram = found.uninterrupted().diagram
        self._rule = found.rule
        return found

    def chart(self) -> None:
        """Find its diagram. That of a built-in rule needs no check, so its cost can wait."""
        if isinstance(self.strategy, str) and is_rule(self.strategy, self.problem):
            solution = solve(self.problem, self.strategy)
            self.diagram = solution.diagram or diagram_of(self.problem, solution)
            self._solution = replace(solution, diagram=self.diagram) if self.diagram else None
        if not self._solution:
            _ = self.plan

    def walk(self, worlds: Worlds) -> Paths:
        """The actions that its plan takes in each world."""
        if self.diagram is None and self._is_unpickled:  # solve again, but price nothing
            self._solution = self._solution or solve(self.problem, self._rule or self.strategy)
            return self._solution.walker(self.problem)(worlds)
        if self.diagram is None:
            return self.plan.walk(worlds)
        return self.problem.sampler.walk(self.diagram.tests, self.diagram.children, worlds)

    def __getstate__(self) -> dict[str, Any]:
        """A fixed flowchart is all that must travel, so the strategy gives way to its name."""
        is_fixed = self.diagram is not None and self.rates == "stated"
        strategy = self.name if is_fixed else self.strategy
        kept = {key: value for key, value in self.__dict__.items() if key != "plan"}
        return kept | {
            "strategy": strategy,
            "search": None,
            "_solution": None,
            "_is_unpickled": True,
        }


def lineup(
    scenario: ScenarioData,
    problem: Problem,
    roster: Roster,
    reprice: Callable[[Plan, str], Plan] | None = None,
) -> list[Entrant]:
    """Those asked for, or the usual ones; with today's procedure, and any yardstick they need.

    `reprice(plan, strategy)` gives a search's plan at its cost in the long run, if that can differ.
    """
    usual = usual_strategies(problem, scenario.has_rates_to_learn)
    named = dict[str, AnyStrategy](roster.strategies or zip(usual, usual, strict=True))
    rivals: list[Ready] = []  # the written plans that a search must match
    if roster.procedure:
        name, today = roster.procedure
        named.setdefault(name, today)
        if isinstance(today, Ready):
            rivals.append(today)

    def search(strategy: str) -> Plan:
        found = plan(problem, strategy, rivals=rivals).uninterrupted()
        return reprice(found, strategy) if reprice else found

    entrants: list[Entrant] = []
    for name, strategy in named.items():
        is_search = isinstance(strategy, str) and has_rivals(strategy)
        planner = partial(search, str(strategy)) if is_search else None
        entrants.append(Entrant(name, strategy, problem, planner))
    # The regret of a strategy that learns is reckoned against one that knows the true rates.
    kinds = {entrant.rates for entrant in entrants}
    if "learnt" in kinds and "true" not in kinds:
        entrants += [Entrant(name, name, problem) for name in RATES if RATES[name] == "true"]
    _mark_baseline(entrants, roster)
    return entrants


def _mark_baseline(entrants: list[Entrant], roster: Roster) -> None:
    """The baseline is today's procedure, or else the first that tests in the order of the file."""
    for entrant in entrants:
        if roster.procedure:
            entrant.is_baseline = entrant.name == roster.procedure[0]
        else:
            entrant.is_baseline = name_of(entrant.strategy) == FILE_ORDER
        if entrant.is_baseline:
            break
