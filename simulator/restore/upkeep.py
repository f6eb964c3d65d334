"""Ratio estimates of the figures that only the restore job has, which make up an `Upkeep`.

Both experiments of this package call it. An *entrant* is a strategy in the comparison, and a
*yardstick* is one that is told the true failure rates. A *tally* holds one entrant's totals in one
replication (`accounts.py`), and its `Sums` are all its tallies: `sums["jobs"]` is an array with
each replication's number of incidents, and `sums["span"]` has their lengths of time.

`sums.ratio(a, b, k)` estimates k × Σa / Σb, and `measured` adds its 95% interval. `unseen` is the
most that one event which the run missed could add to Σa, and it gives the interval a width where
all replications agree. `measured_with_unmet` always leaves room for a few such events.
"""

from collections import defaultdict
from collections.abc import Mapping
from math import inf
from typing import cast

import numpy as np

from ...networks.arrays import Floats
from ..experiment import Experiment
from ..lineup import Entrant
from ..results import Curve, Measure, Upkeep
from ..spread import Spread
from ..statistics import Ratio, curve, measured, measured_with_unmet, ratio
from ..tally import Sums, curve_points
from .accounts import SHARES, RestoreTally

_MINUTES_A_YEAR = 8760 * 60


def yearly_cost(sums: Sums, year: float) -> Ratio | None:
    """All that is spent in a year. None if no time passed.

    The control variate that is added has mean 0, and cancels the luck in how many parts were
    bought.
    """
    return ratio(
        (_spent_by_period(sums).sum(axis=1) + sums["control_variate"]) * year, sums["span"]
    )


def upkeep_of(
    experiment: Experiment, entrant: Entrant, everyone: Mapping[str, Sums], pooled: int = 1
) -> Upkeep:
    """One entrant's figures, from `everyone`'s sums. Each replication pools `pooled` histories."""
    settings = experiment.scenario.settings
    sums = everyone[entrant.name]
    tallies = cast(list[RestoreTally], sums.tallies)
    year = settings.year
    # This turns downtime over span, summed over circuits, into minutes a year for one circuit.
    minutes = _MINUTES_A_YEAR / settings.circuits
    # Intervals leave room for outages that the run never met, of about this length and cost.
    outage = experiment.longest_outage or 0
    problem = entrant.problem
    dearest = problem.agreement.call_out + settings.penalty + float(problem.costs.sum())
    times = [tally.restoration_times for tally in tallies]
    worst = np.array([each.worst or 0 for each in times])
    shares = sums["shares"].sum(axis=0) / max(sums["jobs"].sum(), 1)
    within_deadline = None
    if settings.deadline:
        within_deadline = measured(sums.ratio("in_time", "jobs"), most=1, unseen=1)
    regret = None
    yardsticks = [each for each in experiment.entrants if each.is_yardstick]
    if yardsticks:
        regret = _regret(sums, everyone[yardsticks[-1].name], experiment.axis.end, pooled)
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
        within_deadline=within_deadline,
        restoration_p95=_percentile(times, sums["jobs"], 0.95),
        # The mean of each replication's longest time, over those that had an incident.
        restoration_worst=measured(ratio(worst, np.minimum(sums["jobs"], 1))),
        restoration_times=Spread.pooled(times),
        regret=regret,
    )


def _regret(sums: Sums, yardstick: Sums, end: float, pooled: int) -> Curve:
    """The regret: what one history has cost beyond the yardstick's, by the end of each period.

    `end` is the length of a history. The regret may be negative, so its interval has no lower
    limit.
    """
    beyond = (_spent_by_period(sums) - _spent_by_period(yardstick)).cumsum(axis=1) / pooled
    return curve(curve_points(end), beyond, np.ones_like(beyond), least=-inf)


def _outage_shares(tallies: list[RestoreTally]) -> dict[str, float]:
    """Each part's share of the blame for the outages, the largest first."""
    blamed = defaultdict[str, float](float)
    for tally in tallies:
        for name, outages in tally.blamed.items():
            blamed[name] += outages
    total = sum(blamed.values())
    return {name: blamed[name] / total for name in sorted(blamed, key=lambda name: -blamed[name])}


def _spent_by_period(sums: Sums) -> Floats:
    """All that was spent, with a row for each replication and a column for each period of it."""
    return sums["cost_by_period"] + sums["other_by_period"]


def _percentile(spreads: list[Spread], counts: Floats, share: float) -> Measure | None:
    """The quantile `share` of the values of all replications, with Woodruff's interval.

    That is the interval for the share of values above the quantile, mapped back to values.
    `spreads` and `counts` hold each replication's values, and their number.
    """
    pooled = Spread.pooled(spreads)
    value = pooled.quantile(share)
    if value is None:
        return None
    above = ratio(np.array([spread.count_above(value) for spread in spreads], float), counts)
    ci95 = above.measure(most=1, unseen=1).ci95 if above else None
    if above is None or ci95 is None:
        return Measure(value, None)
    fewest_above, most_above = ci95
    low = pooled.quantile(min(max(share + above.value - most_above, 0), 1))
    high = pooled.quantile(min(max(share + above.value - fewest_above, 0), 1))
    return Measure(value, (low or 0.0, high or 0.0))
