"""A D-matrix whose tests may err and be repeated: one of its rows is the truth.

A chance of detection is drawn anew each time that its test is made, as an error is. An unknown
cell, and whether a repair works, are drawn once in each incident.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...networks.action import Action
from ...networks.arrays import Bools, Floats, Ints, Worlds
from ...networks.errors import InputError, LimitError
from ...networks.matrix import UNKNOWN, DMatrix
from ...networks.matrix.rows import bits_of, indices_of
from ...networks.outcomes import TWO_WAY
from ...networks.problem import Belief, Problem, Verdict, Way, ranked_beliefs
from ..knowledge.memo import Memo
from ..problems.access import Access
from ..search.work import step_work
from .problem import ROOM, FieldProblem
from .readings import MOST_READINGS, Counts, counted, luck, seeds
from .visit import Visit, VisitKey

MOST_CELLS = 20_000_000
FAINT = 1e-60


class Suspects(NamedTuple):
    live: int
    """A bit for each fault that is still possible."""
    readings: tuple[tuple[int, Counts], ...] = ()
    """Of the actions whose outcomes bear unequally on those, or on what they will show again."""
    doubted: frozenset[int] = frozenset()
    """The tests that showed what no single fault explains, and that are left aside."""


class Outlook(NamedTuple):
    faults: Ints
    weights: Floats
    """The chance of each of those faults."""
    ahead: Floats
    """For each action and each of them, the chance of each outcome."""
    chances: Floats
    odds: Floats
    """Of each unit."""


class FaultSearch(FieldProblem):
    plain: DMatrix

    def __init__(
        self,
        matrix: DMatrix,
        work: Sequence[Action],
        access: Access,
        wrong_verdict_cost: float | None = None,
    ) -> None:
        """`work` starts with the matrix's tests, in its order."""
        blamed = matrix.units or matrix.faults
        numbers = {unit: at for at, unit in enumerate(dict.fromkeys(blamed))}
        self.units, self.unit_of = tuple(numbers), np.array([numbers[unit] for unit in blamed])
        held = (
            [matrix.faults[at] for at in np.flatnonzero(self.unit_of == u)]
            for u in range(len(numbers))
        )
        answers = list(map(Verdict, self.units, map(tuple, held)))
        known = Suspects((1 << len(blamed)) - 1)
        super().__init__(matrix, work, access, known, wrong_verdict_cost, answers)
        self._tabulate()
        room = max(2_000_000 // self.shows.size, 10) * 10
        self._outlooks, self._likelihoods = Memo(room), Memo(room)
        self._splits, self._steps = Memo(ROOM), Memo(ROOM)

    def _tabulate(self) -> None:
        matrix, count = self.plain, len(self.plain.names)
        width = int(matrix.rows.widths.max(initial=2))
        if len(self.work) * len(matrix.faults) * width > MOST_CELLS:
            raise LimitError(
                f"this job takes {MOST_CELLS:,} actions times faults times outcomes; "
                "split the matrix by subsystem"
            )
        self.is_true = true = np.zeros((len(self.work), len(matrix.faults), width))
        """For each action and fault, the chance of each outcome before any error."""
        self.is_fixed = np.zeros(true.shape[:2], np.bool_)
        """Where that is in doubt, and is drawn only once."""
        self.errors = np.tile(np.eye(width), (len(self.work), 1, 1))
        true[:count], self.is_fixed[:count] = (
            matrix.cells.T[..., None] == np.arange(width),
            matrix.cells.T == UNKNOWN,
        )
        for test, fault in np.argwhere(self.is_fixed).tolist():
            true[test, fault, : matrix.rows.widths[test]] = 1 / matrix.rows.widths[test]
        for fault, test, chance in matrix.detection_chances:
            true[test, fault, :2], self.is_fixed[test, fault] = (1 - chance, chance), False
        for at, action in enumerate(self.work):
            if action.mends:
                mended = np.isin(self.unit_of, list(map(self.units.index, action.mends)))
                true[at, :, 1], self.is_fixed[at] = (
                    mended * action.success,
                    mended & (action.success < 1),
                )
                true[at, :, 0] = 1 - true[at, :, 1]
            elif action.errs and matrix.outcomes(at) not in TWO_WAY:
                raise InputError(
                    f"{action.name} has a miss or a false_alarm, so its cells must be pass or fail"
                )
            elif action.errs:
                alarm, miss = action.false_alarm, action.miss
                self.errors[at, :2, :2] = (1 - alarm, alarm), (miss, 1 - miss)
        self._is_drawn_anew = (true.max(axis=2) < 1) & ~self.is_fixed
        self.shows = true @ self.errors
        self.is_sure = (self.shows.max(axis=2) == 1).all(axis=1)
        """Whether each action has one outcome under each fault."""
        self.is_exact = bool(self.is_sure.all())
        is_even = [action.errs and action.miss == action.false_alarm for action in self.work]
        self._cancels = is_even & (true.max(axis=2) == 1).all(axis=1)

    # What is known

    def _likelihood(self, test: int, counts: Counts) -> tuple[Floats, Floats, int]:
        """Under each fault, the chance of these readings and of the next; and the faults left."""
        shows, errors, fixed = self.shows[test], self.errors[test], self.is_fixed[test]
        truths = self.is_true[test] * (errors**counts).prod(axis=1)
        likelihood = np.where(fixed, truths.sum(axis=1), (shows**counts).prod(axis=1))
        ahead = truths @ errors / truths.sum(axis=1, keepdims=True).clip(1e-300)
        return likelihood, np.where(fixed[:, None], ahead, shows), bits_of(likelihood > 0)

    def learnt(self, visit: Visit, test: int, outcome: int) -> Suspects | None:
        return self._steps.of(self._step, visit.known, test, outcome)

    def _step(self, known: Suspects, test: int, outcome: int) -> Suspects | None:
        readings = dict(known.readings)
        counts = readings.pop(test, (0,) * self.shows.shape[2])
        counts = counted(counts, outcome, self._cancels[test])
        if not (live := known.live & self._likelihoods.of(self._likelihood, test, counts)[2]):
            return None
        readings |= {test: counts} if any(counts) and not self.is_sure[test] else {}
        in_play = self.in_play(Suspects(live)) if readings else ()
        kept = tuple(pair for pair in sorted(readings.items()) if in_play[pair[0]])
        return Suspects(live, kept, known.doubted)

    def in_play(self, known: Suspects) -> Bools:
        return self._splits.of(self._splitting, known.live)

    def _splitting(self, live: int) -> Bools:
        shows = self.shows[:, faults := indices_of(live)]
        return (shows != shows[:, :1]).any(axis=(1, 2)) | self.is_fixed[:, faults].any(axis=1)

    @property
    def is_small(self) -> bool:
        return super().is_small or self.is_exact

    def outlook(self, known: Suspects) -> Outlook:
        return self._outlooks.of(self._outlook, known)

    def _outlook(self, known: Suspects) -> Outlook:
        faults = indices_of(known.live)
        weights = self.plain.priors[faults].clip(FAINT)
        ahead = self.shows.take(faults, axis=1)  # in one block, unlike `shows[:, faults]`
        for test, counts in known.readings:
            likelihood, then, _ = self._likelihoods.of(self._likelihood, test, counts)
            weights, ahead[test] = weights * likelihood[faults], then[faults]
            weights = (weights / weights.max()).clip(FAINT**3)
        weights /= weights.sum()
        odds = np.bincount(self.unit_of[faults], weights, len(self.units)).astype(float)
        return Outlook(faults, weights, ahead, weights @ ahead, odds)

    def work_chances(self, visit: Visit, test: int) -> Sequence[float]:
        return self.outlook(visit.known).chances[test, : len(self.outcomes(test))].tolist()

    def offered(self, key: VisitKey) -> Bools:
        outlook = self.outlook(key.known)
        differences = abs(outlook.ahead[:, 1:] - outlook.ahead[:, :-1])
        offered = differences.max(axis=(1, 2), initial=0) > 1e-12
        # Even where the next reading is alike under all faults, a later one may repeat it under
        # some of them and be drawn anew under others.
        may_repeat = self.is_fixed[:, outlook.faults].any(axis=1)
        offered |= may_repeat & self._is_drawn_anew[:, outlook.faults].any(axis=1)
        offered[self.exhausted(key.known)] = False
        return offered & (np.count_nonzero(outlook.odds) > 1)

    def exhausted(self, known: Suspects) -> list[int]:
        return [test for test, counts in known.readings if sum(counts) >= MOST_READINGS]

    def doubt_of_truth(self, visit: Visit, test: int) -> float:
        """A chance of detection is a truth of its own, as it says how the readings are drawn."""
        faults, weights, *_ = self.outlook(visit.known)
        truths, is_fixed = self.is_true[test, faults], self.is_fixed[test, faults]
        counts = dict(visit.known.readings)[test]
        cells = truths[is_fixed] * (self.errors[test] ** counts).prod(axis=1)
        outcomes = weights[is_fixed] @ (cells / cells.sum(axis=1, keepdims=True))
        kinds = np.vstack((truths[~is_fixed], np.eye(len(outcomes))))
        _, kind = np.unique(kinds, axis=0, return_inverse=True)
        chances = np.bincount(kind, np.append(weights[~is_fixed], outcomes))
        return float(np.sort(chances)[:-1].sum())

    def odds(self, visit: Visit) -> Floats:
        return self.outlook(visit.known).odds

    def settled(self, visit: Visit) -> Verdict | None:
        return None

    def joint(self, visit: Visit) -> Floats:
        """For each action, the chance of each outcome together with each unit."""
        faults, weights, ahead, _, odds = self.outlook(visit.known)
        shares = (self.unit_of[faults, None] == np.flatnonzero(odds)) * weights[:, None]
        return ahead.transpose(0, 2, 1) @ shares

    def beliefs(self, state: Visit) -> list[Belief]:
        if not state.known.live:
            return []
        faults, weights, *_ = self.outlook(state.known)
        return ranked_beliefs([self.plain.faults[fault] for fault in faults], weights)

    def example(self, state: Visit, way: Way) -> str:
        return "".join(f"the fault {belief.label}" for belief in self.beliefs(state)[:1])

    # Floors

    @cached_property
    def _twins(self) -> Ints:
        """Faults share a number if no action can tell them apart."""
        cells = np.dstack((self.shows, self.is_fixed)).transpose(1, 0, 2)
        return np.unique(cells.reshape(len(cells), -1), axis=0, return_inverse=True)[1]

    def work_floor(self, visit: Visit) -> float:
        """One more test, and the risk that is left among twins of different units."""
        faults, weights, *_ = self.outlook(visit.known)
        width = len(self.units)
        pairs, which = np.unique(self._twins[faults] * width + self.unit_of[faults], False, True)
        likeliest = np.zeros(len(self._twins))
        np.maximum.at(likeliest, pairs // width, np.bincount(which, weights))
        risk = (self.wrong_verdict_cost or 0) * max(1 - likeliest.sum() - 1e-15, 0)
        return risk + self.costs[: len(self.work)][self.of_use(visit)].min(initial=np.inf)

    def relaxed(self) -> tuple[Problem, float] | None:
        return None

    def unavoidable(self, actions: Bools) -> float:
        return 0.0

    # Worlds

    def draw(self, rng: np.random.Generator, count: int) -> Worlds:
        faults, weights, *_ = self.outlook(self.start.known)
        return _worlds_of(rng.choice(faults, count, p=weights), rng)

    def rare_worlds(self, rng: np.random.Generator, count: int) -> Worlds:
        return _worlds_of(indices_of(self.start.known.live), rng)

    def read(self, worlds: Worlds, tests: Ints, times: Ints) -> Ints:
        def drawn(chances: Floats, key: Ints) -> Ints:
            return (chances.cumsum(axis=1)[:, :-1] <= luck(worlds, tests, key)[:, None]).sum(axis=1)

        faults = _faults_in(worlds)
        if self.is_exact:
            return self.shows[tests, faults].argmax(axis=1)
        truths = drawn(self.is_true[tests, faults], 2 * times * ~self.is_fixed[tests, faults])
        return drawn(self.errors[tests, truths], 2 * times + 1)

    def truths(self, worlds: Worlds) -> Ints:
        return self.unit_of[_faults_in(worlds)]


def _worlds_of(faults: Ints, rng: np.random.Generator) -> Worlds:
    """Each row: the number of the fault, in two bytes, and a seed."""
    return np.hstack((faults[:, None].astype("<u2").view(np.uint8), seeds(rng, len(faults))))


def _faults_in(worlds: Worlds) -> Ints:
    return worlds[:, 0] + 256 * worlds[:, 1].astype(np.int64)


step_work.register(FaultSearch, lambda job: 45 + job.shows.size / 150)
