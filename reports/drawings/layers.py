"""A layered layout of an acyclic graph, after Sugiyama: edges run down and never through a node.

1. Each node goes in the layer of its longest path from node 0, from which all can be reached.
2. An edge gets a waypoint, a node of no width, in each layer that it passes.
3. Barycentre sweeps order each layer, so that few edges cross.
4. Each node is moved, again and again, as near to the mean of its neighbours as that order allows.
"""

from itertools import combinations, pairwise
from operator import itemgetter
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

_ORDERING_SWEEPS = 12
_PLACING_SWEEPS = 48

_NODE_GAP = 12.0
_LANE_GAP = 6.0
"""Between two waypoints, which may lie closer than nodes."""


class Layering(NamedTuple):
    layer: list[int]
    """Of each node, counted from 0 at the top."""
    x: list[float]
    """Of each node's centre. Waypoints are numbered after the nodes."""
    routes: list[list[int]]
    """For each edge, its tail, a waypoint in each layer that it passes, and its head."""


def layered(widths: list[float], edges: list[tuple[int, int]]) -> Layering:
    """Lay out nodes of the given widths. Each edge leads to a node with a higher number."""
    layer = [0] * len(widths)
    for tail, head in sorted(edges):
        layer[head] = max(layer[head], layer[tail] + 1)
    routes = []
    for tail, head in edges:
        passed = range(layer[tail] + 1, layer[head])
        routes.append([tail, *range(len(layer), len(layer) + len(passed)), head])
        layer += passed
    widths = widths + [0.0] * (len(layer) - len(widths))
    above: list[list[int]] = [[] for _ in layer]
    below: list[list[int]] = [[] for _ in layer]
    for route in routes:
        for upper, lower in pairwise(route):
            above[lower].append(upper)
            below[upper].append(lower)
    rows = _ordered(above, below)
    return Layering(layer, _placed(rows, widths, above, below), routes)


def _placed(
    rows: list[list[int]], widths: list[float], above: list[list[int]], below: list[list[int]]
) -> list[float]:
    """The x of each node's centre. `above` and `below` give each node's neighbours."""
    x = [0.0] * len(widths)
    for sweep in range(_PLACING_SWEEPS):
        is_upward = sweep % 2 == 1
        for row in reversed(rows) if is_upward else rows:
            # In the first sweep, the nodes below have no places yet.
            pulls = [above[node] + below[node] if sweep else above[node] for node in row]
            wanted = [fmean(x[other] for other in pull) if pull else 0.0 for pull in pulls]
            places = spaced(wanted, [widths[node] for node in row])
            for node, place in zip(row, places, strict=True):
                x[node] = place
    left = min(centre - width / 2 for centre, width in zip(x, widths, strict=True))
    return [centre - left for centre in x]


def _ordered(above: list[list[int]], below: list[list[int]]) -> list[list[int]]:
    """Each layer's nodes from left to right: the barycentre sweep with the fewest crossings.

    A sweep sorts each layer by the mean rank of its nodes' neighbours in the layer just sorted.
    """
    rows = [[0]]
    while following := [lower for node in rows[-1] for lower in below[node]]:
        rows.append(list(dict.fromkeys(following)))
    rank: dict[int, float] = {}
    for row in rows:
        rank |= _ranks(row)

    tried = []
    for sweep in range(_ORDERING_SWEEPS):
        crossings = sum(_crossings(row, below, rank) for row in rows)
        tried.append((crossings, list(rows)))
        is_upward = sweep % 2 == 1
        neighbours = below if is_upward else above
        depths = range(len(rows))
        for depth in reversed(depths) if is_upward else depths:
            barycentres = {
                node: fmean(rank[other] for other in neighbours[node] or [node])
                for node in rows[depth]
            }
            rows[depth] = sorted(rows[depth], key=barycentres.__getitem__)
            rank |= _ranks(rows[depth])
    _, best_rows = min(tried, key=itemgetter(0))
    return best_rows


def _ranks(row: list[int]) -> dict[int, float]:
    """Each node's place in its layer, counted from the middle."""
    return {node: place - len(row) / 2 for place, node in enumerate(row)}


def _crossings(row: list[int], below: list[list[int]], rank: dict[int, float]) -> int:
    """The crossings under a layer: the inversions among the edges' heads, taken by their tails."""
    heads = [place for node in row for place in sorted(rank[lower] for lower in below[node])]
    return sum(earlier > later for earlier, later in combinations(heads, 2))


def spaced(wanted: list[float], widths: list[float]) -> list[float]:
    """The centres nearest to `wanted` by least squares, in the same order and with room between.

    Less its offset in a tightly packed row, each centre must be no lower than the one before. So
    this is an isotonic regression.
    """
    offsets = [0.0]
    for one, other in pairwise(widths):
        gap = _NODE_GAP if one or other else _LANE_GAP
        offsets.append(offsets[-1] + (one + other) / 2 + gap)
    shifts = isotonic_regression(np.subtract(wanted, offsets)).x
    return (shifts + offsets).tolist()
