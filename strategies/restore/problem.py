"""One incident as a problem: test, replace and repair until the circuit closes."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Self

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.errors import InputError, UnfitError, some_of
from ...networks.network import CLOSED, OPEN, Network
from ...networks.paths import Paths
from ...networks.problem import Rating, Verdict
from ..knowledge import Alarm, Knowledge
from ..knowledge.evidence import UNKNOWN
from ..problems.access import Access, Place
from ..problems.repeats import may_pay_again
from ..search.work import walk_work
from .last_resort import unmendable
from .least_mends import least_mends
from .merits import ratings
from .outage import Outage, Situation, State
from .walking import Approaches, approaches_of, sites_of, walk_flowchart

RESTORED = Verdict("restored")
STUCK = Verdict("still open")
"""Only where actions were skipped: nothing that is left can close the circuit."""


class RestoreProblem(Outage):
    """With n switches, action `i` tests switch `i` and action `n + i` replaces it. Section tests
    and repairs follow. The outcome of a replacement or a repair is the state of the whole circuit.

        problem = RestoreProblem(scenario.problem, scenario.actions, scenario.priced_access)
        problem.suspicion(problem.start).is_open
    """

    kind = "the restore job"
    record_key = "restore"
    verbs = "test", "replace"

    def __init__(
        self,
        network: Network,
        actions: Iterable[Action] | None = None,
        access: Access | None = None,
        alarm: Alarm | None = None,
        recovers: Iterable[str] = (),
    ) -> None:
        if network.formula.has_negated_switch:
            raise UnfitError(
                "the restore job needs a circuit that no repair opens; "
                'remove each NOT, or use job = "check"'
            )
        super().__init__(network, actions, access, alarm, recovers)
        size = self.size
        self.listed = [at + shift for shift in (0, size) for at in network.listed]
        self.listed += range(2 * size, len(self.actions))
        self.repairs = [at for at in range(2 * size, len(self.actions)) if not self.is_test[at]]
        self.needs_proof: Bools = np.array(
            [each.needs_proof for each in self.actions[size:]][:size]
        )
        self._approaches = approaches_of(self.inference, self.access)
        self._sites = sites_of(self.inference, self.access)
        self.may_stick = False
        if lost := unmendable(self):
            raise InputError(
                f"nothing can mend {some_of(lost)}: no test shows the fault, and it may not be "
                "swapped untested; give it a test, a part_cost, or a repair"
            )

    @property
    def goal(self) -> str:
        return "restore the circuit"

    def conclusion(self, verdict: Verdict) -> str:
        return f"the circuit is {verdict}"

    def verdict(self, state: State) -> Verdict | None:
        if isinstance(state, Verdict):
            return state
        return STUCK if self.may_stick and not self.offered(state.knowledge).any() else None

    def chances(self, state: State, test: int) -> Sequence[float]:
        if self.is_test[test] or isinstance(state, Verdict):
            return super().chances(state, test)
        mended = self.inference.after_mending(state.knowledge, int(test))
        return self.prior.odds(mended, self.inference.circuit)[0].tolist()

    def after(self, state: State, test: int, outcome: int) -> State | None:
        test, outcome = self.numbered(test, outcome)
        if self.is_test[test] or isinstance(state, Verdict):
            return super().after(state, test, outcome)
        if outcome == CLOSED:
            return RESTORED if self.chances(state, test)[CLOSED] else None
        inference = self.inference
        mended = inference.after_mending(state.knowledge, test)
        known = inference.given(mended, inference.circuit, OPEN)
        return known and Situation(known, self.place_after(state.place, test))

    def despite(self, state: State, test: int, outcome: int) -> State | None:
        """A sure cure did not work: a reading was wrong, or more has failed. Work starts over."""
        if self.is_test[test] or outcome == CLOSED or isinstance(state, Verdict):
            return None
        anew = Situation(self.origin.knowledge, self.place_after(state.place, test))
        return self.after(anew, test, OPEN) or anew

    def merits(self, state: State) -> list[Rating]:
        return [] if isinstance(state, Verdict) else ratings(self, state)

    def merit_formulas(self, keep: Collection[str] | None, with_q: bool = False) -> list[Rating]:
        from .merit_formulas import rating_formulas

        return rating_formulas(self, keep, with_q)

    def allows(self, state: State, test: int) -> bool:
        if test in self.barred:
            return False
        if isinstance(state, Verdict) or not self.actions[test].needs_proof:
            return True
        known, switch = state.knowledge, test - self.size
        # A false alarm leaves no trace in the state once its switch is known to be closed.
        is_closed = self.prior.survey(known).switches[switch, OPEN] == 0
        return bool(
            self.shown_open(known)[switch] or (is_closed and self.actions[switch].false_alarm)
        )

    def shown_open(self, known: Knowledge) -> Bools:
        """The switches that are known to be open, or whose own test has read so."""
        shown = self.prior.survey(known).switches[:, CLOSED] == 0
        for _, test, opens, _, is_stale in known.readings:
            if test < self.size and opens and not is_stale:
                shown[test] = True
        return shown

    def _offered(self, known: Knowledge, barred: frozenset[int]) -> Bools:
        offered, size = super()._offered(known, frozenset()), self.size
        suspects = self._worth_mending(known)
        unproven = self.needs_proof & ~self.shown_open(known)
        offered[:size] |= suspects & unproven
        offered[size : 2 * size] = suspects & ~unproven
        for repair in self.repairs:
            is_new = repair not in known.tried
            offered[repair] = is_new and suspects[self.inference.touched[repair]].any()
        offered[list(barred)] = False
        return offered

    def telling(self, known: Knowledge) -> Bools:
        return super().telling(known) | self.witnesses(known)

    def witnesses(self, known: Knowledge) -> Bools:
        """The switches that can show whether an unsure repair has worked, now or once it is tried.

        A repair works on all its switches or on none, so they need not matter to the circuit.
        """
        inference, witnesses = self.inference, np.zeros(self.size, np.bool_)
        for repair in inference.chancy:
            switches = inference.touched[repair]
            if repair in known.tried:
                is_awaited = known.values[inference.luck[repair]] == UNKNOWN
            else:
                is_awaited = self._worth_mending(known)[switches].any()
            witnesses[switches] |= is_awaited
        return witnesses

    def _worth_mending(self, known: Knowledge) -> Bools:
        return self.mattering(known) & (self.prior.survey(known).switches[:, OPEN] > 0)

    def withholds_actions(self, state: State) -> bool:
        if isinstance(state, Verdict) or not (exhausted := self.exhausted(state.knowledge)):
            return False
        doubts = self.prior.survey(state.knowledge).tests.min(axis=1)
        return self.deadline is not None or any(
            may_pay_again(self.costs[test], doubts[test], self._ceiling()) for test in exhausted
        )

    def _ceiling(self) -> float:
        """More than it costs on average to take each action in turn until no fault is missed."""
        once = (self.costs + 3 * self.tolls(self.origin.place)).sum()
        miss = max(action.miss for action in self.actions)
        return float(once * self.size / max(1 - miss, 1e-9))

    def faults_left(self, state: State, action: int) -> list[int]:
        """The switches that are certain to be open once `action` has restored the circuit."""
        assert isinstance(state, Situation)
        mended = self.inference.after_mending(state.knowledge, action)
        known = self.inference.given(mended, self.inference.circuit, CLOSED) or mended
        return np.flatnonzero(self.prior.survey(known).switches[:, CLOSED] == 0).tolist()

    def essence(self, state: State) -> State:
        """`state` less what no sensible plan can use: stages that are cleared, and their set-ups.

        Many more of these are equal. They misjudge a pointless test of a forgotten switch.
        """
        if isinstance(state, Verdict):
            return state
        known, inference = state.knowledge, self.inference
        survey, stage_of = self.prior.survey(known), inference.stage_of
        in_play = np.append(survey.stages[:, OPEN] > 0, False)
        in_play[stage_of[self.mattering(known)]] = True
        witnesses = self.witnesses(known)
        idle = ~in_play[stage_of] & ~witnesses & (survey.switches[:, OPEN] > 0)
        if idle.any() and (plainer := inference.supposing_closed(known, idle)):
            odds = self.prior.survey(plainer).switches
            if np.allclose(odds[~idle], survey.switches[~idle], rtol=1e-12, atol=0):
                known = plainer
        if not state.place.made:
            return Situation(known, state.place)
        wanted = self.offered(known).copy()
        wanted[: self.size] |= witnesses
        wanted[self.size : 2 * self.size] |= self.mattering(known)
        wanted[2 * self.size :] |= bool(inference.odd_tests) or self._reach(in_play)
        needs = {need for at in np.flatnonzero(wanted) for need in self.actions[at].needs}
        made = state.place.made.intersection(self.access.needed_for(needs))
        return Situation(known, Place(state.place.site, made))

    def _reach(self, stages: Bools) -> Bools:
        """Whether each section test and repair touches one of these stages."""
        return self.cover[2 * self.size :] @ stages[:-1]

    @cached_property
    def cover(self) -> Bools:
        """Whether each action touches each stage."""
        inference = self.inference
        cover = np.zeros((len(self.actions), len(inference.stages) + 1), np.bool_)
        for action, switches in enumerate(inference.touched):
            cover[action, inference.stage_of[switches]] = True
        return cover[:, :-1]

    def floor(self, state: State) -> float:
        return 0.0 if isinstance(state, Verdict) or self.may_stick else least_mends(self, state)[0]

    def worst_floor(self, state: State) -> float:
        return 0.0 if isinstance(state, Verdict) or self.may_stick else least_mends(self, state)[1]

    def walk(self, tests: Ints, children: Ints, worlds: Worlds) -> Paths:
        """Follow any flowchart, with loops, until the circuit closes or a child is negative."""
        place = self.start.place if isinstance(self.start, Situation) else self.access.start
        chores = np.column_stack((self.costs, self._durations))
        return walk_flowchart(
            self.workplace, self.approaches(place), chores, tests, children, worlds
        )

    def approaches(self, place: Place) -> Approaches:
        made = np.array([name in place.made for name in self.access.setups], np.int64)
        return self._approaches._replace(site=self._sites[place.site], made=made)

    @cached_property
    def _durations(self) -> Floats:
        return np.array([action.duration or 0.0 for action in self.actions])

    def without(self, state: State, tests: frozenset[int]) -> Self:
        other = super().without(state, tests)
        other.may_stick = bool(unmendable(other))
        return other

    def needed(self, test: int) -> str:
        lost = unmendable(self.without(self.start, frozenset([test])))
        return f"nothing else shows a fault in {some_of(lost)}" if lost else ""


walk_work.register(RestoreProblem, lambda problem: 5 + problem.size)
