"""How the cost of a single check or incident varies under each strategy."""

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ...simulator.results import Comparison
from ..wording import amount, with_unit
from .intervals import strategy_axes
from .style import INK, SLATE, VERMILION, plain

_LONG_TAIL = 8
"""The scale turns logarithmic once the worst cost is this many times every 95th percentile."""

_RANGE = {"color": SLATE, "lw": 1.2, "label": "5% to 95%"}
_HALF = {"color": "#8fc1e3", "lw": 13, "solid_capstyle": "butt", "label": "middle half"}
_MEDIAN = {"color": INK, "marker": "|", "ms": 13, "mew": 1.8, "ls": "", "label": "median"}
_MEAN = {"color": INK, "marker": "D", "ms": 4.5, "mfc": "white", "ls": "", "label": "mean"}
_WORST = {"color": VERMILION, "marker": "x", "ms": 5.5, "mew": 1.5, "ls": "", "label": "worst"}


def draw_spread(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """A box plot of single costs for each strategy, the best first."""
    results = comparison.ranked
    ax = strategy_axes(results, ax, 0.3)
    lows, highs, worsts = [], [], []  # each strategy's 5th and 95th percentiles, and its worst cost
    for row, result in enumerate(results):
        if result.mean_cost is None:
            continue
        shares = 0.05, 0.25, 0.5, 0.75, 0.95, 1
        quantile = {share: result.costs.quantile(share) or 0 for share in shares}
        ax.plot([quantile[0.05], quantile[0.95]], [row, row], **_RANGE)
        ax.plot([quantile[0.25], quantile[0.75]], [row, row], **_HALF)
        ax.plot([quantile[0.5]], [row], **_MEDIAN)
        ax.plot([result.mean_cost.value], [row], **_MEAN)
        ax.plot([quantile[1]], [row], **_WORST)
        lows.append(quantile[0.05])
        highs.append(quantile[0.95])
        worsts.append(quantile[1])
    label = plain(with_unit(f"Cost of one {comparison.unit}", comparison.units.cost))
    if lows and min(lows) > 0 and max(worsts) > _LONG_TAIL * max(highs):
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(lambda cost, _: amount(cost))
        label += ", on a logarithmic scale"
    else:
        ax.set_xlim(left=0)
    ax.set_xlabel(label)
    key = [Line2D([], [], **style) for style in (_HALF, _MEDIAN, _MEAN, _RANGE, _WORST)]
    ax.legend(
        handles=key, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=5, frameon=False, fontsize=9
    )
    return ax
