"""A network or a D-matrix whose tests are as in the papers, but lie behind set-ups and journeys."""

from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.matrix import DMatrix
from ...networks.network import Figures, Network
from ...networks.problem import Belief, Problem, Verdict, Way
from ..knowledge.memo import Memo
from ..problems.access import Access
from ..search.work import step_work, walk_work
from .problem import ROOM, FieldProblem
from .visit import Visit

MOST_FLOORED = 24
"""Past so many switches, a floor for each state takes longer than it can ever save."""


class PlainJob(FieldProblem):
    """What is known is the plain problem's own state."""

    def __init__(self, plain: Problem, tests: Sequence[Action], access: Access) -> None:
        super().__init__(plain, tests, access, plain.start)
        self._floors = Memo(ROOM)

    def in_play(self, known: Any) -> Bools:
        in_play = np.zeros(len(self.work), np.bool_)
        in_play[list(self.plain.useful_tests(known))] = True
        return in_play

    def learnt(self, visit: Visit, test: int, outcome: int) -> Any:
        if dict(visit.facts).get(test, outcome) != outcome:
            return None
        return self.plain.after(visit.known, test, outcome)

    def work_chances(self, visit: Visit, test: int) -> Sequence[float]:
        chances, shown = self.plain.chances(visit.known, test), dict(visit.facts).get(test)
        if shown is None:
            return chances
        return [float(outcome == shown) for outcome in range(len(chances))]

    def forgotten(self, state: Visit, ahead: int) -> Hashable:
        facts = frozenset(fact for fact in state.facts if ahead >> fact[0] & 1)
        return super().forgotten(state, ahead), facts

    def settled(self, visit: Visit) -> Verdict | None:
        return self.plain.verdict(visit.known)

    def beliefs(self, state: Visit) -> list[Belief]:
        return self.plain.beliefs(state.known)

    def example(self, state: Visit, way: Way) -> str:
        return self.plain.example(state.known, [(at.known, test, to) for at, test, to in way])

    def summary(self) -> dict[str, object]:
        return self.plain.summary()

    def needed(self, test: int) -> str | None:
        return self.plain.needed(test)

    def within_reach(self, state: Visit, skipped: frozenset[int]) -> bool:
        return self.plain.within_reach(state.known, skipped)

    def with_costs(self, costs: Floats) -> Self:
        other = super().with_costs(costs)
        other.plain, other._floors = self.plain.with_costs(other.costs), Memo(ROOM)
        return other

    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        worlds = self.plain.draw(rng, count)
        for test, outcome in self.start.facts:
            worlds[:, test] = outcome
        if self.start.facts and not self.switch_network:  # a matrix's tests are not independent
            left = self._left(self.start.known)
            worlds[:, list(map(self.test_named, left.names))] = left.draw(rng, count)
        return worlds

    def read(self, worlds: Worlds, tests: Ints, times: Ints) -> Ints:
        return worlds[np.arange(len(tests)), tests]

    def _left(self, known: Any) -> Problem:
        return self.plain if known == self.plain.start else self.plain.remainder(known)

    def relaxed(self) -> tuple[Problem, float]:
        return self._left(self.start.known), 0.0

    def work_floor(self, visit: Visit) -> float:
        if isinstance(self.plain, DMatrix) or len(self.work) > MOST_FLOORED:
            return self.plain.floor(visit.known)
        return self._floors.of(lambda known: self._left(known).cost_floor(), visit.known)

    def unavoidable(self, actions: Bools) -> float:
        left = self._left(self.start.known)
        hidden = actions[list(map(self.test_named, left.names))]
        if isinstance(left, Network):
            return chance_of_hinging(left, hidden)
        assert isinstance(left, DMatrix)
        if left.has_unknowns:
            return 0.0
        rows = left.rows
        _, alike = np.unique(rows.columns[~hidden].T, axis=0, return_inverse=True)
        mixed = alike[rows.answers != rows.answers[np.unique(alike, True)[1]][alike]]
        return float(rows.weights[np.isin(alike, mixed)].sum())


def chance_of_hinging(network: Network, switches: Bools) -> float:
    """That the other switches leave the circuit undecided; a floor under it, if there are NOTs."""

    def p_open(closed: bool) -> float:
        p, q = np.where(switches, closed, network.p), np.where(switches, not closed, network.q)
        return network.with_figures(Figures(p, q, network.costs)).odds.p_open

    return abs(p_open(False) - p_open(True))


step_work.register(PlainJob, lambda job: 30 + step_work(job.plain) + len(job.names) / 2)
walk_work.register(PlainJob, lambda job: 2 + 20 * walk_work(job.plain) * (len(job.names) > 24))
