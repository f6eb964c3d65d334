"""When each ticket's failure began and ended, from all the columns that tell of it."""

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
from .sheet import Sheet
from .timeline import read_timeline

_FAR = 5 * HOURS["y"]
"""A date that lies so many hours from the rest of the log is a placeholder or a slip."""
_ORDER_IN_HEADING = re.compile(r"(?i)\b(d|m|y)\1*[-/.](d|m)\2*[-/.](d|y)\3*\b")


class Spans:
    """The hours from the start of the period at which each ticket opens and closes."""

    def __init__(
        self, sheet: Sheet, start: object, end: object, order: str | None, zone: str | None
    ) -> None:
        self._sheet = sheet
        layout = sheet.layout
        self._sources = [*layout.opened, *layout.closed]
        self._openings = range(len(layout.opened))
        self._closings = range(len(layout.opened), len(self._sources))
        self._columns = [self._time_column(at) for at in range(len(self._sources))]
        order = order or self._order_in_headings()
        self.timeline = read_timeline(self._columns, start, end, order, zone)
        opened = (hours for hours in self.timeline.hours[0] if hours is not None)
        self._latest = max(self.timeline.length, max(opened, default=0))
        self._used = Counter[int]()
        """How many tickets each source has served."""
        self._placeholders = Counter[str]()

        self._overruling: int | None = None
        """The column of durations, if it is taken unasked over dates that have times of day."""
        self._without_duration = 0
        self._durations = self._read_durations()
        for indices in self._ends():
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
        are_timed = all(self.timeline.readings[at].has_clock for at in self._used)
        return 0 if are_timed or self._durations else 24

    def notes(self) -> list[str]:
        """What there is to say of the tickets that have been asked for."""
        notes = list(self.timeline.notes)
        header = self._sheet.table.header.cells
        for first, *others in self._ends():
            for other in filter(self._used.get, others):
                empty, filled = (header[self._sources[at].date] for at in (first, other))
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
        are_timed = {self.timeline.readings[at].has_clock for at in self._used}
        if len(are_timed) > 1 and not self._durations:
            bare = next(at for at in self._used if not self.timeline.readings[at].has_clock)
            heading = header[self._sources[bare].date]
            notes.append(f"The dates under {heading!r} have no times of day, and stand for 00:00.")
        return notes

    def _ends(self) -> list[range]:
        """The indices of the sources of opening, and those of closing if there are any."""
        return [indices for indices in (self._openings, self._closings) if indices]

    def _read_durations(self) -> list[float | None] | None:
        """The column of durations, unless it repeats the dates or the user chose those."""
        layout = self._sheet.layout
        untimed = [
            key
            for key, (first, *_) in zip(("opened", "closed"), self._ends(), strict=False)
            if any(self._columns[first].cells.texts) and not self.timeline.readings[first].has_clock
        ]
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
        hours = self.timeline.hours
        spans: list[float | None] = []
        for at in range(len(self._sheet.table.rows)):
            opened, closed = (
                next((hours[each][at] for each in sources if hours[each][at] is not None), None)
                for sources in self._ends()
            )
            if opened is None or closed is None or not opened <= closed <= self._latest + _FAR:
                spans.append(None)
            else:
                spans.append(closed - opened)
        return spans

    def _opened(self, at: int) -> float:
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
        cells = (
            column.clocks if column.clocks and self._sources[source].is_borrowed else column.cells
        )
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
        return is_new_year or moment.year >= 2070 or (moment.year, moment.month) == (2038, 1)

    def _time_column(self, at: int) -> TimeColumn:
        sheet, source = self._sheet, self._sources[at]
        may_be_open = at in self._closings
        cells = sheet.cells(source.date, may_be_open)
        clocks = None if source.clock is None else sheet.cells(source.clock, may_be_open)
        if source.is_borrowed and clocks:
            pairs = zip(cells.texts, clocks.texts, strict=True)
            cells = cells._replace(texts=[day if clock else "" for day, clock in pairs])
        zones = None
        if sheet.layout.timezone is not None:
            zones = sheet.take(sheet.layout.timezone, "timezone")
        remark = sheet.remark(source.date)
        if source.clock is not None:
            remark = f"{remark} {sheet.remark(source.clock)}".strip()
        return TimeColumn(cells, remark, clocks, zones, source.is_borrowed)

    def _order_in_headings(self) -> str | None:
        """The order that a heading such as "opened (dd/mm/yyyy)" states."""
        spelled = _ORDER_IN_HEADING.search(" ".join(column.remark for column in self._columns))
        order = "".join(spelled.groups()).casefold() if spelled else None
        return order if order in ORDERS else None

    def _use(self, at: int) -> None:
        if not self._used[at]:
            self._record(at)
        self._used[at] += 1

    def _record(self, at: int) -> None:
        source, reading = self._sources[at], self.timeline.readings[at]
        key = "opened" if at in self._openings else "closed"
        if not source.is_borrowed:
            detail = f"({reading.format})" if self.timeline.origin else f"in {reading.format}"
            self._sheet.taken[source.date] = key, detail if reading.format else ""
        if reading.uses_clocks and source.clock is not None:
            detail = "on the day of opening" if source.is_borrowed else ""
            self._sheet.taken[source.clock] = f"{key}_time", detail
