"""Weigh a log's column of durations against the time from each ticket's opening to its closing.

A duration that merely repeats the dates in round figures is dropped, since the dates are finer. Any
other is taken as the true time down, as a ticket may stay open long after the repair.
"""

import re
from collections.abc import Sequence

from ...networks.units import HOURS
from .amounts import time_unit
from .sheet import LogSheet

_NUMBER = re.compile(r"\d+(?:[.,](\d+))?")
"""A bare number such as "2" or "2,75". Group 1 holds its decimals."""
_MINUTE = 1 / 60
"""Dates often drop their seconds, so they may be out by this much."""


def overruling_durations(
    sheet: LogSheet, column: int, spans: Sequence[float | None]
) -> list[float | None] | None:
    """The durations in `column`, or None if they say no more than the dates do.

    `spans` are the hours from each ticket's opening to its closing, or None while it is open.
    """
    if _repeats_dates(sheet, column, spans):
        return None
    durations = sheet.durations(column, "duration")
    if not any(durations):
        del sheet.taken[column]
        return None
    return durations


def check_duration(
    sheet: LogSheet, column: int, at: int, duration: float | None, span: float
) -> None:
    """Refuse a closed ticket whose duration is missing, or is longer than its dates allow.

    `at` is the ticket's index, and `span` is the hours between its dates.
    """
    heading = sheet.table.header.cells[column]
    if duration is None:
        cause = "it is empty, and the dates of other tickets do not give their time down"
        mend = f'fill it in, or add --column "duration={heading}" to let the dates stand in'
        raise sheet.fault(at, column, f"{cause}; {mend}")
    step = _rounding_step(sheet.table.rows[at].cells[column], time_unit(sheet.span_unit(column)))
    if duration - span >= step:
        cause = "it is longer than from the ticket's opening to its closing"
        mend = f'add --column "duration={heading}" or --column "ignore={heading}"'
        raise sheet.fault(at, column, f"{cause}; {mend}")


def _repeats_dates(sheet: LogSheet, column: int, spans: Sequence[float | None]) -> bool:
    """Whether the column is just the time between the dates, rounded, in any unit it may have."""
    cells = sheet.cells(column)
    pairs = zip(cells.texts, spans, strict=True)
    stated = [(text, span) for text, span in pairs if text and span is not None]
    unit = sheet.span_unit(column)
    are_numbers = all(_NUMBER.fullmatch(text) for text, _ in stated)
    if are_numbers and (not unit or time_unit(unit)):

        def agrees_in(symbol: str) -> bool:
            return all(
                abs(cells.number(text) * HOURS[symbol] - span) < _rounding_step(text, symbol)
                for text, span in stated
            )

        possible_units = [time_unit(unit)] if unit else ["s", "min", "h"]
        return any(map(agrees_in, possible_units))
    durations = sheet.durations(column, "duration")
    return all(
        duration is None or span is None or abs(duration - span) < _MINUTE
        for duration, span in zip(durations, spans, strict=True)
    )


def _rounding_step(text: str, unit: str) -> float:
    """The hours by which rounding may have moved a duration: one in its last digit."""
    number = _NUMBER.fullmatch(text)
    if not (number and unit):
        return _MINUTE
    return max(HOURS[unit] / 10 ** len(number[1] or ""), _MINUTE)
