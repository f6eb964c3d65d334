"""A job's model (`model.py`) for equipment whose hidden state does not change while work goes on.

That holds where nothing is mended, and where the first mend that does any good ends the work. So
one of a few *answers* is true throughout, such as "closed" or the unit that is faulty. And an
outcome is a function of the world, the action and the number of earlier attempts alone, so many
worlds can be read at once. The models in `plain.py`, `sections` and `matrix` build on this.

Worlds are the rows of an array of bytes, whose columns each subclass lays out for itself.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ...networks.arrays import Floats, Ints, Worlds
from ...networks.errors import InputError
from ...networks.paths import Paths
from ...networks.sampler import MOST_REPEATS
from ...networks.verdict import Verdict
from .model import CURES, Model
from .situation import Situation

FEW_ACTIONS = 14
"""A model with no more actions than this `is_small`."""


class StaticModel(Model):
    """A subclass defines `read`, from which this class follows plans through worlds."""

    answers: Sequence[Verdict] = ()
    """The verdicts that a plan may *guess*, which is to declare one without proof."""
    forgets = True

    @abstractmethod
    def read(self, worlds: Worlds, actions: Ints, repeats: Ints) -> Ints:
        """For each i, the outcome of `actions[i]` in `worlds[i]` after `repeats[i]` attempts."""

    @abstractmethod
    def rare_worlds(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        """Worlds of every kind, whatever their chance: about `count`, or all if they are few.

        Edits to a plan are tried on these, so that no edit overlooks an unlikely fault.
        """

    def certain_answer(self, state: Situation) -> Verdict | None:
        """The answer, if no other is possible any more."""
        return None

    def test_outcomes(self, test: int) -> Sequence[str]:
        return self.plain.outcomes(test)

    def relevant(self, known: Mapping[str, str]) -> Mapping[str, str]:
        return self.plain.guidance.relevant(known)

    @property
    def is_small(self) -> bool:
        """Whether every plan gets a flowchart, even if that means cutting unlikely states off."""
        return len(self.actions) <= FEW_ACTIONS

    @property
    def walk_work(self) -> float:
        """Rough microseconds for an incident: a look-up in a flowchart, or else up to 30 steps."""
        return 3 if self.is_small else min(len(self.actions), 30) * self.step_work

    def observer(self, world: Worlds) -> Callable[[int], int]:
        repeats = Counter[int]()

        def observe(action: int) -> int:
            outcomes = self.read(world[None], np.array([action]), np.array([repeats[action]]))
            repeats[action] += 1
            return outcomes.item()

        return observe

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        """The actions that a diagram takes in each world.

        Step i takes the action `tests[i]` and goes on to `children[i, outcome]`, which is negative
        for an ending. An action numbered past those of the model is a guess, and ends its incident,
        as a cure does. All incidents take their first step together, then their second, and so on.
        """
        # The incidents that have not ended, and the step that each has come to.
        going = np.arange(len(worlds) if len(tests) else 0)
        nodes = np.zeros_like(going)
        repeats = np.zeros((len(going), len(self.actions)), np.int32)
        # For each turn, the incidents that were still going and the actions that they took.
        incidents = [going[:0]]
        taken = [tests[:0]]
        # If every action shows the same each time, a path that comes to a step twice never ends.
        most_steps = len(tests) if self.is_exact else len(tests) + MOST_REPEATS
        while len(going):
            if len(taken) > most_steps:
                raise InputError(f"the plan goes round for ever at step {nodes[0] + 1}; mend it")
            actions = tests[nodes]
            incidents.append(going)
            taken.append(actions)

            is_work = actions < len(self.actions)
            going, nodes = going[is_work], nodes[is_work]
            actions = actions[is_work].astype(np.int64)
            outcomes = self.read(worlds[going], actions, repeats[going, actions])
            repeats[going, actions] += 1

            nodes = children[nodes, outcomes]
            is_cured = ~self.is_test[actions] & (outcomes == CURES)
            goes_on = (nodes >= 0) & ~is_cured
            going, nodes = going[goes_on], nodes[goes_on]

        # The steps were recorded turn by turn, and `Paths` holds them incident by incident.
        owners = np.concatenate(incidents)
        starts = np.append(0, np.bincount(owners, minlength=len(worlds)).cumsum())
        by_incident = np.concatenate(taken)[owners.argsort(kind="stable")]
        return Paths(by_incident.astype(np.int32), starts)


class BayesianModel(StaticModel):
    """A static model that keeps the posterior chance of each answer, so that one may be guessed."""

    @abstractmethod
    def odds(self, state: Situation) -> Floats:
        """The chance of each of the `answers`, given what is known."""

    @abstractmethod
    def joint(self, state: Situation) -> Floats:
        """`joint[action, outcome, answer]` is the chance of that outcome and that answer together.

        Answers that are ruled out may be left out, so that the last axis is shorter than `answers`.
        """

    @abstractmethod
    def truths(self, worlds: Worlds) -> Ints:
        """The index in `answers` of the true answer in each world."""


def switch_worlds(size: int, rng: np.random.Generator, count: int) -> Worlds:
    """`count` worlds of `size` switches, with 1 for closed.

    Each world draws its own chance of a closed switch, so they range from all open to all closed.
    """
    return (rng.random((count, size)) < rng.random((count, 1))).view(np.uint8)
