"""A circuit that is known to be open, and the tests that can be made on it.

The switches are independent beforehand, but not once the circuit is known to be open. So what is
known is a `Knowledge`, and the odds follow from it by exact inference. A stage is one member of the
circuit's top series: the circuit is open just when some stage is.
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
    """Few, because with no cure to end the work, it goes on until no test is offered."""
    has_mends = False
    has_plain_odds = False

    def __init__(
        self,
        network: Network,
        actions: Iterable[Action] | None = None,
        alarm: Alarm | None = None,
        recovers: Iterable[str] = (),
    ) -> None:
        """
        network: the circuit. Its p and q are the odds, unless there is an `alarm`.
        actions: what can be done, as `numbered_actions` takes it.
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
        """The circuit is open, and not just for want of switches that come back by themselves."""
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
        known = state.known
        is_in_doubt = self.prior.marginals(known).tests.all(axis=1)
        useful = is_in_doubt & self.is_test
        useful[self.numbering.own_tests] &= self.informative(known)
        useful[self.exhausted(known)] = False
        return useful

    def informative(self, known: Knowledge) -> Bools:
        """The switches that matter, or that the evidence ties to others."""
        return self.mattering(known) | self.inference.asked_in(known.arrays()[0])

    def exhausted(self, known: Knowledge) -> list[int]:
        """Readings count only while nothing in their section has been mended since."""
        fresh = (each for each in known.readings if not each.is_stale)
        return [each.test for each in fresh if each.opens + each.closeds >= self.most_readings]

    def doubt_of_truth(self, state: Situation, test: int) -> float:
        return float(self.prior.marginals(state.known).tests[test].min())

    # Switches

    def suspects(self, known: Knowledge) -> Bools:
        """The switches that may be open, and on which the circuit still depends."""
        return self._deciding(known) & self.may_be_open(known)

    def may_be_open(self, known: Knowledge) -> Bools:
        return self.prior.marginals(known).switches[:, OPEN] > 0

    def mattering(self, known: Knowledge) -> Bools:
        """The switches on which the circuit or a section test still depends."""
        inference = self.inference
        deciding = self._deciding(known)
        if not inference.non_stage_parts:
            return deciding
        return deciding | inference.relevant_switches(known, *inference.non_stage_parts)

    def _deciding(self, known: Knowledge) -> Bools:
        """The switches on which a stage that may be open still depends."""
        return self.inference.relevant_switches(known, self.inference.circuit) & (
            self.stage_open(known) > 0
        )

    def stage_open(self, known: Knowledge) -> Floats:
        """For each switch, the chance that its stage is open. 0 for one that never matters."""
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

    # Worlds: see `worlds.py`

    @cached_property
    def arrays(self) -> CircuitArrays:
        return circuit_arrays(self.inference)

    def draw(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        seeds = draw_seeds(rng, count)
        return np.hstack((self.prior.draw(state.known, rng, count), seeds))

    def worlds(self, closed: Bools | Ints, rng: np.random.Generator) -> Worlds:
        """Worlds with these rows of switches, and fresh luck for repairs and erring tests."""
        success = [self.actions[repair].success for repair in self.inference.unsure_repairs]
        works = rng.random((len(closed), len(success))) < success
        return np.hstack((closed, works, draw_seeds(rng, len(closed)))).astype(np.uint8)

    def observer(self, world: Worlds) -> Callable[[int], int]:
        now = np.array(world, np.uint8)
        attempts = np.zeros(len(self.actions), np.int64)
        return lambda action: act(self.arrays, now, attempts, action)

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        return walk_flowchart(self.arrays, tests, children, worlds)

    # What people are shown

    def suspicion(self, known: Knowledge) -> Suspicion:
        return Suspicion(self.prior, known)

    def beliefs(self, state: Situation) -> list[Belief]:
        known = state.known
        is_open = self.suspicion(known).is_open
        shown = np.flatnonzero(self.suspects(known) | (is_open == 1))
        # A spare that has long been open is no suspect while its stage is likely to be closed.
        blame = np.minimum(is_open, self.stage_open(known) * (1 + 1e-9))
        order = shown[np.lexsort((-is_open[shown], -blame[shown]))].tolist()
        return [Belief(self.plain.names[switch], is_open.item(switch)) for switch in order]

    def outage_shares(self, known: Knowledge) -> dict[str, float]:
        """Each stage has its chance of being open, and shares it out by criticality importance.

        That is a switch's chance of being the cure. It counts a fault that lay hidden as much as
        the one that set off the alarm. A switch that recovers by itself is never to blame.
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
        """The faults at the start. They are found by undoing each mend, from the last one back."""
        faults = () if state.ending else self.likely_faults(state.known)
        for before, action, _ in reversed(way):
            if not (self.is_test[action] or before.ending):
                faults = self._faults_before(before.known, action, faults)
        return f"{' and '.join(faults)} open" if faults else ""

    def _faults_before(self, known: Knowledge, mend: int, after: Sequence[str]) -> tuple[str, ...]:
        """Likely faults before a mend that left the faults `after`. What it mended may be open."""
        inference = self.inference
        for switch, name in enumerate(self.plain.names):
            if name in after or switch not in inference.switches_of[mend]:
                value = OPEN if name in after else CLOSED
                known = inference.given(known, inference.switches[switch], value) or known
        return self.likely_faults(known)

    # Counted work

    @property
    def step_work(self) -> float:
        nodes = max(self.inference.node_count, len(self.start.arrays()[0]))
        return 200 + nodes / 2

    @property
    def walk_work(self) -> float:
        return min(len(self.actions), 20) * self.step_work
