"""What a search minimises, given as the Bellman equation of that objective.

The *value* of a state is the least that can be achieved from there on. It is 0 where work ends, and
elsewhere

    value(state) = the least, over useful actions, of combined(own(state, action), successors)

For the mean cost, `combined` adds the expected value of the successors. For the worst case it adds
the largest. LAO* and rollout use only these methods, so they serve every objective.
"""

from collections.abc import Iterable
from math import inf
from typing import Any, Protocol, TypeVar

from ...networks.problem import Problem

Value = TypeVar("Value")


class Objective(Protocol[Value]):
    """The parts of one Bellman equation.

    A value is a number, or a tuple of them where a second aim breaks ties.
    """

    remote: float
    """A chance so small that LAO* need not expand a state that is less likely. That ends a search
    in which tests can be repeated without end. It is 0 if every state matters, however unlikely."""
    nothing: Value
    """The value of a state in which work has ended. No value is lower."""

    def floor(self, problem: Problem, state: Any) -> Value:
        """A lower bound on the value of `state`: the admissible heuristic of a search."""
        ...

    def own(self, problem: Problem, state: Any, test: int, leaves: float, stays: float) -> Value:
        """What `test` itself adds to the value, if it is repeated until the state changes.

        `leaves` is the chance that one try changes the state, and `stays` that it does not.
        """
        ...

    def combined(self, own: Value, following: Iterable[tuple[float, Value]]) -> Value:
        """The value of a step, from its `own` part and the chance and value of each successor.

        Outcomes that end the work add nothing, so they may be left out.
        """
        ...

    def is_below(self, value: Value, other: Value, tolerance: float) -> bool:
        """Whether `value` is better than `other` by more than the relative `tolerance`."""
        ...


class Mean:
    """The expected cost: value = own + Σ chance × value of the successor."""

    remote = 1e-15  # about the rounding error of a sum of chances
    nothing = 0.0

    def floor(self, problem: Problem, state: Any) -> float:
        return problem.floor(state)

    def own(self, problem: Problem, state: Any, test: int, leaves: float, stays: float) -> float:
        # The number of tries is geometric, with mean 1 / leaves.
        return problem.price(state, test) / leaves if leaves else inf

    def combined(self, own: float, following: Iterable[tuple[float, float]]) -> float:
        total = own
        for chance, value in following:
            total += chance * value
        return total

    def is_below(self, value: float, other: float, tolerance: float) -> bool:
        return value < other * (1 - tolerance)


class Worst(Mean):
    """Minimax: the cost of the dearest incident that has any chance at all."""

    remote = 0.0

    def floor(self, problem: Problem, state: Any) -> float:
        return problem.worst_floor(state)

    def own(self, problem: Problem, state: Any, test: int, leaves: float, stays: float) -> float:
        # An action that can leave the state as it is can do so any number of times.
        return inf if stays else problem.worst_price(state, test)

    def combined(self, own: float, following: Iterable[tuple[float, float]]) -> float:
        return own + max((value for chance, value in following if chance), default=0.0)


MEAN = Mean()
WORST = Worst()
