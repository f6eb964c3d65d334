"""A network as the search takes it: gates split into pairs, and stakes that fit its figures."""

import heapq

import numpy as np

from ...networks import CLOSED, OPEN, SeriesParallel
from ...networks.arrays import Ints
from .store import FIRST_SWITCH, Store


def joins_of(network: SeriesParallel) -> Ints:
    """Rows of (left, right, decider) that build the network, with the root last.

    The smallest branches of a gate are paired first, so that exact curves cover as many as can be.
    """
    tree, count = network.tree, len(network.names)
    starts, children = tree.child_start.tolist(), tree.children.tolist()
    sized = [(1, FIRST_SWITCH + switch) for switch in range(count)]
    joins: list[tuple[int, int, int]] = []
    for gate, series in enumerate(tree.series[count:].tolist(), count):
        parts = sorted([sized[child] for child in children[starts[gate] : starts[gate + 1]]])
        while len(parts) > 1:
            (small, left), (large, right) = heapq.heappop(parts), heapq.heappop(parts)
            heapq.heappush(parts, (small + large, FIRST_SWITCH + count + len(joins)))
            joins.append((left, right, OPEN if series else CLOSED))
        sized.append(parts[0])
    return np.array(joins, np.int32).reshape(-1, 3)


def fit_stakes(store: Store) -> None:
    """Put the stakes where the prices of the planted nodes lie. Any stakes give a valid bound."""
    nodes = store.nodes[FIRST_SWITCH : store.tally[0].nodes]
    count = store.stakes.shape[1]
    for outcome in OPEN, CLOSED:
        with np.errstate(all="ignore"):
            prices = np.log(nodes["depth_first"]) - np.log(nodes["chance"][:, outcome])
        prices = np.append(prices[np.isfinite(prices)], [])
        if not len(prices):
            prices = np.zeros(1)
        prices = np.concatenate([prices - 0.3, prices + 0.3, prices + 1.2]).clip(-600, 600)
        spots = (
            np.quantile(prices, np.linspace(0, 1, count - 1))
            + 0.03 * np.arange(count - 1)
            - 0.015 * count
        )
        row = store.stakes[outcome]
        row[1:] = np.exp(spots)
        store.sums[outcome] = np.searchsorted(row, np.add.outer(row, row), "right") - 1
