"""What crews are told: the routine work that needs no strategy, and the plan that is in force.

Most strategies keep one plan. `learning` plans again on the failure rates that it has estimated,
and `informed` on the true ones as they drift. Rates are rounded to a logarithmic grid, so that a
plan can be used again.
"""

from collections.abc import Callable
from functools import lru_cache
from math import exp, inf

import numpy as np

from ...networks.arrays import Floats
from ...strategies.jobs.access import Place
from ...strategies.jobs.outage.restoring import RestoreJob, at_alarm, is_restore_job
from ...strategies.registry import solve
from ..lineup import Entrant
from ..settings import Settings
from .equipment import Equipment
from .hardware import Hardware
from .long_run import alarm_at, vital_switches
from .playbook import CrewStep, Playbook, Stretch, SwitchBySwitch, Troubleshooting, operations_of
from .routine_visits import RoutineVisits
from .structure import bits, members

_STEPS_TO_DOUBLE = 4
"""The steps of the grid of rates from one rate to its double."""

_FAULTS_GROWTH = 1.25
"""`learning` plans again once the faults that it has seen have grown in number by this factor."""

_UPDATES_PER_MEMORY = 4
"""With a `memory`, it also plans again this often in that time."""

_MOST_REMEMBERED_PLAYBOOKS = 64


class Routine:
    """The work that needs no strategy."""

    def __init__(self, problem: RestoreJob, hardware: Hardware) -> None:
        self.problem = problem
        self.operations = operations_of(problem, hardware.monitored)
        vital = vital_switches(problem.model.plain)
        mendable = [at for at in problem.model.plain.listed if not hardware.recovering >> at & 1]
        hidden = [at for at in mendable if not (vital[at] or hardware.monitored >> at & 1)]
        inspected = [at for at in hidden if at not in problem.model.barred]
        self.inspected = bits(inspected)
        """The switches that can fail unseen, and have a test."""
        self.inspection = SwitchBySwitch(problem, self.operations, inspected)
        self.overhaul = SwitchBySwitch(problem, self.operations, mendable)
        """The last resort when a plan has failed."""
        self._every_switch = SwitchBySwitch(
            problem, self.operations, list(range(problem.model.size))
        )
        self.quiet_inspection = self._quiet_inspection(hardware)
        """A whole inspection that finds nothing. None if there is none, or a test may err."""

    def _quiet_inspection(self, hardware: Hardware) -> Stretch | None:
        first = self.inspection.first
        if first is None:
            return None
        stretch = self.inspection.stretch(first, 0, hardware.opens, hardware.clocked)
        return None if stretch.following else stretch

    def replacement(self, switch: int, place: Place) -> CrewStep:
        """The step that replaces a switch, for a crew at `place`."""
        step = self._every_switch.step_at((switch, True), place)
        assert step is not None
        return step


class RateEstimator:
    """A gamma-Poisson estimate of each switch's failure rate, from the faults in all circuits.

    The estimate is the stated rate times (1 + faults found) / (1 + faults expected in its time in
    service). That is the posterior mean under a gamma prior that is worth one failure. With a
    `memory`, what was seen a time t ago has the weight exp(−t / memory).
    """

    def __init__(self, rates: Floats, settings: Settings) -> None:
        self._rates = rates
        self._settings = settings
        self._found = np.zeros(len(rates))
        """The weighted number of each switch's faults."""
        self._served = np.zeros(len(rates))
        """The weighted time for which each switch has worked."""
        self._since = -(settings.warm_up or 0)
        """Nothing before this time is seen."""
        self._as_of = self._since
        """The time to which the two sums have been brought."""
        self._faults = 0
        self._next_faults = 1.0
        self._next_time = inf

    def add(self, equipment: Equipment, switch: int, now: float) -> None:
        """Note a switch that is about to be replaced. Once out, a part shows when it failed."""
        fault = equipment.failed.get(switch)
        if fault and now > self._since:
            failed_at, _ = fault
            self._advance(now)
            self._found[switch] += 1
            self._served[switch] -= min(now - failed_at, self._served[switch])
            self._faults += 1

    def new_factors(self, now: float) -> Floats | None:
        """Each estimate over its stated rate. None if little has happened since the last answer."""
        if self._faults < self._next_faults and now < self._next_time:
            return None
        self._advance(now)
        self._next_faults = self._faults * _FAULTS_GROWTH
        self._next_time = now + (self._settings.memory or inf) / _UPDATES_PER_MEMORY
        return (1 + self._found) / (1 + self._rates * self._served)

    def _advance(self, now: float) -> None:
        """Discount both sums to `now`, and add the service of every circuit since `_as_of`."""
        elapsed = max(now - self._as_of, 0)
        memory = self._settings.memory
        kept = exp(-elapsed / memory) if memory else 1
        service = memory * (1 - kept) if memory else elapsed
        self._found *= kept
        self._served *= kept
        self._served += self._settings.circuits * service
        self._as_of += elapsed


Library = Callable[[tuple[int, ...]], Playbook]
"""Gives an entrant's plan for rates that are each so many steps of the grid above its first ones.

The empty tuple gives its first plan.
"""


def library(entrant: Entrant, routine: Routine) -> Library:
    problem = entrant.problem
    assert is_restore_job(problem) and problem.model.alarm is not None
    p, q, rates = problem.model.alarm

    @lru_cache(_MOST_REMEMBERED_PLAYBOOKS)
    def playbook(steps: tuple[int, ...]) -> Playbook:
        if not any(steps):
            guide = entrant.plan.policy if entrant.diagram is None else entrant.diagram
            return Troubleshooting(problem, routine.operations, guide)
        factors = 2 ** (np.array(steps) / _STEPS_TO_DOUBLE)
        # The odds of a hidden fault are about in proportion to its rate.
        other = at_alarm(problem, alarm_at(q / p * factors, rates * factors))
        found = solve(other, entrant.strategy)
        return Troubleshooting(other, routine.operations, found.diagram or found.policy)

    return playbook


class Briefing:
    """One entrant's plans in one history. They change only with rates that it learns or is told."""

    def __init__(
        self,
        entrant: Entrant,
        plans: Library,
        routine: Routine,
        hardware: Hardware,
        estimator: RateEstimator | None,
        visits: RoutineVisits,
    ) -> None:
        self.name = entrant.name
        self.routine = routine
        self.estimator = estimator
        self.visits = visits
        self._plans = plans
        self._hardware = hardware
        self._playbook = plans(())
        self._drifts = hardware.drifts if entrant.rates == "true" else {}

    def playbook(self, now: float) -> Playbook:
        """The plan for an incident that begins at `now`."""
        factors = self.estimator.new_factors(now) if self.estimator else None
        if self._drifts:
            factors = np.ones(self._hardware.size)
            factors[list(self._drifts)] = [drift.speed(now) for drift in self._drifts.values()]
        if factors is not None:
            factors[members(self._hardware.recovering)] = 1  # no crew sees these faults
            steps = np.rint(np.log2(factors) * _STEPS_TO_DOUBLE).astype(int)
            self._playbook = self._plans(tuple(steps.tolist()))
        return self._playbook
