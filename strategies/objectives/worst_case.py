"""The search for the least worst case (minimax), and among such plans the least mean cost.

`search.py` asks for its candidate. It has two parts. The first finds a *safe* policy, one with a
low worst case. It runs LAO*, an exact heuristic search, with a maximum in place of the expectation.
If that does not finish, it improves a rule by rollout, which is one step of policy iteration. The
least worst case now known becomes a *cap* on spending.

The second part lowers the mean under that cap, on states that recall the money spent. Most
incidents are far from the worst, so they have slack to take cheaper actions. If the cap is proven
least, LAO* tries to do this exactly. Otherwise the *fast rule*, the problem's usual rule for the
mean cost, is followed wherever it keeps within the cap.

The `Workspace` (`workspace.py`) holds the budget, the best plan so far, and the *table*, a memoised
view of the problem whose states are numbers. A *clock* pairs a state with the time or money used,
in whole *ticks*, of which `LAST_TICK` are within the limit (`clocked.py`). The *call-out* is a
fixed price for each visit. Plans and `figure_bound`, the lower bound on their worst case, include
it. The cap and all costs in the state graph leave it out.
"""

from collections.abc import Iterator
from contextlib import suppress
from math import inf
from typing import Any

from ...networks.problem import Problem
from ..core.policy import Policy, Solution
from ..generic.graph import ROOT, StateGraph, StoppedError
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
        """Yield one plan, or none if no plan with a finite worst case is known."""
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
        """A policy for `_priced` with as low a worst case as can be found.

        It takes LAO*'s action in the states that LAO* has solved, and elsewhere rollout's or a
        rule's. The search is skipped if the best plan's worst case already meets the lower bound.
        This method also raises that bound to LAO*'s, which holds even if LAO* did not finish.
        """
        space = self._space
        rule = space.tabled_rule
        rolled_out: dict[int, int] = {}  # rollout's action, by the number of a state in the graph
        worst_case, _ = self._best.rank
        if not self._is_least(worst_case) and not self._bounds.close():
            rule = self._wariest_rule()
            if space.can_roll_out():
                space.begin_phase(self._graph, self._tuning.short_share)
                rolled_out = improvements(self._graph, ignoring_clock(rule))
            space.begin_phase(self._graph, self._tuning.short_share)
            self._bounds.close()
        bound = self._bounds.proven[ROOT] + self._call_out
        self._best.figure_bound = max(self._best.figure_bound, bound)
        return or_else(solved_choices(self._bounds, rolled_out).get, rule)

    def _wariest_rule(self) -> Policy:
        """The rule with the least worst case, of the fast rule and the orders of `wary_rules`."""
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
        """Whether this worst case, with the call-out in it, meets the lower bound on all plans."""
        return worst_case <= self._best.figure_bound * (1 + TOLERANCE)

    # The least mean cost under the cap

    def _cheapest_under(self, capped: Clocked) -> dict[Any, int] | None:
        """The action in each state for the least mean cost within the cap. None if LAO* is stopped.

        The cap is the least worst case, so the plans within it are just those that tie for the
        best. LAO*'s bound is therefore a floor on the mean cost of those plans, and is kept as
        `tie_floor`.
        """
        graph = StateGraph(capped, self._space.meter, Capped(self._least_worst))
        self._space.begin_phase(graph, self._tuning.middle_share)
        bounds = Bounds(graph)
        is_finished = bounds.close()
        self._best.tie_floor = bounds.proven[ROOT]
        return best_choices(bounds) if is_finished else None

    def _least_worst(self, state: Any) -> float:
        """A lower bound on the worst case from a state of `_priced`.

        It is the bound of the first part's LAO* if that met the state, and else the problem's own.
        """
        node = self._graph.numbers.get(state)
        proven = self._bounds.proven
        if node is not None and node < len(proven):
            return proven[node]
        return self._priced.worst_floor(state)

    def _cheap_where_safe(
        self, safe: Policy, safe_values: BasePolicyValues, cap: float
    ) -> PartialPolicy:
        """Take the fast rule's action wherever `safe` could then finish within `cap`.

        That is, where spent + the worst case of (the action, and then `safe`) ≤ cap. Elsewhere it
        takes the safe action. If `safe` could finish within the cap before a step, it still can
        after either choice, so by induction the plan keeps within it. If the cap is below the worst
        case of `safe`, the plan may exceed it, and then loses to the best plan when it is scored.

        The policy gives None, which hands over to `safe`, in a state that the first part never met,
        once the cap is passed, and once its allowance of states or its budget is spent.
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
            keeps_within_cap = spent + ticks(worst_to_go, cap) <= LAST_TICK
            return test if keeps_within_cap else safe(inner)

        return choose


def _worst_from_start(values: BasePolicyValues) -> float:
    """The worst case of the policy that has these values. Infinite if the meter stops first."""
    with suppress(StoppedError):
        return values.cost_with(values.option(ROOT))
    return inf
