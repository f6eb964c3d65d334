"""What all drawings share: colours, new figures, users' text, and saving."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.font_manager import fontManager
from matplotlib.text import Text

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
"""Metadata without the date, which would make the same picture differ from run to run."""

_DOTS_PER_INCH = 160
_MOST_DOTS = 6000
"""Along the longer side of a picture."""
_FIRST_CJK = "\u2e80"
_OTHER_SCRIPTS = "Noto Sans CJK JP", "WenQuanYi Micro Hei", "Microsoft YaHei", "Arial Unicode MS"

log = logging.getLogger("switchdiag.drawings")


def line_style(index: int) -> dict[str, Any]:
    """Keywords for the `index`th line of a plot. Dashes tell lines apart in grey print too."""
    # Each round of the palette shifts the dashes by one, so that a colour returns in a new pattern.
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
    for label in ax.xaxis.label, ax.yaxis.label:
        label.set(size=9, color=INK)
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
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "switchdiag", "pdf.fonttype": 42}
    if kind != "svg":  # whoever views an SVG supplies the letters
        _add_other_scripts(whole)
    with rc_context(settings), missing_glyphs() as missing:
        whole.savefig(picture, format=kind, dpi=dots_per_inch, metadata=_UNDATED[kind])
    if missing and kind != "svg":
        log.warning("No font here has all the letters of the names; an .svg picture keeps them.")
    return picture.getvalue()


def _add_other_scripts(figure: Figure) -> None:
    """Give Chinese, Japanese and Korean text an installed font, as matplotlib's own has none."""
    installed = [font for font in _OTHER_SCRIPTS if font in fontManager.get_font_names()]
    for text in figure.findobj(Text):
        if installed and max(text.get_text(), default="") >= _FIRST_CJK:
            text.set_fontweight("normal")  # such fonts often have no bold
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *installed])))


@contextmanager
def missing_glyphs() -> Iterator[list[str]]:
    """Gather matplotlib's warnings of letters that no font has, in place of one for each."""
    missing: list[str] = []
    show = warnings.showwarning

    def gather(message: Warning | str, *where: Any, **more: Any) -> None:
        if "Glyph" in str(message):
            missing.append(str(message))
        else:
            show(message, *where, **more)

    with warnings.catch_warnings():
        warnings.filterwarnings("always", "Glyph")
        warnings.showwarning = gather
        yield missing
