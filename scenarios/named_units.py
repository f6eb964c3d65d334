"""Settle the unit of a column that the user has named, as by `--column "mtbf (y)=Life in years"`.

The unit may stand after the key, in the heading, or in both. Two units that disagree are refused.
"""

import re
from math import isclose

from ..networks.errors import InputError
from .column_names import NamedColumn
from .lengths import km_in
from .measures import DIMENSIONS
from .unit_names import is_unit, multiplier, read_unit
from .unit_phrases import is_for_a_length, units_within

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]$")
"""The "(y)" or "[y]" that ends a heading. Group 1 is what the brackets hold."""
_MAYBE_A_TIME = re.compile(r"(?i)\b(year|month|week|day|hour|minute|min|sec)\b")
"""A word that may or may not be meant as a unit, as in "Failures last year"."""
_START_OF_ENDING = re.compile(r"(?<=[\s,])\S|[/%€$£¥]")
"""Where a unit may begin within a heading: at a later word, a stroke or a sign."""
_PERIOD_OF_ADJECTIVE = {
    "annual": "year",
    "yearly": "year",
    "monthly": "month",
    "weekly": "week",
    "daily": "day",
}


def named_unit(named: NamedColumn, text: str) -> str:
    """The unit after the user's key, or else that in `text`, which is the heading in words."""
    bracketed = _BRACKETED.search(text)
    if named.key not in DIMENSIONS:
        return named.unit or (bracketed[1].strip() if bracketed else "")
    if named.key != "length" and is_for_a_length(text):
        raise InputError(
            f"{named.heading!r} is a figure for a length of line, and the {named.key} is that of a "
            "whole link; give the figure under [per_km], or multiply it by each link's length"
        )
    if bracketed:
        last = bracketed[1].strip()
        earlier = _units_of(text[: bracketed.start()], named.key)
        is_surely_unit = len(last) > 1 or not last.isupper()  # "(A)" may be a footnote
    else:
        last = _unit_at_end(text, named.key)
        earlier = _units_of(text.removesuffix(last), named.key)
        is_surely_unit = bool(units_within(last))
    if named.unit:
        _refuse_contradiction(named, [*earlier, last] if last and is_surely_unit else earlier)
        return named.unit
    return _only_unit(named, text, [*earlier, last] if last else earlier)


def _only_unit(named: NamedColumn, text: str, units: list[str]) -> str:
    """The one unit that the heading `text` states, given all the `units` that it mentions."""
    if len(units) == 2 and sum(map(_is_multiplier, units)) == 1:  # as in "Hours (thousands)"
        return " ".join(sorted(units, key=_is_multiplier, reverse=True))
    needs_time = DIMENSIONS[named.key] in ("time", "rate")
    is_vague = not units and needs_time and _MAYBE_A_TIME.search(text)
    meanings = {km_in(unit) or read_unit(unit) for unit in units} - {None}
    if is_vague or len(meanings) > 1:
        raise InputError(
            f"the unit of {named.heading!r} is not clear; "
            f'give it, as in --column "{named.key} (UNIT)={named.heading}"'
        )
    return units[-1] if units else ""


def bare_unit(rest: str, key: str) -> str:
    """The end of a heading, less the brackets and the words that lead up to its unit."""
    unit = " ".join(rest.strip(" \n,:;-–").split())
    if _BRACKETED.fullmatch(unit):
        unit = unit[1:-1].strip()
    # A stroke before the unit of a time, as in "MTTR / h", does not make it a rate.
    return re.sub(r"^in " if DIMENSIONS[key] == "rate" else r"^(in |/ ?)", "", unit)


def _unit_at_end(text: str, key: str) -> str:
    """The unit that ends a heading such as "Life, years", if any does."""
    for start in _START_OF_ENDING.finditer(text):
        ending = bare_unit(text[start.start() :], key)
        suits_key = km_in(ending) if key == "length" else is_unit(ending)
        if suits_key:
            return ending
    return ""


def _units_of(text: str, key: str) -> list[str]:
    """The units in `text` that could be those of `key`. For a rate, "annual" means "per year"."""
    units = [unit for unit in units_within(text) if bool(km_in(unit)) == (key == "length")]
    if key == "failure_rate":
        words = text.casefold().split()
        units += [f"per {time}" for word, time in _PERIOD_OF_ADJECTIVE.items() if word in words]
    return units


def _is_multiplier(text: str) -> bool:
    """Whether `text` is a unit that is a plain number, such as "thousands" or "%"."""
    unit = read_unit(text)
    return unit is not None and not (unit.time or unit.currency)


def _refuse_contradiction(named: NamedColumn, in_heading: list[str]) -> None:
    """Refuse the user's unit unless it agrees with one of those `in_heading`, or their product."""
    known = [unit for unit in in_heading if km_in(unit) or is_unit(unit)]
    if known and not any(_agree(unit, named.unit) for unit in (*known, " ".join(known))):
        raise InputError(
            f"the heading {named.heading!r} says {known[0]}, and the column is named as "
            f"{named.key} in {named.unit}; keep one unit"
        )


def _agree(in_heading: str, stated: str) -> bool:
    """Whether the user's unit says what the heading's does. It may say more, as k€ does than k."""
    one, other = read_unit(in_heading), read_unit(stated)
    if km_in(in_heading) or one is None or other is None:
        return not km_in(stated) or km_in(in_heading) == km_in(stated)
    if one.is_share and not one.time:
        return other.is_share
    if _is_multiplier(in_heading):
        return isclose(one.scale, multiplier(stated)) or isclose(one.scale, other.scale)
    # These signs each stand for several currencies, and so contradict none.
    codes = {each.currency for each in (one, other)} - {"$", "¥", "kr"}
    return one.time == other.time and isclose(one.scale, other.scale) and len(codes) < 2
