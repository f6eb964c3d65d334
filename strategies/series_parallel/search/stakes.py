"""The grid for a piecewise linear approximation: at which stakes the curves are sampled.

A stake is the argument of a node's curve, which `curves.py` defines. A curve is concave, so its
chords lie below it and any grid gives a valid bound. The bound is tightest if the grid is dense
where curves bend, and a node's curve bends near its depth-first cost over its chance of the
outcome. The grid is fitted to those ratios, on a logarithmic scale.
"""

import numpy as np

from ....networks import CLOSED, OPEN
from ....networks.arrays import Floats, Records
from .store import NONE, NodeStore

BEND_OFFSETS = np.linspace(-1, 1.3, 5)
"""How far from that ratio a curve is taken to bend, in natural logarithms."""

LEAST_LOG_STEP = 0.02
"""The least step between the logarithms of two stakes, so that slopes stay accurate."""

MOST_LOG_STAKE = 600
"""Logarithms are clipped to this size, so that stakes and their sums are ordinary floats."""

HISTOGRAM_BINS = 256


def fit_stakes(store: NodeStore) -> None:
    """Fill in the store's `stakes` and `stake_sums`, to suit the nodes that it holds."""
    nodes = store.nodes[: store.counters[0]["nodes"]]
    for outcome in OPEN, CLOSED:
        stakes = store.stakes[outcome]
        stakes[1:] = np.exp(_log_stakes(nodes, outcome, len(stakes) - 1))  # the first stays 0
        _tabulate_sums(stakes, store.stake_sums[outcome])


def _log_stakes(nodes: Records, outcome: int, count: int) -> Floats:
    """The logarithms of `count` stakes on `outcome`, in rising order."""
    has_ratio = (nodes["depth_first"] > 0) & (nodes["chance"][:, outcome] > 0)
    costs = nodes["depth_first"][has_ratio]
    chances = nodes["chance"][:, outcome][has_ratio]
    log_ratios = np.log(costs) - np.log(chances)
    grid = _spaced(_quantiles_of_bends(log_ratios, costs, count), LEAST_LOG_STEP)

    # A switch's curve has one corner, and is exact if a stake lies there. So the nearest stake
    # moves onto each corner, if it is within a factor of e. Stakes may then lie closer together.
    corners = log_ratios[nodes["deciding"][has_ratio] == NONE]
    nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, corners)
    is_near = abs(grid[nearest] - corners) < 1
    grid[nearest[is_near]] = corners[is_near]
    return _spaced(grid, LEAST_LOG_STEP / 10)


def _quantiles_of_bends(log_ratios: Floats, costs: Floats, count: int) -> Floats:
    """`count` points that are dense where curves bend. Each node is weighted by its cost."""
    bends = np.add.outer(BEND_OFFSETS, log_ratios).clip(-MOST_LOG_STAKE, MOST_LOG_STAKE)
    weights = np.broadcast_to(costs, bends.shape)
    density, edges = np.histogram(bends, HISTOGRAM_BINS, weights=weights)
    # The error of a chord grows with its width squared, hence the root. The tiny term keeps the
    # total above 0 where no node has a ratio.
    cumulative = np.cumsum(np.append(0, np.sqrt(density) + 1e-200))
    return np.interp((np.arange(count) + 0.5) / count, cumulative / cumulative[-1], edges)


def _spaced(points: Floats, step: float) -> Floats:
    """The points, each raised just enough to lie at least `step` above the one before."""
    ramp: Floats = np.arange(len(points), dtype=np.float64) * step
    return np.maximum.accumulate(points - ramp) + ramp


def _tabulate_sums(stakes: Floats, stake_sums: Records) -> None:
    """Record where on the grid each sum of two stakes lies. Sums are capped at the top stake."""
    sums = np.minimum(np.add.outer(stakes, stakes), stakes[-1])
    below = np.searchsorted(stakes[1:], sums)
    stake_sums["below"] = below
    stake_sums["share"] = (sums - stakes[below]) / np.diff(stakes)[below]
