"""A network in which a test may read a whole section, may err, or may be missing.

What is known is kept in two forms. States are compared by cofactors: the circuit and each section
as the known switches leave them. So states merge as they do in Banks's problem. The odds come from
all the facts by exact inference (`knowledge`), and equal states agree on all the odds that matter.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....networks.action import Action
from ....networks.arrays import Bools, Floats, Ints, Worlds
from ....networks.errors import InputError, some_of
from ....networks.luck import draw_seeds, luck_of_each
from ....networks.network import CLOSED, OPEN, OUTCOMES, VERDICTS, Network, only_open
from ....networks.verdict import Verdict
from ....networks.wording import Belief, Way
from ...knowledge import Inference, Knowledge, Prior
from ...knowledge.functions import FALSE, IF_OPEN, LEVEL, TRUE
from ...memo import Memo
from ..model import ROOM
from ..readings import Counts, counted, reading_chances
from ..situation import Facts, Situation
from ..static_model import BayesianModel, switch_worlds
from .cofactors import Cofactors

_CERTAIN = 10**6
SURE_READINGS = (_CERTAIN, 0), (0, _CERTAIN)
"""The counts that stand for a section test's reading which cannot be wrong: open, and closed."""


class Reduced(NamedTuple):
    """What is known, less all that can no longer bear on the circuit."""

    circuit: int
    """The cofactor of the circuit by the switches that are known."""
    sections: tuple[int, ...]
    """Likewise for each section test. FALSE for one that can tell nothing more of the circuit."""
    readings: tuple[tuple[int, Counts], ...]
    """Each test that has been read without settling a switch, with its counts."""
    linked: int
    """A bit for the level of each switch that is in the circuit, or tied to it by sections."""


class SectionModel(BayesianModel):
    plain: Network
    answers = VERDICTS

    def __init__(self, network: Network, tests: Sequence[Action]) -> None:
        inference = Inference(network, tests)
        self.inference = inference
        self.prior = Prior(inference, network.p, network.q, None)
        self.cofactors = Cofactors(inference.functions)
        self.sections = [at for at, test in enumerate(tests) if test.checks is not None]
        """The numbers of the section tests."""
        self._levels = inference.levels[
            [switches[0] for switches in inference.switches_of]
        ].tolist()
        """For the test of a single switch, the level of that switch."""
        self.is_exact = not any(test.errs for test in tests)
        roots = [inference.circuit, *(inference.reads[at] for at in self.sections)]
        super().__init__(network, tests, self._reduced(roots, {}))
        self._knowledge = Memo(inference.memo_size)
        self._levels_ahead = Memo(inference.memo_size)
        self._steps = Memo(ROOM)
        self._odds = Memo(ROOM)
        self._truths = Memo(ROOM // 10)

    def check_diagnosable(self) -> None:
        """Refuse tests that together cannot always tell whether the circuit is closed."""
        levels = self.inference.levels
        tested = {level for at, level in enumerate(self._levels) if at not in self.sections}
        untestable = [level for level in levels.tolist() if level not in tested]
        hidden = self.cofactors.unobservable(self.start.circuit, self.start.sections, untestable)
        if hidden:
            names = np.array(self.plain.names)[np.isin(levels, hidden)]
            raise InputError(
                f"the tests cannot always tell whether the circuit is closed, as they can hide "
                f"{some_of(names.tolist())}; add a test, or set wrong_verdict_cost in "
                "[simulation] to let a plan guess"
            )

    # The form by which states are compared

    def learnt(self, state: Situation, action: int, outcome: int) -> Reduced | None:
        if not self.chances(state, action)[outcome]:
            return None
        return self._steps.of(self._after_reading, state.known, action, outcome)

    def _after_reading(self, known: Reduced, test: int, outcome: int) -> Reduced:
        action = self.actions[test]
        readings = dict(known.readings)
        roots = [known.circuit, *known.sections]
        may_be_wrong = action.false_alarm if outcome == OPEN else action.miss
        if may_be_wrong:
            counts = readings.pop(test, (0, 0))
            if counts not in SURE_READINGS:
                counts = counted(counts, outcome, cancels=action.miss == action.false_alarm)
            if any(counts):
                readings[test] = counts
        elif action.checks is None:
            return self._reduced(roots, readings, [(self._levels[test], outcome)])
        else:
            readings[test] = SURE_READINGS[outcome]
        return self._reduced(roots, readings)

    def _reduced(
        self, roots: list[int], readings: dict[int, Counts], found: Sequence[tuple[int, int]] = ()
    ) -> Reduced:
        """`roots` are the circuit and the sections. `found` has levels with their new values."""
        circuit, *sections = self._propagated(roots, readings, found)
        supports = [self.cofactors.support(section) for section in sections]
        linked = _linked(self.cofactors.support(circuit), supports)
        pairs = zip(sections, supports, strict=True)
        sections = tuple(section if support & linked else FALSE for section, support in pairs)
        known = Reduced(circuit, sections, (), linked)
        if not readings:
            return known
        in_play = self.in_play(known)
        kept = tuple((test, counts) for test, counts in sorted(readings.items()) if in_play[test])
        return known._replace(readings=kept)

    def _propagated(
        self, roots: list[int], readings: dict[int, Counts], found: Sequence[tuple[int, int]]
    ) -> list[int]:
        """Unit propagation: put in each level that is found or that a sure reading implies."""
        cofactors = self.cofactors
        sure = [
            (position, SURE_READINGS.index(readings[test]))
            for position, test in enumerate(self.sections, 1)
            if readings.get(test) in SURE_READINGS
        ]
        pending = list(found)
        while True:
            if not pending:
                for position, outcome in sure:
                    pending += cofactors.implied(roots[position], outcome)
            if not pending:
                return roots
            level, value = pending.pop()
            roots = [cofactors.given(root, level, value) for root in roots]

    def in_play(self, known: Reduced) -> Bools:
        in_play = np.array([known.linked >> level & 1 for level in self._levels], np.bool_)
        in_play[self.sections] = known.sections  # of which only FALSE is 0
        return in_play

    def forgotten(self, state: Situation, ahead: Bools) -> Hashable:
        """All that is known, but for the values of the switches that no test `ahead` reads."""
        known = self.knowledge(state)
        levels = self._levels_ahead.of(self._levels_read, ahead.tobytes())
        return known._replace(values=known.arrays()[1][levels].tobytes())

    def _levels_read(self, tests: bytes) -> Ints:
        touched = self.inference.switches_of
        numbers = np.flatnonzero(np.frombuffer(tests, np.bool_))
        return self.inference.levels[sorted({at for test in numbers for at in touched[test]})]

    # The odds

    def knowledge(self, state: Situation) -> Knowledge:
        """All that the facts show. Work starts from the longest run of them that is remembered."""
        facts = tuple(fact for fact in state.facts if fact[0] < len(self.actions))  # no guesses
        return self._knowledge.of(self._knowledge_of, facts)

    def _knowledge_of(self, facts: Facts) -> Knowledge:
        done = len(facts)
        while done and (facts[:done],) not in self._knowledge:
            done -= 1
        known = self._knowledge.of(self._knowledge_of, facts[:done]) if done else None
        known = known or self.inference.no_knowledge
        for test, outcome in facts[done:]:
            known = self.inference.after_test(known, test, outcome) or known
        return known

    def _truths_of(self, state: Situation) -> tuple[Floats, Bools]:
        """Each test's chances of the truths open and closed, and whether it is in play.

        Only the chances of those in play are the same in all equal states.
        """
        return self.prior.marginals(self.knowledge(state)).tests, self.in_play(state.known)

    def chances(self, state: Situation, action: int) -> Sequence[float]:
        truths, in_play = self._truths.of(self._truths_of, state.without_place())
        if not in_play[action]:
            truths, _ = self._truths_of(state)
        return reading_chances(self.actions[action], *truths[action].tolist())

    def useful(self, state: Situation) -> Bools:
        truths, in_play = self._truths.of(self._truths_of, state.without_place())
        useful = in_play & truths.all(axis=1)
        useful[self.exhausted(state.known)] = False
        return useful

    def exhausted(self, known: Reduced) -> list[int]:
        return [
            test
            for test, counts in known.readings
            if counts not in SURE_READINGS and sum(counts) >= self.most_readings
        ]

    def doubt_of_truth(self, state: Situation, test: int) -> float:
        truths, _ = self._truths.of(self._truths_of, state.without_place())
        return float(truths[test].min())

    def odds(self, state: Situation) -> Floats:
        return self._odds.of(self._circuit_odds, state.without_place())

    def _circuit_odds(self, state: Situation) -> Floats:
        return self.prior.odds(self.knowledge(state), self.inference.circuit)[0]

    def certain_answer(self, state: Situation) -> Verdict | None:
        known = state.known
        if known.circuit <= TRUE:
            return VERDICTS[known.circuit]
        if not known.readings:
            return None
        odds = self.odds(state)
        return None if odds.all() else VERDICTS[int(odds.argmax())]

    def joint(self, state: Situation) -> Floats:
        known = self.knowledge(state)
        by_truth = np.zeros((len(self.actions), 2, 2))
        for answer, chance in enumerate(self.odds(state).tolist()):
            given = self.inference.given(known, self.inference.circuit, answer)
            if given:
                by_truth[:, :, answer] = chance * self.prior.marginals(given).tests
        return self._confusions.transpose(0, 2, 1) @ by_truth

    @cached_property
    def _confusions(self) -> Floats:
        """`[test, truth, reading]` is the chance of that reading, given that truth."""
        rows = [(reading_chances(test, 1, 0), reading_chances(test, 0, 1)) for test in self.actions]
        return np.array(rows, float).reshape(-1, 2, 2)

    # Worlds: 1 for each switch that is closed, and a seed if tests err

    def draw(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        switches = self.prior.draw(self.knowledge(state), rng, count)
        return switches if self.is_exact else np.hstack((switches, draw_seeds(rng, count)))

    def rare_worlds(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        return switch_worlds(self.inference.size, rng, count)

    def read(self, worlds: Worlds, actions: Ints, repeats: Ints) -> Ints:
        functions = np.array([*self.inference.reads.values()], np.int64)
        truths = self._evaluated(functions[actions], worlds)
        if self.is_exact:
            return truths
        reads_closed = self._confusions[actions, truths, CLOSED]
        return (luck_of_each(worlds, actions, repeats) < reads_closed).astype(np.int64)

    def truths(self, worlds: Worlds) -> Ints:
        return self._evaluated(np.full(len(worlds), self.inference.circuit), worlds)

    def _evaluated(self, functions: Ints, worlds: Worlds) -> Ints:
        """The value of one function in each world. All go down their diagrams together."""
        inference = self.inference
        rows = inference.functions.array
        switch_at = np.zeros(inference.depth, np.int64)
        switch_at[inference.levels] = np.arange(inference.size)
        nodes = functions.copy()
        while len(going := np.flatnonzero(nodes > TRUE)):
            is_closed = worlds[going, switch_at[rows[nodes[going], LEVEL]]]
            nodes[going] = rows[nodes[going], IF_OPEN + is_closed]
        return nodes

    # Words and counted work

    def test_outcomes(self, test: int) -> Sequence[str]:
        return OUTCOMES

    def beliefs(self, state: Situation) -> list[Belief]:
        opened, closed = self.odds(state).tolist()
        return [Belief("closed", closed), Belief("open", opened)]

    def example(self, state: Situation, way: Way) -> str:
        likely = self.prior.draw(self.knowledge(state), None, 1)[0]
        return only_open(self.plain.names[switch] for switch in np.flatnonzero(likely == OPEN))

    @property
    def step_work(self) -> float:
        return 100 + self.inference.node_count / 2 + 2 * len(self.sections)


def _linked(levels: int, supports: Sequence[int]) -> int:
    """`levels`, with each support that overlaps them, again and again. All are sets of bits."""
    while True:
        before = levels
        for support in supports:
            if support & levels:
                levels |= support
        if levels == before:
            return levels
