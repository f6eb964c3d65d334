"""Choose when each ticket's failure began and ended, from all the columns that tell of it.

A log has one or two sources of opening and up to two of closing, each of which is a column of
dates. A ticket takes the first source that gives it a real date, and not a placeholder, which is a
date such as 1970-01-01 that stands for none. A column of durations may overrule the closing.
Throughout, `at` is the index of a ticket and `source` that of a source.
"""

import re
from collections import Counter
from datetime import timedelta
from math import inf

from ...networks.errors import some_of
from ...networks.units import HOURS
from ..headings import NAMED_BY_USER
from .dates import ORDERS
from .doubts import check_no_spare_clock
from .durations import check_duration, overruling_durations
from .moments import TimeColumn
from .sheet import LogSheet
from .timeline import read_timeline

_FAR = 5 * HOURS["y"]
"""A date that lies so many hours from the rest of the log is a placeholder or a slip."""
_ORDER_IN_HEADING = re.compile(r"(?i)\b(d|m|y)\1*[-/.](d|m)\2*[-/.](d|y)\3*\b")
"""A format such as "dd/mm/yyyy". Its three groups are the letters of the order."""
_FIRST_UNREAL_YEAR = 2070


class TicketTimes:
    """The hours from the start of the period at which each ticket opens and closes.

    The arguments are those of `read_timeline`. Call `of` for each ticket that counts, and only then
    `slack` and `notes`, which depend on the sources that those tickets used.
    """

    def __init__(
        self, sheet: LogSheet, start: object, end: object, order: str | None, zone: str | None
    ) -> None:
        self._sheet = sheet
        layout = sheet.layout
        self._sources = [*layout.opened, *layout.closed]
        self._openings = range(len(layout.opened))
        self._closings = range(len(layout.opened), len(self._sources))
        self._columns = [self._time_column(source) for source in range(len(self._sources))]
        order = order or self._order_in_headings()
        self.timeline = read_timeline(self._columns, start, end, order, zone)
        opened = (hours for hours in self.timeline.hours[0] if hours is not None)
        self._latest = max(self.timeline.length, max(opened, default=0))
        """When the log ends: at the end of the period, or at its last opening if that is later."""
        self._used = Counter[int]()
        """How many tickets each source has served."""
        self._placeholders = Counter[str]()
        """How many tickets close at each placeholder."""

        self._overruling: int | None = None
        """The column of durations, if it is taken unasked over dates that have times of day."""
        self._without_duration = 0
        """How many closed tickets have an empty cell in the column of durations."""
        self._durations = self._read_durations()
        for indices in self._sources_by_end():
            self._record(indices[0])

    def of(self, at: int) -> tuple[float, float]:
        """The opening and the closing of the ticket at an index. An open one closes at infinity."""
        opened = self._opened(at)
        closed = self._closed(at, opened)
        duration = self._durations[at] if self._durations else None
        if self._overruling is not None and closed < inf:
            check_duration(self._sheet, self._overruling, at, duration, closed - opened)
        if self._durations and duration is None and closed < inf:
            self._without_duration += 1
        # The duration of a ticket that is still open is only that so far.
        if duration is not None and (closed < inf or not self._closings):
            return opened, opened + duration
        return opened, closed

    @property
    def slack(self) -> float:
        """The hours by which a failure may outlast its span: a day, if the dates have no times."""
        are_timed = all(self.timeline.readings[source].has_clock for source in self._used)
        return 0 if are_timed or self._durations else 24

    def notes(self) -> list[str]:
        """What there is to say of the tickets that have been asked for."""
        notes = list(self.timeline.notes)
        header = self._sheet.table.header.cells
        for first, *others in self._sources_by_end():
            for other in filter(self._used.get, others):
                empty = header[self._sources[first].date]
                filled = header[self._sources[other].date]
                notes.append(
                    f"Tickets with no date under {empty!r} have that under {filled!r}: "
                    f"{self._used[other]:,}."
                )
        if self._without_duration:
            notes.append(
                "Tickets with no duration last from their opening to their closing: "
                f"{self._without_duration:,}."
            )
        if self._placeholders:
            dates = some_of(self._placeholders, 3)
            notes.append(
                f"Tickets that close at {dates} are taken as still open: "
                f"{self._placeholders.total():,}."
            )
        untimed = [source for source in self._used if not self.timeline.readings[source].has_clock]
        if 0 < len(untimed) < len(self._used) and not self._durations:
            heading = header[self._sources[untimed[0]].date]
            notes.append(f"The dates under {heading!r} have no times of day, and stand for 00:00.")
        return notes

    def _sources_by_end(self) -> list[range]:
        """The indices of the sources of opening, and those of closing if there are any."""
        return [indices for indices in (self._openings, self._closings) if indices]

    def _read_durations(self) -> list[float | None] | None:
        """The column of durations, unless it repeats the dates or the user chose those."""
        layout = self._sheet.layout
        untimed: list[str] = []  # the keys whose dates have no times of day
        for key, sources in zip(("opened", "closed"), self._sources_by_end(), strict=False):
            first = sources[0]
            if (
                any(self._columns[first].cells.texts)
                and not self.timeline.readings[first].has_clock
            ):
                untimed.append(key)
        if layout.duration is not None:
            is_named = layout.headings[layout.duration].rank == NAMED_BY_USER
            if is_named or untimed or not layout.closed:
                return self._sheet.durations(layout.duration, "duration")
            if not layout.is_end_named:
                durations = overruling_durations(self._sheet, layout.duration, self._dated_spans())
                self._overruling = layout.duration if durations else None
                return durations
        for key in untimed:
            check_no_spare_clock(self._sheet, key)
        return None

    def _dated_spans(self) -> list[float | None]:
        """The hours between each ticket's first dates of opening and closing, if it has both."""
        spans: list[float | None] = []
        for at in range(len(self._sheet.table.rows)):
            opened = self._first_time(self._openings, at)
            closed = self._first_time(self._closings, at)
            if opened is None or closed is None or not opened <= closed <= self._latest + _FAR:
                spans.append(None)
            else:
                spans.append(closed - opened)
        return spans

    def _first_time(self, sources: range, at: int) -> float | None:
        """A ticket's time in the first of `sources` that has one."""
        for source in sources:
            hours = self.timeline.hours[source][at]
            if hours is not None:
                return hours
        return None

    def _opened(self, at: int) -> float:
        """When a ticket opened. One with no real date of opening is refused."""
        for source in self._openings:
            opened = self.timeline.hours[source][at]
            if opened is not None and not self._is_lone_placeholder(opened, at):
                self._use(source)
                return opened
        cells = self._columns[0].cells
        cause = "it stands for no date" if cells.texts[at] else "it is empty"
        raise cells.fault(at, f"{cause}; give the time at which the ticket opened")

    def _is_lone_placeholder(self, opened: float, at: int) -> bool:
        """Whether a time of opening is a placeholder, and is not just that of an old ticket."""
        if opened > -_FAR or not self._is_placeholder(opened):
            return False
        closings = (self.timeline.hours[source][at] for source in self._closings)
        return all(closed is None or closed > opened + _FAR for closed in closings)

    def _closed(self, at: int, opened: float) -> float:
        """When a ticket closed, or infinity if no source gives a real date."""
        placeholder = ""
        for source in self._closings:
            closed = self.timeline.hours[source][at]
            if closed is not None and self._is_real(closed, opened, source, at):
                self._use(source)
                return closed
            placeholder = placeholder or self._columns[source].cells.texts[at]
        if placeholder:
            self._placeholders[placeholder] += 1
        return inf

    def _is_real(self, closed: float, opened: float, source: int, at: int) -> bool:
        """Whether a time of closing is one, and is no placeholder. An impossible one is refused."""
        if opened <= closed <= self._latest + _FAR:
            return True
        if abs(closed - opened) > _FAR and self._is_placeholder(closed):
            return False
        column = self._columns[source]
        # With a borrowed date, the fault can only be in the time of day.
        cells = column.clocks if column.clocks and column.is_borrowed else column.cells
        if closed < opened:
            since = self._columns[0].cells.texts[at]
            raise cells.fault(at, f"it is before the ticket opened, at {since}; correct one")
        cause = "it is years after the log ends; correct it, or empty it if the ticket is open"
        raise cells.fault(at, cause)

    def _is_placeholder(self, hours: float) -> bool:
        """Whether a far moment is one that programs store for "no date".

        Those are the turn of a year, as with 1970-01-01 and 2099-12-31, the last second of 32-bit
        Unix time in January 2038, and anything from 2070.
        """
        if self.timeline.origin is None:
            return False
        moment = self.timeline.origin + timedelta(hours=hours)
        is_new_year = (moment.month, moment.day) in ((12, 30), (12, 31), (1, 1))
        return (
            is_new_year
            or moment.year >= _FIRST_UNREAL_YEAR
            or (moment.year, moment.month) == (2038, 1)
        )

    def _time_column(self, source: int) -> TimeColumn:
        """The cells of one source, with those of its times of day and its zones."""
        sheet = self._sheet
        columns = self._sources[source]
        may_be_open = source in self._closings
        cells = sheet.cells(columns.date, may_be_open)
        clocks = None if columns.clock is None else sheet.cells(columns.clock, may_be_open)
        if columns.is_borrowed and clocks:
            # A ticket with no time of closing is open, and must not get the day of opening.
            pairs = zip(cells.texts, clocks.texts, strict=True)
            cells = cells._replace(texts=[day if clock else "" for day, clock in pairs])
        zones = None
        if sheet.layout.timezone is not None:
            zones = sheet.take(sheet.layout.timezone, "timezone")
        remark = sheet.remark(columns.date)
        if columns.clock is not None:
            remark = f"{remark} {sheet.remark(columns.clock)}".strip()
        return TimeColumn(cells, remark, clocks, zones, columns.is_borrowed)

    def _order_in_headings(self) -> str | None:
        """The order that a heading such as "opened (dd/mm/yyyy)" states."""
        spelled = _ORDER_IN_HEADING.search(" ".join(column.remark for column in self._columns))
        order = "".join(spelled.groups()).casefold() if spelled else None
        return order if order in ORDERS else None

    def _use(self, source: int) -> None:
        """Count one more ticket that has taken its time from `source`."""
        if not self._used[source]:
            self._record(source)
        self._used[source] += 1

    def _record(self, source: int) -> None:
        """Mark the columns of `source` as taken, with their format, for the notes to the user."""
        columns = self._sources[source]
        reading = self.timeline.readings[source]
        key = "opened" if source in self._openings else "closed"
        if not columns.is_borrowed:
            detail = f"({reading.format})" if self.timeline.origin else f"in {reading.format}"
            self._sheet.taken[columns.date] = key, detail if reading.format else ""
        if reading.uses_clocks and columns.clock is not None:
            detail = "on the day of opening" if columns.is_borrowed else ""
            self._sheet.taken[columns.clock] = f"{key}_time", detail
