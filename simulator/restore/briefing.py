"""What crews are told: the routine work that needs no strategy, and the plan that is in force.

An *entrant* is a strategy that takes part in a comparison (`../lineup.py`). Most entrants keep one
plan. `learning` plans again on the failure rates that it has estimated, and `informed` on the true
ones as they drift. Rates are rounded to a logarithmic grid, so that a plan can be used again.

`experiment.py` makes a `Briefing` for each entrant and history, and `crew.py` reads it. Plans come
as a `Playbook`, which gives their steps one by one. A `Stretch` holds the totals of a run of steps
whose outcomes follow from the faults alone (`playbook.py`). A *fault* is an open switch, and a set
of switches is an integer with bit i for switch i.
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
from .tuning import LearningTuning


class Routine:
    """The work that is the same under every strategy: inspecting, and replacing known faults."""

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
        """The plan of an inspection, which tests each of those and replaces the open ones."""
        self.overhaul = SwitchBySwitch(problem, self.operations, mendable)
        """The same for every switch that can be mended: the last resort if a plan has failed."""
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
        # At this position, the switch has just read open.
        step = self._every_switch.step_at((switch, True), place)
        assert step is not None
        return step


class RateEstimator:
    """A gamma-Poisson estimate of each switch's failure rate, from the faults in all circuits.

    The prior is a gamma distribution of shape 1 whose mean is the stated rate λ. After k faults in
    a time T in service, the posterior mean is λ (1 + k) / (1 + λ T). If the scenario sets a
    `memory`, what was seen a time t ago counts in k and T with the weight exp(−t / memory).
    """

    def __init__(self, rates: Floats, settings: Settings, tuning: LearningTuning) -> None:
        """`rates` has the stated failure rate of each switch."""
        self._rates = rates
        self._tuning = tuning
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
        """The number of faults that have been seen, unweighted."""
        self._next_faults = 1.0
        self._next_time = inf
        """The next estimate is due at that number of faults or at this time, if sooner."""

    def add(self, equipment: Equipment, switch: int, now: float) -> None:
        """Note a switch that is about to be replaced. Once out, a part shows when it failed."""
        fault = equipment.failed.get(switch)
        if fault and now > self._since:
            failed_at, _ = fault
            self._advance(now)
            self._found[switch] += 1
            # `_advance` counted the part as working all along, even while it lay open.
            self._served[switch] -= min(now - failed_at, self._served[switch])
            self._faults += 1

    def new_factors(self, now: float) -> Floats | None:
        """Each estimate over its stated rate. None if little has happened since the last answer."""
        if self._faults < self._next_faults and now < self._next_time:
            return None
        self._advance(now)
        self._next_faults = self._faults * self._tuning.faults_growth
        self._next_time = now + (self._settings.memory or inf) / self._tuning.updates_per_memory
        return (1 + self._found) / (1 + self._rates * self._served)

    def _advance(self, now: float) -> None:
        """Discount both sums to `now`, and add the service of every circuit since `_as_of`.

        That service is the integral of the weight exp(−t / memory) over the time that has elapsed.
        """
        elapsed = max(now - self._as_of, 0)
        memory = self._settings.memory
        kept = exp(-elapsed / memory) if memory else 1
        service = memory * (1 - kept) if memory else elapsed
        self._found *= kept
        self._served *= kept
        self._served += self._settings.circuits * service
        self._as_of += elapsed


Library = Callable[[tuple[int, ...]], Playbook]
"""A function that gives one entrant's plan for any failure rates on the grid.

Entry i of its argument is the number of steps by which switch i's rate lies above the rate that the
entrant first planned on. The empty tuple gives its first plan.
"""


def library(entrant: Entrant, routine: Routine, tuning: LearningTuning) -> Library:
    """The entrant's `Library`. Each new set of rates is solved by its strategy, and remembered."""
    problem = entrant.problem
    assert is_restore_job(problem) and problem.model.alarm is not None
    p, q, rates = problem.model.alarm

    @lru_cache(tuning.most_remembered_plans)
    def playbook(steps: tuple[int, ...]) -> Playbook:
        if not any(steps):
            guide = entrant.plan.policy if entrant.diagram is None else entrant.diagram
            return Troubleshooting(problem, routine.operations, guide)
        factors = 2 ** (np.array(steps) / tuning.steps_to_double)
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
        tuning: LearningTuning,
    ) -> None:
        self.name = entrant.name
        self.routine = routine
        self.estimator = estimator
        self.visits = visits
        self._plans = plans
        self._tuning = tuning
        self._hardware = hardware
        self._playbook = plans(())
        self._drifts = hardware.drifts if entrant.rates == "true" else {}

    def playbook(self, now: float) -> Playbook:
        """The plan for an incident that begins at `now`.

        A switch's factor is its present rate, as estimated or as it has truly drifted, over the
        rate that the entrant first planned on. With no new factors, the last plan stays in force.
        """
        factors = self.estimator.new_factors(now) if self.estimator else None
        if self._drifts:
            factors = np.ones(self._hardware.size)
            factors[list(self._drifts)] = [drift.speed(now) for drift in self._drifts.values()]
        if factors is not None:
            factors[members(self._hardware.recovering)] = 1  # no crew sees these faults
            steps = np.rint(np.log2(factors) * self._tuning.steps_to_double).astype(int)
            self._playbook = self._plans(tuple(steps.tolist()))
        return self._playbook
