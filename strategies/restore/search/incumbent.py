"""The incumbent of an anytime search: the best plan so far, and the best lower bound.

`optimal.py` offers it each AO* search (`ao_star.py`). A *tip* is a state that a search has not
expanded. To *freeze* a search is to fix its choices, so that more work only extends its plan.

A plan leaves its tips to the *fallback* (`restore/fallback.py`), a fixed procedure that restores
the circuit from any state. Suppose that a plan comes to the fallback with chance r, and that `cost`
counts each tip at the search's own value. As r is small, the plan costs about cost + r × the
fallback's usual cost. It costs at most cost + r × a ceiling on the fallback's cost. The plan is
proven optimal once that upper bound is within the relative TOLERANCE of the lower bound.
"""

from dataclasses import replace
from functools import cache
from math import inf

from ...core.diagram import Diagram, assembled
from ...core.evaluate import affordable_flow
from ...core.policy import Policy, Solution
from ...effort.budget import Meter
from ...effort.work import Weighed, work_of
from ...jobs.outage.restoring import RestoreJob
from ...jobs.situation import Situation
from ...ties import TOLERANCE
from ..fallback import Fallback
from ..suspect import suspect
from .ao_star import AOStar
from .extraction import PartialPlan
from .stage_tables import ProblemData, read_problem
from .tuning import RestoreSearchTuning


class RestoreIncumbent:
    """The best plan and bound for one restore job. They begin as the fast rule `suspect`, and 0."""

    def __init__(self, problem: RestoreJob, tuning: RestoreSearchTuning) -> None:
        self._problem = problem
        self._tuning = tuning
        self._rule = suspect(problem)
        self._solution = Solution(self._rule)
        self.lower_bound = 0.0
        self.estimated_cost = inf
        """About what the best plan costs, with its fallback."""
        self._upper_bound = inf
        data = read_problem(problem)
        self._has_erring_tests = any(action.errs for action in data.actions)
        fallback = Fallback(problem)
        self._usual_fallback_cost = fallback.cost
        self.fallback_ceiling = fallback.most_passes * _pass_ceiling(data)
        """A bound on the fallback's mean cost, from any state."""

    @property
    def best(self) -> Solution:
        is_proven = self._upper_bound <= self.lower_bound * (1 + TOLERANCE)
        return replace(self._solution, lower_bound=self.lower_bound, proven_optimal=is_proven)

    @property
    def exact_cost(self) -> float | None:
        """The best plan's cost, if its fallback is too unlikely to matter."""
        return self._solution.cost

    def is_solved_by(self, search: AOStar) -> bool:
        """Whether the paths that a search has not expanded are too unlikely to change its cost."""
        tuning = self._tuning
        negligible = tuning.negligible_chance
        if search.is_expanded_to(negligible):
            return True
        # Slightly likelier paths may stay too, if their worst cost is far inside the tolerance.
        max_excess = search.tip_chance * self.fallback_ceiling
        is_harmless = max_excess <= search.value * TOLERANCE / tuning.harmless_cost_divisor
        return is_harmless and search.likeliest_tip < negligible * tuning.harmless_chance_factor

    def offer_draft(self, search: AOStar, meter: Meter) -> float:
        """Freeze a search, extend its plan far enough for comparing, and keep it if it is the best.

        Returns what the plan should cost once it is finished, or inf if it is too early to say.
        """
        tuning = self._tuning
        search.freeze(tuning.new_node_penalty)
        search.run(meter, tuning.comparison_chance)
        plan = search.best_plan()
        self._keep_if_better(plan)
        return plan.cost if search.likeliest_tip <= tuning.comparable_chance else inf

    def offer_finished(self, search: AOStar, meter: Meter) -> None:
        """Extend a search's plan to all but its negligible paths, and keep it if it is the best."""
        tuning = self._tuning
        search.freeze(tuning.rare_new_node_penalty)
        search.run(meter, tuning.negligible_chance)
        plan = search.best_plan()
        # With erring tests the paths never end. Otherwise a little more work may end them all.
        if plan.fallback_chance and not self._has_erring_tests:
            search.run(meter.share(1, most=tuning.max_polishing_effort), 0)
            polished = search.best_plan()
            if not polished.fallback_chance:
                plan = polished
        self._keep_if_better(plan)

    def _keep_if_better(self, plan: PartialPlan) -> None:
        """Make `plan` the best one, unless it seems dearer or leaves too much to the fallback."""
        tuning = self._tuning
        estimate = plan.cost + plan.fallback_chance * self._usual_fallback_cost
        max_excess = plan.fallback_chance * self.fallback_ceiling
        is_exact = max_excess <= tuning.exact_cost_factor * TOLERANCE * plan.cost
        to_beat = self.estimated_cost
        if self.exact_cost is not None and not is_exact:
            to_beat *= 1 - tuning.exact_cost_preference
        is_better = estimate <= to_beat * (1 + TOLERANCE)
        is_complete_enough = estimate <= plan.cost * (1 + tuning.max_fallback_share)
        if len(plan.tests) and is_better and is_complete_enough:
            diagram = _completed(self._problem, plan)
            policy = _policy_of(diagram, self._problem, self._rule)
            self._solution = Solution(policy, diagram=diagram, cost=plan.cost if is_exact else None)
            self.estimated_cost = estimate
            self._upper_bound = plan.cost + max_excess


def _pass_ceiling(data: ProblemData) -> float:
    """The most that one pass through the fallback can cost, from any state.

    That is less than every action taken twice, with the longest journey for each action and all the
    set-ups.
    """
    journeys = float(data.journeys.max()) * len(data.actions)
    return 2 * float(data.costs.sum()) + journeys + float(data.setup_prices.sum())


def _completed(problem: RestoreJob, plan: PartialPlan) -> Diagram:
    """The plan and the fallback's steps, numbered so that good news leads to the next line."""
    fallback = Fallback(problem)
    diagram = fallback.joined(plan.tests, plan.children, fallback.verdicts)
    ordered, _ = assembled(diagram.tests.tolist(), diagram.children.tolist(), diagram.verdicts)
    return replace(ordered, names=problem.names, is_unfolded=diagram.is_unfolded)


def _policy_of(diagram: Diagram, problem: RestoreJob, rule: Policy) -> Policy:
    """Take the diagram's action in each of its likelier states, and the rule's in all others.

    The diagram's *flow* pairs each step with the states in which it is reached, as far as that is
    affordable. It is computed only when the policy is first asked about a state past the start.
    """

    @cache
    def actions_by_state() -> dict[Situation, int]:
        flow = affordable_flow(diagram, problem)
        # In reverse, so that the earliest step wins where two states have one canonical form.
        steps = zip(flow.states[::-1], flow.diagram.tests[::-1].tolist(), strict=True)
        return {problem.canonical_state(state): action for state, action in steps}

    def choose(state: Situation) -> int:
        if state == problem.start:
            return int(diagram.tests[0])
        action = actions_by_state().get(problem.canonical_state(state))
        return action if action is not None and problem.is_useful(state, action) else rule(state)

    return Weighed(choose, work_of(rule))
