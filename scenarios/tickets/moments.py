"""Read columns of dates as moments, together with any columns of times and zones beside them.

A `TimeColumn` is the text of such columns, and a `DatedColumn` is the result. `WrittenColumns`
leads from the one to the other, for several columns at once since they share an order of fields.
"""

from collections.abc import Container, Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from ...networks.errors import InputError
from .amounts import is_numeric, read_numbers
from .cells import Cells
from .clock_times import plain_cell, read_clocks
from .dates import DateColumn, Moment, date_orders
from .stamps import stamp_moments, usual_timestamp_kind
from .zones import Zones, read_zone


class TimeColumn(NamedTuple):
    """The cells that give one moment of each ticket, before they are read."""

    cells: Cells
    remark: str = ""
    """What its heading adds: a unit such as "days", or a zone such as "UTC"."""
    clocks: Cells | None = None
    """A column of times of day, which counts if its own cells have none."""
    zones: Cells | None = None
    """A column of zones, which counts for the cells that state none."""
    is_borrowed: bool = False
    """Whether `cells` are the days of opening, which serve the `clocks` of closing too."""


class ColumnFormat(NamedTuple):
    """How a column of times was read."""

    format: str
    """The format for the notes to the user, such as "dd/mm/yyyy hh:mm", or a unit of time."""
    has_clock: bool = True
    """Whether it has times of day, in its own cells or beside them."""
    uses_clocks: bool = False
    """Whether they came from its `clocks`."""
    midnights: int = 0
    """How many cells leave out a time of day that the others have, and so stand for 00:00."""


class DatedColumn(NamedTuple):
    """A `TimeColumn` after reading, with a moment for each ticket."""

    cells: Cells
    moments: list[Moment | None]
    """None for an empty cell, and for a placeholder such as 9999-12-31."""
    reading: ColumnFormat

    @property
    def has_times(self) -> bool:
        """Whether any moment is not at midnight. Databases give a bare date the time 00:00."""
        return any(moment and moment.clock.time() != time() for moment in self.moments)

    def instants(self, zones: Zones) -> list[datetime | None]:
        """The moments on one clock: UTC's, if the log has zones."""
        if not zones.is_zoned:
            return [moment.clock if moment else None for moment in self.moments]
        instants: list[datetime | None] = []
        for at, moment in enumerate(self.moments):
            try:
                instants.append(
                    moment.clock - zones.offset(moment.zone, moment.clock) if moment else None
                )
            except InputError as error:
                raise self.cells.fault(at, error) from None
        return instants


class WrittenColumns:
    """Columns of dates that share their order of day, month and year, before that is settled."""

    def __init__(self, columns: Sequence[TimeColumn]) -> None:
        self._columns = columns
        self._written = {
            at: DateColumn(column.cells)
            for at, column in enumerate(columns)
            if not is_numeric(column.cells)
        }

    @property
    def years(self) -> set[int]:
        """The years that are written in full."""
        dates = (date for column in self._written.values() for date in column.dates)
        return {int(field) for date in dates for field in date.fields if len(field) == 4}

    def read(self, order: str | None, years: Container[int]) -> list[DatedColumn]:
        """The moments of each column.

        `order` is the user's, if any, and `years` are those in which dates are expected.
        """
        orders = date_orders(list(self._written.values()), order, years)
        order_at = dict(zip(self._written, orders, strict=True))
        dated = []
        for at, column in enumerate(self._columns):
            if at in self._written:
                own = _from_text(self._written[at], order_at[at])
            else:
                own = _from_stamps(column.cells)
            own = _with_zones(_with_clocks(own, column.clocks), column)
            # The first column is that of opening, whose days a borrowing column shares.
            dated.append(_past_midnight(own, dated[0]) if column.is_borrowed else own)
        return dated


def _from_text(column: DateColumn, order: str) -> DatedColumn:
    reading = ColumnFormat(
        column.format(order), has_clock=bool(column.clock_form), midnights=column.midnights
    )
    return DatedColumn(column.cells, column.moments(order), reading)


def _from_stamps(cells: Cells) -> DatedColumn:
    numbers = read_numbers(cells)
    kind = usual_timestamp_kind(numbers)
    has_clock = bool(kind.zone) or any(number % 1 for number in numbers.values())
    return DatedColumn(
        cells, stamp_moments(cells, numbers, kind), ColumnFormat(kind.name, has_clock)
    )


def _with_clocks(dates: DatedColumn, cells: Cells | None) -> DatedColumn:
    """`dates` with the times of day of `cells`, unless they have their own."""
    moments = dates.moments
    if cells is None or dates.has_times:
        return dates
    texts = [text if moment else "" for text, moment in zip(cells.texts, moments, strict=True)]
    clocks = read_clocks(cells._replace(texts=texts))
    joined: list[Moment | None] = []
    for at, (moment, text) in enumerate(zip(moments, texts, strict=True)):
        if moment is None:
            joined.append(None)
        elif text:
            clock = clocks[text]
            joined.append(
                Moment(moment.clock + timedelta(0, clock.seconds), clock.zone or moment.zone)
            )
        else:
            raise cells.fault(
                at, f"the date {dates.cells.texts[at]} has no time of day; fill it in"
            )
    return DatedColumn(dates.cells, joined, ColumnFormat(dates.reading.format, uses_clocks=True))


def _past_midnight(ends: DatedColumn, starts: DatedColumn) -> DatedColumn:
    """`ends`, where one before noon that follows a start after noon is moved to the next day.

    Other ends before their starts stay, to be refused: 09:00 to 01:00 may well mean 1 PM. So do
    ends in another zone than their starts, whose clocks cannot be compared.
    """
    moments: list[Moment | None] = []
    for start, end in zip(starts.moments, ends.moments, strict=True):
        if start and end and start.zone == end.zone:
            spans_midnight = end.clock < start.clock and end.clock.hour < 12 <= start.clock.hour
            if spans_midnight:
                end = end._replace(clock=end.clock + timedelta(days=1))
        moments.append(end)
    return ends._replace(moments=moments)


def _with_zones(dates: DatedColumn, column: TimeColumn) -> DatedColumn:
    """`dates`, where those that state no zone have that of their heading, or else of their row."""
    heading_zone = _zone_in(column.remark)
    if heading_zone:
        zones = [heading_zone] * len(dates.moments)
    elif column.zones is not None:
        for cell in column.zones.distinct():
            if read_zone(cell) is None:
                cause = f"{cell!r} is no known time zone; write one like Europe/Berlin or +01:00"
                raise column.zones.fault_at(cell, cause)
        zones = [plain_cell(cell) for cell in column.zones.texts]
    else:
        return dates
    moments = [
        Moment(moment.clock, moment.zone or zone) if moment else None
        for moment, zone in zip(dates.moments, zones, strict=True)
    ]
    return dates._replace(moments=moments)


def _zone_in(remark: str) -> str:
    """The zone in a heading's remark, such as "UTC" or "dd/mm/yyyy hh:mm, CET"."""
    words = plain_cell(remark).replace(",", " ").split()
    return next((word for word in [plain_cell(remark), *words] if read_zone(word)), "")
