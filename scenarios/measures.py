"""Bringing every figure of a scenario to one unit of time and one of cost."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from math import isclose
from typing import Any, Literal, TypeAlias

from ..networks.errors import InputError, located
from ..networks.units import HOURS, Units
from ..simulator.parts import LARGEST
from .numbers import read_number
from .unit_names import Unit, read_unit

Dimension: TypeAlias = Literal["time", "cost", "cost of time", "rate", "chance", "number"]

_KEYS: dict[Dimension, str] = {
    "time": "mtbf mttr duration true_mtbf final_mtbf horizon warm_up check_every travel deadline "
    "inspect_every memory year mission_time setup_time work",
    "cost": "cost part_cost call_out penalty wrong_verdict_cost setup_cost",
    "cost of time": "downtime_cost",
    "rate": "fit failure_rate afr",
    "chance": "p q true_q false_alarm miss success precision",
    "number": "life_shape life_sigma repair_shape repair_sigma",
}
DIMENSIONS = {key: dimension for dimension, keys in _KEYS.items() for key in keys.split()}
RATE_KEYS = tuple(_KEYS["rate"].split())
_EXAMPLES = {
    "time": "s, min, h, d, weeks, months or y",
    "cost": "a currency such as EUR, a time such as min, or the scenario's cost_unit",
    "cost of time": "a price for a time, such as EUR/h",
    "rate": "1/h, 1/y, per million hours or FIT",
    "chance": "%, ppm or none",
    "number": "none",
}
_OWN_UNITS = {"fit": Unit(1e-9, -1), "afr": Unit(1 / HOURS["y"], -1)}
_FASTEST_BARE_RATE = 0.01
"""An hourly rate above this was surely meant per year, or per million hours."""

_NUMBER = r"[-+−]?(?:\d|[.,．]\d)(?:[\d.,'’．，]|\s(?=\d{3}(?!\d)))*(?:[eE][-+−]?\d+)?"
_QUANTITY = re.compile(rf"'?(?P<before>[^\d.,+−-]*)(?P<number>{_NUMBER})(?P<after>.*)", re.DOTALL)
_RANGE_END = re.compile(r"\s*(?:[-–]\s*\d|(?!1 ?/|10[\^⁻*-])\d)")
_UNMISTAKABLE = re.compile(r"[0-9]+|0\.[0-9]+|[0-9]+\.([0-9]{1,2}|[0-9]{4,})")
_TERM = re.compile(rf"({_NUMBER})\s*([^\W\d]+)\s*")
_CLOCK = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")


class Measures:
    """The units of one scenario. The first cost with a unit sets the unit of costs, if none is."""

    def __init__(self, cost_unit: str | None = None, time_unit: str = "h") -> None:
        self.time = _time_symbol(read_unit(time_unit))
        if not self.time:
            raise InputError(f"time_unit = {time_unit!r}; write {_EXAMPLES['time']}")
        self.cost = cost_unit = (cost_unit or "").strip() or None
        self._cost_unit = None
        self._factors: dict[tuple[str, str], float] = {}
        if cost_unit is not None:
            unit = read_unit(cost_unit) or Unit(currency=cost_unit)
            if (unit.time, bool(unit.currency)) not in ((0, True), (1, False)) or (
                unit.time and not _time_symbol(unit)
            ):
                raise InputError(f'cost_unit = {cost_unit!r}; write one like "EUR" or "min"')
            self._cost_unit = unit
            self.cost = _time_symbol(unit) or (unit.currency if unit.scale == 1 else cost_unit)

    @property
    def units(self) -> Units:
        return Units(self.cost, self.time)

    def figures(self, said: Any) -> Any:
        """A TOML table with its figures as plain numbers, and any failure rate as an mtbf."""
        if not isinstance(said, Mapping):
            return said
        figures = dict(said)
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
        """The value of `key` that `text` gives. `unit` is that of a bare number, from a heading."""
        if key != "failure_rate" and _UNMISTAKABLE.fullmatch(text):
            return _tidy(float(text), self.factor(key, unit))
        number = number or _typed_number
        if (seconds := _seconds(text, number)) is not None:
            if DIMENSIONS.get(key) == "cost" and self.cost is None:
                self.factor(key, unit or self.time)
            return _tidy(seconds, self.factor(key, "s"))
        found = _QUANTITY.fullmatch(text)
        if not found or _RANGE_END.match(found["after"]) or "(" in found["before"]:
            raise InputError(f"{text!r} is not a number; write one like 0.8, 0,8 or 80%")
        value = number(found["number"])
        if own := (found["before"] + found["after"]).strip():
            alone = read_unit(own)
            is_multiplier = alone and alone == Unit(alone.scale)
            unit = f"{own} {unit}" if is_multiplier else own
        value = _tidy(value, self.factor(key, unit))
        if key == "failure_rate" and not unit and self.time == "h" and value > _FASTEST_BARE_RATE:
            raise InputError(f"{text} failures an hour is not likely; add the unit, as in 1/y")
        return value

    def factor(self, key: str, text: str) -> float:
        """What a number in the unit `text` is multiplied by to give the value of `key`."""
        if (factor := self._factors.get((key, text))) is None:
            factor = self._factors[key, text] = self._factor(key, text)
        return factor

    def _factor(self, key: str, text: str) -> float:
        dimension, hours = DIMENSIONS.get(key, "number"), HOURS[self.time]
        unit = self._unit(text)
        if unit is not None and not (unit.time or unit.currency) and key in _OWN_UNITS:
            unit = unit.times(_OWN_UNITS[key])
        match dimension, unit:
            case "chance", Unit(scale, 0, None) if scale <= 1:
                return scale
            case "rate", Unit(scale, 0 | -1 as power, None) if power or scale <= 1:
                return scale * hours**-power
            case "time", Unit(scale, 1, None, False):
                return scale / hours
            case "cost", Unit(_, 1, None, False) | Unit(_, 0, str(), False):
                return self._in_cost_unit(unit, text)
            case "cost of time", Unit(scale, -1, None, False):
                return scale * hours
            case "cost of time", Unit(_, -1 | 0 as power, str(), False):
                return self._in_cost_unit(unit._replace(time=0), text) * hours**-power
            case "cost of time", Unit(scale, 0, None, False) if "/" in text or "per" in text:
                return self._in_cost_unit(Unit(scale * hours, 1), text)
            case _, Unit(scale, 0, None, False) if dimension not in ("chance", "rate"):
                return scale
            case _:
                cause = "is not understood" if unit is None else f"does not fit the {key}"
                raise InputError(f"the unit {text!r} {cause}; use {_EXAMPLES[dimension]}")

    def _unit(self, text: str) -> Unit | None:
        label = self.cost or ""
        if label and read_unit(label) is None and text.casefold().startswith(label.casefold()):
            rest = read_unit(text[len(label) :])
            return rest and rest._replace(currency=label)
        return read_unit(text)

    def _in_cost_unit(self, unit: Unit, text: str) -> float:
        if self._cost_unit is None:
            self.cost = unit.currency or _time_symbol(unit) or "h"
            self._cost_unit = Unit(HOURS.get(self.cost, 1), unit.time, unit.currency)
        ours, theirs = self._cost_unit.currency, unit.currency
        if ours != theirs and {ours, theirs} not in _SAME_MONEY:
            raise InputError(f"it is in {text}, and other costs in {self.cost}; give all in one")
        return unit.scale / self._cost_unit.scale


_SAME_MONEY = [
    {sign, code}
    for sign, codes in {"$": "USD CAD AUD NZD SGD", "¥": "JPY CNY", "kr": "SEK NOK DKK"}.items()
    for code in codes.split()
]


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
        if (rate := figures.pop(key, None)) is not None:
            if rate < 0:
                raise InputError(f"{key} is negative; write a number of 0 or more")
            mtbf = min(1 / rate, LARGEST) if rate else LARGEST
            stated = figures.setdefault("mtbf", mtbf)
            if isinstance(stated, int | float) and not isclose(stated, mtbf, rel_tol=0.05):
                raise InputError(f"{key} gives an mtbf of {mtbf:g}, not {stated:g}; keep one")
    return figures


def _time_symbol(unit: Unit | None) -> str:
    return next((symbol for symbol, hours in HOURS.items() if unit == Unit(hours, 1)), "")


def _typed_number(digits: str) -> float:
    with suppress(ValueError):
        return float(digits)
    return read_number(digits, lambda: None)


def _seconds(text: str, number: Callable[[str], float]) -> float | None:
    """A time in several parts, as in "1 h 30 min" or a spreadsheet's 1:30:00."""
    if clock := _CLOCK.fullmatch(text):
        return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3])
    terms = _TERM.findall(text)
    if len(terms) < 2 or _TERM.sub("", text):
        return None
    symbols = [_time_symbol(read_unit(unit)) for _, unit in terms]
    if not all(symbols):
        return None
    return sum(number(n) * HOURS[s] * 3600 for (n, _), s in zip(terms, symbols, strict=True))


def _tidy(value: float, factor: float) -> float:
    """The product without the dust of binary fractions, so that 99.9% is 0.999."""
    if factor == 1:
        return value
    short = float(f"{value * factor:.12g}")
    return short if isclose(short, value * factor, rel_tol=1e-15) else value * factor
