"""The model of a job: the hidden state of the equipment, and what each action shows of it.

It is the observation model of a partially observable decision process. It gives the chance of each
outcome, learns from an outcome by Bayes's rule, and draws and reads worlds. It knows no prices,
which are the tariff's, and does not say when the work is done, which is the goal's.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Floats, Ints, Worlds, read_only
from ...networks.errors import UnfitError
from ...networks.paths import Paths
from ...networks.problem import Problem
from ...networks.wording import Belief, Way
from ..memo import Memo
from .readings import MOST_READINGS
from .situation import Situation
from .tariff import Tariff

ROOM = 200_000
"""How many states a memo may hold, unless states are large."""

MEND_OUTCOMES = "still open", "restored"
CURES = 1
"""The outcome of a mend that puts the equipment right."""


class Model(ABC):
    """A subclass defines the abstract methods. The others have defaults that are safe."""

    most_readings = MOST_READINGS
    """How often an erring test is offered."""
    is_exact = True
    """Whether an action that is taken again in the same world always shows the same."""
    has_plain_odds = True
    """Whether work begins at the odds of `plain`, and not at those given that it is down."""
    forgets = False
    """Whether `learnt` drops what only the actions that are no longer `in_play` could show."""
    repeats_outcomes = False
    """Whether a crew that repeats a test must be told what it showed before: see `Process`."""

    def __init__(
        self, plain: Problem, actions: Sequence[Action], start: Hashable, room: int = ROOM
    ) -> None:
        """
        plain: the network or the D-matrix.
        actions: all that a crew can do to it.
        start: what is known before the first action.
        room: how many states each memo may hold.
        """
        self.plain = plain
        self.actions = tuple(actions)
        self.start: Any = start
        self.is_test: Bools = np.array([action.verb == "test" for action in actions], np.bool_)
        self.listed: Sequence[int] = range(len(actions))
        """The actions in the order of the user's file."""
        self._room = room
        self._bar(frozenset())

    # What an action shows

    def outcomes(self, action: int) -> Sequence[str]:
        return self.test_outcomes(action) if self.is_test[action] else MEND_OUTCOMES

    @abstractmethod
    def test_outcomes(self, test: int) -> Sequence[str]: ...

    @abstractmethod
    def chances(self, state: Situation, action: int) -> Sequence[float]:
        """The chance of each outcome of `action`, given all that is known."""

    @abstractmethod
    def learnt(self, state: Situation, action: int, outcome: int) -> Any | None:
        """What is known after that outcome. None if the outcome is ruled out."""

    def after_contradiction(self, state: Situation, action: int, outcome: int) -> Any | None:
        """What to go on from after an outcome that is ruled out. None if work cannot go on."""
        return None

    # Which actions are offered

    @abstractmethod
    def useful(self, state: Situation) -> Bools:
        """Whether each action can tell or change something that matters."""

    def offered(self, state: Situation) -> Bools:
        """Whether each action is useful and not barred."""
        return self._offers.of(self._offered, state.without_place())

    def allows(self, state: Situation, action: int) -> bool:
        """Whether a crew may take this action now, useful or not."""
        return action not in self.barred

    def without(self, actions: frozenset[int]) -> Self:
        """The same model, with these actions barred too."""
        other = copy(self)
        other._bar(self.barred | actions)
        return other

    def exhausted(self, known: Any) -> list[int]:
        """The erring tests that have been made `most_readings` times, and are no longer useful."""
        return []

    def doubt_of_truth(self, state: Situation, test: int) -> float:
        """The chance that what an exhausted test should read is not the likeliest thing."""
        return 1.0

    def _offered(self, state: Situation) -> Bools:
        return read_only(self.useful(state) & self.allowed)

    def _bar(self, actions: frozenset[int]) -> None:
        self.barred = actions
        """The actions that are never offered: they do not exist, or a crew has skipped them."""
        self.allowed: Bools = np.ones(len(self.actions), np.bool_)
        self.allowed[list(actions)] = False
        self._offers = Memo(self._room)

    # Which states are equal

    def in_play(self, known: Any) -> Bools:
        """The actions that can still matter. One that has left play never comes back."""
        return np.ones(len(self.actions), np.bool_)

    def forgotten(self, state: Situation, ahead: Bools) -> Hashable:
        """What equal states may differ in, as far as the actions `ahead` could show it."""
        return None

    def canonical_state(self, state: Situation, tariff: Tariff) -> Situation:
        """See `Process.canonical_state`. A model that forgets as it learns has nothing to add."""
        return state

    # Worlds

    @abstractmethod
    def draw(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        """`count` independent worlds, by their chances in `state`."""

    @abstractmethod
    def observer(self, world: Worlds) -> Callable[[int], int]:
        """One incident. It is told each action in turn, and answers with the outcome."""

    @abstractmethod
    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        """The actions that a diagram takes in each world, up to an ending or a cure."""

    # Words

    @abstractmethod
    def beliefs(self, state: Situation) -> list[Belief]:
        """The odds to show a person, the likeliest suspect first."""

    @abstractmethod
    def example(self, state: Situation, way: Way) -> str:
        """A fault that leads to `state` by this way, in words."""

    def summary(self) -> dict[str, object]:
        return {}

    def relevant(self, known: Mapping[str, str]) -> Mapping[str, str]:
        """`known`, less the outcomes of tests that were dropped because they never matter."""
        return known

    def suspicion(self, known: Any) -> Any:
        raise UnfitError("only the switches of a circuit that is open can be under suspicion")

    def outage_shares(self, known: Any) -> dict[str, float] | None:
        return None

    # Counted work, in the rough microseconds of `effort/work.py`

    @property
    @abstractmethod
    def step_work(self) -> float: ...

    @property
    @abstractmethod
    def walk_work(self) -> float: ...

    def with_costs(self, costs: Floats) -> Self:
        """For a model that wraps a problem with prices of its own."""
        return self
