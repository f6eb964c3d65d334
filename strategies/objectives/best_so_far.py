"""The incumbent of a search for an objective, and the lower bounds that may prove it optimal.

`search.py` offers candidates to a `BestSoFar`, and the searches in `deadline.py` and
`worst_case.py` raise its bounds. Plans are ordered by their *rank*, the pair (figure, mean cost),
as in `ranking.py`. The *figure* is the worst case, or the chance of missing the deadline, or 0 if
the objective is the mean cost. The mean cost includes any penalty for a miss.

Every candidate is scored as any plan is, so nothing rests on what a search believes of it. A plan
is proven optimal once its figure meets the bound on all plans, and its mean cost meets the bound on
the plans with that figure. The *call-out* is a fixed price for each visit. A `Plan` includes it,
but the floors of a search do not.
"""

from contextlib import suppress
from dataclasses import replace
from math import inf

from ...networks.errors import LimitError
from ...networks.problem import Problem
from ...networks.stopping import WINDING_UP, cutoff_cause
from ..core.flow import DefeatError
from ..core.policy import Criterion, Solution
from ..effort.budget import Meter, timer
from ..plans import Plan
from ..scoring import score
from ..ties import TOLERANCE
from .ranking import Rank, rank_of, ranks_before
from .tuning import ObjectiveTuning

_ROUNDING = 1e-14
"""A figure this small meets a bound of 0."""


class BestSoFar:
    """The best plan for `objective` so far, which at first is `cheapest`.

    That is the plan that was found for the mean cost without any penalty, and `mean_floor` is the
    lower bound that came with it. A penalty only adds to a cost, so the bound holds with one too.
    """

    def __init__(
        self,
        problem: Problem,
        objective: Criterion,
        cheapest: Solution,
        mean_floor: float,
        meter: Meter,
        tuning: ObjectiveTuning,
    ) -> None:
        self.objective: Criterion = objective
        self._problem = problem
        self._meter = meter
        self._tuning = tuning
        call_out = problem.agreement.call_out

        # The proof that came with `cheapest` is for the mean alone, so it is not passed on. But it
        # shows that the plan's cost equals its bound, and that no plan has a lower mean.
        cost = cheapest.cost or (cheapest.lower_bound if cheapest.proven_optimal else None)
        self.plan = self._scored(
            replace(cheapest, cost=cost, proven_optimal=False, stopped_by=None)
        )
        if cheapest.proven_optimal and self.plan.exact:
            mean_floor = self.plan.expected_cost - self.plan.expected_penalty - call_out
        self._mean_floor = max(mean_floor, problem.cost_floor())
        """A lower bound on the mean cost of every plan, without the call-out."""
        self.tie_floor = 0.0
        """The same, for only the plans whose figure is `figure_bound`. The searches raise it."""
        self.figure_bound = 0.0
        """A lower bound on the figure of every plan. The searches raise it."""
        if objective == "worst":
            # No plan's worst case is below its mean.
            self.figure_bound = max(self._mean_floor, problem.worst_floor(problem.start)) + call_out

    @property
    def rank(self) -> Rank:
        return rank_of(self.plan, self.objective, self._tuning)

    @property
    def cost_bound(self) -> float:
        """A lower bound on the expected cost of any plan whose figure is `figure_bound`."""
        return max(self._mean_floor, self.tie_floor) + self._problem.agreement.call_out

    @property
    def is_proven(self) -> bool:
        return self._meets_bounds(self.plan)

    @property
    def solution(self) -> Solution:
        """The best plan, with what is proven so far."""
        # For the mean, all plans have the figure 0, so the floor for ties holds for them all.
        is_for_mean = self.objective == "mean"
        floor = max(self._mean_floor, self.tie_floor) if is_for_mean else self._mean_floor
        return replace(
            self.plan.policy,
            diagram=self.plan.diagram,
            lower_bound=floor,
            proven_optimal=self.is_proven,
            objective=self.objective,
            objective_bound=self.figure_bound,
        )

    def consider(self, candidate: Solution) -> None:
        """Score `candidate`, and keep it if it is better."""
        with suppress(DefeatError, LimitError):  # a rule may go round for ever, or be too slow
            plan = self._scored(candidate)
            if self._is_better(plan):
                self.plan = plan

    def overtime(self) -> Meter:
        """A meter for writing out or scoring a plan, which ignores the budget's effort.

        Only a time limit or Ctrl-C stops it, so that a search that has used up its effort can still
        deliver its plan.
        """
        if self._meter.budget.time_limit is None:
            return timer(inf)
        return timer(max(self._meter.left, self._tuning.least_overtime))

    def _is_better(self, plan: Plan) -> bool:
        """Whether `plan` should replace the best so far."""
        figure, cost = rank_of(plan, self.objective, self._tuning)
        best_figure, best_cost = self.rank
        if cutoff_cause(WINDING_UP) and not plan.exact:
            return False  # its sample was cut short, and may be lucky
        if self.objective == "deadline" and not self._meets_bounds(plan):
            # A much dearer plan is not worth a tiny gain, unless it brings a proof. So its chance
            # of a miss is handicapped in proportion to its relative excess cost.
            figure += self._tuning.least_gain * (cost / (best_cost or 1) - 1)
        return ranks_before((figure, cost), (best_figure, best_cost), TOLERANCE)

    def _meets_bounds(self, plan: Plan) -> bool:
        """Whether `plan` is proven optimal. A figure or a cost that was sampled proves nothing."""
        figure, cost = rank_of(plan, self.objective, self._tuning)
        miss = plan.service.miss
        is_figure_sampled = self.objective == "deadline" and miss and miss.ci95
        if is_figure_sampled or not plan.exact:
            return False
        # One tolerance is for a search's own test of the bound, and one for the slack in a limit.
        has_least_figure = figure <= self.figure_bound * (1 + 2 * TOLERANCE) + _ROUNDING
        return has_least_figure and cost <= self.cost_bound * (1 + TOLERANCE)

    def _scored(self, solution: Solution) -> Plan:
        """The plan of `solution` with all its figures. The work is charged to the search."""
        plan = score(self._problem, solution, self.objective, meter=self.overtime())
        if plan.diagram is None:
            self._meter.spend(self._tuning.effort_per_sampled_plan)
        else:
            self._meter.spend(len(plan.flow.diagram) * self._tuning.effort_per_scored_node)
        return plan
