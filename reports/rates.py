"""Rates estimated from tickets: as JSON, as text, and as a switch table."""

import csv
import io
from math import inf
from typing import Any

from ..networks.units import Units
from ..scenarios.rates import PartRates, Rates
from .wording import aligned, amount, counted, one_line, time_scale, time_text

_HOURS = Units()
"""Every time that is estimated is in hours, which is the default unit."""

_LONGEST_IN_HOURS = 72
"""The period of a longer log is given in days."""


def rates_json(rates: Rates) -> dict[str, Any]:
    parts = [part._asdict() for part in rates]
    columns = [use.as_json() for use in rates.columns]
    return {"hours": rates.hours, "parts": parts, "columns": columns, "notes": rates.notes}


def rates_text(rates: Rates) -> str:
    """A summary, a table with a row for each part, and how the log's columns were taken."""
    failures = counted(sum(part.failures for part in rates), "failure")
    if rates.hours > _LONGEST_IN_HOURS:
        period = f"{amount(rates.hours / 24)} days"
    else:
        period = time_text(rates.hours, _HOURS)
    basis = "the hands-on work time" if rates.is_hands_on else "the whole time down"
    summary = f"{failures} in {period}. The MTTR is {basis}."

    header = [
        "part",
        "installed",
        "failures",
        "open",
        "MTBF",
        "95% interval",
        "MTTR",
        "95% interval",
    ]
    if rates.is_hands_on:
        header.append("mean downtime")
    rows = [_part_row(part, rates.is_hands_on) for part in rates]
    column_lines = [one_line(line) for use in rates.columns for line in use.lines()]
    return "\n".join([summary, "", aligned([header, *rows]), "", *column_lines])


def _part_row(part: PartRates, with_downtime: bool) -> list[str]:
    row = [one_line(part.name)]
    row += map(amount, (part.installed, part.failures, part.still_open))
    row += _time_cells(part.mtbf, part.mtbf_ci95)
    row += _time_cells(part.mttr, part.mttr_ci95)
    if with_downtime:
        row.append(time_text(part.mean_downtime, _HOURS))
    return row


def _time_cells(hours: float | None, interval: tuple[float, float] | None) -> tuple[str, str]:
    """The cells of a time and of its interval, both in the unit that suits the time."""
    if hours is None or interval is None:
        return time_text(hours, _HOURS), "–"
    scale, unit = time_scale(hours, _HOURS)
    low, high = (amount(end * scale, 3) for end in interval)
    ends = f"over {low}" if interval[1] == inf else f"{low} to {high}"
    return time_text(hours, _HOURS), f"{ends} {unit}"


def rates_csv(rates: Rates) -> str:
    """The estimates as a switch table, which a scenario can name as its `switches`."""
    rows = rates.rows()
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0].keys())
    for row in rows:
        name, *figures = row.values()
        # A space keeps a name such as =A1 as text in a spreadsheet, and readers trim it.
        guard = " " if name.startswith(("=", "+", "-", "@")) else ""
        cells = ["" if figure in (None, inf) else f"{figure:.10g}" for figure in figures]
        writer.writerow([guard + one_line(name), *cells])
    return text.getvalue()
