"""The decorator pattern for problems: a base class for a problem that is built on another.

A subclass overrides only what it changes. `narrowed.py` leaves out some actions in this way, and
`objectives/clocked.py` adds the time or the money that is used to each state.
"""

from collections.abc import Sequence
from typing import Any

from ...networks.problem import Problem
from ...networks.process import State
from ...networks.verdict import Verdict


class Wrapper(Problem[State]):
    """A problem with the actions and the agreement of `whole`, to which it forwards each method.

    A subclass with states of its own sets `start`, and defines `inner` and `after`.
    """

    def __init__(self, whole: Problem) -> None:
        self.whole = whole
        self.names = whole.names
        self.costs = whole.costs
        self.start = whole.start
        self.listed = whole.listed
        self.agreement = whole.agreement
        self._described = whole.actions.described
        self._figure_units = whole.actions.units

    def inner(self, state: State) -> Any:
        """The state of `whole` that `state` stands for."""
        return state

    def outcomes(self, test: int) -> Sequence[str]:
        return self.whole.outcomes(test)

    def useful_tests(self, state: State) -> Sequence[int]:
        return self.whole.useful_tests(self.inner(state))

    def chances(self, state: State, test: int) -> Sequence[float]:
        return self.whole.chances(self.inner(state), test)

    def after(self, state: State, test: int, outcome: int) -> State | None:
        return self.whole.after(state, test, outcome)

    def verdict(self, state: State) -> Verdict | None:
        return self.whole.verdict(self.inner(state))

    def price(self, state: State, test: int) -> float:
        return self.whole.price(self.inner(state), test)

    def worst_price(self, state: State, test: int) -> float:
        return self.whole.worst_price(self.inner(state), test)

    def duration(self, state: State, test: int) -> float:
        return self.whole.duration(self.inner(state), test)

    def floor(self, state: State) -> float:
        return self.whole.floor(self.inner(state))

    def worst_floor(self, state: State) -> float:
        return self.whole.worst_floor(self.inner(state))

    def withholds_actions(self, state: State, is_timed: bool = False) -> bool:
        return self.whole.withholds_actions(self.inner(state), is_timed)
