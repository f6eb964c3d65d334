"""A circuit as its graph: junctions with their names, and links shaded by their switches' weight.

The nodes of the layout are boxes. There is one for each junction, and after those one in the middle
of each link that has a label. A junction that can itself fail is drawn as its switch.
"""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from ...networks import Network
from ...networks.arrays import Floats
from ...networks.formula import Circuit
from ...networks.general.circuit import Edge
from .blocks import DASHED, KEY_HEIGHT, KEY_WIDTH, Shading, block_notes, block_size
from .canvas import NAME_SIZE, Box, Canvas, name_lines
from .emphasis import Emphasis
from .graph_layout import box_centres
from .outline import Block
from .style import MUTED, SLATE, VERMILION

_MOST_DETAILED = 16
"""With more links than this, a box has only its switch's name."""

_BOW = 22.0
"""In points: the step by which links between the same two junctions are bent apart."""

_BROADEST_LINK = 3.6


class _Link(NamedTuple):
    switch: str
    route: list[int]
    """The boxes that it joins: a junction, its label if it has one, and the other junction."""


class _Graph(NamedTuple):
    """What is to be laid out. A box is numbered by its place in `blocks`."""

    blocks: list[Block]
    links: list[_Link]
    terminals: list[int]
    sound_junctions: set[int]
    """The boxes of the junctions that cannot fail."""


def draw_mesh(
    network: Network, circuit: Circuit, emphasis: Emphasis, ax: Axes | None, title: str, most: int
) -> Axes:
    """Draw the `circuit` of a network, with labels on at most `most` links."""
    weights = dict(zip(network.names, emphasis.weights.tolist(), strict=True))
    graph = _graph_of(network, circuit, emphasis, weights, most)
    sizes = np.array([block_size(block) for block in graph.blocks])
    centres = box_centres([link.route for link in graph.links], sizes, graph.terminals)
    width, height = (centres + sizes / 2).max(axis=0).tolist()

    # The notes and the shading are made from an outline, so all switches go under one root.
    root = Block(children=[Block(name, weight=weight) for name, weight in weights.items()])
    useful = {network.names[switch] for switch in network.useful_tests(network.start)}
    last_note = "The terminals are ringed."
    if any(link.switch not in useful for link in graph.links):
        last_note += " A dashed link never matters."
    notes = [*block_notes(network, root, emphasis), last_note]
    canvas = Canvas(ax, max(width, KEY_WIDTH), height + KEY_HEIGHT, title, notes)
    shading = Shading(root, emphasis)

    _draw_links(canvas, shading, graph.links, centres, {name: weights[name] for name in useful})
    _draw_boxes(canvas, shading, graph, centres, sizes)
    shading.draw_key(canvas, height + KEY_HEIGHT)
    return canvas.ax


def _graph_of(
    network: Network, circuit: Circuit, emphasis: Emphasis, weights: dict[str, float], most: int
) -> _Graph:
    is_detailed = len(circuit.edges) <= _MOST_DETAILED

    def switch_block(name: str) -> Block:
        has_detail = is_detailed and name in weights
        detail = emphasis.detail(network.test_named(name)) if has_detail else ""
        return Block(name, detail, weights.get(name, 0))

    box_of: dict[Hashable, int] = {}
    for one, other, _ in circuit.edges:
        box_of.setdefault(one, len(box_of))
        box_of.setdefault(other, len(box_of))
    failing = circuit.failing
    blocks = [
        switch_block(failing[junction]) if junction in failing else Block(str(junction))
        for junction in box_of
    ]

    labelled = _labelled_edges(circuit, weights, most)
    links = []
    for edge in circuit.edges:
        one, other, switch = edge
        route = [box_of[one], box_of[other]]
        if edge in labelled:
            route.insert(1, len(blocks))
            blocks.append(switch_block(switch))
        links.append(_Link(switch, route))

    terminals = [box_of[terminal] for terminal in circuit.terminals]
    sound_junctions = {box for junction, box in box_of.items() if junction not in failing}
    return _Graph(blocks, links, terminals, sound_junctions)


def _labelled_edges(circuit: Circuit, weights: dict[str, float], most: int) -> set[Edge]:
    """The `most` heaviest links, leaving out those that are only named after their ends."""
    named = [
        (one, other, switch)
        for one, other, switch in circuit.edges
        if not switch.startswith(f"{one}-{other}")
    ]
    named.sort(key=lambda edge: -weights.get(edge[2], 0))
    return set(named[:most])


def _draw_links(
    canvas: Canvas, shading: Shading, links: list[_Link], centres: Floats, weights: dict[str, float]
) -> None:
    """`weights` has the switches that matter. Their links are broader for more weight."""
    drawn_between = Counter[frozenset[int]]()
    for switch, route in links:
        path = _line(centres[route], drawn_between[frozenset(route)])
        drawn_between[frozenset(route)] += 1
        if switch in weights:
            breadth = _BROADEST_LINK * shading.level(weights[switch])
            canvas.stroke(path, MUTED, breadth + 1)  # an outline for the shade
            canvas.stroke(path, shading.colour(weights[switch]), breadth)
        else:
            canvas.stroke(path, MUTED, 0.8, linestyle=DASHED)


def _draw_boxes(
    canvas: Canvas, shading: Shading, graph: _Graph, centres: Floats, sizes: Floats
) -> None:
    for node, block in enumerate(graph.blocks):
        top_left = centres[node] - sizes[node] / 2
        box = Box(*top_left, *sizes[node])
        if node in graph.sound_junctions:
            canvas.box(box, SLATE, SLATE, radius=6)
            canvas.lines(box.centre, name_lines(block.name), NAME_SIZE, "white")
        else:
            shading.draw_block(canvas, block, box)
        if node in graph.terminals:
            ring = Box(box.left - 3, box.top - 3, box.width + 6, box.height + 6)
            canvas.box(ring, "none", VERMILION, radius=8, linewidth=2)


def _line(points: Floats, earlier: int) -> Path:
    """Straight, or bowed to alternate sides of the `earlier` links between the same junctions."""
    along = points[-1] - points[0]
    if len(points) > 2 or not earlier or not along.any():
        return Path(points)
    start, end = sorted(points.tolist())  # so that the side is the same from either end
    normal = np.array([start[1] - end[1], end[0] - start[0]]) / np.hypot(*along)
    steps_aside = (-1) ** earlier * ((earlier + 1) // 2)  # -1, 1, -2, 2, ...
    bend = points.mean(axis=0) + normal * _BOW * steps_aside
    return Path([start, bend.tolist(), end], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
