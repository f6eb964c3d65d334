"""Convert every figure of a scenario to one unit of time and one unit of cost.

A figure is the value of a numeric key, and each such key has a dimension. The figure's value is its
number times a factor, which follows from its unit and the key's dimension. A unit of another
dimension is refused. Costs are all in one currency or all in time, and nothing is exchanged.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from math import inf, isclose
from typing import Any, Literal, TypeAlias

from ..networks.errors import InputError, located
from ..networks.units import HOURS, Units
from ..simulator.parts import LARGEST
from .lengths import km_in
from .numbers import read_number
from .quantities import joined_unit, read_quantity, read_seconds
from .unit_names import Unit, is_quotient, read_unit, time_symbol

Dimension: TypeAlias = Literal["time", "cost", "cost of time", "rate", "chance", "number", "length"]

_KEYS_BY_DIMENSION: dict[Dimension, str] = {
    "time": "mtbf mttr duration true_mtbf final_mtbf horizon warm_up check_every travel deadline "
    "inspect_every memory year mission_time setup_time work",
    "cost": "cost part_cost call_out penalty wrong_verdict_cost setup_cost",
    "cost of time": "downtime_cost",
    "rate": "fit failure_rate afr",
    "chance": "p q true_q false_alarm miss success precision",
    "number": "life_shape life_sigma repair_shape repair_sigma",
    "length": "length",
}
DIMENSIONS: dict[str, Dimension] = {
    key: dimension for dimension, keys in _KEYS_BY_DIMENSION.items() for key in keys.split()
}
"""The dimension of each numeric key."""
RATE_KEYS = tuple(_KEYS_BY_DIMENSION["rate"].split())
_EXAMPLES = {
    "time": "s, min, h, d, weeks, months or y",
    "cost": "a currency such as EUR, a time such as min, or the scenario's cost_unit",
    "cost of time": "a price for a time, such as EUR/h",
    "rate": "1/h, 1/y, per million hours or FIT",
    "chance": "%, ppm or none",
    "number": "none",
    "length": "km, m, mi or ft",
}
"""The units that a message suggests for each dimension."""
_IMPLIED_UNITS = {"fit": Unit(1e-9, -1), "afr": Unit(1 / HOURS["y"], -1)}
"""The keys that are named for their unit: failures in 10⁹ hours, and the annual failure rate."""
_FASTEST_BARE_RATE = 0.01
"""An hourly rate above this was surely meant per year, or per million hours."""

_TWO_PART_CLOCK = re.compile(r"\d+:\d\d")
"""A time such as "1:30", which may be hours and minutes, or minutes and seconds."""
_CLOCK_UNITS = {"hh:mm": "h", "h:mm": "h", "mm:ss": "min", "m:ss": "min"}
"""The headings that say what the two parts of 1:30 are, and the unit of the first part."""
_UNMISTAKABLE = re.compile(r"[0-9]+|0\.[0-9]+|[0-9]+\.([0-9]{1,2}|[0-9]{4,})")
"""A number that means the same in every locale: "12", "0.125" or "1.5", but not "1.234"."""
_SAME_MONEY = [
    {sign, code}
    for sign, codes in {"$": "USD CAD AUD NZD SGD", "¥": "JPY CNY", "kr": "SEK NOK DKK"}.items()
    for code in codes.split()
]
"""The pairs of a sign and a code that may be one currency."""
_RATE_TOLERANCE = 0.05
"""The share by which an mtbf may differ from 1 / the rate beside it, as either may be rounded."""


class Measures:
    """The units of one scenario. The first cost with a unit sets the unit of costs, if none is."""

    def __init__(self, cost_unit: str | None = None, time_unit: str = "h") -> None:
        self.time = time_symbol(read_unit(time_unit))
        """The symbol of the unit of time."""
        if not self.time:
            raise InputError(f"time_unit = {time_unit!r}; write {_EXAMPLES['time']}")
        cost_unit = (cost_unit or "").strip() or None
        self.cost = cost_unit
        """The name of the unit of cost. None while no cost has had a unit."""
        self._cost_unit: Unit | None = None
        self._factors: dict[tuple[str, str], float] = {}
        if cost_unit is not None:
            # An unknown word, such as "points", is a currency of the user's own.
            unit = read_unit(cost_unit) or Unit(currency=cost_unit)
            is_money = unit.currency and not unit.time
            if not (is_money or time_symbol(unit)):
                raise InputError(f'cost_unit = {cost_unit!r}; write one like "EUR" or "min"')
            self._cost_unit = unit
            self.cost = time_symbol(unit) or (unit.currency if unit.scale == 1 else cost_unit)

    @property
    def units(self) -> Units:
        return Units(self.cost, self.time)

    def figures(self, stated: Any) -> Any:
        """A TOML table with its figures as plain numbers, and any failure rate as an mtbf."""
        if not isinstance(stated, Mapping):
            return stated
        figures = dict(stated)
        for key, value in figures.items():
            if key in DIMENSIONS and (isinstance(value, str) or key in RATE_KEYS):
                with located(key):
                    figures[key] = self.figure(key, str(value))
            elif isinstance(value, str) and key in ("needs", "mends"):
                figures[key] = [value]
        return with_mtbf(figures)

    def figure(
        self, key: str, text: str, unit: str = "", number: Callable[[str], float] | None = None
    ) -> float:
        """The value of `key` that `text` gives, in the scenario's units.

        `unit` is that of a bare number, from a heading. `number` reads the digits, in place of
        Python's own notation.
        """
        if larger := _CLOCK_UNITS.get(unit.casefold()):
            if clock := re.fullmatch(r"(\d+):([0-5]\d)", text):
                return _rounded_product(
                    int(clock[1]) + int(clock[2]) / 60, self.factor(key, larger)
                )
            # A spreadsheet that was given 1:30 as minutes and seconds stores 1:30:00.
            if not (larger == "h" and text.count(":") == 2):
                raise InputError(f"{text!r} is not in {unit}; write it like 1:30")
        # This is the fast path. A failure rate takes the slow one, for the check at its end.
        if key != "failure_rate" and _UNMISTAKABLE.fullmatch(text):
            return _rounded_product(float(text), self.factor(key, unit))
        number = number or _typed_number
        seconds = read_seconds(text, number)
        if seconds is not None:
            if DIMENSIONS.get(key) == "cost" and self.cost is None:
                # This sets the unit of costs, which would otherwise become seconds.
                self.factor(key, unit or self.time)
            return _rounded_product(seconds, self.factor(key, "s"))
        if DIMENSIONS.get(key) in ("time", "cost") and _TWO_PART_CLOCK.fullmatch(text):
            raise InputError(
                f"{text!r} is not understood, as hours or as minutes; write it like 1 h 30 min"
            )
        quantity = read_quantity(text, number, self.cost or "")
        unit = joined_unit(quantity.unit, unit)
        value = _rounded_product(quantity.value, self.factor(key, unit))
        if key == "failure_rate" and not unit and self.time == "h" and value > _FASTEST_BARE_RATE:
            raise InputError(f"{text} failures an hour is not likely; add the unit, as in 1/y")
        if key == "length" and not 0 <= value < inf:
            raise InputError(f"{text} is no length; write a number of 0 or more")
        return value

    def one_unit(self, key: str, heading: str, other: str, where: str) -> str:
        """The unit of a figure, which its `heading` and some `other` cell may both give.

        They must agree. `where` is what a message calls the other cell.
        """
        factors = [self.factor(key, unit) for unit in (heading, other) if unit]
        if factors and not isclose(factors[0], factors[-1]):
            raise InputError(f"the heading says {heading}, and {where} says {other}; keep one unit")
        return heading or other

    def unit_words(self, key: str, unit: str) -> str:
        """How a column's bare numbers are taken, as "in min" or "per year"."""
        if key not in DIMENSIONS:
            return ""
        usual = {"time": self.time, "length": "km"}.get(DIMENSIONS[key], "")
        unit = unit or (f"per {self.time}" if key == "failure_rate" else usual)
        return unit if not unit or unit.startswith("per ") else f"in {unit}"

    def factor(self, key: str, text: str) -> float:
        """What a number in the unit `text` is multiplied by to give the value of `key`.

        If `key` is a cost and the scenario has no unit of cost yet, `text` sets that unit.
        """
        factor = self._factors.get((key, text))
        if factor is None:
            factor = self._factors[key, text] = self._factor(key, text)
        return factor

    def _factor(self, key: str, text: str) -> float:
        dimension = DIMENSIONS.get(key, "number")
        if dimension == "length":
            km = km_in(text or "km")
            if km is None:
                raise InputError(f"the unit {text!r} is not understood; use {_EXAMPLES[dimension]}")
            return km
        unit = self._unit(_CLOCK_UNITS.get(text.casefold(), text))
        if unit is None:
            raise InputError(f"the unit {text!r} is not understood; use {_EXAMPLES[dimension]}")
        needs_time = key == "fit" or (key == "failure_rate" and self.time == "h")
        if needs_time and unit.is_share and not unit.time:
            raise InputError(f"{text} does not say in what time; write it like {text} per year")
        if not (unit.time or unit.currency) and key in _IMPLIED_UNITS:
            unit = unit.times(_IMPLIED_UNITS[key])
        factor = self._conversion(dimension, unit, text)
        if factor is None:
            raise InputError(
                f"the unit {text!r} does not fit the {key}; use {_EXAMPLES[dimension]}"
            )
        return factor

    def _conversion(self, dimension: Dimension, unit: Unit, text: str) -> float | None:
        """The factor from `unit`, spelled `text`, to the scenario's unit of `dimension`.

        None if the unit is not of that dimension.
        """
        hours = HOURS[self.time]
        # The patterns are Unit(scale, power of time, currency, is_share).
        match dimension, unit:
            case "chance", Unit(scale, 0, None) if scale <= 1:  # %
                return scale
            case "rate", Unit(scale, 0 | -1 as power, None) if power or scale <= 1:  # 1/y, 1e-6
                return scale * hours**-power
            case "time", Unit(scale, 1, None, False):  # min
                return scale / hours
            case "cost", Unit(_, 1, None, False) | Unit(_, 0, str(), False):  # min, EUR
                return self._in_cost_unit(unit, text)
            case "cost of time", Unit(scale, -1, None, False):  # per day
                return scale * hours
            case "cost of time", Unit(_, -1 | 0 as power, str(), False):  # EUR/h, EUR
                return self._in_cost_unit(unit._replace(time=0), text) * hours**-power
            case "cost of time", Unit(scale, 0, None, False) if is_quotient(text):  # min/h
                return self._in_cost_unit(Unit(scale * hours, 1), text)
            case "time" | "cost" | "cost of time" | "number", Unit(
                scale, 0, None, False
            ):  # k, none
                # 8 h/day is no time, though its units cancel.
                return scale if scale == 1 or not is_quotient(text) else None
            case _:
                return None

    def _unit(self, text: str) -> Unit | None:
        """The unit that `text` spells. It may begin with the user's own currency, as "points/h"."""
        label = self.cost or ""
        if label and read_unit(label) is None and text.casefold().startswith(label.casefold()):
            rest = read_unit(text[len(label) :])
            return rest and rest._replace(currency=label)
        return read_unit(text)

    def _in_cost_unit(self, unit: Unit, text: str) -> float:
        """The size of `unit`, spelled `text`, in the unit of costs, which it sets if need be."""
        if self._cost_unit is None:
            self.cost = unit.currency or time_symbol(unit) or "h"
            self._cost_unit = Unit(HOURS.get(self.cost, 1), unit.time, unit.currency)
        ours, theirs = self._cost_unit.currency, unit.currency
        if ours != theirs and {ours, theirs} not in _SAME_MONEY:
            raise InputError(f"it is in {text}, and other costs in {self.cost}; give all in one")
        return unit.scale / self._cost_unit.scale


def read_figure(key: str, text: str | float, units: Units | None = None) -> float:
    """The value of the scenario key `key` that `text` gives, in `units` (hours by default).

    >>> read_figure("inspect_every", "2 weeks")
    336.0
    """
    units = units or Units()
    return Measures(units.cost, units.time).figure(key, str(text).strip())


def with_mtbf(figures: dict[str, Any]) -> dict[str, Any]:
    """`figures` with an mtbf in place of failure rates. A sheet may show both, if they agree."""
    for key in RATE_KEYS:
        rate = figures.pop(key, None)
        if rate is not None:
            if rate < 0:
                raise InputError(f"{key} is negative; write a number of 0 or more")
            mtbf = min(1 / rate, LARGEST) if rate else LARGEST
            stated = figures.setdefault("mtbf", mtbf)
            is_number = isinstance(stated, int | float)
            if is_number and not isclose(stated, mtbf, rel_tol=_RATE_TOLERANCE):
                raise InputError(f"{key} gives an mtbf of {mtbf:g}, not {stated:g}; keep one")
    return figures


def _typed_number(digits: str) -> float:
    """A number in a scenario file or an option, where a point is always a decimal point."""
    with suppress(ValueError):
        return float(digits)
    return read_number(digits, lambda: None)


def _rounded_product(value: float, factor: float) -> float:
    """The product without the rounding error of binary fractions, so that 99.9% is 0.999.

    It is cut to 12 digits only if that changes it by no more than a few units in the last place.
    """
    if factor == 1:
        return value
    short = float(f"{value * factor:.12g}")
    return short if isclose(short, value * factor, rel_tol=1e-15) else value * factor
