"""A log of tickets: which part failed, when, and when it was back."""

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
from .layout import Layout
from .resolutions import had_failed, is_planned_type, is_verdict, means_done
from .sheet import Sheet
from .spans import Spans
from .tables import column_use, open_log, part_key, title_of
from .timeline import Timeline
from .vocabulary import log_vocabulary

_NO = "", "no", "n", "false", "0", "nein", "non"


class Ticket(NamedTuple):
    """Times are in hours from the start of the period."""

    part: str
    opened: float
    closed: float
    """Infinite while it is open."""
    work: float | None
    """The hands-on time, if the log has it."""
    asset: str
    """Which of the installed parts it was, as its site or serial number; empty if not known."""
    number: str
    """The ticket's own, if the log has one."""
    row: int


class TicketLog(NamedTuple):
    tickets: list[Ticket]
    """Those of failures."""
    parts: list[str]
    """The parts of all tickets, failures or not."""
    timeline: Timeline
    has_work: bool
    slack: float
    """The hours by which a failure may have outlasted its tickets, as their dates are coarse."""
    columns: ColumnUse
    notes: list[str]


def read_tickets(
    source: Any,
    start: object,
    end: object,
    order: str | None,
    zone: str | None,
    names: ColumnNames,
    not_failures: Collection[str],
) -> TicketLog:
    """Read a table's path or a data frame. `estimate` describes the arguments."""
    vocabulary = log_vocabulary(names)
    names.check_keys([*vocabulary.keys, "installed"])
    title = title_of(source)
    with located(title):
        table, units = open_log(source, vocabulary)
        layout = Layout(table, vocabulary)
    sheet = Sheet(table, layout, units, title)
    check_one_part(sheet)
    check_no_earlier_end(sheet)
    check_no_spare_work(sheet)
    check_no_spare_duration(sheet)
    check_no_spare_type(sheet)
    parts = sheet.take(layout.part, "part").texts
    if parts and not any(parts):
        cause = "no ticket names its part; fill them in, or add --column part=HEADING"
        raise sheet.heading_fault(layout.part, cause)
    spans = Spans(sheet, start, end, order, zone)
    excuses = _excuses(sheet, not_failures)
    work = _work(sheet)
    assets = _assets(sheet)
    numbers = [""] * len(parts)
    if layout.ticket is not None:
        numbers = sheet.take(layout.ticket, "ticket").texts

    tickets = []
    for at, row in enumerate(table.rows):
        if parts[at] and not excuses[at]:
            opened, closed = spans.of(at)
            if closed == inf:
                _check_not_done(sheet, at)
            hands_on = work[at] if work else None
            tickets.append(
                Ticket(parts[at], opened, closed, hands_on, assets[at], numbers[at], row.number)
            )
    notes = [*spans.notes(), *_notes_on_left_out(sheet, parts, excuses)]
    columns = column_use(source, table, sheet.taken, names)
    named = list(filter(None, dict.fromkeys(parts)))
    return TicketLog(tickets, named, spans.timeline, work is not None, spans.slack, columns, notes)


def _excuses(sheet: Sheet, not_failures: Collection[str]) -> list[str]:
    """For each ticket that was no failure, the words that say so. The others have "".

    Of several columns the surest that speaks decides, so a code outweighs a remark.
    """
    layout = sheet.layout
    statuses = [sheet.take(column, "status").texts for column in layout.statuses]
    resolutions = [sheet.take(column, "resolution").texts for column in layout.resolutions]
    types = [sheet.take(column, "type").texts for column in layout.types]
    words = {cell for cells in statuses + resolutions + types for cell in set(cells) if cell}
    own = set(map(folded, not_failures))
    for word in not_failures:
        if folded(word) not in map(folded, words):
            mend = suggestion(word, sorted(words)) if words else "add --column resolution=HEADING"
            raise InputError(f"--not-failure: no ticket was resolved as {word!r}; {mend}")
    verdicts = {word: False if folded(word) in own else had_failed(word) for word in words}

    excuses = [""] * len(sheet.table.rows)
    for cells in reversed(resolutions):
        for at, cell in enumerate(cells):
            if (verdict := verdicts.get(cell)) is not None:
                excuses[at] = "" if verdict else cell
    for cells in statuses:
        for at, cell in enumerate(cells):
            if verdicts.get(cell) is False:
                excuses[at] = cell
    for cells in types:
        unfailed = {
            cell
            for cell in set(cells)
            if folded(cell) in own or is_planned_type(cell) or is_verdict(cell)
        }
        for at, cell in enumerate(cells):
            if cell in unfailed:
                excuses[at] = cell
    for column in layout.flags:
        for at, cell in enumerate(sheet.take(column, "resolution").texts):
            if cell.casefold() not in _NO:
                excuses[at] = sheet.table.header.cells[column]
    return excuses


def _check_not_done(sheet: Sheet, at: int) -> None:
    """Refuse a ticket that would count as open up to the end of the period, though it is not."""
    for column in sheet.layout.statuses:
        status = sheet.table.rows[at].cells[column]
        if means_done(status):
            cause = f"the ticket is {status}, but has no date of closing; fill that in"
            raise sheet.fault(at, column, cause)


def _work(sheet: Sheet) -> list[float | None] | None:
    """Each ticket's hands-on time in hours. Ticket systems show 0 where none was booked."""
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


def _assets(sheet: Sheet) -> list[str]:
    columns = [sheet.take(column, "asset").texts for column in sheet.layout.assets]
    if not columns:
        return [""] * len(sheet.table.rows)
    places = list(zip(*columns, strict=True))
    keys = {place: " / ".join(filter(None, map(part_key, place))) for place in set(places)}
    return [keys[place] for place in places]


def _notes_on_left_out(sheet: Sheet, parts: list[str], excuses: list[str]) -> list[str]:
    notes = []
    if reasons := Counter(filter(None, excuses)):
        listed = some_of(f"{words!r} {count:,}" for words, count in reasons.most_common())
        notes.append(f"Tickets that were no failure are not counted: {listed}.")
    if sheet.layout.resolutions:
        cells = (row.cells[sheet.layout.resolutions[0]] for row in sheet.table.rows)
        counted = Counter(cell for cell, excuse in zip(cells, excuses, strict=True) if not excuse)
        unsure = [
            cell
            for cell, _ in counted.most_common()
            if cell and had_failed(cell) is None and not means_done(cell)
        ]
        if unsure:
            listed = some_of(f"{cell[:40]!r} {counted[cell]:,}" for cell in unsure)
            notes.append(f"These count as failures, unless --not-failure names them: {listed}.")
    if blank := [at for at, part in enumerate(parts) if not part]:
        rows = some_of(str(sheet.table.rows[at].number) for at in blank)
        note = f"Tickets with a blank part are not counted: {len(blank):,} (rows: {rows})."
        if failures := sum(not excuses[at] for at in blank):
            note += f" Failures among them, by which the MTBFs are too high: {failures:,}."
        notes.append(note)
    return notes
