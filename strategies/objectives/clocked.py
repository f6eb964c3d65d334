"""Problems whose states recall the time or the money that is used up, and what to seek in them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from math import inf
from typing import Any, TypeAlias

from ...networks.problem import Problem
from ..core.policy import Policy
from ..core.wrapper import Wrapper
from ..effort.budget import Meter
from ..effort.work import step_work, work_of
from ..generic.objective import MEAN, Mean
from ..ticks import LAST_TICK, ticks

Reading: TypeAlias = tuple[Any, int | None]
"""A state, and the ticks that are used. None once the limit is passed, and matters no more."""


class Tabled(Wrapper[int]):
    """A problem with numbered states, each worked out once for all the searches that meet it."""

    def __init__(self, whole: Problem, meter: Meter) -> None:
        super().__init__(whole)
        self.meter = meter
        self.states, self._numbers, self.start = [whole.start], {whole.start: 0}, 0
        self._effort = step_work(whole) / 1e6
        self._recall: Callable[..., Any] = cache(self._ask)
        self._after = cache(self._following)

    def _ask(self, question: Callable[..., Any], number: int, *test: int) -> Any:
        self.meter.spend(self._effort / 8)
        return question(self.states[number], *test)

    def _following(self, number: int, test: int, outcome: int) -> int | None:
        self.meter.spend(self._effort / 2)
        if (state := self.whole.after(self.states[number], test, outcome)) is None:
            return None
        if (state := self.whole.canonical_state(state)) not in self._numbers:
            self._numbers[state] = len(self.states)
            self.states.append(state)
        return self._numbers[state]

    def rule(self, policy: Policy) -> Policy:
        """`policy`, for the numbers of states."""

        def choose(number: int) -> int:
            self.meter.spend(work_of(policy, 20) / 1e6)
            return policy(self.states[number])

        return cache(choose)

    def inner(self, state: int) -> Any:
        return self.states[state]

    def after(self, state: int, test: int, outcome: int) -> int | None:
        return self._after(state, test, outcome)

    def useful_tests(self, state: int) -> Sequence[int]:
        return self._recall(self.whole.useful_tests, state)

    def chances(self, state: int, test: int) -> Sequence[float]:
        return self._recall(self.whole.chances, state, test)

    def duration(self, state: int, test: int) -> float:
        return self._recall(self.whole.duration, state, test)

    def floor(self, state: int) -> float:
        return self._recall(self.whole.floor, state)

    def worst_floor(self, state: int) -> float:
        return self._recall(self.whole.worst_floor, state)


class Clocked(Wrapper[Reading]):
    """Each action uses up `usage(state, action)` of `limit`. The one that passes it pays `fine`."""

    def __init__(
        self,
        whole: Problem,
        usage: Callable[[Any, int], float],
        limit: float,
        fine: float,
        used: float = 0,
    ) -> None:
        super().__init__(whole)
        self.usage, self.limit, self.fine = usage, limit, fine
        self.start = whole.start, ticks(used, limit)

    def _used_after(self, state: Reading, test: int) -> int | None:
        if (used := state[1]) is not None:
            used += ticks(self.usage(state[0], test), self.limit)
        return None if used is None or used > LAST_TICK else used

    def overruns(self, state: Reading, test: int) -> bool:
        return state[1] is not None and self._used_after(state, test) is None

    def after(self, state: Reading, test: int, outcome: int) -> Reading | None:
        after = self.whole.after(state[0], test, outcome)
        return None if after is None else (after, self._used_after(state, test))

    def price(self, state: Reading, test: int) -> float:
        return self.whole.price(state[0], test) + self._fine_for(state, test)

    def worst_price(self, state: Reading, test: int) -> float:
        return self.whole.worst_price(state[0], test) + self._fine_for(state, test)

    def _fine_for(self, state: Reading, test: int) -> float:
        return self.fine if self.overruns(state, test) else 0

    def inner(self, state: Reading) -> Any:
        return state[0]


class Timed(Clocked):
    """A problem that is clocked by the duration of its actions."""

    def __init__(self, whole: Problem, deadline: float, penalty: float, used: float) -> None:
        super().__init__(whole, whole.duration, deadline, penalty, used)

    def withholds_actions(self, state: Reading, is_timed: bool = False) -> bool:
        inner, used = state
        return self.whole.withholds_actions(inner, is_timed=used is not None)


step_work.register(Tabled, lambda _: 5)
step_work.register(Clocked, lambda _: 10)


def bare(state: Any) -> int:
    """The number of a `Tabled` state, under any clocks."""
    while not isinstance(state, int):
        state = state[0]
    return state


Pair: TypeAlias = tuple[float, float]


class Miss:
    """The chance of passing the limit of a `Clocked` problem, and among equals the mean cost."""

    remote, nothing = MEAN.remote, (0.0, 0.0)

    def floor(self, problem: Problem, state: Reading) -> Pair:
        return 0.0, problem.floor(state)

    def own(self, problem: Any, state: Reading, test: int, leaves: float, stays: float) -> Pair:
        cost = MEAN.own(problem, state, test, leaves, stays)
        return (problem.overruns(state, test), cost) if leaves else (inf, inf)

    def combined(self, own: Pair, following: Iterable[tuple[float, Pair]]) -> Pair:
        miss, cost = own
        for chance, value in following:
            miss += chance * value[0]
            cost += chance * value[1]
        return miss, cost

    def is_below(self, value: Pair, other: Pair, tolerance: float) -> bool:
        # Equal chances are summed in different orders, so they agree only to rounding.
        for first, second in (value, other), (other, value):
            if first[0] < second[0] * (1 - 1e-11) - 1e-15:
                return first is value
        return MEAN.is_below(value[1], other[1], tolerance)


class Capped(Mean):
    """The mean cost of plans that never pass the limit of a problem that is clocked by cost."""

    remote = 0.0

    def __init__(self, least_worst: Callable[[Any], float]) -> None:
        """`least_worst` is a floor on the worst case from a state of the problem inside."""
        self._least_worst = least_worst

    def floor(self, problem: Any, state: Reading) -> float:
        inner, used = state
        if used is None or used + ticks(self._least_worst(inner), problem.limit) > LAST_TICK:
            return inf
        return problem.floor(state)


MISS = Miss()
