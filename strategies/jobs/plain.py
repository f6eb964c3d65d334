"""A network or a D-matrix whose tests are as in the papers, but lie behind set-ups and journeys.

The model only passes questions on: what is known is the plain problem's own state. Leaving out the
errands is a relaxation, so the plain problem's bounds are the job's too.
"""

from collections.abc import Hashable, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.matrix import DMatrix
from ...networks.network import Figures, Network
from ...networks.problem import Problem
from ...networks.verdict import Verdict
from ...networks.wording import Belief, Way
from ..effort.work import step_work, walk_work
from ..memo import Memo
from .floors import UsualFloors
from .job import Job, Relaxation
from .model import ROOM
from .situation import Situation
from .static_model import StaticModel, switch_worlds
from .verdicts import Prove

MOST_FLOORED = 24
"""Past so many switches, a floor for each state takes longer than it can ever save."""


class PlainModel(StaticModel):
    """A plain state forgets the tests that no longer matter, so those are looked up in `facts`."""

    def __init__(self, plain: Problem, tests: Sequence[Action]) -> None:
        super().__init__(plain, tests, plain.start)

    def chances(self, state: Situation, action: int) -> Sequence[float]:
        chances = self.plain.chances(state.known, action)
        shown = dict(state.facts).get(action)
        if shown is None:
            return chances
        return [float(outcome == shown) for outcome in range(len(chances))]

    def learnt(self, state: Situation, action: int, outcome: int) -> Any:
        if dict(state.facts).get(action, outcome) != outcome:
            return None
        return self.plain.after(state.known, action, outcome)

    def certain_answer(self, state: Situation) -> Verdict | None:
        return self.plain.verdict(state.known)

    def useful(self, state: Situation) -> Bools:
        return self.in_play(state.known)

    def in_play(self, known: Any) -> Bools:
        in_play = np.zeros(len(self.actions), np.bool_)
        in_play[list(self.plain.useful_tests(known))] = True
        return in_play

    def forgotten(self, state: Situation, ahead: Bools) -> Hashable:
        return frozenset((test, outcome) for test, outcome in state.facts if ahead[test])

    def remainder(self, known: Any) -> Problem:
        """What is left of the plain problem. Its tests keep their names, but not their numbers."""
        return self.plain if known == self.plain.start else self.plain.remainder(known)

    def numbers_of(self, remainder: Problem) -> list[int]:
        return [self.plain.test_named(name) for name in remainder.names]

    def with_costs(self, costs: Floats) -> Self:
        other = copy(self)
        other.plain = self.plain.with_costs(costs)
        return other

    def draw(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        worlds = self.plain.draw(rng, count)
        for test, outcome in state.facts:
            worlds[:, test] = outcome
        are_tests_independent = self.plain.fixed_chances() is not None
        if state.facts and not are_tests_independent:
            left = self.remainder(state.known)
            worlds[:, self.numbers_of(left)] = left.draw(rng, count)
        return worlds

    def rare_worlds(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        if isinstance(self.plain, DMatrix):
            return self.plain.every_world()
        return switch_worlds(len(self.actions), rng, count)

    def read(self, worlds: Worlds, actions: Ints, repeats: Ints) -> Ints:
        return worlds[np.arange(len(actions)), actions]

    def beliefs(self, state: Situation) -> list[Belief]:
        return self.plain.wording.beliefs(state.known)

    def example(self, state: Situation, way: Way) -> str:
        plain_way = [(before.known, test, outcome) for before, test, outcome in way]
        return self.plain.wording.example(state.known, plain_way)

    def summary(self) -> dict[str, object]:
        return self.plain.wording.summary()

    @property
    def step_work(self) -> float:
        return 30 + step_work(self.plain) + len(self.actions) / 2

    @property
    def walk_work(self) -> float:
        return 2 + 20 * walk_work(self.plain) if len(self.actions) > 24 else 2


class ProvePlain(Prove):
    """The plain problem knows at once which tests can be done without."""

    def needed(self, model: StaticModel, start: Situation, test: int) -> str | None:
        return model.plain.guidance.needed(test)

    def within_reach(self, model: StaticModel, state: Situation, skipped: frozenset[int]) -> bool:
        return model.plain.guidance.within_reach(state.known, skipped)


class PlainFloors(UsualFloors[PlainModel]):
    def __init__(self, job: Job[PlainModel]) -> None:
        super().__init__(job)
        self._by_state = Memo(ROOM)

    def without_errands(self, state: Situation) -> float:
        plain = self.model.plain
        if isinstance(plain, DMatrix) or len(plain.names) > MOST_FLOORED:
            return plain.floor(state.known)
        return self._by_state.of(self._floor_of_remainder, state.known)

    def _floor_of_remainder(self, known: Any) -> float:
        return self.model.remainder(known).cost_floor()

    def plain_relaxation(self) -> Relaxation:
        return Relaxation(self.model.remainder(self.job.start.known), 0.0)

    def chance_of_any(self, actions: Bools) -> float:
        """One of them must be made whenever all the other tests together leave the answer open."""
        left = self.model.remainder(self.job.start.known)
        untested = actions[self.model.numbers_of(left)]
        if isinstance(left, Network):
            return chance_of_hinging(left, untested)
        assert isinstance(left, DMatrix)
        return _chance_of_ambiguity(left, untested)


def chance_of_hinging(network: Network, switches: Bools) -> float:
    """The chance that the circuit's state hinges on `switches`, once all the others are known.

    It is P(open | these are all open) − P(open | these are all closed), the Birnbaum importance of
    the group. With NOT gates that is only a lower bound.
    """

    def chance_open(are_closed: bool) -> float:
        p = np.where(switches, are_closed, network.p)
        q = np.where(switches, not are_closed, network.q)
        return network.with_figures(Figures(p, q, network.costs)).odds.p_open

    return abs(chance_open(False) - chance_open(True))


def _chance_of_ambiguity(matrix: DMatrix, untested: Bools) -> float:
    """The chance of a fault that the other tests confuse with a fault of another unit."""
    if matrix.has_unknowns:
        return 0.0
    rows = matrix.rows
    signatures = rows.columns[~untested].T
    _, firsts, group_of = np.unique(signatures, axis=0, return_index=True, return_inverse=True)
    differs_from_first = rows.answers != rows.answers[firsts][group_of]
    is_ambiguous = np.isin(group_of, group_of[differs_from_first])
    return float(rows.weights[is_ambiguous].sum())
