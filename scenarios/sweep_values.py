"""Parse the values at which a sweep tries a figure: "1,2,4", "1 h:9 h:5" or "x0.5,x1,x2".

An item between commas is one value, or a range FROM:TO:COUNT. A value that starts with x is a
factor on the scenario's own figure. Ranges of numbers are evenly spaced, and ranges of factors
geometrically.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from math import isfinite
from typing import NamedTuple

import numpy as np

from ..networks.errors import InputError, LimitError, located
from ..networks.units import Units
from .measures import DIMENSIONS, read_figure

MOST_POINTS = 2000

RATES = "rates"
"""A factor on the true failure rates, of which strategies know nothing."""

_TIMES_SIGN = re.compile("^[X×]|(?<=:)[X×]")
"""Another spelling of the x of a factor, at either end of a range such as "×1:×4:3"."""
_NUMBER_WITH_UNIT = re.compile(r"([\d.]+)\s*([^\d.\s]+)")
_BARE_NUMBER = re.compile(r"\d+(\.\d+)?")


class Variation(NamedTuple):
    """One axis of a sweep: a figure and the values that it takes."""

    key: str
    """A setting, a figure of every switch, or `NAME.figure`."""
    values: tuple[float, ...]
    relative: bool
    """Whether the values multiply the scenario's own."""

    @property
    def label(self) -> str:
        return f"{self.key} ×" if self.relative else self.key

    @property
    def figure(self) -> str:
        return self.key.rpartition(".")[2]

    def unit(self, units: Units) -> str | None:
        """The unit of the values. None for factors, and for figures that have no unit."""
        by_dimension = {
            "time": units.time,
            "cost": units.cost,
            "cost of time": f"{units.cost or 1}/{units.time}",
            "rate": f"1/{units.time}",
        }
        unit = "FIT" if self.figure == "fit" else by_dimension.get(DIMENSIONS.get(self.figure, ""))
        return None if self.relative else unit


def scale_of(figure: str, units: Units | None) -> float:
    """What a value of 1 is in the scenario's units. Only FIT stays as it was typed."""
    return read_figure(figure, 1, units) if figure == "fit" else 1


def read_variation(
    key: str, values: str | float | Iterable[float | str], units: Units | None = None
) -> Variation:
    """The variation of `key` over `values`, sorted and in the scenario's `units`."""
    several = values if isinstance(values, Iterable) else [values]
    words = values.split(",") if isinstance(values, str) else map(str, several)
    items = [_TIMES_SIGN.sub("x", word.strip()) for word in words if word.strip()]
    key = key.strip()
    figure = key.rpartition(".")[2]
    are_factors = {figure == RATES or item.startswith("x") for item in items}
    if len(are_factors) != 1:
        raise InputError(f"{key}: give numbers, like 1,2,3, or else factors, like x0.5,x1,x2")
    relative = are_factors.pop()

    def read(text: str) -> float:
        if relative or figure not in DIMENSIONS or not re.search(r"\d", text):
            return float(text.strip().removeprefix("x"))
        value = read_figure(figure, text, units) / scale_of(figure, units)
        return float(f"{value:.15g}")  # without the rounding error of the division

    with located(key):
        _check_one_unit([end.strip() for item in items for end in item.split(":")[:2]])
        numbers = [number for item in items for number in _numbers(item, relative, read)]
    return Variation(key, tuple(sorted(set(numbers))), relative)


def _check_one_unit(words: list[str]) -> None:
    """Refuse "1,2,4 weeks", whose first two would be hours, which is hardly what was meant.

    "12,24,1 week" passes, since its bare numbers do not lead up to the last.
    """
    *earlier, final = words
    last = _NUMBER_WITH_UNIT.fullmatch(final)
    if not (last and earlier and all(map(_BARE_NUMBER.fullmatch, earlier))):
        return
    with suppress(ValueError):
        if max(map(float, earlier)) >= float(last[1]):
            return
    raise InputError(f"only the last value has a unit; give each its own, as {words[0]}{last[2]}")


def _numbers(item: str, geometric: bool, read: Callable[[str], float]) -> list[float]:
    """The values of one item, which is a single value or FROM:TO:COUNT. `read` reads a value."""
    unreadable = InputError(f"cannot read {item!r}; write a number, or FROM:TO:COUNT")
    parts = item.split(":")
    try:
        numbers = [*map(read, parts[:2]), *map(float, parts[2:])]
    except InputError:
        raise
    except ValueError:
        raise unreadable from None
    if len(numbers) not in (1, 3) or not all(map(isfinite, numbers)):
        raise unreadable
    if len(numbers) == 1:
        return numbers
    first, last, count = numbers
    if count < 2 or count % 1 or (geometric and min(first, last) <= 0):
        raise unreadable
    if count > MOST_POINTS:
        raise LimitError(f"a sweep takes at most {MOST_POINTS:,} points; ask for fewer")
    space = np.geomspace if geometric else np.linspace
    return [float(f"{value:.12g}") for value in space(first, last, int(count))]
