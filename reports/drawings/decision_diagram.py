"""A plan as a flowchart, with equal states merged.

A step is a box with a row of exits at its foot, one for each outcome. An exit leads by an arrow to
a later step, or has an ending hung under it: a verdict, or the number of a step that no arrow
reaches. `layers.py` places the boxes. Sizes are in points.
"""

from collections import defaultdict
from itertools import accumulate
from math import sqrt
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.path import Path

from ...networks import Verdict
from ...networks.network import OUTCOMES
from ...networks.outcomes import outcome_side, reading
from ...networks.units import Units
from ...strategies import Plan
from ...strategies.steps import Branch, Step
from ..card import card_note, cost_claim, instruction
from ..wording import cost_text, one_line, percent, shortened
from .canvas import LINE_HEIGHT, NAME_SIZE, SMALL_SIZE, Box, Canvas, Point, name_lines, text_width
from .layers import layered, spaced
from .style import BLUE, INK, MUTED, SLATE, VERMILION

MOST_DRAWN_WHOLE = 48
EXCERPT_STEPS = 24
"""By default, a plan of more than `MOST_DRAWN_WHOLE` steps shows only this many."""

_MOST_EXITS = 6
"""Past this, the least likely endings of a step share one exit."""

_EXIT_HEIGHT = 13.0
_LAYER_GAP = 20.0

_STALK = 3.0
"""The wire from an exit to its ending."""

_BARB_ROOM = 2.0
"""The width that is kept for each arrowhead on top of a step."""

_HEADING_STEP = 30
"""Exits whose arrows head for places about this close stay in the order of their outcomes."""
_COLOURS: dict[int | None, str] = {0: BLUE, 1: VERMILION}
"""For good news and for bad."""
_VERDICT_FILLS = {"closed": BLUE, "restored": BLUE, "open": "#b34f00"}


class _Exit(NamedTuple):
    """An outcome: a cell at the foot of a step, with an arrow or an ending under it."""

    branch: Branch
    label: str
    ending: list[str]
    """The verdict, or the step that is not drawn. Empty for an arrow."""

    @property
    def width(self) -> float:
        widths = [text_width(line, SMALL_SIZE, True) + 12 for line in self.ending]
        return max([text_width(self.label, SMALL_SIZE) + 8, *widths])

    @property
    def drop(self) -> float:
        """How far its ending hangs below the step."""
        return _STALK + 4 + len(self.ending) * SMALL_SIZE * LINE_HEIGHT if self.ending else 0


class _Arrow(NamedTuple):
    colour: str
    points: list[Point]
    """In pairs, each straight down through one layer. It curves in the gaps between layers."""
    traffic: float
    """How often an incident takes it."""


class _Node:
    """A step with its text and its size. `head` is the height of the part above the exits."""

    def __init__(self, step: Step, drawn: set[int], units: Units, has_verb: bool) -> None:
        self.step = step
        self.name = name_lines(instruction(step.action) if has_verb else step.test)
        if step.action.site:
            self.name += name_lines(f"at {step.action.site}")
        self.exits = _exits(step, drawn)
        self.caption = f"step {step.number} · cost {cost_text(step.cost, units, 3)}"
        widths = [text_width(line, NAME_SIZE, bold=True) + 12 for line in self.name]
        widths.append(text_width(self.caption, SMALL_SIZE) + 12)
        self.width = max(*widths, sum(way.width for way in self.exits))
        self.head = (len(self.name) * NAME_SIZE + SMALL_SIZE) * LINE_HEIGHT + 6
        self.height = self.head + _EXIT_HEIGHT + max(way.drop for way in self.exits)


class _Layout:
    """Where everything goes. Nodes are numbered by their places in `nodes`, then the waypoints.

    `x` is the centre of each, and `layer` its layer. `tops` and `heights` are for each layer.
    `routes` has, for a node and the place of one of its exits, the waypoints and the head of that
    exit's arrow.
    """

    def __init__(self, nodes: list[_Node]) -> None:
        node_of_step = {node.step.number: index for index, node in enumerate(nodes)}
        edges: dict[tuple[int, int], tuple[int, int]] = {}
        for tail, node in enumerate(nodes):
            for place, way in enumerate(node.exits):
                if not way.ending and isinstance(way.branch.to, int):
                    edges[tail, place] = tail, node_of_step[way.branch.to]
        self.layer, self.x, routes = layered([node.width for node in nodes], list(edges.values()))
        self.routes = {key: route[1:] for key, route in zip(edges, routes, strict=True)}

        self.heights = [0.0] * (max(self.layer) + 1)
        for node, layer in zip(nodes, self.layer, strict=False):
            self.heights[layer] = max(self.heights[layer], node.height)
        self.tops = [0.0, *accumulate(height + _LAYER_GAP for height in self.heights)]
        right_edges = [self.x[index] + node.width / 2 for index, node in enumerate(nodes)]
        self.width = max(*self.x, *right_edges)
        self.height = self.tops[-1] - _LAYER_GAP

    def top_of(self, node: int) -> Point:
        return self.x[node], self.tops[self.layer[node]]

    def heading(self, node: int, place: int) -> int:
        """How far to the right an exit's arrow sets off, in coarse steps. 0 if it has no arrow."""
        route = self.routes.get((node, place))
        return round((self.x[route[0]] - self.x[node]) / _HEADING_STEP) if route else 0

    def arrow_points(self, tail: int, foot: Point, waypoints: list[int]) -> list[Point]:
        """From the `foot` of an exit to the bottom of its layer, and through each later layer."""
        layer = self.layer[tail]
        points = [foot, (foot[0], self.tops[layer] + self.heights[layer])]
        for waypoint in waypoints:
            bottom = self.tops[self.layer[waypoint] + 1] - _LAYER_GAP
            points += [self.top_of(waypoint), (self.x[waypoint], bottom)]
        return points


def draw_decision_diagram(
    plan: Plan, ax: Axes | None = None, *, title: str = "Decision diagram", most: int | None = None
) -> Axes:
    """Draw the `most` likeliest steps, numbered as on the card. By default, all of a short plan."""
    if not most:
        is_short = plan.diagram is not None and len(plan.diagram) <= MOST_DRAWN_WHOLE
        most = MOST_DRAWN_WHOLE if is_short else EXCERPT_STEPS
    steps = plan.steps(most, deepest=1 + 0.4 * most)  # a long chain would not fit a page
    notes = [f"{plan.strategy}: {cost_claim(plan)}", card_note(plan, len(steps))]
    if not steps:
        return Canvas(ax, 0, 0, title, notes).ax
    notes[0] += ". Thicker arrows are taken more often."

    drawn = {step.number for step in steps}
    has_verbs = any(step.action.verb in ("replace", "repair") for step in steps)
    nodes = [_Node(step, drawn, plan.problem.actions.units, has_verbs) for step in steps]
    layout = _Layout(nodes)
    canvas = Canvas(ax, layout.width, layout.height, title, notes)

    # The arrows into a step are drawn together, as they must share its top.
    arrivals: dict[int, list[_Arrow]] = defaultdict(list)
    for index, node in enumerate(nodes):
        for head, arrow in _draw_node(canvas, layout, index, node):
            arrivals[head].append(arrow)
    for head, arrows in arrivals.items():
        _draw_arrivals(canvas, arrows, layout.top_of(head), nodes[head].width)
    return canvas.ax


def _exits(step: Step, drawn: set[int]) -> list[_Exit]:
    """The exits of a step, given the numbers of the steps that are `drawn`."""
    exits = []
    for branch in step.branches:
        word = shortened(one_line(reading(step.action, branch.outcome)), 14)
        label = f"{word}: {percent(branch.chance)}"
        exits.append(_Exit(branch, label, _ending(step, branch.to, drawn)))

    endings = sorted((way for way in exits if way.ending), key=lambda way: -way.branch.chance)
    arrows = len(exits) - len(endings)
    room_for_endings = max(_MOST_EXITS - 1 - arrows, 0)  # one exit is kept for all the others
    hidden = endings[room_for_endings:]
    if len(hidden) < 2:
        return exits
    chance = min(sum(way.branch.chance for way in hidden), 1)
    rest = _Exit(Branch("", chance, None), f"{len(hidden)} others: {percent(chance)}", ["…"])
    return [*(way for way in exits if way not in hidden), rest]


def _ending(step: Step, to: int | Verdict | None, drawn: set[int]) -> list[str]:
    """The lines under an exit that leads `to` somewhere. There are none if it gets an arrow."""
    if to is None:
        return ["…"]
    if isinstance(to, Verdict):
        return name_lines(f"circuit {to.label}" if to.label in OUTCOMES else to.label, 16)
    is_loop = to <= step.number  # arrows only run down
    return [] if to in drawn and not is_loop else [f"step {to}"]


def _draw_node(
    canvas: Canvas, layout: _Layout, index: int, node: _Node
) -> list[tuple[int, _Arrow]]:
    """Draw a step and its endings. Returns its arrows, still to be drawn, each after its head."""
    # Each exit faces the way that its arrow goes, so that the arrows of a step never cross.
    places = sorted(range(len(node.exits)), key=lambda place: layout.heading(index, place))
    exits = [node.exits[place] for place in places]
    x, top = layout.top_of(index)
    box = Box(x - node.width / 2, top, node.width, node.head + _EXIT_HEIGHT)
    _draw_head(canvas, node, box)
    feet = _draw_exits(canvas, exits, box._replace(top=top + node.head, height=_EXIT_HEIGHT))

    arrows = []
    for place, way, foot in zip(places, exits, feet, strict=True):
        if way.ending:
            _draw_ending(canvas, way, foot)
            continue
        *waypoints, head = layout.routes[index, place]
        colour = _COLOURS.get(outcome_side(node.step.action, way.branch.outcome), SLATE)
        points = layout.arrow_points(index, foot, waypoints)
        arrows.append((head, _Arrow(colour, points, node.step.reach * way.branch.chance)))
    return arrows


def _draw_head(canvas: Canvas, node: _Node, box: Box) -> None:
    canvas.box(box, "#f6f8fa", SLATE)
    x, _ = box.centre
    canvas.text((x, box.top + 8), node.caption, SMALL_SIZE, MUTED)
    for row, line in enumerate(node.name):
        y = box.top + 18 + row * NAME_SIZE * LINE_HEIGHT
        canvas.text((x, y), line, NAME_SIZE, weight="bold")


def _draw_exits(canvas: Canvas, exits: list[_Exit], strip: Box) -> list[Point]:
    """Draw the exits as cells that fill `strip`. Returns the middle of the foot of each."""
    spare = (strip.width - sum(way.width for way in exits)) / len(exits)
    left = strip.left
    feet: list[Point] = []
    for way in exits:
        cell = strip._replace(left=left, width=way.width + spare)
        rule = [(cell.left, cell.top), (cell.right, cell.top)]
        if feet:  # it is also ruled off from the cell before
            rule.insert(0, (cell.left, cell.bottom))
        canvas.stroke(Path(rule), "#c3ccd4", 0.6, zorder=3.5)
        canvas.text(cell.centre, way.label, SMALL_SIZE)
        feet.append((cell.centre[0], cell.bottom))
        left = cell.right
    return feet


def _draw_ending(canvas: Canvas, way: _Exit, foot: Point) -> None:
    box = Box(foot[0] - way.width / 2 + 2, foot[1] + _STALK, way.width - 4, way.drop - _STALK)
    canvas.wire(foot, (foot[0], box.top))
    if isinstance(way.branch.to, Verdict):
        canvas.box(box, _VERDICT_FILLS.get(way.branch.to.label, INK), "none", 6)
        canvas.lines(box.centre, way.ending, SMALL_SIZE, "white", weight="bold")
    else:
        canvas.box(box, "white", MUTED, 6, linestyle=(0, (2, 2)), linewidth=0.6)
        canvas.lines(box.centre, way.ending, SMALL_SIZE, MUTED)


def _draw_arrivals(canvas: Canvas, arrows: list[_Arrow], top: Point, width: float) -> None:
    """Land arrows side by side on a step, each as straight as it can be.

    `top` is the middle of the step's top edge, and `width` the length of that edge.
    """
    middle, y = top
    arrows = sorted(arrows, key=lambda arrow: arrow.points[-1][0])
    farthest = 0.36 * width  # from the middle, which keeps them off the corners
    wanted = [min(max(arrow.points[-1][0] - middle, -farthest), farthest) for arrow in arrows]
    offsets = spaced(wanted, [_BARB_ROOM] * len(arrows))
    squeeze = farthest / max(farthest, *map(abs, offsets))
    for arrow, offset in zip(arrows, offsets, strict=True):
        _draw_arrow(canvas, arrow, (middle + offset * squeeze, y))


def _draw_arrow(canvas: Canvas, arrow: _Arrow, tip: Point) -> None:
    width = 0.6 + 2.2 * sqrt(min(arrow.traffic, 1))
    barb = 2 + 0.7 * width
    tip_x, tip_y = tip
    neck_y = tip_y - 1.6 * barb
    points = [*arrow.points, (tip_x, neck_y)]

    # A straight line to the bottom of each layer, then a cubic Bézier curve that leaves and arrives
    # upright across the gap below it.
    vertices = [points[0]]
    codes = [Path.MOVETO]
    for (x0, y0), (x1, y1) in zip(points[1::2], points[2::2], strict=True):
        handle = 0.6 * (y1 - y0)
        vertices += [(x0, y0), (x0, y0 + handle), (x1, y1 - handle), (x1, y1)]
        codes += [Path.LINETO, Path.CURVE4, Path.CURVE4, Path.CURVE4]
    canvas.stroke(Path(vertices, codes), arrow.colour, width)

    head = [(tip_x - barb, neck_y), (tip_x + barb, neck_y), (tip_x, tip_y)]
    canvas.stroke(Path([*head, head[0]], closed=True), arrow.colour, 0.3, fill=True)
