"""What it costs not to know the true failure rates."""

from matplotlib.axes import Axes

from ...networks.errors import InputError
from ...simulator.results import Comparison
from ...strategies.search.lineup import INFORMED
from ..wording import with_unit
from .cost_over_time import draw_curves, legend_beside
from .style import MUTED, new_axes, plain


def plot_regret(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """Each strategy's cost so far beyond that of `informed`. A strategy that learns levels off."""
    curves = [
        (result, result.upkeep.regret)
        for result in comparison.ranked[::-1]
        if result.upkeep and result.upkeep.regret and result.name != INFORMED
    ]
    if not curves:
        raise InputError("regret needs the restore job, with learning among the strategies")
    ax = new_axes(ax, width=8.4, height=4.8)
    ax.axhline(0, color=MUTED, linewidth=0.8)
    legend_beside(ax, *draw_curves(ax, comparison, curves))
    ax.set_ylabel(
        plain(with_unit("Cost so far, above the informed planner's", comparison.units.cost))
    )
    ax.set_title("Regret, with 95% bands", loc="left")
    return ax
