"""Put a log's times on one axis: hours from the start of the period that the log covers.

The log and the two bounds of the period may each be dates or numbers, which makes three cases: both
are dates, both are numbers, or the log counts in numbers from a start that is a date.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import inf

from ...networks.errors import InputError, some_of
from ..numbers import read_number
from .amounts import has_bare_numbers, is_amount, is_numeric, read_hours, read_numbers, time_unit
from .cells import Cells
from .dates import ORDERS, Moment
from .moments import ColumnFormat, DatedColumn, TimeColumn, WrittenColumns
from .stamps import usual_timestamp_kind
from .zones import Zones, read_zone

_HOUR = timedelta(hours=1)


@dataclass
class LogTimeline:
    """The period, and the times of a log within it."""

    length: float
    """The length of the period, in hours."""
    includes_end: bool = True
    """False where the period ends with a whole day, as the midnight after it begins another."""
    origin: datetime | None = None
    """When the period starts, if the log has dates."""
    hours: list[list[float | None]] = field(default_factory=list)
    """For each column, the hours from the start of the period. An empty cell has None."""
    readings: list[ColumnFormat] = field(default_factory=list)
    """How each column was read."""
    notes: list[str] = field(default_factory=list)

    def holds(self, hours: float) -> bool:
        """Whether a moment, in hours from the start, is within the period."""
        return 0 <= hours < self.length or (self.includes_end and hours == self.length)


def read_timeline(
    columns: Sequence[TimeColumn], start: object, end: object, order: str | None, zone: str | None
) -> LogTimeline:
    """Place `columns` in the period from `start` to `end`.

    `order` is that of dates like 1/2/24, and `zone` is that of the times that state none.
    """
    if order not in (None, *ORDERS):
        raise InputError(f"the order of dates is {order!r}; write dmy, mdy or ymd")
    bounds = [_bound("--from", start), _bound("--to", end)]
    units = (time_unit(column.remark) for column in columns)
    unit = next(filter(None, units), "")
    are_amounts = [_holds_amounts(bound.cells, unit) for bound in bounds]
    # From 0 to 30000 is no span of dates, though 30000 alone could be a spreadsheet's day.
    if any(are_amounts) and all(is_numeric(bound.cells) for bound in bounds):
        timeline = _timeline_of_numbers(columns, bounds, unit)
    elif any(are_amounts):
        raise InputError(f"give --from {start} and --to {end} both as dates, or both as numbers")
    elif _holds_amounts(columns[0].cells, unit):
        timeline = _timeline_of_numbers_between_dates(columns, bounds, unit, order)
    else:
        timeline = _timeline_of_dates(columns, bounds, order, zone)
    if not 0 < timeline.length < inf:
        raise InputError(f"the period runs from {start} to {end}; give the earlier first")
    return timeline


def _bound(option: str, value: object) -> TimeColumn:
    """An end of the period, as a column of one cell."""
    text = str(value).strip()
    if not text:
        raise InputError(f"{option} is empty; write a date like 2024-01-31")
    cells = Cells(
        [text],
        fault=lambda _, cause: InputError(f"{option}: {cause}"),
        number=lambda digits: read_number(digits, lambda: None if "," in digits else "."),
    )
    return TimeColumn(cells)


def _holds_amounts(cells: Cells, unit: str) -> bool:
    """Whether `cells` are amounts of time, and so are neither dates nor stamps of dates."""
    if not is_numeric(cells):
        return False
    if any(cell[-1].isalpha() and is_amount(cell) for cell in cells.distinct()):
        return True
    numbers = read_numbers(cells)
    stamp = usual_timestamp_kind(numbers)
    if not any(map(stamp.holds, numbers.values())):
        return True
    # Numbers as large as timestamps are amounts only if a heading gives them a unit.
    is_unix_time = bool(stamp.zone) and unit == "s"
    return bool(unit) and not is_unix_time


def _timeline_of_numbers(
    columns: Sequence[TimeColumn], bounds: Sequence[TimeColumn], unit: str
) -> LogTimeline:
    """The timeline of a log and a period that both count time in numbers."""
    [start], [end] = (read_hours(bound.cells, unit) for bound in bounds)
    assert start is not None and end is not None
    for column in columns:
        first = next(iter(column.cells.distinct()), "0")
        if not is_amount(first):
            cause = f"{first} is no number; give --from and --to as dates too"
            raise column.cells.fault_at(first, cause)
    timeline = LogTimeline(end - start)
    _add_amounts(timeline, columns, unit, start)
    if not unit and any(has_bare_numbers(column.cells) for column in [*columns, *bounds]):
        timeline.notes.append(
            "Times are taken as hours; for another unit write it as in 'opened (days)'."
        )
    return timeline


def _timeline_of_numbers_between_dates(
    columns: Sequence[TimeColumn], bounds: Sequence[TimeColumn], unit: str, order: str | None
) -> LogTimeline:
    """The timeline of a log that counts time in numbers, in a period between two dates."""
    for column in columns:
        if not unit and has_bare_numbers(column.cells):
            first = column.cells.distinct()[0]
            cause = f"{first} is no date; put its unit in the heading, as (days)"
            raise column.cells.fault_at(first, cause)
    start, end = WrittenColumns(bounds).read(order, ())
    timeline = _period(start, end, Zones(_zones_of([start, end]), None))
    timeline.origin = None
    _add_amounts(timeline, columns, unit, 0)
    timeline.notes.append("The log's times are taken to count from the start of the period.")
    return timeline


def _add_amounts(
    timeline: LogTimeline, columns: Sequence[TimeColumn], unit: str, start: float
) -> None:
    """Add columns of numbers to `timeline`, less `start` hours. `unit` serves those with none."""
    for column in columns:
        own_unit = time_unit(column.remark) or unit
        hours = read_hours(column.cells, own_unit)
        timeline.hours.append([None if each is None else each - start for each in hours])
        timeline.readings.append(ColumnFormat(own_unit or "h"))


def _timeline_of_dates(
    columns: Sequence[TimeColumn], bounds: Sequence[TimeColumn], order: str | None, zone: str | None
) -> LogTimeline:
    """The timeline of a log of dates, in a period between two dates."""
    local = None if zone is None else read_zone(zone)
    if zone is not None and local is None:
        raise InputError(f"--timezone: {zone!r} is no known zone; write one like Europe/Berlin")
    written = WrittenColumns(columns)
    # The log's years help to settle the order of the bounds, and the bounds that of the log.
    ends = WrittenColumns(bounds).read(order, written.years)
    first, last = (_only_moment(bound).clock.year for bound in ends)
    dated = written.read(order, range(first, last + 1))

    earliest = min(filter(None, dated[0].moments), default=None)
    if local is None and earliest is not None:
        # People count days on their own clocks, so a bound with no zone takes the log's.
        ends = [_in_zone(bound, earliest.zone) for bound in ends]
    zones = Zones(_zones_of([*dated, *ends]), local)
    instants = [column.instants(zones) for column in dated]
    timeline = _period(*ends, zones=zones)
    origin = timeline.origin
    assert origin is not None
    for column in instants:
        timeline.hours.append(
            [None if each is None else (each - origin) / _HOUR for each in column]
        )
    timeline.readings = [_described(column, zone) for column in dated]
    if midnights := sum(column.reading.midnights for column in dated):
        timeline.notes.append(
            f"Dates with no time of day, among others with one, stand for 00:00: {midnights:,}."
        )
    return timeline


def _described(column: DatedColumn, local: str | None) -> ColumnFormat:
    """How a column was read, with its zones. Times that are all midnight are no times of day."""
    zones = {zone.upper() or local or "" for zone in _zones_of([column])}
    words = column.reading.format, some_of(sorted(zones), 3)
    return column.reading._replace(format=" ".join(words).strip(), has_clock=column.has_times)


def _period(start: DatedColumn, end: DatedColumn, zones: Zones) -> LogTimeline:
    """The period between two bounds, as a timeline with no columns yet.

    An `end` with no time of day counts whole, unless it is the same day of a later month: 1 January
    to 1 January is a year.
    """
    first, last = _only_moment(start), _only_moment(end)
    has_clock = end.reading.has_clock
    is_anniversary = first.clock.day == last.clock.day and first.clock.date() != last.clock.date()
    if not (has_clock or is_anniversary):
        end = end._replace(moments=[last._replace(clock=last.clock + timedelta(days=1))])
    [origin], [finish] = start.instants(zones), end.instants(zones)
    assert origin is not None and finish is not None
    return LogTimeline((finish - origin) / _HOUR, has_clock, origin)


def _only_moment(bound: DatedColumn) -> Moment:
    [moment] = bound.moments
    if moment is None:
        raise bound.cells.fault(0, f"{bound.cells.texts[0]} is no real date; give the log's own")
    return moment


def _in_zone(bound: DatedColumn, zone: str) -> DatedColumn:
    """`bound`, in `zone` unless it states its own."""
    moment = _only_moment(bound)
    return bound._replace(moments=[Moment(moment.clock, moment.zone or zone)])


def _zones_of(columns: Sequence[DatedColumn]) -> set[str]:
    return {moment.zone for column in columns for moment in column.moments if moment}
