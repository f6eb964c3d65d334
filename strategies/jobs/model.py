"""The model of a job: the hidden state of the equipment, and what each action shows of it.

It is the observation model of a partially observable decision process. It gives the chance of each
outcome, learns from an outcome by Bayes's rule, and draws and reads worlds. `Job` is its main
caller. What actions cost is left to the job's tariff, and when work ends to its goal.

Each model keeps what has been found out in a hashable form of its own, called `known`. A
`Situation` holds that, with the crew's place and its `facts`: the actions and outcomes so far.
Actions and outcomes are numbered from 0. These words say which actions a plan may take:

| An action is | If                                                                           |
|--------------|------------------------------------------------------------------------------|
| in play      | it may still matter, now or later. One that has left play never comes back   |
| useful       | it can tell or change something that matters now                             |
| exhausted    | it is an erring test that has been read as often as the model permits        |
| barred       | it does not exist, or the crew has skipped it. The others are `allowed`      |
| offered      | it is useful and not barred. Solvers choose among these                      |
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
"""How many states a memo (a cache of bounded size) may hold, unless states are large."""

MEND_OUTCOMES = "still open", "restored"
CURES = 1
"""The outcome of a mend that puts the equipment right."""


class Model(ABC):
    """What actions show. A subclass defines the abstract methods, and the others have defaults."""

    most_readings = MOST_READINGS
    """The number of readings at which an erring test is exhausted. It keeps the states finite."""
    is_exact = True
    """Whether an action that is taken again in the same world always shows the same."""
    has_plain_odds = True
    """Whether work begins at the odds of `plain`, and not at those given that it is down."""
    forgets = False
    """Whether `learnt` drops what only the actions that are no longer `in_play` could show."""
    repeats_outcomes = False
    """Whether a test that is made again shows the same, though `known` may not recall what."""

    def __init__(
        self, plain: Problem, actions: Sequence[Action], start: Hashable, room: int = ROOM
    ) -> None:
        """Keep the actions, with none barred.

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
        """The names of the action's outcomes, in the order of their numbers."""
        return self.test_outcomes(action) if self.is_test[action] else MEND_OUTCOMES

    @abstractmethod
    def test_outcomes(self, test: int) -> Sequence[str]:
        """The same for an action that is a test."""

    @abstractmethod
    def chances(self, state: Situation, action: int) -> Sequence[float]:
        """The chance of each outcome of `action`, given all that is known."""

    @abstractmethod
    def learnt(self, state: Situation, action: int, outcome: int) -> Any | None:
        """What is known after that outcome. None if the outcome is ruled out."""

    def after_contradiction(self, state: Situation, action: int, outcome: int) -> Any | None:
        """What to take as known when a crew reports an outcome that `learnt` rules out.

        None means that work cannot go on from such an outcome.
        """
        return None

    # Which actions are offered

    @abstractmethod
    def useful(self, state: Situation) -> Bools:
        """Whether each action can tell or change something that matters."""

    def offered(self, state: Situation) -> Bools:
        """Whether each action is useful and not barred. The array is shared, and is read-only."""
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
        """The chance that an exhausted test's truth is not its likeliest one.

        The truth is what the test would read if it never erred. The smaller this chance, the less
        one more reading can be worth. The default of 1 claims nothing.
        """
        return 1.0

    def _offered(self, state: Situation) -> Bools:
        return read_only(self.useful(state) & self.allowed)

    def _bar(self, actions: frozenset[int]) -> None:
        """Make these the barred actions, in place, and drop the offers that were remembered."""
        self.barred = actions
        """The actions that are never offered: they do not exist, or a crew has skipped them."""
        self.allowed: Bools = np.ones(len(self.actions), np.bool_)
        self.allowed[list(actions)] = False
        self._offers = Memo(self._room)

    # Which states are equal

    def in_play(self, known: Any) -> Bools:
        """Whether each action may still matter. One that has left play never comes back."""
        return np.ones(len(self.actions), np.bool_)

    def forgotten(self, state: Situation, ahead: Bools) -> Hashable:
        """What `known` has dropped, as far as the actions marked in `ahead` could show it.

        A written procedure may take an action that is out of play. Its check uses this value to
        tell apart equal states in which such an action would have different outcomes.
        """
        return None

    def canonical_state(self, state: Situation, tariff: Tariff) -> Situation:
        """One state that stands for all those which only a pointless action could tell apart.

        Plans share a step among them. A model that `forgets` has merged them already.
        """
        return state

    # Worlds

    @abstractmethod
    def draw(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        """`count` independent worlds, by their chances in `state`."""

    @abstractmethod
    def observer(self, world: Worlds) -> Callable[[int], int]:
        """A function that takes each action of one incident in turn, and returns its outcome."""

    @abstractmethod
    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        """The actions that a diagram takes in each world, up to an ending or a cure.

        Step i takes the action `tests[i]` and goes on to `children[i, outcome]`. The first step is
        0, and a negative one is an ending.
        """

    # Words

    @abstractmethod
    def beliefs(self, state: Situation) -> list[Belief]:
        """The odds to show a person, the likeliest suspect first."""

    @abstractmethod
    def example(self, state: Situation, way: Way) -> str:
        """Words for a fault that leads to `state`. `way` lists each state, action and outcome."""

    def summary(self) -> dict[str, object]:
        """What every plan's report should say of the equipment, as plain data."""
        return {}

    def relevant(self, known: Mapping[str, str]) -> Mapping[str, str]:
        """Outcomes by name, less those of tests that were dropped because they never matter."""
        return known

    def suspicion(self, known: Any) -> Any:
        """The odds on each switch. Only the model of an open circuit has them."""
        raise UnfitError("only the switches of a circuit that is open can be under suspicion")

    def outage_shares(self, known: Any) -> dict[str, float] | None:
        """Each part's share of the blame, by name. None unless the work begins with an outage."""
        return None

    # Counted work, in the rough microseconds of `effort/work.py`

    @property
    @abstractmethod
    def step_work(self) -> float:
        """The work of going from one state to the next."""

    @property
    @abstractmethod
    def walk_work(self) -> float:
        """The work of following a usual plan through one incident."""

    def with_costs(self, costs: Floats) -> Self:
        """The model for a job with these costs. It changes only if it uses `plain`'s prices."""
        return self
