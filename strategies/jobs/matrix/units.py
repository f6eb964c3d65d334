"""Troubleshooting on a D-matrix: test, and replace units, until the equipment works.

A mend is one more action of `FaultModel`, which "shows" a cure under the faults of its units. The
odds are those of one fault at a time. With several at once, a test fails if any of them would fail
it, and some outcome then fits no single fault. Work goes on all the same: a flowchart by its tail,
and a session by starting again among the faults that nothing has cleared.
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
        return super()._in_play_among(live) | self.cures[:, indices_of(live)].any(axis=1)

    def useful(self, state: Situation) -> Bools:
        """A unit that needs proof is replaced only when nothing else can clear it.

        So it waits while some useful test has not been read. Until an unsure reading has been
        taken, it also waits while another suspect can be swapped.
        """
        known = state.known
        tests = super().useful(state) & self.is_test
        tests[list(known.doubted)] = False
        mends = self.is_mend & (self.posterior(known).chances[:, CURES] > 0)
        free_mends = mends & ~self.needs_proof

        read = [test for test, _ in known.readings]
        has_unread_test = np.delete(tests & self.allowed, read).any()
        has_swap = (free_mends & self.allowed)[self.replacements].any()
        must_wait = has_unread_test or (has_swap and not read)
        return tests | (free_mends if must_wait else mends)

    def allows(self, state: Situation, action: int) -> bool:
        """Where tests are unsure, none proves a fault, so a procedure may go by any reading."""
        if not self.needs_proof[action]:
            return super().allows(state, action)
        has_unsure_reading = bool(state.facts) and not self.is_sure[self.is_test].all()
        return has_unsure_reading or bool(self.offered(state)[action])

    # Several faults at once

    @cached_property
    def sound_outcomes(self) -> Ints:
        """What each action shows when nothing is wrong, or NOT_KNOWN."""
        whole = self.whole
        fault_free = [at for at, name in enumerate(whole.faults) if FAULT_FREE.fullmatch(name)]
        outcomes = np.full(len(self.actions), NOT_KNOWN)
        for test in range(len(whole.names)):
            if fault_free:
                outcomes[test] = whole.cells[fault_free[0], test]
            elif whole.outcomes(test) in TWO_WAY:
                outcomes[test] = 0
        return np.where(outcomes < self.shows.shape[2], outcomes, NOT_KNOWN)

    @cached_property
    def clears(self) -> Bools:
        """`[action, fault]`: whether the fault is surely gone after the mend, or surely absent if
        the test reads as it should. That holds however many other faults there are."""
        quiet_outcomes = np.where(self.is_mend, 0, self.sound_outcomes)
        goes_unnoticed = self.shows[np.arange(len(self.actions)), :, quiet_outcomes]
        can_clear = self.is_mend | (self.sound_outcomes != NOT_KNOWN)
        return (goes_unnoticed == 0) & can_clear[:, None]

    def after_contradiction(self, state: Situation, action: int, outcome: int) -> Suspects | None:
        known = state.known
        if self.is_test[action]:
            return known._replace(doubted=known.doubted | {action})
        if outcome == CURES:
            return known
        return self._uncleared((*state.facts, (action, outcome)))

    def _uncleared(self, facts: Facts) -> Suspects | None:
        """The faults that no mend or passed test has cleared, or else those that no mend has."""
        mends = [action for action, _ in facts if self.is_mend[action]]
        passed = [action for action, outcome in facts if outcome == self.sound_outcomes[action]]
        is_unmended = ~np.any(self.clears[mends], axis=0)
        is_unpassed = ~np.any(self.clears[passed], axis=0)
        live = bits_of(is_unmended & is_unpassed) or bits_of(is_unmended)
        return Suspects(live) if live else None


class RestoreUnits(Restore[UnitModel]):
    def kind(self, model: UnitModel) -> str:
        return MATRIX_RESTORE

    def purpose(self, model: UnitModel) -> str:
        return "make it work again"

    def conclusion(self, model: UnitModel, verdict: Verdict) -> str:
        return "it works again" if verdict == RESTORED else str(verdict)

    def ratings(self, model: UnitModel, tariff: Tariff, state: Situation) -> list[Rating]:
        """A mend gains its chance of being the cure. A test's "cure" is its chance of failing.

        A test gains half the Gini impurity of its outcomes, which is p(1 − p) if there are two.
        """
        ratings = []
        for action in np.flatnonzero(model.offered(state)).tolist():
            chances = np.array(model.chances(state, action))
            price = tariff.price(state.place, action)
            cure = float(np.delete(chances, max(model.sound_outcomes[action], 0)).sum())
            gain = cure if model.is_mend[action] else float(1 - chances @ chances) / 2
            merit = gain / price if price else None
            ratings.append(Rating(model.actions[action], cure, price, merit))
        return ratings
