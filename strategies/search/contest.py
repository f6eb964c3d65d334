"""The best of several plans for one problem, however soon the work on them is stopped."""

from collections.abc import Callable
from contextlib import suppress
from math import inf, isclose

from ...networks.errors import InputError, LimitError
from ...networks.problem import Problem
from ...networks.stopping import note_plan, until_cutoff
from ..core.policy import Criterion, Solution
from ..objectives.search import standing
from ..plans import Plan
from ..scoring import score
from ..ties import TOLERANCE
from .screening import has_short_sample, is_cheaper, is_outclassed


class Contest:
    """Plans enter one at a time. Once there is one, the clock or Ctrl-C may break off any other."""

    def __init__(self, problem: Problem, objective: Criterion) -> None:
        self.problem = problem
        self.objective: Criterion = objective
        self.best: Plan | None = None

    def enter(
        self, name: str, solve: Callable[[], Solution], screened: bool = True, is_rival: bool = True
    ) -> Plan | None:
        """Cost a plan, and keep it if it is better than the best. None if it was not costed.

        If it is `screened`, a small sample may show first that it is not worth costing. A rival
        that proves faulty is passed over, but a fault in one of our own plans is an error.
        """
        costed: list[Plan] = []

        def cost() -> None:
            solution = solve()
            may_screen = screened and self.objective == "mean"
            if not (may_screen and self.best and is_outclassed(solution, self.best)):
                costed.append(new := score(self.problem, solution, name))
                self._consider(new)

        # A rule or a procedure may not fit, be too slow to cost, or go round for ever.
        with suppress(InputError if is_rival else LimitError):
            if self.best is None:
                cost()
            else:
                until_cutoff(cost)
        return costed[0] if costed else None

    def _consider(self, new: Plan) -> None:
        if self.best is None or self._is_better(new, self.best):
            self.best = new
        note_plan()

    def _is_better(self, new: Plan, old: Plan) -> bool:
        figure, cost = standing(new, self.objective)
        former_figure, former_cost = standing(old, self.objective)
        if not isclose(figure, former_figure, rel_tol=TOLERANCE):
            return figure < former_figure
        are_exact = new.exact and old.exact
        has_proof = new.proven_optimal and new.objective == self.objective
        is_surely_dearer = are_exact and former_cost < cost * (1 - TOLERANCE)
        if has_proof and not is_surely_dearer:
            return True
        low, high = new.ci95 or (cost, cost)
        former_low, former_high = old.ci95 or (former_cost, former_cost)
        overlap = low <= former_high and former_low <= high
        is_in_doubt = overlap or has_short_sample(new) or has_short_sample(old)
        if is_in_doubt and not are_exact:
            return is_cheaper(new, old)
        if isclose(cost, former_cost, rel_tol=TOLERANCE / 1000):
            return _length(new) < _length(old)
        return cost < former_cost


def _length(plan: Plan) -> float:
    return inf if plan.diagram is None else len(plan.diagram)
