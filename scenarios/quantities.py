"""A figure as it is typed, split into its number and its unit with no character left over."""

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
_QUANTITY = re.compile(
    rf"'?(?P<before>[^\d.,+−()-]*)(?P<number>[-+−]?{_DIGITS})(?P<after>.*)", re.DOTALL
)
_TERM = re.compile(rf"({_DIGITS})\s*([^\W\d]+)\s*")
_TWO_NUMBERS = re.compile(r"[^\W\d]\s*[.,]?\d")
_CLOCK = re.compile(r"'?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_SIXTIETHS = re.compile(r"(?P<whole>[^.,]*\d\s*(?P<unit>[^\W\d]+))\s*(?P<part>[0-5]\d)")
_SHORT_MINUTES = re.compile(r"(?i)(\d\s*(?:h|hrs?|hours?)\s*\d+\s*)m\b")
_SIXTIETH_OF = {"h": "min", "min": "s"}
_CENTS = re.compile(r"(?P<whole>\d+) ?(?P<sign>[€$£]) ?(?P<cents>\d\d)")
_NO_CENTS = re.compile(r"(?<=\d)[.,][-–]+(?= ?[^\d\s]*$)")
_POWER = re.compile(r"10(?:\^|\*\*|(?=[-⁻⁰¹²³⁴⁵⁶⁷⁸⁹]))[-+−⁻]?[\d⁰¹²³⁴⁵⁶⁷⁸⁹]+|\^?-1$|⁻¹")
_DIVIDED = re.compile(r"(?:(?<![\d.,])1 ?)?/.*|\bper\b.*|(?<=failures) in\b.*", re.I | re.DOTALL)


class Quantity(NamedTuple):
    value: float
    unit: str
    """Empty for a bare number."""


def read_quantity(text: str, number: Callable[[str], float], label: str = "") -> Quantity:
    """`number` reads the digits. `label` is the user's own unit of cost, which may lead them.

    >>> read_quantity("12€10", float), read_quantity("2 per year", float)
    (Quantity(value=12.1, unit='€'), Quantity(value=2.0, unit='per year'))
    """
    if price := _CENTS.fullmatch(text):
        return Quantity(float(f"{price['whole']}.{price['cents']}"), price["sign"])
    found = _QUANTITY.fullmatch(_NO_CENTS.sub("", text))
    if not found or not _may_lead(found["before"].strip(), label) or _has_stray(found["after"]):
        raise InputError(f"{text!r} is not a number; write one like 0.8, 0,8 or 80%")
    unit = f"{found['before'].strip()} {found['after'].strip()}"
    return Quantity(number(found["number"]), unit.strip())


@lru_cache(maxsize=1024)
def _may_lead(text: str, label: str) -> bool:
    """Only money is written before a number: "min 5" is not five minutes."""
    unit = read_unit(text)
    return text.casefold() in ("", label.casefold()) or bool(unit and unit.currency)


@lru_cache(maxsize=1024)
def _has_stray(after: str) -> bool:
    """Whether what follows a number has a second number, a sign, a loose word or half a bracket.

    A unit has digits only in a power of ten or in what it is divided by, as in %/1000 h.
    """
    if after.count("(") != after.count(")") or after.count("[") != after.count("]"):
        return True
    if after.strip().casefold() in ("f", "in", "of", "x", "per", "/"):  # these only join units
        return True
    above = normalize("NFKC", _DIVIDED.sub("", _POWER.sub("", after)))
    return re.search(r"\d|(?<![^\W\d])[-–—−]", above) is not None


def read_seconds(text: str, number: Callable[[str], float]) -> float | None:
    """A time in several parts, largest first: 1 h 30 min, 1h30 or a spreadsheet's 1:30:00."""
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])
    if not _TWO_NUMBERS.search(text):
        return None
    text = _SHORT_MINUTES.sub(r"\1min", text)  # alone, an m could be months
    short = _SIXTIETHS.fullmatch(text)
    if short and (smaller := _SIXTIETH_OF.get(time_symbol(read_unit(short["unit"])))):
        text = f"{short['whole']} {short['part']} {smaller}"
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
    """Under "Cost (k€)", 12 € may be 12 or 12,000, and 12k may be 12,000 or 12 million."""
    above = read_unit(heading)
    if above is None:
        return False
    factor = multiplier(heading)
    if unit.time or unit.currency:
        is_same_unit = above.time == 0 or isclose(above.scale, factor * unit.scale)
        return factor != 1 and is_same_unit and multiplier(own) == 1
    if unit.is_share:  # as in 2 ppm under "per million hours"
        return not above.is_share and isclose(above.scale, unit.scale)
    return unit.scale != 1 and (factor != 1 or (above.is_share and is_quotient(own)))
