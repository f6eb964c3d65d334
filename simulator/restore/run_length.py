"""Sample size and warm-up for the restore job: how long its histories must be.

Both follow from the scenario alone, so that no figure depends on which strategies take part. A run
should meet enough incidents for its confidence intervals to hold, within a budget of work. The work
is estimated by a linear model of the events that a history has. `sizing.py` calls this.

An *incident* is an outage that a crew can end. A *shock* is a common cause that opens several
switches at once. The *horizon* is the counted length of a history. Before it come *settling*, in
which one circuit runs alone until its hidden faults and ages are in their steady state, and the
*warm-up*, in which all circuits run until the queue for crews is. A scenario is *misjudged* if its
true failure rates differ from those that strategies believe.
"""

from math import ceil, inf
from typing import NamedTuple

import numpy as np

from ...networks.arrays import Bools
from ...networks.errors import LimitError
from ..experiment import MOST_RUN_WORK
from ..laws import Laws
from ..parts import Part
from ..scenario_data import ScenarioData
from .long_run import LongRun, vital_switches
from .structure import StructureFunction, bits
from .tuning import RestoreSizingTuning

# The work to simulate one of each. A visit is dearer if circuits share their crews.
_HISTORY_WORK = 100
_CIRCUIT_WORK = 40
_FAILURE_WORK = 4
_OWN_VISIT_WORK = 8
_SHARED_VISIT_WORK = 20
_ERRING_TEST_WORK = 3
_PLAN_WORK, _PLAN_WORK_PER_SWITCH = 5, 0.25
"""The work to follow a plan through one set of faults is the first, plus the second a switch."""

_UNBATCHED_INSPECTIONS = 4
"""Where inspections that find nothing are booked in bulk, about this many remain per failure."""

_REPAIR_QUANTILES = 20
"""The number of evenly spaced quantiles from which the moments of a repair time are found."""


class Sample(NamedTuple):
    """What each replication simulates."""

    horizon: float
    """The length of one history."""
    pooled: int = 1
    """The number of histories."""
    notes: tuple[str, ...] = ()
    """What the user is told, if that is not what was asked for."""


class RunLength:
    """How often things happen to one circuit, and the lengths of time that follow from that."""

    def __init__(self, scenario: ScenarioData, truth: LongRun, tuning: RestoreSizingTuning) -> None:
        """`truth` is the steady state of one circuit under the true failure rates."""
        self._scenario = scenario
        self._settings = settings = scenario.settings
        self._tuning = tuning
        network = truth.problem.model.plain
        parts = [part.in_truth() for part in scenario.parts]

        opens = StructureFunction(network.formula, network.names)
        shock_rates = np.array([1 / cause.mtbf for cause in settings.common_causes])
        shock_opens_circuit = [opens[bits(switches)] for switches in scenario.struck]
        shock_outage_rate = sum(shock_rates[shock_opens_circuit])
        outage_rate = truth.outage_rate + shock_outage_rate
        incident_rate = (truth.problem.agreement.alarm_rate or 0) + shock_outage_rate
        # These rates hold while the circuit is closed. It is closed for 1 / outage_rate at a time
        # and then open for at least `shortest_outage`, so `closed` bounds its share of the time.
        shortest_outage = settings.travel + min(part.mttr or 0 for part in parts)
        closed = 1 / (1 + outage_rate * shortest_outage)
        # A rate that drifts evenly to s = mtbf / final_mtbf times its first value is on average
        # (1 + s) / 2 times that value. `speed` is above that for every part, drifting or not.
        speed = max((part.mtbf or 0) / (part.final_mtbf or inf) for part in parts) / 2 + 1

        self._incident_share = float(incident_rate / outage_rate) if outage_rate else 1.0
        """The share of the outages that are incidents. The others end by themselves."""
        self._outage_rate = float(outage_rate * closed)
        self._failure_rate = float(truth.failure_rate * speed + shock_rates.sum()) * closed
        self.incident_rate = self._outage_rate * self._incident_share * settings.circuits
        """The rate of incidents in all circuits together."""
        self._needed, self._dearest = _outages_needed(scenario, truth, tuning.incidents_per_skew)
        """The outages that intervals need, and the name of the part that is most to blame."""

        is_hidden = ~vital_switches(network) & [part.on_failure == "hidden" for part in parts]
        interval = settings.inspect_every if is_hidden.any() else None
        self._work_rate = self._work_per_time(parts, interval, closed)

        self.warm_up = settings.warm_up or 0.0
        """The time before 0 for which all circuits are simulated together, with their crews."""
        self.settling = 0.0
        """The time before that for which one circuit is simulated alone."""
        most_failures = tuning.settling_failures + tuning.settling_failures_per_switch * len(parts)
        most_settling = most_failures / self._failure_rate
        if settings.warm_up is None:
            longest_life = _longest_life_that_matters(parts, is_hidden, interval)
            self.settling = min(tuning.settling_lives * longest_life, most_settling)
            visits = tuning.warm_up_visits
            if settings.shares_crews:
                visits += (
                    tuning.warm_up_visits_per_circuit * settings.circuits / (settings.crews or 1)
                )
            waits = tuning.warm_up_waits * settings.mean_wait
            self.warm_up = (interval or 0) + visits * truth.visit + waits
        self.is_cut_short = self.settling == most_settling
        """Whether settling was cut off before the circuit can forget its starting condition."""

    def _work_per_time(self, parts: list[Part], interval: float | None, closed: float) -> float:
        """The work to simulate one circuit for one unit of time.

        `interval` is the time between inspections, and `closed` the share of time in service. The
        work is the sum over the kinds of event of their rate times the work for one. A crew makes a
        visit for an outage, for an inspection, and for the call of a part that has its own alarm.
        """
        settings = self._settings
        outages = self._outage_rate
        failures = self._failure_rate
        size = len(parts)
        calls = sum(1 / (part.mtbf or inf) for part in parts if part.on_failure == "alarm")
        tests_err = any(part.false_alarm or part.miss for part in parts)
        inspections = 1 / (interval or inf)
        if not (settings.shares_crews or settings.keeps_hours or tests_err):
            inspections = min(inspections, _UNBATCHED_INSPECTIONS * failures)
        visit_work = _SHARED_VISIT_WORK if settings.shares_crews else _OWN_VISIT_WORK
        plan_work = _PLAN_WORK + size * _PLAN_WORK_PER_SWITCH
        work = (outages + calls * closed + inspections) * visit_work + _FAILURE_WORK * failures
        # An inspection has new faults to follow its plan through only if a switch has failed.
        work += (outages + min(inspections, failures)) * plan_work
        if tests_err:
            work += inspections * size * _ERRING_TEST_WORK
        return work

    def work(self, horizon: float) -> float:
        """The work for one strategy in one history of this length."""
        circuits = self._settings.circuits
        # After settling, that circuit runs on, and is sampled for the starting condition of each
        # circuit. This is their number times the gap between samples that `experiment.py` uses.
        sampling = min(circuits * self.settling, max(self.settling, circuits * horizon / 2))
        simulated = self.settling + sampling + circuits * (self.warm_up + horizon)
        return _HISTORY_WORK + _CIRCUIT_WORK * circuits + self._work_rate * simulated

    @property
    def _is_stationary(self) -> bool:
        """Whether histories are in a steady state throughout, so that any length will do."""
        return self._settings.warm_up is None and not self._scenario.is_misjudged

    def sample(self, incidents: int | None, replications: int) -> Sample:
        """What each replication simulates, for a run of `incidents` in all if that is given.

        Such a run ends by its count. Its horizon then serves to estimate the work, and to say how
        fast rates drift.
        """
        settings = self._settings
        horizon = settings.horizon or settings.year
        if incidents:
            length = self._length_for(incidents, replications)
            return Sample(length if self._is_stationary else horizon)
        if self._scenario.is_misjudged and not settings.horizon:
            # The history must be long enough for a strategy to learn the true rates.
            tuning = self._tuning
            event_rate = max(self._outage_rate, self._failure_rate / tuning.failures_per_incident)
            learning_time = tuning.learning_incidents / settings.circuits / event_rate
            horizon = max(horizon, _rounded(learning_time))
        return self._free_sample(horizon, replications)

    def _length_for(self, incidents: int, replications: int) -> float:
        """The length of history at which a run expects this many incidents."""
        rate = self._outage_rate * self._incident_share
        if rate:
            length = incidents / (self._settings.circuits * replications) / rate
            if not self.work(length) * replications > MOST_RUN_WORK:
                return length
        raise LimitError("alarms are too rare to wait for; give a horizon, not a count")

    def _free_sample(self, horizon: float, replications: int) -> Sample:
        """Histories of length `horizon`, lengthened or pooled if they would meet few outages.

        `wanted` is the length of history at which the whole run meets the usual number of outages,
        or the number that intervals need if that is more. `affordable` is the length at which it
        uses up its budget of work. The cases are, in order:

        1. In a steady state with no stated horizon, the length is free, and may even be shortened.
        2. A single replication, or a horizon with enough outages, stands as it is.
        3. Out of the steady state, the length matters, so a replication pools several histories.
        4. Otherwise a history runs for a whole multiple of the stated horizon.
        """
        tuning = self._tuning
        circuits = self._settings.circuits * replications
        relative_size = len(self._scenario.parts) / tuning.usual_size
        scale = min(max(relative_size, tuning.least_scale), tuning.most_scale)
        length_per_outage = 1 / circuits / (self._outage_rate or 1e-300)
        wanted = max(tuning.usual_incidents * scale, self._needed) * length_per_outage
        usual_work = tuning.usual_work * scale
        needed_work = self._needed * length_per_outage * circuits * self._work_rate
        budget = min(max(usual_work, needed_work), tuning.most_overtime * usual_work)
        affordable = budget / circuits / self._work_rate

        if self._is_stationary and not self._settings.horizon:
            longest = max(affordable, min(self.settling, horizon))
            return Sample(_rounded(min(max(horizon, wanted), longest)))
        if replications == 1 or self._outage_rate * horizon >= tuning.few_incidents:
            return Sample(horizon)
        if not self._is_stationary:  # a longer history would answer another question
            pooled = ceil(min(wanted / horizon, budget / replications / self.work(horizon)))
            note = f"Alarms are rare, so each replication pools {pooled:,} histories."
            return Sample(horizon, pooled, (note,) if pooled > 1 else ())
        longer = int(min(wanted, affordable) / horizon) or 1
        note = f"Alarms are rare, so each history runs for {longer:,} times the horizon."
        return Sample(horizon * longer, 1, (note,) if longer > 1 else ())

    def warnings(self, incidents: float) -> tuple[str, ...]:
        """A note for the user, if this many incidents are far fewer than intervals need."""
        needed = self._needed * self._incident_share
        is_enough = incidents >= needed * self._tuning.warning_share
        if self._settings.replications == 1 or self._settings.precision or is_enough:
            return ()
        return (
            f"Few outages are due to {self._dearest}, which weighs much, so the intervals may be "
            f"too narrow; --checks {ceil(_rounded(needed))} meets enough of them.",
        )


def _longest_life_that_matters(
    parts: list[Part], is_hidden: Bools, interval: float | None
) -> float:
    """The longest mtbf of a switch whose state depends on the distant past, or 0 if none does.

    Those are the switches that age, and those that can lie open unseen. A sure inspection, made at
    every `interval`, sets a switch of constant rate back to new whatever came before.
    """
    longest = 0
    for part, hides in zip(parts, is_hidden, strict=True):
        ages = (part.life_shape or 1) != 1 or part.life_sigma
        is_surely_inspected = interval and part.testable and not part.miss
        if ages or (hides and not is_surely_inspected):
            longest = max(longest, part.mtbf or 0)
    return longest


def _outages_needed(scenario: ScenarioData, truth: LongRun, per_skew: float) -> tuple[float, str]:
    """The outages that it takes to measure downtime and cost, and the part that skews them most.

    This is Cochran's rule: the normal approximation needs a sample of `per_skew` times the squared
    skewness. The total of a Poisson number of outages, n on average and each of size X, has the
    squared skewness E[X³]² / (n E[X²]³). So n must be `per_skew` × E[X³]² / E[X²]³. X is first the
    duration and then the cost, and the larger n is returned. An outage is taken to need half of all
    the tests, and the replacement of one switch.
    """
    parts, settings, problem = scenario.parts, scenario.settings, truth.problem
    if not truth.causes.any():
        return 0, ""
    # The share of the outages that each switch causes.
    shares = truth.causes / truth.causes.sum()
    # These arrays have a row for each switch, and a column for each quantile of its repair time.
    survivals = (np.arange(_REPAIR_QUANTILES) + 0.5) / _REPAIR_QUANTILES
    laws = Laws.of_repairs(parts).each
    repairs = np.array([[law.length(survival) for survival in survivals] for law in laws])
    times = repairs + settings.travel + scenario.durations.sum() / 2
    part_costs = np.array([[part.part_cost or 0] for part in parts])
    costs = part_costs + settings.downtime_cost * repairs
    costs += problem.agreement.call_out + problem.costs[problem.model.is_test].sum() / 2
    needed = 0.0
    dearest = ""
    for sizes in times, costs:
        if not sizes.any():
            continue
        sizes = sizes / sizes.max()  # so that no power overflows
        cubes = shares * (sizes**3).mean(axis=1)
        mean_square = shares @ (sizes**2).mean(axis=1)
        if mean_square > 1e-100:  # or its cube would underflow
            count = per_skew * cubes.sum() ** 2 / mean_square**3
            if count > needed:
                needed = float(count)
                dearest = problem.model.plain.names[cubes.argmax()]
    return needed, dearest


def _rounded(length: float) -> float:
    """To three significant digits."""
    return float(f"{length:.3g}")
