"""Each strategy's mean cost, with its 95% interval."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from ...simulator.results import Comparison, Measure, StrategyResult
from ..wording import amount, shortened, with_unit
from .style import BLUE, INK, SLATE, new_axes, plain


def draw_intervals(
    comparison: Comparison, ax: Axes | None = None, *, marked: str | None = None
) -> Axes:
    """A bar for what each strategy costs. The `marked` one, or else the best, stands out."""
    results = comparison.ranked
    ax = strategy_axes(results, ax)
    marked_row = results.index(comparison[marked]) if marked else 0
    _bars(ax, [result.score for result in results], marked_row)
    period = "year" if comparison.best.is_yearly else comparison.unit
    label = plain(with_unit(f"Mean cost per {period}", comparison.units.cost))
    ax.set_xlabel(f"{label}, with its 95% interval")
    return ax


def strategy_axes(results: Sequence[StrategyResult], ax: Axes | None, headroom: float = 0) -> Axes:
    """Axes with a row for each strategy, from the top down, and `headroom` inches for a legend."""
    ax = new_axes(ax, 7.2, 0.75 + headroom + 0.34 * len(results))
    ax.set_yticks(range(len(results)), [plain(shortened(result.name, 28)) for result in results])
    ax.set_ylim(len(results) - 0.4, -0.6)
    ax.xaxis.set_major_formatter(lambda cost, _: amount(cost))
    ax.tick_params(axis="y", length=0)
    ax.grid(False, axis="y")
    return ax


def _bars(ax: Axes, measures: list[Measure | None], marked_row: int) -> None:
    farthest = 0.0
    for row, measure in enumerate(measures):
        if measure is None:
            continue
        is_marked = row == marked_row
        low, high = measure.ci95 or (measure.value, measure.value)
        ax.barh(row, measure.value, 0.62, color="#8fc1e3" if is_marked else "#c3ccd4")
        ax.plot(
            [low, high], [row, row], color=BLUE if is_marked else SLATE, marker="|", ms=8, lw=1.4
        )
        ax.annotate(
            amount(measure.value),
            (high, row),
            (6, -0.5),
            textcoords="offset points",
            va="center",
            size=9,
            color=INK,
            weight="bold" if is_marked else "normal",
        )
        farthest = max(farthest, high)
    ax.set_xlim(0, 1.14 * farthest or 1)  # with room for the figure after the longest bar
