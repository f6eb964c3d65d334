"""A merit factor plotted against one figure."""

from matplotlib.axes import Axes

from ...strategies.insight.merit_curve import MeritCurve
from ..formulas import LABELS
from ..wording import shortened
from .style import MUTED, line_style, new_axes, plain


def plot_merit_curve(curve: MeritCurve, ax: Axes | None = None) -> Axes:
    """One line for each switch. Where the top line changes, so does the factor's choice."""
    ax = new_axes(ax)
    factor, _ = LABELS[curve.factor]
    figure = plain(shortened(curve.figure, 40))
    lines = [
        ax.plot(curve.values, merits, **line_style(index))[0]
        for index, merits in enumerate(curve.merits.values())
    ]
    labels = [plain(shortened(name, 24)) for name in curve.merits]
    if curve.values[0] <= curve.present <= curve.values[-1]:
        lines.append(ax.axvline(curve.present, color=MUTED, linewidth=0.8, clip_on=False))
        labels.append("present value")
    ax.set(xlabel=figure, ylabel=factor, xlim=curve.values[[0, -1]])
    ax.set_ylim(bottom=min(0, ax.dataLim.y0))
    count = len(curve.network.names)
    some = f" ({len(curve.merits)} of {count:,} switches)" if len(curve.merits) < count else ""
    ax.set_title(f"{factor} against {figure}{some}", loc="left")
    ax.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax
