import random
from itertools import combinations, pairwise
from xml.etree import ElementTree

import networkx
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, PathPatch

from oracles import odd_names
from oracles.circuits import is_closed, polish, random_case, worlds
from oracles.sessions import tangled
from switchdiag.networks import SeriesParallel, parse
from switchdiag.reports.drawings import (
    draw_circuit,
    draw_decision_diagram,
    draw_p_against_cost,
    draw_problem_tree,
)
from switchdiag.reports.drawings.layers import layered
from switchdiag.reports.drawings.outline import outline
from switchdiag.reports.drawings.p_against_cost import likely_segments
from switchdiag.reports.drawings.style import render
from switchdiag.scenarios import load, random_network
from switchdiag.strategies import plan

DRAWINGS = {
    "circuit": draw_circuit,
    "tree": draw_problem_tree,
    "diagram": lambda network, ax=None: draw_decision_diagram(plan(network, "listed"), ax),
    "p-cost": lambda network, ax=None: draw_p_against_cost(plan(network, "listed"), ax),
}


def long_named(family, size):
    network = random_network(family, size, 5)
    names = tuple(f"{'Wide_relay of the east wing ' * (k % 4)}{k}" for k in range(size))
    return SeriesParallel(network.tree, names, network.figures)


def assert_legible(ax):
    FigureCanvasAgg(ax.figure).draw()
    labels = [text for text in ax.texts if text.get_visible() and text.get_text()]
    boxes = {text: text.get_window_extent() for text in labels}
    assert len(boxes) > 3
    for one, other in combinations(labels, 2):
        assert not boxes[one].fully_overlaps(boxes[other]), (one, other)
    for text, box in boxes.items():
        assert ax.figure.bbox.count_contains(box.corners()) == 4, text


@pytest.mark.parametrize("kind", DRAWINGS)
@pytest.mark.parametrize(("family", "size"), [("mixed", 30), ("ladder", 30), ("reliable", 400)])
def test_no_labels_overlap_or_leave_the_picture(kind, family, size):
    ax = DRAWINGS[kind](long_named(family, size))
    assert_legible(ax)
    assert size == 30 or max(ax.figure.get_size_inches()) < 20


@pytest.mark.parametrize("kind", DRAWINGS)
def test_a_drawing_fits_the_ax_that_it_is_given(kind):
    figure = Figure((9, 4.5), dpi=300, layout="constrained")
    ax, other = figure.subplots(1, 2)
    assert DRAWINGS[kind](load("exchange").problem, ax) is ax
    assert_legible(ax)
    assert not other.has_data()


@pytest.mark.parametrize("kind", DRAWINGS)
def test_odd_names_stay_text(kind, tmp_path):
    (tmp_path / "odd.toml").write_text(odd_names.scenario_text())
    svg = render(DRAWINGS[kind](load(tmp_path / "odd.toml").problem), "svg")
    texts = {text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert texts >= set(odd_names.NAMES[: 3 if kind == "p-cost" else None])


@pytest.mark.parametrize("seed", range(4))
def test_the_wires_that_are_drawn_conduct_as_the_circuit_does(seed):
    rng = random.Random(seed)
    circuit, p, costs = random_case(rng, 30)
    ax = draw_circuit(parse(polish(circuit), p=p, costs=costs))
    wires = [
        leg
        for patch in ax.patches
        if isinstance(patch, PathPatch)
        for leg in pairwise(map(tuple, patch.get_path().vertices.round(4)))
    ]
    boxes = [patch.get_bbox() for patch in ax.patches if isinstance(patch, FancyBboxPatch)]
    ends = {
        text.get_text(): [(round(x, 4), round((box.y0 + box.y1) / 2, 4)) for x in box.intervalx]
        for text in ax.texts
        for box in boxes
        if text.get_text() in p and box.contains(*text.get_position())
    }
    points = sorted({point for wire in wires for point in wire})
    graph = networkx.Graph()
    for one, other in map(sorted, wires):
        on_it = [at for at in points if all(one[k] <= at[k] <= other[k] for k in (0, 1))]
        networkx.add_path(graph, on_it)
    for _ in range(60):
        odds = rng.random()
        world = {name: rng.random() < odds for name in p}
        closed = networkx.Graph(graph)
        closed.add_edges_from(ends[name] for name in p if world[name])
        assert networkx.has_path(closed, points[0], points[-1]) == is_closed(circuit, world)


@pytest.mark.parametrize("seed", range(20))
def test_the_outline_of_a_general_network_has_its_truth_table(seed):
    rng = random.Random(seed)
    circuit = ("NOT", tangled(rng, list("abcd"))) if seed % 2 else tangled(rng, list("abcd"))

    def conducts(block, world):
        if not block.children:
            *prefix, name = block.name.split()
            return name == "closed" if prefix == ["always"] else world[name] != bool(prefix)
        needed = {"AND": len(block.children), "OR": 1}.get(block.name) or int(block.name[0])
        return sum(conducts(child, world) for child in block.children) >= needed

    root = outline(parse(polish(circuit), p=0.5, costs=1))
    for world in worlds("abcd"):
        assert conducts(root, world) == is_closed(circuit, world)


@pytest.mark.parametrize("family", ["mixed", "ladder"])
def test_the_summary_of_a_large_network_counts_every_switch(family):
    leaves = outline(random_network(family, 3000, 1)).leaves()
    counts = [int(leaf.name.split()[0].replace(",", "")) if leaf.folded else 1 for leaf in leaves]
    assert sum(counts) == 3000
    assert len(leaves) <= 25


def test_p_is_a_martingale_and_the_paths_cost_what_the_plan_does():
    found = plan(load("banks").problem, "merit")
    ends = [segment for segment in likely_segments(found, found.problem) if segment.is_last]
    means = [sum(move.chance * move.after[k] for move in ends) for k in (0, 1)]
    assert means == pytest.approx([found.expected_cost, found.problem.odds.p_closed])


def test_a_layout_leaves_room_for_every_node_and_passing_edge():
    rng = random.Random(1)
    widths = [rng.uniform(40, 120) for _ in range(25)]
    edges = [(rng.randrange(head), head) for head in [*range(1, 25), *range(2, 25, 2)]]
    layer, x, routes = layered(widths, edges)
    widths += [0] * (len(x) - 25)
    for one, other in combinations(range(len(x)), 2):
        if layer[one] == layer[other]:
            assert abs(x[one] - x[other]) > (widths[one] + widths[other]) / 2
    assert all(layer[b] == layer[a] + 1 for route in routes for a, b in pairwise(route))
