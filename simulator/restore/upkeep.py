"""The answers that only the restore job has."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, cast

import numpy as np

from ...networks.arrays import Floats
from ..results import Curve, Measure
from ..spread import Spread
from ..statistics import Ratio, curve, measured, measured_with_unmet, ratio
from ..tally import Sums, curve_points
from .accounts import SHARES, RestoreTally

if TYPE_CHECKING:
    from ..experiment import Experiment
    from ..lineup import Entrant

_MINUTES_A_YEAR = 8760 * 60


@dataclass(frozen=True, eq=False)
class Upkeep:
    """Yearly figures are for all circuits together. They are None if no rate of alarms is known."""

    yearly_cost: Measure | None
    """Incidents, inspections, other mending, and outages that end by themselves."""
    yearly_inspection_cost: Measure | None
    yearly_mending_cost: Measure | None
    """For faults that raise their own alarm, and those that a crew stays to mend."""
    yearly_incidents: Measure | None
    outage_minutes: Measure | None
    """For each circuit and year."""
    hidden_faults: Measure | None
    """The mean number of open switches in a circuit."""
    breakdown: dict[str, float]
    """The mean cost of an incident, by `SHARES`."""
    outage_shares: dict[str, float]
    """The share of outages for which each part is to blame, the largest first: see `Culprits`.

    Where incidents are drawn afresh, the share that each replacement or repair ended.
    """
    restoration_time: Measure | None
    """From the alarm until the circuit closes."""
    within_deadline: Measure | None
    restoration_p95: Measure | None
    restoration_worst: Measure | None
    """The longest in one replication, on average. The longest of all is in `restoration_times`."""
    restoration_times: Spread
    regret: Curve | None
    """Cost so far beyond that of `informed`, if that strategy ran."""


def yearly_cost(sums: Sums, year: float) -> Ratio | None:
    return ratio((_spent_by_period(sums).sum(axis=1) + sums["fortune"]) * year, sums["span"])


def upkeep_of(
    experiment: "Experiment", entrant: "Entrant", everyone: Mapping[str, Sums], pooled: int = 1
) -> Upkeep:
    """`pooled` is the number of histories in each replication."""
    settings, sums = experiment.scenario.settings, everyone[entrant.name]
    tallies, year = cast(list[RestoreTally], sums.tallies), settings.year
    outage, minutes = experiment.longest_outage or 0, _MINUTES_A_YEAR / settings.circuits
    problem = entrant.problem
    dearest = problem.call_out + settings.penalty + float(problem.costs.sum())
    times = [tally.restoration_times for tally in tallies]
    worst = np.array([each.worst or 0 for each in times])
    shares = sums["shares"].sum(axis=0) / max(sums["jobs"].sum(), 1)
    regret: Curve | None = None
    for informed in (everyone[each.name] for each in experiment.entrants if each.is_yardstick):
        beyond = (_spent_by_period(sums) - _spent_by_period(informed)).cumsum(axis=1) / pooled
        regret = curve(curve_points(experiment.axis.end), beyond, np.ones_like(beyond), -inf)
    return Upkeep(
        yearly_cost=measured_with_unmet(yearly_cost(sums, year), dearest * year),
        yearly_inspection_cost=measured(sums.ratio("inspecting", "span", year)),
        yearly_mending_cost=measured(sums.ratio("mending", "span", year)),
        yearly_incidents=measured(sums.ratio("jobs", "span", year), unseen=year),
        outage_minutes=measured_with_unmet(sums.ratio("down", "span", minutes), outage * minutes),
        hidden_faults=measured(sums.ratio("hidden", "crew_span", 1 / settings.circuits)),
        breakdown=dict(zip(SHARES, shares.tolist(), strict=True)),
        outage_shares=_outage_shares(tallies),
        restoration_time=measured(sums.ratio("restoring", "jobs")),
        within_deadline=measured(sums.ratio("in_time", "jobs"), 1, 1)
        if settings.deadline
        else None,
        restoration_p95=_percentile(times, sums["jobs"], 0.95),
        restoration_worst=measured(ratio(worst, np.minimum(sums["jobs"], 1))),
        restoration_times=Spread.pooled(times),
        regret=regret,
    )


def _outage_shares(tallies: list[RestoreTally]) -> dict[str, float]:
    blamed = defaultdict[str, float](float)
    for tally in tallies:
        for name, outages in tally.blamed.items():
            blamed[name] += outages
    total = sum(blamed.values())
    return {name: blamed[name] / total for name in sorted(blamed, key=lambda name: -blamed[name])}


def _spent_by_period(sums: Sums) -> Floats:
    return sums["cost_by_period"] + sums["other_by_period"]


def _percentile(spreads: list[Spread], counts: Floats, share: float) -> Measure | None:
    """Woodruff's interval: that of the share of values above it, mapped back to values."""
    pooled = Spread.pooled(spreads)
    if (value := pooled.quantile(share)) is None:
        return None
    above = ratio(np.array([spread.count_above(value) for spread in spreads], float), counts)
    if above is None or (ci95 := above.measure(most=1, unseen=1).ci95) is None:
        return Measure(value, None)
    low, high = (pooled.quantile(min(max(share + above.value - end, 0), 1)) for end in ci95[::-1])
    return Measure(value, (low or 0.0, high or 0.0))
