"""What a comparison says of the restore job alone: outages, times to restore, and yearly costs.

A strategy's `Upkeep` holds those figures. In the check job it has none, and the columns are blank.
"""

from collections.abc import Callable
from typing import Any

from ..simulator.restore.accounts import SHARES
from ..simulator.results import Comparison, Measure, Upkeep
from .tables import (
    BLANK,
    Column,
    Rows,
    amount_cell,
    measure_json,
    percent_cell,
    plus_minus,
    rows_of,
    time_cell,
    untimed_mark,
    value_of,
)
from .wording import amount, percent, time_scale, with_unit

_HEADINGS = {"tests": "test cost", "call_out": "call-out"}
"""For those parts of an incident's cost (`SHARES`) whose keys do not serve as headings."""


def lost_service(chosen: Measure | None, today: Measure | None) -> list[str]:
    """A warning if the chosen strategy's availability is surely below today's, or else nothing.

    A strategy can save money by leaving the circuit down for longer.
    """
    if chosen is None or today is None or chosen.ci95 is None or chosen.ci95[1] >= today.value:
        return []
    return [
        f"But the circuit works {percent(chosen.value)} of the time, against "
        f"{percent(today.value)} today. A higher downtime_cost gives that more weight."
    ]


def upkeep_columns(comparison: Comparison) -> list[Column]:
    """The columns of the table of service on downtime, the time to restore and the deadline."""
    upkeeps = _upkeeps(comparison)
    mark = untimed_mark(comparison)
    typical_time = max((value_of(upkeep.restoration_p95) or 0 for upkeep in upkeeps), default=0)
    scale, unit = time_scale(typical_time, comparison.units)

    def time_column(heading: str, time_of: Callable[[Upkeep], float | None]) -> Column:
        return _column(
            f"{heading} ({unit}){mark}", lambda upkeep: time_cell(time_of(upkeep), scale)
        )

    columns = [
        _column(f"down a year (min){mark}", lambda upkeep: plus_minus(upkeep.outage_minutes))
    ]
    if any(upkeep.restoration_times.worst for upkeep in upkeeps):
        columns += [
            time_column("mean", lambda upkeep: value_of(upkeep.restoration_time)),
            time_column("95th pct", lambda upkeep: value_of(upkeep.restoration_p95)),
            time_column("worst", lambda upkeep: upkeep.restoration_times.worst),
        ]
    columns.append(_column("in time", lambda upkeep: percent_cell(upkeep.within_deadline)))
    return columns


def breakdown_rows(comparison: Comparison) -> Rows:
    """The table of where the money goes. A cost that is 0 for every strategy is left out."""
    upkeeps = _upkeeps(comparison)

    def cost_column(heading: str, cost_of: Callable[[Upkeep], float | None]) -> Column:
        is_used = any(map(cost_of, upkeeps))
        heading = with_unit(heading, comparison.units.cost)
        return _column(heading, lambda upkeep: amount(cost_of(upkeep)) if is_used else BLANK)

    def share_column(key: str) -> Column:
        return cost_column(_HEADINGS.get(key, key), lambda upkeep: upkeep.breakdown[key])

    shares = [key for key in SHARES if any(upkeep.breakdown[key] for upkeep in upkeeps)]
    # A lone share would only repeat the cost of an incident.
    columns = [share_column(key) for key in shares] if len(shares) > 1 else []
    columns += [
        _column("incidents (a year)", lambda upkeep: amount_cell(upkeep.yearly_incidents)),
        cost_column("inspections a year", lambda upkeep: value_of(upkeep.yearly_inspection_cost)),
        cost_column("mending a year", lambda upkeep: value_of(upkeep.yearly_mending_cost)),
    ]
    return rows_of(comparison, columns)


def _upkeeps(comparison: Comparison) -> list[Upkeep]:
    return [result.upkeep for result in comparison if result.upkeep]


def _column(heading: str, cell: Callable[[Upkeep], str]) -> Column:
    """A column whose cells are written from each strategy's upkeep."""
    return heading, lambda result: cell(result.upkeep) if result.upkeep else BLANK


def upkeep_json(upkeep: Upkeep) -> dict[str, Any]:
    data = {
        "breakdown": upkeep.breakdown,
        "outage_shares": upkeep.outage_shares,
        "worst_restoration": upkeep.restoration_times.worst,
    }
    for key, value in vars(upkeep).items():
        # The regret may be None too, but it is a curve and has no place in JSON.
        if isinstance(value, Measure | None) and key != "regret":
            data |= measure_json(key, value)
    return data
