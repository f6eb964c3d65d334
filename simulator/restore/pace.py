"""How long the restore job's histories must be. It follows from the scenario alone."""

from math import ceil, inf

import numpy as np

from ...networks.errors import LimitError
from ..experiment import MOST_WORK
from ..laws import Laws
from ..scenario import Scenario
from .long_run import LongRun, vital_switches
from .structure import Structure, bits

USUAL_INCIDENTS = 20_000
"""In all, for a run that is free to choose: enough to meet the rare, dear ones."""

USUAL_SIZE = 20
"""Switches. A run has up to twice the usual incidents and work for more, and half for fewer."""

FEW_INCIDENTS = 20
"""For a circuit within its horizon. With fewer, the run samples more than it was asked to."""

LEARNING_INCIDENTS = 100
"""In a history whose length is not stated, where rates are misjudged."""

USUAL_WORK = 1e6
"""Counted microseconds for each strategy, in a run that is free to choose."""

MOST_OVERTIME = 10
"""Times the usual work, to meet enough of the rare faults that make much of the cost."""

_PER_SKEW = 10
"""Incidents for each unit of their squared skewness. With far fewer, intervals fall short."""

_SETTLING_LIVES, _SETTLING_FAILURES = 3, 500
"""A circuit settles for so many of its longest lives, or so many failures beyond two a switch."""

_WARM_UP_VISITS = 20


class Pace:
    """How often things happen to one circuit, and about how long they take to simulate."""

    def __init__(self, scenario: Scenario, truth: LongRun) -> None:
        self.scenario, self.settings = scenario, (settings := scenario.settings)
        network, size = truth.problem.network, len(scenario.parts)
        parts = [part.in_truth() for part in scenario.parts]
        opens = Structure(network.formula, network.names)
        shocks = np.array([1 / cause.mtbf for cause in settings.common_causes])
        shock_rate = sum(shocks[[opens[bits(each)] for each in scenario.struck]])
        alarms = truth.outage_rate + shock_rate
        incident_rate = (truth.problem.alarm_rate or 0) + shock_rate
        self.for_crews = float(incident_rate / alarms) if alarms else 1.0
        """The share of the alarms that are incidents. The other outages end by themselves."""
        speed = max((part.mtbf or 0) / (part.final_mtbf or inf) for part in parts) / 2 + 1
        closed = 1 / (1 + alarms * (settings.travel + min(part.mttr or 0 for part in parts)))
        self.alarms = float(alarms * closed)
        self.in_all = self.alarms * self.for_crews * settings.circuits
        """The rate of incidents in all circuits."""
        self.needed, self.dearest = _needed(scenario, truth)
        self.failures = float(truth.failure_rate * speed + shocks.sum()) * closed

        hidden = ~vital_switches(network) & [part.on_failure == "hidden" for part in parts]
        every = settings.inspect_every if hidden.any() else None
        calls = sum(1 / (part.mtbf or inf) for part in parts if part.on_failure == "alarm")
        visit = 20 if settings.shares_crews else 8
        errs = any(part.false_alarm or part.miss for part in parts)
        is_each_made = settings.shares_crews or settings.keeps_hours or errs
        inspections = min(1 / (every or inf), inf if is_each_made else 4 * self.failures)
        self._work = (self.alarms + calls * closed + inspections) * visit + 4 * self.failures
        self._work += (self.alarms + min(inspections, self.failures)) * (5 + size / 4)
        self._work += errs * inspections * size * 3

        # A sure inspection sets a switch of constant rate back to new, whatever came before.
        slow = [
            part.mtbf or 0
            for part, hides in zip(parts, hidden, strict=True)
            if (part.life_shape or 1) != 1
            or part.life_sigma
            or (hides and not (every and part.testable and not part.miss))
        ]
        enough = (_SETTLING_FAILURES + 2 * size) / self.failures
        queue = (
            _WARM_UP_VISITS + 3 * settings.circuits / (settings.crews or 1) * settings.shares_crews
        )
        self.warm_up, self.settling = settings.warm_up or 0.0, 0.0
        if settings.warm_up is None:
            self.settling = min(_SETTLING_LIVES * max(slow, default=0), enough)
            self.warm_up = (every or 0) + queue * truth.visit + 10 * settings.mean_wait
        self.is_hurried = self.settling == enough

    def work(self, horizon: float) -> float:
        """For one strategy in one history."""
        circuits = self.settings.circuits
        settling = self.settling + min(
            circuits * self.settling, max(self.settling, circuits * horizon / 2)
        )
        return 100 + 40 * circuits + self._work * (settling + circuits * (self.warm_up + horizon))

    def sample(self, incidents: int | None, count: int) -> tuple[float, int, tuple[str, ...]]:
        """The length of a history, how many each of `count` replications pools, and notes."""
        settings, circuits = self.settings, self.settings.circuits * count
        horizon = settings.horizon or settings.year
        is_timeless = settings.warm_up is None and not self.scenario.is_misjudged
        if incidents:
            rate = self.alarms * self.for_crews
            if not rate or self.work(incidents / circuits / rate) * count > MOST_WORK:
                raise LimitError("alarms are too rare to wait for; give a horizon, not a count")
            return incidents / circuits / rate if is_timeless else horizon, 1, ()
        if self.scenario.is_misjudged and not settings.horizon:
            telling = LEARNING_INCIDENTS / settings.circuits / max(self.alarms, self.failures / 10)
            horizon = max(horizon, _rounded(telling))
        scale = min(max(len(self.scenario.parts) / USUAL_SIZE, 0.5), 2)
        each = 1 / circuits / (self.alarms or 1e-300)  # the length that gives one incident
        wanted, work = max(USUAL_INCIDENTS * scale, self.needed) * each, USUAL_WORK * scale
        work = min(max(work, self.needed * each * circuits * self._work), MOST_OVERTIME * work)
        if is_timeless and not settings.horizon:  # in the steady state, any length will do
            affordable = max(work / circuits / self._work, min(self.settling, horizon))
            return _rounded(min(max(horizon, wanted), affordable)), 1, ()
        if count == 1 or self.alarms * horizon >= FEW_INCIDENTS:
            return horizon, 1, ()
        if not is_timeless:
            pooled = ceil(min(wanted / horizon, work / count / self.work(horizon)))
            note = f"Alarms are rare, so each replication pools {pooled:,} histories."
            return horizon, pooled, (note,) * (pooled > 1)
        longer = int(min(wanted, work / circuits / self._work) / horizon) or 1
        note = f"Alarms are rare, so each history runs for {longer:,} times the horizon."
        return horizon * longer, 1, (note,) * (longer > 1)

    def doubts(self, incidents: float) -> tuple[str, ...]:
        """A note, if a run of about this many is too short for its intervals."""
        needed = self.needed * self.for_crews
        if self.settings.replications == 1 or self.settings.precision or incidents >= needed / 4:
            return ()
        return (
            f"Few outages are due to {self.dearest}, which weighs much, so the intervals may be "
            f"too narrow; --checks {ceil(_rounded(needed))} meets enough of them.",
        )


def _needed(scenario: Scenario, truth: LongRun) -> tuple[float, str]:
    """The incidents that it takes to measure downtime and cost, and the part that skews them."""
    parts, settings, problem = scenario.parts, scenario.settings, truth.problem
    if not truth.causes.any():
        return 0, ""
    shares, laws = truth.causes / truth.causes.sum(), Laws.of_repairs(parts).each
    survivals = (np.arange(20) + 0.5) / 20
    repairs = np.array([[law.length(at) for at in survivals] for law in laws])
    times = repairs + settings.travel + scenario.durations.sum() / 2
    spares = np.array([[part.part_cost or 0] for part in parts])
    costs = spares + settings.downtime_cost * repairs
    costs += problem.call_out + problem.costs[problem.is_test].sum() / 2
    needed, dearest = 0.0, ""
    for sizes in times, costs:
        if sizes.any():
            sizes = sizes / sizes.max()
            cubes, squares = shares * (sizes**3).mean(axis=1), shares @ (sizes**2).mean(axis=1)
            if squares > 1e-100 and (count := _PER_SKEW * cubes.sum() ** 2 / squares**3) > needed:
                needed, dearest = float(count), problem.network.names[cubes.argmax()]
    return needed, dearest


def _rounded(length: float) -> float:
    return float(f"{length:.3g}")
