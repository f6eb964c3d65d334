"""Work out which column of a log holds what, by its heading and by a sample of its cells.

Columns are claimed greedily, key by key, and the surest heading wins. A column that has been
claimed is "taken", and one that is neither taken nor named by the user is "free".
"""

import re
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from ...networks.text import folded
from ..headings import NAMED_BY_USER, Heading, Vocabulary
from ..table import Table
from ..unit_names import read_unit
from .amounts import is_amount
from .clock_times import looks_like_clock
from .dates import looks_like_date
from .resolutions import had_failed, is_planned_work, is_verdict
from .vocabulary import equipment_vocabulary, paperwork_vocabulary

_SAMPLE = 20
"""The filled cells that show what kind of thing a column holds. All are checked later."""
_CLOCK_WORDS = r"uhrzeit|zeit|time|heure|hora|\bhour\b"
_FILLERS = re.compile(
    rf"[(\[].*|{_CLOCK_WORDS}|date|datum|fecha|\b(at|on|of|am|um|de|d|le|utc)\b|\W"
)
"""What a heading has besides its event: the "date of " and the "(utc)" of "date of repair (utc)".
"""
_LABOUR = re.compile(r"(?i)labou?r|labhrs|(man|person).?hours|effort|istarbeit")
"""A heading of work time that is summed over a crew, such as "Labour hours" or "Man-hours"."""
_REMARKS = re.compile(r"(?i)resol|solution|closure|outcome|finding|reason|note|comment|remark")
"""A heading of free text that may say how a ticket ended, such as "Closure comments"."""
_YES_OR_NO = re.compile(r"(?i)y|yes|true|x|1|ja|oui|n|no|false|0|nein|non")
_TIME_WITH_DOT = re.compile(r"0\d\.[0-5]\d")
"""A cell such as "09.15". No amount is written so, with a zero in front."""
_STARTS_LIKE_A_SPAN = re.compile(r"(?i)(pt?)?\W?\d")
"""The start of "90", "~2 h" or ISO 8601's "PT2H"."""
_LONGEST_VERDICT = 39
"""No cell of more characters is checked for being a verdict such as "No fault found"."""


class Content(IntEnum):
    """What a column holds, from the likeliest to be a ticket's time to the least."""

    DATES = 0
    NUMBERS = 1
    CLOCKS = 2
    OTHER = 3


class MomentSource(NamedTuple):
    """The columns that give one moment of a ticket."""

    date: int
    """The column of its dates."""
    clock: int | None
    """A column that may hold its times of day."""
    is_borrowed: bool = False
    """Whether `date` is the day of opening, as in a log of a date, a start and an end."""


class LogLayout:
    """The index of the column, or of the columns, for each key of a log.

    `docs/tickets.md` says what each key means. A key that the log lacks has None or an empty list.
    """

    def __init__(self, table: Table, vocabulary: Vocabulary) -> None:
        self._table = table
        self._names = vocabulary.names
        self._header = table.header.cells
        meanings = enumerate(map(vocabulary.read, self._header))
        self.headings: dict[int, Heading] = {at: heading for at, heading in meanings if heading}
        """The meaning of each heading that has one."""
        self._taken: set[int] = set()
        # The order below matters, as each step leaves the later ones fewer columns.
        self.part = self._take("part")[0]
        self.opened = self._take_sources("opened")
        """The first gives the time, and the second does where the first is empty."""
        self.closed = self._take_sources("closed")
        self.timezone = self._take_surest("timezone")
        self.duration = self._take_spans("duration")
        self.work = self._take_spans("work")
        self.technicians = self._take_technicians()
        self.ticket = self._take_surest("ticket")
        self.assets = self._take_assets()
        self.statuses = self._take("status", most=None)
        self.types = self._take("type", most=None)
        self.resolutions = self._take("resolution", most=None) + self._take_verdicts()
        self.flags = [at for at in self.free() if self._is_flag(at)]
        """Columns such as "No fault found", whose cells say yes or no."""

    @property
    def is_end_named(self) -> bool:
        """Whether the user has said which column tells when the part was back."""
        return any(
            heading.rank == NAMED_BY_USER and heading.key in ("closed", "duration")
            for heading in self.headings.values()
        )

    def remark(self, column: int) -> str:
        """The unit, the zone or the format that a heading adds."""
        return self.headings[column].unit if column in self.headings else ""

    def spare_clocks(self) -> list[int]:
        """The columns of times of day that belong to no date."""
        clocks = (at for at in self.free() if self.content(at) == Content.CLOCKS)
        return [at for at in clocks if not self._has_own_date(at)]

    def may_hold_spans(self, column: int) -> bool:
        """Whether a column may hold spans of time, and is not the times of day of some date."""
        is_clock = self.content(column) == Content.CLOCKS and self._has_own_date(column)
        return any(map(_may_be_span, self._sample(column))) and not is_clock

    def free(self) -> list[int]:
        """The columns that nothing has taken, and of which the user has said nothing."""
        return [
            at
            for at, cell in enumerate(self._header)
            if at not in self._taken and not self._names.get(cell)
        ]

    def _has_own_date(self, column: int) -> bool:
        """Whether a free column of dates goes with `column`, as "Due date" does with "Due time"."""
        event = _event_of(self._header[column])
        others = (at for at in self.free() if at != column and _event_of(self._header[at]) == event)
        return any(self.content(at) == Content.DATES for at in others)

    def _candidates(self, key: str) -> list[int]:
        """The columns for `key`, surest first. Those that the user names shut out the rest."""
        ranks = {
            at: heading.rank
            for at, heading in self.headings.items()
            if heading.key == key and at not in self._taken
        }
        named = [at for at, rank in ranks.items() if rank == NAMED_BY_USER]
        return named or sorted(ranks, key=ranks.__getitem__)

    def _take(self, key: str, most: int | None = 1) -> list[int]:
        """Take the surest columns for `key`. One that is all empty comes last."""
        columns = sorted(self._candidates(key), key=lambda at: not self._sample(at))[:most]
        self._taken.update(columns)
        return columns

    def _take_surest(self, key: str) -> int | None:
        """The surest column for `key` that holds anything."""
        return next((at for at in self._take(key) if self._sample(at)), None)

    def _take_spans(self, key: str) -> int | None:
        """Take the surest column for `key` that may hold spans of time.

        "Repair" may as well head a description or a date, and "Labour (EUR)" heads a cost.
        """
        for at in self._candidates(key):
            heading = self.headings[at]
            unit = read_unit(heading.unit)
            is_cost = unit is not None and unit.currency is not None
            if (self.may_hold_spans(at) and not is_cost) or heading.rank == NAMED_BY_USER:
                self._taken.add(at)
                return at
        return None

    def _take_technicians(self) -> int | None:
        """Take the column that counts who shared the work, if that is the sum of their hours."""
        if self.work is None:
            return None
        is_summed = _LABOUR.search(self._header[self.work])
        for at in self._candidates("technicians"):
            is_named = self.headings[at].rank == NAMED_BY_USER
            if is_named or (is_summed and self.content(at) == Content.NUMBERS):
                self._taken.add(at)
                return at
        return None

    def _is_flag(self, column: int) -> bool:
        """Whether a column says by yes or no that a ticket was no failure, as "Planned?" does."""
        heading = self._header[column]
        if folded(heading.rstrip("?")) == "planned" or is_planned_work(heading.rstrip("?")):
            # "Planned work" may as well head a number of hours, and "Planned" a date.
            answers = self._sample(column)
            has_words = any(answer.isalpha() for answer in answers) or set(answers) == {"0", "1"}
            return has_words and all(map(_YES_OR_NO.fullmatch, answers))
        return is_verdict(heading)

    def _take_sources(self, key: str) -> list[MomentSource]:
        """Take the columns of the moment `key`, which is "opened" or "closed".

        The first source is the surest. A second, if there is one, is the ticket's own date of
        opening, resolving or closing, which stands in where the first is empty.
        """
        candidates = sorted(self._candidates(key), key=self.content)
        if not candidates:
            return []
        first = candidates[0]
        # Of "Open date" and "Open time", both dates, the one with times of day is the finer.
        twins = [at for at in candidates if self._is_twin(at, first)]
        first = next((at for at in twins if ":" in "".join(self._sample(at))), first)
        self._taken.update(twins)
        if self.content(first) == Content.CLOCKS and key == "closed":
            return [MomentSource(self.opened[0].date, first, is_borrowed=True)]
        sources = [MomentSource(first, self._take_clock_of(first, key, is_first=True))]
        paperwork = paperwork_vocabulary()
        for at in candidates:
            is_date = self.content(at) == Content.DATES and at not in self._taken
            if is_date and paperwork.read(self._header[at]):
                self._taken.add(at)
                return [*sources, MomentSource(at, self._take_clock_of(at, key, is_first=False))]
        return sources

    def _is_twin(self, one: int, other: int) -> bool:
        """Whether two columns are the same, or are both the dates of one event."""
        if one == other:
            return True
        are_dates = self.content(one) == self.content(other) == Content.DATES
        return are_dates and _event_of(self._header[one]) == _event_of(self._header[other])

    def _take_clock_of(self, date: int, key: str, is_first: bool) -> int | None:
        """Take the column that holds the times of day for the column `date`, if there is one.

        The choices are, in order: a column for the key "opened_time" or "closed_time"; times of the
        same event; a plain "Time" just after the date; and spare times under a heading for `key`.
        The first and the last serve only the first source of a moment, which `is_first` says.
        """
        event = _event_of(self._header[date])
        free = [at for at in self.free() if self.content(at) != Content.DATES]
        clocks = [at for at in free if self.content(at) == Content.CLOCKS]
        timed = [at for at in free if re.search(_CLOCK_WORDS, folded(self._header[at]))]
        timed = [at for at in timed if self._sample(at)] + clocks
        choices = self._candidates(f"{key}_time") if is_first else []
        choices += [at for at in timed if _event_of(self._header[at]) == event]
        choices += [at for at in timed if at == date + 1 and not _event_of(self._header[at])]
        if is_first:
            choices += [at for at in self.spare_clocks() if at in self._candidates(key)]
        self._taken.update(choices[:1])
        return choices[0] if choices else None

    def _take_assets(self) -> list[int]:
        """Take the columns that tell which of the installed parts a ticket is about."""
        columns = self._take("asset", most=None)
        if not any(self.headings[at].rank == NAMED_BY_USER for at in columns):
            equipment = equipment_vocabulary(self._names)
            columns += [at for at in self.free() if equipment.read(self._header[at])]
        self._taken.update(columns)
        return [at for at in columns if self._sample(at)]

    def _take_verdicts(self) -> list[int]:
        """Take the columns of other headings that say "No fault found" or the like of a ticket.

        Remarks may say it within a sentence. Other columns, such as a summary, must say it alone.
        """
        columns = []
        for at in self.free():
            cells = {row.cells[at] for row in self._table.rows}
            if _REMARKS.search(self._header[at]) and self.content(at) == Content.OTHER:
                has_verdicts = any(had_failed(cell) is False for cell in cells)
            else:
                has_verdicts = any(map(is_verdict, filter(_is_short_phrase, cells)))
            if has_verdicts:
                columns.append(at)
        self._taken.update(columns)
        return columns

    def _sample(self, column: int) -> list[str]:
        """The first few cells of a column that are not empty."""
        cells = (row.cells[column] for row in self._table.rows)
        return list(islice(filter(None, cells), _SAMPLE))

    def content(self, column: int) -> Content:
        """What kind of thing a column holds, judged by its sample."""
        sample = self._sample(column)
        if any(map(_TIME_WITH_DOT.fullmatch, sample)):
            return Content.CLOCKS
        if sample and any(map(looks_like_clock, sample)) and not any(map(_is_dated, sample)):
            return Content.CLOCKS
        if any(map(looks_like_date, sample)):
            return Content.DATES
        # Five digits or more are a day number or a Unix time, unless they are "Resolve time".
        is_long = any(re.match(r"\d{5}", cell) for cell in sample)
        if any(map(is_amount, sample)):
            is_span = re.search(_CLOCK_WORDS, folded(self._header[column]))
            return Content.DATES if is_long and not is_span else Content.NUMBERS
        return Content.OTHER


def _is_dated(cell: str) -> bool:
    """Whether `cell` has a real date. A spreadsheet keeps times of day in the days about 1900."""
    # Eight characters such as "14.30.15" are laid out like a date too.
    is_time = cell.startswith(("1899-12-3", "1900-01-01")) or re.fullmatch(r"[\d.]{8}", cell)
    return looks_like_date(cell) and not is_time


def _is_short_phrase(cell: str) -> bool:
    """Whether `cell` could be a verdict. This spares numbers and descriptions a closer look."""
    return len(cell) <= _LONGEST_VERDICT and cell[:1].isalpha() and not cell[-1].isdigit()


def _may_be_span(cell: str) -> bool:
    """Whether `cell` starts with a number and is no date, unless it counts from 1970."""
    is_date = _is_dated(cell) and not cell.startswith("1970-01-")
    return bool(_STARTS_LIKE_A_SPAN.match(cell)) and not is_date


def _event_of(heading: str) -> str:
    """What a heading is the date or the time of: "open" for "Date opened" and for "Open time"."""
    words = _FILLERS.sub("", folded(heading.replace("_", " ")))
    return re.sub(r"(ed|ing|e|s)$", "", words)
