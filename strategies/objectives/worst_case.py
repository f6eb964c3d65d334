"""The search for the least worst case (minimax), and among such plans the least mean cost.

It has two parts. The first finds a *safe* policy, one with a low worst case, by LAO* with a maximum
in place of the expectation, and failing that by rollout. The least worst case now known becomes a
*cap* on spending.

The second lowers the mean under that cap, on states that recall the money spent. Most incidents are
far from the worst, so they have slack to take cheaper actions. If the cap is proven least, LAO*
tries to do this exactly. Otherwise the fast rule is followed wherever it keeps within the cap.

The cap, like all costs in the state graph, leaves out the call-out.
"""

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import Any

from ...networks.problem import Problem
from ..core.policy import Policy, Solution
from ..generic.graph import StateGraph, StoppedError
from ..generic.objective import WORST
from ..generic.optimal import Bounds
from ..generic.rollout import BasePolicyValues, improvements
from ..ticks import LAST_TICK, ticks
from ..ties import TOLERANCE
from .clocked import Clocked, ClockedState
from .clocked_objectives import Capped
from .layout import PartialPolicy
from .rules import wary_rules
from .tabled import table_number
from .workspace import Workspace, best_choices, ignoring_clock, or_else, solved_choices


class WorstCaseSearch:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._best = space.best
        self._tuning = space.tuning
        agreement = space.problem.agreement
        self._call_out = agreement.call_out
        self._priced: Problem = space.timed if agreement.penalty else space.table
        """The problem with any penalty in its prices, for which it needs a clock for time."""
        self._graph = StateGraph(self._priced, space.meter, WORST)
        space.begin_phase(self._graph, self._tuning.short_share)
        self._bounds = Bounds(self._graph)

    def candidates(self) -> Iterator[Solution]:
        """One plan, or none if no plan with a finite worst case is known."""
        space = self._space
        safe = self._safe_policy()
        space.begin_phase(self._graph, self._tuning.long_share)
        safe_values = BasePolicyValues(self._graph, safe)
        cap = self._cap(safe_values)
        if cap == inf:
            return
        capped = Clocked(self._priced, self._priced.worst_price, cap, penalty=inf)
        if self._is_least(cap + self._call_out):
            choices = self._cheapest_under(capped)
            if choices is not None:
                yield space.laid_out(capped, choices.get, safe, len(choices))
                return
        space.begin_phase(self._graph, self._tuning.long_share)
        choose = self._cheap_where_safe(safe, safe_values, cap)
        yield space.laid_out(capped, choose, safe, self._tuning.most_safe_steps)

    # The least worst case

    def _safe_policy(self) -> Policy:
        """A policy for `_priced` with as low a worst case as is found. It raises the bound too."""
        space = self._space
        rule = space.tabled_rule
        rolled_out: dict[int, int] = {}
        worst_case, _ = self._best.rank
        if not self._is_least(worst_case) and not self._bounds.close():
            rule = self._wariest_rule()
            if space.can_roll_out():
                space.begin_phase(self._graph, self._tuning.short_share)
                rolled_out = improvements(self._graph, ignoring_clock(rule))
            space.begin_phase(self._graph, self._tuning.short_share)
            self._bounds.close()
        bound = self._bounds.proven[0] + self._call_out
        self._best.figure_bound = max(self._best.figure_bound, bound)
        return or_else(solved_choices(self._bounds, rolled_out).get, rule)

    def _wariest_rule(self) -> Policy:
        """Of the wary rules and the fast one, that with the least worst case."""
        space = self._space
        space.begin_phase(self._graph, self._tuning.middle_share)
        rules = [space.table.rule(rule) for rule in wary_rules(space.table.whole)]

        def worst_case(rule: Policy) -> float:
            return _worst_from_start(BasePolicyValues(self._graph, ignoring_clock(rule)))

        return min([*rules, space.tabled_rule], key=worst_case)

    def _cap(self, safe_values: BasePolicyValues) -> float:
        """The lesser of the worst cases of the best plan and the safe policy, where known."""
        plan = self._best.plan
        known = plan.worst_cost - self._call_out if plan.service.worst_is_exact else inf
        return min(known, _worst_from_start(safe_values))

    def _is_least(self, worst_case: float) -> bool:
        return worst_case <= self._best.figure_bound * (1 + TOLERANCE)

    # The least mean cost under the cap

    def _cheapest_under(self, capped: Clocked) -> dict[Any, int] | None:
        """LAO*'s optimal choices for `capped`, or None if it is stopped. Its bound is noted."""
        graph = StateGraph(capped, self._space.meter, Capped(self._least_worst))
        self._space.begin_phase(graph, self._tuning.middle_share)
        bounds = Bounds(graph)
        is_finished = bounds.close()
        self._best.tie_floor = bounds.proven[0]
        return best_choices(bounds) if is_finished else None

    def _least_worst(self, state: Any) -> float:
        """A lower bound on the worst case from `state`: the first part's, if it has one."""
        node = self._graph.numbers.get(state)
        proven = self._bounds.proven
        if node is not None and node < len(proven):
            return proven[node]
        return self._priced.worst_floor(state)

    def _cheap_where_safe(
        self, safe: Policy, safe_values: BasePolicyValues, cap: float
    ) -> PartialPolicy:
        """The fast rule's action, wherever `safe` could still finish within `cap` after it.

        That is, where spent + the worst case of (the action, and then `safe`) ≤ cap. Elsewhere it
        takes the safe action. It gives None once its allowance of states or its budget is spent.
        """
        graph = self._graph
        fast_rule = self._space.tabled_rule
        states_left = self._tuning.most_guided_states

        def choose(state: ClockedState) -> int | None:
            nonlocal states_left
            inner, spent = state
            if inner not in graph.numbers or spent is None or states_left <= 0:
                return None
            states_left -= 1
            try:
                test = fast_rule(table_number(inner))
                worst_to_go = safe_values.cost_with(graph.option(graph.numbers[inner], test))
            except StoppedError:
                return None
            return test if spent + ticks(worst_to_go, cap) <= LAST_TICK else safe(inner)

        return choose


def _worst_from_start(values: BasePolicyValues) -> float:
    """The worst case of the policy that has these values. Infinite if the meter stops first."""
    with suppress(StoppedError):
        return values.cost_with(values.option(0))
    return inf
