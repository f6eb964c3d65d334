"""What both jobs on an open circuit share: the odds, the prices, and where the crew stands."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

import msgspec
import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Floats, Ints, Worlds, read_only
from ...networks.errors import InputError, UnfitError
from ...networks.network import CLOSED, OPEN, OUTCOMES, Network
from ...networks.problem import Belief, Observer, Problem, Verdict, Way
from ...networks.record import network_from_record
from ...networks.units import Units
from ..knowledge import Alarm, Inference, Knowledge, Prior, Suspicion
from ..knowledge.memo import Memo
from ..problems.access import Access, Chore, Place
from ..problems.tariff import Tariff
from ..search.work import step_work
from .blame import blame_shares
from .numbering import Verb, numbered_actions
from .record import OutageRecord
from .walking import SEED_BYTES, Workplace, act, workplace_of


class Situation(NamedTuple):
    """A state in which the circuit is still open."""

    knowledge: Knowledge
    place: Place


State: TypeAlias = Situation | Verdict


class Outage(Problem[State]):
    """With n switches, action `i` tests switch `i`. Those in `barred` are never offered."""

    most_readings: ClassVar[int] = 30
    """How often an erring test is offered while nothing in its section changes."""
    verbs: ClassVar[tuple[Verb, ...]]
    """What is done to single switches: n actions for each of these, and then all the others."""

    def __init__(
        self,
        network: Network,
        actions: Iterable[Action] | None = None,
        access: Access | None = None,
        alarm: Alarm | None = None,
        recovers: Iterable[str] = (),
    ) -> None:
        """
        network: the circuit. Its p and q are the odds, unless there is an `alarm`.
        actions: what can be done; a switch with no test here has none. By default each switch is
            tested at the network's cost, and replaced for nothing once it is known to be open.
        access: set-ups, sites, and the price of time.
        recovers: switches that come back by themselves, and are never replaced.
        """
        self.network, self.size = network, len(network.names)
        self.access, self.alarm, self.recovers = access or Access(), alarm, tuple(recovers)
        if alarm and any(np.shape(figures) != (self.size,) for figures in alarm):
            raise InputError(f"the alarm needs p, q and a rate for each of {self.size} switches")
        self.actions, self.barred = numbered_actions(network, actions, self.verbs, self.recovers)
        actions = self.actions
        self.names = tuple(action.label for action in actions)
        self.tariff = Tariff(actions, self.access)
        self.spot_of = self.tariff.spot_of
        self.details = dict(zip(self.names, actions, strict=True))
        own = np.array([(action.cost, action.duration or 0) for action in actions], float)
        self.costs = read_only(own @ (1, self.access.time_price))
        self.is_test: Bools = np.array([action.verb == "test" for action in actions])
        self.repeats_outcomes = bool(self.is_test.all()) and not any(a.errs for a in actions)
        self.inference = inference = Inference(network, self.actions)
        self.prior = self._prior()
        self.start = self.origin = Situation(self._opened(), self.access.start)
        self._useful = Memo(inference.room)

    def _prior(self) -> Prior:
        return Prior(self.inference, *self.alarm or (self.network.p, self.network.q, None))

    def _opened(self) -> Knowledge:
        """The circuit is open, and not just for want of switches that come back by themselves."""
        inference, network = self.inference, self.network
        known = inference.just_opened() if self.alarm else inference.nothing
        known = known and inference.given(known, inference.circuit, OPEN)
        if known is None:
            raise UnfitError("no fault can open this circuit, so it is not down; check the network")
        if self.recovers:
            mendable = np.delete(range(self.size), [*map(network.test_named, self.recovers)])
            mended = inference.with_closed(inference.circuit, mendable.tolist())
            known = inference.given(known, mended, CLOSED)
        if known is None:
            raise UnfitError("every outage of this circuit ends by itself: a crew has no work")
        return known

    def under(self, alarm: Alarm) -> Self:
        """The same problem, with the same states, at another alarm."""
        if self.alarm is None:
            raise UnfitError("this outage began with no alarm; build it with one")
        other = copy(self)
        other.alarm = alarm
        other.prior = other._prior()
        return other

    # Odds

    def suspicion(self, state: State) -> Suspicion:
        """The odds on each switch, as in `problem.suspicion(problem.start).is_open`."""
        if isinstance(state, Verdict):
            raise InputError("the circuit is restored: nothing is under suspicion")
        return Suspicion(self.prior, state.knowledge)

    def beliefs(self, state: State) -> list[Belief]:
        if isinstance(state, Verdict):
            return []
        known, names = state.knowledge, self.network.names
        is_open = self.suspicion(state).is_open
        shown = np.flatnonzero(self.suspects(known) | (is_open == 1))
        # A spare that has long been open is no suspect while its stage is likely to be closed.
        stages = np.append(self.prior.survey(known).stages[:, OPEN], 0)[self.inference.stage_of]
        blame = np.minimum(is_open, stages * (1 + 1e-9))
        order = shown[np.lexsort((-is_open[shown], -blame[shown]))]
        return list(map(Belief, (names[at] for at in order.tolist()), is_open[order].tolist()))

    def outage_shares(self) -> dict[str, float]:
        assert isinstance(self.start, Situation)
        return dict(zip(self.network.names, blame_shares(self, self.start).tolist(), strict=True))

    def likely_faults(self, state: State) -> tuple[str, ...]:
        """A likely set of switches that are open in `state`."""
        if isinstance(state, Verdict):
            return ()
        closed = self.prior.draw(state.knowledge, None, 1)[0, : self.size]
        return tuple(self.network.names[switch] for switch in np.flatnonzero(closed == OPEN))

    def example(self, state: State, way: Way) -> str:
        faults, inference = self.likely_faults(state), self.inference
        for before, action, _ in reversed(way):  # what was mended may have been open too
            if not self.is_test[action] and isinstance(before, Situation):
                known = before.knowledge
                for switch, name in enumerate(self.network.names):
                    if name in faults or switch not in inference.touched[action]:
                        reading = inference.switches[switch], OPEN if name in faults else CLOSED
                        known = inference.given(known, *reading) or known
                faults = self.likely_faults(before._replace(knowledge=known))
        return f"{' and '.join(faults)} open" if faults else ""

    def outcomes(self, test: int) -> Sequence[str]:
        return OUTCOMES if self.is_test[test] else ("still open", "restored")

    def chances(self, state: State, test: int) -> Sequence[float]:
        assert isinstance(state, Situation)
        opened, closed = self.prior.survey(state.knowledge).tests[test].tolist()
        action = self.actions[test]
        return (
            opened * (1 - action.miss) + closed * action.false_alarm,
            opened * action.miss + closed * (1 - action.false_alarm),
        )

    def after(self, state: State, test: int, outcome: int) -> State | None:
        """It takes any action, in or out of turn."""
        if isinstance(state, Verdict):
            return state
        test, outcome = self.numbered(test, outcome)
        known = self.inference.after_test(state.knowledge, test, outcome)
        return known and Situation(known, self.place_after(state.place, test))

    def useful_tests(self, state: State) -> Sequence[int]:
        if isinstance(state, Verdict):
            return []
        return np.flatnonzero(self.offered(state.knowledge)).tolist()

    def is_useful(self, state: State, test: int) -> bool:
        return isinstance(state, Situation) and bool(self.offered(state.knowledge)[test])

    def offered(self, known: Knowledge) -> Bools:
        """Whether each action is allowed, and can tell or change something that matters."""
        return self._useful.of(self._offered, known, self.barred)

    def _offered(self, known: Knowledge, barred: frozenset[int]) -> Bools:
        offered = self.prior.survey(known).tests.all(axis=1) & self.is_test
        offered[: self.size] &= self.telling(known)
        offered[[*self.exhausted(known), *barred]] = False
        return offered

    def telling(self, known: Knowledge) -> Bools:
        """The switches that matter, or that the evidence ties to others."""
        return self.mattering(known) | self.inference.asked_in(known.arrays()[0])

    def exhausted(self, known: Knowledge) -> list[int]:
        """The erring tests that have been made as often as they are offered."""
        fresh = (each for each in known.readings if not each.is_stale)
        return [each.test for each in fresh if each.opens + each.closeds >= self.most_readings]

    def mattering(self, known: Knowledge) -> Bools:
        """The switches on which the circuit or a section test still depends."""
        inference, live = self.inference, self._deciding(known)
        return live | inference.live(known, *inference.odd_parts) if inference.odd_parts else live

    def suspects(self, known: Knowledge) -> Bools:
        """The switches that may be open, and on which the circuit still depends."""
        return self._deciding(known) & (self.prior.survey(known).switches[:, OPEN] > 0)

    def _deciding(self, known: Knowledge) -> Bools:
        inference = self.inference
        unsure = np.append(self.prior.survey(known).stages[:, OPEN] > 0, False)
        return inference.live(known, inference.circuit) & unsure[inference.stage_of]

    # Prices

    def chores(self, place: Place, test: int) -> list[Chore]:
        return self.tariff.errand(place, test).chores

    def place_after(self, place: Place, test: int) -> Place:
        return self.tariff.errand(place, test).place

    def tolls(self, place: Place) -> Floats:
        """What it costs to get at each action from `place`."""
        return self.tariff.tolls(place)

    def price(self, state: State, test: int) -> float:
        toll = self.tariff.errand(state.place, test).price if isinstance(state, Situation) else 0
        return float(self.costs[test]) + toll

    def duration(self, state: State, test: int) -> float:
        chores = self.chores(state.place, test) if isinstance(state, Situation) else []
        return (self.actions[test].duration or 0.0) + sum(chore.duration for chore in chores)

    def has_shortcut(self, state: State) -> bool:
        return isinstance(state, Situation) and self.tariff.has_shortcut(state.place)

    def preparation(self, state: State, test: int) -> list[str]:
        return [*map(str, self.chores(state.place, test))] if isinstance(state, Situation) else []

    # Worlds

    @cached_property
    def workplace(self) -> Workplace:
        return workplace_of(self.inference)

    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        """Each row: the switches (1 if closed), whether each unsure repair works, and a seed."""
        assert isinstance(self.start, Situation)
        seeds = rng.integers(256, size=(count, SEED_BYTES), dtype=np.uint8)
        return np.hstack((self.prior.draw(self.start.knowledge, rng, count), seeds))

    def worlds(self, closed: Bools | Ints, rng: np.random.Generator) -> Worlds:
        """Worlds with these rows of switches, and fresh luck for repairs and erring tests."""
        success = [self.actions[repair].success for repair in self.inference.chancy]
        works = rng.random((len(closed), len(success))) < success
        seeds = rng.integers(256, size=(len(closed), SEED_BYTES), dtype=np.uint8)
        return np.hstack((closed, works, seeds)).astype(np.uint8)

    def observer(self, world: Worlds) -> Observer:
        now, made = np.array(world, np.uint8), np.zeros(len(self.names), np.int64)
        return lambda state, test: act(self.workplace, now, made, int(test))

    # What is left

    def test_named(self, name: str) -> int:
        """An action can come twice among given outcomes: "light#2" is the second "light"."""
        is_own = name in self.details
        return super().test_named(name if is_own else re.sub(r"#\d+\s*$", "", str(name)))

    def without(self, state: State, tests: frozenset[int]) -> Self:
        other = copy(self)
        other.start, other.barred = state, self.barred | tests
        return other

    def described(self, actions: Iterable[Action], units: Units) -> Self:
        return super().described((*actions, *self.actions), units)

    def replayed(self, history: Iterable[tuple[str, str]]) -> State | None:
        state = self.origin
        for name, word in history:
            state = state and self.after(state, *self.numbered(name, word))
        return state

    def to_record(self) -> dict[str, Any]:
        if self.replayed(self.history) != self.start:
            raise UnfitError("a plan from the middle of an incident cannot be saved as JSON")
        alarm = self.alarm and tuple(each.tolist() for each in self.alarm)
        figures = tuple(self.costs.tolist()), tuple(sorted(self.barred))
        record = OutageRecord(
            self.network.to_record(),
            self.actions,
            *figures,
            self.access,
            alarm,
            self.recovers,
            self.history,
        )
        return msgspec.to_builtins(record)

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        said = OutageRecord.read(record)
        alarm = Alarm(*map(np.array, said.alarm)) if said.alarm else None
        problem = cls(
            network_from_record(said.network), said.actions, said.access, alarm, said.recovers
        )
        if (start := problem.replayed(said.history)) is None:
            raise InputError("its outage cannot have happened; make the plan again")
        problem.history = said.history
        return problem.with_costs(np.array(said.costs)).without(start, frozenset(said.barred))


@step_work.register
def _(outage: Outage) -> float:
    nodes = max(outage.inference.node_count, len(outage.origin.knowledge.arrays()[0]))
    return 200 + nodes / 2
