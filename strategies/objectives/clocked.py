"""State augmentation: a problem whose states also recall how much of a limit is used.

A penalty for lateness depends on the whole path so far. With the time used in the state, it becomes
part of one action's price, and the usual dynamic programming applies. The same holds for a limit on
money. Amounts are whole ticks (see `ticks.py`), so two paths that use the same amount meet.
"""

from collections.abc import Callable
from math import inf
from typing import Any, TypeAlias

from ...networks.problem import Problem
from ..core.wrapper import Wrapper
from ..effort.work import step_work
from ..ticks import LAST_TICK, ticks

ClockedState: TypeAlias = tuple[Any, int | None]
"""A state of the problem inside, and its clock: the ticks that are used. The clock is None once it
matters no more, as when the limit is passed. All such states of one inner state are then equal."""


class Clocked(Wrapper[ClockedState]):
    """`whole`, in which each action uses up `usage(state, action)` of `limit`.

    The one action that passes the limit costs `penalty` more. `used` is gone before the start.
    """

    def __init__(
        self,
        whole: Problem,
        usage: Callable[[Any, int], float],
        limit: float,
        penalty: float,
        used: float = 0,
    ) -> None:
        super().__init__(whole)
        self.usage = usage
        self.limit = limit
        self.penalty = penalty
        self.start = whole.start, ticks(used, limit)

    def inner(self, state: ClockedState) -> Any:
        return state[0]

    def after(self, state: ClockedState, test: int, outcome: int) -> ClockedState | None:
        after = self.whole.after(state[0], test, outcome)
        return None if after is None else (after, self._used_after(state, test))

    def price(self, state: ClockedState, test: int) -> float:
        return self.whole.price(state[0], test) + self._penalty_for(state, test)

    def worst_price(self, state: ClockedState, test: int) -> float:
        return self.whole.worst_price(state[0], test) + self._penalty_for(state, test)

    def overruns(self, state: ClockedState, test: int) -> bool:
        """Whether this is the action that passes the limit."""
        return state[1] is not None and self._used_after(state, test) is None

    def _penalty_for(self, state: ClockedState, test: int) -> float:
        return self.penalty if self.overruns(state, test) else 0

    def _used_after(self, state: ClockedState, test: int) -> int | None:
        inner, used = state
        if used is None:
            return None
        used += ticks(self.usage(inner, test), self.limit)
        return None if used > LAST_TICK else used


class Timed(Clocked):
    """`whole`, clocked by the durations of its actions against the deadline of its agreement."""

    def __init__(self, whole: Problem) -> None:
        agreement = whole.agreement
        deadline = agreement.deadline or inf
        super().__init__(
            whole, whole.duration, deadline, agreement.penalty, agreement.call_out_time
        )

    def withholds_actions(self, state: ClockedState, is_timed: bool = False) -> bool:
        inner, used = state
        return self.whole.withholds_actions(inner, is_timed=used is not None)


step_work.register(Clocked, lambda _: 10)
