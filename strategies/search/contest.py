"""The best of several plans for one problem, however soon the work on them is stopped.

Each new plan is compared with the incumbent, the best so far. Exact costs are simply compared.
Sampled costs that are too close to call go to the paired test of `screening.py`, which runs both
plans on the same incidents. To *screen* a plan is to run that test before the plan is costed, and
to drop it if it is clearly dearer.

`rivalry.py` enters a search's plan and its *rivals*, which are the rules and the user's procedures.
`editing/short.py` enters short flowcharts.
"""

from collections.abc import Callable
from contextlib import suppress
from math import inf, isclose

from ...networks.errors import InputError, LimitError
from ...networks.problem import Problem
from ...networks.stopping import note_plan, until_cutoff
from ..core.policy import Criterion, Solution
from ..objectives.ranking import rank_of
from ..plans import Plan
from ..scoring import score
from ..ties import ROUNDING_TOLERANCE, TOLERANCE
from .screening import has_short_sample, is_cheaper, is_outclassed
from .tuning import DEFAULT_TUNING, ScreeningTuning


class Contest:
    """Keeps the best plan by `objective` in `best`, as plans enter one at a time.

    The first plan is costed to the end. The clock or Ctrl-C may break off the work on any later
    one.
    """

    def __init__(
        self,
        problem: Problem,
        objective: Criterion,
        tuning: ScreeningTuning = DEFAULT_TUNING.screening,
    ) -> None:
        self.problem = problem
        self.objective: Criterion = objective
        self.best: Plan | None = None
        self._tuning = tuning

    def enter(
        self, name: str, solve: Callable[[], Solution], screened: bool = True, is_rival: bool = True
    ) -> Plan | None:
        """Cost the plan that `solve` gives, keep it if it is the best so far, and return it.

        None if it was not costed. With `screened`, a small sample may show first that it is not
        worth costing. With `is_rival`, a plan that proves faulty is passed over. Without, only one
        that is too large to cost is passed over, and any other fault is raised.
        """
        costed: Plan | None = None

        def cost() -> None:
            nonlocal costed
            solution = solve()
            if screened and self._is_screened_out(solution):
                return
            costed = score(self.problem, solution, name)
            self._consider(costed)

        # A rule or a procedure may not fit, be too slow to cost, or go round for ever.
        with suppress(InputError if is_rival else LimitError):
            if self.best is None:
                cost()
            else:
                until_cutoff(cost)
        return costed

    def _is_screened_out(self, solution: Solution) -> bool:
        """Screening compares mean costs, so it says nothing about another objective."""
        if self.best is None or self.objective != "mean":
            return False
        return is_outclassed(solution, self.best, self._tuning)

    def _consider(self, new: Plan) -> None:
        if self.best is None or self._is_better(new, self.best):
            self.best = new
        note_plan()  # from now on, Ctrl-C ends the work with the best plan so far

    def _is_better(self, new: Plan, old: Plan) -> bool:
        """Whether `new` should displace `old`. The first of these that tells them apart decides:

        1. The objective's *figure*: the worst case, or the chance of a miss. For the mean it is 0.
        2. A proof that `new` is optimal, unless `old` is exactly known to be cheaper. That can be,
           as a written procedure may take a step that the search may not.
        3. The mean cost, by the paired test if it is sampled and too close to call.
        4. The number of steps.
        """
        new_figure, new_cost = rank_of(new, self.objective)
        old_figure, old_cost = rank_of(old, self.objective)
        if not isclose(new_figure, old_figure, rel_tol=TOLERANCE):
            return new_figure < old_figure

        are_exact = new.exact and old.exact
        has_proof = new.proven_optimal and new.objective == self.objective
        is_proof_refuted = are_exact and old_cost < new_cost * (1 - TOLERANCE)
        if has_proof and not is_proof_refuted:
            return True
        if not are_exact and self._is_too_close_to_call(new, old):
            return is_cheaper(new, old, self._tuning)
        if isclose(new_cost, old_cost, rel_tol=ROUNDING_TOLERANCE):
            return _length(new) < _length(old)
        return new_cost < old_cost

    def _is_too_close_to_call(self, new: Plan, old: Plan) -> bool:
        """Whether their intervals overlap, or one rests on too few incidents to be trusted."""
        new_low, new_high = _interval(new)
        old_low, old_high = _interval(old)
        if new_low <= old_high and old_low <= new_high:
            return True
        return has_short_sample(new, self._tuning) or has_short_sample(old, self._tuning)


def _interval(plan: Plan) -> tuple[float, float]:
    return plan.ci95 or (plan.expected_cost, plan.expected_cost)


def _length(plan: Plan) -> float:
    return inf if plan.diagram is None else len(plan.diagram)
