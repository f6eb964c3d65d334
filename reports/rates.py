"""Rates estimated from tickets: as JSON, as text, and as a switch table."""

import csv
import io
from math import inf
from typing import Any

from ..networks.units import Units
from ..scenarios.rates import Rates
from .wording import aligned, amount, counted, one_line, time_scale, time_text

_HOURS = Units()


def rates_json(rates: Rates) -> dict[str, Any]:
    parts = [part._asdict() for part in rates]
    columns = [use.as_json() for use in rates.columns]
    return {"hours": rates.hours, "parts": parts, "columns": columns, "notes": rates.notes}


def rates_text(rates: Rates) -> str:
    rows = [
        ["part", "installed", "failures", "open", "MTBF", "95% interval", "MTTR", "95% interval"]
    ]
    if rates.is_hands_on:
        rows[0].append("mean downtime")
    for part in rates:
        counts = map(amount, (part.installed, part.failures, part.still_open))
        times = *_measured(part.mtbf, part.mtbf_ci95), *_measured(part.mttr, part.mttr_ci95)
        rows.append([one_line(part.name), *counts, *times])
        if rates.is_hands_on:
            rows[-1].append(time_text(part.mean_downtime, _HOURS))
    failures = counted(sum(part.failures for part in rates), "failure")
    days = (
        f"{amount(rates.hours / 24)} days" if rates.hours > 72 else time_text(rates.hours, _HOURS)
    )
    basis = "the hands-on work time" if rates.is_hands_on else "the whole time down"
    lines = [one_line(line) for use in rates.columns for line in use.lines()]
    return "\n".join([f"{failures} in {days}. The MTTR is {basis}.", "", aligned(rows), "", *lines])


def rates_csv(rates: Rates) -> str:
    rows, text = rates.rows(), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    for name, *figures in map(dict.values, rows):
        # A space keeps a name such as =A1 as text in a spreadsheet, and readers trim it.
        cell = " " * name.startswith(tuple("=+-@")) + one_line(name)
        writer.writerow([cell, *("" if x in (None, inf) else f"{x:.10g}" for x in figures)])
    return text.getvalue()


def _measured(hours: float | None, interval: tuple[float, float] | None) -> tuple[str, str]:
    if hours is None or interval is None:
        return time_text(hours, _HOURS), "–"
    scale, unit = time_scale(hours, _HOURS)
    low, high = (amount(end * scale, 3) for end in interval)
    ends = f"over {low}" if interval[1] == inf else f"{low} to {high}"
    return time_text(hours, _HOURS), f"{ends} {unit}"
