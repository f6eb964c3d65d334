"""The two sorts of built-in strategy, as a kind of problem lists them: rules and searches."""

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
    """Takes the problem, and with `has_variants` the word after the colon in `name:word`."""
    has_variants: bool = False
    is_search: ClassVar[bool] = False

    def strategy(self, budget: Budget | None = None, variant: str = "") -> Strategy:
        return partial(self.function, variant=variant) if variant else self.function

    def solution(self, problem: Problem, variant: str = "") -> Solution:
        return as_solution(self.strategy(variant=variant)(problem))


@dataclass(frozen=True)
class Search:
    """An anytime solver, which the driver runs within a budget. It can be given an objective."""

    solver: Solver
    effort: float
    """What it may spend where the budget states no limit."""
    has_variants: ClassVar[bool] = False
    is_search: ClassVar[bool] = True

    def strategy(self, budget: Budget | None = None, variant: str = "") -> Strategy:
        return lambda problem: self.run(problem, (budget or Budget()).start(self.effort))

    def solution(self, problem: Problem, variant: str = "") -> Solution:
        return as_solution(self.strategy()(problem))

    def run(self, problem: Any, meter: Meter) -> Solution:
        """On a meter that is already running, as one stage of another search."""
        return drive(self.solver, problem, meter)


Entry: TypeAlias = Rule | Search
