"""The two sorts of built-in strategy, as a kind of problem lists them: rules and searches.

Each package's `kind.py` maps names to these *entries*, and `registry.py` looks them up. Both sorts
have the same methods: `strategy` gives a function from a problem to a policy, and `solution`
applies that function with no stated budget. A *variant* is the word after the colon in a name such
as `resistor:current`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, TypeAlias

from ...networks.problem import Problem
from ..effort.budget import Budget, Meter
from .driver import Solver, drive
from .policy import Policy, Solution, Strategy, as_solution


@dataclass(frozen=True)
class Rule:
    """A heuristic that gives its policy at once, and so needs no budget."""

    function: Callable[..., Policy]
    """Gives the policy for a problem. With `has_variants` it takes a keyword `variant` too."""
    has_variants: bool = False
    is_search: ClassVar[bool] = False

    def strategy(self, budget: Budget | None = None, variant: str = "") -> Strategy:
        return partial(self.function, variant=variant) if variant else self.function

    def solution(self, problem: Problem, variant: str = "") -> Solution:
        return as_solution(self.strategy(variant=variant)(problem))


@dataclass(frozen=True)
class Search:
    """An anytime solver, which the driver runs within a budget.

    It ignores `variant`. A search's variant names an objective, such as the worst case, for which
    `registry.py` makes another `Search`.
    """

    solver: Solver
    effort: float
    """The effort that it may spend where the budget states no limit."""
    has_variants: ClassVar[bool] = False
    is_search: ClassVar[bool] = True

    def strategy(self, budget: Budget | None = None, variant: str = "") -> Strategy:
        return lambda problem: self.run(problem, (budget or Budget()).start(self.effort))

    def solution(self, problem: Problem, variant: str = "") -> Solution:
        return as_solution(self.strategy()(problem))

    def run(self, problem: Any, meter: Meter) -> Solution:
        """Search on a meter that is already running, which may be a share of another search's."""
        return drive(self.solver, problem, meter)


Entry: TypeAlias = Rule | Search
