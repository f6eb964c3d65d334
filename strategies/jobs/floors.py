"""Admissible heuristics for a job: lower bounds on the cost that is still to come.

`Job` hands these to the searches. A plan's cost is the sum of its errands and of its actions
themselves, so each of the two can be bounded apart. `UsualFloors` bounds the errands, and a
subclass for each model bounds the actions.

Some jobs let a plan *guess*: declare a verdict without proof, and pay if it is wrong. For those
`job.conclusions` is not empty, and the actions from `job.first_guess` on are the guesses. A mask of
actions has an entry for each action before those.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Generic

import numpy as np

from ...networks.arrays import Bools
from .job import Job, JobModel, Relaxation
from .situation import Situation


class UsualFloors(Generic[JobModel]):
    """Bounds that hold for any model. A subclass raises them by defining the first three methods.

    Each bound is for a state with no verdict, in a job whose every incident can be finished.
    """

    def __init__(self, job: Job[JobModel]) -> None:
        self.job = job
        self.model = job.model

    def without_errands(self, state: Situation) -> float:
        """A quick bound on the expected cost to come, less errands, unless a plan guesses now."""
        return 0.0

    def plain_relaxation(self) -> Relaxation | None:
        """A problem of the papers whose optimum bounds the cost from the start, less errands."""
        return None

    def chance_of_any(self, actions: Bools) -> float:
        """A lower bound on the chance that a plan takes at least one of the marked actions."""
        return 0.0

    def mean(self, state: Situation) -> float:
        """A bound on the expected cost: the lesser of guessing now and of going on.

        A plan that goes on takes one of the `candidates` first. So it pays at least the cheapest of
        them. It also pays at least the cheapest of their errands, on top of `without_errands`.
        """
        job = self.job
        candidates = self.candidates(state)
        first_action = job.prices(state)[candidates].min(initial=np.inf)
        errands = job.tariff.errand_prices(state.place)[: job.first_guess][candidates]
        first_errand = errands.min() if len(errands) else 0
        going_on = max(first_action, first_errand + self.without_errands(state))
        guessing = job.price(state, job.best_guess(state)) if job.conclusions else np.inf
        return float(min(going_on, guessing))

    def worst(self, state: Situation) -> float:
        """A bound on the cost of the dearest incident, which is never below the mean.

        If the best guess may be wrong, a plan either pays for a wrong verdict in some incident, or
        first takes an action that can rule an answer out.
        """
        job = self.job
        if not job.conclusions:
            return self.mean(state)
        guessing = job.worst_price(state, job.best_guess(state))
        conclusive = self.candidates(state) & self._may_rule_out
        making_sure = job.prices(state)[conclusive].min(initial=np.inf)
        return max(self.mean(state), min(guessing, making_sure))

    def at_start(self) -> float:
        """A bound on the expected cost from the start, by way of the `relaxation`."""
        relaxation = self.relaxation()
        return relaxation.problem.cost_floor() + relaxation.extra_cost if relaxation else 0.0

    def relaxation(self) -> Relaxation | None:
        """The plain relaxation, with a bound on the errands added to its `extra_cost`.

        A plan pays for a set-up, or for a way into a site, whenever it takes any action that needs
        it. So each adds its price times `chance_of_any` of those actions.
        """
        plain = None if self.job.may_get_stuck else self.plain_relaxation()
        if plain is None:
            return None
        errands = sum(price * self.chance_of_any(actions) for price, actions in self.errands())
        return Relaxation(plain.problem, plain.extra_cost + errands)

    def candidates(self, state: Situation) -> Bools:
        """Whether each action might be the first of an optimal plan.

        Those that the model offers might. So might an erring test that is left out only because it
        has reached the limit on readings, if the job finds that one more could pay.
        """
        candidates = self.model.offered(state)
        if self.job.withholds_actions(state):
            candidates = candidates.copy()
            candidates[self.job.goal.withheld(self.model, state)] = True
        return candidates

    def errands(self) -> Iterator[tuple[float, Bools]]:
        """Each set-up that is not made at the start, and each site of work but the first one.

        For each it yields the least price of making or entering it, and a mask of the actions that
        need it. A crew can come to a site only from its start or from another site of work.
        """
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
        """Whether each action can rule something out. A test that errs both ways cannot."""
        return np.array([not (each.miss and each.false_alarm) for each in self.model.actions], bool)
