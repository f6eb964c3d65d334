"""Sequential diagnosis with unreliable tests: just one fault of a D-matrix is present.

This is the model (`jobs/model.py`) that tells a `Job` on a D-matrix what each action shows. A fault
is a row, and belongs to a *unit*, the part that is blamed or replaced for it. By Bayes's rule, a
fault's weight is its prior times the likelihood of all the readings under it.

Each reading comes about in two steps. The *truth* is what the test should show under the fault, and
a miss or a false alarm may then turn it into the other outcome. Of two outcomes, 0 is a pass and 1
a fail. A mend is treated as a test whose outcome 1, CURES, says that it has worked.

The truth itself may be in doubt in two ways. A cell with a chance of detection is *drawn anew* each
time that its test is made, as an error is. An unknown cell, and whether a repair works, are *drawn
once* in an incident, so that later readings tell of the same draw. An action is *sure* if it has
just one possible outcome under each fault.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....networks.action import Action
from ....networks.arrays import Bools, Floats, Ints, Worlds
from ....networks.errors import InputError, LimitError
from ....networks.luck import draw_seeds, luck_of_each
from ....networks.matrix import UNKNOWN, DMatrix
from ....networks.matrix.rows import bits_of, indices_of
from ....networks.outcomes import TWO_WAY
from ....networks.verdict import Verdict
from ....networks.wording import Belief, Way, ranked_beliefs
from ...memo import Memo
from ..model import CURES, ROOM
from ..readings import Counts, counted
from ..situation import Situation
from ..static_model import BayesianModel

MOST_CELLS = 20_000_000
"""The most entries in a table of actions by faults by outcomes."""

LEAST_WEIGHT = 1e-60
"""The least prior of a fault, so that one that is possible never has the weight 0. Its cube is the
least weight after readings, relative to the likeliest fault, and is still far from underflow."""

_ROUNDING = 1e-12
"""Chances that differ by no more than this count as equal."""


class Suspects(NamedTuple):
    """What is known. It is the `known` of this model's states."""

    live: int
    """Bit i is set if fault i is still possible, or *live*."""
    readings: tuple[tuple[int, Counts], ...] = ()
    """Each unsure action that is still in play, with how often it has shown each outcome. A sure
    action needs no entry, as `live` holds all that it has shown.
    """
    doubted: frozenset[int] = frozenset()
    """The tests that showed what no single fault explains, and that are left aside."""


class Posterior(NamedTuple):
    """The odds that follow from what is known."""

    faults: Ints
    """The faults that are still possible."""
    weights: Floats
    """The chance of each of those faults."""
    ahead: Floats
    """`ahead[action, i, outcome]` is the chance that the action shows that next, if `faults[i]`."""
    chances: Floats
    """`chances[action, outcome]` is the mean of `ahead` over the faults, by their weights."""
    odds: Floats
    """The chance that each unit is the faulty one."""


class _Likelihood(NamedTuple):
    """What some readings of one action say of each fault."""

    of_readings: Floats
    """The chance of those readings, in a given order, under each fault."""
    ahead: Floats
    """`ahead[fault, outcome]` is the chance of that outcome at the next reading."""
    live: int
    """A bit for each fault under which the readings are possible."""


class FaultModel(BayesianModel):
    """The answers are the units. In a matrix that names none, each fault is a unit of its own."""

    plain: DMatrix

    def __init__(self, matrix: DMatrix, actions: Sequence[Action]) -> None:
        """`actions` starts with the matrix's tests, in its order. Any mends follow."""
        super().__init__(matrix, actions, Suspects((1 << len(matrix.faults)) - 1))
        blamed = matrix.units or matrix.faults
        self.units = tuple(dict.fromkeys(blamed))
        numbers = {unit: at for at, unit in enumerate(self.units)}
        self.unit_of = np.array([numbers[unit] for unit in blamed])
        """The number of each fault's unit."""
        self.answers = [self._verdict_on(unit) for unit in range(len(self.units))]

        width = int(matrix.rows.widths.max(initial=2))
        if len(actions) * len(matrix.faults) * width > MOST_CELLS:
            raise LimitError(
                f"this job takes {MOST_CELLS:,} actions times faults times outcomes; "
                "split the matrix by subsystem"
            )
        self.truth_chances, self.is_drawn_once = self._truth_tables(width)
        """`truth_chances[action, fault, truth]` is the chance of that truth.
        `is_drawn_once[action, fault]` says whether the truth is in doubt, and is drawn once."""
        self.confusions = self._confusion_tables(width)
        """`[action, truth, outcome]`: the chance of that outcome, given that truth."""
        self.shows = self.truth_chances @ self.confusions
        """`[action, fault, outcome]`: the chance of that outcome at the first reading."""
        self.is_sure: Bools = (self.shows.max(axis=2) == 1).all(axis=1)
        """Whether each action has just one outcome under each fault."""
        self.is_exact = bool(self.is_sure.all())

        has_one_truth = self.truth_chances.max(axis=2) == 1
        self._is_drawn_anew = ~has_one_truth & ~self.is_drawn_once
        errs_evenly = [action.errs and action.miss == action.false_alarm for action in actions]
        self._readings_cancel = errs_evenly & has_one_truth.all(axis=1)
        """Whether a pass and a fail of each action together are equally likely under all faults,
        so that Bayes's rule is the same without the pair."""

        # A posterior is as large as `shows`. A memo holds 100 of them, or twenty million numbers.
        room = max(2_000_000 // self.shows.size, 10) * 10
        self._posteriors = Memo(room)
        self._likelihoods = Memo(room)
        self._in_play = Memo(ROOM)
        self._steps = Memo(ROOM)

    def _verdict_on(self, unit: int) -> Verdict:
        faults = np.flatnonzero(self.unit_of == unit)
        return Verdict(self.units[unit], tuple(self.plain.faults[fault] for fault in faults))

    def _truth_tables(self, width: int) -> tuple[Floats, Bools]:
        """`truth_chances` and `is_drawn_once`, with room for `width` outcomes.

        An unknown cell is equally likely to be each outcome of its test.
        """
        matrix = self.plain
        chances = np.zeros((len(self.actions), len(matrix.faults), width))
        is_drawn_once = np.zeros(chances.shape[:2], np.bool_)
        tests = slice(len(matrix.names))
        chances[tests] = matrix.cells.T[..., None] == np.arange(width)  # 1 at the cell's outcome
        is_drawn_once[tests] = matrix.cells.T == UNKNOWN
        for test, fault in np.argwhere(is_drawn_once).tolist():
            outcomes = matrix.rows.widths[test]
            chances[test, fault, :outcomes] = 1 / outcomes
        for fault, test, detection in matrix.detection_chances:
            chances[test, fault, :2] = 1 - detection, detection
            is_drawn_once[test, fault] = False
        for at, action in enumerate(self.actions):
            if action.mends:
                is_mended = np.isin(self.unit_of, [self.units.index(unit) for unit in action.mends])
                chances[at, :, CURES] = is_mended * action.success
                chances[at, :, 0] = 1 - chances[at, :, CURES]
                is_drawn_once[at] = is_mended & (action.success < 1)
        return chances, is_drawn_once

    def _confusion_tables(self, width: int) -> Floats:
        """The confusion matrix of each action. It is the identity for one that never errs."""
        confusions = np.tile(np.eye(width), (len(self.actions), 1, 1))
        for at, action in enumerate(self.actions):
            if action.mends or not action.errs:
                continue
            if self.plain.outcomes(at) not in TWO_WAY:
                raise InputError(
                    f"{action.name} has a miss or a false_alarm, so its cells must be pass or fail"
                )
            confusions[at, 0, :2] = 1 - action.false_alarm, action.false_alarm
            confusions[at, 1, :2] = action.miss, 1 - action.miss
        return confusions

    # What is known

    def learnt(self, state: Situation, action: int, outcome: int) -> Suspects | None:
        return self._steps.of(self._after_reading, state.known, action, outcome)

    def _after_reading(self, known: Suspects, action: int, outcome: int) -> Suspects | None:
        """Count the reading, and drop the faults that it rules out. None if it rules out all."""
        readings = dict(known.readings)
        counts = readings.pop(action, (0,) * self.shows.shape[2])
        counts = counted(counts, outcome, self._readings_cancel[action])
        live = known.live & self._likelihoods.of(self._likelihood, action, counts).live
        if not live:
            return None
        if any(counts) and not self.is_sure[action]:
            readings[action] = counts
        if not readings:
            return Suspects(live, (), known.doubted)
        in_play = self.in_play(Suspects(live))
        kept = tuple((test, counts) for test, counts in sorted(readings.items()) if in_play[test])
        return Suspects(live, kept, known.doubted)

    def _likelihood(self, action: int, counts: Counts) -> _Likelihood:
        """What it says of each fault that `action` has shown each outcome `counts` times.

        Where the truth is drawn anew or is certain, readings are independent, and the likelihood is
        Π shows[outcome] ^ count. Where it is drawn once, they are independent only given the truth.
        The likelihood is then Σ over truths of P(truth) Π confusion[truth, outcome] ^ count, and
        the terms of that sum weigh the truths for the next reading.
        """
        shows = self.shows[action]
        confusions = self.confusions[action]
        is_drawn_once = self.is_drawn_once[action]
        by_truth = self.truth_chances[action] * (confusions**counts).prod(axis=1)
        of_readings = np.where(is_drawn_once, by_truth.sum(axis=1), (shows**counts).prod(axis=1))
        # The clip avoids 0 / 0 under a fault that the readings rule out.
        ahead = by_truth @ confusions / by_truth.sum(axis=1, keepdims=True).clip(1e-300)
        ahead = np.where(is_drawn_once[:, None], ahead, shows)
        return _Likelihood(of_readings, ahead, bits_of(of_readings > 0))

    def in_play(self, known: Suspects) -> Bools:
        return self._in_play.of(self._in_play_among, known.live)

    def _in_play_among(self, live: int) -> Bools:
        """Whether each action is *in play*, which means that its readings may still matter.

        It is if its chances differ among the `live` faults, or if under one of them its truth is
        drawn once. The readings of any other action weigh on all those faults alike and tell
        nothing of its next reading. They can be forgotten, which makes more states equal.
        """
        faults = indices_of(live)
        shows = self.shows[:, faults]
        differs = (shows != shows[:, :1]).any(axis=(1, 2))
        return differs | self.is_drawn_once[:, faults].any(axis=1)

    # The odds

    def posterior(self, known: Suspects) -> Posterior:
        return self._posteriors.of(self._posterior, known)

    def _posterior(self, known: Suspects) -> Posterior:
        faults = indices_of(known.live)
        weights = self.plain.priors[faults].clip(LEAST_WEIGHT)
        ahead = self.shows.take(faults, axis=1)  # a contiguous copy, unlike `shows[:, faults]`
        for action, counts in known.readings:
            likelihood = self._likelihoods.of(self._likelihood, action, counts)
            ahead[action] = likelihood.ahead[faults]
            weights = weights * likelihood.of_readings[faults]
            weights = (weights / weights.max()).clip(LEAST_WEIGHT**3)
        weights /= weights.sum()
        odds = np.bincount(self.unit_of[faults], weights, len(self.units)).astype(float)
        return Posterior(faults, weights, ahead, weights @ ahead, odds)

    def chances(self, state: Situation, action: int) -> Sequence[float]:
        return self.posterior(state.known).chances[action, : len(self.outcomes(action))].tolist()

    def odds(self, state: Situation) -> Floats:
        return self.posterior(state.known).odds

    def joint(self, state: Situation) -> Floats:
        """`[action, outcome, i]` is the chance of that outcome and of the i-th possible unit."""
        posterior = self.posterior(state.known)
        is_of_unit = self.unit_of[posterior.faults, None] == np.flatnonzero(posterior.odds)
        return posterior.ahead.transpose(0, 2, 1) @ (is_of_unit * posterior.weights[:, None])

    def useful(self, state: Situation) -> Bools:
        """Whether each action can tell live faults apart, and is not `exhausted`.

        None is useful once only one unit is possible.
        """
        posterior = self.posterior(state.known)
        # If any two faults differ in the next reading, then two neighbours in the list do.
        differences = abs(posterior.ahead[:, 1:] - posterior.ahead[:, :-1])
        useful = differences.max(axis=(1, 2), initial=0) > _ROUNDING
        # Even where the next reading is alike under all faults, a later one may repeat it under
        # some of them and be drawn anew under others.
        may_repeat = self.is_drawn_once[:, posterior.faults].any(axis=1)
        useful |= may_repeat & self._is_drawn_anew[:, posterior.faults].any(axis=1)
        useful[self.exhausted(state.known)] = False
        is_unit_in_doubt = np.count_nonzero(posterior.odds) > 1
        return useful & is_unit_in_doubt

    def exhausted(self, known: Suspects) -> list[int]:
        """The unsure actions that have reached the limit on readings."""
        return [test for test, counts in known.readings if sum(counts) >= self.most_readings]

    def doubt_of_truth(self, state: Situation, test: int) -> float:
        """The chance that further readings of `test` would not come from their likeliest source.

        A source is a row of chances from which the truth is drawn at each reading. A fault whose
        truth is certain or drawn anew has one such row. One whose truth is drawn once shares its
        weight among the rows of the identity, by the posterior chance of each truth. Equal rows are
        one source.
        """
        posterior = self.posterior(state.known)
        weights = posterior.weights
        truths = self.truth_chances[test, posterior.faults]
        once = self.is_drawn_once[test, posterior.faults]
        counts = dict(state.known.readings)[test]
        by_truth = truths[once] * (self.confusions[test] ** counts).prod(axis=1)
        truth_weights = weights[once] @ (by_truth / by_truth.sum(axis=1, keepdims=True))
        rows = np.vstack((truths[~once], np.eye(len(truth_weights))))
        _, source_of_row = np.unique(rows, axis=0, return_inverse=True)
        chances = np.bincount(source_of_row, np.append(weights[~once], truth_weights))
        return float(np.sort(chances)[:-1].sum())  # all but the likeliest

    # A world is a row of bytes: the number of the fault in two, and then a seed

    def draw(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        posterior = self.posterior(state.known)
        return _worlds_with(rng.choice(posterior.faults, count, p=posterior.weights), rng)

    def rare_worlds(self, state: Situation, rng: np.random.Generator, count: int) -> Worlds:
        return _worlds_with(indices_of(state.known.live), rng)

    def read(self, worlds: Worlds, actions: Ints, repeats: Ints) -> Ints:
        """For each i, the outcome of `actions[i]` in `worlds[i]` after `repeats[i]` attempts.

        The world's seed fixes a uniform number for each action and each index. After r attempts the
        truth uses the index 2r, or always 0 if it is drawn once, and the error uses 2r + 1.
        """

        def drawn(chances: Floats, attempts: Ints) -> Ints:
            """Draw from each row of `chances`, by counting the partial sums up to its luck."""
            luck = luck_of_each(worlds, actions, attempts)
            return (chances.cumsum(axis=1)[:, :-1] <= luck[:, None]).sum(axis=1)

        faults = _faults_in(worlds)
        if self.is_exact:
            return self.shows[actions, faults].argmax(axis=1)
        draws = np.where(self.is_drawn_once[actions, faults], 0, repeats)
        truths = drawn(self.truth_chances[actions, faults], 2 * draws)
        return drawn(self.confusions[actions, truths], 2 * repeats + 1)

    def truths(self, worlds: Worlds) -> Ints:
        """The faulty unit in each world."""
        return self.unit_of[_faults_in(worlds)]

    # Words and counted work

    def beliefs(self, state: Situation) -> list[Belief]:
        posterior = self.posterior(state.known)
        names = [self.plain.faults[fault] for fault in posterior.faults]
        return ranked_beliefs(names, posterior.weights)

    def example(self, state: Situation, way: Way) -> str:
        return "" if state.known is None else f"the fault {self.beliefs(state)[0].label}"

    @property
    def is_small(self) -> bool:
        """Whether every plan is written out. With sure actions it has few steps for each fault."""
        return super().is_small or self.is_exact

    @property
    def step_work(self) -> float:
        """Rough microseconds for a step: an overhead, and a pass over the table of chances."""
        return 45 + self.shows.size / 150


def _worlds_with(faults: Ints, rng: np.random.Generator) -> Worlds:
    """A world for each fault. Two bytes are enough, as a D-matrix has at most 50,000 faults."""
    two_bytes = faults[:, None].astype("<u2").view(np.uint8)
    return np.hstack((two_bytes, draw_seeds(rng, len(faults))))


def _faults_in(worlds: Worlds) -> Ints:
    """The fault in each world, whose low byte comes first."""
    return worlds[:, 0] + 256 * worlds[:, 1].astype(np.int64)
