"""Probabilistic equivalence of Boolean functions (Blum, Chandra and Wegman, 1980).

The best-first search and its opening book use this to recognise a *state*, which is what is left of
a network after some tests. P is a polynomial in the switches' chances, and two states have the same
one only if they are the same function. A state's *fingerprint* is the value of that polynomial at
three fixed random points, modulo a prime. Its first two values together are the state's *key*, and
the third is its *check*. By the Schwartz-Zippel lemma, different functions of n switches agree at
one point with a chance of at most about n / PRIME.

`nodes` is the state's decision diagram (networks/general/bdd.py). Rows 0 and 1 are the verdicts
open and closed, children come before parents, and the root is last. A *leaf* is a switch, and has
`~switch` in its column ASKS. Any other node goes on to LOW if the node ASKS is open, and to HIGH if
it is closed. `points` has a row for each switch and a column for each point.

An *event* is one outcome of one test, numbered `2 * switch + outcome`, with 0 for open. P is linear
in each chance, so its slopes give the fingerprint after every event in one more pass.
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
    # The values 0 and 1 are left out, as they would fix a switch and hide part of the function.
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
                # The node's P has the slope P(high) − P(low) in P(asked), the slope P(asked) in
                # P(high), and 1 − P(asked) in P(low). Adding PRIME keeps a difference positive.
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
    """`value % PRIME` with no division, for a `value` of 0 or more that fits in 64 bits.

    2³¹ ≡ 1, so the high bits can be added to the low ones. Two rounds leave less than 2 × PRIME.
    """
    value = (value & PRIME) + (value >> 31)
    value = (value & PRIME) + (value >> 31)
    return value - PRIME if value >= PRIME else value
