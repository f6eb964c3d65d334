"""Where the winner changes: lines over one figure, or a map over two."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from ...networks.arrays import Floats
from ...networks.errors import InputError
from ...simulator.sweeping import Sweep
from ..sweep import cost_at, key_labels, score_label, strategy_names
from ..wording import shortened
from .cost_over_time import legend_beside
from .style import INK, MUTED, line_style, new_axes, plain

_MOST_TICKS = 12

_WIDE_RANGE = 30
"""An axis is logarithmic if it holds factors, or its last value is this many times its first."""

_MOST_NAMED_COLUMNS, _MOST_NAMED_ROWS = 7, 14
"""The cells of a larger map have no room for their winners' names."""


def check_plottable(figures: int) -> None:
    if figures > 2:
        raise InputError(f"a plot shows one or two figures, not {figures}; vary fewer")


def plot_sweep(sweep: Sweep, ax: Axes | None = None) -> Axes:
    check_plottable(len(sweep.keys))
    ax = new_axes(ax, width=8.4, height=4.8)
    if len(sweep.keys) == 1:
        _draw_lines(sweep, ax)
    else:
        _draw_map(sweep, ax)
    ax.set_xlabel(plain(key_labels(sweep)[0]))
    return ax


def _draw_lines(sweep: Sweep, ax: Axes) -> None:
    """A line for each strategy's cost, a ring on each winner, and a band where that changes."""
    values = np.array([value for (value,) in sweep.points])
    names = strategy_names(sweep)
    handles: list[Artist] = []
    for index, name in enumerate(names):
        costs, lows, highs = _cost_curve(sweep, name)
        style = line_style(index)
        ax.fill_between(values, lows, highs, color=style["color"], alpha=0.12, lw=0)
        handles += ax.plot(values, costs, marker=".", **style)
    labels = [plain(shortened(name, 28)) for name in names]

    winning = [outcome.winner.cost for outcome in sweep.points.values()]
    least = [cost.value if cost else np.nan for cost in winning]
    handles += ax.plot(
        values, least, "o", markersize=9, markerfacecolor="none", markeredgecolor=INK
    )
    labels.append("winner")
    bands = [
        ax.axvspan(before, after, color=MUTED, alpha=0.12, lw=0)
        for (before,), (after,) in sweep.changes
    ]
    if bands:
        handles.append(bands[0])
        labels.append("the winner changes")

    holds_factors = sweep.keys[0].endswith("×")
    if values[0] > 0 and (holds_factors or values[-1] > _WIDE_RANGE * values[0]):
        ax.set_xscale("log")
        ax.minorticks_off()
    ticks = values[:: _tick_stride(len(values))]
    ax.set_xticks(ticks, [f"{value:.4g}" for value in ticks])
    ax.set_ylabel(plain(score_label(sweep)))
    ax.set_title("Each strategy's cost, with 95% bands where it is not exact", loc="left")
    legend_beside(ax, handles, labels)


def _cost_curve(sweep: Sweep, name: str) -> Floats:
    """Three rows: a strategy's cost at each point, and the two ends of its interval, or NaN."""
    curve = np.full((3, len(sweep.points)), np.nan)
    for place, outcome in enumerate(sweep.points.values()):
        cost = cost_at(outcome, name)
        if cost is not None:
            curve[0, place] = cost.value
            curve[1:, place] = cost.ci95 or np.nan
    return curve


def _tick_stride(count: int) -> int:
    """Every how many of `count` values get a tick."""
    return 1 + (count - 1) // _MOST_TICKS


def _draw_map(sweep: Sweep, ax: Axes) -> None:
    """A cell for each point in its winner's colour, hatched where it is too close to call."""
    across = sorted({x for x, _ in sweep.points})
    up = sorted({y for _, y in sweep.points})
    names = strategy_names(sweep)
    colours = {name: line_style(index)["color"] for index, name in enumerate(names)}
    has_room_for_names = len(across) <= _MOST_NAMED_COLUMNS and len(up) <= _MOST_NAMED_ROWS
    for (x, y), outcome in sweep.points.items():
        column, row = across.index(x), up.index(y)
        name = outcome.winner.name
        hatch = "//" if outcome.too_close_to_call else None
        cell = Rectangle((column - 0.5, row - 0.5), 1, 1, fc=colours[name], ec="white", hatch=hatch)
        ax.add_patch(cell)
        if has_room_for_names:
            backing = {"facecolor": "white", "edgecolor": "none", "pad": 2}
            label = plain(shortened(name, 14))
            ax.text(column, row, label, ha="center", va="center", fontsize=8, bbox=backing)

    for values, set_ticks in (across, ax.set_xticks), (up, ax.set_yticks):
        places = range(0, len(values), _tick_stride(len(values)))
        set_ticks(places, [f"{values[place]:.4g}" for place in places])
    ax.set(
        xlim=(-0.5, len(across) - 0.5),
        ylim=(-0.5, len(up) - 0.5),
        ylabel=plain(key_labels(sweep)[1]),
    )
    ax.grid(False)
    ax.set_title("The winner at each point", loc="left")

    winners = {outcome.winner.name for outcome in sweep.points.values()}
    in_legend = [name for name in names if name in winners]
    handles = [Patch(facecolor=colours[name]) for name in in_legend]
    handles.append(Patch(facecolor=MUTED, edgecolor="white", hatch="//"))
    labels = [*(plain(shortened(name, 28)) for name in in_legend), "too close to call"]
    legend_beside(ax, handles, labels)
