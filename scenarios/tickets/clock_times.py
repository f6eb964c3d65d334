"""Read times of day, within a date's cell or in a column of their own."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from unicodedata import normalize

from ...networks.errors import InputError
from .cells import Cells
from .zones import ZONE, read_zone

DAY = 86_400
"""The seconds in a day."""

_MORNING = r"a\.? ?m\.?|午前|上午|오전"
_AFTERNOON = r"p\.? ?m\.?|午後|下午|오후"
_AM_OR_PM = rf"(?:{_MORNING}|{_AFTERNOON})"
_DIGITS = (
    # 14:30, 14:30:15.5 or 14.30
    r"\d\d?(?::\d\d(?::\d\d(?:[.,:]\d+)?)?|\.\d\d(?:\.\d\d(?:[.,]\d+)?)?)"
    # 14h, 14h30 or 14時30分
    r"|\d\d? ?[h時时시](?: ?\d\d? ?(?:min|m|分|분)?(?: ?\d\d? ?[s秒초])?)?"
    # 1430, 143015, or the 2 of 2 pm
    rf"|\d{{4}}(?:\d\d(?:\.\d+)?)?|\d\d?(?= ?{_AM_OR_PM})"
)
CLOCK = rf"(?:{_AM_OR_PM} ?)?(?:{_DIGITS})(?: ?(?:{_AM_OR_PM}|uhr|uur|hrs?|h))?"
"""The pattern of a time of day in lower case: 14:30, 14.30.15, 14h30, 1430 or 2:30 pm."""

_FIELDS = re.compile(r"(\D*)(\d\d?)(?:(\D*)(\d\d?)(?:\D*(\d\d?)(?:[.,:](\d+))?)?)?(\D*)")
"""Splits a time into leading text, hours, a mark, minutes, seconds, a fraction and more text."""
_TIME_ALONE = re.compile(rf"(?:1899-12-3[01] )?({CLOCK})(?: ?({ZONE}))?")
"""A time of day and perhaps a zone. A spreadsheet may put its day 0 in front: "1899-12-30 14:30".
"""
_TIME_OR_DECIMAL = re.compile(r"[1-9]?\d\.(00|25|50)|0\.[0-5]\d")
"""A cell such as "9.50", which may be ten to ten or half past nine, or "0.45"."""
_PART_OF_A_DAY = re.compile(r"0|1|0[.,]\d+|\d[.,]\d+e-\d+")
"""A number from 0 to 1, as a spreadsheet stores a time of day: "0.75" is 18:00."""
_NEXT_MIDNIGHT = "86400 s", "1900-01-01", "1900-01-01 00:00:00"
"""24:00, as a workbook gives it."""


class TimeOfDay(NamedTuple):
    """A time of day, how it was written, and the zone that followed it, if any."""

    seconds: float
    """The seconds since midnight."""
    form: str
    """Its format, such as "hh:mm" or "hh:mm AM". Seconds may come and go within one format."""
    zone: str = ""


def plain_cell(text: str) -> str:
    """A cell in lower case, with plain digits and single spaces.

    The apostrophe by which a spreadsheet marks text goes, and so do marks of writing direction.
    """
    if not text.isascii():
        text = normalize("NFKC", text).replace("−", "-").replace("\u200e", "").replace("\u200f", "")
    return " ".join(text.lstrip("'").casefold().split())


def read_clock(text: str) -> TimeOfDay:
    """The time of day in `text`, which matches `CLOCK`. The end of the day is 24:00."""
    fields = _FIELDS.fullmatch(text)
    assert fields is not None
    before, hours, mark, minutes, seconds, fraction, after = fields.groups("")
    hour = int(hours)
    minute = int(minutes or 0)
    second = float(f"{seconds or 0}.{fraction}")
    form = "hh.mm" if mark == "." else "hh:mm"
    is_possible = minute < 60 and second < 60
    halves = re.findall(_AM_OR_PM, text) if before or after else []
    if halves:
        is_afternoon = re.fullmatch(_AFTERNOON, halves[0]) is not None
        is_possible = is_possible and len(halves) == 1 and hour <= (23 if is_afternoon else 12)
        hour = hour % 12 + (12 if is_afternoon else 0)
        form = "hh:mm AM"
    elapsed = 3600 * hour + 60 * minute + second
    if not is_possible or elapsed > DAY:
        raise InputError(f"there is no time of day {text}; correct it")
    return TimeOfDay(elapsed, form)


def looks_like_clock(cell: str) -> bool:
    """Whether `cell` is a time of day beyond doubt, and so is neither a date nor an amount."""
    text = plain_cell(cell)
    return bool(_TIME_ALONE.fullmatch(text) and re.search(rf":|\dh\d|{_AM_OR_PM}", text))


def read_clocks(cells: Cells) -> Mapping[str, TimeOfDay]:
    """The time of day of each text in a column that holds nothing else, all in one format."""
    texts = {cell: plain_cell(cell) for cell in cells.distinct()}
    if all(map(_TIME_OR_DECIMAL.fullmatch, texts.values())):
        for cell, text in texts.items():
            if not text.endswith("00"):
                cause = f"{cell} may be a decimal, or hours and minutes; write times like 09:30"
                raise cells.fault_at(cell, cause)
    if all(map(_PART_OF_A_DAY.fullmatch, texts.values())):
        return {
            cell: TimeOfDay(round(float(text.replace(",", ".")) * DAY), "parts of a day")
            for cell, text in texts.items()
        }
    if all(text.isdecimal() for text in texts.values()):
        # A spreadsheet drops the leading zeros of 0930 and 093000.
        width = max(map(len, texts.values()))
        if width > 2:
            texts = {cell: text.zfill(width + width % 2) for cell, text in texts.items()}
    clocks: dict[str, TimeOfDay] = {}
    for cell, text in texts.items():
        try:
            clocks[cell] = _read_alone("24:00" if text in _NEXT_MIDNIGHT else text)
        except InputError as error:
            raise cells.fault_at(cell, error) from None
        first = next(iter(clocks))
        if clocks[cell].form != clocks[first].form:
            cause = f"{cell!r} is not written like {first!r} above; write the whole column one way"
            raise cells.fault_at(cell, cause)
    return clocks


def _read_alone(text: str) -> TimeOfDay:
    found = _TIME_ALONE.fullmatch(text)
    if not found or (found[2] and read_zone(found[2]) is None):
        raise InputError(f"{text!r} is not a time of day; write one like 14:30")
    return read_clock(found[1])._replace(zone=found[2] or "")
