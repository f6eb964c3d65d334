"""Memoisation of a problem: its states get numbers, and each question about one is asked once.

A search on clocked states meets the same state of the problem at many readings of the clock, and
several searches run in turn. The table lets them all share the inference.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from ...networks.problem import Problem
from ..core.policy import Policy
from ..core.wrapper import Wrapper
from ..effort.budget import Meter
from ..effort.work import MICROSECONDS_PER_EFFORT, step_work, work_of

_QUESTION_SHARE = 1 / 8
_TRANSITION_SHARE = 1 / 2
"""The parts of a whole step's work that go to one question about a state, and to one outcome."""

_USUAL_RULE_WORK = 20
"""Microseconds for one choice of a rule that does not state its work."""


class Tabled(Wrapper[int]):
    """`whole`, with a number for each canonical state. Only new answers are charged to `meter`."""

    def __init__(self, whole: Problem, meter: Meter) -> None:
        super().__init__(whole)
        self.meter = meter
        self.start = 0
        self.states = [whole.start]
        """The state of `whole` that each number stands for."""
        self._numbers = {whole.start: 0}
        self._step_effort = step_work(whole) / MICROSECONDS_PER_EFFORT
        self._recall: Callable[..., Any] = cache(self._ask)
        self._recall_after = cache(self._number_after)

    def rule(self, policy: Policy) -> Policy:
        """`policy`, which takes states of `whole`, as a memoised policy that takes numbers."""

        def choose(number: int) -> int:
            self.meter.spend(work_of(policy, _USUAL_RULE_WORK) / MICROSECONDS_PER_EFFORT)
            return policy(self.states[number])

        return cache(choose)

    def inner(self, state: int) -> Any:
        return self.states[state]

    def after(self, state: int, test: int, outcome: int) -> int | None:
        return self._recall_after(state, test, outcome)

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

    def _ask(self, question: Callable[..., Any], number: int, *arguments: int) -> Any:
        self.meter.spend(self._step_effort * _QUESTION_SHARE)
        return question(self.states[number], *arguments)

    def _number_after(self, number: int, test: int, outcome: int) -> int | None:
        self.meter.spend(self._step_effort * _TRANSITION_SHARE)
        state = self.whole.after(self.states[number], test, outcome)
        if state is None:
            return None
        state = self.whole.canonical_state(state)
        if state not in self._numbers:
            self._numbers[state] = len(self.states)
            self.states.append(state)
        return self._numbers[state]


step_work.register(Tabled, lambda _: 5)


def table_number(state: Any) -> int:
    """The number of a `Tabled` state, from under any clocks that wrap it."""
    while not isinstance(state, int):
        state = state[0]
    return state
