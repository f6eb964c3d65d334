"""The circuit as a series-parallel schematic, or as its graph if it was given as edges.

The layout takes two passes over the outline. `_measured` sizes each block from the leaves up, and
breaks a long series into rows. `_draw` then places the blocks from the root down. A gate that needs
k of its n branches, a voter, is drawn as a parallel gate with a badge. Sizes are in points.
"""

from collections.abc import Mapping
from typing import NamedTuple

from matplotlib.axes import Axes

from ...networks import Network
from .blocks import KEY_HEIGHT, KEY_WIDTH, Shading, block_notes, block_size
from .canvas import SMALL_SIZE, Box, Canvas, text_width
from .emphasis import by_merit, by_outages
from .outline import MOST_BLOCKS, Block, outline
from .style import INK, MUTED

_ROW_WIDTH = 640.0
"""A longer series goes on in a new row."""

_MOST_LINKS = 400
"""A graph of more links is drawn as a folded schematic, even if it is not series-parallel."""

_GAP = 8.0
"""Between parallel branches."""

_LEAD = 9.0
"""The wire between parts in series."""

_ROW_GAP = 30.0
"""Between the rows of a series, with the wire that runs back from one to the next."""


class _Shape(NamedTuple):
    """A block with its size."""

    block: Block
    width: float
    height: float
    rows: list[list["_Shape"]]
    """The branches of a parallel gate, one to a row, or the rows that a series is broken into."""


class _Ends(NamedTuple):
    """The y at which the wire enters a part on the left, and at which it leaves on the right."""

    entry: float
    exit: float


def draw_circuit(
    network: Network,
    ax: Axes | None = None,
    *,
    title: str = "Circuit",
    most: int = MOST_BLOCKS,
    shares: Mapping[str, float] | None = None,
) -> Axes:
    """Draw each switch as a box, darker for more merit. Past `most` boxes, parts are folded up.

    A network that was given as edges is drawn as its graph. With `shares` of outages, by name,
    the switches are shaded by those.
    """
    emphasis = by_merit(network) if shares is None else by_outages(network, shares)
    circuit = network.circuit
    if circuit is not None:
        most_links = most if circuit.is_read_once else _MOST_LINKS
        if len(circuit.edges) <= most_links:
            from .mesh import draw_mesh  # which loads networkx

            return draw_mesh(network, circuit, emphasis, ax, title, most)
    root = outline(network, most, emphasis)
    shape = _measured(root, _ROW_WIDTH)
    width = max(shape.width + 4 * _LEAD, KEY_WIDTH)
    height = shape.height + KEY_HEIGHT
    canvas = Canvas(ax, width, height, title, block_notes(network, root, emphasis))
    shading = Shading(root, emphasis)
    left = (width - shape.width) / 2
    ends = _draw(canvas, shading, shape, left, 0)
    _draw_terminal(canvas, left, ends.entry, -1.5 * _LEAD)
    _draw_terminal(canvas, left + shape.width, ends.exit, 1.5 * _LEAD)
    shading.draw_key(canvas, height)
    return canvas.ax


def _draw_terminal(canvas: Canvas, x: float, y: float, offset: float) -> None:
    canvas.wire((x, y), (x + offset, y))
    canvas.dot((x + offset, y), 3, "white", INK)


def _measured(block: Block, room: float) -> _Shape:
    """The shape of a block that should be about `room` wide at most."""
    if not block.children:
        return _Shape(block, *block_size(block), [])
    if not block.is_series:
        extra = 2 * _LEAD + _voter_width(block)
        rows = [[_measured(child, room - extra)] for child in block.children]
        return _Shape(block, *_extent(rows, extra, _GAP), rows)
    parts = [_measured(child, room - 2 * _LEAD) for child in block.children]
    rows = _series_rows(parts, room)
    extra = 2 * _LEAD if len(rows) > 1 else 0
    return _Shape(block, *_extent(rows, extra, _ROW_GAP), rows)


def _series_rows(parts: list[_Shape], room: float) -> list[list[_Shape]]:
    """The parts of a series in one row, or in several of about even length."""
    # A broken row is harder to follow. It must gain much, above all inside a parallel gate.
    length = _row_width(parts)
    is_mostly_one_part = max(part.width for part in parts) > 0.75 * length
    is_nested = room < _ROW_WIDTH
    if is_mostly_one_part or (is_nested and length < 1.6 * _ROW_WIDTH):
        return [parts]

    rows = _broken(parts, max(room, _ROW_WIDTH / 2))
    # Rows of even length look better than full rows and a stub, so narrow them while they fit.
    while len(rows) > 1:
        widest = max(map(_row_width, rows))
        narrower = _broken(parts, widest - 1)
        if len(narrower) > len(rows) or max(map(_row_width, narrower)) >= widest:
            break
        rows = narrower
    return rows


def _broken(parts: list[_Shape], room: float) -> list[list[_Shape]]:
    """Greedy line breaking: each row takes parts until the next would make it wider than `room`."""
    rows = [parts[:1]]
    for part in parts[1:]:
        if _row_width([*rows[-1], part]) > room:
            rows.append([])
        rows[-1].append(part)
    return rows


def _row_width(row: list[_Shape]) -> float:
    return sum(part.width for part in row) + _LEAD * (len(row) - 1)


def _row_height(row: list[_Shape]) -> float:
    return max(part.height for part in row)


def _extent(rows: list[list[_Shape]], extra: float, gap: float) -> tuple[float, float]:
    """The width and the height of rows that lie `gap` apart, with `extra` width for their wires."""
    return max(map(_row_width, rows)) + extra, sum(map(_row_height, rows)) + gap * (len(rows) - 1)


def _voter_width(block: Block) -> float:
    """The room for a parallel gate's badge, such as "2 of 3". A plain OR has none."""
    return 0 if block.name == "OR" else text_width(block.name, SMALL_SIZE) + 10 + _GAP


def _draw(canvas: Canvas, shading: Shading, shape: _Shape, left: float, top: float) -> _Ends:
    """Draw a shape with its top left corner at the place given."""
    box = Box(left, top, shape.width, shape.height)
    if not shape.rows:
        shading.draw_block(canvas, shape.block, box)
        _, middle = box.centre
        return _Ends(middle, middle)
    if shape.block.is_series:
        return _draw_series(canvas, shading, shape, box)
    return _draw_parallel(canvas, shading, shape, box)


def _draw_series(canvas: Canvas, shading: Shading, shape: _Shape, box: Box) -> _Ends:
    """Draw the rows one under another, with a wire from the end of each back to the next."""
    left, right = box.left, box.right
    top = box.top
    ends: list[_Ends] = []
    for row in shape.rows:
        ends.append(_draw_row(canvas, shading, row, Box(left, top, right - left, _row_height(row))))
        if len(ends) > 1:
            back = top - _ROW_GAP / 2
            canvas.wire((right, ends[-2].exit), (right, back), (left, back), (left, ends[-1].entry))
        top += _row_height(row) + _ROW_GAP
    return _Ends(ends[0].entry, ends[-1].exit)


def _draw_parallel(canvas: Canvas, shading: Shading, shape: _Shape, box: Box) -> _Ends:
    """Draw the branches between two upright rails, and any voter's badge after them."""
    voter = _voter_width(shape.block)
    left, right = box.left, box.right - voter
    top = box.top
    ends: list[_Ends] = []
    for row in shape.rows:
        ends.append(_draw_row(canvas, shading, row, Box(left, top, right - left, _row_height(row))))
        top += _row_height(row) + _GAP

    _, middle = box.centre
    entries, exits = zip(*ends, strict=True)
    for x, heights in (left, entries), (right, exits):
        canvas.wire((x, min(*heights, middle)), (x, max(*heights, middle)))
        canvas.dot((x, middle), 1.8)
    if voter:
        canvas.wire((right, middle), (right + voter, middle))
        badge = Box(right + _GAP, middle - 7, voter - _GAP, 14)
        canvas.box(badge, "white", MUTED, radius=7)
        canvas.text(badge.centre, shape.block.name, SMALL_SIZE)
    return _Ends(middle, middle)


def _draw_row(canvas: Canvas, shading: Shading, row: list[_Shape], box: Box) -> _Ends:
    """Draw parts in series in the middle of `box`, with wires out to both its sides."""
    spare = box.width - _row_width(row)
    x = box.left + spare / 2
    wire_from = box.left
    ends: list[_Ends] = []
    for part in row:
        ends.append(_draw(canvas, shading, part, x, box.top + (box.height - part.height) / 2))
        canvas.wire((wire_from, ends[-1].entry), (x, ends[-1].entry))
        wire_from = x + part.width
        x = wire_from + _LEAD
    canvas.wire((wire_from, ends[-1].exit), (box.right, ends[-1].exit))
    return _Ends(ends[0].entry, ends[-1].exit)
