"""A kind of problem: the strategies that serve it, and how its plans are written out and cut short.

`Kind` itself serves any problem, with the generic solvers. A solver package has a subclass in its
own `kind.py`, which lists its strategies and replaces what it can do better. `kinds.py` finds the
one for a problem.

A strategy is listed as a `Rule`, or as a `Search` with the effort that it may spend by default.
Either gives a `Solution`: a policy, with whatever is known of its cost and of a lower bound.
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
"""The rules that take actions in one order, whatever the outcomes. Every kind has them."""

SHORT_RULES = "depth-first", "splitting", "listed", "cheapest"
"""The rules whose flowcharts have few steps, the best first."""


class Kind:
    """The strategies of one kind of problem. The defaults here work on any `Process`."""

    name: ClassVar[str] = "any problem"
    """The `Problem.kind` of the problems that it serves."""
    own: ClassVar[Mapping[str, Entry]] = {}
    """Its strategies by name. A generic one serves where there is none of the same name."""
    fast_rule_name: ClassVar[str] = "cheapest"
    """The best rule that serves it at any size. Generic searches start from this one."""
    usual: ClassVar[Mapping[str, float]] = {"auto": inf, "cheapest": inf}
    """What `compare` runs by default, each with the most actions at which it stays quick."""
    first_rivals: ClassVar[Sequence[str]] = ()
    """Rules that are costed before `auto` starts to search, so that a search that is cut short
    still has a plan with a known cost. They are needed where its own first plan is slow to cost."""

    # Strategies

    @cached_property
    def strategies(self) -> dict[str, Entry]:
        """Every strategy that serves this kind: the searches first, and the fixed orders last."""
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
        """The plan of the rule `fast_rule_name`."""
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
        """The fixed order of rising cost, which is that of falling 1 / cost."""
        merits = per_cost(np.ones(len(problem.names)), problem.costs)
        return self.in_order(problem, best_first(merits))

    def _optimal(self, problem: Problem, meter: Meter) -> Iterator[Solution]:
        """LAO*, which starts from the fast rule's plan and yields better ones as it finds them."""
        return optimal(problem, meter, self.fast_rule(problem), affordable(self.lay_out))

    def _exhaustive(self, problem: Problem, meter: Meter) -> Iterator[Solution]:
        """The same search without the problem's lower bounds, so that it can check them."""
        rule = self.fast_rule(problem)
        return optimal(problem, meter, rule, affordable(self.lay_out), use_floors=False)

    def _rollout(self, problem: Problem, meter: Meter) -> Iterator[Solution]:
        """The fast rule, improved by looking one action ahead and following the rule from there."""
        return rollout(problem, meter, self.fast_rule(problem), affordable(self.lay_out))

    # Flowcharts

    def lay_out(
        self, problem: Any, policy: Policy, most_steps: float, meter: Meter | None = None
    ) -> Diagram | None:
        """`policy` as a diagram of at most `most_steps`, or None if it does not fit.

        A kind that knows a short way to finish any incident may end the rare paths with that.
        """
        return unfold(problem, policy, most_steps, meter)

    def completed(self, problem: Any, chart: Diagram) -> Diagram:
        """`chart`, with steps for outcomes whose chance is 0, if this kind's cards need them."""
        return chart

    def short_charts(
        self, problem: Any, policy: Policy, most_steps: int, meter: Meter
    ) -> Iterator[Diagram]:
        """Candidates for a card of at most `most_steps`. The caller checks their size and cost.

        Each follows `policy` on its likeliest paths, and one of the two best short rules elsewhere.
        """
        for name in self.short_rules()[:2]:
            rule = self.strategies[name].solution(problem)
            yield from grafted_charts(problem, policy, rule, most_steps, meter)

    def short_rules(self) -> list[str]:
        """Those of the `SHORT_RULES` that serve this kind, the best first."""
        return [name for name in SHORT_RULES if name in self.strategies]

    def trials(self, problem: Any, flow: Flow) -> "Trials | None":
        """A fixed set of incidents, in arrays, on which edits to a plan can be priced quickly.

        `flow` is that of the plan to be edited. None means that the problem has no such form.
        """
        from ..charts.trials import plain_trials

        return plain_trials(problem, flow)
