"""Troubleshooting on a D-matrix: test, and replace units, until the equipment works.

This file has the model and the goal of that `Job`. A *unit* is a part that can be replaced, and
each fault belongs to one. A mend is one more action of `FaultModel` (`faults.py`), which shows the
outcome CURES under the faults of its units. A test is *sure* if it has just one possible outcome
under each fault. A replacement that *needs proof* may not be made just to see whether it helps.

The odds are those of one fault at a time. With several at once, a test fails if any of them would
fail it, and some outcome may then fit no single fault. Work goes on all the same. A flowchart ends
by replacing the units in turn (`field/tails.py`), and a guided diagnosis goes on from
`after_contradiction`.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ....networks.action import Action
from ....networks.arrays import Bools, Ints
from ....networks.errors import InputError
from ....networks.matrix import DMatrix
from ....networks.matrix.coverage import FAULT_FREE
from ....networks.matrix.rows import bits_of, indices_of
from ....networks.outcomes import TWO_WAY
from ....networks.verdict import Verdict
from ....networks.wording import Rating
from ..goal import RESTORED, Restore
from ..kinds import MATRIX_RESTORE
from ..model import CURES
from ..situation import Facts, Situation
from ..tariff import Tariff
from .faults import FaultModel, Suspects

NOT_KNOWN = -1
"""In place of the outcome that an action has when nothing is wrong."""


class UnitModel(FaultModel):
    """The equipment is known to be faulty, so `plain` is the matrix without a row for no fault."""

    def __init__(self, matrix: DMatrix, actions: Sequence[Action]) -> None:
        """`actions` are the matrix's tests, the replacement of each unit, and any repairs."""
        faults = [at for at, name in enumerate(matrix.faults) if not FAULT_FREE.fullmatch(name)]
        if not faults:
            raise InputError("the matrix has no fault to mend; add a row for each")
        faulty = matrix.among(faults, list(matrix.listed)).described((), matrix.actions.units)
        super().__init__(faulty, actions)
        self.whole = matrix
        """The matrix as the user gave it, with any row for no fault."""
        self.is_mend: Bools = ~self.is_test
        self.needs_proof: Bools = np.array([action.needs_proof for action in actions])
        numbers = {action.label: at for at, action in enumerate(actions)}
        self.replacements = np.array([numbers[f"replace {unit}"] for unit in self.units])
        """The action that replaces each unit."""
        self.cures: Bools = (self.shows[:, :, CURES] > 0) & self.is_mend[:, None]
        """`[action, fault]`: whether the action can mend the fault."""

    def _in_play_among(self, live: int) -> Bools:
        """A mend still matters while it can cure a live fault, even if it tells none apart."""
        return super()._in_play_among(live) | self.cures[:, indices_of(live)].any(axis=1)

    def useful(self, state: Situation) -> Bools:
        """The tests that can tell faults apart and are not doubted, and the mends that may cure.

        A mend that needs proof is the last resort. It waits while some useful test has not been
        read. It also waits while another suspect can be swapped without proof, unless there is an
        unsure reading to go by.
        """
        known = state.known
        tests = super().useful(state) & self.is_test
        tests[list(known.doubted)] = False
        mends = self.is_mend & (self.posterior(known).chances[:, CURES] > 0)
        without_proof = mends & ~self.needs_proof

        read = [test for test, _ in known.readings]
        has_unread_test = np.delete(tests & self.allowed, read).any()
        has_swap = (without_proof & self.allowed)[self.replacements].any()
        must_wait = has_unread_test or (has_swap and not read)
        return tests | (without_proof if must_wait else mends)

    def allows(self, state: Situation, action: int) -> bool:
        """Whether a written procedure may take this action now.

        A mend that needs proof must be one that is offered. But unsure tests can prove nothing, so
        if the job has any, that mend is allowed at any time after the first action.
        """
        if not self.needs_proof[action]:
            return super().allows(state, action)
        has_unsure_reading = bool(state.facts) and not self.is_sure[self.is_test].all()
        return has_unsure_reading or bool(self.offered(state)[action])

    # Several faults at once

    @cached_property
    def sound_outcomes(self) -> Ints:
        """What each test shows when nothing is wrong. It is NOT_KNOWN for a mend.

        It is read from the user's row for no fault. Without one, a test that passes or fails is
        taken to pass, and any other is NOT_KNOWN.
        """
        whole = self.whole
        fault_free = [at for at, name in enumerate(whole.faults) if FAULT_FREE.fullmatch(name)]
        outcomes = np.full(len(self.actions), NOT_KNOWN)
        for test in range(len(whole.names)):
            if fault_free:
                outcomes[test] = whole.cells[fault_free[0], test]
            elif whole.outcomes(test) in TWO_WAY:
                outcomes[test] = 0
        # An outcome that no fault gives may lie past the end of the model's tables.
        return np.where(outcomes < self.shows.shape[2], outcomes, NOT_KNOWN)

    @cached_property
    def clears(self) -> Bools:
        """`[action, fault]`: whether the action *clears* the fault, however many others there are.

        A mend clears a fault that it is certain to cure. A test clears, by showing its sound
        outcome, each fault under which it never shows that outcome.
        """
        # A mend's outcome 0 is that it did not cure.
        quiet_outcomes = np.where(self.is_mend, 0, self.sound_outcomes)
        goes_unnoticed = self.shows[np.arange(len(self.actions)), :, quiet_outcomes]
        can_clear = self.is_mend | (self.sound_outcomes != NOT_KNOWN)
        return (goes_unnoticed == 0) & can_clear[:, None]

    def after_contradiction(self, state: Situation, action: int, outcome: int) -> Suspects | None:
        """What to take as known after an outcome that no live fault explains.

        Such a test is doubted: its outcome is ignored, and it is not offered again. A surprising
        cure ends the work anyway. If a mend that had to cure has not, there was more than one
        fault, and the diagnosis starts again among those that are not cleared.
        """
        known = state.known
        if self.is_test[action]:
            return known._replace(doubted=known.doubted | {action})
        if outcome == CURES:
            return known
        return self._uncleared((*state.facts, (action, outcome)))

    def _uncleared(self, facts: Facts) -> Suspects | None:
        """The faults that no mend or passed test among `facts` has cleared.

        If there are none, a test has misled, and the result is those that no mend has cleared. It
        is None if there are none of those either.
        """
        mends = [action for action, _ in facts if self.is_mend[action]]
        passed = [action for action, outcome in facts if outcome == self.sound_outcomes[action]]
        is_unmended = ~np.any(self.clears[mends], axis=0)
        is_unpassed = ~np.any(self.clears[passed], axis=0)
        live = bits_of(is_unmended & is_unpassed) or bits_of(is_unmended)
        return Suspects(live) if live else None


class RestoreUnits(Restore[UnitModel]):
    """The work ends when a mend cures the fault."""

    def kind(self, model: UnitModel) -> str:
        return MATRIX_RESTORE

    def purpose(self, model: UnitModel) -> str:
        return "make it work again"

    def conclusion(self, model: UnitModel, verdict: Verdict) -> str:
        return "it works again" if verdict == RESTORED else str(verdict)

    def ratings(self, model: UnitModel, tariff: Tariff, state: Situation) -> list[Rating]:
        """Each offered action with its chance of being the cure, its price and its gain per price.

        A mend gains its chance of being the cure. For a test, the chance of an outcome other than
        the sound one is shown in that place. It gains half the Gini impurity of its outcomes, (1 −
        Σ p²) / 2, which is p(1 − p) if there are two.
        """
        ratings = []
        for action in np.flatnonzero(model.offered(state)).tolist():
            chances = np.array(model.chances(state, action))
            price = tariff.price(state.place, action)
            sound = max(model.sound_outcomes[action], 0)  # outcome 0 stands in for NOT_KNOWN
            cure = float(np.delete(chances, sound).sum())
            gain = cure if model.is_mend[action] else float(1 - chances @ chances) / 2
            merit = gain / price if price else None
            ratings.append(Rating(model.actions[action], cure, price, merit))
        return ratings
