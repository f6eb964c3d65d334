"""A stated duration, weighed against the time from a ticket's opening to its closing."""

import re
from collections.abc import Sequence

from ...networks.units import HOURS
from .amounts import time_unit
from .sheet import Sheet

_NUMBER = re.compile(r"\d+(?:[.,](\d+))?")
_MINUTE = 1 / 60
"""Dates often drop their seconds, so they may be out by this much."""


def overruling_durations(
    sheet: Sheet, column: int, spans: Sequence[float | None]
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


def check_duration(sheet: Sheet, column: int, at: int, duration: float | None, span: float) -> None:
    """Refuse a closed ticket whose duration is missing, or is longer than its dates allow."""
    heading = sheet.table.header.cells[column]
    if duration is None:
        cause = "it is empty, and the dates of other tickets do not give their time down"
        mend = f'fill it in, or add --column "duration={heading}" to let the dates stand in'
        raise sheet.fault(at, column, f"{cause}; {mend}")
    step = _step(sheet.table.rows[at].cells[column], time_unit(sheet.span_unit(column)))
    if duration - span >= step:
        cause = "it is longer than from the ticket's opening to its closing"
        mend = f'add --column "duration={heading}" or --column "ignore={heading}"'
        raise sheet.fault(at, column, f"{cause}; {mend}")


def _repeats_dates(sheet: Sheet, column: int, spans: Sequence[float | None]) -> bool:
    """Whether the column is just the time between the dates, rounded, in any unit it may have."""
    cells = sheet.cells(column)
    pairs = zip(cells.texts, spans, strict=True)
    stated = [(text, span) for text, span in pairs if text and span is not None]
    unit = sheet.span_unit(column)
    are_numbers = all(_NUMBER.fullmatch(text) for text, _ in stated)
    if are_numbers and (not unit or time_unit(unit)):
        return any(
            all(
                abs(cells.number(text) * HOURS[each] - span) < _step(text, each)
                for text, span in stated
            )
            for each in ([time_unit(unit)] if unit else ["s", "min", "h"])
        )
    durations = sheet.durations(column, "duration")
    return all(
        duration is None or span is None or abs(duration - span) < _MINUTE
        for duration, span in zip(durations, spans, strict=True)
    )


def _step(text: str, unit: str) -> float:
    """The hours by which rounding may have moved a duration: one in its last digit."""
    number = _NUMBER.fullmatch(text)
    if not (number and unit):
        return _MINUTE
    return max(HOURS[unit] / 10 ** len(number[1] or ""), _MINUTE)
