"""Memoisation of a problem: its states get numbers, and each question about one is asked once.

The searches for the deadline and the worst case pair each state with a *clock*, the time or money
used (`clocked.py`). They meet the same state of the problem at many readings of the clock, and
several of them run in turn. `workspace.py` gives them one table, so that they share the inference.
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

_LOOK_UP_WORK = 5
"""Microseconds for one step of a tabled problem whose answers are already known."""

_USUAL_RULE_WORK = 20
"""Microseconds for one choice of a rule that does not state its work."""


class Tabled(Wrapper[int]):
    """The problem `whole`, whose states are numbered from 0 in the order in which they are met.

    States with the same `canonical_state` have the same future, so they share a number. Only new
    answers are charged to `meter`. `Wrapper` passes a solver's other questions on to `whole`.
    """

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
        """Put a question to `whole` about the state `number`. `_recall` is this, memoised."""
        self.meter.spend(self._step_effort * _QUESTION_SHARE)
        return question(self.states[number], *arguments)

    def _number_after(self, number: int, test: int, outcome: int) -> int | None:
        """The number of the next state, or None if the outcome is ruled out."""
        self.meter.spend(self._step_effort * _TRANSITION_SHARE)
        state = self.whole.after(self.states[number], test, outcome)
        if state is None:
            return None
        state = self.whole.canonical_state(state)
        if state not in self._numbers:
            self._numbers[state] = len(self.states)
            self.states.append(state)
        return self._numbers[state]


step_work.register(Tabled, lambda _: _LOOK_UP_WORK)


def table_number(state: Any) -> int:
    """The number in a state that is a number, or (number, clock), or ((number, clock), clock)."""
    while not isinstance(state, int):
        state = state[0]
    return state
