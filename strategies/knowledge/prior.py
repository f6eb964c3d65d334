"""The odds that follow from what is known, under one set of figures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Floats, Ints, Worlds
from ...networks.network import CLOSED
from .evidence import UNKNOWN
from .functions import IF_CLOSED, IF_OPEN, IF_TRIGGER, LEVEL, TRUE
from .inference import Inference, Knowledge, Readings
from .memo import Memo
from .weighing import FAINT, branchings, odds_of


class Alarm(NamedTuple):
    """Each switch's figures at the moment of an alarm, before the alarm is taken into account.

    Until then the circuit was closed, with whatever hidden faults. Then one switch failed, the
    trigger, and opened it. So a set of open switches has the weight

        sum, over its members i whose repair alone closes the circuit, of
        (rate_i p_i) × (q_j for its other members) × (p_j for the switches outside it).
    """

    p: Floats
    q: Floats
    """The chance that it has failed since it was last seen good."""
    rates: Floats
    """Its rate of failure now."""

    @classmethod
    def after(cls, hazards: Floats, rates: Floats) -> "Alarm":
        """From each switch's cumulative hazard since it was last seen good: rate × time, if the
        rate is constant. Nothing is quite certain, so that every alarm has an explanation."""
        hazards, rates = hazards.clip(1e-12, 30), rates.clip(1e-300, 1e300)
        return cls(np.exp(-hazards), -np.expm1(-hazards), np.maximum(rates / rates.max(), 1e-30))


class Survey(NamedTuple):
    """Rows of two chances, of being open and of being closed now. Only the impossible has 0."""

    switches: Floats
    stages: Floats
    tests: Floats
    """What each action would read if it never erred. A repair's row means nothing."""


class Prior:
    def __init__(self, inference: Inference, p: Floats, q: Floats, rates: Floats | None) -> None:
        """Switches are independent. The `rates` count only where an alarm is known."""
        self.inference, weights = inference, np.full((inference.depth, 4), 0.5)
        weights[inference.levels, IF_OPEN], weights[inference.levels, IF_CLOSED] = q, p
        weights[inference.levels, IF_TRIGGER] = 1 if rates is None else rates * p
        for repair, level in inference.luck.items():
            success = inference.actions[repair].success
            weights[level, IF_OPEN:IF_TRIGGER] = 1 - success, success
        self._logs = np.log(weights.clip(FAINT))
        room = inference.room
        self._weights, self._ways, self._surveys = Memo(room), Memo(16), Memo(room)
        self.rules = Memo(4)
        """Rules that were made on these odds, so that each works out a choice only once."""
        self._roots, self._odds, self._pairs = Memo(room), Memo(room), 64

    def _weighed(self, readings: tuple[Readings, ...]) -> tuple[Floats, Floats]:
        """Each variable's weights, and their logarithms, with the readings of erring tests."""
        logs = self._logs.copy()
        for level, test, opens, closeds, _ in readings:
            action = self.inference.actions[test]
            chances = [[1 - action.miss, action.miss], [action.false_alarm, 1 - action.false_alarm]]
            logs[level, IF_OPEN:] += np.log(np.clip(chances, FAINT, 1))[[0, 1, 0]] @ (
                opens,
                closeds,
            )
            logs[level] -= np.logaddexp(logs[level, IF_OPEN], logs[level, IF_CLOSED])
        return np.exp(logs.clip(max=300)), logs

    def _ways_on(self, known: Knowledge) -> tuple[Ints, Floats, Floats, Ints]:
        evidence, _ = known.arrays()
        weights, logs = self._weights.of(self._weighed, known.readings)
        ways = branchings.sized(15 * len(evidence))(evidence, logs)
        return evidence, ways, weights, evidence[:, LEVEL].argsort()

    def _by_level(self, roots: Sequence[int], tried: tuple[int, ...]) -> tuple[Ints, Ints]:
        """The distinct functions as they now read, by level, and where each of `roots` stands."""
        now = [self.inference.now(root, tried) for root in roots]
        distinct = sorted(set(now), key=self.inference.functions.rows.__getitem__)
        places = {root: place for place, root in enumerate(distinct)}
        return np.array(distinct, np.int64), np.array([places[root] for root in now])

    def odds(self, known: Knowledge, *functions: int) -> Floats:
        """For each function, the chances that it is open and closed now."""
        return self._odds.of(self._odds_of, known, functions)

    def _odds_of(self, known: Knowledge, functions: tuple[int, ...]) -> Floats:
        roots, places = self._roots.of(self._by_level, functions, known.tried)
        diagram = self._ways.of(self._ways_on, Knowledge(known.evidence, b"", (), known.readings))
        shared, values = self.inference.functions.array, known.arrays()[1]
        run = odds_of.sized(30 * (len(diagram[0]) + len(roots)))
        while not len(odds := run(*diagram, shared, roots, values, self._pairs)):
            self._pairs *= 2
        return (odds / odds.sum(axis=1, keepdims=True))[places]

    def survey(self, known: Knowledge) -> Survey:
        return self._surveys.of(self._survey, known)

    def _survey(self, known: Knowledge) -> Survey:
        inference = self.inference
        functions = *inference.switches, *inference.stages, *inference.reads.values()
        odds, tests = self._odds_of(known, functions), inference.size + len(inference.stages)
        return Survey(odds[: inference.size], odds[inference.size : tests], odds[tests:])

    def draw(self, known: Knowledge, rng: np.random.Generator | None, count: int) -> Worlds:
        """The switches as they are now, then each repair's luck. With no `rng`, likely ones."""
        inference = self.inference
        evidence, ways, weights, _ = self._ways_on(known)

        def pick(chances: Floats) -> Ints:
            if rng is None:
                return chances.argmax(axis=1)
            return (chances.cumsum(axis=1)[:, :-1] <= rng.random((len(chances), 1))).sum(axis=1)

        shape = count, inference.depth
        closed = np.ones(shape, np.bool_) if rng is None else rng.random(shape) >= weights[:, 1]
        rows, nodes = np.arange(count), np.full(count, len(evidence) - 1)
        while (going := nodes > TRUE).any():
            rows, nodes = rows[going], nodes[going]
            columns = IF_OPEN + pick(ways[nodes, IF_OPEN:])
            closed[rows, evidence[nodes, LEVEL]] = columns == IF_CLOSED
            nodes = evidence[nodes, columns]
        values = known.arrays()[1]
        closed[:, values != UNKNOWN] = values[values != UNKNOWN] == CLOSED
        for repair in known.tried:
            works = closed[:, [inference.luck[repair]]]
            closed[:, inference.levels[inference.touched[repair]]] |= works
        kept = [*inference.levels, *(inference.luck[repair] for repair in inference.chancy)]
        return np.ascontiguousarray(closed[:, kept]).view(np.uint8)
