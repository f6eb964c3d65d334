"""Two objectives for the generic searches on a `Clocked` problem: see `generic/objective.py`.

`Miss` is lexicographic: the chance of passing the limit, and then the mean cost. `Capped` is
constrained: the mean cost, among the plans that never pass it.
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
    """A value is a pair: the chance of passing the limit, and the mean cost."""

    remote = MEAN.remote
    nothing = 0.0, 0.0

    def floor(self, problem: Problem, state: ClockedState) -> Rank:
        return 0.0, problem.floor(state)

    def own(
        self, problem: Any, state: ClockedState, test: int, leaves: float, stays: float
    ) -> Rank:
        """The miss is counted at the action that passes the limit, and so once on each path."""
        cost = MEAN.own(problem, state, test, leaves, stays)
        return (problem.overruns(state, test), cost) if leaves else (inf, inf)

    def combined(self, own: Rank, following: Iterable[tuple[float, Rank]]) -> Rank:
        """Both parts are expectations."""
        miss, cost = own
        for chance, (later_miss, later_cost) in following:
            miss += chance * later_miss
            cost += chance * later_cost
        return miss, cost

    def is_below(self, value: Rank, other: Rank, tolerance: float) -> bool:
        return ranks_before(value, other, tolerance)


class Capped(Mean):
    """The mean cost, for a problem that is clocked by cost and has an infinite penalty.

    `least_worst` gives a lower bound on the worst case from a state of the problem inside.
    """

    remote = 0.0  # the cap holds for every incident, however unlikely

    def __init__(self, least_worst: Callable[[Any], float]) -> None:
        self._least_worst = least_worst

    def floor(self, problem: Any, state: ClockedState) -> float:
        """Infinite where every plan must pass the cap, which prunes the state at once."""
        inner, used = state
        if used is None or used + ticks(self._least_worst(inner), problem.limit) > LAST_TICK:
            return inf
        return problem.floor(state)


MISS = Miss()
