"""The pictures and tables that a page is made of."""

from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from ..drawings.style import render

_PIXELS_PER_INCH = 110
_LEAST_SCALE = 0.35
"""On a narrow screen a picture shrinks to this, and then scrolls, so that it stays legible."""


class Picture(NamedTuple):
    """The attributes of an <img>. Sizes are in CSS pixels."""

    source: str
    """A data URL, so that the page needs no other file."""
    alt: str
    width: int
    height: int
    least_width: int


class Grid(NamedTuple):
    """A table whose first column names the rows."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    marked: str | None = None
    """The name of a row to highlight."""
    usual: Sequence[str] = ()
    """For each column after the first, a value to play down so that the others stand out."""


def picture(drawing: Axes | FigureBase, alt: str) -> Picture:
    """An image of its own, so that the styles and ids inside it cannot touch the page."""
    source = f"data:image/svg+xml;base64,{b64encode(render(drawing, 'svg')).decode()}"
    figure = drawing.figure.figure
    width, height = (round(side / figure.dpi * _PIXELS_PER_INCH) for side in figure.bbox.size)
    return Picture(source, alt, width, height, round(width * _LEAST_SCALE))
