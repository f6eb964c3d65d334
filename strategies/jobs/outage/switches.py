"""A circuit that is known to be open, and the tests that can be made on it.

This is the model (`jobs/model.py`) that tells a `Job` what each test shows in an outage.
`mending.py` adds replacements and repairs. The switches are independent beforehand, but not once
the circuit is known to be open. So `state.known` is a `Knowledge`: the set of worlds that are still
possible, called the *evidence*, and the counts of readings that may be wrong. `inference` updates
it, and `prior.marginals(known)` gives a row of odds, indexed by OPEN and CLOSED, for each switch,
each stage and each test's *truth*, which is what it would read if it never erred.

The circuit is open just when some stage is. `inference.stage_of` has the stage of each switch, or
-1 if it is in none. Action i is the *own test* of switch i (`numbering.py`). A function, such as
`inference.circuit`, is the number of its root in a decision diagram.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from ....networks.action import Action
from ....networks.arrays import Bools, Floats, Ints, Worlds
from ....networks.errors import InputError, UnfitError
from ....networks.luck import draw_seeds
from ....networks.network import CLOSED, OPEN, OUTCOMES, Network
from ....networks.paths import Paths
from ....networks.wording import Belief, Way
from ...knowledge import Alarm, Inference, Knowledge, Prior, Suspicion
from ..model import Model
from ..readings import reading_chances
from ..situation import Situation
from .numbering import numbered_actions
from .worlds import CircuitArrays, act, circuit_arrays, walk_flowchart


class SwitchModel(Model):
    plain: Network
    most_readings = 4
    """The limit on readings of an erring test. It is low because no cure ends this work, which may
    go on until no test is offered.
    """
    has_mends = False
    has_plain_odds = False

    def __init__(
        self,
        network: Network,
        actions: Iterable[Action] | None = None,
        alarm: Alarm | None = None,
        recovers: Iterable[str] = (),
    ) -> None:
        """Number the actions, and start from the fact that the circuit is open.

        network: the circuit. Its p and q are the odds, unless there is an `alarm`.
        actions: what can be done. None gives each switch its usual actions: see `numbered_actions`.
        alarm: the switches' figures, if the work begins at the moment when the circuit opens.
        recovers: the switches that come back by themselves, and are never replaced.
        """
        self.plain = network
        self.size = len(network.names)
        self.alarm = alarm
        self.recovers = tuple(recovers)
        if alarm and any(np.shape(figures) != (self.size,) for figures in alarm):
            raise InputError(f"the alarm needs p, q and a rate for each of {self.size} switches")
        numbered = numbered_actions(network, actions, self.recovers, self.has_mends)
        self.numbering = numbered.numbering
        self.inference = Inference(network, numbered.actions)
        self.prior = self._prior()
        super().__init__(network, numbered.actions, self._just_opened(), self.inference.memo_size)
        self._bar(numbered.missing)
        self.is_exact = not any(action.errs for action in self.actions)
        self.repeats_outcomes = self.is_exact and not self.has_mends
        self.listed = [*network.listed, *range(self.numbering.first_other, len(self.actions))]

    def _prior(self) -> Prior:
        if self.alarm:
            return Prior(self.inference, *self.alarm)
        return Prior(self.inference, self.plain.p, self.plain.q, None)

    def _just_opened(self) -> Knowledge:
        """What is known at the start: the circuit is open.

        If some switches recover by themselves, it is also known that mending the others would close
        the circuit, since a crew has no work otherwise.
        """
        inference = self.inference
        known = inference.just_opened() if self.alarm else inference.no_knowledge
        if known is not None:
            known = inference.given(known, inference.circuit, OPEN)
        if known is None:
            raise UnfitError("no fault can open this circuit, so it is not down; check the network")
        if self.recovers:
            known = inference.given(known, self.once_mended, CLOSED)
        if known is None:
            raise UnfitError("every outage of this circuit ends by itself: a crew has no work")
        return known

    @cached_property
    def mendable(self) -> Bools:
        """Whether each switch stays open until a crew mends it."""
        mendable = np.ones(self.size, np.bool_)
        mendable[[self.plain.test_named(name) for name in self.recovers]] = False
        return mendable

    @cached_property
    def once_mended(self) -> int:
        """The function that the circuit becomes when all its mendable switches are closed."""
        switches = np.flatnonzero(self.mendable).tolist()
        return self.inference.with_closed(self.inference.circuit, switches)

    def under(self, alarm: Alarm) -> Self:
        """The same model, with the same states, at another alarm."""
        if self.alarm is None:
            raise UnfitError("this outage began with no alarm; build it with one")
        other = copy(self)
        other.alarm = alarm
        other.prior = other._prior()
        return other

    # Tests

    def test_outcomes(self, test: int) -> Sequence[str]:
        return OUTCOMES

    def chances(self, state: Situation, action: int) -> Sequence[float]:
        truths = self.prior.marginals(state.known).tests[action].tolist()
        return reading_chances(self.actions[action], *truths)

    def learnt(self, state: Situation, action: int, outcome: int) -> Knowledge | None:
        return self.inference.after_test(state.known, action, outcome)

    def useful(self, state: Situation) -> Bools:
        """Whether each action is a test whose truth is in doubt, and that is not `exhausted`.

        A switch's own test must also be `informative`.
        """
        known = state.known
        is_in_doubt = self.prior.marginals(known).tests.all(axis=1)
        useful = is_in_doubt & self.is_test
        useful[self.numbering.own_tests] &= self.informative(known)
        useful[self.exhausted(known)] = False
        return useful

    def informative(self, known: Knowledge) -> Bools:
        """Whether each switch's state may bear on the work.

        It may if the switch is `mattering`, or if the evidence depends on it and so ties it to
        others. Any other switch is independent of all that matters.
        """
        evidence, _ = known.arrays()
        return self.mattering(known) | self.inference.asked_in(evidence)

    def exhausted(self, known: Knowledge) -> list[int]:
        """The tests that have reached the limit on readings.

        Readings are *stale*, and do not count, once a switch that the test reads has been mended.
        """
        fresh = (each for each in known.readings if not each.is_stale)
        return [each.test for each in fresh if each.opens + each.closeds >= self.most_readings]

    def doubt_of_truth(self, state: Situation, test: int) -> float:
        """The chance of the test's less likely truth."""
        return float(self.prior.marginals(state.known).tests[test].min())

    # Switches

    def suspects(self, known: Knowledge) -> Bools:
        """The switches that may be open, and on which the circuit still depends."""
        return self._deciding(known) & self.may_be_open(known)

    def may_be_open(self, known: Knowledge) -> Bools:
        return self.prior.marginals(known).switches[:, OPEN] > 0

    def mattering(self, known: Knowledge) -> Bools:
        """Whether the circuit, or a section test, still depends on each switch.

        A section that is a series of whole stages needs no look of its own, as it depends only on
        what they do. `non_stage_parts` holds the functions of the other pieces of sections.
        """
        inference = self.inference
        deciding = self._deciding(known)
        if not inference.non_stage_parts:
            return deciding
        return deciding | inference.relevant_switches(known, *inference.non_stage_parts)

    def _deciding(self, known: Knowledge) -> Bools:
        """Whether each switch is one on which a stage that may be open still depends."""
        relevant = self.inference.relevant_switches(known, self.inference.circuit)
        return relevant & (self.stage_open(known) > 0)

    def stage_open(self, known: Knowledge) -> Floats:
        """For each switch, the chance that its stage is open. It is 0 for a switch in no stage."""
        by_stage = np.append(self.prior.marginals(known).stages[:, OPEN], 0)
        return by_stage[self.inference.stage_of]

    @cached_property
    def cover(self) -> Bools:
        """`[action, stage]`: whether the action reads or mends a switch of the stage."""
        inference = self.inference
        cover = np.zeros((len(self.actions), len(inference.stages) + 1), np.bool_)
        for action, switches in enumerate(inference.switches_of):
            cover[action, inference.stage_of[switches]] = True
        return cover[:, :-1]  # the last column took the switches of no stage

    # A world is a row of bytes: 1 for each closed switch, 1 for each repair that may fail but will
    # work, and a seed for the luck of erring tests. `worlds.py` acts on them.

    @cached_property
    def arrays(self) -> CircuitArrays:
        return circuit_arrays(self.inference)

    def draw(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        seeds = draw_seeds(rng, count)
        return np.hstack((self.prior.draw(state.known, rng, count), seeds))

    def worlds(self, closed: Bools | Ints, rng: np.random.Generator) -> Worlds:
        """A world for each row of switches in `closed`, with fresh luck for repairs and tests."""
        success = [self.actions[repair].success for repair in self.inference.unsure_repairs]
        works = rng.random((len(closed), len(success))) < success
        return np.hstack((closed, works, draw_seeds(rng, len(closed)))).astype(np.uint8)

    def observer(self, world: Worlds) -> Callable[[int], int]:
        """A function that takes each action in turn on a copy of `world`, and gives its outcome."""
        now = np.array(world, np.uint8)
        attempts = np.zeros(len(self.actions), np.int64)
        return lambda action: act(self.arrays, now, attempts, action)

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        return walk_flowchart(self.arrays, tests, children, worlds)

    # What people are shown

    def suspicion(self, known: Knowledge) -> Suspicion:
        return Suspicion(self.prior, known)

    def beliefs(self, state: Situation) -> list[Belief]:
        """The chance that each suspect is open, and each switch that is surely open.

        They are ranked by the lesser of the switch's and its stage's chance of being open. So a
        spare that has long been open does not come first while its stage is likely to be closed.
        """
        known = state.known
        is_open = self.suspicion(known).is_open
        shown = np.flatnonzero(self.suspects(known) | (is_open == 1))
        # The margin keeps rounding from deciding, where a switch and its stage have one chance.
        blame = np.minimum(is_open, self.stage_open(known) * (1 + 1e-9))
        order = shown[np.lexsort((-is_open[shown], -blame[shown]))].tolist()
        return [Belief(self.plain.names[switch], is_open.item(switch)) for switch in order]

    def outage_shares(self, known: Knowledge) -> dict[str, float]:
        """Each switch's share of the blame for the outage, by name. The shares are scaled to 1.

        Each stage has its chance of being open, and shares that among its switches by criticality
        importance, which is a switch's chance of being the cure. That counts a fault that lay
        hidden as much as the one that set off the alarm. A switch that recovers by itself is never
        to blame.
        """
        suspicion = self.suspicion(known)
        shares = np.zeros(self.size)
        for stage, chance in enumerate(self.prior.marginals(known).stages[:, OPEN]):
            switches = np.flatnonzero((self.inference.stage_of == stage) & self.mendable)
            if len(switches) == 1:
                shares[switches] = chance
                continue
            cures = np.array([suspicion.cured_by([switch]) for switch in switches.tolist()])
            if cures.any():
                shares[switches] = chance * cures / cures.sum()
        shares /= shares.sum() or 1
        return dict(zip(self.plain.names, shares.tolist(), strict=True))

    def likely_faults(self, known: Knowledge) -> tuple[str, ...]:
        """The names of a likely set of open switches."""
        world = self.prior.draw(known, None, 1)[0, : self.size]
        return tuple(self.plain.names[switch] for switch in np.flatnonzero(world == OPEN))

    def example(self, state: Situation, way: Way) -> str:
        """Words for likely faults at the start that lead to `state`, such as "a and b open".

        `way` lists each earlier state with its action and outcome. The faults are found from those
        that are left, by undoing each mend from the last one back.
        """
        faults = () if state.ending else self.likely_faults(state.known)
        for before, action, _ in reversed(way):
            if not (self.is_test[action] or before.ending):
                faults = self._faults_before(before.known, action, faults)
        return f"{' and '.join(faults)} open" if faults else ""

    def _faults_before(self, known: Knowledge, mend: int, after: Sequence[str]) -> tuple[str, ...]:
        """Likely faults in `known`, just before a mend that left the faults `after`.

        Those faults were open before it too, and the other switches that it did not touch were
        closed. Only what it mended is left to the odds. A value that `known` rules out is skipped.
        """
        inference = self.inference
        for switch, name in enumerate(self.plain.names):
            if name in after or switch not in inference.switches_of[mend]:
                value = OPEN if name in after else CLOSED
                known = inference.given(known, inference.switches[switch], value) or known
        return self.likely_faults(known)

    # Counted work

    @property
    def step_work(self) -> float:
        """Rough microseconds for a step: an overhead, and a pass over the circuit or evidence."""
        evidence, _ = self.start.arrays()
        nodes = max(self.inference.node_count, len(evidence))
        return 200 + nodes / 2

    @property
    def walk_work(self) -> float:
        """Rough microseconds for an incident, which is taken to have up to 20 steps."""
        return min(len(self.actions), 20) * self.step_work
