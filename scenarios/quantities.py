"""Split a figure as it is typed, such as "€ 1.200,-" or "2 per year", into a number and a unit.

Every character must belong to one or the other. So "5-10 min" is refused, and never read as 5.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from math import isclose
from typing import NamedTuple
from unicodedata import normalize

from ..networks.errors import InputError
from ..networks.units import HOURS
from .unit_names import Unit, is_quotient, multiplier, read_unit, time_symbol, without_share

_DIGITS = r"(?:\d|[.,．]\d)(?:[\d.,'’．，]|\s(?=\d{3}(?!\d)))*(?:[eE][-+−]?\d+)?"
"""A number in any locale, such as "1,5", "1 234.5" or "2e-6". Its marks are judged later."""
_QUANTITY = re.compile(
    rf"'?(?P<before>[^\d.,+−()-]*)(?P<number>[-+−]?{_DIGITS})(?P<after>.*)", re.DOTALL
)
"""Splits "€ 12 per h" into what comes `before` the `number`, and what comes `after`."""
_TERM = re.compile(rf"({_DIGITS})\s*([^\W\d]+)\s*")
"""One part of a time in several parts: the "1 h" or the "30 min" of "1 h 30 min"."""
_NUMBER_AFTER_LETTER = re.compile(r"[^\W\d]\s*[.,]?\d")
"""The "h 3" of "1 h 30", without which a text cannot be a time in several parts."""
_CLOCK = re.compile(r"'?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")
"""Hours, minutes and seconds, as in "1:30:00"."""
_SIXTIETHS = re.compile(r"(?P<whole>[^.,]*\d\s*(?P<unit>[^\W\d]+))\s*(?P<part>[0-5]\d)")
"""A time whose last part has no unit, as in "1h30" or "2 min 15"."""
_SHORT_MINUTES = re.compile(r"(?i)(\d\s*(?:h|hrs?|hours?)\s*\d+\s*)m\b")
"""The "m" of "1h 30m". Group 1 is the text before it."""
_SIXTIETH_OF = {"h": "min", "min": "s"}
_CENTS = re.compile(r"(?P<whole>\d+) ?(?P<sign>[€$£]) ?(?P<cents>\d\d)")
"""A price with its sign in place of the decimal mark, as in "12€10"."""
_NO_CENTS = re.compile(r"(?<=\d)[.,][-–]+(?= ?[^\d\s]*$)")
"""The ",-" of "12,- €", which says that there are no cents."""
_POWER = re.compile(r"10(?:\^|\*\*|(?=[-⁻⁰¹²³⁴⁵⁶⁷⁸⁹]))[-+−⁻]?[\d⁰¹²³⁴⁵⁶⁷⁸⁹]+|\^?-1$|⁻¹")
"""A power within a unit: "10^-6", "10⁶", or the "-1" of "h-1"."""
_DIVISOR = re.compile(r"(?:(?<![\d.,])1 ?)?/.*|\bper\b.*|(?<=failures) in\b.*", re.I | re.DOTALL)
"""The end of a unit from its divider on: "/1000 h", "1/h" or "per 10 years"."""
_DIGIT_OR_LOOSE_DASH = re.compile(r"\d|(?<![^\W\d])[-–—−]")
"""A digit, or a dash that follows no letter. The hyphen of "man-hours" does not match."""


class Quantity(NamedTuple):
    value: float
    unit: str
    """Empty for a bare number."""


def read_quantity(text: str, number: Callable[[str], float], label: str = "") -> Quantity:
    """The number and the unit in `text`.

    `number` reads the digits. `label` is the user's own unit of cost, which may stand before them.

    >>> read_quantity("12€10", float), read_quantity("2 per year", float)
    (Quantity(value=12.1, unit='€'), Quantity(value=2.0, unit='per year'))
    """
    if price := _CENTS.fullmatch(text):
        return Quantity(float(f"{price['whole']}.{price['cents']}"), price["sign"])
    found = _QUANTITY.fullmatch(_NO_CENTS.sub("", text))
    if (
        not found
        or not _may_lead(found["before"].strip(), label)
        or _has_stray_text(found["after"])
    ):
        raise InputError(f"{text!r} is not a number; write one like 0.8, 0,8 or 80%")
    unit = f"{found['before'].strip()} {found['after'].strip()}"
    return Quantity(number(found["number"]), unit.strip())


@lru_cache(maxsize=1024)
def _may_lead(text: str, label: str) -> bool:
    """Whether `text` may stand before a number. Only money may: "min 5" is not five minutes."""
    unit = read_unit(text)
    return text.casefold() in ("", label.casefold()) or bool(unit and unit.currency)


@lru_cache(maxsize=1024)
def _has_stray_text(after: str) -> bool:
    """Whether what follows a number has a second number, a sign, a loose word or half a bracket.

    A unit has digits only in a power of ten or in what it is divided by, as in %/1000 h.
    """
    if after.count("(") != after.count(")") or after.count("[") != after.count("]"):
        return True
    if after.strip().casefold() in ("f", "in", "of", "x", "per", "/"):  # these only join units
        return True
    numerator = normalize("NFKC", _DIVISOR.sub("", _POWER.sub("", after)))
    return _DIGIT_OR_LOOSE_DASH.search(numerator) is not None


def read_seconds(text: str, number: Callable[[str], float]) -> float | None:
    """The seconds in a time of several parts, largest first: 1 h 30 min, 1h30 or 1:30:00.

    None if `text` is no such time. `number` reads the digits of each part.
    """
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])
    if not _NUMBER_AFTER_LETTER.search(text):
        return None
    text = _SHORT_MINUTES.sub(r"\1min", text)  # alone, an m could be months
    if short := _SIXTIETHS.fullmatch(text):
        larger_unit = time_symbol(read_unit(short["unit"]))
        if larger_unit in _SIXTIETH_OF:
            text = f"{short['whole']} {short['part']} {_SIXTIETH_OF[larger_unit]}"
    terms = _TERM.findall(text)
    if len(terms) < 2 or _TERM.sub("", text):
        return None
    sizes = [HOURS.get(time_symbol(read_unit(unit)), 0) for _, unit in terms]
    if not all(larger > smaller > 0 for larger, smaller in pairwise(sizes)):
        return None
    return sum(number(count) * size * 3600 for (count, _), size in zip(terms, sizes, strict=True))


@lru_cache(maxsize=1024)
def joined_unit(own: str, heading: str) -> str:
    """The unit of a cell that has the unit `own`, under a heading with another.

    A whole unit stands in place of the heading's. A per cent or a multiplier only qualifies it.

    >>> joined_unit("min", "h"), joined_unit("%", "per year"), joined_unit("ppm", "%/y")
    ('min', '% per year', 'ppm /y')
    """
    unit = read_unit(own)
    if not own or not heading or unit is None:
        return own or heading
    if _may_repeat_scale(own, unit, heading):
        raise InputError(
            f"it is in {own} under a heading in {heading}, so it could be scaled or not; "
            "write a bare number, or take the unit out of the heading"
        )
    if unit.time or unit.currency:
        return own
    return f"{own} {without_share(heading) if unit.is_share else heading}".strip()


def _may_repeat_scale(own: str, unit: Unit, heading: str) -> bool:
    """Whether it is unclear if the heading's multiplier applies to a cell with the unit `own`.

    Under "Cost (k€)", 12 € may be 12 or 12,000, and 12k may be 12,000 or 12 million. `unit` is
    `own` as it was parsed.
    """
    heading_unit = read_unit(heading)
    if heading_unit is None:
        return False
    factor = multiplier(heading)
    if unit.time or unit.currency:
        is_same_unit = heading_unit.time == 0 or isclose(heading_unit.scale, factor * unit.scale)
        return factor != 1 and is_same_unit and multiplier(own) == 1
    if unit.is_share:  # as in 2 ppm under "per million hours"
        return not heading_unit.is_share and isclose(heading_unit.scale, unit.scale)
    return unit.scale != 1 and (factor != 1 or (heading_unit.is_share and is_quotient(own)))
