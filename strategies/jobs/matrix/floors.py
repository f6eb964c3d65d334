"""Lower bounds for the jobs on a D-matrix: what no plan can avoid paying under each fault."""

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
    def without_errands(self, state: Situation) -> float:
        """The cheapest test, plus the Bayes risk that would be left were all else known.

        Faults that no action tells apart form an ambiguity group. Even a plan that knows the group
        can only guess its likeliest unit.
        """
        model = self.model
        posterior = model.posterior(state.known)
        unit_count = len(model.units)
        codes = self._group_of[posterior.faults] * unit_count + model.unit_of[posterior.faults]
        pairs, pair_of = np.unique(codes, return_inverse=True)  # each of a group and a unit
        likeliest = np.zeros(len(self._group_of))
        np.maximum.at(likeliest, pairs // unit_count, np.bincount(pair_of, posterior.weights))
        chance_wrong = max(1 - likeliest.sum() - 1e-15, 0)  # less what rounding may have added
        risk = (self.job.goal.wrong_verdict_cost or 0) * chance_wrong
        costs = self.job.costs[: self.job.first_guess]
        return risk + costs[self.candidates(state)].min(initial=np.inf)

    @cached_property
    def _group_of(self) -> Ints:
        cells = np.dstack((self.model.shows, self.model.is_drawn_once)).transpose(1, 0, 2)
        return np.unique(cells.reshape(len(cells), -1), axis=0, return_inverse=True)[1]


class UnitFloors(UsualFloors[UnitModel]):
    """Each fault must be paid its cure. Before that, its unit must be told from every other."""

    def without_errands(self, state: Situation) -> float:
        """The mean over the faults of the cure, and of parting it from its likest rival."""
        posterior = self.model.posterior(state.known)
        faults = posterior.faults
        prices = self._cure_prices[faults]
        if self._parting_prices is not None:
            prices = prices + self._parting_prices[np.ix_(faults, faults)].max(axis=1)
        return float(posterior.weights @ prices)

    def plain_relaxation(self) -> Relaxation | None:
        """Garey and Graham's isolation, with each swap as one more test, and then the cure."""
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
        """One must be taken under each fault that no other action cures."""
        posterior = self.model.posterior(self.job.start.known)
        has_other_cure = self.model.cures[~actions][:, posterior.faults].any(axis=0)
        return float(posterior.weights @ ~has_other_cure)

    @property
    def _has_only_sure_tests_and_swaps(self) -> bool:
        model = self.model
        return model.is_exact and len(model.actions) == len(model.plain.names) + len(model.units)

    @cached_property
    def _cure_prices(self) -> Floats:
        """The price of the cheapest mend of each fault."""
        return np.where(self.model.cures, self.job.costs[:, None], np.inf).min(axis=0)

    @cached_property
    def _swap_prices(self) -> Floats:
        """The price of each unit's swap as a test: the share of its cost that must be wasted.

        A swap is wasted unless it is the cure. While the unit is in doubt, at least the lightest
        fault of another unit is possible, so that share is at least lightest / (own + lightest).
        """
        model = self.model
        priors = model.plain.priors
        units = range(len(model.units))
        lightest = np.array([priors[model.unit_of != unit].min(initial=1) for unit in units])
        own = np.bincount(model.unit_of, priors)
        return self.job.costs[model.replacements] * lightest / (own + lightest).clip(1e-300)

    @cached_property
    def _parting_prices(self) -> Floats | None:
        """For any two faults of different units, the least price of an action that parts them.

        A unit that needs proof may be swapped only against a fault that no test tells from its own.
        """
        model = self.model
        if not self._has_only_sure_tests_and_swaps or len(model.unit_of) > MOST_PAIRED:
            return None
        swaps = self._swap_prices[model.unit_of]
        by_any_swap = np.minimum.outer(swaps, swaps)
        free_swaps = np.where(model.needs_proof[model.replacements][model.unit_of], np.inf, swaps)
        by_test_or_swap = np.minimum.outer(free_swaps, free_swaps)
        has_test = np.zeros(by_any_swap.shape, np.bool_)
        for test, column in enumerate(model.plain.cells.T):
            differ = column[:, None] != column
            has_test |= differ
            by_test_or_swap[differ] = by_test_or_swap[differ].clip(max=self.job.costs[test])
        are_of_two_units = model.unit_of[:, None] != model.unit_of
        return np.where(has_test, by_test_or_swap, by_any_swap) * are_of_two_units
