"""A force-directed layout of a graph whose nodes are boxes.

Kamada and Kawai's method places the nodes so that distances on the page follow distances in the
graph. It takes nodes for points, so boxes that then overlap, or that lie on a link, are pushed
apart in small steps. Arrays have a row for each node, with its x and y or its width and height.
"""

from collections.abc import Sequence

import networkx as nx
import numpy as np

from ...networks.arrays import Floats, Ints

# Lengths are in points.
_GAP = 14.0
"""The least room between two boxes. A link keeps a third as much from a box."""

_LINK_LENGTH = 38
"""The room between the boxes at the ends of a typical link."""

_MOST_ROUNDS = 200
_STEP_SHARE = 0.4
_STRONGEST_PUSH = 20
_SETTLED = 0.5
"""In a round, a box moves by a share of its push, which is capped. Pushes below this end it all."""


def box_centres(routes: list[list[int]], sizes: Floats, terminals: Sequence[int]) -> Floats:
    """The centre of each box, in a layout whose top left corner is at the origin.

    Each route is a path of nodes. The first of the two `terminals` goes left of the second.
    """
    graph = nx.empty_graph(len(sizes))
    for route in routes:
        nx.add_path(graph, route)
    places = _kamada_kawai(graph)

    # As complex numbers, the places are turned by a product and scaled by a quotient.
    source, sink = terminals
    places *= np.exp(-1j * np.angle(places[sink] - places[source]))
    typical_link = np.median([abs(places[route[0]] - places[route[1]]) for route in routes])
    places /= typical_link or 1

    centres = np.column_stack((places.real, places.imag)) * (sizes.mean(axis=0) + _LINK_LENGTH)
    centres = _pushed_apart(centres, sizes, np.array(graph.edges))
    return centres - (centres - sizes / 2).min(axis=0)


def _kamada_kawai(graph: nx.Graph) -> np.ndarray:
    """The place of each node, as x + iy."""
    hops = nx.floyd_warshall_numpy(graph)
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() / 2 + 1  # keep loose parts near

    # Classical scaling gives a start with few crossings: the two leading eigenvectors of the
    # doubly centred squared distances. The jitter parts nodes that it puts in one place.
    centring = np.eye(len(hops)) - 1 / len(hops)
    values, vectors = np.linalg.eigh(-centring @ hops**2 @ centring / 2)
    start = vectors[:, -2:] * np.sqrt(values[-2:].clip(0))
    start += np.random.default_rng(0).normal(0, 0.05, start.shape)

    distances = {node: dict(enumerate(row)) for node, row in enumerate(hops.tolist())}
    found = nx.kamada_kawai_layout(graph, distances, dict(enumerate(start)))
    return np.array([complex(*found[node]) for node in graph])


def _pushed_apart(centres: Floats, sizes: Floats, links: Ints) -> Floats:
    """Push boxes off each other, and off links that would seem to end at them.

    `links` has a row for each link, with the nodes at its ends.
    """
    # For each pair of boxes, how far apart their centres must be in x, or else in y.
    room = (sizes[:, None] + sizes) / 2 + _GAP
    room[np.diag_indices(len(sizes))] = 0
    # For each box and link, whether the box is at neither end of the link.
    is_bystander = (np.arange(len(sizes))[:, None, None] != links).all(axis=2)

    for _ in range(_MOST_ROUNDS):
        push = _overlap_push(centres, room)
        normals, shoves = _link_shoves(centres, sizes, links, is_bystander)
        # A box makes half of the way, and each end of the link a quarter in the other direction.
        push += shoves @ normals / 2
        recoil = shoves.sum(axis=0)[:, None] * normals / 4
        np.subtract.at(push, links, recoil[:, None])
        if abs(push).max() < _SETTLED:
            break
        centres = centres + _STEP_SHARE * push.clip(-_STRONGEST_PUSH, _STRONGEST_PUSH)
    return centres


def _overlap_push(centres: Floats, room: Floats) -> Floats:
    """The push on each box from those that it overlaps, each along the axis of less overlap."""
    apart = centres[:, None] - centres
    overlap = (room - abs(apart)).clip(0)
    least = overlap.min(axis=2, keepdims=True)
    return (np.sign(apart) * least * (overlap == least)).sum(axis=1)


def _link_shoves(
    centres: Floats, sizes: Floats, links: Ints, is_bystander: np.ndarray
) -> tuple[Floats, Floats]:
    """Each link's unit normal; and for each box and link, how far along it the box must move."""
    starts = centres[links[:, 0]]
    along = centres[links[:, 1]] - starts
    lengths = np.hypot(*along.T).clip(1e-9)
    normals = along[:, ::-1] * (-1, 1) / lengths[:, None]

    # A box's centre in the frame of a link: the share of the way along it, and the distance aside.
    offsets = centres[:, None] - starts
    share = (offsets * along).sum(axis=2) / lengths**2
    aside = (offsets * normals).sum(axis=2)

    half_extent = sizes @ abs(normals).T / 2
    depth = (half_extent + _GAP / 3 - abs(aside)).clip(0)
    is_abreast = is_bystander & (share > 0) & (share < 1)
    return normals, np.sign(aside) * depth * is_abreast
