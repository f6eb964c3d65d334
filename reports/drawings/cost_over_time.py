"""Each strategy's running mean cost, against its exact expectation."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ...simulator.results import Comparison, Curve, StrategyResult
from ..tables import value_of
from ..wording import amount, shortened, time_scale, with_unit
from .style import MUTED, line_style, new_axes, plain


def plot_cost_over_time(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """The mean cost so far with its 95% band, and a mark at the exact value where there is one."""
    ax = new_axes(ax, width=8.4, height=4.8)
    # The dearest comes first, so that the legend is in the order of the lines.
    results = sorted(comparison.ranked, key=lambda result: value_of(result.mean_cost) or 0)[::-1]
    handles, names = draw_curves(ax, comparison, [(result, result.running) for result in results])
    labels = []
    for result, handle, name in zip(results, handles, names, strict=True):
        labels.append(f"{name}  {amount(value_of(result.mean_cost))}")
        if result.expected_cost is not None:
            colour = handle.get_color()
            ax.axhline(result.expected_cost, color=colour, linewidth=0.7, alpha=0.7)
            edge = ax.get_yaxis_transform()  # in which x = 1 is the right edge
            ax.plot(1, result.expected_cost, "<", color=colour, transform=edge, clip_on=False)
    if any(result.expected_cost is not None for result in results):
        handles.append(Line2D([], [], color=MUTED, linewidth=0.7, marker="<"))
        labels.append("exact expectation")
    _frame_the_means(ax, results)
    job = "an incident" if comparison.unit == "incident" else "a check"
    ax.set_ylabel(plain(with_unit(f"Mean cost of {job}", comparison.units.cost)))
    ax.set_title("Running mean cost, with 95% bands", loc="left")
    legend_beside(ax, handles, labels)
    return ax


def draw_curves(
    ax: Axes, comparison: Comparison, curves: Sequence[tuple[StrategyResult, Curve]]
) -> tuple[list[Line2D], list[str]]:
    """Draw each curve with its band. Returns the lines and the strategies' names, for a legend.

    A strategy keeps its colour in every plot of a comparison.
    """
    handles: list[Line2D] = []
    is_timed = comparison.axis == "time"
    scale, unit = time_scale(curves[0][1].at[-1], comparison.units) if is_timed else (1, "")
    for result, curve in curves:
        style = line_style(comparison.strategies.index(result))
        at = curve.at * scale
        ax.fill_between(at, curve.low, curve.high, color=style["color"], alpha=0.1, lw=0)
        handles += ax.plot(at, curve.mean, **style)
        ax.set_xlim(0, at[-1])
    ax.set_xlabel(f"Time ({unit})" if is_timed else f"{comparison.axis.title()} in a history")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(_tick_label)
    return handles, [plain(shortened(result.name, 28)) for result, _ in curves]


def legend_beside(ax: Axes, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    ax.legend(
        handles, labels, loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, fontsize=9
    )


def _tick_label(value: float, place: float) -> str:
    digits = 4 if value >= 1000 else 7
    return amount(round(value, 12), digits)  # a tick at 0 may come with a rounding error


def _frame_the_means(ax: Axes, results: Sequence[StrategyResult]) -> None:
    """Fit the y axis to the means and the exact costs, and to all but the start of the bands.

    The first quarter of a band is wide, and would squeeze the lines together.
    """
    pieces = []
    for result in results:
        curve = result.running
        settled = len(curve.mean) // 4
        pieces += [curve.low[settled:], curve.high[settled:]]
    pieces += [result.running.mean for result in results]
    pieces.append([result.expected_cost for result in results if result.expected_cost is not None])
    shown = np.concatenate(pieces)
    shown = shown[np.isfinite(shown)]
    if not len(shown):
        return
    margin = np.ptp(shown) / 20
    if margin > 1e-9 * shown[0]:  # a flat plot is left to matplotlib
        ax.set_ylim(shown.min() - margin, shown.max() + margin)
