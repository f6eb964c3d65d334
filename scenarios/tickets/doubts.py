"""Refuse a column of a log that was not taken, but may hold a better figure than one that was.

The reader neither guesses at such a column nor passes it over: the user names it or ignores it.
Each pattern here is searched for anywhere in a heading.
"""

import re
from typing import NoReturn

from ..headings import NAMED_BY_USER
from .layout import Content
from .resolutions import is_planned_work
from .sheet import LogSheet

_RESTORING = re.compile(r"(?i)resol|solved|restor|repair|fix|clear|recover|(?<![a-z])back")
"""Words for the return to service, as in "Ticket resolved on" or "Back up", but not "Callback"."""
_WORKING = re.compile(r"(?i)(?<!net)work|labou?r|tech|engineer|repair|fix|hands|on.?site|wrench")
"""Words for hands-on work, as in "Technician minutes" or "Work hrs", but not "Network hrs"."""
_DOWN = re.compile(r"(?i)down|outage|unavailab|out of service|ausfall|stillstand")
"""Words for being out of service, as in "Minutes down"."""
_SPAN_OF_TIME = re.compile(
    r"(?i)time|duration|dauer|hours|hrs|minutes|mm:|:mm|(?<![a-z])(h|mins?)(?![a-z])"
)
"""Words for a length of time, as in "Outage (h)" or "Down hh:mm"."""
_NOT_MEASURED = re.compile(
    r"(?i)target|due|plan|sched|expect|estimat|sla|goal|deadline|travel|respon|wait|cost|rate"
)
"""Words for a figure that is not what happened to the part, as in "Target fix time"."""


def check_one_part(sheet: LogSheet) -> None:
    """Refuse a ticket with a second part, which some systems put in a second column of its name."""
    header, part = sheet.table.header.cells, sheet.layout.part
    for column, heading in enumerate(header):
        if column != part and heading == header[part]:
            for at, row in enumerate(sheet.table.rows):
                if row.cells[column] not in ("", row.cells[part]):
                    cause = "the ticket names two parts; keep the one that failed"
                    raise sheet.fault(at, column, cause)


def check_no_earlier_end(sheet: LogSheet) -> None:
    """Refuse a column such as "Ticket resolved on", where the end is taken from "Closed"."""
    layout, header = sheet.layout, sheet.table.header.cells
    if not layout.closed or layout.closed[0].is_borrowed:
        return
    taken = layout.closed[0].date
    if layout.headings[taken].rank == NAMED_BY_USER or _RESTORING.search(header[taken]):
        return
    for column in _measured(sheet):
        if _RESTORING.search(header[column]) and layout.content(column) == Content.DATES:
            cause = f"it may tell better than {header[taken]!r} when the part was back"
            _refuse(sheet, column, "closed", cause)


def check_no_spare_duration(sheet: LogSheet) -> None:
    """Refuse a column such as "Minutes down", where the time down would be that of the ticket."""
    layout, header = sheet.layout, sheet.table.header.cells
    if layout.is_end_named:
        return
    if layout.duration is not None and _DOWN.search(header[layout.duration]):
        return
    for column in _measured(sheet):
        is_downtime = _DOWN.search(header[column]) and _SPAN_OF_TIME.search(header[column])
        if is_downtime and layout.may_hold_spans(column):
            _refuse(sheet, column, "duration", "it may hold the time down")


def check_no_spare_type(sheet: LogSheet) -> None:
    """Refuse a column that says "Planned maintenance", which may also be when a fault was found."""
    if sheet.layout.types:
        return
    for column in sheet.layout.free():
        if sheet.layout.content(column) == Content.OTHER:
            cells = dict.fromkeys(row.cells[column] for row in sheet.table.rows)
            for cell in filter(is_planned_work, cells):
                _refuse(sheet, column, "type", f"its {cell!r} may mean that no part failed")


def check_no_spare_work(sheet: LogSheet) -> None:
    """Refuse a column such as "Technician minutes", where the MTTR would be the whole downtime."""
    layout = sheet.layout
    if layout.work is not None:
        return
    for column in _measured(sheet):
        heading = sheet.table.header.cells[column]
        is_work = _WORKING.search(heading) and _SPAN_OF_TIME.search(heading)
        if is_work and layout.may_hold_spans(column):
            _refuse(sheet, column, "work", "it may hold the hands-on time, which gives the MTTR")


def check_no_spare_clock(sheet: LogSheet, key: str) -> None:
    """Refuse a column of times of day, where the dates of `key` have none."""
    for column in sheet.layout.spare_clocks():
        _refuse(
            sheet, column, f"{key}_time", f"it holds times of day, and the {key} dates have none"
        )


def _measured(sheet: LogSheet) -> list[int]:
    """The free columns, less those of targets, waits and costs."""
    header = sheet.table.header.cells
    return [column for column in sheet.layout.free() if not _NOT_MEASURED.search(header[column])]


def _refuse(sheet: LogSheet, column: int, key: str, cause: str) -> NoReturn:
    heading = sheet.table.header.cells[column]
    mend = f'add --column "{key}={heading}" or --column "ignore={heading}"'
    raise sheet.heading_fault(column, f"{cause}; {mend}")
