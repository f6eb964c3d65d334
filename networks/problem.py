"""The first contract: what every strategy, diagram and simulation knows about a problem."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np

from .arrays import Floats, Worlds
from .display import Displayed
from .errors import InputError, suggestion

State = TypeVar("State", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Verdict:
    """Where testing ends: "closed", "open", a fault, or the faults that no test separates."""

    label: str
    faults: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.label


class Problem(Displayed, ABC, Generic[State]):
    """Something to find out by tests. Tests and their outcomes are numbered from 0.

    A state is all that is known so far. It is hashable, and equal states have equal futures.
    """

    kind: ClassVar[str]
    """Which of a strategy's implementations applies: see the registry of strategies."""

    fixed_outcomes: ClassVar[bool] = True
    """Whether a world alone fixes each outcome, whatever was done before: see `observe`."""

    names: tuple[str, ...]
    """The name of each test."""

    costs: Floats
    start: State

    listed: Sequence[int]
    """The tests in the order of the user's file."""

    @abstractmethod
    def outcomes(self, test: int) -> Sequence[str]:
        """The name of each outcome of `test`."""

    @abstractmethod
    def useful_tests(self, state: State) -> Sequence[int]:
        """The tests still worth making, in ascending order."""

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
        """The answer, or None while tests are still needed."""

    @abstractmethod
    def remainder(self, state: State) -> "Problem":
        """What is left to find out, as a problem of its own. Tests keep names, not numbers."""

    @abstractmethod
    def with_costs(self, costs: Floats) -> Self:
        """The same problem, with the same states, at other prices."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        """`count` independent incidents."""

    @abstractmethod
    def cost_floor(self) -> float:
        """A quick lower bound on the expected cost of any plan."""

    def observe(self, state: State, test: int, world: Worlds) -> int:
        """The outcome of `test` in one world."""
        return int(world[test])

    def is_useful(self, state: State, test: int) -> bool:
        return test in self.useful_tests(state)

    @property
    def step_work(self) -> float:
        """Rough microseconds for one step from state to state. Budgets count in these."""
        return 10 + len(self.names) / 2

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: test for test, name in enumerate(self.names)}

    def test_named(self, name: str) -> int:
        if name not in self._numbers:
            raise InputError(f"there is no test {name!r}; {suggestion(name, self.names)}")
        return self._numbers[name]

    def outcome_named(self, test: int, word: str) -> int:
        known = [outcome.casefold() for outcome in self.outcomes(test)]
        if (typed := word.strip().casefold()) not in known:
            choices = " or ".join(self.outcomes(test))
            raise InputError(f"{word!r} is not an outcome of {self.names[test]}; write {choices}")
        return known.index(typed)

    def state_given(self, known: Mapping[str, str]) -> State:
        """The state once the named tests have had the named outcomes."""
        state = self.start
        for name, word in known.items():
            test = self.test_named(name)
            state = self.after(state, test, self.outcome_named(test, word))
            if state is None:
                raise InputError(f"nothing explains {name}={word} together with what comes before")
        return state

    def given(self, known: Mapping[str, str]) -> "Problem":
        """What is left to find out after the named outcomes."""
        if not known:
            return self
        state = self.state_given(known)
        if (verdict := self.verdict(state)) is not None:
            raise InputError(f"the given outcomes leave nothing to test: the verdict is {verdict}")
        return self.remainder(state)
