"""A kind of problem: the strategies that serve it, and how its plans are written out and cut short.

`Kind` itself serves any problem, with the generic solvers. A solver package has a subclass in its
own `kind.py`, which lists its strategies and replaces what it can do better. `kinds.py` finds the
one for a problem.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ...networks.arrays import Ints
from ...networks.problem import Problem
from ..core.diagram import Diagram, unfold
from ..core.entries import Entry, Rule, Search
from ..core.flow import Flow
from ..core.policy import Policy, Solution
from ..effort.budget import Meter
from ..ties import best_first, per_cost
from .costing import affordable
from .fixed_order import stepwise
from .optimal import optimal
from .rollout import rollout
from .short import grafted_charts

if TYPE_CHECKING:
    from ..charts.trial_kernels import Trials

FIXED_ORDERS = "cheapest", "listed"
SHORT_RULES = "depth-first", "splitting", "listed", "cheapest"
"""The rules whose flowcharts have few steps, the best first."""


class Kind:
    name: ClassVar[str] = "any problem"
    """As `Problem.kind` has it."""
    own: ClassVar[Mapping[str, Entry]] = {}
    """Its strategies by name. A generic one serves where there is none of the same name."""
    fast_rule_name: ClassVar[str] = "cheapest"
    """The best rule that serves it at any size. Generic searches start from this one."""
    usual: ClassVar[Mapping[str, float]] = {"auto": inf, "cheapest": inf}
    """What `compare` runs by default, each with the most actions at which it stays quick."""
    first_rivals: ClassVar[Sequence[str]] = ()
    """Rules to cost before the search, where its own first plan is slow to cost."""

    # Strategies

    @cached_property
    def strategies(self) -> dict[str, Entry]:
        """All that serve it: the searches first, and the fixed orders last."""
        entries = self._generic_strategies() | dict(self.own)
        return dict(sorted(entries.items(), key=lambda entry: entry[0] in FIXED_ORDERS))

    def _generic_strategies(self) -> dict[str, Entry]:
        return {
            "auto": Search(self._optimal, 3),
            "optimal": Search(self._optimal, 60),
            "exhaustive": Search(self._exhaustive, 60),
            "rollout": Search(self._rollout, 3),
            "cheapest": Rule(self._cheapest),
            "listed": Rule(self._listed),
        }

    def fast_rule(self, problem: Problem) -> Solution:
        return self.strategies[self.fast_rule_name].solution(problem)

    def in_order(self, problem: Any, order: Sequence[int] | Ints) -> Solution:
        """The rule that takes the first useful action in `order`."""
        return stepwise(problem, order)

    def first_plan(self, problem: Any) -> Solution:
        """A complete plan that is ready in a moment, for a search that is stopped at once."""
        return self.strategies["listed"].solution(problem)

    def _listed(self, problem: Problem) -> Solution:
        return self.in_order(problem, problem.listed)

    def _cheapest(self, problem: Problem) -> Solution:
        merits = per_cost(np.ones(len(problem.names)), problem.costs)
        return self.in_order(problem, best_first(merits))

    def _optimal(self, problem: Problem, meter: Meter) -> Iterator[Solution]:
        return optimal(problem, meter, self.fast_rule(problem), affordable(self.lay_out))

    def _exhaustive(self, problem: Problem, meter: Meter) -> Iterator[Solution]:
        rule = self.fast_rule(problem)
        return optimal(problem, meter, rule, affordable(self.lay_out), use_floors=False)

    def _rollout(self, problem: Problem, meter: Meter) -> Iterator[Solution]:
        return rollout(problem, meter, self.fast_rule(problem), affordable(self.lay_out))

    # Flowcharts

    def lay_out(
        self, problem: Any, policy: Policy, most_steps: float, meter: Meter | None = None
    ) -> Diagram | None:
        """`policy` as a diagram. None if it needs more steps, and they cannot be shared."""
        return unfold(problem, policy, most_steps, meter)

    def completed(self, problem: Any, chart: Diagram) -> Diagram:
        """`chart`, with steps for the outcomes that the odds rule out, where it needs any."""
        return chart

    def short_charts(
        self, problem: Any, policy: Policy, most_steps: int, meter: Meter
    ) -> Iterator[Diagram]:
        """Complete flowcharts that follow `policy` where it matters, and may have `most_steps`."""
        for name in self.short_rules()[:2]:
            rule = self.strategies[name].solution(problem)
            yield from grafted_charts(problem, policy, rule, most_steps, meter)

    def short_rules(self) -> list[str]:
        return [name for name in SHORT_RULES if name in self.strategies]

    def trials(self, problem: Any, flow: Flow) -> "Trials | None":
        """Tables for trying edits to the plan that has this flow. None if there can be none."""
        from ..charts.trials import plain_trials

        return plain_trials(problem, flow)
