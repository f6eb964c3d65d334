"""A sweep in plain words, as a table and as JSON.

A sweep is a comparison at each point of a grid. Its keys are the figures that were varied, one for
each axis of the grid. A key that ends in " ×" holds factors of the input's own figure.
"""

from collections import Counter
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from ..simulator.results import Measure
from ..simulator.sweeping import Choice, Outcome, Point, Standing, Sweep
from .comparison import flat_record
from .tables import Rows, measure_json, percent_cell, plus_minus, text_table, value_of
from .wording import amount, cost_text, one_line, time_text, with_unit

if TYPE_CHECKING:
    from rich.console import Group

_MOST_SENTENCES = 8
"""On changes of the winner, and again on the best settings."""


def strategy_names(sweep: Sweep) -> list[str]:
    """Each strategy that ran at some point, in the order in which they first appear."""
    names = dict[str, None]()
    for outcome in sweep.points.values():
        names |= dict.fromkeys(standing.name for standing in outcome.standings)
    return list(names)


def score_label(sweep: Sweep) -> str:
    return with_unit(f"Cost of a {'year' if sweep.job == 'restore' else 'check'}", sweep.units.cost)


def key_labels(sweep: Sweep) -> list[str]:
    return [
        with_unit(one_line(key), unit) for key, unit in zip_longest(sweep.keys, sweep.key_units)
    ]


def sweep_headline(sweep: Sweep) -> list[str]:
    """Whether one strategy wins everywhere, or else where the winner changes."""
    if sentence := _overall_winner(sweep):
        return [sentence]
    changes = sweep.changes
    sentences = [
        f"The winner changes from {_winner_at(sweep, before)} to {_winner_at(sweep, after)}."
        for before, after in changes[:_MOST_SENTENCES]
    ]
    if len(changes) > _MOST_SENTENCES:
        sentences.append(f"It changes in {len(changes) - _MOST_SENTENCES:,} more places.")
    return sentences or ["No one strategy wins at every point."]


def _overall_winner(sweep: Sweep) -> str:
    """A sentence on a strategy that is nowhere surely beaten. Empty if there is none."""
    outcomes = list(sweep.points.values())
    wins = Counter(outcome.winner.name for outcome in outcomes)
    yardsticks = {standing.name for standing in outcomes[0].standings if standing.is_yardstick}
    for name in sorted(strategy_names(sweep), key=lambda name: -wins[name]):
        if wins[name] == len(outcomes):
            return f"{one_line(name)} wins at every point."
        if name not in yardsticks and all(name in outcome.contenders for outcome in outcomes):
            is_close = any(name in outcome.too_close_to_call for outcome in outcomes)
            otherwise = "is too close to call" if is_close else "costs the same"
            return f"{one_line(name)} wins, or {otherwise}, at every point."
    return ""


def sweep_text(sweep: Sweep, title: str | None = None) -> "Group":
    """The answer and its table, for a terminal."""
    from rich.console import Group

    answer = sweep_headline(sweep)
    answer += [_best_setting(sweep, choice) for choice in sweep.choices[:_MOST_SENTENCES]]
    caption = (
        f"{score_label(sweep)} (= the same as the winner, ~ too close to call), seed {sweep.seed}"
    )
    table = text_table(*_sweep_rows(sweep))
    return Group(one_line(title or sweep.title), "", *answer, "", caption, table)


def _sweep_rows(sweep: Sweep) -> Rows:
    """A row for each point: its values, its winner, and the cost of each strategy."""
    names = strategy_names(sweep)
    has_deadline = any(outcome.winner.within_deadline for outcome in sweep.points.values())
    header = [*key_labels(sweep), "winner", *map(one_line, names)]
    if has_deadline:
        header.append("winner in time")
    rows = []
    for point, outcome in sweep.points.items():
        row = [f"{value:g}" for value in point]
        row.append(one_line(outcome.winner.name))
        row += [_cost_cell(outcome, name) for name in names]
        if has_deadline:
            row.append(percent_cell(outcome.winner.within_deadline))
        rows.append(row)
    return header, rows


def sweep_json(sweep: Sweep) -> dict[str, Any]:
    keys = [key.removesuffix(" ×") for key in sweep.keys]

    def named(point: Point) -> dict[str, float]:
        return dict(zip(keys, point, strict=True))

    return {
        "seed": sweep.seed,
        "job": sweep.job,
        "vary": [
            {"key": key, "factors": key != label, "unit": unit}
            for key, label, unit in zip_longest(keys, sweep.keys, sweep.key_units)
        ],
        "cost_unit": sweep.units.cost,
        "best": [
            {
                "key": choice.key.removesuffix(" ×"),
                "values": named(choice.point),
                "winner": sweep.points[choice.point].winner.name,
                "too_close_to_call": list(map(named, choice.close)),
                "at_end": choice.is_at_end,
            }
            for choice in sweep.choices
        ],
        "notes": list(sweep.notes),
        "changes": [{"from": named(before), "to": named(after)} for before, after in sweep.changes],
        "points": [
            {
                "values": named(point),
                "winner": outcome.winner.name,
                "same": outcome.same,
                "too_close_to_call": outcome.too_close_to_call,
                "strategies": [_standing_json(sweep, each) for each in outcome.standings],
            }
            for point, outcome in sweep.points.items()
        ],
    }


def sweep_records(sweep: Sweep) -> list[dict[str, Any]]:
    """A flat record for each strategy at each point, for a data frame."""
    return [
        point["values"] | flat_record(standing) | {"wins": standing["name"] == point["winner"]}
        for point in sweep_json(sweep)["points"]
        for standing in point["strategies"]
    ]


def _standing_json(sweep: Sweep, standing: Standing) -> dict[str, Any]:
    return {
        "name": standing.name,
        "expected_cost": standing.expected_cost,
        **measure_json("mean_cost", standing.mean_cost, "ci95"),
        "checks": standing.checks,
        **(measure_json("yearly_cost", standing.score) if sweep.job == "restore" else {}),
        **measure_json("excess", standing.excess),
        **measure_json("availability", standing.availability),
        **measure_json("within_deadline", standing.within_deadline),
    }


def _best_setting(sweep: Sweep, choice: Choice) -> str:
    """Sentences on the cheapest value of a setting that a planner controls, such as the crews."""
    axis = sweep.keys.index(choice.key)
    held = [
        f"{key} {_value(sweep, choice.point, other_axis)}"
        for other_axis, key in enumerate(sweep.keys)
        if other_axis != axis
    ]
    winner = sweep.points[choice.point].winner
    words = f"With {', '.join(held)}, the" if held else "The"
    words += f" best {choice.key} is {_value(sweep, choice.point, axis)}"
    words += f": {cost_text(value_of(winner.cost), sweep.units)} a year under {winner.name}."
    if close := [_value(sweep, point, axis) for point in choice.close]:
        words += f" It is too close to call against {', '.join(close)}."
    if choice.key.startswith(("crews", "working_days")):
        words += " That leaves out the crews' wages."
    elif choice.is_at_end:
        words += " That is the end of the range, so try beyond it."
    return one_line(words)


def _value(sweep: Sweep, point: Point, axis: int) -> str:
    """A point's value along one axis, with its unit."""
    unit = sweep.key_units[axis] if sweep.key_units else None
    is_cost = sweep.keys[axis].endswith(("cost", "call_out", "penalty"))
    if unit == sweep.units.time and not is_cost:  # a cost in minutes stays in minutes
        return time_text(point[axis], sweep.units)
    return f"{point[axis]:g} {unit or ''}".rstrip()


def _winner_at(sweep: Sweep, point: Point) -> str:
    place = ", ".join(f"{key} {_value(sweep, point, axis)}" for axis, key in enumerate(sweep.keys))
    return one_line(f"{sweep.points[point].winner.name} ({place})")


def cost_at(outcome: Outcome, name: str) -> Measure | None:
    """A strategy's cost at one point. None if it did not run there, or met no job."""
    return next((standing.cost for standing in outcome.standings if standing.name == name), None)


def _cost_cell(outcome: Outcome, name: str) -> str:
    cost = cost_at(outcome, name)
    if name == outcome.winner.name:
        return plus_minus(cost)
    figure = amount(value_of(cost))
    if name in outcome.same:
        return f"={figure}"
    return f"~{figure}" if name in outcome.too_close_to_call else figure
