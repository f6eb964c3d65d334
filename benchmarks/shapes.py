"""Regular networks, in which many plans tie or nearly tie. They are hard on an exact search."""

from collections.abc import Iterator

import numpy as np

from switchdiag.networks import Network, parse


def ladder(size: int) -> str:
    """The expression (AND s0 (OR s1 (AND s2 ...))), in which each gate holds the next."""
    text = f"s{size - 1}"
    for rung in range(size - 2, -1, -1):
        text = f"({'OR' if rung % 2 else 'AND'} s{rung} {text})"
    return text


def balanced(size: int, first: int = 0, series: bool = True) -> str:
    """A balanced binary tree of alternating gates, with switches numbered from `first`."""
    if size == 1:
        return f"s{first}"
    half = size // 2
    left = balanced(half, first, not series)
    right = balanced(size - half, first + half, not series)
    return f"({'AND' if series else 'OR'} {left} {right})"


def hard_shapes() -> Iterator[tuple[str, Network]]:
    """Each network with its label. A lamp is a test that is nearly free."""
    for size, ratio, p in (22, 2, 0.5), (22, 2, 0.6), (22, 3, 0.5), (26, 1.8, 0.5), (26, 2, 0.5):
        costs = float(ratio) ** np.arange(size)[::-1]
        label = f"Ladder, each test {ratio} times as dear as the next, p = {p}"
        yield label, parse(ladder(size), p=p, costs=costs)
    for size, odds in (40, 0.9), (40, 0.99), (40, 0.999), (60, 0.98):
        p = np.where(np.arange(size) % 2, 1 - odds, odds)
        yield f"Ladder of equal tests, passed {odds:.1%}", parse(ladder(size), p=p, costs=1)
    for size, lamp in (28, 0.01), (32, 0.01), (40, 1), (40, 0.01):
        rng = np.random.default_rng(size)
        costs = np.where(rng.permutation(size) % 2, lamp, rng.integers(5, 31, size))
        label = f"Half lamps at {lamp}, half tests at 5 to 30"
        yield label, parse(balanced(size), p=0.6, costs=costs)
    for size, p in (128, 0.5), (256, 0.9), (100, 0.5):
        yield f"Balanced tree of equal switches, p = {p}", parse(balanced(size), p=p, costs=1)
