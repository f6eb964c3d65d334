"""A Markov decision process: all that a solver sees of a problem.

In each state some actions are useful. An action has a price, and leads by chance to one of several
next states. Work ends in a state that has a verdict, and a solver seeks the least expected sum of
prices. This is the stochastic shortest path problem.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Generic, Self, TypeVar

from .action import Action
from .actions import Actions
from .arrays import Floats
from .units import Units
from .verdict import Verdict

State = TypeVar("State", bound=Hashable)


class Process(ABC, Generic[State]):
    """Actions (tests, for short) and their outcomes are numbered from 0.

    A state is all that is known and done so far. It is hashable, equal states have equal futures,
    and a state may recur. Only the five abstract methods must be defined.
    """

    names: tuple[str, ...]
    """The name of each action."""
    costs: Floats
    """What each action costs, before anything that depends on the state: see `price`."""
    start: State
    repeats_outcomes: bool = False
    """Whether a test that is made again shows the same, though the state may not recall what."""

    _described: Mapping[str, Action] = {}
    _figure_units: Units = Units()

    @cached_property
    def actions(self) -> Actions:
        return Actions(self.names, self.costs, self.outcomes, self._described, self._figure_units)

    def __copy__(self) -> Self:
        """A copy is made in order to be changed, so its `actions` are put together anew."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        vars(other).pop("actions", None)
        return other

    @abstractmethod
    def outcomes(self, test: int) -> Sequence[str]:
        """The name of each outcome of `test`."""

    @abstractmethod
    def useful_tests(self, state: State) -> Sequence[int]:
        """The actions still worth taking, in ascending order."""

    @abstractmethod
    def chances(self, state: State, test: int) -> Sequence[float]:
        """The chance of each outcome of a useful test."""

    @abstractmethod
    def after(self, state: State, test: int, outcome: int) -> State | None:
        """The next state, or None if what is known rules the outcome out.

        An outcome whose chance is merely 0 is not ruled out: a plan must still cover it.
        """

    @abstractmethod
    def verdict(self, state: State) -> Verdict | None:
        """The answer, or None while there is work left."""

    # Prices

    def price(self, state: State, test: int) -> float:
        """What `test` costs now, with any set-up, travel and downtime."""
        return float(self.costs[test])

    def worst_price(self, state: State, test: int) -> float:
        """The most that an action can cost, where its `price` is a mean."""
        return self.price(state, test)

    def duration(self, state: State, test: int) -> float:
        """How long `test` takes now, with any set-up and travel."""
        action = self.actions[test]
        if action.duration is None and action.verb == "test":
            return self.actions.units.time_of(action.cost) or 0.0
        return action.duration or 0.0

    # Lower bounds

    def floor(self, state: State) -> float:
        """A quick lower bound on the expected cost from `state` on. The higher, the faster."""
        return 0.0

    def worst_floor(self, state: State) -> float:
        """A quick lower bound on the cost of the dearest incident from `state` on."""
        return self.floor(state)

    def cost_floor(self) -> float:
        """A lower bound on the expected cost from the start. More time may be spent on it."""
        prices = (self.price(self.start, test) for test in self.useful_tests(self.start))
        return max(self.floor(self.start), min(prices, default=0))

    # What a search may assume

    def withholds_actions(self, state: State, is_timed: bool = False) -> bool:
        """Whether `useful_tests` leaves out an action that may be the best.

        A search can then prove no more of this state than its `floor`. With `is_timed` a deadline
        may still be met, so an action that tells nothing but saves time may be the best too.
        """
        return False

    def for_worst_case(self) -> Self:
        """The same problem, whose useful actions include those that lower only the worst case."""
        return self

    # Short cuts

    def is_useful(self, state: State, test: int) -> bool:
        number = self.actions.named(test) if isinstance(test, str) else test
        return number in self.useful_tests(state)

    def canonical_state(self, state: State) -> State:
        """One state that stands for all those which only a pointless action could tell apart."""
        return state

    def fixed_chances(self) -> Floats | None:
        """A row of chances for each test, if neither they nor prices depend on the state."""
        return None
