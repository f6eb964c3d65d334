"""The incumbent of a search for an objective, and the lower bounds that may prove it optimal.

Every candidate is scored as any plan is, so nothing rests on what a search believes of it. A plan
is proven once its figure (see `ranking.py`) meets the bound, and its mean cost meets the floor for
plans with that figure.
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
    """It begins with `cheapest`, the plan that was found for the mean cost without any penalty.

    `mean_floor` is the lower bound that came with that plan.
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

        cost = cheapest.cost or (cheapest.lower_bound if cheapest.proven_optimal else None)
        self.plan = self._scored(
            replace(cheapest, cost=cost, proven_optimal=False, stopped_by=None)
        )
        if cheapest.proven_optimal and self.plan.exact:
            mean_floor = self.plan.expected_cost - self.plan.expected_penalty - call_out
        self._mean_floor = max(mean_floor, problem.cost_floor())
        """A lower bound on the mean cost of every plan, without the call-out."""
        self.tie_floor = 0.0
        """The same for the plans whose figure is `figure_bound`."""
        self.figure_bound = 0.0
        """A lower bound on the figure of every plan."""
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
        """A meter for writing out or scoring a plan, which only the clock can stop."""
        if self._meter.budget.time_limit is None:
            return timer(inf)
        return timer(max(self._meter.left, self._tuning.least_overtime))

    def _is_better(self, plan: Plan) -> bool:
        figure, cost = rank_of(plan, self.objective, self._tuning)
        best_figure, best_cost = self.rank
        if cutoff_cause(WINDING_UP) and not plan.exact:
            return False  # its sample was cut short, and may be lucky
        if self.objective == "deadline" and not self._meets_bounds(plan):
            # A much dearer plan is not worth a tiny gain, unless it brings a proof.
            figure += self._tuning.least_gain * (cost / (best_cost or 1) - 1)
        return ranks_before((figure, cost), (best_figure, best_cost), TOLERANCE)

    def _meets_bounds(self, plan: Plan) -> bool:
        figure, cost = rank_of(plan, self.objective, self._tuning)
        miss = plan.service.miss
        is_figure_sampled = self.objective == "deadline" and miss and miss.ci95
        if is_figure_sampled or not plan.exact:
            return False
        has_least_figure = figure <= self.figure_bound * (1 + 2 * TOLERANCE) + _ROUNDING
        return has_least_figure and cost <= self.cost_bound * (1 + TOLERANCE)

    def _scored(self, solution: Solution) -> Plan:
        plan = score(self._problem, solution, self.objective, meter=self.overtime())
        if plan.diagram is None:
            self._meter.spend(self._tuning.effort_per_sampled_plan)
        else:
            self._meter.spend(len(plan.flow.diagram) * self._tuning.effort_per_scored_node)
        return plan
