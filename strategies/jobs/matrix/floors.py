"""Lower bounds for the jobs on a D-matrix: what no plan can avoid paying under each fault.

These bounds leave out errands, which `UsualFloors` adds. Just one fault is present, and it belongs
to a *unit*, the part that is blamed or replaced for it. The `posterior` of a state lists the faults
that are still possible, with their chances as `weights`. A replacement that *needs proof* is made
only when no useful test is left unread (`units.py`).
"""

from functools import cached_property

import numpy as np

from ....networks.arrays import Bools, Floats, Ints
from ....networks.matrix import DMatrix
from ..floors import UsualFloors
from ..job import Relaxation
from ..situation import Situation
from .faults import FaultModel
from .units import UnitModel

MOST_PAIRED = 1500
"""The most faults for which a floor looks at every pair."""


class GuessFloors(UsualFloors[FaultModel]):
    """For isolation in which a plan ends by guessing the unit, and pays if it is wrong."""

    def without_errands(self, state: Situation) -> float:
        """The cheapest test, plus the Bayes risk that would be left were all else known.

        A plan that does not guess now makes at least one test. Faults that no action tells apart
        form an ambiguity group, and even a plan that knows the group can only guess its likeliest
        unit. So it is right with a chance of at most Σ over groups of the weight of that unit's
        faults in the group.
        """
        model = self.model
        posterior = model.posterior(state.known)
        unit_count = len(model.units)
        # Each pair of a group and a unit is coded as one number, so that its weights can be summed.
        codes = self._group_of[posterior.faults] * unit_count + model.unit_of[posterior.faults]
        pairs, pair_of = np.unique(codes, return_inverse=True)
        likeliest = np.zeros(len(self._group_of))
        np.maximum.at(likeliest, pairs // unit_count, np.bincount(pair_of, posterior.weights))
        chance_wrong = max(1 - likeliest.sum() - 1e-15, 0)  # less what rounding may have added
        risk = (self.job.goal.wrong_verdict_cost or 0) * chance_wrong
        costs = self.job.costs[: self.job.first_guess]
        return risk + costs[self.candidates(state)].min(initial=np.inf)

    @cached_property
    def _group_of(self) -> Ints:
        """The number of each fault's ambiguity group, within which all actions behave alike."""
        cells = np.dstack((self.model.shows, self.model.is_drawn_once)).transpose(1, 0, 2)
        row_of_fault = cells.reshape(len(cells), -1)
        _, group_of = np.unique(row_of_fault, axis=0, return_inverse=True)
        return group_of


class UnitFloors(UsualFloors[UnitModel]):
    """For the restore job, which ends when a mend cures the fault.

    The cost is split in two. One part is the mend that cures. The other is finding the unit: the
    tests, and the swaps that turn out to be wasted. For the second part a swap counts as a test at
    the lower price of `_swap_prices`. That part is bounded only if there are no repairs, and every
    action has just one possible outcome under each fault.
    """

    def without_errands(self, state: Situation) -> float:
        """The mean over the faults of the cheapest cure, plus the dearest parting from another.

        An action *parts* two faults if its outcome differs under them. Before work ends under one
        fault, some action must part it from each possible fault of another unit, if only the cure
        itself. So the plan pays at least the largest of those `_parting_prices`.
        """
        posterior = self.model.posterior(state.known)
        faults = posterior.faults
        prices = self._cure_prices[faults]
        if self._parting_prices is not None:
            prices = prices + self._parting_prices[np.ix_(faults, faults)].max(axis=1)
        return float(posterior.weights @ prices)

    def plain_relaxation(self) -> Relaxation | None:
        """Garey and Graham's isolation, with each swap as one more test, plus the mean cure.

        Every plan for the job tells the units apart by its tests and swaps, so it solves that
        problem too. Swaps that need proof are left out, since they part only faults that no test
        does. The matrix has the prior odds, so this serves only if no outcomes were given.
        """
        model = self.model
        if not self._has_only_sure_tests_and_swaps or self.job.start.facts:
            return None
        matrix = model.plain
        may_swap = ~model.needs_proof[model.replacements]
        swaps = model.replacements[may_swap]
        isolation = DMatrix(
            matrix.faults,
            [*matrix.names, *(self.job.names[swap] for swap in swaps)],
            np.hstack((matrix.cells, model.cures[swaps].T)),
            matrix.priors,
            np.append(self.job.costs[: len(matrix.names)], self._swap_prices[may_swap]),
            matrix.units,
        )
        return Relaxation(isolation, float(matrix.priors @ self._cure_prices))

    def chance_of_any(self, actions: Bools) -> float:
        """The chance of a fault that only the marked actions cure, so that one must be taken."""
        posterior = self.model.posterior(self.job.start.known)
        has_other_cure = self.model.cures[~actions][:, posterior.faults].any(axis=0)
        return float(posterior.weights @ ~has_other_cure)

    @property
    def _has_only_sure_tests_and_swaps(self) -> bool:
        """Whether no outcome is left to chance, and the only mends are the units' replacements."""
        model = self.model
        return model.is_exact and len(model.actions) == len(model.plain.names) + len(model.units)

    @cached_property
    def _cure_prices(self) -> Floats:
        """The price of the cheapest mend of each fault."""
        return np.where(self.model.cures, self.job.costs[:, None], np.inf).min(axis=0)

    @cached_property
    def _swap_prices(self) -> Floats:
        """The price of each unit's swap as a test: the least share of its cost that is wasted.

        A swap is wasted with the chance that the fault is another unit's. While the unit is in
        doubt, some fault of another unit is possible, and its prior is at least `lightest`. The
        unit's own faults have at most the prior `own`. So that chance is at least lightest / (own +
        lightest).
        """
        model = self.model
        priors = model.plain.priors
        units = range(len(model.units))
        lightest = np.array([priors[model.unit_of != unit].min(initial=1) for unit in units])
        own = np.bincount(model.unit_of, priors)
        return self.job.costs[model.replacements] * lightest / (own + lightest).clip(1e-300)

    @cached_property
    def _parting_prices(self) -> Floats | None:
        """`[fault, fault]`: the least price of an action that parts the two, or 0 within one unit.

        That action is a test on which they differ, or the swap of either's unit. A swap that needs
        proof counts only if no test parts them, as it must wait for that test. The result is None
        if the bound does not hold for this job, or the table would be too large.
        """
        model = self.model
        if not self._has_only_sure_tests_and_swaps or len(model.unit_of) > MOST_PAIRED:
            return None
        swaps = self._swap_prices[model.unit_of]
        by_any_swap = np.minimum.outer(swaps, swaps)
        needs_proof = model.needs_proof[model.replacements][model.unit_of]
        early_swaps = np.where(needs_proof, np.inf, swaps)
        by_test_or_swap = np.minimum.outer(early_swaps, early_swaps)
        has_test = np.zeros(by_any_swap.shape, np.bool_)
        for test, column in enumerate(model.plain.cells.T):
            differ = column[:, None] != column
            has_test |= differ
            by_test_or_swap[differ] = by_test_or_swap[differ].clip(max=self.job.costs[test])
        are_of_two_units = model.unit_of[:, None] != model.unit_of
        return np.where(has_test, by_test_or_swap, by_any_swap) * are_of_two_units
