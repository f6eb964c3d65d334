"""The grid of a piecewise linear approximation: the points at which curves are sampled.

A *node* is a state of the network (`store.py`). Its *curve* for an outcome is its optimal cost if
one may quit, and then pays a *stake* y if that outcome is true (`curves.py`). The curve is a
minimum of straight lines in y, one for each plan, so it is concave. Its chords then lie below it,
and any grid of stakes gives a valid lower bound.

The bound is tightest if the grid is dense where curves bend. To quit at once costs y times the
chance of the outcome, and to finish costs at most the node's `depth_first`. So a curve bends near
the stake at which those are equal, `depth_first` over the chance. That is the node's *ratio*. The
grid is fitted to the ratios on a logarithmic scale, once, when `proof.py` starts a search.
"""

import numpy as np

from ....networks import CLOSED, OPEN
from ....networks.arrays import Floats, Records
from ..tuning import DEFAULT_TUNING, SeriesParallelTuning
from .store import NONE, NodeStore

LEAST_LOG_STEP = 0.02
"""The least step between the logarithms of two stakes, so that slopes stay accurate."""

LEAST_CORNER_LOG_STEP = LEAST_LOG_STEP / 10
"""The same, once stakes have been moved onto the corners of the switches' curves."""

MOST_LOG_STAKE = 600
"""Logarithms are clipped to this size, so that stakes and their sums are ordinary floats."""


def fit_stakes(store: NodeStore, tuning: SeriesParallelTuning = DEFAULT_TUNING) -> None:
    """Fill in the store's `stakes` and `stake_sums`, to suit the nodes that it holds."""
    nodes = store.nodes[: store.counters[0]["nodes"]]
    for outcome in OPEN, CLOSED:
        stakes = store.stakes[outcome]
        log_stakes = _log_stakes(nodes, outcome, len(stakes) - 1, tuning)
        stakes[1:] = np.exp(log_stakes)  # the first stays 0
        _tabulate_sums(stakes, store.stake_sums[outcome])


def _log_stakes(nodes: Records, outcome: int, count: int, tuning: SeriesParallelTuning) -> Floats:
    """The logarithms of `count` stakes on `outcome`, in rising order."""
    has_ratio = (nodes["depth_first"] > 0) & (nodes["chance"][:, outcome] > 0)
    costs = nodes["depth_first"][has_ratio]
    chances = nodes["chance"][:, outcome][has_ratio]
    log_ratios = np.log(costs) - np.log(chances)
    grid = _spaced(_quantiles_of_bends(log_ratios, costs, count, tuning), LEAST_LOG_STEP)

    # A switch's curve is min(y·chance, cost). It has one corner, at its ratio, and is exact if a
    # stake lies there. So the nearest stake moves onto each corner, if it is within a factor of e.
    is_switch = nodes["deciding"][has_ratio] == NONE
    corners = log_ratios[is_switch]
    nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, corners)
    is_near = abs(grid[nearest] - corners) < 1
    grid[nearest[is_near]] = corners[is_near]
    return _spaced(grid, LEAST_CORNER_LOG_STEP)


def _quantiles_of_bends(
    log_ratios: Floats, costs: Floats, count: int, tuning: SeriesParallelTuning
) -> Floats:
    """`count` logarithms of stakes, at evenly spaced quantiles of a density of the curves' bends.

    `log_ratios` and `costs` have an entry for each node. A node's bends are spread around its
    ratio, and are weighted by its cost, because a dear node can lose more to a coarse grid.
    """
    offsets = np.linspace(*tuning.bend_range, tuning.bends_per_curve)
    bends = np.add.outer(offsets, log_ratios).clip(-MOST_LOG_STAKE, MOST_LOG_STAKE)
    weights = np.broadcast_to(costs, bends.shape)
    density, edges = np.histogram(bends, tuning.bend_bins, weights=weights)
    # The error of a chord grows with its width squared, hence the square root. The tiny term
    # keeps the total above 0 where no node has a ratio.
    cumulative = np.cumsum(np.append(0, np.sqrt(density) + 1e-200))
    levels = (np.arange(count) + 0.5) / count
    return np.interp(levels, cumulative / cumulative[-1], edges)


def _spaced(points: Floats, step: float) -> Floats:
    """The points, each raised just enough to lie at least `step` above the one before."""
    ramp: Floats = np.arange(len(points), dtype=np.float64) * step
    return np.maximum.accumulate(points - ramp) + ramp


def _tabulate_sums(stakes: Floats, stake_sums: Records) -> None:
    """Record where on the grid each sum of two stakes lies, capping sums at the top stake.

    `stake_sums[i, j]` gets the index `below` of the stake at the start of the interval that holds
    stakes[i] + stakes[j], and the `share` of that interval that lies below the sum.
    """
    sums = np.minimum(np.add.outer(stakes, stakes), stakes[-1])
    below = np.searchsorted(stakes[1:], sums)
    stake_sums["below"] = below
    stake_sums["share"] = (sums - stakes[below]) / np.diff(stakes)[below]
