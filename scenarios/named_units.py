"""The unit of a column that the user has named, from its heading and from the user's own words."""

import re
from math import isclose

from ..networks.errors import InputError
from .column_names import NamedColumn
from .lengths import km_in
from .measures import DIMENSIONS
from .unit_names import is_unit, multiplier, read_unit
from .unit_phrases import is_for_a_length, units_within

_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]$")
_MAYBE_A_TIME = re.compile(r"(?i)\b(year|month|week|day|hour|minute|min|sec)\b")
_EVERY = {"annual": "year", "yearly": "year", "monthly": "month", "weekly": "week", "daily": "day"}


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
    last = bracketed[1].strip() if bracketed else _ending(text, named.key)
    rest = text[: bracketed.start()] if bracketed else text.removesuffix(last)
    before = _units_of(rest, named.key)
    if named.unit:
        is_sure = len(last) > 1 or not last.isupper() if bracketed else units_within(last)
        _refuse_contradiction(named, [*before, last] if last and is_sure else before)
        return named.unit
    held = [*before, last] if last else before
    if len(held) == 2 and sum(map(_is_multiplier, held)) == 1:
        return " ".join(sorted(held, key=_is_multiplier, reverse=True))
    is_vague = not held and DIMENSIONS[named.key] in ("time", "rate") and _MAYBE_A_TIME.search(text)
    if is_vague or len({km_in(unit) or read_unit(unit) for unit in held} - {None}) > 1:
        raise InputError(
            f"the unit of {named.heading!r} is not clear; "
            f'give it, as in --column "{named.key} (UNIT)={named.heading}"'
        )
    return held[-1] if held else ""


def bare_unit(rest: str, key: str) -> str:
    """The end of a heading, less the brackets and the words that lead up to its unit."""
    unit = " ".join(rest.strip(" \n,:;-–").split())
    if re.fullmatch(r"[(\[][^()\[\]]*[)\]]", unit):
        unit = unit[1:-1].strip()
    # A stroke before the unit of a time, as in "MTTR / h", does not make it a rate.
    return re.sub(r"^in " if DIMENSIONS[key] == "rate" else r"^(in |/ ?)", "", unit)


def _ending(text: str, key: str) -> str:
    """The unit that ends a heading such as "Life, years", if any does."""
    for start in re.finditer(r"(?<=[\s,])\S|[/%€$£¥]", text):
        ending = bare_unit(text[start.start() :], key)
        suits_key = km_in(ending) if key == "length" else is_unit(ending)
        if suits_key:
            return ending
    return ""


def _units_of(text: str, key: str) -> list[str]:
    units = [unit for unit in units_within(text) if bool(km_in(unit)) == (key == "length")]
    if key == "failure_rate":
        words = text.casefold().split()
        units += [f"per {time}" for word, time in _EVERY.items() if word in words]
    return units


def _is_multiplier(text: str) -> bool:
    unit = read_unit(text)
    return unit is not None and not (unit.time or unit.currency)


def _refuse_contradiction(named: NamedColumn, held: list[str]) -> None:
    known = [unit for unit in held if km_in(unit) or is_unit(unit)]
    if known and not any(_agree(unit, named.unit) for unit in (*known, " ".join(known))):
        raise InputError(
            f"the heading {named.heading!r} says {known[0]}, and the column is named as "
            f"{named.key} in {named.unit}; keep one unit"
        )


def _agree(held: str, said: str) -> bool:
    """Whether the user's unit says what the heading's does. It may say more, as k€ does than k."""
    one, other = read_unit(held), read_unit(said)
    if km_in(held) or one is None or other is None:
        return not km_in(said) or km_in(held) == km_in(said)
    if one.is_share and not one.time:
        return other.is_share
    if _is_multiplier(held):
        return isclose(one.scale, multiplier(said)) or isclose(one.scale, other.scale)
    codes = {each.currency for each in (one, other)} - {"$", "¥", "kr"}
    return one.time == other.time and isclose(one.scale, other.scale) and len(codes) < 2
