"""Two objectives for LAO* and rollout on a problem with a limit, each as its Bellman equation.

`deadline.py` uses `Miss`, which is lexicographic: the chance of passing the limit, and then the
mean cost. `worst_case.py` uses `Capped`, which is constrained: the mean cost, among the plans that
never pass the limit.

The problem is a `Clocked` one (`clocked.py`). Its state is (inner state, clock), where the clock is
the amount used, or None once the limit is passed. `ticks(amount, limit)` puts an amount in the
clock's units, in which the limit is `LAST_TICK`.

Both follow the protocol of `generic/objective.py`. The *value* of a state is the least, over its
actions, of `combined(own(action), successors)`. It is `nothing` where work ends, and `floor` is a
lower bound on it. A search need not expand a state whose chance is below `remote`.
"""

from collections.abc import Callable, Iterable
from math import inf
from typing import Any

from ...networks.problem import Problem
from ..generic.objective import MEAN, Mean
from ..ticks import LAST_TICK, ticks
from .clocked import ClockedState
from .ranking import Rank, ranks_before


class Miss:
    """The objective whose value is a pair: the chance of passing the limit, and the mean cost.

    Both parts are sums weighted by chances, and such sums keep the lexicographic order. So a best
    plan is made of best plans for its successors, as dynamic programming needs.
    """

    remote = MEAN.remote
    nothing = 0.0, 0.0

    def floor(self, problem: Problem, state: ClockedState) -> Rank:
        """The chance of a miss is at least 0, and the cost is at least the problem's own floor."""
        return 0.0, problem.floor(state)

    def own(
        self, problem: Any, state: ClockedState, test: int, leaves: float, stays: float
    ) -> Rank:
        """What the action itself adds to the value, if it is repeated until the state changes.

        `leaves` is the chance that one try changes the state, and `stays` that it does not. The
        action that passes the limit adds True, which counts as 1. A path has at most one such
        action, so the expected sum is the chance of a miss.
        """
        cost = MEAN.own(problem, state, test, leaves, stays)
        return (problem.overruns(state, test), cost) if leaves else (inf, inf)

    def combined(self, own: Rank, following: Iterable[tuple[float, Rank]]) -> Rank:
        """`own` plus the expected value of the successors, each given as (chance, value)."""
        miss, cost = own
        for chance, (later_miss, later_cost) in following:
            miss += chance * later_miss
            cost += chance * later_cost
        return miss, cost

    def is_below(self, value: Rank, other: Rank, tolerance: float) -> bool:
        return ranks_before(value, other, tolerance)


class Capped(Mean):
    """The mean cost, for a problem whose limit is a cap on spending with an infinite penalty.

    `least_worst` gives a lower bound on the worst case from a state of the problem inside.
    """

    remote = 0.0  # the cap holds for every incident, however unlikely

    def __init__(self, least_worst: Callable[[Any], float]) -> None:
        self._least_worst = least_worst

    def floor(self, problem: Any, state: ClockedState) -> float:
        """The problem's own floor, or infinity if spent + the least worst case exceeds the cap.

        Every plan from such a state passes the cap in some incident, so it can be pruned at once.
        """
        inner, used = state
        if used is None or used + ticks(self._least_worst(inner), problem.limit) > LAST_TICK:
            return inf
        return problem.floor(state)


MISS = Miss()
