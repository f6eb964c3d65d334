"""Names and numbers as every output writes them."""

from math import floor, isfinite, log10

from ..networks.text import one_line
from ..networks.units import HOURS, Units

MOST_INTERVAL_DIGITS = 8
"""An interval is not shown if it takes more significant digits to tell its ends apart."""

_READABLE = ("y", 1), ("d", 3), ("h", 1), ("min", 1)
"""Each unit of time, and how many of it there must be for it to be used."""


def shortened(text: str, most: int) -> str:
    """At most `most` characters. The middle goes, as long names often differ only at the end."""
    if len(text) <= most:
        return text
    tail = (most - 1) // 2
    return f"{text[: most - 1 - tail]}…{text[len(text) - tail :]}"


def amount(value: float | None, digits: int = 4) -> str:
    """A figure to `digits` significant digits, with whole numbers in full. Undefined is a dash."""
    if value is None or not isfinite(value):
        return "–"
    fills_the_digits = abs(value) >= 10 ** (digits - 1) - 0.05  # as 999.95 rounds to 1,000
    if fills_the_digits and abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}".replace("e-0", "e-")


def cost_text(value: float | None, units: Units, digits: int = 4) -> str:
    """A cost with its unit, if it has one: "1,540 EUR"."""
    figure = amount(value, digits)
    return figure if units.cost is None or figure == "–" else f"{figure} {one_line(units.cost)}"


def time_text(value: float | None, units: Units, digits: int = 3) -> str:
    """A time in the unit that reads best: "25 min", "7.5 h" or "30 y"."""
    if value is None or not isfinite(value):
        return "–"
    scale, symbol = time_scale(value, units)
    return f"{amount(value * scale, digits)} {symbol}"


def time_scale(typical: float, units: Units) -> tuple[float, str]:
    """The factor and the unit in which to show times near `typical`, as in a column or an axis."""
    hours = abs(typical) * units.hours or units.hours  # a time of 0 is shown as one of 1 would be
    symbol = next((unit for unit, least in _READABLE if hours >= least * HOURS[unit]), "s")
    return units.hours / HOURS[symbol], symbol


def span_text(low: str, high: str) -> str:
    """Two figures as a range, with a unit that they share given once: "3 to 5 h"."""
    low_figure, _, low_unit = low.partition(" ")
    _, _, high_unit = high.partition(" ")
    return f"{low_figure if low_unit == high_unit else low} to {high}"


def with_unit(label: str, unit: str | None) -> str:
    """A heading or an axis label: "cost (EUR)", or "cost" if there is no unit."""
    return f"{label} ({one_line(unit)})" if unit else label


def chance_text(chance: float, complement: float | None = None, digits: int = 4) -> str:
    """A probability that is never rounded to 1: 0.9312, 0.99999917 or 8.3e-7."""
    rest = 1 - chance if complement is None else complement
    if not 0 < rest < 0.01:
        return amount(chance, digits)
    if rest < 1e-12:
        return ">0.999999999999"
    decimals = max(digits, 1 - floor(log10(rest)))  # enough for two digits of the complement
    return f"{1 - rest:.{decimals}f}".rstrip("0")


def percent(chance: float, complement: float | None = None) -> str:
    """A chance, never rounded to 0% or 100%. `complement` keeps the digits near 100%.

    Under one in a million it is written as a plain probability, such as 1e-12.
    """
    rest = 1 - chance if complement is None else complement
    if 0 < chance < 1e-6:
        return amount(chance, 2)
    if 0 < rest < 1e-8:
        return ">99.999999%"
    if 0 < rest < 0.01:
        decimals = -floor(log10(rest)) - 1  # enough for two digits of the complement
        return f"{100 * chance:.{decimals}f}".rstrip("0").rstrip(".") + "%"
    return f"{amount(100 * chance, 3)}%"


def rough_percent(share: float) -> str:
    """For a column of shares, in which the far digits would only distract."""
    if 0 < share < 1e-4:
        return "<0.01%"
    digits = 3 if share >= 0.1 else 2
    return f"{amount(100 * share, digits)}%"


def counted(count: int, noun: str) -> str:
    """Such as "1 switch" or "1,200 switches"."""
    if count == 1:
        return f"{count:,} {noun}"
    ending = "es" if noun.endswith(("ch", "x")) else "s"
    return f"{count:,} {noun}{ending}"


_STRATEGIES = {
    "auto": "the cheapest plan where a search can prove it, or else the best that it finds",
    "optimal": "an exact search for the cheapest plan",
    "exhaustive": "an exact search with Banks's prunings alone",
    "rollout": "tries each test, finishes with a fast rule, and keeps the cheapest",
    "berlekamp": "Berlekamp's order (q/C in series, p/C in parallel), afresh after each test",
    "depth-first": "Berlekamp's order (q/C in series, p/C in parallel), fixed once",
    "test-at-a-time": "looks a few tests ahead on the merit factor pΔP/C",
    "merit": "the test that moves the odds most for its cost (pΔP/C)",
    "resistor": "Banks's electrical analogy: the most current, voltage or power for the cost",
    "splitting": "the test that gives the most information for its cost",
    "huffman": "Huffman's tree, which is the cheapest for a complete set of equal tests",
    "suspect": "the likeliest cure for its price comes first, given the alarm",
    "learning": "as suspect, with failure rates that it learns from its own tests",
    "informed": "as suspect, with the true failure rates: a yardstick only",
    "half-split": "the test that comes nearest to halving the suspects, as crews are taught",
    "field-merit": "the test that tells most for its price, with its set-ups and its journey",
    "cheapest": "the cheapest test that still matters",
    "listed": "the order of the file: the next test on the list that still matters",
}
_OBJECTIVES = {
    "worst": "a search for the plan whose dearest incident costs least",
    "deadline": "a search for the plan that is likeliest to meet the deadline",
}


def describe_strategy(name: str) -> str:
    """What a built-in strategy does, in a line. Empty for a user's own."""
    name, _, variant = name.strip().casefold().partition(":")
    return _OBJECTIVES.get(variant) or _STRATEGIES.get(name, "")


def aligned(rows: list[list[str]]) -> str:
    """A table as plain text, with names on the left and figures on the right."""
    name_width, *figure_widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = []
    for name, *figures in rows:
        cells = [name.ljust(name_width), *map(str.rjust, figures, figure_widths)]
        lines.append("  ".join(cells))
    return "\n".join(lines)
