"""Banks's problem tree: gates over switches."""

from dataclasses import replace

from matplotlib.axes import Axes

from ...networks import Network
from .blocks import KEY_HEIGHT, KEY_WIDTH, Shading, block_notes, block_size
from .canvas import SMALL_SIZE, Box, Canvas, Point, text_width
from .emphasis import by_merit
from .outline import MOST_BLOCKS, Block, outline
from .style import INK, MUTED, SLATE

_WIDEST = 700.0
"""A tree that would be wider than this from the top down grows from the left instead."""

# In points.
_GATE_HEIGHT = 15.0
_GATE_TEXT_SIZE = 7.5
_GAP = 5.0
"""Between the lanes of two leaves."""

_DROP = 18.0
"""From a gate to its inputs. The wires fork half way."""


def draw_problem_tree(
    network: Network,
    ax: Axes | None = None,
    *,
    title: str = "Problem tree",
    most: int = MOST_BLOCKS,
) -> Axes:
    """Draw the AND and OR gates over the switches. Past `most` leaves, parts are folded up."""
    emphasis = by_merit(network)
    root = outline(network, most, emphasis)
    downward = sum(block_size(leaf)[0] + _GAP for leaf in root.leaves()) <= _WIDEST
    layout = _TreeLayout(root, downward)
    right_edges = [box.right for _, box in layout.boxes]
    right_edges += [x + text_width(text, SMALL_SIZE) for (x, _), text in layout.asides]
    width = max(*right_edges, KEY_WIDTH)
    height = max(box.bottom for _, box in layout.boxes) + KEY_HEIGHT
    notes = block_notes(network, root, emphasis)
    notes[0] += ". AND is series, OR is parallel."
    canvas = Canvas(ax, width, height, title, notes)
    shading = Shading(root, emphasis)
    for wire in layout.wires:
        canvas.wire(*wire)
    for block, box in layout.boxes:
        if block.children:
            fill, ink = (SLATE, "white") if block.is_series else ("white", INK)
            canvas.box(box, fill, SLATE, _GATE_HEIGHT / 2)
            canvas.text(box.centre, block.name, _GATE_TEXT_SIZE, ink, weight="bold")
        else:
            shading.draw_block(canvas, block, box)
    for at, text in layout.asides:
        canvas.text(at, text, SMALL_SIZE, MUTED, ha="left")
    shading.draw_key(canvas, height)
    return canvas.ax


class _TreeLayout:
    """The places of a tree's boxes and wires. Each leaf has a lane; a gate is amid its inputs.

    It works *along* the way that the tree grows and *across* it, so that one rule serves both a
    tree that grows downward and one that grows from the left. In the second, each leaf's detail is
    an aside: a text to the right of its box.
    """

    def __init__(self, root: Block, downward: bool) -> None:
        self.downward = downward
        self.boxes: list[tuple[Block, Box]] = []
        self.wires: list[list[Point]] = []
        self.asides: list[tuple[Point, str]] = []
        self.free_lane = 0.0
        self._place(root, 0.0)

    def _turned(self, along: float, across: float) -> Point:
        """From (along, across) to (x, y), and equally back."""
        return (across, along) if self.downward else (along, across)

    def _place(self, block: Block, along: float) -> float:
        """Place a block that starts this far `along`. Returns how far across its centre is."""
        return self._place_gate(block, along) if block.children else self._place_leaf(block, along)

    def _place_gate(self, gate: Block, along: float) -> float:
        size = max(text_width(gate.name, _GATE_TEXT_SIZE, bold=True) + 12, 30), _GATE_HEIGHT
        length, breadth = self._turned(*size)
        fork = along + length + _DROP / 2
        inputs_start = fork + _DROP / 2
        lanes = [self._place(child, inputs_start) for child in gate.children]
        across = (lanes[0] + lanes[-1]) / 2
        for lane in lanes:
            corners = (along + length, across), (fork, across), (fork, lane), (inputs_start, lane)
            self.wires.append([self._turned(*corner) for corner in corners])
        self.boxes.append((gate, Box(*self._turned(along, across - breadth / 2), *size)))
        return across

    def _place_leaf(self, leaf: Block, along: float) -> float:
        shown = leaf if self.downward else replace(leaf, detail="")  # to keep lanes narrow
        size = block_size(shown)
        length, breadth = self._turned(*size)
        across = self.free_lane + breadth / 2
        self.free_lane += breadth + _GAP
        if not self.downward:
            self.asides.append(((along + length + _GAP, across), leaf.detail))
        self.boxes.append((shown, Box(*self._turned(along, across - breadth / 2), *size)))
        return across
