"""Tables that are put together column by column, and the figures in their cells."""

from collections.abc import Callable, Iterable, Sequence
from math import floor, log10
from typing import Any, TypeAlias

from ..simulator.results import Comparison, Measure, StrategyResult
from .wording import amount, one_line, percent

Column: TypeAlias = tuple[str, Callable[[StrategyResult], str]]
"""A heading, and the function that writes a strategy's cell under it."""

Rows: TypeAlias = tuple[list[str], list[list[str]]]
"""The header of a table, and its rows."""

BLANK = "–"
"""The cell of a figure that is not defined."""

_ROUNDING_ERROR = 1e-8
"""An interval that is narrower than this share of its value is not shown."""


def rows_of(comparison: Comparison, columns: list[Column]) -> Rows:
    """A table with a row for each strategy, the best first. Blank columns are left out."""
    ranked = comparison.ranked
    names = ["strategy", *(one_line(result.name) for result in ranked)]
    figures = [[heading, *map(cell, ranked)] for heading, cell in columns]
    return transposed([names, *without_blanks(figures)])


def without_blanks(columns: Iterable[list[str]]) -> list[list[str]]:
    """The columns that have some figure. Each column is its heading and then its cells."""
    return [column for column in columns if set(column[1:]) != {BLANK}]


def transposed(columns: Sequence[list[str]]) -> Rows:
    """The header and rows of a table whose columns each start with their heading."""
    header, *rows = map(list, zip(*columns, strict=True))
    return header, rows


def plain_text(blocks: object) -> str:
    """What a terminal would show of some text and tables."""
    from rich.console import Console

    console = Console(markup=False, emoji=False, color_system=None, force_jupyter=False, width=200)
    with console.capture() as capture:
        console.print(blocks)
    return capture.get().rstrip()


def text_table(header: list[str], rows: list[list[str]]) -> Any:
    """A table for a terminal, with names on the left and figures on the right."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(header):
        table.add_column(heading, justify="left" if place == 0 else "right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def measure_json(key: str, measure: Measure | None, interval_key: str = "") -> dict[str, Any]:
    """The value under `key`, and its interval under `interval_key`, or else under KEY_ci95."""
    value, ci95 = measure or (None, None)
    return {key: value, interval_key or f"{key}_ci95": list(ci95) if ci95 else None}


def value_of(measure: Measure | None) -> float | None:
    return None if measure is None else measure.value


def plus_minus(measure: Measure | None) -> str:
    """A value ± the longer arm of its interval, to the digits that the interval supports."""
    if measure is None or measure.ci95 is None:
        return amount(value_of(measure))
    value = measure.value
    low, high = measure.ci95
    arm = max(high - value, value - low)
    if arm <= _ROUNDING_ERROR * abs(value):
        return amount(value)
    if not 1e-7 < arm < 1e12:  # too long to write without an exponent
        return f"{amount(value)} ± {amount(arm, 2)}"
    decimals = max(1 - floor(log10(arm)), 0)  # enough for two digits of the arm
    return f"{value:,.{decimals}f} ± {arm:,.{decimals}f}"


def amount_cell(measure: Measure | None) -> str:
    """A value to three digits, without its interval."""
    return amount(value_of(measure), 3)


def percent_cell(measure: Measure | None) -> str:
    return BLANK if measure is None else percent(measure.value)


def time_cell(time: float | None, scale: float) -> str:
    """A time in the unit of its column. `scale` is the factor that `time_scale` gave for that."""
    return BLANK if time is None else amount(time * scale, 3)


def untimed_mark(comparison: Comparison) -> str:
    """The asterisk on a figure that rests on durations, where some tests were given none."""
    return "*" if comparison.untimed else ""


def digits_apart(values: Iterable[float | None]) -> int:
    """The significant digits, from 4 to 12, that show two digits of the range of the values."""
    known = [value for value in values if value is not None]
    spread = max(known, default=0) - min(known, default=0)
    if not spread:
        return 4
    largest = max(map(abs, known))
    digits = floor(log10(largest)) - floor(log10(spread)) + 2
    return min(max(digits, 4), 12)
