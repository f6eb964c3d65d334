"""Small groups of changes that make a flowchart cheaper, with a better plan as the guide."""

from collections.abc import Iterator
from functools import cache
from heapq import heappop, heappush
from itertools import chain, permutations

import numpy as np

from ..charts.chart import ENTRY, Change, Chart
from ..core.flow import Flow

BUSY_EDGES, BUSIEST_EDGES, FAVOURITES, SEEDS, IN_A_GROUP, OFFERS = 40, 4, 5, 16, 4, 8


def mended(chart: Chart, better: Flow, worth: float, room: int, may_open: bool) -> list[Chart]:
    """Charts that differ in at most `room` lines and save `worth` for each, the best buy first."""
    offers = []
    openings = _openings(chart, better, room * may_open)
    for changed in chain(_swaps(chart), openings, _local_changes(chart, better, room)):
        lines = max(map(len, differences(chart, changed)))
        if lines <= room and (saving := chart.cost - changed.cost) > worth * lines:
            offers.append((-saving / max(lines, 1) ** 0.3, len(offers), changed))
    return [changed for _, _, changed in sorted(offers)[:OFFERS]]


def differences(old: Chart, new: Chart) -> tuple[list[int], list[int]]:
    """The old edges that now lead elsewhere, and the new steps."""
    width, count = old.children.shape[1], len(old.tests)
    edges = [step * width + way for step in new.steps if step < count for way in range(width)]
    moved = [edge for edge in (ENTRY, *edges) if old.target(edge) != new.target(edge)]
    return moved, [step for step in new.steps if step >= count]


def _swaps(chart: Chart) -> Iterator[Chart]:
    """Two runs of steps, one after the other, in the other order."""
    rows: list[list[int]] = chart.children.tolist()
    width = chart.children.shape[1]
    busy = [*dict.fromkeys(map(chart.target, chart.traffic))][:BUSY_EDGES]
    guarded = chart.trials.guarded[chart.tests]

    @cache
    def reach(start: int, avoided: int) -> frozenset[int]:
        found, pending = set[int](), [start]
        while pending:
            step = pending.pop()
            if step >= 0 and step not in found and step != avoided:
                found.add(step)
                pending += (child for child in rows[step] if child != chart.first)
        return frozenset(found)

    def edges(steps: frozenset[int], target: int) -> list[int]:
        return [at * width + way for at in steps for way, to in enumerate(rows[at]) if to == target]

    into = cache(chart.edges_into)
    for one, other in permutations((step for step in busy if step >= 0 and not guarded[step]), 2):
        earlier = reach(one, other) - reach(other, one)
        if set(into(other)) != set(edges(earlier, other)):
            continue
        rest = reach(other, one) - reach(one, other)
        for last in {to for step in rest for to in rows[step]} & {*busy, *rows[other]} - {other}:
            later = rest - reach(last, one)
            if (ways := edges(later, last)) and not (last >= 0 and guarded[last]):
                targets = dict.fromkeys(into(one), other) | dict.fromkeys(ways, one)
                targets |= dict.fromkeys(into(other), last)
                yield from filter(None, [chart.rerouted(targets)])


def _openings(chart: Chart, better: Flow, room: int) -> Iterator[Chart]:
    """The likeliest steps of the better plan, put first. Each way out goes where it does best."""
    width, opened = chart.children.shape[1], chart
    exits, placed = [(-1.0, ENTRY, 0)], dict[int, int]()
    while exits and len(placed) < room:
        weight, edge, node = heappop(exits)
        if node in placed:
            continue
        step = placed[node] = len(opened.tests)
        action = better.diagram.tests.item(node)
        if not (opened := opened.changed(Change(edge, (chart.first,) * width, action))):
            return
        for outcome, child in better.diagram.branches(node):
            if isinstance(child, int):
                share = weight * better.chances.item(node, outcome)
                heappush(exits, (share, step * width + outcome, child))
        yield _redirected(opened, range(len(chart.tests) * width, len(opened.tests) * width))


def _redirected(chart: Chart, edges: range) -> Chart:
    for edge in (edge for edge in edges if edge in chart.traffic):
        step = chart.target(edge)
        if step < edges.start // chart.children.shape[1]:
            found = next(filter(None, map(chart.changed, chart.detours(edge))), chart)
            chart = found if found.cost < chart.cost else chart
    return chart


def _local_changes(chart: Chart, better: Flow, room: int) -> Iterator[Chart]:
    """A change on a busy edge, with the few that it opens the way for."""
    uses = np.bincount(better.diagram.tests, better.visits, len(chart.trials.offered))
    uses *= chart.trials.offered
    favourites = [test for test in np.argsort(-uses)[:FAVOURITES].tolist() if uses[test]]
    seeds = [
        pair
        for rank, edge in enumerate(list(chart.traffic)[:BUSY_EDGES])
        for pair in chart.improvements(edge, favourites if rank < BUSIEST_EDGES else ())
    ]
    for rank, (_, change) in enumerate(sorted(seeds, key=lambda pair: -pair[0])):
        changed = chart
        for _ in range(min(IN_A_GROUP, room) * (rank < SEEDS or change.action in favourites)):
            if not change or not (changed := changed.changed(change)):
                break
            yield changed
            change = _sequel(chart, changed)


def _sequel(old: Chart, new: Chart) -> Change | None:
    """The best change after the new steps, or before old ones that now repeat them."""
    added, width = range(len(old.tests), len(new.tests)), new.children.shape[1]
    edges = [step * width + outcome for step in added for outcome in range(width)]
    for step in np.flatnonzero(np.isin(old.tests, new.tests[added])).tolist():
        edges += new.edges_into(step)
    busiest = [edge for edge in new.traffic if edge in edges][: 2 * BUSIEST_EDGES]
    pairs = (pair for edge in busiest for pair in new.improvements(edge))
    return max(pairs, key=lambda pair: pair[0], default=(0, None))[1]
