"""What a search minimises: one rule for combining a step with what follows it."""

from collections.abc import Iterable
from math import inf
from typing import Any, Protocol, TypeVar

from ...networks.problem import Problem

Value = TypeVar("Value")


class Objective(Protocol[Value]):
    remote: float
    """Where tests can be repeated without end, states less likely than this are not opened."""
    nothing: Value

    def floor(self, problem: Problem, state: Any) -> Value:
        """No plan does better from `state` on."""
        ...

    def own(self, problem: Problem, state: Any, test: int, leaves: float, stays: float) -> Value:
        """Of an action that is taken until the state changes, given the chance of each."""
        ...

    def combined(self, own: Value, following: Iterable[tuple[float, Value]]) -> Value:
        """Of a step and what follows it, which is given with its chances. Endings add nothing."""
        ...

    def is_below(self, value: Value, other: Value, tolerance: float) -> bool: ...


class Mean:
    remote, nothing = 1e-15, 0.0

    def floor(self, problem: Problem, state: Any) -> float:
        return problem.floor(state)

    def own(self, problem: Problem, state: Any, test: int, leaves: float, stays: float) -> float:
        return problem.price(state, test) / leaves if leaves else inf

    def combined(self, own: float, following: Iterable[tuple[float, float]]) -> float:
        for chance, value in following:
            own += chance * value
        return own

    def is_below(self, value: float, other: float, tolerance: float) -> bool:
        return value < other * (1 - tolerance)


class Worst(Mean):
    """The dearest incident that has any chance at all."""

    remote = 0.0

    def floor(self, problem: Problem, state: Any) -> float:
        return problem.worst_floor(state)

    def own(self, problem: Problem, state: Any, test: int, leaves: float, stays: float) -> float:
        return inf if stays else problem.worst_price(state, test)

    def combined(self, own: float, following: Iterable[tuple[float, float]]) -> float:
        return own + max((value for chance, value in following if chance), default=0.0)


MEAN, WORST = Mean(), Worst()
