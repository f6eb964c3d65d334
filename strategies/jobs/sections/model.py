"""The model of a check job in which a test may read a whole section, may err, or may be missing.

A model (`jobs/model.py`) tells a `Job` what each action shows. This one keeps two forms of what is
known:

- `state.known` is a `Reduced`, by which states are compared. It holds *cofactors*: what is left of
  the circuit and of each section once the known switches are filled in. So states merge as they do
  in Banks's problem, and plans stay small.
- The odds come from `state.facts`, the tests and outcomes so far, by exact inference. `knowledge`
  turns those into a `Knowledge`, and `prior` gives the chances that follow from it.

A function is the number of its root in a decision diagram, where FALSE is 0 and TRUE is 1. Those
are also OPEN and CLOSED, the indices of every pair of chances or counts. A test's *truth* is what
it would read if it never erred, and a *sure* reading is one that cannot be wrong.

A switch is *linked* if the circuit's cofactor depends on it, or if a chain of overlapping sections
joins it to such a switch. A test is *in play* if it reads a linked switch. Switches are independent
but for the readings of sections, so the others can tell nothing of the circuit. Equal states
therefore agree on the odds of the circuit and of every test in play.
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
"""A count that no real run of readings comes near."""
SURE_READINGS = (_CERTAIN, 0), (0, _CERTAIN)
"""The counts that stand for a section test's reading which cannot be wrong: open, and closed."""


class Reduced(NamedTuple):
    """What is known, less all that can no longer bear on the circuit."""

    circuit: int
    """The cofactor of the circuit by the switches that are known."""
    sections: tuple[int, ...]
    """The cofactor of each section test, or FALSE for one that is out of play."""
    readings: tuple[tuple[int, Counts], ...]
    """Each test in play that has been read, with how often it read open and closed. A sure reading
    of a section stands here as one of SURE_READINGS, and that of a switch is in the cofactors
    instead.
    """
    linked: int
    """Bit i is set if the switch on level i is linked."""


class SectionModel(BayesianModel):
    """The actions are `tests`, and the answers are that the circuit is open or closed."""

    plain: Network
    answers = VERDICTS

    def __init__(self, network: Network, tests: Sequence[Action]) -> None:
        inference = Inference(network, tests)
        self.inference = inference
        self.prior = Prior(inference, network.p, network.q, None)
        self.cofactors = Cofactors(inference.functions)
        self.sections = [at for at, test in enumerate(tests) if test.checks is not None]
        """The numbers of the section tests."""
        first_switches = [switches[0] for switches in inference.switches_of]
        self._levels = inference.levels[first_switches].tolist()
        """The level of the switch that each test reads. A section test's entry means nothing."""
        self.is_exact = not any(test.errs for test in tests)
        roots = [inference.circuit, *(inference.reads[at] for at in self.sections)]
        super().__init__(network, tests, self._reduced(roots, {}))
        self._knowledge = Memo(inference.memo_size)
        self._levels_ahead = Memo(inference.memo_size)
        self._steps = Memo(ROOM)
        self._odds = Memo(ROOM)
        self._truths = Memo(ROOM // 10)  # fewer, as each entry has a row for every test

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
        """What is known after an outcome that is possible.

        A reading that may be wrong is counted, unless the test has had a sure one. A sure reading
        of one switch is filled in. A sure reading of a section is kept among the readings.
        """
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
        """Fill in what is known, and drop the sections and readings that are then out of play.

        `roots` holds the circuit and then the sections. `readings` holds the counts by test, and
        `found` the pairs of a level and its newly known value.
        """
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
        """The cofactors of `roots` by the values that are `found`, and by all that follow.

        This is unit propagation. A sure reading may force some switches, as when a series reads
        closed. Filling those in may make another sure reading force more. Each value that is filled
        in leaves all the functions, so the loop ends.
        """
        cofactors = self.cofactors
        # The index in `roots` of each section that has a sure reading, with that reading.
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
        """Whether each test reads a linked switch."""
        in_play = np.array([known.linked >> level & 1 for level in self._levels], np.bool_)
        in_play[self.sections] = known.sections  # as a bool, only FALSE is false
        return in_play

    def forgotten(self, state: Situation, ahead: Bools) -> Hashable:
        """What tells equal states apart, if the tests marked in `ahead` may still be made.

        It is the whole `Knowledge`, less the values of the switches that none of those tests reads.
        """
        known = self.knowledge(state)
        levels = self._levels_ahead.of(self._levels_read, ahead.tobytes())
        _, values = known.arrays()
        return known._replace(values=values[levels].tobytes())

    def _levels_read(self, tests: bytes) -> Ints:
        """The levels of the switches that some tests read. `tests` is a mask, as hashable bytes."""
        touched = self.inference.switches_of
        numbers = np.flatnonzero(np.frombuffer(tests, np.bool_))
        return self.inference.levels[sorted({at for test in numbers for at in touched[test]})]

    # The odds

    def knowledge(self, state: Situation) -> Knowledge:
        """All that the state's facts show. Guesses, numbered after the tests, show nothing."""
        facts = tuple(fact for fact in state.facts if fact[0] < len(self.actions))
        return self._knowledge.of(self._knowledge_of, facts)

    def _knowledge_of(self, facts: Facts) -> Knowledge:
        """Apply `facts` in turn, starting after the longest prefix whose result is in the memo."""
        done = len(facts)
        while done and (facts[:done],) not in self._knowledge:  # a key is a tuple of arguments
            done -= 1
        known = self._knowledge.of(self._knowledge_of, facts[:done]) if done else None
        known = known or self.inference.no_knowledge
        for test, outcome in facts[done:]:
            known = self.inference.after_test(known, test, outcome) or known
        return known

    def _truths_of(self, state: Situation) -> tuple[Floats, Bools]:
        """A row for each test with the odds of its truth, and whether each test is in play.

        Only the rows of tests in play are the same in all equal states. So the memo of this method,
        which equal states share, may be trusted only for those.
        """
        return self.prior.marginals(self.knowledge(state)).tests, self.in_play(state.known)

    def chances(self, state: Situation, action: int) -> Sequence[float]:
        truths, in_play = self._truths.of(self._truths_of, state.without_place())
        if not in_play[action]:
            truths, _ = self._truths_of(state)
        return reading_chances(self.actions[action], *truths[action].tolist())

    def useful(self, state: Situation) -> Bools:
        """Whether each test is in play, has a truth that is in doubt, and is not `exhausted`."""
        truths, in_play = self._truths.of(self._truths_of, state.without_place())
        useful = in_play & truths.all(axis=1)
        useful[self.exhausted(state.known)] = False
        return useful

    def exhausted(self, known: Reduced) -> list[int]:
        """The erring tests that have reached the limit on readings."""
        return [
            test
            for test, counts in known.readings
            if counts not in SURE_READINGS and sum(counts) >= self.most_readings
        ]

    def doubt_of_truth(self, state: Situation, test: int) -> float:
        """The chance of the test's less likely truth."""
        truths, _ = self._truths.of(self._truths_of, state.without_place())
        return float(truths[test].min())

    def odds(self, state: Situation) -> Floats:
        return self._odds.of(self._circuit_odds, state.without_place())

    def _circuit_odds(self, state: Situation) -> Floats:
        return self.prior.odds(self.knowledge(state), self.inference.circuit)[0]

    def certain_answer(self, state: Situation) -> Verdict | None:
        """The state of the circuit, if only one is possible.

        With no readings kept, the unknown switches are free, so the cofactor must be a constant.
        Sure readings of sections may settle the circuit without forcing a switch, which only the
        odds show.
        """
        known = state.known
        if known.circuit <= TRUE:
            return VERDICTS[known.circuit]
        if not known.readings:
            return None
        odds = self.odds(state)
        return None if odds.all() else VERDICTS[int(odds.argmax())]

    def joint(self, state: Situation) -> Floats:
        """`[test, reading, answer]` is the chance of that reading and that state of the circuit.

        It is the sum over truths of P(reading | truth) P(truth | answer) P(answer).
        """
        known = self.knowledge(state)
        by_truth = np.zeros((len(self.actions), 2, 2))  # [test, truth, answer]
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

    # A world is a row of bytes: 1 for each switch that is closed, and then a seed if tests err

    def draw(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        switches = self.prior.draw(self.knowledge(state), rng, count)
        return switches if self.is_exact else np.hstack((switches, draw_seeds(rng, count)))

    def rare_worlds(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        return switch_worlds(self.inference.size, rng, count)

    def read(self, worlds: Worlds, actions: Ints, repeats: Ints) -> Ints:
        """For each i, what `actions[i]` reads in `worlds[i]` after `repeats[i]` earlier attempts.

        The luck of a reading is a uniform number, fixed by the world's seed, the test and the
        attempt.
        """
        functions = np.array([*self.inference.reads.values()], np.int64)
        truths = self._evaluated(functions[actions], worlds)
        if self.is_exact:
            return truths
        reads_closed = self._confusions[actions, truths, CLOSED]
        return (luck_of_each(worlds, actions, repeats) < reads_closed).astype(np.int64)

    def truths(self, worlds: Worlds) -> Ints:
        """The state of the circuit in each world."""
        return self._evaluated(np.full(len(worlds), self.inference.circuit), worlds)

    def _evaluated(self, functions: Ints, worlds: Worlds) -> Ints:
        """For each i, the value of `functions[i]` in `worlds[i]`.

        All go down the diagram together. A node's row holds its level, its child if that switch is
        open, and next to that its child if the switch is closed.
        """
        inference = self.inference
        rows = inference.functions.array
        switch_at = np.zeros(inference.depth, np.int64)
        switch_at[inference.levels] = np.arange(inference.size)
        nodes = functions.copy()
        while len(going := np.flatnonzero(nodes > TRUE)):
            switches = switch_at[rows[nodes[going], LEVEL]]
            is_closed = worlds[going, switches]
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
        """Rough microseconds for a step: an overhead, and a pass over the nodes and sections."""
        return 100 + self.inference.node_count / 2 + 2 * len(self.sections)


def _linked(levels: int, supports: Sequence[int]) -> int:
    """The transitive closure of `levels`: each support that overlaps them is added, until none is.

    A support is the set of levels on which one section depends. All the sets are masks of bits.
    """
    while True:
        before = levels
        for support in supports:
            if support & levels:
                levels |= support
        if levels == before:
            return levels
