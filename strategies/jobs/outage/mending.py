"""Decision-theoretic troubleshooting of a circuit: replacements and repairs, as well as tests.

This is the model (`jobs/model.py`) of the restore job on a network. A mend closes some switches,
and its outcome, OPEN or CLOSED, is then the state of the whole circuit. A replacement closes one
switch for certain. A repair closes several. An *unsure* repair may fail, for all of them at once,
and would then fail again, so it is tried only once.

It extends `SwitchModel` (`switches.py`), and uses these of its terms:

- `known` is a `Knowledge`: the worlds that are still possible, the counts of readings that may be
  wrong, and the unsure repairs `tried`. Readings are *stale* once their switches have been mended.
- `prior.marginals(known)` has the odds of each switch and stage, indexed by OPEN and CLOSED.
- A switch is `mattering` if a stage that may be open, or a section test, still depends on it.
- Action i is the *own test* of switch i. The replacements follow, and then the *others*: section
  tests and repairs. An action is *barred* if it does not exist or has been skipped.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from ....networks.action import Action
from ....networks.arrays import Bools
from ....networks.errors import UnfitError
from ....networks.network import CLOSED, OPEN, Network
from ...knowledge import Alarm, Knowledge
from ...knowledge.evidence import UNKNOWN
from ..readings import MOST_READINGS
from ..situation import Situation
from ..tariff import Tariff
from .switches import SwitchModel


class MendingModel(SwitchModel):
    most_readings = MOST_READINGS
    has_mends = True

    def __init__(
        self,
        network: Network,
        actions: Iterable[Action] | None = None,
        alarm: Alarm | None = None,
        recovers: Iterable[str] = (),
    ) -> None:
        if network.formula.has_negated_switch:
            raise UnfitError(
                "the restore job needs a circuit that no repair opens; "
                'remove each NOT, or use job = "check"'
            )
        super().__init__(network, actions, alarm, recovers)
        numbering = self.numbering
        others = range(numbering.first_other, len(self.actions))
        self.listed = [*network.listed, *map(numbering.replacement_of, network.listed), *others]
        self.repairs = [action for action in others if not self.is_test[action]]
        self.sections = np.array([action for action in others if self.is_test[action]], np.int64)
        """The numbers of the section tests, as `repairs` has those of the repairs."""
        replacements = self.actions[numbering.replacements]
        self.needs_proof: Bools = np.array([action.needs_proof for action in replacements])
        """Whether each switch may be replaced only once it is shown to be open."""

    def look_at(self, switch: int) -> int:
        """The action that rules a switch out: its test, or its replacement if it has none."""
        return self.numbering.replacement_of(switch) if switch in self.barred else switch

    # Mends

    def chances(self, state: Situation, action: int) -> Sequence[float]:
        if self.is_test[action]:
            return super().chances(state, action)
        mended = self.inference.after_mending(state.known, int(action))
        return self.prior.odds(mended, self.inference.circuit)[0].tolist()

    def learnt(self, state: Situation, action: int, outcome: int) -> Knowledge | None:
        if self.is_test[action]:
            return super().learnt(state, action, outcome)
        if outcome == CLOSED:  # the work is over, so only whether that can happen matters
            return state.known if self.chances(state, action)[CLOSED] else None
        mended = self.inference.after_mending(state.known, action)
        return self.inference.given(mended, self.inference.circuit, OPEN)

    def after_contradiction(self, state: Situation, action: int, outcome: int) -> Knowledge | None:
        """What to go on from if a mend that had to close the circuit has not.

        A reading was wrong, or more has failed since. So the work starts again, knowing only that
        this mend was no cure, if even that is possible. Any other contradiction gives None.
        """
        if self.is_test[action] or outcome == CLOSED:
            return None
        return self.learnt(Situation(self.start, state.place), action, OPEN) or self.start

    def faults_left(self, known: Knowledge, cure: int) -> list[int]:
        """The switches that are certain to be open once the mend `cure` has closed the circuit."""
        mended = self.inference.after_mending(known, cure)
        restored = self.inference.given(mended, self.inference.circuit, CLOSED) or mended
        return np.flatnonzero(self.prior.marginals(restored).switches[:, CLOSED] == 0).tolist()

    # Which actions are offered

    def useful(self, state: Situation) -> Bools:
        """The useful tests, and the mends of switches that matter and may be open.

        A switch that needs proof is offered its test in place of its replacement, until it has been
        shown open.
        """
        known = state.known
        useful = super().useful(state)
        worth_mending = self._worth_mending(known)
        unproven = self.needs_proof & ~self.shown_open(known)
        useful[self.numbering.own_tests] |= worth_mending & unproven
        useful[self.numbering.replacements] = worth_mending & ~unproven
        for repair in self.repairs:
            is_new = repair not in known.tried
            useful[repair] = is_new and worth_mending[self.inference.switches_of[repair]].any()
        return useful

    def allows(self, state: Situation, action: int) -> bool:
        """Whether a written procedure may take this action now, useful or not.

        A replacement that needs proof is allowed once its switch has been shown open. A false alarm
        leaves no trace in the state once its switch is known to be closed. So the replacement of
        such a switch is allowed too, since its test may have read open.
        """
        if action in self.barred:
            return False
        if not self.actions[action].needs_proof:
            return True
        switch = self.numbering.switch_of(action)
        may_have_misread = self.actions[switch].false_alarm > 0
        is_closed = not self.may_be_open(state.known)[switch]
        return bool(self.shown_open(state.known)[switch] or (is_closed and may_have_misread))

    def shown_open(self, known: Knowledge) -> Bools:
        """Whether each switch is surely open, or has read open since it was last mended."""
        shown = self.prior.marginals(known).switches[:, CLOSED] == 0
        for readings in known.readings:
            if self.numbering.is_own_test(readings.test) and readings.opens:
                shown[readings.test] |= not readings.is_stale
        return shown

    def informative(self, known: Knowledge) -> Bools:
        return super().informative(known) | self._repair_indicators(known)

    def _repair_indicators(self, known: Knowledge) -> Bools:
        """The switches that can show whether an unsure repair has worked, now or once it is tried.

        A repair works on all its switches or on none. So a test of any of them tells of the others,
        even if that switch does not matter to the circuit.
        """
        inference = self.inference
        indicators = np.zeros(self.size, np.bool_)
        for repair in inference.unsure_repairs:
            switches = inference.switches_of[repair]
            if repair in known.tried:
                is_awaited = known.values[inference.luck_levels[repair]] == UNKNOWN
            else:
                is_awaited = self._worth_mending(known)[switches].any()
            indicators[switches] |= is_awaited
        return indicators

    def _worth_mending(self, known: Knowledge) -> Bools:
        return self.mattering(known) & self.may_be_open(known)

    # Which states are equal

    def canonical_state(self, state: Situation, tariff: Tariff) -> Situation:
        """`state` less what no sensible plan can use, so that many more states are equal.

        A stage is *in play* if it may be open or has a switch that matters. A switch outside those
        stages is *idle*, unless it is a repair indicator: nothing is gained by testing or mending
        it. Idle switches are taken as closed, and the set-ups that no action still wanted needs are
        taken as not made. The result misjudges only pointless actions, such as an idle switch's
        test.
        """
        stage_of = self.inference.stage_of
        # The last entry stands for the switches of no stage.
        stages_in_play = np.append(self.prior.marginals(state.known).stages[:, OPEN] > 0, False)
        stages_in_play[stage_of[self.mattering(state.known)]] = True
        indicators = self._repair_indicators(state.known)
        is_idle = ~stages_in_play[stage_of] & ~indicators & self.may_be_open(state.known)
        simpler = Situation(self._taken_as_closed(state.known, is_idle), state.place)
        if not state.place.made:
            return simpler

        numbering = self.numbering
        # The actions that are offered now, and those that may come to be offered later.
        wanted = self.offered(simpler).copy()
        wanted[numbering.own_tests] |= indicators
        wanted[numbering.replacements] |= self.mattering(simpler.known)
        if self.inference.non_stage_tests:  # some section cuts across stages, so keep them all
            wanted[numbering.others] = True
        else:  # keep those that read or mend a switch of a stage in play
            wanted[numbering.others] |= self.cover[numbering.others] @ stages_in_play[:-1]
        return Situation(simpler.known, tariff.place_for(state.place, wanted))

    def _taken_as_closed(self, known: Knowledge, switches: Bools) -> Knowledge:
        """`known` as if `switches` had been closed all along, if no other switch's odds change."""
        simpler = self.inference.supposing_closed(known, switches) if switches.any() else None
        if simpler is None:
            return known
        before = self.prior.marginals(known).switches[~switches]
        after = self.prior.marginals(simpler).switches[~switches]
        return simpler if np.allclose(after, before, rtol=1e-12, atol=0) else known

    @property
    def walk_work(self) -> float:
        """Rough microseconds for an incident, which a kernel follows through a flowchart."""
        return 5 + self.size
