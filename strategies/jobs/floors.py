"""Admissible heuristics for a job: lower bounds on the cost that is still to come.

A cost is the sum of errands and of the actions themselves, so each can be bounded apart. Work that
goes on pays at least the cheapest errand, and whatever the model says that its actions must cost.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Generic

import numpy as np

from ...networks.arrays import Bools
from .job import Job, JobModel, Relaxation
from .situation import Situation


class UsualFloors(Generic[JobModel]):
    """They hold for any model. A subclass raises them by defining the first three methods.

    Each bound is for a state with no verdict, in a job that cannot get stuck.
    """

    def __init__(self, job: Job[JobModel]) -> None:
        self.job = job
        self.model = job.model

    def without_errands(self, state: Situation) -> float:
        """A quick bound on the cost to come, less errands, if work does not stop at once."""
        return 0.0

    def plain_relaxation(self) -> Relaxation | None:
        """A problem of the papers that bounds the cost from the start, less errands."""
        return None

    def chance_of_any(self, actions: Bools) -> float:
        """A lower bound on the chance that a plan takes at least one of these actions."""
        return 0.0

    def mean(self, state: Situation) -> float:
        """The lesser of guessing now, and of going on."""
        job = self.job
        candidates = self.candidates(state)
        first_action = job.prices(state)[candidates].min(initial=np.inf)
        errands = job.tariff.errand_prices(state.place)[: job.first_guess][candidates]
        first_errand = errands.min() if len(errands) else 0
        going_on = max(first_action, first_errand + self.without_errands(state))
        guessing = job.price(state, job.best_guess(state)) if job.conclusions else np.inf
        return float(min(going_on, guessing))

    def worst(self, state: Situation) -> float:
        """A plan that may guess pays for a wrong verdict, unless it makes sure of the answer."""
        job = self.job
        if not job.conclusions:
            return self.mean(state)
        guessing = job.worst_price(state, job.best_guess(state))
        conclusive = self.candidates(state) & self._may_rule_out
        making_sure = job.prices(state)[conclusive].min(initial=np.inf)
        return max(self.mean(state), min(guessing, making_sure))

    def at_start(self) -> float:
        relaxation = self.relaxation()
        return relaxation.problem.cost_floor() + relaxation.extra_cost if relaxation else 0.0

    def relaxation(self) -> Relaxation | None:
        """The plain relaxation, with each errand at the chance that it cannot be avoided."""
        plain = None if self.job.may_get_stuck else self.plain_relaxation()
        if plain is None:
            return None
        errands = sum(price * self.chance_of_any(actions) for price, actions in self.errands())
        return Relaxation(plain.problem, plain.extra_cost + errands)

    def candidates(self, state: Situation) -> Bools:
        """The actions that an optimal plan might take first: those offered, and any withheld."""
        candidates = self.model.offered(state)
        if self.job.withholds_actions(state):
            candidates = candidates.copy()
            candidates[self.job.goal.withheld(self.model, state)] = True
        return candidates

    def errands(self) -> Iterator[tuple[float, Bools]]:
        """The least price of each set-up and of entering each site, with the actions behind it."""
        tariff = self.job.tariff
        access = tariff.access
        here, made = self.job.start.place
        for name in access.setups:
            if name not in made:
                price = access.price([access.setting_up(name)])
                yield price, tariff.needed_by[name][: self.job.first_guess]
        if not here:
            return
        sites = np.array([action.site for action in self.model.actions], object)
        stops = dict.fromkeys(filter(None, [here, *sites]))
        for site in stops:
            if site != here:
                ways_in = [access.journeys[other, site] for other in stops if other != site]
                yield min(access.price([way]) for way in ways_in), sites == site

    @cached_property
    def _may_rule_out(self) -> Bools:
        """The actions that can rule something out, which a test that errs both ways cannot."""
        return np.array([not (each.miss and each.false_alarm) for each in self.model.actions], bool)
