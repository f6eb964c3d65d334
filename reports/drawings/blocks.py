"""The box that stands for a switch in a circuit or a problem tree, shaded by its weight.

The weight is a merit or a share of outages: see `emphasis.py`. Sizes are in points.
"""

from math import inf, log10

from matplotlib.colors import LinearSegmentedColormap

from ...networks import Network
from ..wording import counted
from .canvas import (
    LINE_HEIGHT,
    NAME_SIZE,
    NOTE_SIZE,
    SMALL_SIZE,
    Box,
    Canvas,
    name_lines,
    text_width,
)
from .emphasis import Emphasis
from .outline import Block
from .style import MUTED

KEY_WIDTH, KEY_HEIGHT = 300.0, 26.0
"""The room under a drawing for the key, which is the scale of shades."""

DASHED = (0, (3, 2))

_KEY_CELLS = 12
_KEY_CELL_WIDTH = 8.0
_FEWEST_DECADES = 0.5
"""The shades span at least this, so that nearly equal weights look nearly equal."""

# One hue, from light to dark, reads the same with any colour vision and in grey print.
_SHADES = LinearSegmentedColormap.from_list("merit", ["#ffffff", "#e3f0f9", "#aed4ef", "#4ba3dd"])


def block_size(block: Block) -> tuple[float, float]:
    """The width and the height of a leaf's box, with room for its name and its detail."""
    lines = name_lines(block.name)
    widths = [text_width(line, NAME_SIZE) for line in lines]
    width = max(*widths, text_width(block.detail, SMALL_SIZE))
    return width + 12, len(lines) * NAME_SIZE * LINE_HEIGHT + (16 if block.detail else 4)


def block_notes(network: Network, root: Block, emphasis: Emphasis) -> list[str]:
    """The lines under a drawing's title. The first gives the size of the network."""
    leaves = root.leaves()
    names = [leaf.name for leaf in leaves if not leaf.folded]
    notes = [counted(len(network.names), "switch") + emphasis.odds]
    if len(names) < len(leaves):
        notes.append("Each dashed box stands for several switches.")
    if len(set(names)) < len(names):
        notes.append("Boxes of one name are one switch.")
    return notes


class Shading:
    """A logarithmic scale over the weights in an outline, as they often span decades.

    `high` is the greatest finite weight, which is darkest. Weights `decades` below it are white.
    """

    def __init__(self, root: Block, emphasis: Emphasis) -> None:
        self._emphasis = emphasis
        weights = [leaf.weight for leaf in root.leaves() if 0 < leaf.weight < inf] or [1.0]
        self.high = max(weights)
        span = log10(self.high) - log10(min(weights))
        self.decades = min(max(span, _FEWEST_DECADES), emphasis.decades)

    def level(self, weight: float) -> float:
        """From 0 for white to 1 for the darkest shade."""
        if weight <= 0:
            return 0.0
        level = 1 + (log10(weight) - log10(self.high)) / self.decades
        return min(max(level, 0.0), 1.0)

    def colour(self, weight: float) -> tuple[float, ...]:
        return _SHADES(self.level(weight))

    def draw_block(self, canvas: Canvas, block: Block, box: Box) -> None:
        dashes = DASHED if block.folded else "solid"
        canvas.box(box, self.colour(block.weight), MUTED, linestyle=dashes)
        x, y = box.centre
        if block.detail:
            canvas.text((x, box.bottom - 8), block.detail, SMALL_SIZE)
            y -= SMALL_SIZE * LINE_HEIGHT / 2
        canvas.lines((x, y), name_lines(block.name), NAME_SIZE)

    def draw_key(self, canvas: Canvas, bottom: float) -> None:
        """Draw a bar of shades between its lowest and its highest weight, just above `bottom`."""
        write = self._emphasis.write
        left = canvas.area.left + 10
        y = bottom - 5
        low = f"{self._emphasis.key}:   ≤ {write(self.high / 10**self.decades)}"
        canvas.text((left, y), low, NOTE_SIZE, MUTED, ha="left")

        left += text_width(low, NOTE_SIZE) + 6
        bar = Box(left, y - 4, _KEY_CELLS * _KEY_CELL_WIDTH, 8)
        for index in range(_KEY_CELLS):
            shade = _SHADES(index / (_KEY_CELLS - 1))
            cell = bar._replace(left=left + index * _KEY_CELL_WIDTH, width=_KEY_CELL_WIDTH)
            canvas.box(cell, shade, shade, radius=0)
        canvas.box(bar, "none", MUTED, radius=0, linewidth=0.5)
        canvas.text((bar.right + 5, y), write(self.high), NOTE_SIZE, MUTED, ha="left")
