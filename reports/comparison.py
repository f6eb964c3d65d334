"""A comparison as tables and as JSON."""

from typing import TYPE_CHECKING, Any

import msgspec

from ..simulator.results import Comparison, StrategyResult
from .headline import headline
from .tables import (
    BLANK,
    Column,
    Rows,
    amount_cell,
    digits_apart,
    measure_json,
    percent_cell,
    plus_minus,
    rows_of,
    text_table,
    time_cell,
    untimed_mark,
    value_of,
)
from .upkeep import breakdown_rows, upkeep_columns, upkeep_json
from .wording import amount, counted, one_line, time_scale, time_text, with_unit

if TYPE_CHECKING:
    from rich.console import Group


def comparison_rows(comparison: Comparison) -> Rows:
    """The header and rows of the table of costs, the best strategy first."""
    digits = digits_apart(result.expected_cost for result in comparison)
    expected: Column = "expected", lambda result: amount(result.expected_cost, digits)
    excess: Column = "above best", _excess_cell

    # The excess follows the figure that strategies are ranked by.
    costs: list[Column]
    if comparison.best.is_yearly:
        costs = [
            ("a year", lambda result: plus_minus(result.score)),
            excess,
            expected,
            ("an incident", lambda result: plus_minus(result.mean_cost)),
        ]
    else:
        costs = [expected, ("realised", lambda result: plus_minus(result.mean_cost)), excess]
    costs.append(("95th pct", lambda result: amount(result.costs.quantile(0.95))))
    costs.append(("worst", lambda result: amount(result.costs.worst)))

    columns = [(with_unit(heading, comparison.units.cost), cell) for heading, cell in costs]
    columns.append(("tests", lambda result: amount_cell(result.tests)))
    columns.append(("wrong verdict", lambda result: percent_cell(result.wrong_verdict)))
    return rows_of(comparison, columns)


def service_rows(comparison: Comparison) -> Rows:
    """The table of availability, times and crews. It is blank without clocks and crews."""
    mark = untimed_mark(comparison)
    longest_wait = max(value_of(result.waiting) or 0 for result in comparison)
    scale, unit = time_scale(longest_wait, comparison.units)
    # Only in the restore job does availability depend on how long tests take.
    availability = f"availability{mark}" if comparison.best.upkeep else "availability"
    columns: list[Column] = [
        (availability, lambda result: percent_cell(result.availability)),
        *upkeep_columns(comparison),
        (f"mean wait ({unit}){mark}", lambda result: time_cell(value_of(result.waiting), scale)),
        (f"crew load{mark}", lambda result: percent_cell(result.crew_load)),
    ]
    if any(result.unfinished for result in comparison):
        columns.append(("unfinished", lambda result: f"{result.unfinished:,}"))
    return rows_of(comparison, columns)


def run_text(comparison: Comparison) -> str:
    """Such as "900 checks in 30 histories of 1 y, from the steady state, seed 0"."""
    settings = comparison.settings
    best = comparison.best
    count = settings.replications
    histories = "1 history" if count == 1 else f"{count:,} histories"
    if comparison.axis == "time":
        histories += f" of {time_text(settings.horizon, comparison.units)}"
    if best.availability and settings.warm_up:
        histories += f", after a warm-up of {time_text(settings.warm_up, comparison.units)}"
    elif best.availability:
        histories += ", from new equipment" if settings.warm_up == 0 else ", from the steady state"
    return f"{counted(best.checks, comparison.unit)} in {histories}, seed {comparison.seed}"


def comparison_text(comparison: Comparison, title: str | None = None) -> "Group":
    """The answer and its tables, for a terminal."""
    from rich.console import Group

    title = one_line(title or comparison.title)
    blocks: list[Any] = [title, run_text(comparison), "", *headline(comparison)]
    service = "Service, and the time to restore" if comparison.best.upkeep else "Service"
    tables = {
        "Costs (± spans the 95% interval)": comparison_rows(comparison),
        "The cost of an incident, and of inspections": breakdown_rows(comparison),
        service: service_rows(comparison),
    }
    for caption, (header, rows) in tables.items():
        has_figures = len(header) > 1
        if has_figures:
            # Units go under their headings, which keeps a table narrow.
            headings = [heading.replace(" (", "\n(") for heading in header]
            blocks += ["", caption, text_table(headings, rows)]
    return Group(*blocks)


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "seed": comparison.seed,
        "job": comparison.settings.job,
        "best": comparison.best.name,
        "baseline": comparison.baseline,
        "baseline_is_procedure": comparison.has_procedure,
        "cost_unit": comparison.units.cost,
        "time_unit": comparison.units.time,
        "untimed": list(comparison.untimed),
        "settings": msgspec.to_builtins(comparison.settings),
        "notes": list(comparison.notes),
        "strategies": [_result_json(result) for result in comparison],
    }


def comparison_records(comparison: Comparison) -> list[dict[str, Any]]:
    """A flat record for each strategy, for a data frame."""
    return [flat_record(_result_json(result)) for result in comparison]


def flat_record(data: dict[str, Any]) -> dict[str, Any]:
    """JSON data as one row: an interval becomes KEY_low and KEY_high, and a dict KEY_PART."""
    flat: dict[str, Any] = {}
    for key, value in data.items():
        if key.endswith("ci95"):
            stem = key.removesuffix("ci95") or "mean_cost_"  # the bare "ci95" is the mean cost's
            flat[f"{stem}low"], flat[f"{stem}high"] = value or (None, None)
        elif isinstance(value, dict):
            flat |= {f"{key}_{part}": figure for part, figure in value.items()}
        else:
            flat[key] = value
    return flat


def _result_json(result: StrategyResult) -> dict[str, Any]:
    data = {
        "name": result.name,
        "expected_cost": result.expected_cost,
        **measure_json("mean_cost", result.mean_cost, "ci95"),
        "checks": result.checks,
        "p95_cost": result.costs.quantile(0.95),
        "worst_cost": result.costs.worst,
        "too_close_to_call": result.too_close_to_call,
        "unfinished": result.unfinished,
    }
    for key in "tests", "excess", "saving", "availability", "waiting", "crew_load", "wrong_verdict":
        data |= measure_json(key, getattr(result, key))
    if result.upkeep:
        data |= upkeep_json(result.upkeep)
    return data


def _excess_cell(result: StrategyResult) -> str:
    """How much more a strategy costs than the best: exactly if that is known, else as simulated."""
    if result.excess is None:
        return BLANK
    if result.is_same:
        return "same"
    if result.exact_excess is not None:
        return amount(result.exact_excess, 3)
    if result.too_close_to_call or result.excess.ci95 is None:
        return "too close"
    low, high = result.excess.ci95
    if high - low > abs(result.excess.value):  # written with ±, it could seem to reach 0
        return f"{amount(low, 2)} to {amount(high, 2)}"
    return plus_minus(result.excess)
