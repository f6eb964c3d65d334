"""A plan as a flow chart, with equal states merged."""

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

MOST_STEPS, SHORT = 24, 48

_MOST_EXITS = 6
_BARB_ROOM = 2.0
_EXIT_HEIGHT, _STALK, _LAYER_GAP = 13.0, 3.0, 20.0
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
        return _STALK + 4 + len(self.ending) * SMALL_SIZE * LINE_HEIGHT if self.ending else 0


class _Arrow(NamedTuple):
    colour: str
    points: list[Point]
    """Straight down through each layer; it curves in the gaps between layers."""
    branch: Branch
    reach: float


class _Node:
    def __init__(self, step: Step, drawn: set[int], units: Units, has_verb: bool) -> None:
        self.step = step
        self.name = name_lines(instruction(step.action) if has_verb else step.test)
        self.name += name_lines(f"at {step.action.site}") if step.action.site else []
        self.exits = _exits(step, drawn)
        self.corner = f"step {step.number} · cost {cost_text(step.cost, units, 3)}"
        widths = [text_width(line, NAME_SIZE, True) + 12 for line in self.name]
        widths.append(text_width(self.corner, SMALL_SIZE) + 12)
        self.width = max(*widths, sum(way.width for way in self.exits))
        self.head = (len(self.name) * NAME_SIZE + SMALL_SIZE) * LINE_HEIGHT + 6
        self.height = self.head + _EXIT_HEIGHT + max(way.drop for way in self.exits)


def draw_decision_diagram(
    plan: Plan, ax: Axes | None = None, *, title: str = "Decision diagram", most: int | None = None
) -> Axes:
    """Draw the `most` likeliest steps, numbered as on the card. By default, all of a short plan."""
    most = most or (SHORT if len(plan.diagram or range(SHORT + 1)) <= SHORT else MOST_STEPS)
    steps = plan.steps(most, deepest=1 + 0.4 * most)  # a long chain would not fit a page
    notes = [f"{plan.strategy}: {cost_claim(plan)}", card_note(plan, len(steps))]
    if not steps:
        return Canvas(ax, 0, 0, title, notes).ax
    notes[0] += ". Thicker arrows are taken more often."
    place = {step.number: index for index, step in enumerate(steps)}
    has_verbs = any(step.action.verb in ("replace", "repair") for step in steps)
    nodes = [_Node(step, set(place), plan.problem.figure_units, has_verbs) for step in steps]
    arrows = [(i, way) for i, node in enumerate(nodes) for way in node.exits if not way.ending]
    edges = [(i, place[to]) for i, way in arrows if isinstance(to := way.branch.to, int)]
    layer, x, routes = layered([node.width for node in nodes], edges)

    heights = [0.0] * (max(layer) + 1)
    for node, depth in zip(nodes, layer, strict=False):
        heights[depth] = max(heights[depth], node.height)
    tops = [0.0, *accumulate(height + _LAYER_GAP for height in heights)]
    width = max(*x, *(x[i] + node.width / 2 for i, node in enumerate(nodes)))
    canvas = Canvas(ax, width, tops[-1] - _LAYER_GAP, title, notes)

    route_of = {(i, id(way)): route for (i, way), route in zip(arrows, routes, strict=True)}
    arrivals: dict[int, list[_Arrow]] = defaultdict(list)
    for i, node in enumerate(nodes):
        # Each exit faces the way that its arrow goes, so that the arrows of a step never cross.
        heading = {id(way): x[route_of.get((i, id(way)), [i, i])[1]] for way in node.exits}
        node.exits.sort(key=lambda way: round((heading[id(way)] - x[i]) / 30))
        box = Box(x[i] - node.width / 2, tops[layer[i]], node.width, node.head + _EXIT_HEIGHT)
        for way, foot in zip(node.exits, _draw_step(canvas, node, box), strict=True):
            if way.ending:
                _draw_ending(canvas, way, foot)
                continue
            *passed, head = route_of[i, id(way)][1:]
            points = [foot, (foot[0], box.top + heights[layer[i]])]
            for stop in passed:
                points += [(x[stop], tops[layer[stop] + k] - k * _LAYER_GAP) for k in (0, 1)]
            colour = _COLOURS.get(outcome_side(node.step.action, way.branch.outcome), SLATE)
            arrivals[head].append(_Arrow(colour, points, way.branch, node.step.reach))
    for head, arriving in arrivals.items():
        _draw_arrivals(canvas, arriving, (x[head], tops[layer[head]]), nodes[head].width)
    return canvas.ax


def _exits(step: Step, drawn: set[int]) -> list[_Exit]:
    exits = []
    for branch in step.branches:
        if isinstance(branch.to, Verdict):
            label = branch.to.label
            ending = name_lines(f"circuit {label}" if label in OUTCOMES else label, 16)
        else:
            is_arrow = branch.to in drawn and (branch.to or 0) > step.number  # not so a loop
            ending = [] if is_arrow else [f"step {branch.to}" if branch.to else "…"]
        word = shortened(one_line(reading(step.action, branch.outcome)), 14)
        label = f"{word}: {percent(branch.chance)}"
        exits.append(_Exit(branch, label, ending))
    endings = sorted((way for way in exits if way.ending), key=lambda way: -way.branch.chance)
    hidden = endings[max(_MOST_EXITS - 1 - len(exits) + len(endings), 0) :]
    if len(hidden) < 2:
        return exits
    chance = min(sum(way.branch.chance for way in hidden), 1)
    rest = _Exit(Branch("", chance, None), f"{len(hidden)} others: {percent(chance)}", ["…"])
    return [*(way for way in exits if way not in hidden), rest]


def _draw_step(canvas: Canvas, node: _Node, box: Box) -> list[Point]:
    """Returns the foot of each exit."""
    canvas.box(box, "#f6f8fa", SLATE)
    x, rule = box.centre[0], box.top + node.head
    canvas.text((x, box.top + 8), node.corner, SMALL_SIZE, MUTED)
    for row, line in enumerate(node.name):
        canvas.text(
            (x, box.top + 18 + row * NAME_SIZE * LINE_HEIGHT), line, NAME_SIZE, weight="bold"
        )
    spare = (box.width - sum(way.width for way in node.exits)) / len(node.exits)
    left, feet = box.left, []
    for way in node.exits:
        cell = Box(left, rule, way.width + spare, _EXIT_HEIGHT)
        corners = [(cell.left, cell.bottom)] * bool(feet) + [cell[:2], (cell.right, rule)]
        canvas.stroke(Path(corners), "#c3ccd4", 0.6, zorder=3.5)
        canvas.text(cell.centre, way.label, SMALL_SIZE)
        feet.append((cell.centre[0], cell.bottom))
        left = cell.right
    return feet


def _draw_ending(canvas: Canvas, way: _Exit, foot: Point) -> None:
    box = Box(foot[0] - way.width / 2 + 2, foot[1] + _STALK, way.width - 4, way.drop - _STALK)
    canvas.wire(foot, (foot[0], box.top))
    if isinstance(verdict := way.branch.to, Verdict):
        canvas.box(box, _VERDICT_FILLS.get(verdict.label, INK), "none", 6)
        canvas.lines(box.centre, way.ending, SMALL_SIZE, "white", weight="bold")
    else:
        canvas.box(box, "white", MUTED, 6, linestyle=(0, (2, 2)), linewidth=0.6)
        canvas.lines(box.centre, way.ending, SMALL_SIZE, MUTED)


def _draw_arrivals(canvas: Canvas, arrows: list[_Arrow], top: Point, width: float) -> None:
    """Land side by side on a step, each arrow as straight as it can."""
    arrows = sorted(arrows, key=lambda arrow: arrow.points[-1][0])
    slack = 0.36 * width
    wanted = [min(max(arrow.points[-1][0] - top[0], -slack), slack) for arrow in arrows]
    asides = spaced(wanted, [_BARB_ROOM] * len(arrows))
    squeeze = slack / max(slack, *map(abs, asides))
    for arrow, aside in zip(arrows, asides, strict=True):
        _draw_arrow(canvas, arrow, (top[0] + aside * squeeze, top[1]))


def _draw_arrow(canvas: Canvas, arrow: _Arrow, tip: Point) -> None:
    colour, points, branch, reach = arrow
    width = 0.6 + 2.2 * sqrt(min(reach * branch.chance, 1))
    tip_x, tip_y = tip
    barb = 2 + 0.7 * width
    points = [*points, (tip_x, tip_y - 1.6 * barb)]
    vertices, codes = [points[0]], [Path.MOVETO]
    for (x0, y0), (x1, y1) in zip(points[1::2], points[2::2], strict=True):
        vertices += [(x0, y0), (x0, y0 + 0.6 * (y1 - y0)), (x1, y1 - 0.6 * (y1 - y0)), (x1, y1)]
        codes += [Path.LINETO, *[Path.CURVE4] * 3]
    canvas.stroke(Path(vertices, codes), colour, width)
    head = [(tip_x - barb, points[-1][1]), (tip_x + barb, points[-1][1]), (tip_x, tip_y)]
    canvas.stroke(Path([*head, head[0]], closed=True), colour, 0.3, fill=True)
