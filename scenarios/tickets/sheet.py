"""Hand out the columns of a log as cells to be read, and record what each was taken for."""

import re

from ...networks.errors import InputError, located
from ...networks.text import folded
from ..table import Table
from .amounts import read_hours, time_unit
from .cells import Cells
from .layout import LogLayout

_NOTHING = (
    "-",
    "–",
    "—",
    "?",
    "n/a",
    "na",
    "null",
    "none",
    "nan",
    "nat",
    "(empty)",
    "(blank)",
    "\\n",
)
"""What programs and people write in a cell that has no value."""
_STILL_OPEN = "open", "still open", "ongoing", "pending", "unresolved", "in progress", "offen"
"""What people write in place of a date of closing."""
_UNIT_IN_HEADING = re.compile(r"hours|hrs|minutes")
_SPAN_AS_DATE = re.compile(r"1970-01-(\d\d) (\d\d):(\d\d:\d\d)")
"""ServiceNow keeps a span of time as the moment that lies so long after the start of 1970."""
_SPAN_FORMAT = re.compile(r"(?i)(?<![a-z])[dhms][a-z]*(?:\]?:[dhms][a-z]*)+")
"""As in the heading "downtime (mm:ss)"."""
_FIELD_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_BARE_NONZERO = re.compile(r"[\d.,]*[1-9][\d.,]*")
"""A number such as "90" or "0,5". Unlike "0", it means nothing without a unit."""
_FIELDS_WITH_COLONS = re.compile(r"\d+(:[0-5]?\d)+(\.\d+)?")
"""A span such as "90:15" or "1:02:03.5"."""


class LogSheet:
    """The table of a log together with its layout.

    `units` has the cell of each column in a row of units, or "" for each if there is no such row.
    `title` names the log in messages.
    """

    def __init__(self, table: Table, layout: LogLayout, units: list[str], title: str) -> None:
        self.table = table
        self.layout = layout
        self.taken: dict[int, tuple[str, str]] = {}
        """The key and the details of each column that has counted."""
        self._units = units
        self._title = title

    def fault(self, at: int, column: int, cause: object) -> InputError:
        """The error that names a cell of the ticket at the index `at`."""
        return InputError(f"{self._title}: {self.table.fault(self.table.rows[at], column, cause)}")

    def heading_fault(self, column: int, cause: object) -> InputError:
        return InputError(f"{self._title}: {self.table.fault(self.table.header, column, cause)}")

    def cells(self, column: int, may_be_open: bool = False) -> Cells:
        """The cells of a column. Words for no value, such as "n/a", become empty.

        If the column `may_be_open`, as one of closings may, so do words such as "ongoing".
        """
        with located(self._title):
            self.table.check_cells(self.table.rows, [column])
        nothing = {*_NOTHING, *(_STILL_OPEN if may_be_open else ())}
        texts = [row.cells[column] for row in self.table.rows]
        return Cells(
            ["" if text.casefold() in nothing else text for text in texts],
            fault=lambda at, cause: self.fault(at, column, cause),
            number=self.table.read_number,
            are_typed=self.table.separator is None,
        )

    def take(self, column: int, key: str, detail: str = "") -> Cells:
        """The cells of a column, which is recorded as holding `key`."""
        self.taken[column] = key, detail
        return self.cells(column)

    def remark(self, column: int) -> str:
        """The unit, the zone or the format of a column, from its heading or the row under it."""
        above, below = self.layout.remark(column), self._units[column]
        if len({time_unit(above), time_unit(below)} - {""}) > 1:
            raise self.heading_fault(column, f"the row below says {below}; keep one")
        return below or above

    def span_unit(self, column: int) -> str:
        """The unit of a column of spans of time, or its format, such as "mm:ss"."""
        heading = self.table.header.cells[column]
        remark = self.remark(column)
        if spelled := _SPAN_FORMAT.search(remark or heading):
            return spelled[0]
        return remark or self._implied_unit(folded(heading))

    def durations(self, column: int, key: str) -> list[float | None]:
        """The hours in each cell of a column of spans of time."""
        heading = self.table.header.cells[column]
        unit = self.span_unit(column)
        cells = self.take(column, key, f"in {time_unit(unit) or unit}" if unit else "")
        if _SPAN_FORMAT.fullmatch(unit):
            cells = _in_seconds(cells, unit)
            unit = ""
        cells = cells._replace(texts=[_as_span(text, unit) for text in cells.texts])
        if not unit and any(map(_BARE_NONZERO.fullmatch, cells.distinct())):
            raise self.heading_fault(
                column,
                f'its numbers have no unit; add one, as in --column "{key} (min)={heading}", '
                f'or add --column "ignore={heading}"',
            )
        hours = read_hours(cells, unit)
        for at, each in enumerate(hours):
            if each is not None and each < 0:
                raise cells.fault(at, f"{cells.texts[at]} is negative; correct it")
        return hours

    def _implied_unit(self, heading: str) -> str:
        """The unit inside a heading such as "hours worked". Jira's time spent is in seconds."""
        is_jira = "issue key" in map(folded, self.table.header.cells)
        if heading == "timespent" or (is_jira and heading == "time spent"):
            return "s"
        found = _UNIT_IN_HEADING.search(heading)
        return found[0] if found else ""


def _in_seconds(cells: Cells, form: str) -> Cells:
    """`cells`, with those that are written in a format such as "mm:ss" as seconds."""
    letters = "".join(field[0] for field in form.casefold().split(":"))
    seconds = {}
    for text in cells.distinct():
        if ":" not in text or _SPAN_AS_DATE.fullmatch(text):
            continue
        fields = text.split(":")
        # Spreadsheets add seconds to hours and minutes.
        own = "hms" if letters == "hm" and len(fields) == 3 else letters
        fits = len(fields) == len(own) and _FIELDS_WITH_COLONS.fullmatch(text)
        if not fits or own not in "dhms":  # the fields must be consecutive, the largest first
            raise cells.fault_at(text, f"{text!r} is no span of time in {form}; correct one")
        pairs = zip(fields, own, strict=True)
        total = sum(float(field) * _FIELD_SECONDS[letter] for field, letter in pairs)
        seconds[text] = f"{round(total)} s"
    return cells._replace(texts=[seconds.get(text, text) for text in cells.texts])


def _as_span(text: str, unit: str) -> str:
    """`text`, with the spellings of a span that are peculiar to ticket logs as h:mm:ss."""
    if dated := _SPAN_AS_DATE.fullmatch(text):
        return f"{24 * (int(dated[1]) - 1) + int(dated[2])}:{dated[3]}"
    if re.fullmatch(r"\d+:[0-5]\d", text) and (not unit or time_unit(unit) == "h"):
        return f"{text}:00"
    return text
