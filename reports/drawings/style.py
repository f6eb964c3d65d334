"""What all drawings share: colours, new figures, users' text, and saving."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from ...networks.errors import InputError
from ...scenarios.files import written
from ..wording import one_line

BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PURPLE, SKY, WINE, SLATE = "#cc79a7", "#56b4e9", "#882255", "#4d5966"
PALETTE = BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, WINE, SLATE
"""Six of Okabe and Ito's colours for colour-blind readers, and two darker ones."""

INK, MUTED, FAINT = "#1c2630", "#5c6873", "#e1e6ea"
"""For text, for lesser text and wires, and for grid lines."""

FIGURE_SUFFIXES = ".png", ".svg", ".pdf"

_DASHES = "-", "--", "-.", ":"
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_DOTS_PER_INCH, _MOST_DOTS = 160, 6000


def line_style(index: int) -> dict[str, Any]:
    """Keywords for the `index`th line of a plot. Dashes tell lines apart in grey print too."""
    dashes = _DASHES[(index + index // len(PALETTE)) % len(_DASHES)]
    return {"color": PALETTE[index % len(PALETTE)], "linestyle": dashes, "linewidth": 1.8}


def plain(text: str) -> str:
    """A user's text for a label or title, so that `$x$` is not set as mathematics."""
    return one_line(text).replace("$", r"\$")


class _ShownFigure(Figure):
    def _repr_png_(self) -> bytes:
        return render(self, "png", dots_per_inch=100)


class _ShownAxes(Axes):
    def _repr_png_(self) -> bytes:
        return render(self.figure, "png", dots_per_inch=100)


def new_figure(width: float = 7.2, height: float = 4.2) -> Figure:
    """A figure, sized in inches, that pyplot does not track and that Jupyter still shows."""
    return _ShownFigure((width, height), layout="constrained", facecolor="white")


def new_axes(ax: Axes | None = None, width: float = 7.2, height: float = 4.2) -> Axes:
    """The caller's `ax` as it is, or else the styled axes of a new figure."""
    if ax is not None:
        return ax
    return styled(new_figure(width, height).add_subplot(axes_class=_ShownAxes))


def styled(ax: Axes) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelcolor=INK, labelsize=9)
    ax.grid(color=FAINT, linewidth=0.8)
    ax.set_axisbelow(True)
    ax.set_prop_cycle(color=PALETTE)
    return ax


def check_figure_path(path: Path | str) -> None:
    """Refuse a file name that `save_figure` would refuse. Call it before long work."""
    if Path(path).suffix.casefold() not in FIGURE_SUFFIXES:
        raise InputError(f"{path}: cannot tell the picture's format; end it in .png, .svg or .pdf")


def save_figure(figure: FigureBase | Axes, path: Path | str) -> None:
    """Write a figure, or the figure of some axes, as PNG, SVG or PDF by the suffix of `path`."""
    check_figure_path(path)
    picture = render(figure, Path(path).suffix.casefold()[1:])
    with written(path) as draft:
        draft.write_bytes(picture)


def render(figure: FigureBase | Axes, kind: str, dots_per_inch: float = _DOTS_PER_INCH) -> bytes:
    """The bytes of a "png", "svg" or "pdf" picture, the same on every run. Text stays text."""
    whole: Any = figure.figure
    while not isinstance(whole, Figure):
        whole = whole.figure
    dots_per_inch = min(dots_per_inch, _MOST_DOTS / max(whole.get_size_inches()))
    picture = BytesIO()
    settings = {"svg.fonttype": "none", "svg.hashsalt": "switchdiag", "pdf.fonttype": 42}
    with rc_context(settings), viewer_supplies_glyphs(kind == "svg"):
        whole.savefig(picture, format=kind, dpi=dots_per_inch, metadata=_UNDATED[kind])
    return picture.getvalue()


@contextmanager
def viewer_supplies_glyphs(it_does: bool = True) -> Iterator[None]:
    """Keep quiet about letters that matplotlib's font lacks, where it only measures them."""
    with warnings.catch_warnings():
        if it_does:
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield
