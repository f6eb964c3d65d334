"""A drawing surface measured in points, on which text keeps its size relative to the shapes.

Labels that do not overlap in the layout therefore overlap in no `ax`, whatever its size.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, Patch, PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from ..wording import one_line, shortened
from .style import INK, MUTED, missing_glyphs, new_axes

Point: TypeAlias = tuple[float, float]

# The sizes of text, in points.
TITLE_SIZE = 11.0
NAME_SIZE = 9.0
NOTE_SIZE = 8
SMALL_SIZE = 7.0

LINE_HEIGHT = 1.25
"""As a multiple of the size of the text."""

MARGIN = 10.0

_POINTS_AN_INCH = 72
_TITLE_HEIGHT = 14
_NOTE_HEIGHT = 11
_NAME_COLUMNS = 19
_NAME_LINES = 3


class Box(NamedTuple):
    """A rectangle, in points. y runs down the page."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre(self) -> Point:
        return self.left + self.width / 2, self.top + self.height / 2


@lru_cache(4096)
def text_width(text: str, size: float, bold: bool = False) -> float:
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    with missing_glyphs():
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def name_lines(name: str, columns: int = _NAME_COLUMNS) -> list[str]:
    """A name on a few short lines, broken at spaces, or else after underscores."""
    name = one_line(name)
    columns = min(max(columns, len(name) // 2), columns + 8)  # a long name gets longer lines
    whole_word = rf"[^ ]{{1,{columns}}}(?: +|$)"
    up_to_a_mark = rf".{{1,{columns - 1}}}[ _/-]"
    full_line = rf".{{1,{columns}}}"
    lines = [""]
    for piece in re.findall(f"{whole_word}|{up_to_a_mark}|{full_line}", name):
        if lines[-1] and len(lines[-1] + piece.rstrip()) > columns:
            lines.append("")
        lines[-1] += piece
    if len(lines) > _NAME_LINES:  # keep the end, where long names often differ
        lines[_NAME_LINES - 1 :] = ["…" + name[1 - columns :]]
    return [line.strip() for line in lines]


def _bare_axes(given: Axes | None, area: Box) -> Axes:
    """Axes with no frame that show just `area`. New ones fill a figure of its true size."""
    ax = new_axes(given, area.width / _POINTS_AN_INCH, area.height / _POINTS_AN_INCH)
    if given is None:
        ax.set_position((0, 0, 1, 1))
        ax.figure.figure.set_layout_engine("none")
    ax.set(xlim=(area.left, area.right), ylim=(area.bottom, area.top), aspect="equal")
    ax.set_axis_off()
    return ax


class Canvas(Artist):
    """The area from (0, 0) to (width, height), under a title and some lines of notes."""

    zorder = -1  # drawn first, as it sizes the others

    def __init__(
        self, ax: Axes | None, width: float, height: float, title: str, notes: Sequence[str] = ()
    ) -> None:
        super().__init__()
        title = shortened(one_line(title), 100)
        notes = [one_line(note) for note in notes if note]
        caption_widths = [text_width(title, TITLE_SIZE, bold=True)]
        caption_widths += [text_width(note, NOTE_SIZE) for note in notes]
        # A caption that is wider than the drawing sticks out by this much on each side.
        overhang = max(max(caption_widths) - width, 0) / 2
        title_height = _TITLE_HEIGHT if title else 0
        caption_height = title_height + _NOTE_HEIGHT * len(notes) + 10
        self.area = Box(
            left=-overhang - MARGIN,
            top=-caption_height - MARGIN,
            width=width + 2 * (overhang + MARGIN),
            height=height + caption_height + 2 * MARGIN,
        )
        self.ax = _bare_axes(ax, self.area)
        self.ax.add_artist(self)
        # Each text with its size, and each shape with its line width, for `draw` to scale.
        self._texts: list[tuple[Text, float]] = []
        self._strokes: list[tuple[Patch, float]] = []

        first_line = 5 - caption_height
        self.text((-overhang, first_line), title, TITLE_SIZE, ha="left", weight="bold")
        for row, note in enumerate(notes):
            y = first_line + title_height + _NOTE_HEIGHT * row
            self.text((-overhang, y), note, NOTE_SIZE, MUTED, ha="left")

    def text(self, at: Point, text: str, size: float, color: Any = INK, **style: Any) -> None:
        """One line, centred on `at` unless `ha` says otherwise. It is never read as mathematics."""
        style = {"ha": "center", "parse_math": False, "usetex": False, "zorder": 4, **style}
        baseline = at[1] + 0.35 * size
        label = self.ax.text(at[0], baseline, text, size=size, color=color, **style)
        label.set_in_layout(False)
        self._texts.append((label, size))

    def lines(
        self, at: Point, lines: Sequence[str], size: float, color: Any = INK, **style: Any
    ) -> None:
        """Several lines, centred on `at`."""
        for row, line in enumerate(lines):
            drop = (row - (len(lines) - 1) / 2) * size * LINE_HEIGHT
            self.text((at[0], at[1] + drop), line, size, color, **style)

    def box(self, box: Box, fill: Any, edge: Any = MUTED, radius: float = 3, **style: Any) -> None:
        shape = f"round,pad=0,rounding_size={radius}"
        style = {"linewidth": 0.8, "zorder": 3, **style}
        self._add(FancyBboxPatch(box[:2], *box[2:], shape, fc=fill, ec=edge, **style))

    def dot(self, at: Point, radius: float, fill: Any = MUTED, edge: Any = "none") -> None:
        self.box(Box(at[0] - radius, at[1] - radius, 2 * radius, 2 * radius), fill, edge, radius)

    def wire(self, *points: Point) -> None:
        self.stroke(Path(points), MUTED, 1.0)

    def stroke(self, path: Path, color: Any, width: float, **style: Any) -> None:
        style = {"fill": False, "joinstyle": "round", "zorder": 2, **style}
        self._add(PathPatch(path, color=color, linewidth=width, **style))

    def _add(self, patch: Patch) -> None:
        self.ax.add_artist(patch)
        patch.set_in_layout(False)
        self._strokes.append((patch, patch.get_linewidth()))

    def draw(self, renderer: Any) -> None:
        """Scale text and lines to the size that the axes got. matplotlib calls this first."""
        scale = self.ax.bbox.width / renderer.points_to_pixels(self.area.width)
        for label, size in self._texts:
            label.set_fontsize(size * scale)
        for patch, width in self._strokes:
            patch.set_linewidth(width * scale)
