"""State augmentation: a problem whose states also recall how much of a limit is used.

A penalty for lateness depends on the whole path so far. With the time used in the state, it becomes
part of one action's price, and the usual dynamic programming applies. The same holds for a limit on
money. `deadline.py` and `worst_case.py` search such problems.

The amount used is the state's *clock*. It is counted in *ticks*, which are whole trillionths of the
limit (`ticks.py`), and `LAST_TICK` is the last that is within it. Sums of whole numbers do not
depend on their order, so two paths that take the same actions reach the same clock.
"""

from collections.abc import Callable
from math import inf
from typing import Any, TypeAlias

from ...networks.problem import Problem
from ..core.wrapper import Wrapper
from ..effort.work import step_work
from ..ticks import LAST_TICK, ticks

_STEP_WORK = 10
"""The microseconds for one step of a clocked problem, whose inner answers are memoised."""

ClockedState: TypeAlias = tuple[Any, int | None]
"""A state of the problem inside, and its clock. The clock is None once it no longer matters, as
when the limit is passed, so that all such paths to one inner state meet in one state."""


class Clocked(Wrapper[ClockedState]):
    """The problem `whole`, in which each action uses up `usage(state, action)` of `limit`.

    The one action that passes the limit costs `penalty` more. `used` is the amount that is already
    gone at the start. `Wrapper` passes a solver's other questions on to `whole`.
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
        """The clock after this action. It is None if the limit is passed, now or earlier."""
        inner, used = state
        if used is None:
            return None
        used += ticks(self.usage(inner, test), self.limit)
        return None if used > LAST_TICK else used


class Timed(Clocked):
    """The problem `whole`, whose clock is the time since the alarm and whose limit is the deadline.

    The crew's journey to the site, `call_out_time`, is used before the first action.
    """

    def __init__(self, whole: Problem) -> None:
        agreement = whole.agreement
        deadline = agreement.deadline or inf
        super().__init__(
            whole, whole.duration, deadline, agreement.penalty, agreement.call_out_time
        )

    def withholds_actions(self, state: ClockedState, is_timed: bool = False) -> bool:
        """Whether `useful_tests` leaves out an action that may be the best, which limits a proof.

        While the deadline can still be met, an action that only saves time may be such a one.
        """
        inner, used = state
        return self.whole.withholds_actions(inner, is_timed=used is not None)


step_work.register(Clocked, lambda _: _STEP_WORK)
