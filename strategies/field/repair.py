"""The restore job on a D-matrix: test, and replace units, until the equipment works.

The odds are those of one fault at a time. With several at once, a test fails if any of them would
fail it, and some outcome then fits no single fault. Work goes on all the same: a flowchart by its
`last_steps`, and a session by starting again among the faults that nothing has cleared.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Floats, Ints
from ...networks.errors import InputError
from ...networks.matrix import DMatrix
from ...networks.matrix.coverage import FAULT_FREE
from ...networks.matrix.rows import bits_of, indices_of
from ...networks.outcomes import TWO_WAY
from ...networks.problem import Problem, Rating, Verdict
from ..problems.access import Access
from ..ties import best_first, per_cost
from .faults import FaultSearch, Suspects
from .visit import Visit, VisitKey

RESTORED = Verdict("restored")
WORKING = Suspects(0)

MOST_PAIRED = 1500
"""The most faults for which a floor looks at every pair."""


class UnitRepair(FaultSearch):
    source: DMatrix

    def __init__(self, matrix: DMatrix, work: Sequence[Action], access: Access) -> None:
        """`work` is the matrix's tests, the replacement of each unit, and any repairs."""
        faults = [at for at, name in enumerate(matrix.faults) if not FAULT_FREE.fullmatch(name)]
        if not faults:
            raise InputError("the matrix has no fault to mend; add a row for each")
        super().__init__(matrix.among(faults, list(matrix.listed)), work, access)
        self.source, self.figure_units = matrix, matrix.figure_units
        self.mends: Bools = np.array([bool(action.mends) for action in work])
        self.needs_proof: Bools = np.array([action.needs_proof for action in work])
        self.replacements = np.array([self.test_named(f"replace {unit}") for unit in self.units])
        self.cures: Bools = (self.shows[:, :, 1] > 0) & self.mends[:, None]
        """Whether each action can mend each fault."""

    @property
    def goal(self) -> str:
        return "make it work again"

    def conclusion(self, verdict: Verdict) -> str:
        return "it works again" if verdict == RESTORED else str(verdict)

    def settled(self, visit: Visit) -> Verdict | None:
        return None if visit.known.live else RESTORED

    def learnt(self, visit: Visit, test: int, outcome: int) -> Suspects | None:
        known = super().learnt(visit, test, outcome)
        return WORKING if known and self.mends[test] and outcome else known

    def _splitting(self, live: int) -> Bools:
        if not live:
            return np.zeros(len(self.work), np.bool_)
        return super()._splitting(live) | self.cures[:, indices_of(live)].any(axis=1)

    def offered(self, key: VisitKey) -> Bools:
        """A unit that may not be swapped waits until no test that is still unmade can clear it."""
        outlook, read = self.outlook(key.known), [test for test, _ in key.known.readings]
        tests, mends = super().offered(key) & ~self.mends, outlook.chances[:, 1] > 0
        mends &= self.mends
        tests[list(key.known.doubted)] = False
        unmade = np.delete(tests & self.allowed, read).any()
        swaps = (mends & ~self.needs_proof & self.allowed)[self.replacements].any()
        return tests | (mends & ~self.needs_proof if unmade or (swaps and not read) else mends)

    def allows(self, state: Visit, test: int) -> bool:
        """Where tests are unsure, none proves a fault: a procedure may go by any reading."""
        are_tests_sure = self.is_sure[~self.mends].all()
        is_free = not self.needs_proof[test] or (state.facts and not are_tests_sure)
        return bool(is_free or self.on_offer(state)[test])

    def merits(self, state: Visit) -> list[Rating]:
        """A test's chance of being the cure is that of failing, and it is best at even odds."""
        ratings = []
        for test in self.useful_tests(state):
            chances, price = np.array(self.chances(state, test)), self.price(state, test)
            cure = float(np.delete(chances, max(self.sound[test], 0)).sum())
            gain = cure if self.mends[test] else float(1 - chances @ chances) / 2
            ratings.append(Rating(self.work[test], cure, price, gain / price if price else None))
        return ratings

    def is_over(self, state: Visit) -> bool:
        return self.verdict(state) is not None

    # Several faults at once

    @cached_property
    def sound(self) -> Ints:
        """What each action shows where nothing is wrong. -1 if that is not known."""
        whole, sound = self.source, np.full(len(self.work), -1)
        row = next((at for at, name in enumerate(whole.faults) if FAULT_FREE.fullmatch(name)), None)
        for test in range(len(whole.names)):
            usual = 0 if whole.outcomes(test) in TWO_WAY else -1
            sound[test] = usual if row is None else int(whole.cells[row, test])
        return np.where(sound < self.shows.shape[2], sound, -1)

    @cached_property
    def clears(self) -> Bools:
        """Whether each fault is gone after each mend, or absent if a test reads as it should."""
        tests = np.arange(len(self.work))
        unnoticed = self.shows[tests, :, np.where(self.mends, 0, self.sound)]
        return (unnoticed == 0) & (self.mends | (self.sound >= 0))[:, None]

    def despite(self, state: Visit, test: int, outcome: int) -> Visit | None:
        if not self.mends[test]:
            return self.moved(
                state, test, outcome, state.known._replace(doubted=state.known.doubted | {test})
            )
        if outcome:
            return self.moved(state, test, outcome, WORKING)
        facts = *state.facts, (test, outcome)
        mended: Any = self.clears[[at for at, _ in facts if self.mends[at]]].any(axis=0)
        passed: Any = self.clears[[at for at, way in facts if way == self.sound[at]]].any(axis=0)
        live = bits_of(~mended & ~passed) or bits_of(~mended)
        return self.moved(state, test, outcome, Suspects(live) if live else None)

    def last_steps(self) -> list[tuple[int, list[int]]]:
        """For each unit in turn: its replacement, and the tests that spare it if all read well."""
        costs, odds = self.prices(self.start), self.odds(self.start)
        guards = self.clears & (~self.mends & self.allowed & self.is_sure)[:, None]
        steps = []
        for unit in best_first(per_cost(odds, costs[self.replacements] + 1e-100)).tolist():
            replacement, own = int(self.replacements[unit]), self.unit_of == unit
            # A test that other units fail as well would have this one replaced in vain.
            strays = guards[:, ~own] @ self.plain.priors[~own] + 0.02
            tests, left = list[int](), own.copy()
            while (gains := guards[:, left].sum(axis=1)).any():
                tests.append(int((gains / strays / (costs + costs.mean() + 1e-100)).argmax()))
                left &= ~guards[tests[-1]]
            is_worth = self.needs_proof[replacement] or costs[tests].sum() < costs[replacement]
            if self.allowed[replacement]:
                steps.append((replacement, tests if is_worth and not left.any() else []))
        return steps

    # Floors

    @cached_property
    def _cure_prices(self) -> Floats:
        return np.where(self.cures, self.costs[:, None], np.inf).min(axis=0)

    @cached_property
    def _swap_prices(self) -> Floats:
        """What a swap wastes at the least, spread over all the faults that are in doubt then."""
        priors = self.plain.priors
        lightest = np.array(
            [priors[self.unit_of != u].min(initial=1) for u in range(len(self.units))]
        )
        weights = np.bincount(self.unit_of, priors)
        return self.costs[self.replacements] * lightest / (weights + lightest).clip(1e-300)

    @cached_property
    def _partings(self) -> Floats | None:
        """For any two faults, the least price of an action that tells their units apart."""
        if not self._is_plain or len(self.unit_of) > MOST_PAIRED:
            return None
        swaps = self._swap_prices[self.unit_of]
        least = np.minimum.outer(swaps, swaps)
        unproven = self.needs_proof[self.replacements][self.unit_of]
        swaps, apart = np.where(unproven, np.inf, swaps), np.zeros(least.shape, np.bool_)
        parted = np.minimum.outer(swaps, swaps)
        for test, column in enumerate(self.plain.cells.T):
            apart |= (differ := column[:, None] != column)
            parted[differ] = parted[differ].clip(max=self.costs[test])
        return np.where(apart, parted, least) * (self.unit_of[:, None] != self.unit_of)

    @property
    def _is_plain(self) -> bool:
        return self.is_exact and len(self.work) == len(self.plain.names) + len(self.units)

    def with_costs(self, costs: Floats) -> "UnitRepair":
        other = super().with_costs(costs)
        for name in "_cure_prices", "_swap_prices", "_partings":
            vars(other).pop(name, None)
        return other

    def work_floor(self, visit: Visit) -> float:
        """Each fault takes its cure, and what parts it from the fault that is most like it."""
        faults, weights, *_ = self.outlook(visit.known)
        prices = self._cure_prices[faults]
        if self._partings is not None:
            prices = prices + self._partings[np.ix_(faults, faults)].max(axis=1)
        return float(weights @ prices)

    def relaxed(self) -> tuple[Problem, float] | None:
        """Isolation, with each swap as one more test. Then the right unit is replaced."""
        if not self._is_plain or self.start.facts:
            return None
        matrix, swaps = self.plain, ~self.needs_proof[self.replacements]
        relaxed = DMatrix(
            matrix.faults,
            [*matrix.names, *(self.names[at] for at in self.replacements[swaps])],
            np.hstack((matrix.cells, self.cures[self.replacements[swaps]].T)),
            matrix.priors,
            np.append(self.costs[: len(matrix.names)], self._swap_prices[swaps]),
            matrix.units,
        )
        return relaxed, float(matrix.priors @ self._cure_prices)

    def unavoidable(self, actions: Bools) -> float:
        faults, weights, *_ = self.outlook(self.start.known)
        return float(weights @ ~self.cures[~actions][:, faults].any(axis=0))
