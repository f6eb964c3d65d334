"""Read a log of tickets: which part failed, when, and when it was back in service."""

from collections import Counter
from collections.abc import Collection
from math import inf
from typing import Any, NamedTuple

from ...networks.errors import InputError, located, some_of, suggestion
from ...networks.text import folded
from ...simulator.column_use import ColumnUse
from ..column_names import ColumnNames
from .amounts import read_numbers
from .doubts import (
    check_no_earlier_end,
    check_no_spare_duration,
    check_no_spare_type,
    check_no_spare_work,
    check_one_part,
)
from .layout import LogLayout
from .resolutions import had_failed, is_planned_type, is_verdict, means_done
from .sheet import LogSheet
from .tables import column_use, open_log, part_key, title_of
from .ticket_times import TicketTimes
from .timeline import LogTimeline
from .vocabulary import log_vocabulary

_NO = "", "no", "n", "false", "0", "nein", "non"
"""The cells that say no in a column such as "Planned?"."""
_LONGEST_QUOTE = 40
"""The most characters of a resolution that a note shows."""


class Ticket(NamedTuple):
    """One row of a log. Its times are in hours from the start of the period."""

    part: str
    opened: float
    closed: float
    """Infinite while it is open."""
    work: float | None
    """The hands-on time, if the log has it."""
    asset: str
    """Which of the installed parts it was, as its site or serial number; empty if not known."""
    number: str
    """The ticket's own number, or "" if the log has none."""
    row: int
    """The number of its row, for messages."""


class TicketLog(NamedTuple):
    """All that was read from a log."""

    tickets: list[Ticket]
    """The tickets that name a part and were failures."""
    parts: list[str]
    """The parts of all tickets, failures or not."""
    timeline: LogTimeline
    has_work: bool
    """Whether any ticket gives a hands-on time."""
    slack: float
    """The hours by which a failure may have outlasted its tickets, as their dates are coarse."""
    columns: ColumnUse
    """How each column was taken."""
    notes: list[str]
    """What was assumed or left out, in sentences for the user."""


def read_tickets(
    source: Any,
    start: object,
    end: object,
    order: str | None,
    zone: str | None,
    names: ColumnNames,
    not_failures: Collection[str],
) -> TicketLog:
    """The log in `source`, a path or a data frame, over the period from `start` to `end`.

    `order` is that of dates like 1/2/24, and `zone` is that of times that state none. `names` says
    what the user's own headings mean, and `not_failures` are the user's own verdicts.
    """
    vocabulary = log_vocabulary(names)
    names.check_keys([*vocabulary.keys, "installed"])
    title = title_of(source)
    with located(title):
        table, units = open_log(source, vocabulary)
        layout = LogLayout(table, vocabulary)
    sheet = LogSheet(table, layout, units, title)
    check_one_part(sheet)
    check_no_earlier_end(sheet)
    check_no_spare_work(sheet)
    check_no_spare_duration(sheet)
    check_no_spare_type(sheet)
    parts = sheet.take(layout.part, "part").texts
    if parts and not any(parts):
        cause = "no ticket names its part; fill them in, or add --column part=HEADING"
        raise sheet.heading_fault(layout.part, cause)
    times = TicketTimes(sheet, start, end, order, zone)
    exclusions = _exclusion_reasons(sheet, not_failures)
    work = _work_hours(sheet)
    assets = _asset_keys(sheet)
    numbers = [""] * len(parts)
    if layout.ticket is not None:
        numbers = sheet.take(layout.ticket, "ticket").texts

    tickets = []
    for at, row in enumerate(table.rows):
        if parts[at] and not exclusions[at]:
            opened, closed = times.of(at)
            if closed == inf:
                _check_not_done(sheet, at)
            hands_on = work[at] if work else None
            tickets.append(
                Ticket(parts[at], opened, closed, hands_on, assets[at], numbers[at], row.number)
            )
    notes = [*times.notes(), *_notes_on_left_out(sheet, parts, exclusions)]
    columns = column_use(source, table, sheet.taken, names)
    named = list(filter(None, dict.fromkeys(parts)))
    return TicketLog(tickets, named, times.timeline, work is not None, times.slack, columns, notes)


def _exclusion_reasons(sheet: LogSheet, not_failures: Collection[str]) -> list[str]:
    """For each ticket that was no failure, the words that say so. The others have "".

    Among the columns of resolutions the surest that speaks decides, so a code outweighs a remark. A
    status, a type or a flag can then exclude a ticket, but cannot bring one back.
    """
    layout = sheet.layout
    statuses = [sheet.take(column, "status").texts for column in layout.statuses]
    resolutions = [sheet.take(column, "resolution").texts for column in layout.resolutions]
    types = [sheet.take(column, "type").texts for column in layout.types]
    words = {cell for cells in statuses + resolutions + types for cell in set(cells) if cell}
    _check_all_occur(not_failures, words)
    own = set(map(folded, not_failures))
    says_failed = {word: False if folded(word) in own else had_failed(word) for word in words}

    reasons = [""] * len(sheet.table.rows)
    for cells in reversed(resolutions):  # so that the surest has the last word
        for at, cell in enumerate(cells):
            failed = says_failed.get(cell)
            if failed is not None:
                reasons[at] = "" if failed else cell
    for cells in statuses:
        for at, cell in enumerate(cells):
            if says_failed.get(cell) is False:
                reasons[at] = cell
    for cells in types:
        excluded_types = {
            cell
            for cell in set(cells)
            if folded(cell) in own or is_planned_type(cell) or is_verdict(cell)
        }
        for at, cell in enumerate(cells):
            if cell in excluded_types:
                reasons[at] = cell
    for column in layout.flags:
        for at, cell in enumerate(sheet.take(column, "resolution").texts):
            if cell.casefold() not in _NO:
                reasons[at] = sheet.table.header.cells[column]
    return reasons


def _check_all_occur(not_failures: Collection[str], words: set[str]) -> None:
    """Refuse a verdict of the user's that is not among the log's `words`, as it may be mistyped."""
    for word in not_failures:
        if folded(word) not in map(folded, words):
            mend = suggestion(word, sorted(words)) if words else "add --column resolution=HEADING"
            raise InputError(f"--not-failure: no ticket was resolved as {word!r}; {mend}")


def _check_not_done(sheet: LogSheet, at: int) -> None:
    """Refuse a ticket that would count as open up to the end of the period, though it is not."""
    for column in sheet.layout.statuses:
        status = sheet.table.rows[at].cells[column]
        if means_done(status):
            cause = f"the ticket is {status}, but has no date of closing; fill that in"
            raise sheet.fault(at, column, cause)


def _work_hours(sheet: LogSheet) -> list[float | None] | None:
    """Each ticket's hands-on time in hours, or None if the log has none at all.

    Ticket systems show 0 where no time was booked. Time that is summed over a crew is divided by
    the crew's size.
    """
    column = sheet.layout.work
    if column is None:
        return None
    hours = [each or None for each in sheet.durations(column, "work")]
    if sheet.layout.technicians is not None:
        cells = sheet.take(sheet.layout.technicians, "technicians", "who share the work")
        counts = read_numbers(cells)
        for at, (each, cell) in enumerate(zip(hours, cells.texts, strict=True)):
            if each and cell:
                if counts[cell] < 1:
                    raise cells.fault(at, f"{cell} technicians did the work; write 1 or more")
                hours[at] = each / counts[cell]
    return hours if any(hours) else None


def _asset_keys(sheet: LogSheet) -> list[str]:
    """For each ticket, what tells its installed part from the others, such as "north / slot 3"."""
    columns = [sheet.take(column, "asset").texts for column in sheet.layout.assets]
    if not columns:
        return [""] * len(sheet.table.rows)
    places = list(zip(*columns, strict=True))
    keys = {place: " / ".join(filter(None, map(part_key, place))) for place in set(places)}
    return [keys[place] for place in places]


def _notes_on_left_out(sheet: LogSheet, parts: list[str], exclusions: list[str]) -> list[str]:
    """Notes on the tickets that do not count, and on resolutions that were not understood."""
    notes = []
    if reasons := Counter(filter(None, exclusions)):
        listed = some_of(f"{words!r} {count:,}" for words, count in reasons.most_common())
        notes.append(f"Tickets that were no failure are not counted: {listed}.")
    if sheet.layout.resolutions:
        cells = (row.cells[sheet.layout.resolutions[0]] for row in sheet.table.rows)
        counted = Counter(
            cell for cell, reason in zip(cells, exclusions, strict=True) if not reason
        )
        unsure = [
            cell
            for cell, _ in counted.most_common()
            if cell and had_failed(cell) is None and not means_done(cell)
        ]
        if unsure:
            listed = some_of(f"{cell[:_LONGEST_QUOTE]!r} {counted[cell]:,}" for cell in unsure)
            notes.append(f"These count as failures, unless --not-failure names them: {listed}.")
    if blank := [at for at, part in enumerate(parts) if not part]:
        rows = some_of(str(sheet.table.rows[at].number) for at in blank)
        note = f"Tickets with a blank part are not counted: {len(blank):,} (rows: {rows})."
        if failures := sum(not exclusions[at] for at in blank):
            note += f" Failures among them, by which the MTBFs are too high: {failures:,}."
        notes.append(note)
    return notes
