"""Which strategies take part in a comparison, and their plans.

A `Roster` is what the user asked for. The `sizing.py` of each kind of simulation calls `lineup` to
turn it into `Entrant`s. An *entrant* is one strategy that takes part. It makes its plan once, and
can be pickled to *walk* that plan in another process: to follow it through given worlds.

Three entrants have a special part:

- The *baseline* stands for what crews do today. Savings are reckoned against it.
- The *default* follows the plan that the `plan` command prints.
- A *yardstick* is told the true failure rates, where those differ from the rates that the user
  stated. It shows what a strategy that must learn the rates could at best achieve.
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
    """The strategies that the user asks to compare."""

    strategies: Mapping[str, AnyStrategy] | None = None
    """Each strategy under the name to show for it. None asks for the usual ones for the problem."""
    procedure: tuple[str, AnyStrategy] | None = None
    """The name and the strategy of today's practice. It is added unless that name is taken."""


def can_travel(strategies: Iterable[AnyStrategy]) -> bool:
    """Whether these strategies can be sent to another process.

    Names and finished plans can. A function from the caller's own program may not be picklable.
    """
    return not any(map(callable, strategies))


class Entrant:
    """A strategy in a comparison, with its plan. A pickle of it keeps only the plan's diagram."""

    def __init__(
        self,
        name: str,
        strategy: AnyStrategy,
        problem: Problem,
        search: Callable[[], Plan] | None = None,
    ) -> None:
        """`search` is given if the strategy is a search, and is called to make its plan."""
        self.name = name
        self.strategy = strategy
        self.problem = problem
        self.search = search
        self.rates: Rates = RATES.get(strategy, "stated") if isinstance(strategy, str) else "stated"
        """The failure rates on which it plans: the stated, those it has learnt, or the true."""
        self.is_baseline = False
        """Whether the savings of the other entrants are reckoned against this one."""
        self.diagram: Diagram | None = None
        """Its flowchart, once it is planned. None if the plan is too large to lay out."""
        self._solution: Solution | None = None
        """Its policy, where that was found without pricing it."""
        self._rule: str | None = None
        """The rule that its plan follows, if any, from which another process can make it again."""
        self._is_unpickled = False
        """Whether this is a copy in another process, which has no `plan` and should price none."""

    @property
    def is_yardstick(self) -> bool:
        """Whether it plans on the true failure rates. No real crew could, so it may not win."""
        return self.rates == "true"

    @property
    def is_default(self) -> bool:
        """Whether it follows the plan that `plan` prints, or a short card of that."""
        made_by = self.strategy.strategy if isinstance(self.strategy, Plan) else self.strategy
        return made_by == DEFAULT

    def check_fit(self) -> None:
        """Refuse a name that is unknown or does not suit the problem, before time goes on plans."""
        # A name such as "file.py:function" is the user's own code, and is not in the registry.
        if isinstance(self.strategy, str) and ".py:" not in self.strategy:
            find_strategy(self.strategy, self.problem)

    @cached_property
    def plan(self) -> Plan:
        """Its plan with its cost, which is made on first use. `diagram` is set from then on."""
        if self._solution:
            return score(self.problem, self._solution, name_of(self.strategy))
        found = self.search() if self.search else plan(self.problem, self.strategy)
        self.diagram = found.uninterrupted().diagram
        self._rule = found.rule
        return found

    def chart(self) -> None:
        """Set `diagram`, without pricing the plan if that can be avoided.

        Pricing is slow, and also checks that a plan is sound. A built-in rule needs no such check,
        so it is only laid out. Any other strategy, or a rule with no diagram, makes its whole plan.
        """
        if isinstance(self.strategy, str) and is_rule(self.strategy, self.problem):
            solution = solve(self.problem, self.strategy)
            self.diagram = solution.diagram or diagram_of(self.problem, solution)
            self._solution = replace(solution, diagram=self.diagram) if self.diagram else None
        if not self._solution:
            _ = self.plan  # making the plan sets `diagram`

    def walk(self, worlds: Worlds) -> Paths:
        """The actions that its plan takes in each world."""
        if self.diagram is None and self._is_unpickled:  # solve again, but price nothing
            self._solution = self._solution or solve(self.problem, self._rule or self.strategy)
            return self._solution.walker(self.problem)(worlds)
        if self.diagram is None:
            return self.plan.walk(worlds)
        return self.problem.sampler.walk(self.diagram.tests, self.diagram.children, worlds)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the plan and the functions, which are large or cannot be pickled.

        A diagram is all that `walk` needs, unless the plan changes with learnt or true rates. So
        where there is one, the strategy is replaced by its name as well.
        """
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
    """The entrants: those asked for or the usual ones, today's procedure, and any yardstick.

    No plan is made yet. A plan can affect which faults lie unmended, and so its own cost in the
    long run. Where it does, `reprice(plan, strategy)` is given, and returns a search's plan at that
    cost.
    """
    usual = usual_strategies(problem, scenario.has_rates_to_learn)
    named = dict[str, AnyStrategy](roster.strategies or {name: name for name in usual})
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
    # What a learning strategy loses by not knowing the true rates is measured against a yardstick.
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
