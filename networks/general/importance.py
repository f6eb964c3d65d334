"""Every Birnbaum importance of a decision diagram, by reverse-mode differentiation.

A node's *slope* is the derivative of the root's P in that node's P. The slope of a switch's leaf is
its Birnbaum importance. A node's *gap* is P(HIGH) - P(LOW). By Shannon's expansion, a node adds

    slope × gap        to the slope of the node that it asks,
    slope × Q(ASKS)    to the slope of its LOW, and
    slope × P(ASKS)    to the slope of its HIGH.

Only the gaps subtract. Where that cancels too many digits, they are worked out again without the
subtraction, so that an importance has nine digits however small it is.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..kernels import kernel
from .bdd import ASKS, FIRST_NODE, HIGH, LOW

CANCELLED = 1e-5
"""A difference below this share of its terms has too few digits left."""

MOST_NODE_PAIRS = 2_000_000
"""The differences that `_mend_gaps` may keep. Past this, it accepts the plain subtraction."""


@kernel(inline="always")
def difference(closed: Floats, opened: Floats, one: int, other: int) -> tuple[float, float]:
    """P(one) - P(other), and the sum of the two terms that were subtracted.

    It equals Q(other) - Q(one), and is taken from whichever pair is smaller.
    """
    if closed[one] + closed[other] < 1:
        return closed[one] - closed[other], closed[one] + closed[other]
    return opened[other] - opened[one], opened[other] + opened[one]


@kernel
def node_gaps(nodes: Ints, closed: Floats, opened: Floats) -> Floats:
    """Each node's gap, from the P (`closed`) and Q (`opened`) of every node."""
    gaps = np.zeros(len(nodes))
    for node in range(FIRST_NODE, len(nodes)):
        gaps[node] = difference(closed, opened, nodes[node, HIGH], nodes[node, LOW])[0]
    return gaps


@kernel
def node_slopes(nodes: Ints, closed: Floats, opened: Floats, gaps: Floats) -> Floats:
    """Each node's slope, from the P (`closed`), the Q (`opened`) and the gap of every node."""
    slopes = np.zeros(len(nodes))
    slopes[-1] = 1.0
    for node in range(len(nodes) - 1, FIRST_NODE - 1, -1):
        asks = nodes[node, ASKS]
        if asks >= 0:
            slopes[asks] += slopes[node] * gaps[node]
            slopes[nodes[node, LOW]] += slopes[node] * opened[asks]
            slopes[nodes[node, HIGH]] += slopes[node] * closed[asks]
    return slopes


def accurate_slopes(nodes: Ints, levels: Ints, closed: Floats, opened: Floats) -> Floats:
    """`node_slopes`, with each gap worked out again whose lost digits would show in a result.

    `levels` has each switch's place in the variable order. A mended gap changes the slopes, and so
    may bring another to light; hence the loop.
    """
    gaps = node_gaps.sized(len(nodes))(nodes, closed, opened)
    asks, low, high = nodes.T
    terms = np.minimum(closed[low] + closed[high], opened[low] + opened[high])
    doubtful = np.flatnonzero(np.abs(gaps) < CANCELLED * terms)
    while True:
        slopes = node_slopes.sized(len(nodes))(nodes, closed, opened, gaps)
        noise = CANCELLED * np.abs(slopes[doubtful]) * terms[doubtful]
        shows = noise > np.abs(slopes[asks[doubtful]])
        if not shows.any():
            return slopes
        mend = _mend_gaps.sized(10 * len(nodes))
        mend(nodes, levels, closed, opened, gaps, doubtful[shows])
        doubtful = doubtful[~shows]


@kernel
def _mend_gaps(
    nodes: Ints, levels: Ints, closed: Floats, opened: Floats, gaps: Floats, wanted: Ints
) -> None:
    """Overwrite the gaps of the `wanted` nodes with ones that have not lost their digits.

    Let D(a, b) = P(a) - P(b), and let x be the higher of the two nodes that a and b ask. Then

        D(a, b) = Q(x) × D(a with x open, b with x open) + P(x) × D(a with x closed, b likewise)

    The descent ends where a and b are one node, so that D is exactly 0, or differ plainly.
    """
    level = np.full(len(nodes), len(levels))
    for node in range(FIRST_NODE, len(nodes)):
        asks = nodes[node, ASKS]
        level[node] = levels[~asks] if asks < 0 else level[asks]
    # Adding 0 widens a node to 64 bits, as numba needs all keys to be of one type.
    known = {(0 + nodes[0, LOW], 0 + nodes[0, LOW]): 0.0}
    for node in wanted:
        path = [(0 + nodes[node, HIGH], 0 + nodes[node, LOW])]
        while path:
            one, other = path[-1]
            gap, terms = difference(closed, opened, one, other)
            if one != other and abs(gap) < CANCELLED * terms and len(known) < MOST_NODE_PAIRS:
                asks = nodes[one if level[one] <= level[other] else other, ASKS]
                lows = _child(nodes, one, asks, LOW), _child(nodes, other, asks, LOW)
                highs = _child(nodes, one, asks, HIGH), _child(nodes, other, asks, HIGH)
                if lows not in known or highs not in known:
                    path.append(highs if lows in known else lows)
                    continue
                gap = float(opened[asks] * known[lows] + closed[asks] * known[highs])
            known[path.pop()] = gap
            gaps[node] = gap  # the pair that is finished last is the node's own


@kernel
def _child(nodes: Ints, node: int, asks: int, side: int) -> int:
    """What `node` becomes once `asks` is answered by `side`: itself, if it asks something else."""
    return nodes[node, side] if nodes[node, ASKS] == asks else node
