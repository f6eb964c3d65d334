"""Probabilistic equivalence of Boolean functions (Blum, Chandra and Wegman, 1980).

P is a polynomial in the switches' chances, and two networks have the same one only if they are the
same function. A state's *fingerprint* is the value of that polynomial at three fixed random points,
modulo a prime. Its first two values together are the state's *key*, and the third is its *check*.

P is linear in each chance, so its slopes give the fingerprint after every outcome of every test in
one more pass over the diagram.
"""

import numpy as np

from ...networks.arrays import Ints
from ...networks.general.bdd import ASKS, FIRST_NODE, HIGH, LOW
from ...networks.kernels import kernel

PRIME = 2**31 - 1
POINT_COUNT = 3

CHECK = 2
"""The column of a fingerprint that is not part of its key."""

VERDICT_KEYS = 0, PRIME + 1
"""The keys of the verdicts open and closed, whose polynomials are the constants 0 and 1."""


def random_points(switches: int) -> Ints:
    """The value that stands for each switch's chance at each point. It is the same on every run."""
    return np.random.default_rng(0).integers(2, PRIME, (switches, POINT_COUNT))


@kernel
def node_fingerprints(nodes: Ints, points: Ints) -> Ints:
    """A row with the fingerprint of each node: P = P(low) + P(asked) · (P(high) − P(low))."""
    values = np.empty((len(nodes), POINT_COUNT), np.int64)
    for point in range(POINT_COUNT):
        values[0, point] = 0
        values[1, point] = 1
    for node in range(FIRST_NODE, len(nodes)):
        asks, low, high = nodes[node, ASKS], nodes[node, LOW], nodes[node, HIGH]
        for point in range(POINT_COUNT):
            if asks < 0:
                values[node, point] = points[~asks, point]
            else:
                gap = PRIME + values[high, point] - values[low, point]  # never negative
                values[node, point] = _mod_prime(values[low, point] + values[asks, point] * gap)
    return values


@kernel
def fingerprints_after(nodes: Ints, points: Ints) -> Ints:
    """A row with the fingerprint after each event. Rows of switches with no leaf are not set.

    A pass from the root down gives the slope of the root's P in each node's P, as in reverse-mode
    differentiation. If a switch has the value x and the slope s, then finding it open leaves
    P − s·x, and finding it closed leaves s more than that.
    """
    values = node_fingerprints(nodes, points)
    slopes = np.zeros((len(nodes), POINT_COUNT), np.int64)
    after = np.empty((2 * len(points), POINT_COUNT), np.int64)
    for point in range(POINT_COUNT):
        slopes[-1, point] = 1
    for node in range(len(nodes) - 1, FIRST_NODE - 1, -1):
        asks, low, high = nodes[node, ASKS], nodes[node, LOW], nodes[node, HIGH]
        for point in range(POINT_COUNT):
            slope = _mod_prime(slopes[node, point])
            if asks < 0:
                if_open = _mod_prime(values[-1, point] + slope * (PRIME - values[node, point]))
                after[2 * ~asks, point] = if_open
                after[2 * ~asks + 1, point] = _mod_prime(if_open + slope)
            else:
                to_high = _mod_prime(slope * values[asks, point])
                gap = PRIME + values[high, point] - values[low, point]
                slopes[asks, point] += _mod_prime(slope * gap)
                slopes[high, point] += to_high
                slopes[low, point] += PRIME + slope - to_high
    return after


@kernel
def key_of(fingerprints: Ints, row: int) -> int:
    """The first two values of the fingerprint in that row, as one number."""
    return fingerprints[row, 0] * PRIME + fingerprints[row, 1]


@kernel
def _mod_prime(value: int) -> int:
    """`value % PRIME` with no division: 2³¹ ≡ 1, so the high bits can be added to the low ones."""
    value = (value & PRIME) + (value >> 31)
    value = (value & PRIME) + (value >> 31)
    return value - PRIME if value >= PRIME else value
