"""Read a column of dates in one strict format, which is inferred from the whole column.

Every character of a cell belongs to its weekday, its date, its time of day or its zone, or else the
cell is refused. So is a column that mixes formats, or that can be read in two ways.

It takes two passes. First each cell is split into three fields, whose shape is the date's form,
such as "n/n/yyyy". Then the order of the fields, such as "dmy", is the one that makes a real date
of every cell of that form.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple

from ...networks.errors import InputError
from .calendar_names import MONTHS, WEEKDAYS
from .cells import Cells
from .clock_times import CLOCK, DAY, TimeOfDay, plain_cell, read_clock
from .zones import ZONE, read_zone

ORDERS = "dmy", "mdy", "ymd"

_WORD = r"[^\W\d_]+"
_MONTH = r"[^\W\d_]{3,}"
_ORDINAL = r"(?:st|nd|rd|th|er|o)?"
_DATE = (
    # 2024-01-31, 31/1/24 or 31. 1. 2024
    r"\d{1,4}(?:-\d\d?-|/\d\d?/|\. ?\d\d?\. ?| \d\d? )\d{1,4}(?!\d)\.?"
    # 2024年1月31日
    r"|\d{4} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일]"
    # 20240131
    r"|\d{8}"
    # 31-jan-24, 31st of january 2024 or 31 de enero de 2024
    rf"|\d{{1,4}}{_ORDINAL}[-/. ]*(?:of |de )?{_MONTH}[-/., ]*(?:de )?\d{{1,4}}(?!\d)"
    # january 31st, 2024
    rf"|{_MONTH}[-/. ]*\d\d?{_ORDINAL}[-/, ]+\d{{2,4}}(?!\d)"
)
_WEEKDAY_BEFORE = rf"(?:(?P<before>{_WORD}(?:-feira)?)[., ]+(?:den |the )?)?"
"""The "wed, " or "mittwoch, den " that may precede a date."""
_WEEKDAY_AFTER = rf"(?:[, ]*\(?(?P<after>{_WORD})\.?\)?)??"
"""The " (wed)" that may follow a date."""
_TIME = rf"(?P<clock>{CLOCK})(?: ?(?P<zone>{ZONE}))?"
_JOINT = r"(?:[, ]+(?:(?:at|à|às|um|om|alle|a las|klo?\.?|[-@]) )?|[t_]|-(?=\d\d\.)|(?<=\d{4}):?)"
"""What stands between a date and its time, such as a space, ", at " or the "t" of ISO 8601.

A bare dash or colon joins only where it cannot start an offset or stand inside a time.
"""
_LAYOUTS = (
    rf"{_WEEKDAY_BEFORE}(?P<date>{_DATE}){_WEEKDAY_AFTER}(?:{_JOINT}{_TIME})?",
    rf"{_TIME}[, ]+(?:on |- )?{_WEEKDAY_BEFORE}(?P<date>{_DATE}){_WEEKDAY_AFTER}",
)
"""A whole cell with the date first, as "wed 31/1/24 14:30 cet", and with the time first."""
_YEAR_AFTER_TIME = re.compile(rf"({_WORD} {_WORD} \d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{{4}})")
"""As Unix and Java print a date: Tue Feb 13 09:15:00 CET 2024."""
_FIELD = re.compile(rf"(\d+)(?:{_ORDINAL}(?![^\W\d]))?|\b(?:of|de)\b|[年月日년월일]|({_WORD})")
"""A piece of a date: the digits of "31st" in group 1, a month in group 2, or a filler in neither.
"""
ALL_ZEROS = re.compile(r"[-0./: ]+")
"""A cell such as "0" or "00.00.0000", which stands for "no date"."""
REAL_YEARS = range(1905, 2900)
"""Outside these lie the dates that programs store for "no date", such as 1900 and 9999."""


class Moment(NamedTuple):
    """A point in time as it was written."""

    clock: datetime
    """What the clocks of its zone show."""
    zone: str
    """The name of its zone, or "" if none is stated."""


class WrittenDate(NamedTuple):
    """A date as it is written, before the order of its fields is known."""

    text: str
    fields: tuple[str, ...]
    """Three runs of digits. The name of a month has become its number."""
    form: str
    """Its format, with n for a short number: "n/n/yyyy" or "n-mon-n"."""
    weekday: str
    """The name of the weekday that stands beside it, or ""."""

    def read(self, order: str) -> date | None:
        """The date with its fields in `order`, if there is one and it falls on the weekday."""
        year, month, day = (self.fields[order.index(letter)] for letter in "ymd")
        if len(year) not in (2, 4) or len(day) > 2:
            return None
        try:
            found = date(_full_year(year), int(month), int(day))
        except ValueError:
            return None
        if self.weekday and found.isoweekday() not in WEEKDAYS[self.weekday]:
            return None
        return found


class DateColumn:
    """The cells of a column, each split into its date, its time of day and its zone."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.dates: dict[WrittenDate, str] = {}
        """Each distinct date, with the first cell that holds it."""
        self._parts: dict[str, tuple[WrittenDate, TimeOfDay | None, str]] = {}
        """The date, the time of day and the zone of each distinct cell that is no placeholder."""
        # A large log repeats its dates and its times of day, though seldom both at once.
        self._read_date = cache(_real_date)
        self._read_clock = cache(read_clock)
        self._read_zone = cache(read_zone)
        for cell in cells.distinct():
            try:
                self._add(cell)
            except InputError as error:
                raise cells.fault_at(cell, error) from None
        self.form = self._one_form({cell: day.form for day, cell in self.dates.items()})
        """The form of the dates, as in `WrittenDate`. Empty if the column has none."""
        # Access and .NET leave out a time of midnight. A column that writes one is not of theirs.
        clocks = [clock for _, clock, _ in self._parts.values() if clock]
        drops_midnight = cells.are_typed or all(clock.seconds % DAY for clock in clocks)
        clock_forms = {
            cell: clock.form if clock else ""
            for cell, (_, clock, _) in self._parts.items()
            if clock or not drops_midnight
        }
        self.clock_form = self._one_form(clock_forms)
        """The form of the times of day. Empty if the column has none."""
        bare = {cell for cell, (_, clock, _) in self._parts.items() if not clock}
        is_mixed = bool(clocks) and not cells.are_typed
        self.midnights = sum(cell in bare for cell in cells.texts) if is_mixed else 0
        """How many cells of text have no time of day, though others have."""

    def moments(self, order: str) -> list[Moment | None]:
        """The moment in each cell. An empty cell has None, and so has a placeholder."""
        midnights = {}
        for written, cell in self.dates.items():
            day = written.read(order)
            if day is None:
                raise self.cells.fault_at(cell, _why_not(written, order))
            midnights[written] = datetime(day.year, day.month, day.day)
        moments = {
            cell: Moment(midnights[written] + timedelta(0, clock.seconds if clock else 0), zone)
            for cell, (written, clock, zone) in self._parts.items()
        }
        return [moments.get(cell) for cell in self.cells.texts]

    def format(self, order: str) -> str:
        """The format in the usual letters, such as "dd/mm/yyyy hh:mm"."""
        letters = iter(order)

        def spelled(field: re.Match[str]) -> str:
            letter = next(letters)
            return 2 * letter if field[0] == "n" else field[0]

        return f"{re.sub('yyyy|mon|n', spelled, self.form)} {self.clock_form}".strip()

    def orders(self, given: str | None, years: Container[int]) -> Sequence[str]:
        """The orders that the column's form allows, the likeliest first.

        `given` is the user's order, if any, and `years` are those in which dates are expected.
        """
        if self.form.startswith("mon"):
            return ["mdy"]
        if self.form.startswith("yyyy") or not self.form:
            return ["ymd"]
        if "mon" in self.form and (self.form.endswith("yyyy") or given == "mdy"):
            return ["dmy"]
        if given:
            return [given]
        # No country puts the month first between dots.
        orders = ["dmy"] if "mon" in self.form or "." in self.form else ["dmy", "mdy"]
        if not self.form.endswith("yyyy"):
            # Most dates like 13/02/24 could be in 2013 too, so the expected years must speak.
            fit_year_first = sum(_full_year(day.fields[0]) in years for day in self.dates)
            fit_year_last = sum(_full_year(day.fields[2]) in years for day in self.dates)
            if fit_year_first >= max(fit_year_last, 1):
                orders.append("ymd")
        return orders

    def _add(self, cell: str) -> None:
        """Split one cell into its parts and record them, unless it is a placeholder for no date."""
        text = plain_cell(cell)
        if ALL_ZEROS.fullmatch(text):
            return
        found = _match(text)
        if found is None or (found["before"] and found["after"]):
            raise InputError(f"{cell!r} is not a date; write one like 2024-01-31 14:30")
        written = self._read_date(found["date"], found["before"] or found["after"] or "")
        if written is None:
            return
        clock = self._read_clock(found["clock"]) if found["clock"] else None
        zone = found["zone"] or ""
        if zone and self._read_zone(zone) is None:
            raise InputError(
                f"{zone.upper()!r} in {cell!r} is no known time zone; "
                "remove it, or write an offset like +01:00"
            )
        self.dates.setdefault(written, cell)
        self._parts[cell] = written, clock, zone

    def _one_form(self, forms: dict[str, str]) -> str:
        """The form that all cells share. If they differ, the first in a rarer form is refused."""
        if not forms:
            return ""
        usual = Counter(forms.values()).most_common(1)[0][0]
        example = next(cell for cell, form in forms.items() if form == usual)
        for cell, form in forms.items():
            if form != usual:
                cause = f"{cell!r} is not written like {example!r}; write the whole column one way"
                raise self.cells.fault_at(cell, cause)
        return usual


def date_orders(
    columns: Sequence[DateColumn], given: str | None, years: Container[int]
) -> list[str]:
    """The order of day, month and year in each column. Columns of one format share their order."""
    by_form = {}
    for form in dict.fromkeys(column.form for column in columns):
        alike = [column for column in columns if column.form == form]
        allowed = dict.fromkeys(order for each in alike for order in each.orders(given, years))
        by_form[form] = _fitting_order(alike, allowed)
    return [by_form[column.form] for column in columns]


def _fitting_order(columns: Sequence[DateColumn], orders: Iterable[str]) -> str:
    """The first of `orders` that makes every cell a real date.

    If another does so too, and gives some cell a different date, that cell is refused.
    """
    dates = [(column, written) for column in columns for written in column.dates]
    readings = {order: [written.read(order) for _, written in dates] for order in orders}
    fitting = [order for order, days in readings.items() if None not in days]
    if not fitting:  # reading the column then names the first cell that the likeliest order fails
        return min(readings, key=lambda order: readings[order].count(None))
    first, *others = fitting
    for other in others:
        both_ways = zip(dates, readings[first], readings[other], strict=True)
        for (column, written), one, two in both_ways:
            if one != two:
                raise column.cells.fault_at(
                    column.dates[written],
                    f"{written.text} could be {one} or {two}; write dates like that, "
                    f"or add --dates {first} or {other}",
                )
    return first


def looks_like_date(cell: str) -> bool:
    """Whether `cell` is laid out as a date, though it may be no real one."""
    return _match(plain_cell(cell)) is not None


@cache
def _layouts() -> list[re.Pattern[str]]:
    """`_LAYOUTS`, compiled on first use so that other commands start no slower."""
    return [re.compile(layout) for layout in _LAYOUTS]


def _match(text: str) -> re.Match[str] | None:
    date_first, time_first = _layouts()
    printed = _YEAR_AFTER_TIME.fullmatch(text) if text[:1].isalpha() else None
    if printed:
        text = printed.expand(r"\1 \3 \2")  # with the year before the time
    return date_first.fullmatch(text) or time_first.fullmatch(text)


def _real_date(text: str, weekday: str) -> WrittenDate | None:
    """The date in `text`, or None for a placeholder, whose form need not be its column's."""
    written = _written_date(text, weekday)
    years = (int(field) for field in written.fields if len(field) == 4)
    return written if all(year in REAL_YEARS for year in years) else None


def _written_date(text: str, weekday: str) -> WrittenDate:
    """The fields and the form of `text`, which matches `_DATE`."""
    if weekday and weekday not in WEEKDAYS:
        raise InputError(f"{weekday!r} beside the date {text} is no weekday; remove it")
    if text.isdecimal():
        return WrittenDate(text, (text[:4], text[4:6], text[6:]), "yyyynn", weekday)
    fields: list[str] = []
    kinds: list[str] = []
    for digits, word in _FIELD.findall(text):
        if word and word not in MONTHS:
            raise InputError(f"{text!r} is not a date, as {word!r} is no month; use its number")
        if word:
            fields.append(str(MONTHS[word]))
            kinds.append("mon")
        elif digits:
            fields.append(digits)
            kinds.append("yyyy" if len(digits) == 4 else "n")
    if len(fields) != 3:
        raise InputError(f"{text!r} is not a date; write one like 2024-01-31 14:30")
    # Beside the name of a month, a dot is that of an abbreviation, which May does without.
    mark = re.search("[-/]" if "mon" in kinds else "[-/.]", text)
    return WrittenDate(text, tuple(fields), (mark[0] if mark else " ").join(kinds), weekday)


def _why_not(written: WrittenDate, order: str) -> str:
    """The message for a date that cannot be read in `order`."""
    if day := written._replace(weekday="").read(order):
        return f"{day} is a {day:%A}, but the cell says {written.weekday!r}; correct one"
    return f"{written.text!r} is not a date in the order {order}; correct it, or check --dates"


def _full_year(digits: str) -> int:
    """A year of two digits lies from 1969 to 2068, as in POSIX."""
    year = int(digits)
    if len(digits) == 4:
        return year
    return year + (2000 if year < 69 else 1900)
