"""A network or a D-matrix whose tests are as in the papers, but lie behind set-ups and journeys.

This file has the model, the goal and the floors of that `Job`, which `posing.py` puts together. The
model only passes questions on to `plain`, the problem without errands: `state.known` is that
problem's own state, and `state.facts` lists each test made so far with its outcome. Leaving out the
errands is a relaxation, since it makes no plan dearer. So the plain problem's bounds are the job's
too.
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
"""Up to so many switches, each state gets the slow, high floor of its own remainder. With more,
that would take longer than it could save.
"""


class PlainModel(StaticModel):
    """The tests of `plain`, with the same numbers. A world holds the outcome of each.

    A plain state forgets the tests that no longer matter. So a test that is made again is looked up
    in `facts`, and shows what it showed before.
    """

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
        """Whether each test may still matter. One that is not useful now never will be."""
        in_play = np.zeros(len(self.actions), np.bool_)
        in_play[list(self.plain.useful_tests(known))] = True
        return in_play

    def forgotten(self, state: Situation, ahead: Bools) -> Hashable:
        """The outcomes already seen of the tests marked in `ahead`, which `known` may lack."""
        return frozenset((test, outcome) for test, outcome in state.facts if ahead[test])

    def remainder(self, known: Any) -> Problem:
        """What is left of the plain problem. Its tests keep their names, but not their numbers."""
        return self.plain if known == self.plain.start else self.plain.remainder(known)

    def numbers_of(self, remainder: Problem) -> list[int]:
        """The number in this model of each test of `remainder`."""
        return [self.plain.test_named(name) for name in remainder.names]

    def with_costs(self, costs: Floats) -> Self:
        other = copy(self)
        other.plain = self.plain.with_costs(costs)
        return other

    def draw(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        """Worlds that agree with the facts.

        If tests are independent, it is enough to write in the outcomes seen. Otherwise those change
        the odds, so the tests that still matter are drawn again from the remainder.
        """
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
        """Rough microseconds for a step: the plain one, an overhead, and a pass over the tests."""
        return 30 + step_work(self.plain) + len(self.actions) / 2

    @property
    def walk_work(self) -> float:
        """Rough microseconds for an incident.

        Up to 24 tests a plan is taken to have a diagram, in which the path is looked up. With more,
        the policy is asked at each step, which is taken to be 20 times as slow as the plain
        problem's walk.
        """
        return 2 + 20 * walk_work(self.plain) if len(self.actions) > 24 else 2


class ProvePlain(Prove):
    """Test until the answer is certain. The plain problem says which tests can be skipped."""

    def needed(self, model: StaticModel, start: Situation, test: int) -> str | None:
        return model.plain.guidance.needed(test)

    def within_reach(self, model: StaticModel, state: Situation, skipped: frozenset[int]) -> bool:
        return model.plain.guidance.within_reach(state.known, skipped)


class PlainFloors(UsualFloors[PlainModel]):
    """The plain problem's bounds on the tests, to which `UsualFloors` adds the errands."""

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
        """A lower bound on the chance that a plan makes one of the tests marked in `actions`.

        It must make one in every world in which all the other tests together leave the answer in
        doubt, because it may stop only at a proof.
        """
        left = self.model.remainder(self.job.start.known)
        untested = actions[self.model.numbers_of(left)]
        if isinstance(left, Network):
            return chance_of_hinging(left, untested)
        assert isinstance(left, DMatrix)
        return _chance_of_ambiguity(left, untested)


def chance_of_hinging(network: Network, switches: Bools) -> float:
    """The chance that the circuit's state hinges on `switches`, once all the others are known.

    It is P(open | these are all open) − P(open | these are all closed), the Birnbaum importance of
    the group. Without NOT gates those are the worst and the best case, so the state hinges on the
    group just when they differ. With NOT gates the size of the difference is only a lower bound.
    """

    def chance_open(are_closed: bool) -> float:
        p = np.where(switches, are_closed, network.p)
        q = np.where(switches, not are_closed, network.q)
        return network.with_figures(Figures(p, q, network.costs)).odds.p_open

    return abs(chance_open(False) - chance_open(True))


def _chance_of_ambiguity(matrix: DMatrix, untested: Bools) -> float:
    """The chance of a fault that cannot be told from another answer without the `untested` tests.

    Faults are grouped by their signature, which is what all the other tests read. A group is
    ambiguous if its faults do not all have one answer. Unknown cells leave the signatures in doubt,
    so the result is then 0, which is a safe lower bound.
    """
    if matrix.has_unknowns:
        return 0.0
    rows = matrix.rows
    signatures = rows.columns[~untested].T
    _, firsts, group_of = np.unique(signatures, axis=0, return_index=True, return_inverse=True)
    answer_of_group = rows.answers[firsts]  # that of its first fault
    differs_from_first = rows.answers != answer_of_group[group_of]
    is_ambiguous = np.isin(group_of, group_of[differs_from_first])
    return float(rows.weights[is_ambiguous].sum())
